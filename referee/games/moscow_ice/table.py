"""What the options fix for a whole game. Nothing here changes once set_up.py has built it.

A set of cells is a mask, in which each side numbers for itself the cells where its pieces can stop. There are at most
62 of those, so a mask fits a machine word although the larger board does not. Bits are in the byte order of the
cells' names, so moves that are listed lowest bit first need no sorting. On the square board all sides agree: a cell's
bit is its place in the grid.
"""

from typing import Final, final

from mypy_extensions import i64

from referee.games.moscow_ice.board import Board, segment_board, square_board

# What a cell is to one side.
OPEN: Final = 0
START: Final = 1
FINISH: Final = 2
FOREIGN: Final = 3

SLOTS: Final = 67
"""Each bit of a word leaves a different remainder by this, so `bit % SLOTS` is an index that needs no counting."""


@final
class Spot:
    """A cell as one side sees it. Its steps and jumps obey the rules on levels and on lines."""

    def __init__(self, cell: i64, zone: i64, level: i64, to_go: i64, bit: i64) -> None:
        self.cell: Final = cell
        self.zone: Final = zone
        self.level: Final = level
        self.to_go: Final = to_go
        """How many levels short of the finish line it is."""
        self.bit: Final[i64] = 0 if zone == FOREIGN else bit
        self.foreign_bit: Final[i64] = bit if zone == FOREIGN else 0
        """A cell on another side's line has this instead. On the larger board, those are numbered apart."""
        self.higher: i64 = 0
        """The cells on higher levels."""
        self.neighbours: i64 = 0
        """The cells of `steps`."""
        self.steps: tuple[Spot, ...] = ()
        self.jumps: tuple[Jump, ...] = ()
        self.any_jumps: tuple[Jump, ...] = ()
        """Those that lose levels too, for `back_jumps`."""
        self.moves: tuple[str, ...] = ()
        """The spelling of a move from here, by the slot of its target."""


@final
class Jump:
    """A jump from some cell, over its neighbour `over`."""

    def __init__(self, over: i64, landing: Spot) -> None:
        self.over: Final = over
        self.landing: Final = landing


@final
class Compass:
    """For each direction on the square board, the cells from which a side may jump that way. North is up the ranks."""

    def __init__(self, by_shift: dict[int, int]) -> None:
        self.north: Final[i64] = by_shift.get(1, 0)
        self.north_east: Final[i64] = by_shift.get(9, 0)
        self.east: Final[i64] = by_shift.get(8, 0)
        self.south_east: Final[i64] = by_shift.get(7, 0)
        self.south: Final[i64] = by_shift.get(-1, 0)
        self.south_west: Final[i64] = by_shift.get(-9, 0)
        self.west: Final[i64] = by_shift.get(-8, 0)
        self.north_west: Final[i64] = by_shift.get(-7, 0)


@final
class Course:
    """The board as one side sees it."""

    def __init__(
        self, side: int, spots: tuple[Spot, ...], by_slot: tuple[Spot, ...], onward: Compass, any_way: Compass
    ) -> None:
        self.side: Final = side
        self.spots: Final = spots
        """By cell."""
        self.by_slot: Final = by_slot
        self.onward: Final = onward
        self.any_way: Final = any_way
        """With the jumps that lose levels too, for `back_jumps`."""
        self.finish: Final = tuple([spot for spot in spots if spot.zone == FINISH])
        self.finish_line: Final[i64] = sum([spot.bit for spot in self.finish])
        self.lines: Final[i64] = sum([spot.bit for spot in spots if spot.zone != OPEN])
        """The cells of its start and finish lines."""
        self.stops: Final[i64] = sum([spot.bit for spot in spots])
        """The cells where its pieces can stop."""


@final
class Table:
    """Shared by all games with the same options. Lists by seat have an unused entry 0."""

    def __init__(
        self,
        players: int,
        courses: list[Course],
        teams: list[int],
        partners: bool,
        closed_lines: bool,
        sticky_jumps: bool,
        back_jumps: bool,
    ) -> None:
        board = board_for(players)
        self.board: Final = board
        self.is_square: Final[bool] = not board.has_centre
        self.names: Final = board.names
        self.move_cells: Final = board.move_cells
        self.players: Final[i64] = players
        self.seats: Final = list(range(1, players + 1))
        self.courses: Final = courses
        self.teams: Final = teams
        self.partners: Final = partners
        self.closed_lines: Final = closed_lines
        self.sticky_jumps: Final = sticky_jumps
        self.back_jumps: Final = back_jumps
        self.shares_sides: Final = players > board.sides
        self.pieces_a_size: Final = 2 if self.shares_sides else 4
        self.finish_level: Final[i64] = board.finish_level
        self.full_score: Final[i64] = 3 * self.pieces_a_size * board.finish_level


def board_for(players: int) -> Board:
    return segment_board() if players % 3 == 0 else square_board()
