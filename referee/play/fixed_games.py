"""The simplest scheduler: a row of games that is known beforehand."""

from collections import deque
from collections.abc import Iterable

from mypy_extensions import mypyc_attr

from referee.match.contest import Contest
from referee.play.interfaces import Availability, Fixture
from referee.records.organising import DecisionEntry


@mypyc_attr(allow_interpreted_subclasses=True)
class FixedGames:
    """Plays them in order. One that is aborted is played again, if it `replays`."""

    def __init__(self, fixtures: Iterable[Fixture], *, replays: bool = True) -> None:
        self.last: Contest | None = None
        """The last game that came to a result."""
        self._fixtures, self._replays = iter(fixtures), replays
        self._next: deque[Fixture] = deque()

    @property
    def is_finished(self) -> bool:
        return self._peek() is None

    def resume(self, contest: Contest) -> Fixture | None:
        return None

    def next_fixture(self, venue: Availability, now: float) -> Fixture | None:
        fixture = self._peek()
        return self._next.popleft() if fixture and venue.can_start(fixture.bots) else None

    def finished(self, contest: Contest, fixture: Fixture | None) -> None:
        if contest.result and contest.result["places"]:
            self.last = contest
        elif fixture and self._replays:
            self._next.appendleft(fixture.again())

    def decide(self, entry: DecisionEntry) -> bool:
        """Its games stay as they are, so it plays none again."""
        return entry["action"] != "replay"

    def declined(self, fixture: Fixture, seat: int) -> None:
        """It is left out."""

    def _peek(self) -> Fixture | None:
        if not self._next and (fixture := next(self._fixtures, None)):
            self._next.append(fixture)
        return self._next[0] if self._next else None
