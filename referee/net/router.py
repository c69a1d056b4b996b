"""The ZeroMQ transport at the referee's end: a ROUTER socket, seen as one link for each connection.

A client picks its own routing id, so that is only an address. Identity is the `User-Id` that our ZAP handler gives to
each connection, and which no client can choose: a new connection is always a new `Peer`.
"""

import os
import socket
import stat
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Final

import zmq
import zmq.backend
from mypy_extensions import mypyc_attr
from zmq.utils import z85

from protocol.framing import MAX_MESSAGE
from referee.errors import RefereeError
from referee.net.connections import Connection, Connections, readable
from referee.net.links import LAST_WORDS, MAX_BACKLOG, Link
from referee.net.loop import Loop

_MAX_FRAME: Final = 4 * MAX_MESSAGE
"""libzmq drops the connection at this size, without a word. Below it we can still tell the peer what is wrong."""
_QUEUE: Final = 8
_SEND_QUEUE: Final = 32
_PARTING_INPUT: Final = 64 << 10
"""A peer that sends this much after we have done with it is not waiting for our last words."""
_SHORT_LAST_WORDS: Final = 0.02
_MOST_UNFINISHED: Final = 8 << 20
"""Of all the peers' messages together. libzmq may need 32 times as much memory, if their frames are empty."""
_FRAME_COST: Final = 64
"""More than the bytes that ZeroMQ puts around a frame, and about the memory that an empty one takes."""
_DONTWAIT: Final = int(zmq.DONTWAIT)
_SEND_MORE: Final = _DONTWAIT | int(zmq.SNDMORE)
_CLOSED: Final = f"its connection was closed (a frame of more than {MAX_MESSAGE:,} bytes can cause that)"
_send: Final = zmq.backend.Socket.send
"""Without the wrapper that `zmq.Socket` puts around it for draft sockets."""
_recv: Final = zmq.backend.Socket.recv
_get: Final = zmq.backend.Frame.get
"""A method of a `zmq.Socket` or a `zmq.Frame` is slow to look up, since their options are attributes too."""


def _check_ipc_path(endpoint: str) -> None:
    """libzmq deletes whatever lies at the path. Only the socket of a daemon that has died may go."""
    path = endpoint.removeprefix("ipc://")
    if path == endpoint or path.startswith(("@", "*")) or not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise RefereeError(f"cannot listen on {endpoint}: a file is there, which would be deleted")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            return
        except OSError:
            pass
    raise RefereeError(f"cannot listen on {endpoint}: Address already in use")


