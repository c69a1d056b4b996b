"""The venue whose games are played by worker processes. The ledger and the key stay in this process.

A worker is ours, so a game that comes back is not replayed: it comes as its record, chained, and is only signed here.
One that was forfeited or aborted is rare, and comes as its events, since others may need to look into it.
"""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial
from typing import Final

import structlog

from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.match.replay import Trust, replay
from referee.net.loop import Loop
from referee.play.interfaces import Fixture, Policy, Status
from referee.play.pool import Pool
from referee.play.tables import Tables
from referee.play.venue import Owner, Sitting, Venue
from referee.play.workers import messages
from referee.play.workers.channel import Channel, start_process
from referee.play.workers.writers import RecordWriters
from referee.players.botlog import LogFolder
from referee.players.process.processes import describe_exit
from referee.players.spec import BotSpec
from referee.records.archive import Archive

logger = structlog.get_logger()

_AHEAD_SECONDS: Final = 0.04
_MOST_AHEAD: Final = 48
"""A worker is sent so much play beyond its jobs, so that it never waits for us. Of slow games it is sent none ahead."""
_TIME_TO_STOP: Final = 10.0


class _Game:
    """The `Sitting` of a game on a worker."""

    misses_a_bot = False

    def __init__(self, worker: "_Worker", fixture: Fixture, contest: Contest, owner: Owner) -> None:
        self.contest, self.owner = contest, owner
        self.awaits_record = self.wants_receipt = False
        self._worker, self._fixture = worker, fixture

    def begin(self) -> None:
        fixture, contest, is_entered = self._fixture, self.contest, self._worker.ahead > 0
        if is_entered:
            self.owner.accepted(here=False)
        bots = tuple(fixture.bots)
        self._worker.channel.send(
            messages.Play(contest.header, contest.seed, bots, fixture.decisive, fixture.attempt, is_entered)
        )

    def release(self, receipt: str | None) -> None:
        self._worker.release(self, receipt)


class _Worker:
    def __init__(self, venue: "Workers", setup: messages.Setup) -> None:
        self.setup, self.ahead, self.is_stopped = setup, 0, False
        self.games: dict[str, _Game] = {}
        """Those that take a job, or wait for one."""
        self.process, descriptor = start_process("referee.play.workers.worker")
        self.channel = Channel(venue.loop, descriptor, partial(venue.hear, self), partial(venue.bury, self))
        self.channel.send(setup)

    @property
    def room(self) -> int:
        return 0 if self.is_stopped else self.setup.jobs + self.ahead - len(self.games)

    def release(self, game: _Game, receipt: str | None) -> None:
        if self.games.pop(game.contest.id, None) and game.awaits_record:
            self.channel.send(messages.Released(game.contest.id, receipt))


