"""How good a position is for a seat, in sizes of snowman. Bots use this; the rules do not."""

from typing import TYPE_CHECKING, Final

from referee.games.snowman_meltdown.board import CLOCK_LIMIT, reach
from referee.games.snowman_meltdown.moves import ANSWER, ATTACK, FIELD, MOVE

if TYPE_CHECKING:
    from referee.games.snowman_meltdown.rules import SnowmanMeltdown

# A coin is worth less than a size, so melting beats a hold-up. Greedy seats that traded coins might never finish.
_COIN: Final = 0.3
# Every fourth turn without a landing costs a size.
_TICK: Final = 1 / (CLOCK_LIMIT + 1)
# A landing that is only open to the next seat counts for less than one that has been made.
_THREAT: Final = 0.5


def evaluate(game: "SnowmanMeltdown", seat: int) -> float:
    """The seat's worth less the average of the others', counting an attack that is under way or about to be."""
    worths = [
        score + _COIN * coins - _TICK * clock if score else 0.0
        for score, coins, clock in zip(game.scores(), game.coins, game.clocks, strict=True)
    ]
    if game.phase == ATTACK:
        _share_loss(worths, [owner for owner, _ in game.targets()], 1.0)
    elif game.phase == ANSWER:
        owner = game.held_seat()
        if game.coins[owner - 1]:
            worths[owner - 1] -= _COIN
            worths[game.turn - 1] += _COIN
        else:
            worths[owner - 1] -= 1.0
    if game.phase in (MOVE, ATTACK, ANSWER, FIELD):
        _count_threat(game, worths)
    own = worths[seat - 1]
    return own - (sum(worths) - own) / (game.players - 1)


def _share_loss(worths: list[float], victims: list[int], loss: float) -> None:
    for victim in victims:
        worths[victim - 1] -= loss / len(victims)


def _count_threat(game: "SnowmanMeltdown", worths: list[float]) -> None:
    """Charge the seats that the next traveller can land on. A landing that it must pay for counts for less."""
    seat = game.turn if game.phase == MOVE else game.seat_after(game.turn)
    if game.clocks[seat - 1] == CLOCK_LIMIT:
        return
    barred = 0
    for other, field in enumerate(game.fields, 1):
        if other != seat:
            barred |= field
    for paid in (False, True) if game.coins[seat - 1] else (False,):
        cells = 0
        for snowman in game.snowmen[seat - 1]:
            tile = game.tiles[snowman >> 2]
            cells |= reach(snowman >> 2, tile, tile[0] == game.suits[seat - 1], paid) & ~barred
        victims = [other for other, occupied in enumerate(game.occupied, 1) if other != seat and occupied & cells]
        if victims:
            _share_loss(worths, victims, _THREAT * (1 - _COIN) if paid else _THREAT)
            return
