"""The board as text."""

from functools import cache
from typing import Final

from referee.games.moscow_ice import rules
from referee.games.moscow_ice.board import FILES, SEGMENTS
from referee.games.moscow_ice.notation import PASS
from referee.games.moscow_ice.state import Racer, State
from referee.wording import listing

_CELL_WIDTH: Final = 6

# One cell's length along each of the six seams, in columns and rows, clockwise from the seam between f and a. A slash
# advances one column a row, so the slanting seams do too.
_SEAMS: Final = [(-4, 4), (-8, 0), (-4, -4), (4, -4), (8, 0), (4, 4)]
_LINE_LABELS: Final = [
    (-47, -1, "side 1 start >"),
    (34, -1, "< side 1 finish"),
    (18, -18, "< side 2 start"),
    (-33, 17, "side 2 finish >"),
    (18, 17, "< side 3 start"),
    (-33, -18, "side 3 finish >"),
]

Canvas = dict[tuple[int, int], str]


def draw(state: State) -> str:
    board = _segments(state, state.turn or 1) if state.variant.board.has_centre else _square(state)
    key = "Key: S Small, M Medium, L Large, with its seat, bottom first: S1L2 is 1's Small under 2's Large."
    seats = [_seat(state, racer) for racer in state.racers]
    return "\n".join([*board, key, *_variants(state), *seats, _decision(state)])


def _stack(state: State, cell: int) -> str:
    return state.stacks[cell].spelling.upper().center(_CELL_WIDTH)


def _square(state: State) -> list[str]:
    cells = state.variant.board.cells
    files = "   " + " ".join([file.center(_CELL_WIDTH) for file in FILES]).rstrip()
    lines = [" " * 24 + "side 1 finish", files]
    for rank in range(8, -1, -1):
        row = [cells.get(f"{file}{rank}") for file in FILES]
        above = [cells.get(f"{file}{rank + 1}") for file in FILES]
        edges = [here is not None or there is not None for here, there in zip(row, above, strict=True)]
        lines.append("  " + _ruled(["-" * _CELL_WIDTH if edge else None for edge in edges], "+").rstrip())
        if rank:
            stacks = _ruled([None if cell is None else _stack(state, cell) for cell in row], "|")
            lines.append(f"{rank} {stacks} {rank}")
            if rank == 5:
                lines[-1] += "  side 2 starts on file a"
            if rank == 4:
                lines[-1] += "  and finishes on file h"
    return [*lines, files, " " * 24 + "side 1 start"]


def _ruled(parts: list[str | None], mark: str) -> str:
    """The parts in a row, with `mark` on both sides of each that is there."""
    line, previous = "", False
    for part in parts:
        line += (mark if part or previous else " ") + (part or " " * _CELL_WIDTH)
        previous = part is not None
    return line + (mark if previous else " ")


@cache
def _outline(names: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    """The rows of the empty board, and the column and row at which each cell's stack is written.

    Each segment is slanted to 60 degrees, so that cells touch in the picture exactly as they do in the rules.
    """
    canvas: Canvas = {}
    places = []
    for name in names:
        segment, u, v = SEGMENTS.index(name[0]), int(name[1]), int(name[2])
        corners = [_corner(segment, u - du, v - dv) for du, dv in ((0, 0), (0, 1), (1, 1), (1, 0))]
        for index, corner in enumerate(corners):
            _draw_edge(canvas, corner, corners[index - 1])
        places.append(((corners[0][0] + corners[2][0]) // 2 - 3, (corners[0][1] + corners[2][1]) // 2))
    for x, y, label in _LINE_LABELS:
        _write(canvas, x, y, label)
    columns, rows = [x for x, _ in canvas], [y for _, y in canvas]
    across, down = range(min(columns), max(columns) + 1), range(min(rows), max(rows) + 1)
    lines = ["".join([canvas.get((x, y), " ") for x in across]).rstrip() for y in down]
    return tuple(lines), tuple([(x - across.start, y - down.start) for x, y in places])


def _segments(state: State, seat: int) -> list[str]:
    course, names = state.variant.courses[seat], tuple(state.variant.names)
    outline, places = _outline(names)
    lines = list(outline)
    for cell, (x, y) in enumerate(places):
        for row, text in ((y - 1, f"{names[cell]}:{course.spots[cell].level}"), (y, _stack(state, cell))):
            lines[row] = lines[row][:x] + text + lines[row][x + len(text) :]
    return [
        *lines,
        f"A cell shows its name and its level for side {course.side + 1}: 0 is the start line, 14 the finish line.",
        "Cells that share an edge or a corner are neighbours. A jump leaves by the opposite edge or corner.",
    ]


def _corner(segment: int, u: int, v: int) -> tuple[int, int]:
    (ux, uy), (vx, vy) = _SEAMS[segment], _SEAMS[(segment + 1) % 6]
    return u * ux + v * vx, u * uy + v * vy


def _draw_edge(canvas: Canvas, one: tuple[int, int], other: tuple[int, int]) -> None:
    (x, y), (end_x, end_y) = (one, other) if one[1] < other[1] else (other, one)
    if y == end_y:
        for column in range(min(x, end_x), max(x, end_x)):
            canvas.setdefault((column, y - 1), "_")
    for down in range(end_y - y):
        if end_x > x:
            canvas[x + down, y + down] = "\\"
        else:
            canvas[x - 1 - down, y + down] = "/"


def _write(canvas: Canvas, x: int, y: int, text: str) -> None:
    for column, character in enumerate(text, x):
        canvas[column, y] = character


def _variants(state: State) -> list[str]:
    variant = state.variant
    flags = {
        "closed_lines": variant.closed_lines,
        "sticky_jumps": variant.sticky_jumps,
        "back_jumps": variant.back_jumps,
    }
    chosen = [name for name, on in flags.items() if on]
    return [f"Played with {listing(chosen, 'and')}."] if chosen else []


def _names(state: State, racer: Racer, cells: int) -> list[str]:
    return [state.variant.names[spot.cell] for spot in racer.course.spots_of(cells)]


def _seat(state: State, racer: Racer) -> str:
    variant, seat, course = state.variant, racer.seat, racer.course
    home = [owner for spot in course.finish for owner, _ in state.stacks[spot.cell].pieces].count(seat)
    finish = " ".join([variant.names[spot.cell] for spot in course.finish])
    partners = [
        f" (partner of {other})"
        for other in variant.seats
        if other != seat and variant.teams[other] == variant.teams[seat]
    ]
    line = (
        f"Seat {seat}{''.join(partners)}: side {course.side + 1}, to {finish}, "
        f"{home} of {3 * variant.pieces_a_size} home, score {racer.score}"
    )
    blocking = _names(state, racer, rules.blocking(state, racer))
    return f"{line}, blocks on {' '.join(blocking)}" if blocking else line


def _decision(state: State) -> str:
    variant, to_move = state.variant, state.turn
    if not to_move:
        winners = [racer.seat for racer in state.racers if rules.has_won(state, racer)]
        return f"The game is over: {'seats' if variant.partners else 'seat'} {listing(winners, 'and')} won."
    racer = state.mover()
    moves = rules.legal_moves(state)
    if moves == [PASS]:
        return f"Seat {to_move} has no move, and must pass: write pass."
    if forced := _names(state, racer, rules.forced_origins(state, racer)):
        return f"Seat {to_move} blocks, and must move from {listing(forced)}: write from-to, like {moves[0]}."
    ending = ", or pass" if PASS in moves else ""
    return f"Seat {to_move} to step or jump with a top piece: write from-to, like {moves[0]}{ending}."