class Workers:
    def __init__(self, loop: Loop, archive: Archive, logs: LogFolder, setups: Sequence[messages.Setup]) -> None:
        self.loop, self._archive, self._logs = loop, archive, logs
        self._workers = [_Worker(self, setup) for setup in setups]
        self._writers = RecordWriters(loop, archive, max(2, len(setups) // 2))
        self._is_stopping = False

    def status(self, bot: BotSpec) -> Status:
        return Status.FREE if self.can_start([bot]) else Status.BUSY

    def can_start(self, bots: Sequence[BotSpec]) -> bool:
        return any(worker.room > 0 for worker in self._workers) and not self._writers.is_overloaded

    def seat(self, fixture: Fixture, contest: Contest, owner: Owner) -> Sitting:
        worker = max(self._workers, key=lambda worker: worker.room)
        game = worker.games[contest.id] = _Game(worker, fixture, contest, owner)
        return game

    def wind_down(self) -> None:
        self._is_stopping, limit = True, self.loop.now() + _TIME_TO_STOP
        for worker in self._workers:
            worker.channel.send(messages.Stop())
        try:
            self.loop.run_until(lambda: all(worker.is_stopped for worker in self._workers) or self.loop.now() > limit)
        finally:
            self._writers.settle()

    def close(self) -> None:
        """Each worker sends its bots away, and then exits."""
        self._is_stopping = True
        self._writers.close()
        limit = self.loop.now() + _TIME_TO_STOP + self._workers[0].setup.allowances.command
        try:
            for worker in self._workers:
                worker.channel.send(messages.Stop())
                for game in list(worker.games.values()):
                    game.release(None)
            self.loop.run_until(lambda: not any(w.channel.is_open for w in self._workers) or self.loop.now() > limit)
        finally:
            for worker in self._workers:
                worker.process.kill()
                worker.process.wait()

    def hear(self, worker: _Worker, news: list[messages.News]) -> None:
        for item in news:
            match item:
                case messages.Ended() if item.id in worker.games:
                    self._take_end(worker, item)
                case messages.Ended(awaited=True):  # We have given that game up, and must not keep its bots waiting.
                    worker.channel.send(messages.Released(item.id, None))
                case messages.Accepted():
                    if game := worker.games.get(item.id):
                        game.owner.accepted(here=False)
                    worker.channel.send(messages.Entered(item.id))
                case messages.Forfeited(report) if report.game_id in worker.games:
                    path = self._logs.report(report.bot, report.game_id, report.text)
                    worker.games[report.game_id].owner.forfeited(replace(report, path=path))
                case messages.BotOutput():
                    self._logs.append(*item)
                case messages.LogLine():
                    getattr(logger, item.level)(**item.fields)
                case messages.Stopped():
                    worker.is_stopped = True
                    if item.error and not self._is_stopping:
                        raise RefereeError(item.error)

    def bury(self, worker: _Worker) -> None:
        """Its games are played again, and no bot is blamed."""
        worker.process.kill()
        cause = f"its worker process died: {describe_exit(worker.process.wait())}"
        worker.is_stopped = True
        if self._is_stopping:
            return
        self._workers[self._workers.index(worker)] = _Worker(self, worker.setup)
        for game in list(worker.games.values()):
            if not game.awaits_record:
                self._archive.journal_of(game.contest)  # So that it is removed.
                game.owner.lost(cause)

    def _take_end(self, worker: _Worker, end: messages.Ended) -> None:
        game = worker.games[end.id]
        contest, owner, played = game.contest, game.owner, end.game
        if end.has_journal:
            self._archive.journal_of(contest)  # So that it is removed.
        if end.awaited:
            game.awaits_record = game.wants_receipt = True
            worker.ahead = 0
        else:
            del worker.games[end.id]
            worker.ahead = min(_MOST_AHEAD, worker.ahead + 1, int(_AHEAD_SECONDS / (end.seconds + 1e-6)))
            self.loop.tick_by(0.0)  # The runner may start another.
        if isinstance(played, list):
            owner.finished(replay(played, contest.seed, Trust.ALWAYS))
            return
        contest.conclude(played.outcome, played.play)
        file = self._archive.sign_chain(contest, played.data, played.digest)
        if end.awaited:
            owner.finished(contest)
        else:
            self._writers.write(contest, file, owner.finished)
            if not worker.games:
                self.loop.soon(self._hurry_if_idle)

    def _hurry_if_idle(self) -> None:
        if not any(worker.games for worker in self._workers):
            self._writers.hurry()


def venue_here(
    pool: Pool, archive: Archive, policy: Policy, *, jobs: int, workers: int
) -> AbstractContextManager[Venue]:
    """The pool's tables; or, with `workers`, processes that each have a pool like it, and a share of the jobs."""
    launcher = pool.launcher
    if not workers:
        return nullcontext(Tables(launcher.loop, pool, launcher.logs, jobs))
    pool.close()
    live, signer = os.path.abspath(archive.folder.live), str(archive.key.verifier)
    setups = [
        messages.Setup(live, signer, own, pool.most_processes * own // jobs, launcher.allowances, policy.on_decline)
        for own in (len(range(number, jobs, workers)) for number in range(workers))
    ]
    return closing(Workers(launcher.loop, archive, launcher.logs, setups))
