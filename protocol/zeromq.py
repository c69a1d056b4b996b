"""The ZeroMQ transport, at a bot's end: join a referee, answer it, and go on after a lost connection."""

import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import zmq

from protocol.addresses import reachable
from protocol.framing import MAX_MESSAGE, Command, CommandReader, ProtocolError, Reply, ReplyReader
from protocol.joining import SESSION_ENDED, TOO_MANY, UNKNOWN_SESSION, Join, JoinError
from protocol.responder import Responder

SILENCE = 30.0
"""A daemon says something every 10 seconds, so after this many the connection is taken for lost."""
_ENDED = re.compile(rb"^[0-9]+ quit # (%s.*)" % SESSION_ENDED.encode(), re.MULTILINE)

Introduce = Callable[[Callable[[str], Reply], Join], Join]
"""Given a way to ask the referee on a new connection, it completes the `join` that is to follow."""


@dataclass(frozen=True)
class Curve:
    """The keys for an encrypted connection, in Z85. Without a secret key, a throw-away one is made."""

    server_key: str
    secret_key: str | None = None

    def apply(self, socket: zmq.Socket[bytes]) -> None:
        secret = self.secret_key.encode() if self.secret_key else zmq.curve_keypair()[1]
        try:
            socket.curve_serverkey = self.server_key.encode()
            socket.curve_secretkey = secret
            socket.curve_publickey = zmq.curve_public(secret)
        except (zmq.ZMQError, ValueError):
            raise JoinError("a CURVE key is 40 characters of Z85") from None


class Lost(Exception):
    """The connection broke, or stayed silent for too long."""


class UnknownHost(JoinError):
    """For a bot that has joined before, it is the network that is down, and that may pass."""


class Dealer:
    """One connection to a referee. Unlike a bare DEALER, it notices when the connection breaks."""

    def __init__(self, endpoint: str, curve: Curve | None = None) -> None:
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._socket = self._context.socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.maxmsgsize = 64 * MAX_MESSAGE
        self._monitor = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        try:
            if curve:
                curve.apply(self._socket)
            address = reachable(endpoint)
            self._socket.ipv6 = "[" in address
            self._socket.connect(address)
        except OSError as error:
            self.close()
            raise UnknownHost(f"cannot connect to {endpoint!r}: {error}") from None
        except (zmq.ZMQError, JoinError) as error:
            self.close()
            cause = error if isinstance(error, JoinError) else "an endpoint looks like tcp://HOST:PORT"
            raise JoinError(f"cannot connect to {endpoint!r}: {cause}") from None

    def close(self, *, flush: bool = False) -> None:
        self._socket.disable_monitor()
        self._monitor.close(0)
        self._socket.close(200 if flush else 0)
        self._context.term()  # Only this waits for the last message to leave.

    def send(self, data: bytes) -> None:
        try:
            self._socket.send(data, zmq.DONTWAIT)
        except zmq.Again:
            raise Lost("the referee takes no more messages") from None

    def receive(self, timeout: float | None, others: Sequence[tuple[Any, int]] = ()) -> bytes:
        """The next frame; an empty one if one of `others` is ready first."""
        sources: list[tuple[Any, int]] = [(self._socket, zmq.POLLIN), (self._monitor, zmq.POLLIN), *others]
        ready = [source for source, _ in zmq.zmq_poll(sources, -1 if timeout is None else int(timeout * 1000))]
        if not ready:
            raise Lost(f"no answer in {timeout:g} s")
        # The referee's last words may be a moment behind the news that it has gone.
        if ready[0] is self._monitor and not self._socket.poll(20):
            raise Lost("the connection was closed")
        return self._socket.recv() if ready[0] in (self._socket, self._monitor) else b""

    def ask(self, command: str, timeout: float) -> Reply:
        """Send one command, and wait for its reply."""
        self.send(command.encode())
        replies = [item for item in ReplyReader().feed_frame(self.receive(timeout)) if isinstance(item, Reply)]
        if not replies:
            raise ProtocolError("what answers there is not a referee")
        return replies[0]


