"""A bot that the referee starts: a child process, on stdin and stdout or on a ROUTER of its own."""

import errno
import hmac
import os
import re
import socket
from typing import Final

import zmq
from mypy_extensions import mypyc_attr

from protocol.joining import JoinError
from referee.errors import RefereeError
from referee.match.table import Table
from referee.net.links import Receiver, Tap
from referee.net.router import Peer, Router, Sockets
from referee.players.botlog import BotLog
from referee.players.greeter import Greeter
from referee.players.launcher import Launcher
from referee.players.process import sandbox
from referee.players.process.processes import Child
from referee.players.session import Session
from referee.players.spec import ENDPOINT, BotSpec
from referee.wording import quote

_EXIT_WAIT: Final = 1.0
"""How long a bot whose link has closed is given to exit, so that its exit status can be reported."""
_LAST_WORDS_WAIT: Final = 0.1
_OUR_FAULTS: Final = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.EADDRINUSE}


class CannotStart(RefereeError):
    """The bot's program cannot be run, though the machine has the means."""


@mypyc_attr(allow_interpreted_subclasses=True)
class LaunchedBot(Session):
    def __init__(self, launcher: Launcher, spec: BotSpec) -> None:
        super().__init__(launcher.loop, spec.name, launcher.allowances, BotLog(launcher.logs, spec.name))
        self._has_played, self._splits_log = False, spec.version is not None
        self._launcher, self._processes = launcher, launcher.processes
        self._router: Router | None = None
        self._child: Child | None = None
        self._gate: socket.socket | None = None
        """Open until its sandbox has said that it stands."""
        self._token: str | None = os.urandom(16).hex()
        self._join_trouble = "it has not joined: connect a DEALER, and send join with REFEREE_NAME and REFEREE_TOKEN"
        self._lost: str | None = None
        self._dying_since: float | None = None
        try:
            self._launch(launcher, spec)
        except BaseException:
            self.expel()
            raise

    def tick(self, now: float) -> None:
        assert self._child
        exited = self._child.process.poll() is not None
        if not (exited or self._lost):
            return super().tick(now)
        self._dying_since = self._dying_since or now
        waited = now - self._dying_since
        if exited and (self._lost or self._link is None or waited > _LAST_WORDS_WAIT):
            self.fail("crash", self._child.describe_exit() + self._circumstance())
        elif self._lost and waited > _EXIT_WAIT:
            self.fail("protocol" if self._router else "crash", self._lost + self._circumstance())
        return self._loop.tick_by(now + 0.005)

    def on_lost(self, cause: str) -> None:
        self._lost = cause
        self._loop.tick_by(self._loop.now())

    def on_fault(self, kind: str, detail: str) -> None:
        self._read_gate()  # Or a bot whose fault is read first could stop the whole run.
        if self._gate:
            raise sandbox.cannot_start("\n".join(self.last_stderr()) or detail)
        if self._has_played and self.table and not self.table.has_accepted(self.seat):
            self.table.replace(self.seat)  # What its last game left behind must not cost it this one.
        else:
            super().on_fault(kind, detail)

    def sit(self, table: Table, seat: int) -> None:
        if self._splits_log and not self._has_played:
            self.log.turn_to(table.contest.id, seat)
        super().sit(table, seat)

    def on_idle(self) -> None:
        if self._splits_log and self.table and self._child:
            self._child.noise.read()  # What it wrote at the end of its last game.
            self.log.turn_to(self.table.contest.id, self.seat)
        super().on_idle()

    def stand(self) -> None:
        super().stand()
        self._has_played = True

    def hint(self) -> str:
        return super().hint() if self._link else self._join_trouble

    def dismiss(self) -> None:
        if self._child and self._link and not self.ended:
            # A ZeroMQ bot has no end of input to go by.
            if self._router or "quit" in self.commands:
                self.tell(["quit"])
            self._link.hand_to(Receiver())
            self._launcher.dismiss(self.name, self._child, is_busy=self.thinking)
            self._child = self._link = None
        self.expel()

    def release(self) -> None:
        super().release()
        self._close_gate()
        if self._child:
            self._processes.kill(self._child)
        if self._router:
            self._router.close()

    def last_stderr(self) -> list[str]:
        if self._child:
            self._child.noise.read()  # What it wrote just before a fault.
        return super().last_stderr()

    def _circumstance(self) -> str:
        if self._link is None:
            return " before it joined"
        return f" before it answered {self.asker.open[-1][1].partition(' ')[0]}" if self.asker.open else ""

    def _launch(self, launcher: Launcher, spec: BotSpec) -> None:
        argv, env = list(spec.argv), dict(spec.env)
        try:
            if spec.on_zeromq:
                endpoint = sandbox.ENDPOINT if spec.sandbox else self._listen(launcher.sockets, "tcp://127.0.0.1:*")
                argv = [word.replace(ENDPOINT, endpoint) for word in argv]
                alias = re.sub(r"[^A-Za-z0-9_.-]", "_", spec.name)[:64]
                env |= {"REFEREE_NAME": alias, "REFEREE_TOKEN": self._token or ""}
            if spec.sandbox:
                self._child = self._start_sandboxed(spec.sandbox, argv, env, talks=not spec.on_zeromq)
            else:
                self._child = self._processes.start(argv, env, talks=not spec.on_zeromq, folder=spec.folder)
        except (OSError, zmq.ZMQError) as error:
            cause = os.strerror(error.errno or 0)
            if error.errno in _OUR_FAULTS or isinstance(error, zmq.ZMQError):
                raise RefereeError(f"this machine cannot start another bot ({cause}): lower --jobs") from None
            if spec.sandbox:
                raise sandbox.cannot_start(cause) from None
            if error.errno in (errno.ENOEXEC, errno.ENOENT):
                cause += "; a script needs a #! line that names an installed interpreter, and LF line ends"
            raise CannotStart(f"cannot run the bot {quote(argv[0], 200)}: {cause}") from None
        self._child.noise.hand_to(Tap(self.log.stderr))
        if self._child.talk:
            self.attach(self._child.talk)

    def _listen(self, sockets: Sockets, endpoint: str) -> str:
        self._router = Router(sockets, endpoint, self._greet, max_connections=4, patience=3600)
        return self._router.endpoint

    def _start_sandboxed(self, box: sandbox.Sandbox, argv: list[str], env: dict[str, str], *, talks: bool) -> Child:
        self._gate, theirs = socket.socketpair()
        self._gate.setblocking(False)
        self._loop.watch(self._gate.fileno(), self._read_gate)
        with theirs:
            return self._start_in(box, argv, env, [theirs.fileno()], talks=talks)

    def _start_in(
        self, box: sandbox.Sandbox, argv: list[str], env: dict[str, str], sockets: list[int], *, talks: bool
    ) -> Child:
        """`sockets` are the sandbox's ends of its gate and, if it has one, its guard."""
        command = box.command(argv, *sockets, listens=not talks)
        return self._processes.start(command, box.environment(env), talks=talks, inherits=False, descriptors=sockets)

    def _read_gate(self) -> None:
        if self._gate is None:
            return
        try:
            word, listeners, flags, _ = socket.recv_fds(self._gate, 1, 1)
        except BlockingIOError:
            return
        if not word or flags & socket.MSG_CTRUNC:
            self._loop.forget(self._gate.fileno())  # It will exit or time out, and is not blamed for that.
            return
        self._close_gate()
        for listener in listeners:
            self._listen(self._launcher.sockets_over(listener), sandbox.ENDPOINT)

    def _close_gate(self) -> None:
        if self._gate:
            self._loop.forget(self._gate.fileno())
            self._gate.close()
            self._gate = None

    def _greet(self, peer: Peer) -> None:
        peer.hand_to(Greeter(peer, self._use_token, self._note_refusal, self.attach))

    def _use_token(self, token: str) -> None:
        if self._token is None or not hmac.compare_digest(token, self._token):
            raise JoinError("wrong or used token: join once, with REFEREE_TOKEN")
        self._token = None

    def _note_refusal(self, why: str) -> None:
        self._join_trouble = why
