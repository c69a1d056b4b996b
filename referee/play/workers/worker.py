"""A worker process. It runs the lifecycle for the games that it is sent, with bots that it keeps warm."""

import os
import sys
from collections import Counter, deque
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Final, NoReturn

import structlog
from structlog.typing import EventDict

from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.match.events import Event
from referee.match.terms import Terms
from referee.net.loop import Loop
from referee.play.interfaces import Availability, Fixture, Listener, Policy
from referee.play.pool import launched_bots
from referee.play.recorder import OnStored, Unrecorded
from referee.play.runner import Runner
from referee.play.tables import Tables
from referee.play.workers import messages
from referee.play.workers.channel import Channel
from referee.play.workers.writer import die_with_parent
from referee.players.botlog import MAX_GAME_LOGS, MAX_LOG, LogFolder
from referee.players.reports import Report
from referee.records.archive import Stored
from referee.records.checkpoint import Receipt
from referee.records.journal import Journal
from referee.records.organising import DecisionEntry
from referee.records.plays import play_digest
from referee.records.record import chain

_JOURNAL_EVERY: Final = 0.25
_TIME_TO_FINISH: Final = 0.3
"""Seconds, after `Stop`, for the quick games that were entered ahead."""


class _Orders:
    """The worker's `Scheduler`: the games that it has been sent, in order."""

    def __init__(self, loop: Loop, descriptor: int) -> None:
        self.channel = Channel(loop, descriptor, self._take, self._leave)
        self.setup: messages.Setup | None = None
        self.queue: deque[messages.Play] = deque()
        self.entered: set[str] = set()
        self.contests: dict[Fixture, Contest] = {}
        self.unreleased: dict[str, Callable[[str | None], None]] = {}
        self.stop_at = float("inf")
        self._loop, self._is_sent_ahead = loop, False

    @property
    def is_finished(self) -> bool:
        return self.stop_at < float("inf") and not self.queue

    def next_fixture(self, venue: Availability, now: float) -> Fixture | None:
        if not (self.queue and venue.can_start(self.queue[0].bots)):
            return None
        play = self.queue.popleft()
        contest = Contest(Terms.from_header(play.header), play.seed)
        fixture = Fixture(contest.game, play.bots, contest.terms.clocks, decisive=play.decisive, attempt=play.attempt)
        self.contests[fixture] = contest
        return fixture

    def resume(self, contest: Contest) -> Fixture | None:
        return None

    def finished(self, contest: Contest, fixture: Fixture | None) -> None:
        self.entered.discard(contest.id)

    def decide(self, entry: DecisionEntry) -> bool:
        return False

    def declined(self, fixture: Fixture, seat: int) -> None:
        raise AssertionError("no game of a worker is called off")

    def _take(self, orders: list[messages.Order]) -> None:
        for order in orders:
            match order:
                case messages.Play():
                    self.queue.append(order)
                    self._is_sent_ahead = order.is_entered
                    if order.is_entered:
                        self.entered.add(order.header["id"])
                case messages.Entered():
                    self.entered.add(order.id)
                case messages.Released():
                    self._loop.soon(partial(self.unreleased.pop(order.id), order.receipt))
                case messages.Stop():
                    self.queue = deque(play for play in self.queue if play.is_entered)
                    self.stop_at = self._loop.now() + _TIME_TO_FINISH * self._is_sent_ahead
                case messages.Setup():
                    self.setup = order
        if len(self.queue) <= len(orders):  # It may have had nothing to start.
            self._loop.tick_by(0.0)

    def _leave(self) -> NoReturn:
        os._exit(0)  # Our janitor ends the bots.


