"""The venue on a Dask cluster. The key stays here: a worker gets one game's seed, and its game is replayed here."""

import logging
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Final

import structlog

from referee import __version__
from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.match.events import Event
from referee.match.replay import Mismatch, replay
from referee.net.loop import Loop
from referee.outside.command import RulesFailure
from referee.play.interfaces import Fixture, Status
from referee.play.venue import Owner, Sitting
from referee.players.botlog import LogFolder
from referee.players.reports import Report
from referee.players.spec import BotSpec
from referee.records.schema import malformed
from referee.tournament.plan import Plan
from referee.tournament.versions import differences, own_versions
from referee.tournament.worker import Outcome, job_of, play_game, prepare
from referee.wording import counted, printable, quote, shorten

logger = structlog.get_logger()

_CONNECT_SECONDS: Final = 10
_SAFE: Final = "the games so far are safe, and the same command goes on"


def _cause(error: BaseException) -> str:
    return printable(shorten(f"{type(error).__name__}: {error}", 300))


def checked_replay(sent: Contest, events: list[Event]) -> Contest:
    """The game that a worker returned, played again from the terms and the seed that it was sent."""
    try:
        for index, event in enumerate(events):
            if why := malformed(event):
                raise Mismatch(index, why)
        if events[:1] != sent.events[:1]:
            raise Mismatch(0, "it is not the game that was sent")
        contest = replay(events, sent.seed)
        if not (contest.result and contest.result["places"] and len(contest.events) == len(events)):
            raise Mismatch(len(events), "the game is not over")
    except Mismatch as mismatch:
        where = f"game {sent.terms.id}, event {mismatch.index}"
        raise RefereeError(f"a worker returned a game that does not replay ({where}: {mismatch})") from None
    return contest


@contextmanager
def cluster_venue(loop: Loop, address: str, plan: Plan, logs: LogFolder, jobs: int | None) -> Iterator["Cluster"]:
    try:
        from distributed import Client
        from distributed.comm.addressing import resolve_address
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise RefereeError("--cluster needs Dask: install the extra `cluster`, or pip install distributed") from None
    if not os.environ.get("REFEREE_DEBUG"):
        for name in ("distributed", "distributed.client"):  # They log tracebacks for what we report in a line.
            logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore", VersionMismatchWarning)  # `check_workers` says it in a line.
    try:
        resolve_address(address)  # A client that fails on this takes long to go away, and then prints a traceback.
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:  # Dask has many kinds for a wrong address.
        advice = f"check the address, and that it has {own_versions()}"
        raise RefereeError(f"no Dask scheduler answers at {quote(address, 200)} ({_cause(error)}): {advice}") from None
    with closing(client), closing(Cluster(loop, client, plan, logs, jobs)) as cluster:
        cluster.check_workers()
        yield cluster


@dataclass(eq=False)
class _Away:
    """The `Sitting` of a game on a worker."""

    contest: Contest
    owner: Owner
    future: Any
    back: "deque[tuple[_Away, Outcome | BaseException]]"
    on_release: Callable[["_Away"], None]
    awaits_record = wants_receipt = misses_a_bot = False

    def begin(self) -> None:
        self.owner.accepted(here=False)
        self.future.add_done_callback(self._fetch)

    def release(self, receipt: str | None) -> None:
        self.on_release(self)
        with suppress(Exception):
            self.future.release()

    def _fetch(self, future: Any) -> None:
        try:
            self.back.append((self, future.result()))
        except BaseException as error:  # A cancelled future raises no Exception.
            self.back.append((self, error))


