"""What the options fix for a whole game: the board, the sides and teams, and the moves that need no look at a piece."""

from functools import cache
from typing import Final

from referee.games.moscow_ice.board import Board, segment_board, square_board

# What a cell is to one side.
OPEN: Final = 0
START: Final = 1
FINISH: Final = 2
FOREIGN: Final = 3


class Step:
    """A step from some cell to its neighbour `cell`."""

    def __init__(self, cell: int, move: str, zone: int, rises: bool) -> None:
        self.cell = cell
        self.move = move
        self.zone = zone
        self.rises = rises


class Jump:
    """A jump from some cell, over its neighbour `over`, to `cell`."""

    def __init__(self, over: int, cell: int, zone: int) -> None:
        self.over = over
        self.cell = cell
        self.zone = zone


class Course:
    """The board as one side sees it. Its steps and jumps obey the rules on levels and on lines."""

    def __init__(self, board: Board, side: int, closed_lines: bool) -> None:
        self.side = side
        self.level = board.levels[side]
        self.start = board.starts[side]
        self.finish = board.at_level(side, board.finish_level)
        self.brink = board.at_level(side, board.finish_level - 1)
        """The cells one level short of the finish line."""
        self.is_far = [level < board.finish_level - 1 for level in self.level]
        self.zone = [FOREIGN if cell in board.line_of else OPEN for cell in range(len(board.names))]
        for cell in self.start:
            self.zone[cell] = START
        for cell in self.finish:
            self.zone[cell] = FINISH

        cells = range(len(board.names))
        self.steps = [self._steps(board, origin) for origin in cells]
        self.any_jumps = [self._jumps(board, origin, closed_lines) for origin in cells]
        """Those that lose levels too, for `back_jumps`."""
        self.jumps = [
            [jump for jump in self.any_jumps[origin] if self.level[jump.cell] >= self.level[origin]] for origin in cells
        ]

    def leaves_finish(self, origin: int, cell: int) -> bool:
        return self.zone[origin] == FINISH and self.zone[cell] != FINISH

    def enters_start(self, origin: int, cell: int) -> bool:
        return self.zone[origin] != START and self.zone[cell] == START

    def _steps(self, board: Board, origin: int) -> list[Step]:
        return [
            Step(cell, board.moves[origin][cell], self.zone[cell], self.level[cell] > self.level[origin])
            for cell in board.neighbours[origin]
            if self.level[cell] >= self.level[origin] and self.zone[cell] != FOREIGN
        ]

    def _jumps(self, board: Board, origin: int, closed_lines: bool) -> list[Jump]:
        return [
            Jump(over, cell, self.zone[cell])
            for over, cell in board.jumps[origin]
            if not (self.leaves_finish(origin, cell) or self.enters_start(origin, cell))
            and not (closed_lines and self.zone[cell] == FOREIGN)
        ]


class Table:
    """Never changed, and shared by all games with the same options. Lists by seat have an unused entry 0."""

    def __init__(self, players: int, partners: bool, closed_lines: bool, sticky_jumps: bool, back_jumps: bool) -> None:
        self.players = players
        self.partners = partners
        self.closed_lines = closed_lines
        self.sticky_jumps = sticky_jumps
        self.back_jumps = back_jumps
        self.board = board_for(players)
        sides = self.board.sides
        self.seats = list(range(1, players + 1))
        self.shares_sides = players > sides
        self.pieces_a_size = 2 if self.shares_sides else 4
        self.full_score = 3 * self.pieces_a_size * self.board.finish_level
        self.courses = [_course(self.board, (seat - 1) % sides, closed_lines) for seat in range(players + 1)]
        self.teams = [0] + [(seat - 1) % sides + 1 if partners else seat for seat in self.seats]

    def start_cells(self, seat: int, swapped_sides: list[int]) -> list[int]:
        """Where the seat's full stacks begin. `swapped_sides` are counted from 1."""
        course = self.courses[seat]
        if not self.shares_sides:
            return course.start
        is_lower = seat <= self.board.sides
        goes_first = is_lower != (course.side + 1 in swapped_sides)
        return course.start[0 if goes_first else 1 :: 2]


def board_for(players: int) -> Board:
    return segment_board() if players % 3 == 0 else square_board()


@cache
def table_for(players: int, partners: bool, closed_lines: bool, sticky_jumps: bool, back_jumps: bool) -> Table:
    return Table(players, partners, closed_lines, sticky_jumps, back_jumps)


@cache
def _course(board: Board, side: int, closed_lines: bool) -> Course:
    return Course(board, side, closed_lines)
