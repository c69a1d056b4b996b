"""The ZeroMQ transport, at a bot's end: join a referee, answer it, and go on after a lost connection."""

import sys
import time
from dataclasses import dataclass
from types import TracebackType
from typing import Self

import zmq

from protocol.framing import MAX_MESSAGE, CommandReader, ProtocolError, Reply, ReplyReader
from protocol.joining import Join, JoinError
from protocol.responder import Responder

SILENCE = 30.0
"""A daemon says something every 10 seconds, so after this many the connection is taken for lost."""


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


class Dealer:
    """One connection to a referee. Unlike a bare DEALER, it notices when the connection breaks."""

    def __init__(self, endpoint: str, curve: Curve | None = None) -> None:
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
        self._socket = context.socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.maxmsgsize = 64 * MAX_MESSAGE
        self._socket.ipv6 = "[" in endpoint
        self._monitor = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        self._poller = zmq.Poller()
        self._poller.register(self._socket, zmq.POLLIN)
        self._poller.register(self._monitor, zmq.POLLIN)
        try:
            if curve:
                curve.apply(self._socket)
            self._socket.connect(endpoint)
        except (zmq.ZMQError, JoinError) as error:
            self.close()
            cause = error if isinstance(error, JoinError) else "an endpoint looks like tcp://HOST:PORT"
            raise JoinError(f"cannot connect to {endpoint!r}: {cause}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close(flush=kind is None)

    def close(self, *, flush: bool = False) -> None:
        self._socket.disable_monitor()
        self._monitor.close(0)
        self._socket.close(200 if flush else 0)

    def send(self, data: bytes) -> None:
        try:
            self._socket.send(data, zmq.DONTWAIT)
        except zmq.Again:
            raise Lost("the referee takes no more messages") from None

    def receive(self, timeout: float | None) -> bytes:
        ready = self._poller.poll(None if timeout is None else int(timeout * 1000))
        if not ready:
            raise Lost(f"no answer in {timeout:g} s")
        # The referee's last words may be a moment behind the news that it has gone.
        if ready[0][0] is not self._socket and not self._socket.poll(20):
            raise Lost("the connection was closed")
        return self._socket.recv()

    def ask(self, command: str, timeout: float) -> Reply:
        """Send one command, and wait for its reply."""
        self.send(command.encode())
        replies = [item for item in ReplyReader().feed_frame(self.receive(timeout)) if isinstance(item, Reply)]
        if not replies:
            raise ProtocolError("what answers there is not a referee")
        return replies[0]


def serve_zeromq(
    responder: Responder, endpoint: str, join: Join, *, curve: Curve | None = None, retry_for: float | None = None
) -> None:
    """Join the referee at `endpoint`, and answer until it says `quit`.

    With `retry_for`, a lost connection is resumed, unless the referee stays away for that many seconds. Without it, as
    for a launched bot, the end of the connection is the end of input. Raises `JoinError` if it cannot get in.
    """
    reader, heard = CommandReader(), time.monotonic()
    while not responder.finished:
        joined = False
        try:
            with Dealer(endpoint, curve) as dealer:
                reply = dealer.ask(join.command(), 5.0 if retry_for else SILENCE)
                if not reply.ok:
                    raise JoinError(f"the referee refused: {reply.text.encode('unicode_escape').decode()[:300]}")
                join, joined = join.resuming(reply.text.strip()), True
                while not responder.finished:
                    commands = reader.feed_frame(dealer.receive(SILENCE if retry_for else None))
                    if replies := responder.answer_all(commands):
                        dealer.send(replies)
        except ProtocolError as error:
            raise JoinError(f"cannot join {endpoint}: {error}") from None
        except Lost as lost:
            if joined and retry_for is None:
                return
            if joined:
                heard = time.monotonic()
                print(f"lost {endpoint} ({lost}); trying to resume", file=sys.stderr)
            elif time.monotonic() - heard >= ((retry_for or 0) if join.resume else min(retry_for or 0, 9)):
                causes = "check that a referee listens there, and the CURVE keys if it wants them"
                raise JoinError(f"cannot join {endpoint} ({lost}): {causes}") from None
            time.sleep(0.2)
