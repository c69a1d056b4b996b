"""Where tiles and spaces lie, whatever has become of them.

A tile is a bit of a 30-bit set: five columns of five, with a spare bit after each so that a shift cannot wrap.

A space is a bit of a 125-bit set. Each tile has five: its four squares, in use while it is face down, and its whole,
in use once it is face up. So which spaces touch never changes, and a flip only changes which of them exist.
Spaces are numbered in the byte order of their names, so that lists of moves come out all but sorted.
"""

from typing import Final

from referee.games.bitboards import bits

FILES: Final = "abcdefghij"
TILE_SLOTS: Final = 30

_SIDES: Final = ((0, 1), (1, 0), (0, -1), (-1, 0))
_CORNERS: Final = ((0, 0), (0, 1), (1, 1), (1, 0))

BUMPS: Final = {
    "diagonal": ((-1, -1), (-1, 1), (1, 1), (1, -1)),
    "pinwheel": ((-1, 0), (0, 1), (1, 0), (0, -1)),
}
"""The way that a coin is bumped from the south-west, north-west, north-east and south-east square of a tile."""


def _name(x: int, y: int) -> str:
    return f"{FILES[x]}{y + 1}"


_LAYOUT: Final = sorted(
    [(_name(x, y), 1, x, y) for x in range(10) for y in range(10)]
    + [(_name(x, y), 2, x, y) for x in range(0, 10, 2) for y in range(0, 10, 2)]
)
"""The name, width, file and rank of each space."""
_SQUARE_AT: Final = {(x, y): space for space, (_, width, x, y) in enumerate(_LAYOUT) if width == 1}

NAMES: Final = [name for name, _, _, _ in _LAYOUT]
SQUARES: Final = {NAMES[square]: square for square in _SQUARE_AT.values()}
BIT: Final = [1 << space for space in range(len(_LAYOUT))]
TILE_OF: Final = [x // 2 * 6 + y // 2 for _, _, x, y in _LAYOUT]

WHOLE: Final = {TILE_OF[space]: space for space, (_, width, _, _) in enumerate(_LAYOUT) if width == 2}
"""The one space of each tile when it is face up."""
TILE_NAMES: Final = {tile: NAMES[space] for tile, space in WHOLE.items()}
QUARTERS: Final = {
    tile: sum(BIT[_SQUARE_AT[tile // 6 * 2 + east, tile % 6 * 2 + north]] for east, north in _CORNERS) for tile in WHOLE
}
"""The four spaces of each tile when it is face down."""
COVER: Final = {tile: QUARTERS[tile] | BIT[space] for tile, space in WHOLE.items()}

ROWS: Final = [[column * 6 + row for column in range(5)] for row in range(4, -1, -1)]
"""The tiles as they are drawn: the northern row first, each from west to east."""
CENTRE: Final = ROWS[2][2]
ALL_TILES: Final = sum(1 << tile for tile in WHOLE if tile != CENTRE)
ALL_SQUARES: Final = sum(QUARTERS[tile] for tile in bits(ALL_TILES))


def _touching(space: int) -> int:
    _, width, west, south = _LAYOUT[space]
    own = [(west + east, south + north) for east in range(width) for north in range(width)]
    found = 0
    for x, y in own:
        for east, north in _SIDES:
            beside = (x + east, y + north)
            if beside in _SQUARE_AT and beside not in own:
                square = _SQUARE_AT[beside]
                found |= BIT[square]
                if TILE_OF[square] != TILE_OF[space]:
                    found |= BIT[WHOLE[TILE_OF[square]]]
    return found


ADJACENT: Final = [_touching(space) for space in range(len(_LAYOUT))]
"""The spaces that share a length of edge with each space."""


def _ray(x: int, y: int, east: int, north: int) -> tuple[int, ...]:
    squares = []
    while (x + east, y + north) in _SQUARE_AT:
        x, y = x + east, y + north
        squares.append(_SQUARE_AT[x, y])
    return tuple(squares)


RAYS: Final = {
    pattern: {square: _ray(x, y, *ways[_CORNERS.index((x % 2, y % 2))]) for (x, y), square in _SQUARE_AT.items()}
    for pattern, ways in BUMPS.items()
}
"""For each pattern and square, the squares from there to the edge of the grid, the way that its coin is bumped."""


def cell_order(space: int) -> int:
    """The key that sorts by rank, then by file."""
    _, _, x, y = _LAYOUT[space]
    return y * 10 + x


def shore(tiles: int) -> int:
    """Those of `tiles` that have water along a side."""
    return tiles & ~(tiles << 1 & tiles >> 1 & tiles << 6 & tiles >> 6)


def groups(tiles: int) -> list[int]:
    """`tiles`, split into the groups that are joined by their sides."""
    found = []
    while tiles:
        group, grown = 0, tiles & -tiles
        while grown != group:
            group = grown
            grown = (group | group << 1 | group >> 1 | group << 6 | group >> 6) & tiles
        found.append(group)
        tiles ^= group
    return found


def largest_groups(tiles: int) -> list[int]:
    """The groups that no other outnumbers."""
    found = groups(tiles)
    if len(found) < 2:
        return found
    size = max([group.bit_count() for group in found])
    return [group for group in found if group.bit_count() == size]


def first_tile(group: int) -> int:
    """The tile that names a group: lowest rank, then lowest file."""
    return min(bits(group), key=lambda tile: cell_order(WHOLE[tile]))
