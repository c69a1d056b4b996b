"""How good a position is, for bots.

A bot that looks one move ahead must not stall. Levels never fall, so a race stalls only by endless passes and sideways
moves, and any opinion about those can become a rut that the bot will not leave. So the value is built on two promises:

- Every move that gains a level is worth more than every move that does not.
- All positions at the same levels in which the seat cannot advance are worth the same, and less than those in which it
  can. A jammed bot opens a way if one move does it. If none does, its tie-break shuffles the jam until one will.

A packed row before the finish line can also lock for good, whatever anybody plays. Nothing here looks for that.
"""

from typing import Final

from mypy_extensions import i64

from referee.games.moscow_ice.moves import can_advance
from referee.games.moscow_ice.race import Race, Racer
from referee.games.moscow_ice.table import SLOTS

# The finish line takes the Smalls first, and they start at the bottom.
_SMALL_URGENCY: Final = 14
_MEDIUM_URGENCY: Final = 12
_LARGE_URGENCY: Final = 10
# Less than the 80 that the cheapest level is worth, and still positive when all 8 Smalls and Mediums are covered.
_CAN_ADVANCE: Final = 70
_COVERED: Final = 8


def evaluate(race: Race, racer: Racer) -> float:
    """The lead of the racer's team over the best other team, and a little for the racer's freedom to move."""
    length = race.table.finish_level
    lags: list[i64] = [0] * len(race.racers)
    covered: i64 = 0
    for other in race.racers:
        lag: i64 = 0
        cells = other.tops & ~other.course.finish_line
        while cells:
            bit = cells & -cells
            cells ^= bit
            spot = other.course.by_slot[bit % SLOTS]
            stack = race.stacks[spot.cell]
            lag += _lag(stack.free_sizes, spot.to_go, length)
            if other is racer:
                covered += stack.free_count - 1
            if stack.held:
                for seat, size in stack.pieces[: -stack.free_count]:
                    owner = race.racers[seat - 1]
                    lags[owner.team - 1] += _lag(size, owner.course.spots[spot.cell].to_go, length)
                    covered += owner is racer
        lags[other.team - 1] += lag
    lead: int = min([lags[other.team - 1] for other in race.racers if other.team != racer.team]) - lags[racer.team - 1]
    if can_advance(race, racer):
        lead += _CAN_ADVANCE - _COVERED * covered
    return lead


def _lag(sizes: i64, to_go: i64, length: i64) -> i64:
    """What pieces of these summed sizes cost their team, so far from the finish."""
    urgency = _SMALL_URGENCY * (sizes & 7) + _MEDIUM_URGENCY * (sizes >> 3 & 7) + _LARGE_URGENCY * (sizes >> 6)
    # A level counts for more at the rear, since a straggler finds nothing to jump.
    return urgency * to_go * (length + to_go)
