"""What can stand on a tile: nothing, a piece, or one of the four towers.

A tile never holds two pieces of one kind, and each set of kinds stacks in exactly one way. So a tower is just a colour
for each kind, and a capture needs no rule for settling: a Globus and a Torus that remain are C.
"""

from itertools import product
from typing import Final, final

from mypy_extensions import i64

NOBODY: Final = 0
NEUTRAL: Final = 5
"""Colours are numbered as the seats, 1 to 4, and this."""
COLOUR_MARKS: Final = "-1234n"

# A shape has a bit for each kind that is in it.
EMPTY: Final = 0
GLOBUS: Final = 1
DISKUS: Final = 2
TORUS: Final = 4
TOWER_A: Final = DISKUS | GLOBUS
TOWER_C: Final = GLOBUS | TORUS

KINDS: Final = {"g": GLOBUS, "d": DISKUS, "t": TORUS}
KIND_NAMES: Final = {"g": "Globus", "d": "Diskus", "t": "Torus"}

_BOTTOM_TO_TOP: Final = ("", "g", "d", "dg", "t", "gt", "td", "tdg")
SHAPE_NAMES: Final = (
    "nothing",
    "a Globus",
    "a Diskus",
    "a Globus on a Diskus",
    "a Torus",
    "a Torus around a Globus",
    "a Diskus on a Torus",
    "a Globus on a Diskus on a Torus",
)

Piece = tuple[str, int]
"""A kind and a colour."""


def colour_name(colour: int) -> str:
    return "the neutral colour" if colour == NEUTRAL else f"seat {colour}"


def _shape(kinds: str) -> int:
    return sum([KINDS[kind] for kind in kinds])


LOADS: Final = [bytes([_shape(kinds[start:]) for start in range(len(kinds) - 1, -1, -1)]) for kinds in _BOTTOM_TO_TOP]
"""By the shape on a tile, the shapes of its top one, two and three pieces, as far as it has them."""


def tower_code(colour: i64, shape: i64) -> i64:
    """Three bits of colour for each kind. The codes of the colours on a tile add up to that of its tower."""
    return colour * (shape & GLOBUS | (shape & DISKUS) << 2 | (shape & TORUS) << 4)


@final
class Tower:
    """The contents of a tile, for reading and showing. There is one object for each code, in `TOWERS`."""

    def __init__(self, kinds: str, colours: tuple[int, ...]) -> None:
        self.pieces: Final[list[Piece]] = list(zip(kinds, colours, strict=True))
        """Bottom to top. The Torus of C counts as the top."""
        self.code: Final = sum([tower_code(colour, KINDS[kind]) for kind, colour in self.pieces])
        self.text: Final = "".join([kind + COLOUR_MARKS[colour] for kind, colour in self.pieces])
        self.shape: Final = _shape(kinds)
        self.controller: Final = colours[-1] if colours else NOBODY


def _all_towers() -> list[Tower]:
    colours = range(1, NEUTRAL + 1)
    return [Tower(kinds, owners) for kinds in _BOTTOM_TO_TOP for owners in product(colours, repeat=len(kinds))]


TOWERS: Final = {tower.code: tower for tower in _all_towers()}
TOWER_WRITTEN: Final = {tower.text: tower for tower in TOWERS.values() if tower.pieces}