class Membership:
    """A bot's place at a referee. It joins when it is first read from, and raises `JoinError` if it cannot get in.

    With `retry_for`, a lost connection is resumed, unless the referee stays away for that many seconds. Without it, as
    for a launched bot, the end of the connection is the end of input.
    """

    def __init__(
        self,
        endpoint: str,
        join: Join,
        curve: Curve | None,
        retry_for: float | None,
        introduce: Introduce = lambda _, join: join,
    ) -> None:
        self.joins = 0
        """A command is answered only if this has not changed since it came."""
        self.expulsions = 0
        self._endpoint, self._join, self._curve, self._retry_for = endpoint, join, curve, retry_for
        self._introduce = introduce
        self._dealer: Dealer | None = None
        self._reader = CommandReader()

    def close(self) -> None:
        if self._dealer:
            self._dealer.close(flush=True)
            self._dealer = None

    def send(self, replies: bytes) -> None:
        if self._dealer:
            with suppress(Lost):  # The silence that follows is noticed by `receive`.
                self._dealer.send(replies)

    def receive(self, others: Sequence[tuple[Any, int]] = ()) -> list[Command] | None:
        """The next commands, or None at the end of input. There are none if one of `others`, each a descriptor or
        a socket with its poll events, is ready first, or if the connection was lost."""
        dealer = self._dealer = self._dealer or self._connect()
        try:
            frame = dealer.receive(SILENCE if self._retry_for else None, others)
            if self._retry_for and (ended := _ENDED.search(frame)):
                self.expulsions += 1
                raise Lost(_escaped(ended[1].decode(errors="replace")))
        except Lost as lost:
            dealer.close()
            self._dealer = None
            if not self._retry_for:
                return None
            print(f"{self._endpoint}: {lost}; joining again", file=sys.stderr)
            return []
        return self._reader.feed_frame(frame)

    def _connect(self) -> Dealer:
        patience = (self._retry_for or 0) if self.joins else min(self._retry_for or 0, 9)
        give_up = time.monotonic() + patience
        while True:
            try:
                dealer = Dealer(self._endpoint, self._curve)
            except UnknownHost:
                if not self.joins or time.monotonic() >= give_up:
                    raise
                time.sleep(1)
                continue
            try:
                ask = partial(self._ask, dealer)
                reply = ask(self._introduce(ask, self._join).command())
                if reply.ok:
                    self._join, self.joins = self._join.resuming(reply.text.strip()), self.joins + 1
                    return dealer
                if reply.text.startswith(UNKNOWN_SESSION):  # Another referee has taken over the address.
                    self._join = self._join.resuming(None)
                raise self._refusal(reply)
            except Exception as error:
                dealer.close()
                if not isinstance(error, Lost | ProtocolError):
                    raise
                if isinstance(error, ProtocolError) or time.monotonic() >= give_up:
                    advice = "check that a referee listens there, and its CURVE key if it has one"
                    raise JoinError(f"cannot join {self._endpoint} ({error}): {advice}") from None
            time.sleep(0.25)

    def _ask(self, dealer: Dealer, command: str) -> Reply:
        reply = dealer.ask(command, 5.0 if self._retry_for else SILENCE)
        if not reply.ok and reply.text.startswith(TOO_MANY):
            raise self._refusal(reply)
        return reply

    def _refusal(self, reply: Reply) -> Exception:
        """`Lost` if it is worth trying again."""
        if self.joins and reply.text.startswith((UNKNOWN_SESSION, TOO_MANY)):
            return Lost(_escaped(reply.text))
        return JoinError(f"the referee refused: {_escaped(reply.text)}")


def _escaped(text: str) -> str:
    return text.encode("unicode_escape").decode()[:400]


def serve_zeromq(responder: Responder, endpoint: str, join: Join, *, curve: Curve | None = None) -> None:
    """Join the referee that launched this bot, and answer until it says `quit` or the connection ends."""
    with closing(Membership(endpoint, join, curve, None)) as membership:
        while not responder.finished and (commands := membership.receive()) is not None:
            if replies := responder.answer_all(commands):
                membership.send(replies)
