"""What can stand on a tile: nothing, a piece, or one of the four towers.

A tile never holds two pieces of one kind, and each set of kinds stacks in exactly one way. So a tower is just a colour
for each kind, and a capture needs no rule for settling: a Globus and a Torus that remain are C.
"""

from itertools import product
from typing import Final

KINDS: Final = "gdt"
KIND_NAMES: Final = {"g": "Globus", "d": "Diskus", "t": "Torus"}

NOBODY: Final = 0
NEUTRAL: Final = 5
"""Colours are the seats, 1 to 4, and this."""
COLOUR_MARKS: Final = "-1234n"

# A shape has a bit for each kind that is in it.
EMPTY: Final = 0
GLOBUS: Final = 1
DISKUS: Final = 2
TORUS: Final = 4
TOWER_A: Final = DISKUS | GLOBUS
TOWER_B: Final = TORUS | DISKUS
TOWER_C: Final = GLOBUS | TORUS
TOWER_D: Final = TORUS | DISKUS | GLOBUS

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


def _code(pieces: list[Piece]) -> int:
    """Three bits of colour for each kind, so that stacking is `|`."""
    return sum([colour << 3 * KINDS.index(kind) for kind, colour in pieces])


class Lift:
    """Taking the top `count` pieces off a tower."""

    def __init__(self, pieces: list[Piece], count: int) -> None:
        load, rest, mover = pieces[-count:], pieces[:-count], pieces[-1][1]
        self.count = count
        self.load = _code(load)
        self.rest = _code(rest)
        self.shape = sum([1 << KINDS.index(kind) for kind, _ in load])
        self.leaves_own = mover in [colour for _, colour in rest]
        """Whether the mover's colour is still present on the tile afterwards."""
        self.passengers = sorted({colour for _, colour in load if colour != mover})


class Tower:
    """The contents of a tile. There is one object for each, in `TOWERS`."""

    def __init__(self, pieces: list[Piece]) -> None:
        self.pieces = pieces
        """Bottom to top. The Torus of C counts as the top."""
        self.code = _code(pieces)
        self.text = "".join([kind + COLOUR_MARKS[colour] for kind, colour in pieces])
        self.shape = sum([1 << KINDS.index(kind) for kind, _ in pieces])
        self.controller = pieces[-1][1] if pieces else NOBODY
        self.colours = sorted({colour for _, colour in pieces})
        self.lifts = [Lift(pieces, count) for count in range(1, len(pieces) + 1)]

    def count(self, colour: int) -> int:
        return [owner for _, owner in self.pieces].count(colour)

    def without(self, colour: int) -> "Tower":
        """What remains, settled, when the pieces of a colour are captured."""
        return TOWERS[_code([piece for piece in self.pieces if piece[1] != colour])]


def _all_towers() -> list[Tower]:
    return [
        Tower(list(zip(kinds, colours, strict=True)))
        for kinds in _BOTTOM_TO_TOP
        for colours in product(range(1, NEUTRAL + 1), repeat=len(kinds))
    ]


TOWERS: Final = {tower.code: tower for tower in _all_towers()}
TOWER_WRITTEN: Final = {tower.text: tower for tower in TOWERS.values() if tower.pieces}
LONE: Final = {kind: [TOWERS[_code([(kind, colour)])] for colour in range(NEUTRAL + 1)] for kind in KINDS}
"""A piece by itself, by kind and colour."""