@mypyc_attr(allow_interpreted_subclasses=True)
class Sockets:
    """The ZeroMQ context, and the ZAP handler that numbers connections."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self.context.set(zmq.MAX_SOCKETS, 16384)
        self._serials = count()
        self._zap = self.context.socket(zmq.REP)
        self._zap.bind("inproc://zeromq.zap.01")
        loop.watch(self._zap.fileno(), self._identify)
        self._identify()

    def close(self) -> None:
        self.loop.forget(self._zap.fileno())
        self.context.destroy(linger=100)

    def bind(self, listener: zmq.Socket[bytes], endpoint: str, curve_secret: str | None) -> str:
        """Returns the endpoint with its port filled in."""
        _check_ipc_path(endpoint)
        listener.ipv6 = "[" in endpoint
        listener.backlog = 4096
        if curve_secret:
            listener.curve_secretkey = curve_secret.encode()
            listener.curve_server = True
        try:
            listener.bind(endpoint)
        except zmq.ZMQError as error:
            raise RefereeError(f"cannot listen on {endpoint}: {zmq.strerror(error.errno or 0)}") from None
        return listener.getsockopt_string(zmq.LAST_ENDPOINT)

    def _identify(self) -> None:
        # Every connection is let in, to use the rules commands or to be told why not. `join` checks its key.
        while readable(self._zap):
            version, request, _domain, _address, _identity, mechanism, *credentials = self._zap.recv_multipart()
            key = z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
            self._zap.send_multipart([version, request, b"200", b"OK", b"%d %s" % (next(self._serials), key), b""])


class Peer(Link):
    """One client's connection."""

    def __init__(self, router: "Router", route: bytes, user: str, connection: Connection) -> None:
        super().__init__(framed=True, curve_key=user.partition(" ")[2] or None)
        self.route, self.user, self.connection = route, user, connection
        self.closed = False
        self._router, self._heard_at_close = router, 0

    def send(self, data: bytes) -> None:
        if not self.closed:
            self._router.send(self, data)

    def close(self) -> None:
        """Ignore it from now on, and hang up once our last words have had time to leave."""
        if not self.closed:
            self.closed, self._heard_at_close = True, self.connection.heard
            self.connection.hang_up_at = self._router.loop.now() + LAST_WORDS

    def held(self) -> int:
        in_libzmq = min(self.connection.sent, _SEND_QUEUE * self.connection.longest)
        return super().held() + in_libzmq + self._router.backlog_of(self)

    def cut_off(self, cause: str) -> None:
        self.abuse(cause)
        self.close()
        self._router.drop_backlog(self)
        self.connection.hang_up_at = self._router.loop.now() + _SHORT_LAST_WORDS

    def deliver(self, data: bytes) -> None:
        if not self.closed:
            self._deliver(data)
        elif self.connection.heard > self._heard_at_close + _PARTING_INPUT:
            self.connection.hang_up_at = 0.0

    def lose(self, cause: str) -> None:
        if not self.closed:
            self.close()
            self._receiver.on_lost(cause)

    def abuse(self, cause: str) -> None:
        if not self.closed:
            self._receiver.on_abuse(cause)


