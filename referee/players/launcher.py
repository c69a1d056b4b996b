"""What the launched bots of one run share: their processes, their sockets, and the time that they get to leave."""

import os
from typing import Final

import structlog
import zmq

from referee.net.loop import Loop
from referee.net.router import Sockets
from referee.players.botlog import LogFolder
from referee.players.limits import COMMAND_TIME, Allowances
from referee.players.process.processes import Child, Processes

logger = structlog.get_logger()

_SHORT_GRACE: Final = 1.0
"""Seconds to exit for a bot that is not worth waiting for, and for every bot once the referee has been told to stop."""


class Launcher:
    def __init__(self, loop: Loop, allowances: Allowances, logs: LogFolder) -> None:
        self.loop, self.allowances, self.logs = loop, allowances, logs
        self.processes = Processes(loop)
        self._sockets: Sockets | None = None
        self._overstayers: set[str] = set()

    @property
    def sockets(self) -> Sockets:
        if self._sockets is None:
            self._sockets = Sockets(self.loop)
        return self._sockets

    def sockets_over(self, listener: int) -> Sockets:
        """For a router that takes over a listener which exists already."""
        return _Listening(self.sockets, listener)

    def dismiss(self, name: str, child: Child, *, is_busy: bool) -> None:
        """A bot has `command_time` to save its work and exit. One that has not left once is not waited for again."""
        is_short = is_busy or name in self._overstayers
        seconds = min(_SHORT_GRACE, self.allowances.command) if is_short else self.allowances.command
        dismissed = self.loop.now()

        def note_overstay() -> None:
            if not is_short and name not in self._overstayers:
                self._overstayers.add(name)
                waited = f"{self.loop.now() - dismissed:.1f} s"
                advice = "" if self.loop.signal else f"; {COMMAND_TIME}"
                logger.warning(f"killed a bot that had not exited {waited} after it was told to{advice}", bot=name)

        self.processes.dismiss(child, seconds, note_overstay)

    def close(self) -> None:
        """Wait for the children that were dismissed, and end any others."""
        try:
            limit = self.loop.now() + self.allowances.command
            self.loop.run_until(lambda: not self.processes.leaving or self.loop.signal or self.loop.now() > limit)
            self.processes.hurry_all(_SHORT_GRACE)
            limit = self.loop.now() + 3
            self.loop.run_until(lambda: not self.processes.leaving or self.loop.now() > limit)
        finally:
            self.processes.close()
            if self._sockets:
                self._sockets.close()


class _Listening(Sockets):
    def __init__(self, sockets: Sockets, descriptor: int) -> None:
        self.loop, self.context, self._descriptor = sockets.loop, sockets.context, descriptor

    def bind(self, listener: zmq.Socket[bytes], endpoint: str, curve_secret: str | None) -> str:
        os.set_blocking(self._descriptor, False)
        os.set_inheritable(self._descriptor, False)
        listener.use_fd = self._descriptor
        return super().bind(listener, endpoint, curve_secret)