class Cluster:
    """Without `jobs`, it plays a game on each thread of the workers."""

    def __init__(self, loop: Loop, client: Any, plan: Plan, logs: LogFolder, jobs: int | None) -> None:
        self._jobs = jobs or 0
        self._loop, self._client, self._logs = loop, client, logs
        self._job, self._differences = job_of(plan), ""
        self._away: set[_Away] = set()
        self._back: deque[tuple[_Away, Outcome | BaseException]] = deque()
        """Filled by Dask's thread."""
        loop.add_ticker(self._collect)

    def check_workers(self) -> None:
        """Wait for a worker, and refuse a cluster on which any bot cannot be run."""
        if not self._client.nthreads():
            logger.info("waiting for a worker to join the scheduler")
        try:
            while not (threads := self._client.nthreads()) and not self._loop.signal:
                moment = self._loop.now() + 0.2
                self._loop.run_until(lambda: self._loop.now() > moment)  # noqa: B023
            self._differences = differences(self._client.get_versions())
            answers = self._client.run(prepare, self._job, on_error="return")
        except Exception as error:
            advice = f"each machine needs ice-referee, and {own_versions()}"
            raise RefereeError(self._explained(f"cannot use the cluster ({_cause(error)})", advice)) from None
        for worker, answer in answers.items():
            if isinstance(answer, dict) and "refused" in answer:
                raise RefereeError(f"on the worker {worker}: {answer['refused']}")
            if isinstance(answer, BaseException) and not isinstance(answer, OSError):  # That is one that has left.
                trouble = f"the worker {worker} cannot play ({_cause(answer)})"
                raise RefereeError(self._explained(trouble, f"it needs ice-referee {__version__}"))
        if self._differences:
            logger.warning(self._differences)
        self._jobs = self._jobs or max(1, sum(threads.values()))
        logger.info(f"playing on {counted(len(threads), 'worker')}", threads=sum(threads.values()))

    def status(self, bot: BotSpec) -> Status:
        return Status.FREE if len(self._away) < self._jobs else Status.BUSY

    def can_start(self, bots: Sequence[BotSpec]) -> bool:
        return len(self._away) < self._jobs

    def seat(self, fixture: Fixture, contest: Contest, owner: Owner) -> Sitting:
        """Every game has fresh processes here."""
        key = f"game-{contest.id}"
        try:
            future = self._client.submit(play_game, self._job, contest.header, contest.seed, key=key, pure=False)
        except Exception as error:
            raise RefereeError(self._explained(f"the scheduler is lost ({_cause(error)})", _SAFE)) from None
        game = _Away(contest, owner, future, self._back, self._away.remove)
        self._away.add(game)
        return game

    def wind_down(self) -> None:
        """A worker sends nothing of an unfinished game."""

    def close(self) -> None:
        """The workers drop their games when the client has gone."""
        self._loop.remove_ticker(self._collect)
        if self._client.status == "running":
            with suppress(OSError):
                self._client.set_metadata(self._job["id"], {})  # Where the workers note the games that they have begun.

    def _collect(self, _: float) -> None:
        if self._client.status != "running":
            raise RefereeError(self._explained("the scheduler is lost", _SAFE))
        while self._back:
            game, outcome = self._back.popleft()
            if game not in self._away:
                continue
            if isinstance(outcome, BaseException):
                game.owner.lost(self._explained(_cause(outcome)))
            elif "refused" in outcome:
                raise RefereeError(f"on a worker: {outcome['refused']}")
            elif "events" in outcome:
                self._take(game, outcome)
            elif "lost" in outcome:
                game.owner.lost(f"on a worker, {printable(shorten(outcome['lost'], 1000))}")
            else:
                game.owner.lost("its worker gave it up")

    def _explained(self, trouble: str, advice: str = "") -> str:
        """Versions that differ can be the cause of any failure of Dask's."""
        return "; ".join(filter(None, (trouble, self._differences, advice)))

    def _take(self, game: _Away, played: Outcome) -> None:
        try:
            contest = checked_replay(game.contest, played["events"])
        except RulesFailure as error:
            game.owner.lost(str(error))
            return
        for report in (Report(**fields) for fields in played["reports"]):
            path = self._logs.report(report.bot, contest.id, report.text)
            game.owner.forfeited(replace(report, path=path))
        game.owner.finished(contest)