class Router:
    """Calls `on_peer` at each connection's first message. One that sends none in `patience` seconds is dropped."""

    def __init__(
        self,
        sockets: Sockets,
        endpoint: str,
        on_peer: Callable[[Peer], None],
        *,
        max_connections: int,
        patience: float,
        curve_secret: str | None = None,
    ) -> None:
        self.loop, self._on_peer = sockets.loop, on_peer
        self._peers: dict[bytes, Peer] = {}
        self._gone: list[Peer] = []
        self._backlogs: dict[Peer, deque[bytes]] = {}
        self._backlog_bytes: dict[Peer, int] = {}
        self._will_drain = self._closed = False
        self._socket = sockets.context.socket(zmq.ROUTER)
        self._socket.router_mandatory = True
        self._socket.zap_domain = b"referee"
        self._socket.maxmsgsize = _MAX_FRAME
        self._socket.rcvhwm = _QUEUE
        self._socket.sndhwm = _SEND_QUEUE
        self._socket.linger = 100
        self._connections = Connections(
            self.loop,
            self._socket,
            limit=max_connections,
            patience=patience,
            max_unread=_MAX_FRAME + MAX_MESSAGE,
            max_unread_in_all=_MOST_UNFINISHED,
        )
        self.loop.watch(self._socket.fileno(), self._drain)
        self.loop.add_ticker(self._retry)
        try:
            self.endpoint = sockets.bind(self._socket, endpoint, curve_secret)
        except RefereeError:
            self.close()
            raise
        self._drain_soon()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.loop.remove_ticker(self._retry)
            self.loop.forget(self._socket.fileno())
            self._connections.close()
            self._socket.close()

    def refresh(self) -> None:
        """Find out anew how much libzmq holds for each peer."""
        self._connections.inspect_all()

    def backlog_of(self, peer: Peer) -> int:
        return self._backlog_bytes.get(peer, 0)

    def drop_backlog(self, peer: Peer) -> None:
        self._backlogs.pop(peer, None)
        self._backlog_bytes.pop(peer, None)

    def send(self, peer: Peer, data: bytes) -> None:
        if self._closed or (peer not in self._backlogs and self._try_send(peer, data)):
            return
        size = self._backlog_bytes[peer] = self._backlog_bytes.get(peer, 0) + len(data) + _FRAME_COST
        backlog = self._backlogs.setdefault(peer, deque())
        if size <= MAX_BACKLOG:
            backlog.append(data)
            self.loop.tick_by(self.loop.now() + 0.002)
        else:
            self.loop.soon(partial(peer.lose, "it does not read what it is sent"))

    def _try_send(self, peer: Peer, data: bytes) -> bool:
        """False if its queue is full."""
        # A send can swallow the edge that would have told the loop of new input.
        self._drain_soon()
        try:
            _send(self._socket, peer.route, _SEND_MORE)
            if peer.is_req:
                _send(self._socket, b"", _SEND_MORE)
            _send(self._socket, data, _DONTWAIT)
        except zmq.Again:
            return False
        except zmq.ZMQError:
            self._note_gone(peer)
        peer.connection.note_sent(len(data))
        return True

    def _retry(self, now: float) -> None:
        for peer, backlog in list(self._backlogs.items()):
            while backlog and self._peers.get(peer.route) is peer and self._try_send(peer, backlog[0]):
                self._backlog_bytes[peer] -= len(backlog.popleft()) + _FRAME_COST
                self.loop.tick_by(now + 0.002)
            if not backlog or self._peers.get(peer.route) is not peer:
                del self._backlogs[peer], self._backlog_bytes[peer]

    def _drain_soon(self) -> None:
        if not self._will_drain:
            self._will_drain = True
            self.loop.soon(self._drain_again)

    def _drain_again(self) -> None:
        self._will_drain = False
        self._drain()

    def _drain(self) -> None:
        queued, self._will_drain = self._will_drain, True
        # ZeroMQ serves its peers in turn, so this many messages reach each of them however one floods.
        for _ in range(64 + _QUEUE * len(self._peers)):
            if self._closed:
                return
            if not self._receive():
                self._will_drain = queued
                if self._gone:
                    self._bury()
                return
        self._will_drain = queued
        self._drain_soon()
        self._bury()

    def _receive(self) -> bool:
        """Take one message, if one waits. Finding none also arms the socket's descriptor again."""
        try:
            route = _recv(self._socket, _DONTWAIT)
        except zmq.Again:
            return False
        frame = _recv(self._socket, 0, False)
        peer = self._peers.get(route)
        if peer is None or peer.user != _get(frame, "User-Id"):
            peer = self._admit(route, frame)
        data, parts, more = frame.bytes, 1, frame.more
        peer.is_req = more and not data
        peer.connection.heard += len(data) + _FRAME_COST
        while more:
            frame = _recv(self._socket, 0, False)
            data, parts, more = frame.bytes, parts + 1, frame.more
            peer.connection.heard += len(data) + _FRAME_COST
        if parts > 1 + peer.is_req:
            peer.abuse(f"a message must be one frame, not {parts - peer.is_req}")
        elif len(data) > MAX_MESSAGE:
            peer.abuse(f"a frame must be at most {MAX_MESSAGE:,} bytes, not {len(data):,}")
        else:
            peer.deliver(data)
        return True

    def _admit(self, route: bytes, frame: zmq.Frame) -> Peer:
        self._connections.catch_up()
        if earlier := self._peers.get(route):
            earlier.is_gone = True
            earlier.lose(_CLOSED)
        connection = self._connections.by_descriptor.get(int(frame.get(zmq.SRCFD)))
        peer = self._peers[route] = Peer(self, route, str(frame["User-Id"]), connection or Connection(None))
        if connection:
            connection.claim(partial(self._note_gone, peer), partial(peer.abuse, "it sent a message that does not end"))
        else:
            self._note_gone(peer)
        self._on_peer(peer)
        return peer

    def _note_gone(self, peer: Peer) -> None:
        """Its loss is reported after the next drain, so that all it sent has been read."""
        peer.connection = Connection(None)
        self._gone.append(peer)
        self._drain_soon()

    def _bury(self) -> None:
        gone, self._gone = self._gone, []
        for peer in gone:
            if self._peers.get(peer.route) is peer:
                del self._peers[peer.route]
            peer.is_gone = True
            peer.lose(_CLOSED)
