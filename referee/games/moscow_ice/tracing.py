"""Where a piece can land, found by following each step and jump of the tables. This serves either board."""

from typing import Final

from mypy_extensions import i64

from referee.games.moscow_ice.race import Race
from referee.games.moscow_ice.stacks import Stack
from referee.games.moscow_ice.table import FINISH, Spot

_NOWHERE: Final = -1


def landings(race: Race, origin: Spot) -> i64:
    """Where a step or a series can take the top piece of `origin`, leaving aside whose pieces it would cover."""
    stacks = race.stacks
    size = stacks[origin.cell].size
    ends = _jump_ends(race, origin)
    for spot in origin.steps:
        under = stacks[spot.cell].size
        if under < size and (spot.zone != FINISH or under == size >> 3):
            ends |= spot.bit
    return ends


def _jump_ends(race: Race, origin: Spot) -> i64:
    """Where a series of jumps by the top piece of `origin` can end, leaving aside whose pieces it would cover."""
    stack = race.stacks[origin.cell]
    vacated: i64 = _NOWHERE if stack.below else origin.cell
    ends = _series(race, stack, vacated, False, origin, 0, 0)
    if race.table.back_jumps:
        ends |= _series(race, stack, vacated, True, origin, 0, 0) & origin.higher
    return ends


def _series(race: Race, lifted: Stack, vacated: i64, may_fall: bool, here: Spot, found: i64, passed: i64) -> i64:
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
            found = _series(race, lifted, vacated, may_fall, spot, found, passed | spot.foreign_bit)
    return found


def is_opponents(race: Race, cell: i64, seat: i64) -> bool:
    """Whether the cell's top piece belongs to neither the seat nor its partner."""
    top = race.stacks[cell].seat
    return top != 0 and race.racers[top - 1].team != race.racers[seat - 1].team
