"""The hexagonal tiles that a game starts with.

Tiles are numbered from 0 by rank, then file, and a set of tiles is a mask of those bits. So a mask has at most 36 bits
wherever the board lies, and its lowest bit is the first cell that names a group.
"""

import re
from typing import Final

from referee.games.bitboards import bits
from referee.games.errors import BadOption
from referee.wording import quote

Cell = tuple[int, int]
"""(rank, file), both from 1, so that cells sort as tiles are numbered."""

STANDARD_BOARDS: Final = {
    24: "a1-d1,a2-e2,a3-f3,b4-f4,c5-f5",
    27: "a1-c1,a2-d2,a3-e3,a4-f4,b5-f5,c6-f6",
    36: "a1-c1,a2-d2,a3-e3,a4-f4,a5-g5,b6-g6,c7-g7",
}

_FILES: Final = "abcdefghijklmnopqrstuvwxyz"
_CELL: Final = r"([a-z])(2[0-6]|1[0-9]|[1-9])"
_RUN: Final = re.compile(f"{_CELL}(?:-{_CELL})?")
_DIRECTIONS: Final = ((0, 1), (1, 1), (1, 0), (0, -1), (-1, -1), (-1, 0))


def cell_name(cell: Cell) -> str:
    return f"{_FILES[cell[1] - 1]}{cell[0]}"


def in_line(one: Cell, other: Cell) -> bool:
    """Whether one of the six straight lines leads from one cell to the other, with or without tiles on the way."""
    ranks, files = other[0] - one[0], other[1] - one[1]
    return one != other and (ranks == 0 or files == 0 or ranks == files)


def cells_between(one: Cell, other: Cell) -> list[Cell]:
    """The cells that a straight move passes over, in order."""
    ranks, files = other[0] - one[0], other[1] - one[1]
    length = max(abs(ranks), abs(files))
    return [(one[0] + ranks // length * step, one[1] + files // length * step) for step in range(1, length)]


def read_runs(text: str) -> list[Cell]:
    """The cells that a `board` option lists, sorted."""
    cells: set[Cell] = set()
    for run in text.split(","):
        match = _RUN.fullmatch(run)
        if not match:
            raise BadOption(f"board must list runs such as a1-d1, or single cells, on a1 to z26, not {quote(run)}")
        rank, west, east = int(match[2]), _FILES.index(match[1]) + 1, _FILES.index(match[3] or match[1]) + 1
        if int(match[4] or match[2]) != rank or east < west:
            raise BadOption(f"a run of board must go from west to east within one rank, as a1-d1, not {quote(run)}")
        cells.update((rank, file) for file in range(west, east + 1))
    return sorted(cells)


def write_runs(cells: list[Cell]) -> str:
    """The one spelling of sorted cells: the longest runs, in order."""
    wests = [cell for cell in cells if (cell[0], cell[1] - 1) not in cells]
    easts = [cell for cell in cells if (cell[0], cell[1] + 1) not in cells]
    return ",".join(
        cell_name(west) if west == east else f"{cell_name(west)}-{cell_name(east)}"
        for west, east in zip(wests, easts, strict=True)
    )


def _unions(masks: list[int]) -> list[int]:
    """The union of each subset of `masks`, indexed by the subset's bits."""
    table = [0]
    for mask in masks:
        table += [union | mask for union in table]
    return table


class Board:
    """The tables of one shape of at most 36 tiles. They never change, so every game on that shape shares them."""

    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells
        self.runs = write_runs(cells)
        self.names = [cell_name(cell) for cell in cells]
        self.tile_named = {name: tile for tile, name in enumerate(self.names)}
        self.tile_at = {cell: tile for tile, cell in enumerate(cells)}
        self.tiles = (1 << len(cells)) - 1
        self.neighbours = [0] * len(cells)
        self.lines = [0] * len(cells)
        """For each tile, those that a straight line reaches without crossing a gap."""
        self.shadows: list[list[tuple[int, int]]] = [[] for _ in cells]
        """For each tile: every tile in line with it, and what that one can no longer reach once it has melted."""
        for tile in range(len(cells)):
            self._trace_lines(tile)
        self.border = sum(1 << tile for tile, around in enumerate(self.neighbours) if around.bit_count() < 6)
        near = [around | 1 << tile for tile, around in enumerate(self.neighbours)]
        self._near_low = _unions(near[:12])
        self._near_middle = _unions(near[12:24])
        self._near_high = _unions(near[24:])
        self._arcs = {
            arc
            for around in self.neighbours
            for arc in _unions([1 << tile for tile in bits(around)])
            if self.is_connected(arc)
        }

    def _trace_lines(self, tile: int) -> None:
        rays = [self._ray(tile, direction) for direction in _DIRECTIONS]
        for turn, ray in enumerate(rays):
            shadow = 1 << tile | sum(1 << behind for behind in rays[turn - 3])
            for other in ray:
                self.lines[tile] |= 1 << other
                self.shadows[tile].append((other, shadow))
            if ray:
                self.neighbours[tile] |= 1 << ray[0]

    def _ray(self, tile: int, direction: tuple[int, int]) -> list[int]:
        rank, file = self.cells[tile]
        ray: list[int] = []
        while True:
            rank += direction[0]
            file += direction[1]
            if (rank, file) not in self.tile_at:
                return ray
            ray.append(self.tile_at[rank, file])

    def names_of(self, tiles: int) -> list[str]:
        return [self.names[tile] for tile in bits(tiles)]

    def near(self, tiles: int) -> int:
        """These tiles and all that touch them."""
        return self._near_low[tiles & 4095] | self._near_middle[tiles >> 12 & 4095] | self._near_high[tiles >> 24]

    def spread(self, seed: int, within: int) -> int:
        """`seed`, and all the tiles of `within` that are joined to it through one another."""
        low, middle, high = self._near_low, self._near_middle, self._near_high
        within |= seed
        while True:
            grown = (low[seed & 4095] | middle[seed >> 12 & 4095] | high[seed >> 24]) & within
            if grown in (seed, within):
                return grown
            seed = grown

    def groups(self, tiles: int) -> list[int]:
        """The largest connected parts of `tiles`, in the order of their first cells."""
        found = []
        while tiles:
            group = self.spread(tiles & -tiles, tiles)
            found.append(group)
            tiles ^= group
        return found

    def is_connected(self, tiles: int) -> bool:
        return self.spread(tiles & -tiles, tiles) == tiles

    def is_cut_by(self, tiles: int, tile: int) -> bool:
        """Whether the connected `tiles` fall apart without `tile`."""
        # Neighbours that form one arc are a way around the tile, which settles most cases without a search.
        return (self.neighbours[tile] & tiles) not in self._arcs and not self.is_connected(tiles ^ 1 << tile)

    def joints_without(self, tiles: int, tile: int) -> int:
        """Where one tile can be added to the connected `tiles`, less `tile`, so that they are one group."""
        rest = tiles ^ 1 << tile
        if rest and (self.neighbours[tile] & rest) in self._arcs:
            return self.near(rest)
        joints = self.tiles
        while rest:
            group = self.spread(rest & -rest, rest)
            joints &= self.near(group)
            rest ^= group
        return joints
