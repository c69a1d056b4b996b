"""Finding the legal moves. refusals.py holds the same rules one by one, each with its reason."""

from typing import Final

from mypy_extensions import i64

from referee.games.moscow_ice.race import Race, Racer
from referee.games.moscow_ice.stacks import Stack
from referee.games.moscow_ice.table import FINISH, OPEN, SLOTS, Spot

PASS: Final = "pass"

_EVERYWHERE: Final = -1
_NOWHERE: Final = -1
_MOST_COVERED: Final = 2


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
        while ends:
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
    elif not jump_ends(race, origin) & target.bit:
        return False
    return _may_end(race, origin, target)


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
    stacks = race.stacks
    size = stacks[origin.cell].size
    ends = jump_ends(race, origin)
    for spot in origin.steps:
        under = stacks[spot.cell].size
        if under < size and (spot.zone != FINISH or under == size >> 3):
            ends |= spot.bit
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


def jump_ends(race: Race, origin: Spot) -> i64:
    """Where a series of jumps by the top piece of `origin` can end, leaving aside whose pieces it would cover."""
    stack = race.stacks[origin.cell]
    vacated: i64 = _NOWHERE if stack.below else origin.cell
    ends = _landings(race, stack, vacated, False, origin, 0, 0)
    if race.table.back_jumps:
        ends |= _landings(race, stack, vacated, True, origin, 0, 0) & origin.higher
    return ends


def _landings(race: Race, lifted: Stack, vacated: i64, may_fall: bool, here: Spot, found: i64, passed: i64) -> i64:
    """`found`, and the further cells that the top piece of `lifted` can reach by going on from `here`.

    `found` has no bits for the other sides' lines, so `passed` holds those of their cells that led here. The stacks
    still show the piece where it began, so no series lands there again. That would open no new way.
    """
    stacks, size = race.stacks, lifted.size
    for jump in here.any_jumps if may_fall else here.jumps:
        if not stacks[jump.over].size:
            continue
        spot = jump.landing
        under = stacks[spot.cell].size
        if under >= size or (spot.zone == FINISH and under != size >> 3):
            continue
        if found & spot.bit or passed & spot.foreign_bit or jump.over == vacated:
            continue
        found |= spot.bit
        if not (race.table.sticky_jumps and is_opponents(race, spot.cell, lifted.seat)):
            found = _landings(race, lifted, vacated, may_fall, spot, found, passed | spot.foreign_bit)
    return found


def is_opponents(race: Race, cell: i64, seat: i64) -> bool:
    """Whether the cell's top piece belongs to neither the seat nor its partner."""
    top = race.stacks[cell].seat
    return top != 0 and race.racers[top - 1].team != race.racers[seat - 1].team
