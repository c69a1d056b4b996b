"""What holds in every position that play can reach. No search is made for a game that leads to it."""

from typing import TYPE_CHECKING

from referee.games.errors import BadPosition
from referee.games.snowman_meltdown.board import (
    CELL_NAMES,
    DEAL_ORDER,
    FULL_SIZE,
    STARTING_COINS,
    TILES,
    snowman_on,
    spell_snowmen,
)
from referee.games.snowman_meltdown.moves import ANSWER, ATTACK, DEAL, FIELD, FIRST, OVER

if TYPE_CHECKING:
    from referee.games.snowman_meltdown.rules import SnowmanMeltdown


def check(game: "SnowmanMeltdown") -> None:
    """Raise `BadPosition` unless the fields that were read into `game` fit together."""
    if (game.phase == DEAL) != (len(game.tiles) < len(TILES)):
        raise BadPosition(f"phase cannot be {game.phase} with {len(game.tiles)} of the {len(TILES)} tiles dealt")
    if game.phase in (DEAL, FIRST):
        _check_untouched(game)
        return
    _check_seats(game)
    _check_coins(game)
    if game.phase != OVER:
        _check_turn(game)
    if game.phase in (ATTACK, ANSWER):
        _check_attack(game)


def _check_untouched(game: "SnowmanMeltdown") -> None:
    """Before the first turn, the tiles decide everything else."""
    for seat in game.seats:
        cells = [DEAL_ORDER[place] for place, tile in enumerate(game.tiles) if tile.suit == seat.suit]
        dealt = [snowman_on(cell, FULL_SIZE) for cell in cells]
        if seat.listed() != dealt:
            raise BadPosition(
                f"before the first turn, the tiles give seat {seat.number} the snowmen {spell_snowmen(dealt)}"
            )
    if any(seat.coins != STARTING_COINS for seat in game.seats):
        raise BadPosition(f"before the first turn, each seat has {STARTING_COINS} coins")
    if any(seat.clock for seat in game.seats) or game.shielded() or game.out:
        raise BadPosition("before the first turn, no clock has run, there is no force field and nobody is out")


def _check_seats(game: "SnowmanMeltdown") -> None:
    if len(set(game.out)) != len(game.out):
        raise BadPosition("out lists a seat twice")
    for seat in game.seats:
        if seat.snowmen and seat.is_out:
            raise BadPosition(f"seat {seat.number} is listed as out, but has a snowman")
        if not seat.snowmen and not seat.is_out:
            raise BadPosition(f"seat {seat.number} has no snowman, but is not listed as out")
        if not seat.snowmen and seat.clock:
            raise BadPosition(f"seat {seat.number} is out, so its clock must be 0")
        if seat.field & ~seat.occupied():
            raise BadPosition(f"seat {seat.number} has no snowman under its force field")
    left = game.players - len(game.out)
    if left == 0 or (left == 1) != (game.phase == OVER):
        raise BadPosition(f"phase cannot be {game.phase} with {left} left in: the game is over when one seat is left")


def _check_coins(game: "SnowmanMeltdown") -> None:
    # Coins change hands or leave the game, and each field that stands has cost one.
    total = sum(seat.coins + (seat.field != 0) for seat in game.seats)
    if total > STARTING_COINS * game.players:
        raise BadPosition(f"coins and force fields add up to {total}, but the game has {STARTING_COINS} coins a seat")


def _check_turn(game: "SnowmanMeltdown") -> None:
    seat = game.turn
    if seat in game.out:
        raise BadPosition(f"it cannot be the turn of seat {seat}, which is out")
    if game.mover().field:
        raise BadPosition(f"seat {seat} cannot have a force field during its own turn")
    if game.phase == FIELD and not game.mover().coins:
        raise BadPosition(f"seat {seat} has no coin, so it is not asked about a force field")


def _check_attack(game: "SnowmanMeltdown") -> None:
    seat, cell = game.turn, game.attacked_cell
    name = CELL_NAMES[cell]
    if not game.mover().occupied() >> cell & 1:
        raise BadPosition(f"seat {seat} has no snowman on {name} to attack with")
    if not game.has_rival_on(cell):
        raise BadPosition(f"no other seat has a snowman on {name} to be attacked")
    if game.shielded() >> cell & 1:
        raise BadPosition(f"seat {seat} cannot have landed on {name}, under a force field")
    if game.mover().clock:
        raise BadPosition(f"seat {seat} has just landed on another seat's snowman, so its clock must be 0")
    if game.phase == ANSWER:
        owner = game.held_seat().number
        if owner == seat:
            raise BadPosition(f"seat {seat} cannot hold up its own snowman")
        if not game.is_target(game.held_seat(), game.held_size):
            raise BadPosition(f"seat {owner} has no snowman of size {game.held_size} on {name} to be held up")
