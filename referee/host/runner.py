"""Plays a row of games between launched bots, several at once, reusing each bot's processes from game to game."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import structlog

from referee.errors import RefereeError
from referee.games import Game
from referee.host.botlog import BotLog, LogFolder
from referee.host.entrants import Entrant
from referee.host.human import Human, Keyboard
from referee.host.launched import CannotStart, LaunchedBot, Launcher
from referee.host.limits import allow_open_files
from referee.host.loop import Loop
from referee.host.reports import Report, write_report
from referee.host.scribe import Scribe
from referee.host.session import Allowances, Session
from referee.match.table import Table
from referee.match.terms import Clock, Event
from referee.records.archive import Archive, Stored
from referee.wording import quote

logger = structlog.get_logger()

_OWN_FILES = 32
_START_UP = 1.0
"""For how long a bot that has just been launched is taken to be using a core."""


@dataclass(frozen=True)
class Fixture:
    """One game to be played."""

    game: Game
    entrants: Sequence[Entrant]
    clocks: Sequence[Clock]
    seed: bytes | None = None
    terms: dict[str, Any] = field(default_factory=dict)


class Audience(Protocol):
    def forfeited(self, report: Report) -> None: ...

    def stored(self, game: Stored, reports: list[Report]) -> None:
        """The game's record is safe on disk."""


