"""Finding the legal moves. refusals.py holds the same rules one by one, each with its reason."""

from typing import Final

from referee.games.moscow_ice.race import Race
from referee.games.moscow_ice.stacks import FULL, TOP_SEAT, TOP_SIZE, keeps_order
from referee.games.moscow_ice.table import FINISH, FOREIGN, OPEN, Course, Jumps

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
    stacks, level, names, back_jumps = race.stacks, course.level, race.table.board.moves, race.table.back_jumps
    first_jumps = course.any_jumps if back_jumps else course.jumps
    is_step = race.table.board.is_step
    advances = False
    for origin in origins:
        stack = stacks[origin]
        size, name, height = TOP_SIZE[stack], names[origin], level[origin]
        for cell in course.other_steps[origin]:
            under = stacks[cell]
            if not under or (under < size and _may_end(race, course, origin, cell)):
                moves.append(name[cell])
                advances = advances or level[cell] > height
        for cell in course.steps_to_finish[origin]:
            if stacks[cell] == TOP_SEAT[stack] * FULL % size:
                moves.append(name[cell])
                advances = advances or level[cell] > height
        # Most pieces have no first jump, and are spared the search.
        for over, beyond in first_jumps[origin]:
            if stacks[over] and stacks[beyond] < size:
                for cell in jump_ends(race, course, origin):
                    # Around the centre of the six segments, a series can end a mere step away.
                    if not is_step[origin][cell] and _may_end(race, course, origin, cell):
                        moves.append(name[cell])
                        advances = advances or level[cell] > height
                break
    return advances


def _may_end(race: Race, course: Course, origin: int, cell: int) -> bool:
    """Whether the top piece of `origin`, which may land on `cell`, may also stay there."""
    zone, under = course.zone[cell], race.stacks[cell]
    if zone == FOREIGN:
        return False
    if not under:
        return True
    if zone == OPEN:
        return not race.would_block(origin, cell)
    return TOP_SEAT[under] == TOP_SEAT[race.stacks[origin]]


def jump_ends(race: Race, course: Course, origin: int) -> list[int]:
    """Where a series of jumps by the top piece of `origin` can lead, leaving aside the rules of the last landing."""
    ends = _landings(race, course, origin, course.jumps)
    if race.table.back_jumps:
        for cell in _landings(race, course, origin, course.any_jumps):
            if course.level[cell] > course.level[origin] and cell not in ends:
                ends.append(cell)
    return ends


def _landings(race: Race, course: Course, origin: int, jumps: Jumps) -> list[int]:
    """The cells that the top piece of `origin` reaches by `jumps`. Landing on `origin` again would open no new way."""
    stacks, table = race.stacks, race.table
    stack = stacks[origin]
    size = TOP_SIZE[stack]
    found: list[int] = []
    here, explored = origin, 0
    while True:
        for over, cell in jumps[here]:
            # `origin` still counts the piece itself, so it is never smaller and no series comes back to it.
            if not stacks[over] or stacks[cell] >= size or cell in found or (over == origin and not stack % size):
                continue
            if course.zone[cell] != FINISH or keeps_order(stacks[cell], size):
                found.append(cell)
        while True:
            if explored == len(found):
                return found
            here = found[explored]
            explored += 1
            if not (table.sticky_jumps and is_opponents(race, here, TOP_SEAT[stack])):
                break


def is_opponents(race: Race, cell: int, seat: int) -> bool:
    """Whether the cell's top piece belongs to neither the seat nor its partner."""
    top = TOP_SEAT[race.stacks[cell]]
    return top != 0 and race.table.teams[top] != race.table.teams[seat]
