"""Finding the legal moves. refusals.py holds the same rules one by one, each with its reason."""

from typing import Final

from referee.games.moscow_ice.race import Race
from referee.games.moscow_ice.stacks import IS_MIXED, TOP_SEAT, TOP_SIZE, keeps_order
from referee.games.moscow_ice.table import FINISH, FOREIGN, OPEN, Course, Jump

PASS: Final = "pass"


def legal_moves(race: Race, seat: int) -> list[str]:
    course = race.table.courses[seat]
    moves: list[str] = []
    if race.mixed:
        _add_moves(race, course, race.blocking_cells(seat), moves)
        if moves:
            return moves
    if not _add_moves(race, course, race.tops[seat], moves):
        moves.append(PASS)
    return moves


def forced_origins(race: Race, seat: int) -> list[int]:
    """The stacks on which the seat blocks and from which it can move: if there are any, it must."""
    return [cell for cell in race.blocking_cells(seat) if moves_from(race, cell)]


def moves_from(race: Race, origin: int) -> list[str]:
    """The moves of the top piece of `origin`, whether or not its seat must move another."""
    moves: list[str] = []
    _add_moves(race, race.table.courses[TOP_SEAT[race.stacks[origin]]], [origin], moves)
    return moves


def can_advance(race: Race, seat: int) -> bool:
    """Whether one of the seat's pieces can end a move on a higher level."""
    course = race.table.courses[seat]
    return any(course.zone[cell] != FINISH and _add_moves(race, course, [cell], []) for cell in race.tops[seat])


def _add_moves(race: Race, course: Course, origins: list[int], moves: list[str]) -> bool:
    """Append the moves of the top pieces of `origins`. Returns whether one of them ends on a higher level."""
    stacks, board, back_jumps = race.stacks, race.table.board, race.table.back_jumps
    advances = False
    ends: list[int] = []
    for origin in origins:
        stack = stacks[origin]
        size = TOP_SIZE[stack]
        for step in course.steps[origin]:
            under = stacks[step.cell]
            if under >= size or (step.zone == FINISH and not keeps_order(under, size)):
                continue
            if not under or _may_cover(race, origin, step.cell, step.zone):
                moves.append(step.move)
                advances = advances or step.rises
        if back_jumps:
            ends = jump_ends(race, course, origin)
        else:
            _add_landings(race, course.jumps, origin, origin, size, ends)
        if not ends:
            continue
        for cell in ends:
            zone = course.zone[cell]
            # Around the centre of the six segments a series can end a mere step away, and that move is listed already.
            if zone == FOREIGN or (board.has_centre and board.is_step[origin][cell]):
                continue
            if not stacks[cell] or _may_cover(race, origin, cell, zone):
                moves.append(board.moves[origin][cell])
                advances = advances or course.level[cell] > course.level[origin]
        ends = []
    return advances


def _may_cover(race: Race, origin: int, cell: int, zone: int) -> bool:
    """Whether the top piece of `origin` may end its move on the smaller pieces of `cell`."""
    under = race.stacks[cell]
    if TOP_SEAT[under] == TOP_SEAT[race.stacks[origin]] and not IS_MIXED[under]:
        return True
    return zone == OPEN and not race.would_block(origin, cell)


def jump_ends(race: Race, course: Course, origin: int) -> list[int]:
    """Where a series of jumps by the top piece of `origin` can end, leaving aside the rules of the last landing."""
    size, height = TOP_SIZE[race.stacks[origin]], course.level[origin]
    ends: list[int] = []
    if not race.table.back_jumps:
        _add_landings(race, course.jumps, origin, origin, size, ends)
        return ends
    reached: list[int] = []
    _add_landings(race, course.any_jumps, origin, origin, size, reached)
    never_fell: list[int] = []
    for cell in reached:
        if course.level[cell] == height and not never_fell:
            _add_landings(race, course.jumps, origin, origin, size, never_fell)
        if course.level[cell] > height or (course.level[cell] == height and cell in never_fell):
            ends.append(cell)
    return ends


def _add_landings(race: Race, jumps: list[list[Jump]], origin: int, here: int, size: int, found: list[int]) -> None:
    """Append the new cells that the piece lifted from `origin` can reach by going on from `here`.

    The stacks still show the piece on `origin`, so no series lands there again. That would open no new way.
    """
    stacks = race.stacks
    for jump in jumps[here]:
        if not stacks[jump.over]:
            continue
        under = stacks[jump.cell]
        if under >= size or (jump.zone == FINISH and not keeps_order(under, size)):
            continue
        if (jump.over == origin and not stacks[origin] % size) or jump.cell in found:
            continue
        found.append(jump.cell)
        if not (under and race.table.sticky_jumps and is_opponents(race, jump.cell, TOP_SEAT[stacks[origin]])):
            _add_landings(race, jumps, origin, jump.cell, size, found)


def is_opponents(race: Race, cell: int, seat: int) -> bool:
    """Whether the cell's top piece belongs to neither the seat nor its partner."""
    top = TOP_SEAT[race.stacks[cell]]
    return top != 0 and race.table.teams[top] != race.table.teams[seat]
