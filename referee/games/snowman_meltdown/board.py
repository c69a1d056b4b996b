"""The board, its tiles and the snowmen, and where a tile lets a snowman travel.

A cell is a number from 0 to 15 in the order of the deal (a1, b1, ... d4), and a set of cells is a bitboard.
A tile is its name, such as `c5`. A snowman is `4 * cell + size`, so `snowman >> 2` is its cell, `snowman & 3` its
size, and `snowman - 1` the same snowman one size smaller.
"""

from collections.abc import Iterable
from functools import cache
from typing import Final

SIDE: Final = 4
FULL_SIZE: Final = 3
STARTING_COINS: Final = 6
CLOCK_LIMIT: Final = 3

SUITS: Final = "smca"
VALUES: Final = (0, 1, 2, 5)
TILES: Final = tuple(f"{suit}{value}" for suit in SUITS for value in VALUES)
SUIT_NAMES: Final = {"s": "Suns", "m": "Moons", "c": "Crowns", "a": "Arms"}
AXIS_NAMES: Final = {"s": "north-south", "m": "east-west", "c": "northwest-southeast", "a": "northeast-southwest"}
# One tile along each axis, as (east, north).
_AXES: Final = {"s": (0, 1), "m": (1, 0), "c": (-1, 1), "a": (1, 1)}

FILES: Final = "abcd"
CELL_NAMES: Final = tuple(f"{file}{rank}" for rank in range(1, SIDE + 1) for file in FILES)
CELLS: Final = {name: cell for cell, name in enumerate(CELL_NAMES)}


def snowman_on(cell: int, size: int) -> int:
    return 4 * cell + size


SNOWMAN_NAMES: Final = {
    snowman_on(cell, size): f"{size}{name}" for name, cell in CELLS.items() for size in range(1, FULL_SIZE + 1)
}
SNOWMEN: Final = {name: snowman for snowman, name in SNOWMAN_NAMES.items()}


def cells_under(snowmen: Iterable[int]) -> int:
    cells = 0
    for snowman in snowmen:
        cells |= 1 << (snowman >> 2)
    return cells


def along(cell: int, suit: str, distances: Iterable[int]) -> int:
    """The cells at these distances from `cell`, either way along the suit's axis. The board wraps round."""
    east, north = _AXES[suit]
    rank, file = divmod(cell, SIDE)
    cells = 0
    for distance in distances:
        for way in (distance, -distance):
            cells |= 1 << ((rank + way * north) % SIDE * SIDE + (file + way * east) % SIDE)
    return cells


def free_distances(tile: str, own_suit: bool) -> list[int]:
    """The tile's value; on a tile of the traveller's own suit, also one more or one less. Distance 0 is illegal."""
    value = int(tile[1])
    return [distance for distance in ((value - 1, value, value + 1) if own_suit else (value,)) if distance > 0]


def paid_distances(tile: str, own_suit: bool) -> list[int]:
    """One more or one less than the tile's value. On the own suit that is free, and a coin does not add to it."""
    value = int(tile[1])
    return [] if own_suit else [distance for distance in (value - 1, value + 1) if distance > 0]


@cache
def reach(cell: int, tile: str, own_suit: bool, paid: bool) -> int:
    """Where a free move, or a paid one, takes a snowman from `tile` on `cell`, force fields aside."""
    if not paid:
        return along(cell, tile[0], free_distances(tile, own_suit))
    cells = along(cell, tile[0], paid_distances(tile, own_suit))
    # A coin also buys one step in any of the eight directions, which the four axes cover.
    for suit in SUITS:
        cells |= along(cell, suit, [1])
    return cells
