"""Where a piece can land on the square board, found for a whole set of cells at a time.

The board fits a word with eight bits to a file, so a move in one direction is a shift. tracing.py finds the same
landings cell by cell, on either board.
"""

from mypy_extensions import i64

from referee.games.moscow_ice.race import Race, Racer
from referee.games.moscow_ice.table import Compass, Spot


def landings(race: Race, racer: Racer, origin: Spot) -> i64:
    """Where a step or a series can take the top piece of `origin`, leaving aside whose pieces it would cover."""
    course, occupied = racer.course, race.occupied
    if not origin.bit & race.above_small:
        free = ~occupied
    elif not origin.bit & race.above_medium:
        free = ~race.above_small & (occupied | ~course.finish_line)
    else:
        free = ~race.above_medium & (race.above_small | ~course.finish_line)
    sticky: i64 = _opponents(race, racer) if race.table.sticky_jumps else 0
    ends = _series(course.onward, origin.bit, occupied, free, sticky)
    if race.table.back_jumps:
        ends |= _series(course.any_way, origin.bit, occupied, free, sticky) & origin.higher
    return ends & course.stops | origin.neighbours & free


def _opponents(race: Race, racer: Racer) -> i64:
    cells: i64 = 0
    for other in race.racers:
        if other.team != racer.team:
            cells |= other.tops
    return cells


def _series(ways: Compass, cells: i64, occupied: i64, free: i64, sticky: i64) -> i64:
    """The `free` cells that jumps lead to. All are an even distance away, so none jumps the cell where it began."""
    found: i64 = 0
    while cells:
        cells = (
            ((cells & ways.north) << 1 & occupied) << 1
            | ((cells & ways.north_east) << 9 & occupied) << 9
            | ((cells & ways.east) << 8 & occupied) << 8
            | ((cells & ways.south_east) << 7 & occupied) << 7
            | ((cells & ways.south) >> 1 & occupied) >> 1
            | ((cells & ways.south_west) >> 9 & occupied) >> 9
            | ((cells & ways.west) >> 8 & occupied) >> 8
            | ((cells & ways.north_west) >> 7 & occupied) >> 7
        ) & (free ^ found)
        found |= cells
        if sticky:
            cells &= ~sticky
    return found
