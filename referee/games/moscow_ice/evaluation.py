"""How good a position is, for bots.

A bot that looks one move ahead must not stall. Levels never fall, so a race stalls only by endless passes and sideways
moves, and any opinion about those can become a rut that the bot will not leave. So the value is built on two promises:

- Every move that gains a level is worth more than every move that does not.
- All positions at the same levels in which the seat cannot advance are worth the same, and less than those in which it
  can. A jammed bot opens a way if one move does it. If none does, its tie-break shuffles the jam until one will.

A packed row before the finish line can also lock for good, whatever anybody plays. Nothing here looks for that.
"""

from typing import Final

from referee.games.moscow_ice.moves import can_advance
from referee.games.moscow_ice.race import Race
from referee.games.moscow_ice.stacks import LARGE, MEDIUM, PIECES, SMALL, TOP_SIZE

# The finish line takes the Smalls first, and they start at the bottom.
_URGENCY: Final = {SMALL: 14, MEDIUM: 12, LARGE: 10}
# Less than the 80 that the cheapest level is worth, and still positive when all 8 Smalls and Mediums are covered.
_CAN_ADVANCE: Final = 70
_COVERED: Final = 8


def evaluate(race: Race, seat: int) -> float:
    """The lead of the seat's team over the best other team, and a little for the seat's freedom to move."""
    table = race.table
    length = table.board.finish_level
    progress = [0] * (table.players + 1)
    covered = 0
    for cell, stack in enumerate(race.stacks):
        if not stack:
            continue
        for owner, size, _ in PIECES[stack]:
            to_go = length - table.courses[owner].level[cell]
            # A level counts for more at the rear, since a straggler finds nothing to jump.
            progress[table.teams[owner]] -= _URGENCY[size] * to_go * (length + to_go)
            if owner == seat and to_go and size != TOP_SIZE[stack]:
                covered += 1
    team = table.teams[seat]
    lead = progress[team] - max([progress[other] for other in table.teams[1:] if other != team])
    return lead + (_CAN_ADVANCE - _COVERED * covered if can_advance(race, seat) else 0)
