"""Checking one move, rule by rule, with the reason for a refusal."""

import re
from itertools import pairwise
from typing import Final, NoReturn

from referee.games.errors import IllegalMove, UnreadableMove
from referee.games.moscow_ice.board import Board
from referee.games.moscow_ice.moves import PASS, ends_from, forced_origins
from referee.games.moscow_ice.race import Race, Racer, spots_of
from referee.games.moscow_ice.set_up import enters_start, leaves_finish
from referee.games.moscow_ice.stacks import MEDIUM, SIZE_NAMES, SMALL, Stack
from referee.games.moscow_ice.table import FINISH, FOREIGN, OPEN, SLOTS, Course, Spot
from referee.games.moscow_ice.tracing import is_opponents
from referee.wording import listing, quote

_MOVE: Final = re.compile(r"([a-z][0-9]{1,2})-([a-z][0-9]{1,2})")


def check_move(race: Race, racer: Racer, move: str) -> None:
    if move == PASS:
        _check_pass(race, racer)
        return
    board = race.table.board
    cells = board.move_cells.get(move)
    if cells is None:
        _refuse_text(board, move)
    origin, target = cells
    course = racer.course
    _check_lift(race, racer.seat, origin)
    if target == origin:
        raise IllegalMove("same-cell", f"a move may not end on {board.names[origin]}, where it began")
    _check_release(race, racer, origin)
    _check_direction(race, course, origin, target, False)
    _check_footing(race, course, origin, target)
    if not board.is_step[origin][target] and not _series_leads(race, course.spots[origin], course.spots[target]):
        _refuse_series(race, course, origin, target)
    _check_last_landing(race, course, origin, target)


def _refuse_text(board: Board, move: str) -> NoReturn:
    form = _MOVE.fullmatch(move)
    if form is None:
        start = board.starts[0][0]
        example = board.moves[start][next(cell for cell in board.neighbours[start] if board.levels[0][cell])]
        raise UnreadableMove(f"{quote(move)} is not a move of moscow-ice: write two cells, like {example}, or pass")
    missing = form[2] if form[1] in board.cells else form[1]
    raise IllegalMove("no-such-cell", f"this board has no cell {quote(missing)}")


def _check_pass(race: Race, racer: Racer) -> None:
    _check_release(race, racer, None)
    for origin in spots_of(racer, racer.tops):
        if higher := ends_from(race, racer, origin) & origin.higher:
            example = origin.moves[(higher & -higher) % SLOTS]
            raise IllegalMove(
                "can-advance", f"seat {racer.seat} may not pass while it can reach a higher level, as by {example}"
            )


def _check_lift(race: Race, seat: int, origin: int) -> None:
    stack, name = race.stacks[origin], race.table.board.names[origin]
    if not stack.seat:
        raise IllegalMove("no-piece", f"there is no piece on {name}")
    if stack.seat != seat:
        raise IllegalMove("not-your-piece", f"the top piece on {name} is {_top_piece(stack)}")


def _check_release(race: Race, racer: Racer, origin: int | None) -> None:
    origins = forced_origins(race, racer)
    forced = [spot.cell for spot in spots_of(racer, origins)] if origins else []
    if forced and origin not in forced:
        cells = listing([race.table.board.names[cell] for cell in forced])
        victims = listing([f"seat {other}" for other in sorted({race.stalemated_under(c) for c in forced})], "and")
        raise IllegalMove(
            "must-release", f"seat {racer.seat} holds {victims} in stalemate, so it must move from {cells}"
        )


def _check_direction(race: Race, course: Course, left: int, cell: int, may_fall: bool) -> None:
    before, after = course.spots[left], course.spots[cell]
    if after.level >= before.level:
        return
    names = race.table.board.names
    if leaves_finish(before, after):
        raise IllegalMove(
            "leaves-finish", f"a piece may not leave its finish line, as from {names[left]} to {names[cell]}"
        )
    if enters_start(before, after):
        raise IllegalMove(
            "enters-start", f"a piece may not return to its start line, as from {names[left]} to {names[cell]}"
        )
    if not may_fall:
        raise IllegalMove(
            "level-falls",
            f"{names[left]} to {names[cell]} goes back from level {before.level} to level {after.level}",
        )


