"""Takes a stdin/stdout bot to a daemon. The bot never learns of a lost connection: it just sees a game start again."""

import os
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import zmq

from protocol.asker import Asker
from protocol.framing import format_reply
from protocol.zeromq import Membership
from referee.errors import RefereeError
from referee.wording import printable, quote


class _Program:
    """The bot's process. Its stderr is ours."""

    def __init__(self, argv: Sequence[str]) -> None:
        env = {key: value for key, value in os.environ.items() if key not in ("REFEREE_TOKEN", "REFEREE_SECRET_KEY")}
        try:
            self.process = subprocess.Popen(
                argv, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, start_new_session=True
            )
        except OSError as error:
            raise RefereeError(f"cannot run the bot {quote(argv[0], 200)}: {error.strerror}") from None
        assert self.process.stdin and self.process.stdout
        self._sink, self._source = self.process.stdin.fileno(), self.process.stdout.fileno()
        os.set_blocking(self._sink, False)
        os.set_blocking(self._source, False)
        self._asker = Asker(lambda text: print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr))
        self._askers: deque[tuple[int, str]] = deque()
        """For each open command: which join it came in, and the daemon's id for it."""
        self._unsent = b""

    def waits_for(self) -> list[tuple[int, int]]:
        return [(self._source, zmq.POLLIN), *([(self._sink, zmq.POLLOUT)] if self._unsent else [])]

    def ask(self, joins: int, command_id: str, text: str) -> None:
        self._askers.append((joins, command_id))
        self._unsent += self._asker.ask([text])

    def exchange(self, joins: int) -> bytes:
        """Write and read what can be. Returns the replies that the present connection waits for."""
        with suppress(BlockingIOError, BrokenPipeError):
            self._unsent = self._unsent[os.write(self._sink, self._unsent) :] if self._unsent else b""
        try:
            data = os.read(self._source, 1 << 16)
        except BlockingIOError:
            return b""
        if not data:
            with suppress(subprocess.TimeoutExpired):
                raise RefereeError(f"the bot exited with status {self.process.wait(1)}")
            raise RefereeError("the bot closed its output")
        replies = [(self._askers.popleft(), reply) for _, reply in self._asker.receive(data)]
        if self._asker.error:
            raise RefereeError(f"the bot broke the protocol: {self._asker.error}")
        return "".join(format_reply(n, reply.ok, reply.text) for (when, n), reply in replies if when == joins).encode()

    def stop(self, grace: float) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        with suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdout.close()


def relay(membership: Membership, argv: Sequence[str]) -> None:
    """Run until the daemon says `quit`. After a timeout or a protocol fault, the bot is started afresh."""
    program, expulsions = _Program(argv), 0
    try:
        while (commands := membership.receive(program.waits_for())) is not None:
            if membership.expulsions > expulsions:
                program.stop(0)
                program, expulsions = _Program(argv), membership.expulsions
            for command in commands:
                if command.name == "quit":
                    membership.send(format_reply(command.id, True, "").encode())
                    return
                program.ask(membership.joins, command.id, " ".join([command.name, *command.arguments]))
            if replies := program.exchange(membership.joins):
                membership.send(replies)
    finally:
        program.stop(1)
