"""The board, its tiles and the snowmen, and where a tile lets a snowman travel.

A cell is a number from 0 to 15 (a1, a2, ... d4) and a snowman one from 0 to 47 (1a1, 1a2, ... 3d4). Both count in the
byte order of their names, so that moves come out sorted. A set of either is a bitboard.
"""

from collections.abc import Iterable
from typing import Final, final

from mypy_extensions import i64

SIDE: Final = 4
AREA: Final = SIDE * SIDE
ALL_CELLS: Final = (1 << AREA) - 1
FULL_SIZE: Final = 3
STARTING_COINS: Final = 6
CLOCK_LIMIT: Final = 3

SUITS: Final = "smca"
VALUES: Final = (0, 1, 2, 5)
SUIT_NAMES: Final = {"s": "Suns", "m": "Moons", "c": "Crowns", "a": "Arms"}
AXIS_NAMES: Final = {"s": "north-south", "m": "east-west", "c": "northwest-southeast", "a": "northeast-southwest"}
# One tile along each axis, as (east, north).
_AXES: Final = {"s": (0, 1), "m": (1, 0), "c": (-1, 1), "a": (1, 1)}

FILES: Final = "abcd"
CELL_NAMES: Final = [f"{file}{rank}" for file in FILES for rank in range(1, SIDE + 1)]
CELLS: Final = {name: cell for cell, name in enumerate(CELL_NAMES)}
DEAL_ORDER: Final = bytes([file * SIDE + rank for rank in range(SIDE) for file in range(SIDE)])
"""The cells a1, b1, ... d4. It swaps files and ranks, so it also gives each cell's place in the deal."""

SNOWMAN_NAMES: Final = [f"{size}{name}" for size in range(1, FULL_SIZE + 1) for name in CELL_NAMES]
SNOWMEN: Final = {name: snowman for snowman, name in enumerate(SNOWMAN_NAMES)}


def snowman_on(cell: i64, size: i64) -> i64:
    return (size - 1) * AREA + cell


def cell_of(snowman: i64) -> i64:
    return snowman % AREA


def size_of(snowman: i64) -> i64:
    return snowman // AREA + 1


def cells_under(snowmen: i64) -> i64:
    return (snowmen | snowmen >> AREA | snowmen >> 2 * AREA) & ALL_CELLS


def spell_snowmen(snowmen: list[int]) -> str:
    return ".".join([SNOWMAN_NAMES[snowman] for snowman in snowmen]) or "-"


def along(cell: int, suit: str, distances: Iterable[int]) -> int:
    """The cells at these distances from `cell`, either way along the suit's axis. The board wraps round."""
    east, north = _AXES[suit]
    file, rank = cell // SIDE, cell % SIDE
    cells = 0
    for distance in distances:
        for way in (distance, -distance):
            cells |= 1 << ((file + way * east) % SIDE * SIDE + (rank + way * north) % SIDE)
    return cells


def free_distances(value: int, own_suit: bool) -> list[int]:
    """The tile's value; on a tile of the traveller's own suit, also one more or one less. Distance 0 is illegal."""
    return [distance for distance in ([value - 1, value, value + 1] if own_suit else [value]) if distance > 0]


def paid_distances(value: int, own_suit: bool) -> list[int]:
    """One more or one less than the tile's value. On the own suit that is free, and a coin does not add to it."""
    return [] if own_suit else [distance for distance in [value - 1, value + 1] if distance > 0]


_NEIGHBOURS: Final = [sum([along(cell, suit, [1]) for suit in SUITS]) for cell in range(AREA)]
"""A coin also buys one step in any of the eight directions, which the four axes cover."""


@final
class Reach:
    """The cells where a free move and a paid one take a snowman, force fields aside."""

    def __init__(self, free: i64, paid: i64) -> None:
        self.free: Final = free
        self.paid: Final = paid


@final
class Tile:
    def __init__(self, number: i64, suit: str, value: int) -> None:
        self.number: Final = number
        self.suit: Final = suit
        self.value: Final = value
        self.name: Final = f"{suit}{value}"
        self.own_reach: Final = _reaches(suit, value, True)
        """By the cell that the tile lies on, for a snowman of the tile's suit."""
        self.other_reach: Final = _reaches(suit, value, False)


def _reaches(suit: str, value: int, own_suit: bool) -> list[Reach]:
    free, paid = free_distances(value, own_suit), paid_distances(value, own_suit)
    return [Reach(along(cell, suit, free), along(cell, suit, paid) | _NEIGHBOURS[cell]) for cell in range(AREA)]


TILES: Final = [Tile(number, sorted(SUITS)[number // 4], VALUES[number % 4]) for number in range(AREA)]
"""In the byte order of their names."""
TILES_BY_NAME: Final = {tile.name: tile for tile in TILES}