class _Reporter(Unrecorded):
    """The worker's `Recorder`. It keeps journals and chains records, and leaves the rest to the ledger's holder."""

    def __init__(self, loop: Loop, orders: _Orders, setup: messages.Setup) -> None:
        super().__init__(loop)
        self._orders, self._channel, self._setup = orders, orders.channel, setup
        self._followed: dict[str, Contest] = {}
        self._journals: dict[str, Journal] = {}
        self._began: dict[str, float] = {}
        self._unreported = 0
        self._unsent, self._journal_at = 0, 0.0
        loop.add_ticker(self._tick)

    def create(self, fixture: Fixture) -> Contest:
        contest = self._orders.contests.pop(fixture)
        self._began[contest.id] = self._loop.now()
        return contest

    def start(self, contest: Contest) -> None:
        if (game_id := contest.id) not in self._orders.entered:
            self._channel.add(messages.Accepted(game_id))
            self._channel.wait_until(lambda: game_id in self._orders.entered)

    def follow(self, contest: Contest) -> None:
        self._followed[contest.id] = contest

    def store(self, contest: Contest, on_stored: OnStored, *, awaited: bool) -> None:
        # Later, as the game's forfeits are announced, which must come first.
        self._unreported += 1
        self._loop.soon(partial(self._store, contest, on_stored, awaited=awaited))

    def close(self) -> None:
        self._loop.run_until(lambda: not self._unreported)

    def _store(self, contest: Contest, on_stored: OnStored, *, awaited: bool) -> None:
        self._unreported -= 1
        self._report(contest, awaited=awaited)
        if awaited:
            self._orders.unreleased[contest.id] = partial(_release, contest, on_stored)
        else:
            on_stored(None)
        self._unsent += 1
        # Each batch wakes the other process, so it goes only when half of what we were sent is played.
        if awaited or self._unsent >= len(self._orders.queue):
            self._flush()

    def _flush(self) -> None:
        self._unsent = 0
        self._channel.flush()

    def _report(self, contest: Contest, *, awaited: bool) -> None:
        game_id, outcome = contest.id, contest.result
        assert outcome
        if journal := self._journals.pop(game_id, None):
            journal.close()
        self._followed.pop(game_id, None)
        game: messages.Chained | list[Event] = contest.events
        if outcome["places"] and not contest.forfeits:
            game = messages.Chained(*chain(contest.events, self._setup.signer), outcome, play_digest(contest.events))
        seconds = self._loop.now() - self._began.pop(game_id)
        self._channel.add(messages.Ended(game_id, game, seconds, awaited, journal is not None))

    def _tick(self, now: float) -> None:
        if now < self._journal_at:
            return
        self._journal_at = now + _JOURNAL_EVERY
        self._flush()
        for game_id, contest in self._followed.items():
            if game_id not in self._journals:
                self._journals[game_id] = Journal(f"{self._setup.live}/{game_id}.live", lambda: None)
            if contest.result is None:
                with suppress(OSError):  # The holder of the ledger meets the same trouble, and deals with it.
                    self._journals[game_id].catch_up(contest.events)


def _release(contest: Contest, on_stored: OnStored, receipt: str | None) -> None:
    on_stored(None if receipt is None else Stored(contest, "", partial(Receipt.parse, receipt)))


class _ForwardedLogs(LogFolder):
    """One process writes the bots' logs, so that their limits hold for the whole run."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(Path())
        self._channel, self._sent = channel, Counter[str]()

    def append(self, bot: str, data: bytes, part: str | None = None) -> None:
        if self._sent[bot] < (MAX_GAME_LOGS if part else MAX_LOG):
            self._sent[bot] += len(data)
            self._channel.add(messages.BotOutput(bot, data, part))

    def report(self, bot: str, game_id: str, text: str) -> Path | None:
        return None


class _ForwardedReports(Listener):
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def forfeited(self, report: Report) -> None:
        self._channel.send(messages.Forfeited(report))


def _forward_log(channel: Channel, _logger: object, level: str, fields: EventDict) -> NoReturn:
    channel.send(messages.LogLine(level, dict(fields)))
    raise structlog.DropEvent


def main(descriptor: int) -> None:
    die_with_parent()
    with closing(Loop()) as loop:
        orders = _Orders(loop, descriptor)
        channel, error = orders.channel, None
        structlog.configure(processors=[partial(_forward_log, channel)])
        channel.wait_until(lambda: orders.setup)
        setup, logs = orders.setup, _ForwardedLogs(channel)
        assert setup
        with launched_bots(loop, setup.allowances, logs, setup.most_processes) as pool:
            venue, reporter = Tables(loop, pool, logs, setup.jobs), _Reporter(loop, orders, setup)
            runner = Runner(loop, orders, venue, reporter, Policy(setup.on_decline), [_ForwardedReports(channel)])
            try:
                runner.run(unless=lambda: loop.now() >= orders.stop_at)
            except RefereeError as refusal:
                error = str(refusal)
            channel.send(messages.Stopped(error))
            loop.run_until(lambda: not orders.unreleased)
        channel.close()


if __name__ == "__main__":
    main(int(sys.argv[1]))
