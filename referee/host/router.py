"""The ZeroMQ transport at the referee's end: a ROUTER socket, seen as one link for each connection.

A client picks its own routing id, so that is only an address. Identity is the `User-Id` that our ZAP handler gives to
each connection, and which no client can choose: a new connection is always a new `Peer`.
"""

import resource
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Final

import zmq
from zmq.utils import z85

from protocol.framing import MAX_MESSAGE
from referee.errors import RefereeError
from referee.host.links import ignore
from referee.host.loop import Loop

_MAX_FRAME: Final = 4 * MAX_MESSAGE
"""libzmq drops the connection at this size, without a word. Below it we can still tell the peer what is wrong."""
_QUEUE: Final = 8
_MAX_UNREAD: Final = (_QUEUE + 4) * _MAX_FRAME
_EVENTS, _POLLIN, _DONTWAIT = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.DONTWAIT)
_SEND_MORE: Final = _DONTWAIT | int(zmq.SNDMORE)


def _readable(source: zmq.Socket[bytes]) -> bool:
    events = source.get(_EVENTS)
    return isinstance(events, int) and events & _POLLIN != 0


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
        listener.ipv6 = "[" in endpoint
        listener.backlog = 4096
        if curve_secret:
            listener.curve_secretkey = curve_secret.encode()
            listener.curve_server = True
        try:
            listener.bind(endpoint)
        except zmq.ZMQError as error:
            listener.close(0)
            raise RefereeError(f"cannot listen on {endpoint}: {zmq.strerror(error.errno or 0)}") from None
        return listener.getsockopt_string(zmq.LAST_ENDPOINT)

    def _identify(self) -> None:
        # Every connection is let in, to use the rules commands or to be told why not. `join` checks its key.
        while _readable(self._zap):
            version, request, _domain, _address, _identity, mechanism, *credentials = self._zap.recv_multipart()
            key = z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
            self._zap.send_multipart([version, request, b"200", b"OK", b"%d %s" % (next(self._serials), key), b""])


class Peer:
    """One client's connection, as a link."""

    framed = True

    def __init__(self, router: "Router", route: bytes, user: str, descriptor: int, address: str) -> None:
        self.on_data: Callable[[bytes], None] = ignore
        self.on_lost: Callable[[str], None] = ignore
        self.on_abuse: Callable[[str], None] = ignore
        """Called in place of `on_data` for a message that breaks the framing."""
        self.is_req = False
        """Whether its last message came with an empty delimiter, and so must get exactly one back."""
        self.curve_key = user.partition(" ")[2] or None
        self.route, self.user, self.descriptor, self.address = route, user, descriptor, address
        self.closed = False
        self.heard = 0
        """The bytes of its messages that we have read."""
        self._router = router

    def send(self, data: bytes) -> None:
        if not self.closed:
            self._router.send(self, data)

    def close(self) -> None:
        """Ignore it from now on, and hang up once our last words have had time to leave."""
        if not self.closed:
            self.closed = True
            self._router.dismiss(self)

    def lose(self, cause: str) -> None:
        if not self.closed:
            self.close()
            self.on_lost(cause)