def _check_footing(race: Race, course: Course, origin: int, cell: int) -> None:
    size, under, name = race.stacks[origin].size, race.stacks[cell], race.table.board.names[cell]
    if under.size >= size:
        raise IllegalMove("not-smaller", f"a {SIZE_NAMES[size]} may not land on {_top_piece(under)} on {name}")
    if course.spots[cell].zone == FINISH and under.size != size >> 3:
        needed = SIZE_NAMES[SMALL if size == MEDIUM else MEDIUM]
        raise IllegalMove(
            "finish-order", f"on the finish line a {SIZE_NAMES[size]} must land on a {needed}, and {name} has none"
        )


def _check_last_landing(race: Race, course: Course, origin: int, target: int) -> None:
    zone, under, name = course.spots[target].zone, race.stacks[target], race.table.board.names[target]
    if zone == FOREIGN:
        raise IllegalMove("foreign-line", f"a move may not end on {name}, which is on {_line(race, target)}")
    if not under.seat:
        return
    if zone != OPEN and under.seat != race.stacks[origin].seat:
        raise IllegalMove(
            "covers-sharer", f"{name} is on {_line(race, target)}, where {_top_piece(under)} may not be covered"
        )
    if victim := race.would_block(origin, target):
        raise IllegalMove("stalemates", f"seat {victim} has a piece on {name}, and would be stalemated after this move")


def _series_leads(race: Race, origin: Spot, target: Spot) -> bool:
    """Whether a lawful series lands on `target`. No mask can tell, since it may be on another side's line."""
    stack, table = race.stacks[origin.cell], race.table
    may_fall = table.back_jumps and target.level > origin.level
    reached = [origin]
    for here in reached:
        if table.sticky_jumps and is_opponents(race, here.cell, stack.seat):
            continue
        for jump in here.any_jumps if may_fall else here.jumps:
            jumped = stack.below if jump.over == origin.cell else race.stacks[jump.over].number
            under = race.stacks[jump.landing.cell].size
            fits = under == stack.size >> 3 if jump.landing.zone == FINISH else under < stack.size
            if jumped and fits and jump.landing not in reached:
                reached.append(jump.landing)
    return target in reached


def _refuse_series(race: Race, course: Course, origin: int, target: int) -> NoReturn:
    """No lawful series leads to `target`. Blame the first rule that the shortest unlawful one breaks."""
    names = race.table.board.names
    way = _shortest_series(race, origin, target)
    try:
        _check_series(race, course, way)
    except IllegalMove as error:
        route = "-".join([names[cell] for cell in way])
        raise IllegalMove(error.code, f"jumping by way of {route} fails: {error.reason}") from None
    raise IllegalMove("no-path", f"{names[target]} is not next to {names[origin]}, and no series of jumps leads there")


def _check_series(race: Race, course: Course, way: list[int]) -> None:
    table = race.table
    for left, cell in pairwise(way):
        origin, target, name = way[0], way[-1], table.board.names[cell]
        may_fall = table.back_jumps and course.spots[target].level > course.spots[origin].level
        _check_direction(race, course, left, cell, may_fall)
        _check_footing(race, course, origin, cell)
        if cell == target:
            _check_last_landing(race, course, origin, target)
        elif table.closed_lines and course.spots[cell].zone == FOREIGN:
            raise IllegalMove("closed-line", f"{name} is on {_line(race, cell)}, which is closed to other sides")
        elif table.sticky_jumps and is_opponents(race, cell, race.stacks[origin].seat):
            raise IllegalMove("sticky-landing", f"landing on {_top_piece(race.stacks[cell])} on {name} ends the series")


def _shortest_series(race: Race, origin: int, target: int) -> list[int]:
    """The cells of a series that has something to jump each time and heeds no other rule. Empty if there is none."""
    stacks = [stack.number for stack in race.stacks]
    stacks[origin] = race.stacks[origin].below
    ways, seen = [[origin]], {origin}
    for way in ways:
        for over, cell in race.table.board.jumps[way[-1]]:
            if stacks[over] and cell not in seen:
                if cell == target:
                    return [*way, cell]
                seen.add(cell)
                ways.append([*way, cell])
    return []


def _top_piece(stack: Stack) -> str:
    return f"seat {stack.seat}'s {SIZE_NAMES[stack.size]}"


def _line(race: Race, cell: int) -> str:
    board = race.table.board
    side = board.line_of[cell]
    return f"side {side + 1}'s {'start' if cell in board.starts[side] else 'finish'} line"