def affordable_jobs(jobs: int, table: Sequence[Entrant]) -> int:
    """As many of `jobs` as the limit on open files allows, after raising it if it can be."""
    each = 2 + sum(8 if entrant.on_zeromq else 4 for entrant in table)
    files = allow_open_files(_OWN_FILES + jobs * each)
    fitting = max(1, (files - _OWN_FILES) // each)
    if fitting < jobs:
        logger.warning("lowered --jobs to fit the limit on open files (ulimit -n)", jobs=fitting, limit=files)
    return fitting


def run_fixtures(
    fixtures: Iterable[Fixture],
    archive: Archive,
    audience: Audience,
    jobs: int,
    allowances: Allowances,
    logs: LogFolder,
) -> int | None:
    """Play them all, and close the archive. Returns the signal that cut the run short, if one did."""
    loop = Loop()
    with ExitStack() as stack:
        stack.callback(loop.close)
        stack.enter_context(loop.catching_signals())
        launcher = Launcher(loop, allowances, logs)
        stack.callback(launcher.close)
        runner = _Runner(launcher, archive, fixtures, audience, jobs)
        stack.callback(runner.stop)
        runner.fill()
        loop.run_until(lambda: runner.done or loop.signal)
    if runner.error:
        raise runner.error
    return loop.signal


class _Runner:
    def __init__(
        self, launcher: Launcher, archive: Archive, fixtures: Iterable[Fixture], audience: Audience, jobs: int
    ) -> None:
        self.launcher, self.audience = launcher, audience
        self.scribe = Scribe(launcher.loop, archive, self._on_trouble)
        self.done = False
        self.error: RefereeError | None = None
        self.sittings: dict[_Sitting, None] = {}
        self._fixtures, self._jobs = iter(fixtures), jobs
        self._next = next(self._fixtures, None)
        self._idle: defaultdict[Entrant, list[Session]] = defaultdict(list)
        self._starting: dict[Session, float] = {}
        self._has_run: set[Entrant] = set()
        self._keyboard = Keyboard()
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        for contest in archive.interrupted:
            logger.warning("sealing a game that an earlier run left open, as aborted", game=contest.terms.id)
            self.scribe.finish(contest, lambda _: None)
        launcher.loop.add_ticker(self.fill)

    def fill(self, _: float = 0.0) -> None:
        """Start games while there is room. Launches are spread out, so that they do not starve the bots that play."""
        now = self.launcher.loop.now()
        self._starting = {
            bot: end for bot, end in self._starting.items() if now < end and not (bot.commands or bot.ended)
        }
        while self._next and len(self.sittings) < self._jobs and not (self.done or self.launcher.loop.signal):
            fixture = self._next
            crowded = len(self._starting) >= self._cores or self.launcher.processes.leaving
            if crowded and self.sittings and not all(self._idle[entrant] for entrant in fixture.entrants):
                return
            self._next = next(self._fixtures, None)
            _Sitting(self, fixture).lay()
        if not (self._next or self.sittings):
            self.done = True

    def take(self, entrant: Entrant) -> Session | None:
        """A process that has played before."""
        idle = self._idle[entrant]
        while idle:
            if not (session := idle.pop()).ended:
                return session
        return None

    def launch(self, entrant: Entrant) -> Session:
        loop = self.launcher.loop
        try:
            session = LaunchedBot(self.launcher, entrant) if entrant.argv else Human(loop, entrant.name, self._keyboard)
        except CannotStart as error:
            if entrant not in self._has_run:
                raise
            # It ran before, so it has broken itself: that is a crash, and no reason to stop the others' games.
            broken, cause = Session(loop, entrant.name, Allowances(), BotLog(None, entrant.name)), str(error)
            loop.soon(lambda: broken.fail("crash", cause))
            return broken
        self._has_run.add(entrant)
        self._starting[session] = loop.now() + _START_UP
        return session

    def give_back(self, entrant: Entrant, session: Session) -> None:
        session.stand()
        if session.thinking or self.done:
            session.dismiss()
        elif not session.ended:
            self._idle[entrant].append(session)

    def halt(self, error: RefereeError) -> None:
        self.error, self.done = self.error or error, True

    def stop(self) -> None:
        """Abort the games in play, store them, and send every bot away."""
        self.done = True
        self.launcher.loop.remove_ticker(self.fill)
        try:
            for sitting in list(self.sittings):
                sitting.abort()
            self.scribe.close()
        finally:
            for sessions in [*self._idle.values(), *(sitting.sessions for sitting in self.sittings)]:
                for session in sessions:
                    session.dismiss()

    def _on_trouble(self, error: OSError | None) -> None:
        if error:
            where = self.scribe.archive.folder.root
            self.halt(RefereeError(f"cannot write to {where}: {error.strerror}. The games reported so far are safe"))


class _Sitting:
    """One game in play: the host of its table."""

    def __init__(self, runner: _Runner, fixture: Fixture) -> None:
        self.sessions: list[Session] = []
        self._runner, self._entrants = runner, fixture.entrants
        names = [entrant.name for entrant in fixture.entrants]
        self._contest = runner.scribe.archive.create(fixture.game, names, fixture.clocks, fixture.seed, **fixture.terms)
        self._reports: list[Report] = []
        self._started = False
        runner.sittings[self] = None

    def lay(self) -> None:
        for seat, entrant in enumerate(self._entrants, 1):
            used = self._runner.take(entrant)
            self.sessions.append(used or self._runner.launch(entrant))
            if isinstance(used, LaunchedBot):
                used.intercept = partial(self._replace, seat)
        self._table = Table(self._contest, self.sessions, self)
        for seat, session in enumerate(self.sessions, 1):
            session.sit(self._table, seat)

    def abort(self) -> None:
        if self._started and self._contest.result is None:
            self.finished()

    def accepted(self) -> None:
        self._started = True
        self._runner.scribe.start(self._contest)

    def declined(self, seat: int, reason: str) -> None:
        name, game = self.sessions[seat - 1].name, self._contest.game.setup()
        self._runner.halt(RefereeError(f"the bot {name} declined the game '{game}': {quote(reason, 200)}"))

    def progressed(self) -> None:
        """The scribe journals the game a few times a second."""

    def forfeited(self, forfeit: Event, position: str, board: str) -> None:
        session = self.sessions[forfeit["seat"] - 1]
        if isinstance(session, LaunchedBot):
            session.read_stderr()
        report = write_report(self._runner.launcher.logs, self._contest, session, forfeit, position, board)
        self._reports.append(report)
        self._runner.audience.forfeited(report)

    def finished(self) -> None:
        self._runner.scribe.finish(self._contest, self._stored)

    def _stored(self, game: Stored) -> None:
        self._table.close(game.receipt.token())
        del self._runner.sittings[self]
        for entrant, session in zip(self._entrants, self.sessions, strict=True):
            if isinstance(session, LaunchedBot):
                session.intercept = lambda: False
            self._runner.give_back(entrant, session)
        self._runner.audience.stored(game, self._reports)
        self._runner.fill()

    def _replace(self, seat: int) -> bool:
        """Give a fresh process to a seat whose old one fails before it has accepted this game, without blame."""
        if self._table.has_accepted(seat) or self._runner.done:
            return False
        fresh = self.sessions[seat - 1] = self._runner.launch(self._entrants[seat - 1])
        self._table.unseat(seat, fresh)
        fresh.sit(self._table, seat)
        return True
