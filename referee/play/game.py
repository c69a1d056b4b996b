"""The life of one game: seat, play, seal, report."""

from collections.abc import Callable
from typing import Final, Protocol

import structlog

from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.play.aborting import last_sound_state, unplayed
from referee.play.interfaces import Fixture, Follower, Listener, OnDecline, Policy, Scheduler
from referee.play.recorder import Recorder
from referee.play.venue import Sitting, Venue
from referee.players.reports import Report
from referee.records.archive import Stored

logger = structlog.get_logger()

MOST_ATTEMPTS: Final = 5


class Run(Protocol):
    """What a game needs of the runner."""

    policy: Policy
    scheduler: Scheduler
    recorder: Recorder
    listeners: list[Listener]

    def announce(self, report: Report) -> None: ...

    def hold(self, game: "GameInPlay") -> None:
        """Seal a finished game when all that share its seed have finished."""

    def forget(self, game: "GameInPlay") -> None: ...

    def look_again(self) -> None: ...

    def halt(self, error: RefereeError) -> None: ...


class GameInPlay:
    """One attempt at a fixture, from its seating until its record is stored."""

    def __init__(self, run: Run, fixture: Fixture, contest: Contest) -> None:
        self.fixture, self.contest = fixture, contest
        self._run, self._recorder, self._listeners = run, run.recorder, run.listeners
        self._followers = [listener for listener in run.listeners if isinstance(listener, Follower)]
        self._sitting: Sitting | None = None
        self._reports: list[Report] = []
        self._announced = len(contest.events)
        self._resumed = contest.begun
        self._started = self._public = self._sealing = False

    @property
    def is_seated(self) -> bool:
        return self._sitting is not None

    @property
    def follows_moves(self) -> bool:
        return self._run.policy.live

    def play(self, venue: Venue) -> None:
        self._sitting = venue.seat(self.fixture, self.contest, self)
        self._sitting.begin()

    def accepted(self, *, here: bool) -> None:
        # A journal is public, and would show a shared seed's draws to the bots that are yet to meet them.
        self._started, self._public = True, here and not self.fixture.sharers
        if not self._resumed:
            self._recorder.start(self.contest)
        if self._public:
            self._recorder.follow(self.contest)
            for listener in self._listeners:
                listener.started(self.contest)

    def prove_start(self, then: Callable[[str], None]) -> None:
        self._recorder.prove_start(self.contest, then)

    def declined(self, seat: int, what: str) -> bool:
        run, choice = self._run, self._run.policy.on_decline
        if choice is OnDecline.HALT:
            run.halt(RefereeError(f"the bot {self.fixture.bots[seat - 1].name} {what}"))
        elif choice is OnDecline.CANCEL:
            run.scheduler.declined(self.fixture, seat)
            self._release(None)
            run.forget(self)
        return choice is OnDecline.FORFEIT

    def progressed(self) -> None:
        """Each event goes to the journal, then to the followers, and only then to the bots."""
        contest = self.contest
        if self._public:
            self._recorder.journal(contest)
            for follower in self._followers:
                follower.happened(contest, contest.events[self._announced :])
            self._announced = len(contest.events)

    def forfeited(self, report: Report) -> None:
        self._reports.append(report)
        self._run.announce(report)

    def finished(self, contest: Contest) -> None:
        self.contest = contest
        if self.fixture.objection and (error := self.fixture.objection(contest, self._reports)):
            self._run.halt(error)
            self._take_back()
        elif self.fixture.sharers:
            self._release(None)
            self._run.hold(self)
        elif self.fixture.decisive or (self._sitting is not None and self._sitting.awaits_record):
            self._seal(awaited=True)
        else:
            self._seal(awaited=False)
            self._release(None)

    def lost(self, cause: str) -> None:
        logger.warning("a game is aborted, by no bot's fault", game=self.contest.id, cause=cause)
        for listener in self._listeners:
            listener.lost(self.contest, cause)
        if self.fixture.attempt >= MOST_ATTEMPTS:
            self._run.halt(
                RefereeError(f"one game was lost {self.fixture.attempt} times in a row, last because {cause}")
            )
        self._take_back()

    def _take_back(self) -> None:
        self._release(None)
        self.contest = last_sound_state(self.contest)
        self._announced = len(self.contest.events)
        if not self._started:
            self._started = True
            self._recorder.start(self.contest)
        self.abort()

    def abort(self) -> None:
        """End it without a result, unless it has not started, or is being sealed."""
        if self._started and not self._sealing:
            self._end_unfinished()  # So that its table, if it has one, plays no further.
            if not self._public:
                self.contest = unplayed(self.contest.terms, None)
            self._seal(awaited=True)

    def abort_if_deserted(self) -> None:
        if self._sitting is not None and self._sitting.misses_a_bot:
            self.abort()

    def seal_in_set(self) -> None:
        self._seal(awaited=True)

    def _end_unfinished(self) -> None:
        if self.contest.result is None:
            try:
                self.contest.abort()
            except Exception:  # A plug-in that cannot score this position.
                self.contest = last_sound_state(self.contest)

    def _seal(self, *, awaited: bool) -> None:
        self._sealing = True
        self._end_unfinished()
        if self._run.policy.live:
            self.progressed()
        self._recorder.store(self.contest, self._stored, awaited=awaited)

    def _stored(self, record: Stored | None) -> None:
        run, sitting = self._run, self._sitting
        run.forget(self)
        run.scheduler.finished(self.contest, self.fixture)
        if record is not None:
            for listener in self._listeners:
                listener.stored(record, self._reports[: len(self.contest.forfeits)])
        self._release(record.receipt.token() if record and sitting and sitting.wants_receipt else None)

    def _release(self, receipt: str | None) -> None:
        sitting, self._sitting = self._sitting, None
        if sitting is not None:
            sitting.release(receipt)
            self._run.look_again()