@dataclass
class _Connection:
    hang_up_at: float | None
    peer: Peer | None = None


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
        self._loop, self._on_peer = sockets.loop, on_peer
        self._max_connections, self._patience = max_connections, patience
        self._peers: dict[bytes, Peer] = {}
        self._connections: dict[int, _Connection] = {}
        self._gone: list[Peer] = []
        self._will_drain = self._closed = False
        self._peak_memory = 0
        self._socket = sockets.context.socket(zmq.ROUTER)
        self._socket.router_mandatory = True
        self._socket.zap_domain = b"referee"
        self._socket.maxmsgsize = _MAX_FRAME
        self._socket.rcvhwm = _QUEUE
        self._socket.sndhwm = 256
        self._socket.linger = 100
        # A full monitor queue would block libzmq's own thread, so ours has no limit.
        address = f"inproc://monitor-{id(self)}-{sockets.loop.now()}"
        self._socket.monitor(address, zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self._monitor = sockets.context.socket(zmq.PAIR)
        self._monitor.rcvhwm = 0
        self._monitor.connect(address)
        self.endpoint = sockets.bind(self._socket, endpoint, curve_secret)
        self._loop.watch(self._socket.fileno(), self._drain)
        self._loop.watch(self._monitor.fileno(), self._on_monitor)
        self._loop.add_ticker(self._tick)
        self._on_monitor()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._loop.remove_ticker(self._tick)
            self._loop.forget(self._socket.fileno())
            self._loop.forget(self._monitor.fileno())
            self._socket.monitor(None, 0)
            self._monitor.close(0)
            self._socket.close()

    def send(self, peer: Peer, data: bytes) -> None:
        if self._closed:
            return
        try:
            self._socket.send(peer.route, _SEND_MORE)
            if peer.is_req:
                self._socket.send(b"", _SEND_MORE)
            self._socket.send(data, _DONTWAIT)
        except zmq.ZMQError as error:
            cause = "it does not read what it is sent" if error.errno == zmq.EAGAIN else "its connection was closed"
            self._loop.soon(lambda: peer.lose(cause))
        # A send can swallow the edge that would have told the loop of new input.
        self._drain_soon()

    def dismiss(self, peer: Peer) -> None:
        connection = self._connections.get(peer.descriptor)
        if connection and connection.peer is peer:
            connection.hang_up_at = self._loop.now() + 0.25
        else:
            self._gone.append(peer)

    def _drain_soon(self) -> None:
        if not self._will_drain:
            self._will_drain = True
            self._loop.soon(self._drain)

    def _drain(self) -> None:
        self._will_drain = True
        # ZeroMQ serves its peers in turn, so this many messages reach each of them however one floods.
        for _ in range(64 + _QUEUE * len(self._peers)):
            gone = len(self._gone)
            if self._closed:
                return None
            if not _readable(self._socket):
                self._will_drain = False
                return self._bury(gone)
            self._receive()
        self._loop.soon(self._drain)
        return None

    def _receive(self) -> None:
        route = self._socket.recv()
        frame = self._socket.recv(copy=False)
        peer, user = self._peers.get(route), frame["User-Id"]
        if peer is None or peer.user != user:
            peer = self._admit(route, frame)
        data, parts = frame.bytes, 1
        peer.is_req = not data and frame.more
        peer.heard += len(data) + 64
        while frame.more:
            frame = self._socket.recv(copy=False)
            data, parts = frame.bytes, parts + 1
            peer.heard += len(data) + 64
        if peer.closed:
            return
        if parts > 1 + peer.is_req:
            peer.on_abuse(f"a message must be one frame, not {parts - peer.is_req}")
        elif len(data) > MAX_MESSAGE:
            peer.on_abuse(f"a frame must be at most {MAX_MESSAGE:,} bytes, not {len(data):,}")
        else:
            peer.on_data(data)

    def _admit(self, route: bytes, frame: zmq.Frame) -> Peer:
        self._read_monitor()
        if earlier := self._peers.get(route):
            earlier.lose("its connection was closed")
        address = ""
        with suppress(zmq.ZMQError):
            address = str(frame["Peer-Address"])
        peer = self._peers[route] = Peer(self, route, str(frame["User-Id"]), int(frame.get(zmq.SRCFD)), address)
        if connection := self._connections.get(peer.descriptor):
            # If it has a peer already, that was made by a message which outlived an earlier use of the descriptor.
            if connection.peer:
                self._gone.append(connection.peer)
            connection.peer, connection.hang_up_at = peer, None
        else:
            self._gone.append(peer)
        self._on_peer(peer)
        return peer

    def _bury(self, number: int) -> None:
        """Report the peers that had gone before the socket was seen empty, so that all they sent has been read."""
        if number:
            gone, self._gone = self._gone[:number], self._gone[number:]
            for peer in gone:
                if self._peers.get(peer.route) is peer:
                    del self._peers[peer.route]
                peer.lose(f"its connection was closed (a frame of more than {MAX_MESSAGE:,} bytes can cause that)")

    def _on_monitor(self) -> None:
        self._read_monitor()
        self._drain_soon()

    def _read_monitor(self) -> None:
        while not self._closed and _readable(self._monitor):
            event, descriptor = struct.unpack("=HI", self._monitor.recv_multipart()[0])
            if (earlier := self._connections.pop(descriptor, None)) and earlier.peer:
                self._gone.append(earlier.peer)
            if event == zmq.EVENT_ACCEPTED:
                patience = self._patience if len(self._connections) < self._max_connections else 0.0
                self._connections[descriptor] = _Connection(self._loop.now() + patience)

    def _tick(self, now: float) -> None:
        # Only a new peak of memory is worth the cost of asking the kernel about every connection.
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        swollen, self._peak_memory = peak > self._peak_memory + 1024 and sys.platform == "linux", peak
        for descriptor, connection in list(self._connections.items()):
            due = connection.hang_up_at is not None and connection.hang_up_at <= now
            if due or swollen:
                with suppress(OSError):
                    self._inspect(descriptor, connection, due)
        if self._gone:
            self._drain_soon()

    def _inspect(self, descriptor: int, connection: _Connection, due: bool) -> None:
        """Hang up if that is due, or if libzmq is hoarding a message that never ends. It has no call for either."""
        with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as duplicate:
            # libzmq reports a disconnection before it closes the descriptor. With no report, ours is the right one.
            self._read_monitor()
            if self._connections.get(descriptor) is not connection:
                return
            if not due:
                info = duplicate.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 136)
                received = int.from_bytes(info[128:136], sys.byteorder)  # tcpi_bytes_received
                if received - (connection.peer.heard if connection.peer else 0) <= _MAX_UNREAD:
                    return
                if connection.peer and not connection.peer.closed:
                    connection.peer.on_abuse("it sent a message that does not end")
            connection.hang_up_at = None
            duplicate.shutdown(socket.SHUT_RDWR)
