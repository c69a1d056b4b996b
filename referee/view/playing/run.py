"""One game on the lifecycle, from its start or from some move on, at which people sit beside launched bots."""

import math
import sys
from collections.abc import Sequence

from referee.match.contest import Contest
from referee.net.loop import Loop
from referee.play.committer import Committer
from referee.play.fixed_games import FixedGames
from referee.play.interfaces import Fixture, Listener, OnDecline, Policy, Status
from referee.play.pool import Pool
from referee.play.recorder import Unrecorded
from referee.play.runner import Runner
from referee.play.tables import Tables
from referee.players.botlog import LogFolder
from referee.players.launcher import Launcher
from referee.players.person import Person
from referee.players.reports import Report
from referee.players.session import Session
from referee.players.spec import BotSpec
from referee.records.archive import Archive, Stored


class _Players:
    """The `PlayerSource`: a person for each seat that has no command."""

    def __init__(self, launcher: Launcher) -> None:
        self.people: list[Person] = []
        self._loop, self._pool = launcher.loop, Pool(launcher, sys.maxsize)

    def status(self, bot: BotSpec) -> Status:
        return Status.FREE

    def take(self, bots: Sequence[BotSpec], *, fresh: bool) -> list[Session]:
        launched = iter(self._pool.take([bot for bot in bots if bot.argv], fresh=True))
        sessions = [next(launched) if bot.argv else Person(self._loop, bot.name) for bot in bots]
        self.people += [session for session in sessions if isinstance(session, Person)]
        return sessions

    def give_back(self, session: Session) -> None:
        if not isinstance(session, Person):
            self._pool.give_back(session)

    def close(self) -> None:
        self._pool.close()
        for person in self.people:
            person.stand()
            person.dismiss()


class _GoingOn(FixedGames):
    """The scheduler of a game that has begun already."""

    def __init__(self, fixture: Fixture) -> None:
        super().__init__((), replays=False)
        self._fixture = fixture

    def resume(self, contest: Contest) -> Fixture:
        return self._fixture


class _TakenUp(Unrecorded):
    def __init__(self, loop: Loop, contest: Contest) -> None:
        super().__init__(loop)
        self._contest = contest

    def take_interrupted(self) -> list[Contest]:
        return [self._contest]


class Run(Listener):
    """With an `archive` the game is recorded. With `begun` it is practice that goes on from there."""

    def __init__(
        self,
        launcher: Launcher,
        logs: LogFolder,
        fixture: Fixture,
        *,
        archive: Archive | None = None,
        begun: Contest | None = None,
    ) -> None:
        loop = launcher.loop
        self.fixture, self.is_recorded = fixture, archive is not None
        self.contest = begun or Unrecorded(loop).create(fixture)
        """Until every bot has accepted a new game, this only stands in for it."""
        self.record: str | None = None
        self.trouble: str | None = None
        self._players = _Players(launcher)
        self.runner = Runner(
            loop,
            _GoingOn(fixture) if begun else FixedGames([fixture], replays=False),
            Tables(loop, self._players, logs, jobs=1),
            Committer(loop, archive) if archive else _TakenUp(loop, begun) if begun else Unrecorded(loop),
            Policy(OnDecline.HALT, resume_time=math.inf),
            [self],
        )

    @property
    def asked(self) -> Person | None:
        """The person who is to move."""
        is_in_play = self.contest.result is None and self.trouble is None
        return next((each for each in self._players.people if is_in_play and each.is_asked), None)

    def is_persons(self, seat: int) -> bool:
        return seat > 0 and not self.fixture.bots[seat - 1].argv

    def last_choice(self) -> int | None:
        """The index of the latest event that a person chose."""
        events = self.contest.events
        for index in reversed(range(len(events))):
            event = events[index]
            if (event["type"] == "move" or event["type"] == "forfeit") and self.is_persons(event["seat"]):
                return index
        return None

    def close(self) -> None:
        """Send the players away, once the runner has stopped."""
        self._players.close()

    def started(self, contest: Contest) -> None:
        self.contest = contest

    def lost(self, contest: Contest, cause: str) -> None:
        self.trouble = f"the game cannot go on: {cause}"

    def stored(self, game: Stored, reports: list[Report]) -> None:
        self.record = str(game.path)
