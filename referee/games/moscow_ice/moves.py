"""Finding the legal moves. refusals.py holds the same rules one by one, each with its reason."""

from types import FunctionType
from typing import Final

from mypy_extensions import i64

from referee.games.moscow_ice import square, tracing
from referee.games.moscow_ice.race import Race, Racer
from referee.games.moscow_ice.table import FINISH, OPEN, SLOTS, Spot

PASS: Final = "pass"

_EVERYWHERE: Final = -1
_MOST_COVERED: Final = 2
# Shifts beat tracing only on machine words. The interpreter allocates a number for each, and takes longer.
_IS_COMPILED: Final = not isinstance(square.landings, FunctionType)


def legal_moves(race: Race, racer: Racer) -> list[str]:
    """In byte order."""
    forced = forced_origins(race, racer)
    origins = forced or racer.tops
    doubtful = _doubtful_ends(race, racer)
    by_slot = racer.course.by_slot
    moves: list[str] = []
    advances: i64 = 0
    while origins:
        bit = origins & -origins
        origins ^= bit
        origin = by_slot[bit % SLOTS]
        ends = _ends(race, racer, origin, doubtful)
        advances |= ends & origin.higher
        spellings = origin.moves
        # Told that the mask is positive, the C compiler finds a cheaper remainder.
        while ends > 0:
            bit = ends & -ends
            ends ^= bit
            moves.append(spellings[bit % SLOTS])
    if not (forced or advances):
        moves.append(PASS)
    return moves


def is_legal(race: Race, racer: Racer, move: str) -> bool:
    """Whether `legal_moves` would list it."""
    cells = race.table.move_cells.get(move)
    if cells is None:
        return move == PASS and not forced_origins(race, racer) and not can_advance(race, racer)
    origin, target = racer.course.spots[cells[0]], racer.course.spots[cells[1]]
    if not origin.bit & (forced_origins(race, racer) or racer.tops):
        return False
    if origin.neighbours & target.bit:
        size, under = race.stacks[origin.cell].size, race.stacks[target.cell].size
        if under >= size or (target.zone == FINISH and under != size >> 3):
            return False
        return _may_end(race, origin, target)
    return bool(_ends(race, racer, origin, target.bit) & target.bit)


def forced_origins(race: Race, racer: Racer) -> i64:
    """The stacks on which the racer blocks and from which it can move: if there are any, it must."""
    forced: i64 = 0
    origins = race.blocking(racer) if racer.holds else 0
    while origins:
        bit = origins & -origins
        origins ^= bit
        if ends_from(race, racer, racer.course.by_slot[bit % SLOTS]):
            forced |= bit
    return forced


def can_advance(race: Race, racer: Racer) -> bool:
    """Whether one of the racer's pieces can end a move on a higher level."""
    origins, doubtful = racer.tops, _doubtful_ends(race, racer)
    while origins:
        bit = origins & -origins
        origins ^= bit
        origin = racer.course.by_slot[bit % SLOTS]
        if origin.to_go and _ends(race, racer, origin, doubtful) & origin.higher:
            return True
    return False


def ends_from(race: Race, racer: Racer, origin: Spot) -> i64:
    """Where the racer's top piece of `origin` may go, whether or not it must move another."""
    return _ends(race, racer, origin, _EVERYWHERE)


def _doubtful_ends(race: Race, racer: Racer) -> i64:
    """The cells where `_may_end` could refuse. A seat with more runners than a move can cover is safe."""
    for other in race.racers:
        if other.runners <= _MOST_COVERED and other is not racer:
            return _EVERYWHERE
    return racer.course.lines if race.table.shares_sides else 0


def _ends(race: Race, racer: Racer, origin: Spot, doubtful: i64) -> i64:
    """Where the top piece of `origin` may go, given that the rules on covering matter only on `doubtful` cells."""
    shifts = _IS_COMPILED and race.table.is_square
    ends = square.landings(race, racer, origin) if shifts else tracing.landings(race, origin)
    doubtful &= ends
    while doubtful:
        bit = doubtful & -doubtful
        doubtful ^= bit
        if not _may_end(race, origin, racer.course.by_slot[bit % SLOTS]):
            ends ^= bit
    return ends


def _may_end(race: Race, origin: Spot, target: Spot) -> bool:
    """Whether the top piece of `origin` may stay on `target`, where it can land."""
    under = race.stacks[target.cell]
    if not under.seat or (under.seat == race.stacks[origin.cell].seat and not under.held):
        return True
    return target.zone == OPEN and not race.would_block(origin.cell, target.cell)
