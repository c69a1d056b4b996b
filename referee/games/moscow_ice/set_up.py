"""From the options to the start of a race. Each table and start is built once."""

from functools import cache, lru_cache

from referee.games.errors import BadOption
from referee.games.moscow_ice.board import FILES, Board
from referee.games.moscow_ice.race import Race, race_of
from referee.games.moscow_ice.stacks import FULL
from referee.games.moscow_ice.table import (
    FINISH,
    FOREIGN,
    OPEN,
    SLOTS,
    START,
    Compass,
    Course,
    Jump,
    Spot,
    Table,
    board_for,
)
from referee.wording import listing, quote


@lru_cache(maxsize=64)
def spell_swap_start(text: str, players: int) -> str:
    """The one spelling of a value other than `none`."""
    words, sides = text.split(","), board_for(players).sides
    if players == sides:
        raise BadOption(f"swap_start needs 4 or 6 players: with {players} it must be none, not {quote(text)}")
    allowed = [str(side) for side in range(1, sides + 1)]
    if not set(words) <= set(allowed) or len(set(words)) < len(words):
        raise BadOption(
            f"swap_start must be none, or some of the sides {listing(allowed, 'and')}, each once and with commas "
            f"between them, not {quote(text)}"
        )
    return ",".join(sorted(words))


@cache
def start(players: int, partners: bool, swap_start: str, closed_lines: bool, sticky: bool, back: bool) -> Race:
    """The set-up, which every game with these options copies."""
    board, seats = board_for(players), range(1, players + 1)
    courses = [_course(board, (seat - 1) % board.sides, closed_lines) for seat in [0, *seats]]
    teams = [0] + [courses[seat].side + 1 if partners else seat for seat in seats]
    table = Table(players, courses, teams, partners, closed_lines, sticky, back)
    stacks = [0] * len(board.names)
    for seat in seats:
        side = courses[seat].side
        cells = board.starts[side]
        if table.shares_sides:
            goes_first = (seat <= board.sides) != (str(side + 1) in swap_start.split(","))
            cells = cells[0 if goes_first else 1 :: 2]
        for cell in cells:
            stacks[cell] = seat * FULL
    return race_of(table, stacks)


@cache
def _course(board: Board, side: int, closed_lines: bool) -> Course:
    spots = _spots(board, side)
    stops = [spot for spot in spots if spot.zone != FOREIGN]
    by_slot = [spots[0]] * SLOTS
    for spot in stops:
        by_slot[spot.bit % SLOTS] = spot
    targets = [spot.cell for spot in by_slot]
    above = [sum(spot.bit for spot in stops if spot.level > level) for level in range(board.finish_level + 1)]
    for spot in spots:
        _link(board, spots, spot, closed_lines)
        spot.higher = above[spot.level]
        spot.moves = tuple(map(board.moves[spot.cell].__getitem__, targets))
    onward = _compass(board, [spot.jumps for spot in spots])
    any_way = _compass(board, [spot.any_jumps for spot in spots])
    return Course(side, tuple(spots), tuple(by_slot), onward, any_way)


def _spots(board: Board, side: int) -> list[Spot]:
    spots, foreign = [], 0
    for cell, level in enumerate(board.levels[side]):
        to_go = board.finish_level - level
        is_foreign = board.line_of.get(cell, side) != side
        zone = FOREIGN if is_foreign else START if not level else OPEN if to_go else FINISH
        place = (foreign if is_foreign else cell - foreign) if board.has_centre else _grid_place(board.names[cell])
        spots.append(Spot(cell, zone, level, to_go, 1 << place))
        foreign += is_foreign
    return spots


def _grid_place(name: str) -> int:
    return 8 * FILES.index(name[0]) + int(name[1]) - 1


def _compass(board: Board, jumps: list[tuple[Jump, ...]]) -> Compass:
    by_shift: dict[int, int] = {}
    if not board.has_centre:
        places = [_grid_place(name) for name in board.names]
        for place, onward in zip(places, jumps, strict=True):
            for jump in onward:
                shift = places[jump.over] - place
                by_shift[shift] = by_shift.get(shift, 0) | 1 << place
    return Compass(by_shift)


def _link(board: Board, spots: list[Spot], here: Spot, closed_lines: bool) -> None:
    around = [spots[cell] for cell in board.neighbours[here.cell]]
    here.steps = tuple([spot for spot in around if spot.level >= here.level and spot.zone != FOREIGN])
    here.neighbours = sum([spot.bit for spot in here.steps])
    jumps = [Jump(over, spots[cell]) for over, cell in board.jumps[here.cell]]
    here.any_jumps = tuple([jump for jump in jumps if _lines_allow(here, jump.landing, closed_lines)])
    here.jumps = tuple([jump for jump in here.any_jumps if jump.landing.level >= here.level])


def _lines_allow(left: Spot, landing: Spot, closed_lines: bool) -> bool:
    return not (
        leaves_finish(left, landing) or enters_start(left, landing) or (closed_lines and landing.zone == FOREIGN)
    )


def leaves_finish(left: Spot, landing: Spot) -> bool:
    return left.zone == FINISH and landing.zone != FINISH


def enters_start(left: Spot, landing: Spot) -> bool:
    return left.zone != START and landing.zone == START
