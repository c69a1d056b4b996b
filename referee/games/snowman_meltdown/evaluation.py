"""How good a position is for a seat, in sizes of snowman. Bots use this; the rules do not.

The weights make a melt better than a hold-up that can be paid, at every player count. Seats that preferred coins
could pass them round for ever, since each landing stops the clock.
"""

from typing import TYPE_CHECKING, Final

from referee.games.snowman_meltdown.board import CLOCK_LIMIT, reach
from referee.games.snowman_meltdown.moves import ANSWER, ATTACK, MOVE

if TYPE_CHECKING:
    from referee.games.snowman_meltdown.rules import SnowmanMeltdown

# With four players, a size off one rival gains 1/3, and a coin from one rival gains 4/3 of this.
_COIN: Final = 0.2
# Every fourth turn without a landing costs a size.
_TICK: Final = 1 / (CLOCK_LIMIT + 1)
# Putting a seat out must outweigh its clock, and any threat from the seat that moves in its place.
_STILL_IN: Final = 3.0
_FREE_THREAT: Final = 0.5
_PAID_THREAT: Final = 0.4


def evaluate(game: "SnowmanMeltdown", seat: int) -> float:
    """The seat's worth less the average of the others', counting an attack that is under way or about to be."""
    worths = [
        0.0 if game.is_out(owner) else _STILL_IN + score + _COIN * coins - _TICK * clock
        for owner, (score, coins, clock) in enumerate(zip(game.scores(), game.coins, game.clocks, strict=True), 1)
    ]
    if game.phase == ATTACK:
        targets = game.targets()
        for owner, _ in targets:
            worths[owner - 1] -= 1 / len(targets)
    elif game.phase == ANSWER:
        owner = game.held_seat()
        if game.coins[owner - 1]:
            worths[owner - 1] -= _COIN
            worths[game.turn - 1] += _COIN
        else:
            worths[owner - 1] -= 1
    own = worths[seat - 1]
    return own - (sum(worths) - own) / (game.players - 1) - _threat(game, seat)


def _threat(game: "SnowmanMeltdown", seat: int) -> float:
    """What `seat` stands to lose if the next seat to travel can land on one of its snowmen."""
    if not game.turn:
        return 0.0
    rival = game.turn if game.phase == MOVE else game.seat_after(game.turn)
    if rival == seat or game.clocks[rival - 1] == CLOCK_LIMIT:
        return 0.0
    exposed = game.occupied[seat - 1] & ~game.fields[seat - 1]
    threat = 0.0
    for snowman in game.snowmen[rival - 1]:
        cell = snowman >> 2
        tile = game.tiles[cell]
        own_suit = tile[0] == game.suits[rival - 1]
        if reach(cell, tile, own_suit, False) & exposed:
            return _FREE_THREAT
        if game.coins[rival - 1] and reach(cell, tile, own_suit, True) & exposed:
            threat = _PAID_THREAT
    return threat
