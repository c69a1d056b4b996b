"""A launched bot that has the CPU only while the referee waits for it. docs/sandbox.md states the rules.

The bots of a game take turns in its set-up too, or one could starve another's start-up.
"""

import socket
import time
from typing import Final

from referee.match.events import CpuTime
from referee.match.table import Table
from referee.players.core_keeper import CoreKeeper
from referee.players.cpu_account import FREE_IN_A_WAIT, CpuAccount
from referee.players.launched import LaunchedBot
from referee.players.launcher import Launcher
from referee.players.process.cores import spare_cores
from referee.players.process.cpu import ProcessGroup, guard_sockets
from referee.players.process.processes import Child
from referee.players.process.sandbox import Sandbox
from referee.players.session import NEVER
from referee.players.spec import BotSpec

_AUDIT_EVERY: Final = 0.02
_RETRY: Final = 0.002
_LAST_WORDS: Final = 0.25
"""Seconds in which a bot may answer what ends a game, or `quit`. The next game on its cores waits for that."""


class FairBot(LaunchedBot):
    def __init__(self, launcher: Launcher, spec: BotSpec, keeper: CoreKeeper) -> None:
        assert spec.sandbox and spec.sandbox.fair_cpu
        self._rules, self._keeper = spec.sandbox.fair_cpu, keeper
        self._guard: socket.socket | None = None
        self._group: ProcessGroup | None = None
        self._joined: Table | None = None
        self._cores = frozenset[int]()
        self._account = CpuAccount(self._rules.allowance * 1000, self._rules.cores)
        self._running_since: int | None = None
        self._stopped_at = 0
        self._used = 0
        """What it has taken since it last began to run, as far as that has been read."""
        self._is_deciding = self._wants_to_run = False
        self._postponed: list[str] = []
        self._next_audit = self._left_at = 0.0
        super().__init__(launcher, spec)

    @property
    def is_running(self) -> bool:
        return self._running_since is not None and not self.ended

    def sit(self, table: Table, seat: int) -> None:
        self._halt()
        cores = self._keeper.join(table, self, self._rules.cores)
        if self._group:
            self._group.used()  # Nothing from before counts in this game.
            if cores != self._cores:
                self._group.pin(cores)
        self._joined, self._cores = table, cores
        self._account = CpuAccount(self._rules.allowance * 1000, len(cores))
        super().sit(table, seat)
        if self.asker.open or not self.commands:
            self._ask_to_run()

    def stand(self) -> None:
        super().stand()
        self._left_at = self._loop.now()
        self._leave_game()
        self._keeper.note_leftover(self._cores, self._is_finishing)
        self.try_to_run()

    def tell(self, commands: list[str]) -> None:
        self._postponed += commands
        contest = self.table.contest if self.table else None
        if not (contest and contest.result is None and contest.has_forfeited(self.seat)):  # Or the rest play on.
            commands, self._postponed = self._postponed, []
            super().tell(commands)
            self._ask_to_run()

    def ask(self, commands: list[str], allowance: int | None) -> None:
        self._measure()  # Before its clock starts.
        super().ask(commands, allowance)
        self._is_deciding = True
        self._resume()

    def try_to_run(self) -> None:
        if not self._wants_to_run or self._group is None:
            return
        if self._joined and self._joined.contest.result is None:
            if self._keeper.has_leftovers(self._cores):
                self._loop.tick_by(self._loop.now() + _RETRY)
                return
            if any(bot.is_running for bot in self._keeper.bots_at(self._joined)):
                return
        self._measure()
        self._resume()
        self._wait(self._allowances.command if self.commands else self._allowances.start)

    def on_answered(self) -> None:
        was_deciding, self._wants_to_run = self._is_deciding, False
        self._halt()
        if not was_deciding:
            self._pass_on(self._joined)

    def on_idle(self) -> None:
        if self.table and self._keeper.has_leftovers(self._cores):
            self._loop.tick_by(self._loop.now() + _RETRY)
        else:
            super().on_idle()

    def on_overdue(self) -> None:
        if self._wants_to_run and self._group:
            self._deadline = NEVER  # Its time starts when it may run.
            return
        # A rival that has taken this one's time forfeits first, which may end the game.
        for bot in self._keeper.bots_at(self._joined):
            bot.audit()
        super().on_overdue()

    def tick(self, now: float) -> None:
        if now >= self._next_audit:
            self._next_audit = now + _AUDIT_EVERY
            self.audit()
        if self._is_finishing() and now > self._left_at + _LAST_WORDS:
            self.log.stray(f"[referee] ended: with fair_cpu, a bot has {_LAST_WORDS:g} s to answer after a game")
            self.expel()
        self.try_to_run()
        if self.commands and not (self.ended or self._announced or self.asker.open):
            self.on_idle()
        if not self.ended:
            super().tick(now)

    def audit(self) -> None:
        """Read its CPU time. If it has woken itself, stop it again; past its allowance, it forfeits."""
        if self._group and self._group.has_run():
            self._measure()
            if not self.is_running:
                self._group.stop()
        self._judge()

    def cpu_time(self) -> CpuTime:
        self._measure()
        in_turn = self._account.in_turn + self._used * self._is_deciding
        return {"in_turn": in_turn // 1000, "out_of_turn": self._account.out_of_turn // 1000}

    def dismiss(self) -> None:
        child = self._child
        is_in_the_way = spare_cores(list(self._cores)) < len(self._cores)  # Another game has its cores by now.
        if self.thinking or self.ended or child is None or (is_in_the_way and not self.is_running):
            self.expel()
        else:
            self._resume()
            self._keeper.note_leftover(self._cores, lambda: child.process.poll() is None)
            super().dismiss()
            self._processes.hurry(child, _LAST_WORDS)

    def release(self) -> None:
        self._measure()
        super().release()
        self._close_guard()
        if self._group:
            self._group.close()
            self._group = None
        self._leave_game()

    def _start_in(
        self, box: Sandbox, argv: list[str], env: dict[str, str], sockets: list[int], *, talks: bool
    ) -> Child:
        self._guard, theirs = guard_sockets()
        self._loop.watch(self._guard.fileno(), self._take_charge)
        with theirs:
            return super()._start_in(box, argv, env, [*sockets, theirs.fileno()], talks=talks)

    def _take_charge(self) -> None:
        if self._guard:
            try:
                self._group = ProcessGroup(self._guard, self._cores)
            except BlockingIOError:
                return
            except OSError as error:
                # Its gate stays shut, so the run stops, and no bot is blamed.
                self.log.stray(f"[referee] cannot take charge of the CPU: {error}")
            self._close_guard()
            self._ask_to_run()

    def _close_guard(self) -> None:
        if self._guard:
            self._loop.forget(self._guard.fileno())
            self._guard.close()
            self._guard = None

    def _leave_game(self) -> None:
        table, self._joined = self._joined, None
        if table:
            self._keeper.leave(table, self)
            self._pass_on(table)

    def _pass_on(self, table: Table | None) -> None:
        for bot in self._keeper.bots_at(table):
            bot.try_to_run()

    def _is_finishing(self) -> bool:
        return self.is_running and self.table is None

    def _measure(self) -> None:
        if self._group is None:
            return
        if self._running_since is not None:
            self._used += self._group.used()
            return
        # So short a wait is free whatever happened in it, and quick games spend most of their time on readings.
        is_short = (time.monotonic_ns() - self._stopped_at) * len(self._cores) < FREE_IN_A_WAIT
        self._account.waited(self._group.used_by_known() if is_short else self._group.used())
        if self._account.is_overdrawn:
            self._loop.soon(self._judge)  # A table must not be called back from within its own call.

    def _judge(self) -> None:
        if self._account.is_overdrawn:
            taken, allowed = self._account.out_of_turn / 1e9, self._rules.allowance / 1e6
            self.fail("cpu", f"it took {taken:.3f} s of CPU out of turn, where {allowed:g} s is allowed")

    def _halt(self) -> None:
        if self._group and self._running_since is not None:
            self._group.stop()
            self._measure()
            self._stopped_at = time.monotonic_ns()
            self._account.ran(self._used, self._stopped_at - self._running_since, deciding=self._is_deciding)
            self._running_since, self._used, self._is_deciding = None, 0, False

    def _ask_to_run(self) -> None:
        self._wants_to_run = not self.is_running
        self.try_to_run()

    def _resume(self) -> None:
        if self._group and self._running_since is None:
            self._running_since, self._wants_to_run = time.monotonic_ns(), False
            self._group.resume()
