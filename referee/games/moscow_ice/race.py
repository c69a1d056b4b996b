"""Where the pieces stand, and what follows from that alone: who is stalemated, who blocks, who has finished.

`stacks` is the whole truth. Each `Racer` holds tallies of it, which spare a turn any scan of the board. A stack on a
start or finish line is always one seat's, so no piece is held there.
"""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from referee.games.moscow_ice.stacks import EMPTY, MEDIUM, SMALL, STACKS, Stack
from referee.games.moscow_ice.table import SLOTS, Course, Spot, Table


@final
@mypyc_attr(acyclic=True)
class Racer:
    """One seat. Its masks are of its own course."""

    def __init__(self, seat: i64, team: i64, course: Course) -> None:
        self.seat: Final = seat
        self.team: Final = team
        self.course: Final = course
        self.score: i64 = 0
        self.tops: i64 = 0
        """The cells whose top piece is its own."""
        self.holds: i64 = 0
        """Those of `tops` that have a piece of another seat."""
        self.runners: i64 = 0
        """How many of its pieces are not held and more than a level short of the finish. One rules out stalemate."""
        self.waiting: i64 = 0
        """The sum of the sizes of its pieces that are not held and just one level short."""

    def copy(self) -> "Racer":
        twin = Racer(self.seat, self.team, self.course)
        twin.score, twin.tops, twin.holds = self.score, self.tops, self.holds
        twin.runners, twin.waiting = self.runners, self.waiting
        return twin

    def tally(self, spot: Spot, stack: Stack, change: i64) -> None:
        """Count a stack that it tops in (1) or out (-1)."""
        self.tops ^= spot.bit
        if stack.held:
            self.holds ^= spot.bit
        if spot.to_go > 1:
            self.runners += change * stack.free_count
        elif spot.to_go:
            self.waiting += change * stack.free_sizes


@final
@mypyc_attr(acyclic=True)
class Race:
    def __init__(self, table: Table, stacks: list[Stack], racers: list[Racer]) -> None:
        self.table: Final = table
        self.stacks: Final = stacks
        """By cell."""
        self.racers: Final = racers
        """By seat less one."""
        self.occupied: i64 = 0
        """A mask of the square board. Like the next two, it has no meaning on the other."""
        self.above_small: i64 = 0
        """The cells topped by a Medium or a Large."""
        self.above_medium: i64 = 0

    def copy(self) -> "Race":
        twin = Race(self.table, self.stacks.copy(), [racer.copy() for racer in self.racers])
        twin.occupied, twin.above_small, twin.above_medium = self.occupied, self.above_small, self.above_medium
        return twin

    def move(self, racer: Racer, origin: i64, target: i64) -> None:
        """Take the racer's top piece of `origin` to `target`."""
        stack, spots = self.stacks[origin], racer.course.spots
        racer.score += spots[target].level - spots[origin].level
        self.put(origin, STACKS[stack.below])
        self.put(target, STACKS[self.stacks[target].number + stack.number - stack.below])

    def put(self, cell: i64, stack: Stack) -> None:
        """Replace a cell's stack, and keep every tally but the scores."""
        old = self.stacks[cell]
        self.stacks[cell] = stack
        if old.seat:
            self._tally(cell, old, -1)
        if stack.seat:
            self._tally(cell, stack, 1)

    def _tally(self, cell: i64, stack: Stack, change: i64) -> None:
        racer = self.racers[stack.seat - 1]
        spot = racer.course.spots[cell]
        racer.tally(spot, stack, change)
        self.occupied ^= spot.bit
        if stack.size > SMALL:
            self.above_small ^= spot.bit
        if stack.size > MEDIUM:
            self.above_medium ^= spot.bit

    def has_finished(self, racer: Racer) -> bool:
        return racer.score == self.table.full_score

    def has_won(self, racer: Racer) -> bool:
        """Whether the racer has finished, and so has its partner if it has one."""
        for other in self.racers:  # noqa: SIM110 (a generator costs several times as much)
            if other.team == racer.team and not self.has_finished(other):
                return False
        return True

    def _finish_takes(self, racer: Racer, sizes: i64) -> bool:
        """Whether some cell of the racer's finish line would now take its piece of one of these summed sizes."""
        for spot in racer.course.finish:
            stack = self.stacks[spot.cell]
            wanted: i64 = stack.size << 3 if stack.seat else SMALL
            if sizes & 7 * wanted and (stack.seat == racer.seat or not stack.seat):
                return True
        return False

    def stalemated_under(self, cell: i64) -> i64:
        """A stalemated seat that the top piece of `cell` blocks, or 0."""
        for seat in self.stacks[cell].held:
            racer = self.racers[seat - 1]
            if not racer.runners and not self._finish_takes(racer, racer.waiting):
                return seat
        return 0

    def blocking(self, racer: Racer) -> i64:
        """The cells that the racer tops and that hold a piece of another, stalemated seat."""
        found: i64 = 0
        cells = racer.holds
        while cells:
            bit = cells & -cells
            cells ^= bit
            if self.stalemated_under(racer.course.by_slot[bit % SLOTS].cell):
                found |= bit
        return found

    def would_block(self, origin: i64, target: i64) -> i64:
        """A seat with a piece on `target` that would be stalemated once the top piece of `origin` lay there, or 0.

        Such a move changes no finish line, since another seat's piece is never covered there.
        """
        stack, covered = self.stacks[origin], self.stacks[target]
        freed = STACKS[stack.below]
        for seat in STACKS[covered.number + stack.number - stack.below].held:
            after = self.racers[seat - 1].copy()
            if covered.seat == seat:
                after.tally(after.course.spots[target], covered, -1)
            if freed.seat == seat:
                after.tally(after.course.spots[origin], freed, 1)
            if not after.runners and not self._finish_takes(after, after.waiting):
                return seat
        return 0


def race_of(table: Table, numbers: list[int]) -> Race:
    """The race with the stacks of these numbers, one for each cell."""
    racers = [Racer(seat, table.teams[seat], table.courses[seat]) for seat in table.seats]
    race = Race(table, [EMPTY] * len(numbers), racers)
    for cell, number in enumerate(numbers):
        race.put(cell, STACKS[number])
        for seat, _ in STACKS[number].pieces:
            racers[seat - 1].score += table.courses[seat].spots[cell].level
    return race


def spots_of(racer: Racer, cells: i64) -> list[Spot]:
    """The cells of one of the racer's masks, in order."""
    return [spot for spot in racer.course.spots if spot.bit & cells]
