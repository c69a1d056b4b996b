"""Child processes that cannot be left behind: each has a process group of its own, and the janitor knows it."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from referee.net.links import Stream
from referee.net.loop import Loop
from referee.players.process import janitor

_AFTER_SIGTERM = 0.5
"""Seconds until SIGKILL follows."""


class Child:
    """`talk` joins its stdin and stdout, if it speaks there; `noise` carries the rest of its output."""

    def __init__(self, process: "subprocess.Popen[bytes]", mark: str, talk: Stream | None, noise: Stream) -> None:
        self.process, self.mark, self.talk, self.noise = process, mark, talk, noise

    def signal(self, number: int) -> None:
        with suppress(OSError):
            os.killpg(self.process.pid, number)

    def describe_exit(self) -> str:
        return describe_exit(self.process.returncode)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    names = {number.value: f" ({number.name})" for number in signal.Signals}
    return f"it was killed by signal {-status}{names.get(-status, '')}"


@dataclass
class _Departure:
    deadline: float
    on_overstay: Callable[[], None] | None
    """None once only SIGKILL is left."""


class Janitor:
    """Our end of the janitor process, which is started when the first child needs it."""

    def __init__(self) -> None:
        self._run = os.urandom(8).hex()
        self._numbers = count()
        self._process: subprocess.Popen[bytes] | None = None

    def new_mark(self) -> str:
        """What the next child must have in its environment, under `janitor.VARIABLE`."""
        if self._process is None:
            command, quiet = [sys.executable, "-I", "-S", janitor.__file__, self._run], subprocess.DEVNULL
            # It inherits the mask, so none of these can end it, even while it starts.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
            try:
                self._process = subprocess.Popen(
                    command, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
                )
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return f"{self._run}-{next(self._numbers)}."

    def started(self, group: int, mark: str) -> None:
        janitor.brand(group, mark)
        self._tell(f"+{group} {mark}\n")

    def ended(self, group: int, mark: str) -> None:
        self._tell(f"-{group} {mark}\n")

    def close(self) -> None:
        """Have it end whatever is left."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2)

    def _tell(self, line: str) -> None:
        assert self._process and self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(line.encode())


class Processes:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._janitor = Janitor()
        self._leaving: dict[Child, _Departure] = {}
        self._dead: list[Child] = []
        loop.add_ticker(self._tick)

    @property
    def leaving(self) -> int:
        """How many children have been told to go, and have not gone."""
        return len(self._leaving) + len(self._dead)

    def start(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        *,
        talks: bool,
        folder: str | None = None,
        inherits: bool = True,
        descriptors: Sequence[int] = (),
    ) -> Child:
        """`env` is added to our own environment if it `inherits`. Raises OSError if the program cannot be run."""
        mark = self._janitor.new_mark()
        inherited = {key: value for key, value in os.environ.items() if inherits and not key.startswith("REFEREE_")}
        process = subprocess.Popen(
            argv,
            bufsize=0,
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if talks else subprocess.STDOUT,
            env={**inherited, **env, janitor.VARIABLE: mark},
            cwd=folder,
            pass_fds=descriptors,
            start_new_session=True,
        )
        self._janitor.started(process.pid, mark)
        ends = []
        for pipe in (process.stdout, process.stdin, process.stderr):
            if pipe:
                with pipe:
                    ends.append(os.dup(pipe.fileno()))
        talk = Stream(self._loop, *ends[:2]) if talks else None
        return Child(process, mark, talk, Stream(self._loop, ends[-1]))

    def dismiss(self, child: Child, seconds: float, on_overstay: Callable[[], None]) -> None:
        """End its input, and end it by signals if it has not left after `seconds`."""
        if child.talk:
            child.talk.end_output()
        self._leaving[child] = _Departure(self._loop.now() + seconds, on_overstay)
        self._loop.tick_by(self._loop.now() + 0.005)

    def hurry(self, child: Child, seconds: float) -> None:
        """Give a child that has been dismissed only so long to leave."""
        if child in self._leaving:
            self._leaving[child] = _Departure(self._loop.now() + seconds, None)

    def hurry_all(self, seconds: float) -> None:
        """Give no child that is leaving more than `seconds` from now."""
        for departure in self._leaving.values():
            departure.deadline = min(departure.deadline, self._loop.now() + seconds)

    def kill(self, child: Child) -> None:
        """End it and all that it started, now."""
        self._leaving.pop(child, None)
        child.signal(signal.SIGKILL)
        child.noise.read()
        child.noise.close()
        if child.talk:
            child.talk.close()
        self._janitor.ended(child.process.pid, child.mark)
        self._dead.append(child)

    def close(self) -> None:
        """End whatever is left."""
        self._loop.remove_ticker(self._tick)
        self._janitor.close()

    def _tick(self, now: float) -> None:
        for child, departure in list(self._leaving.items()):
            if child.process.poll() is not None or (now >= departure.deadline and not departure.on_overstay):
                self.kill(child)
            elif now >= departure.deadline and departure.on_overstay:
                departure.on_overstay()
                child.signal(signal.SIGTERM)
                self._leaving[child] = _Departure(now + _AFTER_SIGTERM, None)
        self._dead = [child for child in self._dead if child.process.poll() is None]
        if self.leaving:
            self._loop.tick_by(now + 0.01)
