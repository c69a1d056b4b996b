"""Which rule a move breaks, if any. Nothing here changes the game."""

import re
from typing import TYPE_CHECKING, Final

from referee.games.errors import IllegalMove
from referee.games.snowman_meltdown.board import (
    AXIS_NAMES,
    CELL_NAMES,
    CELLS,
    CLOCK_LIMIT,
    SIDE,
    SNOWMAN_NAMES,
    SUIT_NAMES,
    TILES,
    along,
    free_distances,
    paid_distances,
    reach,
)
from referee.games.snowman_meltdown.moves import (
    ANSWER,
    ATTACK,
    DEAL,
    FIELD,
    FIRST,
    FIRST_MOVES,
    MOVE,
    SHRINKS,
    TRAVELS,
    phase_of,
)
from referee.wording import listing, quote

if TYPE_CHECKING:
    from referee.games.snowman_meltdown.rules import SnowmanMeltdown

_WANTED: Final = {
    DEAL: "deal the next tile, as in tile:c5",
    FIRST: "pick who starts, as in first:2",
    MOVE: "travel or shrink, as in 3a1-c1, 3a1+b2 or shrink:3a1",
    ATTACK: "attack a snowman, as in melt:2.3 or holdup:2.3",
    ANSWER: "answer a hold-up with pay or refuse",
    FIELD: "make a force field or not, as in field:a1 or done",
}


def check(game: "SnowmanMeltdown", move: str) -> None:
    phase = phase_of(move)
    if phase != game.phase:
        raise IllegalMove("wrong-decision", f"{quote(move)} does not fit: this decision is to {_WANTED[game.phase]}")
    if phase == MOVE:
        _check_travel_or_shrink(game, move)
    elif phase == FIELD:
        if move != "done":
            _check_field(game, _read_cell(move.removeprefix("field:")))
    elif phase == ATTACK:
        seat, size = move.partition(":")[2].split(".")
        _check_attack(game, int(seat), int(size))
    elif phase == ANSWER:
        if move == "pay" and not game.coins[game.held_seat() - 1]:
            raise IllegalMove("no-coin", f"seat {game.held_seat()} has no coin to pay with, and can only refuse")
    elif phase == DEAL:
        _check_tile(game, move.removeprefix("tile:"))
    elif move not in FIRST_MOVES[: game.players]:
        raise IllegalMove("no-such-seat", f"{quote(move)} names no seat: the seats are 1 to {game.players}")


def _read_cell(name: str) -> int:
    if name not in CELLS:
        raise IllegalMove("off-board", f"{quote(name)} is not on the board, which runs from a1 to d4")
    return CELLS[name]


def _check_tile(game: "SnowmanMeltdown", tile: str) -> None:
    if tile not in TILES:
        raise IllegalMove("no-such-tile", f"{quote(tile)} is no tile: a tile is s, m, c or a, then 0, 1, 2 or 5")
    if tile in game.tiles:
        raise IllegalMove("tile-dealt", f"tile {tile} is already on {CELL_NAMES[game.tiles.index(tile)]}")


def _check_travel_or_shrink(game: "SnowmanMeltdown", move: str) -> None:
    if move in TRAVELS:
        snowman, cell, paid = TRAVELS[move]
        _check_travel(game, snowman, cell, paid)
    elif move in SHRINKS:
        _check_owner(game, SHRINKS[move])
    else:
        # The tables hold every size on every cell, so a cell or the size is out of range.
        name, *landing = re.split("[-+]", move.removeprefix("shrink:"))
        for cell_name in (name.lstrip("0123456789"), *landing):
            _read_cell(cell_name)
        raise _no_snowman(game, name)


def _check_owner(game: "SnowmanMeltdown", snowman: int) -> None:
    if snowman not in game.snowmen[game.turn - 1]:
        raise _no_snowman(game, SNOWMAN_NAMES[snowman])


def _no_snowman(game: "SnowmanMeltdown", name: str) -> IllegalMove:
    own = listing((SNOWMAN_NAMES[snowman] for snowman in sorted(game.snowmen[game.turn - 1])), "and")
    return IllegalMove("no-snowman", f"seat {game.turn} has no snowman {quote(name)}: it has {own}")


def _check_travel(game: "SnowmanMeltdown", snowman: int, cell: int, paid: bool) -> None:
    _check_owner(game, snowman)
    seat, start = game.turn, snowman >> 2
    if game.clocks[seat - 1] == CLOCK_LIMIT:
        raise IllegalMove(
            "must-shrink",
            f"seat {seat} has gone {CLOCK_LIMIT} turns without landing on another seat's snowman, and must shrink",
        )
    tile = game.tiles[start]
    own_suit = tile[0] == game.suits[seat - 1]
    if not reach(start, tile, own_suit, paid) >> cell & 1:
        raise _out_of_reach(snowman, cell, tile, own_suit, paid)
    if paid and not game.coins[seat - 1]:
        raise IllegalMove("no-coin", f"seat {seat} has no coin to pay for the move to {CELL_NAMES[cell]}")
    if game.shielded >> cell & 1:
        owner = game.fields.index(1 << cell) + 1
        raise IllegalMove("force-field", f"no snowman may land on {CELL_NAMES[cell]}, under seat {owner}'s force field")


def _out_of_reach(snowman: int, cell: int, tile: str, own_suit: bool, paid: bool) -> IllegalMove:
    start, suit = snowman >> 2, tile[0]
    name, origin, landing = SNOWMAN_NAMES[snowman], CELL_NAMES[start], CELL_NAMES[cell]
    if reach(start, tile, own_suit, not paid) >> cell & 1:
        if paid:
            return IllegalMove("only-free", f"no coin buys {origin} to {landing}: that move is free, {name}-{landing}")
        return IllegalMove("not-free", f"{origin} to {landing} is not free: for a coin, it is {name}+{landing}")
    if cell == start:
        return IllegalMove(
            "zero-distance", f"the snowman cannot stay on {origin}: distance 0 is illegal, and its tile allows no 4"
        )
    if not along(start, suit, range(SIDE)) >> cell & 1:
        return IllegalMove(
            "off-axis",
            f"{origin} is a tile of {SUIT_NAMES[suit]}, whose axis is {AXIS_NAMES[suit]}: "
            f"{landing} is neither on that line nor one step away",
        )
    free, bought = free_distances(tile, own_suit), sorted({1, *paid_distances(tile, own_suit)})
    return IllegalMove(
        "wrong-distance",
        f"{landing} is at the wrong distance from {origin}, whose tile has the value {tile[1]}: "
        f"the snowman goes {listing(free) if free else 'nowhere'} free, and {listing(bought)} for a coin",
    )


def _check_attack(game: "SnowmanMeltdown", seat: int, size: int) -> None:
    if not 1 <= seat <= game.players:
        raise IllegalMove("no-such-seat", f"there is no seat {seat}: the seats are 1 to {game.players}")
    if seat == game.turn:
        raise IllegalMove("own-snowman", f"seat {seat} must attack another seat's snowman, not its own")
    if (seat, size) not in game.targets():
        cell_name = CELL_NAMES[game.attacked_cell]
        raise IllegalMove(
            "no-target", f"seat {seat} has no snowman of size {size} on {cell_name}, where the move ended"
        )


def _check_field(game: "SnowmanMeltdown", cell: int) -> None:
    if not game.occupied[game.turn - 1] >> cell & 1:
        raise IllegalMove("no-snowman", f"seat {game.turn} has no snowman on {CELL_NAMES[cell]} to put a field over")
