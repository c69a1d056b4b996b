"""Where the pieces stand, and what follows from that alone: who is stalemated, who blocks, who has finished.

`stacks` is the whole truth. The other lists are tallies of it, which spare a turn any scan of the board. A stack on a
start or finish line is always one seat's, so no piece is held there.
"""

from referee.games.moscow_ice.stacks import FULL, IS_MIXED, PIECES, TOP_SEAT, TOP_SIZE
from referee.games.moscow_ice.table import Table


class Race:
    """Lists by seat have an unused entry 0."""

    def __init__(
        self,
        table: Table,
        stacks: list[int],
        tops: list[list[int]],
        scores: list[int],
        runners: list[int],
        mixed: list[int],
    ) -> None:
        self.table = table
        self.stacks = stacks
        self.tops = tops
        """By seat, the cells whose top piece is that seat's, in no fixed order."""
        self.scores = scores
        self.runners = runners
        """By seat, how many pieces are not held and more than a level short of the finish. One rules out stalemate."""
        self.mixed = mixed
        """The cells where a piece is held, in no fixed order."""

    def copy(self) -> "Race":
        tops = [cells.copy() for cells in self.tops]
        return Race(self.table, self.stacks.copy(), tops, self.scores.copy(), self.runners.copy(), self.mixed.copy())

    def move(self, origin: int, target: int) -> None:
        """Take the top piece of `origin` to `target`."""
        stacks = self.stacks
        stack, under = stacks[origin], stacks[target]
        seat, size = TOP_SEAT[stack], TOP_SIZE[stack]
        left, made = stack % size, under + seat * size
        course = self.table.courses[seat]
        self.scores[seat] += course.level[target] - course.level[origin]
        if IS_MIXED[stack] or IS_MIXED[made]:
            self.put(origin, left)
            self.put(target, made)
            return
        # Only this seat's pieces are involved, so nothing is held or set free.
        stacks[origin], stacks[target] = left, made
        if not left:
            self.tops[seat].remove(origin)
        if not under:
            self.tops[seat].append(target)
        if course.is_far[origin] and not course.is_far[target]:
            self.runners[seat] -= 1

    def put(self, cell: int, stack: int) -> None:
        """Replace a cell's stack, and keep every tally but the scores."""
        old = self.stacks[cell]
        self.stacks[cell] = stack
        if old:
            self.tops[TOP_SEAT[old]].remove(cell)
            self._count_runners(cell, old, -1)
            if IS_MIXED[old]:
                self.mixed.remove(cell)
        if stack:
            self.tops[TOP_SEAT[stack]].append(cell)
            self._count_runners(cell, stack, 1)
            if IS_MIXED[stack]:
                self.mixed.append(cell)

    def _count_runners(self, cell: int, stack: int, change: int) -> None:
        for seat, _, held in PIECES[stack]:
            if not held and self.table.courses[seat].is_far[cell]:
                self.runners[seat] += change

    def has_finished(self, seat: int) -> bool:
        return self.scores[seat] == self.table.full_score

    def has_won(self, seat: int) -> bool:
        """Whether the seat has finished, and so has its partner if it has one."""
        table = self.table
        if not self.has_finished(seat):
            return False
        return not table.partners or self.has_finished((seat - 1 + table.board.sides) % table.players + 1)

    def finish_takes(self, seat: int, size: int) -> bool:
        """Whether some cell of the seat's finish line would take its piece of this size now."""
        footing = seat * FULL % size
        for cell in self.table.courses[seat].finish:  # noqa: SIM110 (a generator costs several times as much)
            if self.stacks[cell] == footing:
                return True
        return False

    def _only_waits(self, seat: int) -> bool:
        """Whether each piece that is neither held nor home stands a level short, and no finish cell would take it.

        With a held piece besides, that is stalemate.
        """
        if self.runners[seat]:
            return False
        for cell in self.table.courses[seat].brink:
            for owner, size, held in PIECES[self.stacks[cell]]:
                if owner == seat and not held and self.finish_takes(seat, size):
                    return False
        return True

    def stalemated_under(self, cell: int) -> int:
        """A stalemated seat that the top piece of `cell` blocks, or 0."""
        stack = self.stacks[cell]
        for seat, _, _ in PIECES[stack]:
            if seat != TOP_SEAT[stack] and self._only_waits(seat):
                return seat
        return 0

    def blocking_cells(self, seat: int) -> list[int]:
        """The stacks that the seat tops and that hold a piece of another, stalemated seat."""
        return [cell for cell in self.mixed if TOP_SEAT[self.stacks[cell]] == seat and self.stalemated_under(cell)]

    def would_block(self, origin: int, target: int) -> int:
        """A seat with a piece on `target` that would be stalemated once the top piece of `origin` lay there, or 0."""
        mover = TOP_SEAT[self.stacks[origin]]
        pieces = PIECES[self.stacks[target]]
        for seat, _, _ in pieces:
            # A seat with more runners than the move covers pieces keeps one of them.
            if seat != mover and self.runners[seat] <= len(pieces):
                after = self.copy()
                after.move(origin, target)
                return after.stalemated_under(target)
        return 0


def race_of(table: Table, stacks: list[int]) -> Race:
    """The race with these stacks, one for each cell."""
    entries = table.players + 1
    race = Race(table, [0] * len(stacks), [[] for _ in range(entries)], [0] * entries, [0] * entries, [])
    for cell, stack in enumerate(stacks):
        if stack:
            race.put(cell, stack)
            for seat, _, _ in PIECES[stack]:
                race.scores[seat] += table.courses[seat].level[cell]
    return race
