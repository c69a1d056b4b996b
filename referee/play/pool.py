"""The `PlayerSource` on this machine: launched bots, whose processes are reused from game to game."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import structlog

from referee.net.loop import Loop
from referee.outside.command import VARIABLE as RULES_VARIABLE
from referee.play.interfaces import Status
from referee.players.botlog import BotLog, LogFolder
from referee.players.core_keeper import CoreKeeper
from referee.players.fair import FairBot
from referee.players.human import Human, Keyboard
from referee.players.launched import CannotStart, LaunchedBot
from referee.players.launcher import Launcher
from referee.players.limits import Allowances, allow_open_files, cores
from referee.players.programs import doubts
from referee.players.session import Session
from referee.players.spec import BotSpec
from referee.records.files import FILES_AT_ONCE

logger = structlog.get_logger()

_OWN_FILES = 32 + FILES_AT_ONCE
_MOST_SPARE = 128
_LONG_IDLE = 10.0
"""A bot that has waited this long, while more wait than play, is cheaper to start again than to keep."""
_START_UP = 1.0
"""For how long a bot that has just been launched is taken to be using a core."""


def _files(bot: BotSpec) -> int:
    """With its share of the pipes to a rules program."""
    for_sandbox = 0 if bot.sandbox is None else 5 if bot.sandbox.fair_cpu else 1
    return (8 if bot.on_zeromq else 4) + for_sandbox + 2 * (RULES_VARIABLE in dict(bot.env))


def affordable_jobs(jobs: int, table: Sequence[BotSpec]) -> int:
    """As many of `jobs` as the limit on open files allows, after raising it if it can be."""
    each = 2 + sum(map(_files, table))
    files = allow_open_files(_OWN_FILES + jobs * each)
    fitting = max(1, (files - _OWN_FILES) // each)
    if fitting < jobs:
        logger.warning("lowered --jobs to fit the limit on open files (ulimit -n)", jobs=fitting, limit=files)
    return fitting


def affordable_processes(jobs: int, table: Sequence[BotSpec]) -> int:
    """How many bots may be alive: those that `jobs` such tables seat, and some that wait for their next game."""
    busy, each = _OWN_FILES + jobs * (2 + sum(map(_files, table))), max(map(_files, table))
    return jobs * len(table) + max(0, allow_open_files(busy + _MOST_SPARE * each) - busy) // each


@contextmanager
def launched_bots(loop: Loop, allowances: Allowances, logs: LogFolder, most_processes: int) -> Iterator["Pool"]:
    """A pool whose processes are all gone afterwards."""
    with closing(Launcher(loop, allowances, logs)) as launcher, closing(Pool(launcher, most_processes)) as pool:
        yield pool


class Pool:
    def __init__(self, launcher: Launcher, most_processes: int) -> None:
        self.launcher = launcher
        self.most_processes = most_processes
        self._loop = launcher.loop
        self._taken: dict[Session, BotSpec | None] = {}
        """Each with its bot, if it may play again."""
        self._idle: dict[Session, tuple[BotSpec, float]] = {}
        """Each with its bot and the time since when it waits, the longest first."""
        self._idle_names: Counter[str] = Counter()
        self._starting: dict[Session, float] = {}
        self._has_run: set[str] = set()
        self._keyboard, self._core_keeper = Keyboard(), CoreKeeper()
        self._cores = cores()

    def status(self, bot: BotSpec) -> Status:
        """Launches are spread out, so that they do not starve the bots that play."""
        if self._idle_names[bot.name] or not self._taken:
            return Status.FREE
        now = self._loop.now()
        self._starting = {
            new: end for new, end in self._starting.items() if now < end and not (new.commands or new.ended)
        }
        return Status.BUSY if len(self._starting) >= self._cores or self.launcher.processes.leaving else Status.FREE

    def take(self, bots: Sequence[BotSpec], *, fresh: bool) -> list[Session]:
        warm = [None if fresh else self._take_warm(bot) for bot in bots]
        self._taken |= {session: bot for session, bot in zip(warm, bots, strict=True) if session}
        self._thin_out(len(self._taken) + warm.count(None))
        return [session or self._launch(bot, fresh=fresh) for session, bot in zip(warm, bots, strict=True)]

    def give_back(self, session: Session) -> None:
        bot = self._taken.pop(session)
        if session.thinking or bot is None:
            session.dismiss()
        elif not session.ended:
            self._idle[session] = bot, self._loop.now()
            self._idle_names[bot.name] += 1

    def close(self) -> None:
        for session in [*self._idle, *self._taken]:
            session.stand()
            session.dismiss()

    def _launch(self, bot: BotSpec, *, fresh: bool) -> Session:
        session = self._start(bot)
        self._starting[session] = self._loop.now() + _START_UP
        self._taken[session] = None if fresh else bot
        return session

    def _start(self, bot: BotSpec) -> Session:
        if bot.argv and bot.name not in self._has_run:
            for doubt in doubts(bot.argv, bot.folder):
                logger.warning(doubt, bot=bot.name)
        try:
            session = self._new_session(bot)
        except CannotStart as error:
            if bot.name not in self._has_run and bot.version is None:
                raise
            # It is an entry, or has broken itself since it ran: a crash, and no reason to stop the others' games.
            broken, cause = Session(self._loop, bot.name, Allowances(), BotLog(None, bot.name)), str(error)
            self._loop.soon(lambda: broken.fail("crash", cause))
            return broken
        self._has_run.add(bot.name)
        return session

    def _new_session(self, bot: BotSpec) -> Session:
        if not bot.argv:
            return Human(self._loop, bot.name, self._keyboard)
        if bot.sandbox and bot.sandbox.fair_cpu:
            return FairBot(self.launcher, bot, self._core_keeper)
        return LaunchedBot(self.launcher, bot)

    def _thin_out(self, busy: int) -> None:
        long_ago = self._loop.now() - _LONG_IDLE
        while self._idle:
            oldest, (_, since) = next(iter(self._idle.items()))
            if len(self._idle) + busy <= self.most_processes and (since > long_ago or len(self._idle) <= busy):
                return
            self._wake(oldest).dismiss()

    def _take_warm(self, bot: BotSpec) -> Session | None:
        """A process that has played before. One of an earlier version of the bot is sent away."""
        for session, spec in [(s, spec) for s, (spec, _) in reversed(self._idle.items()) if spec.name == bot.name]:
            self._wake(session)
            if spec == bot and not session.ended:
                return session
            session.dismiss()
        return None

    def _wake(self, session: Session) -> Session:
        self._idle_names[self._idle.pop(session)[0].name] -= 1
        return session
