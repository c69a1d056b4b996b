"""The connections behind a listening ZeroMQ socket, which libzmq can neither count, limit nor close one by one."""

import os
import socket
import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Final

import zmq

from referee.net import probes
from referee.net.loop import TICK, Loop

_EVENTS: Final = int(zmq.EVENTS)
_POLLIN: Final = int(zmq.POLLIN)
_PER_TURN: Final = 32
"""About how many connections are inspected at each tick, while the process does not grow."""
_GROWTH: Final = 4 << 20
_NO_LINGER: Final = struct.pack("ii", 1, 0)


def readable(source: zmq.Socket[bytes]) -> bool:
    """Whether a message waits. Asking also arms the socket's descriptor again."""
    events = source.get(_EVENTS)
    return isinstance(events, int) and events & _POLLIN != 0


def _nothing() -> None:
    """The default for a connection that nobody has claimed."""


class Connection:
    def __init__(self, hang_up_at: float | None) -> None:
        self.hang_up_at = hang_up_at
        self.heard = 0
        """The bytes of its messages that have been read."""
        self.read = self.unread = 0
        """At its last inspection: the bytes that libzmq had read, and how many of them it still held."""
        self.suspect_at: int | None = None
        """What `heard` was when it was found to hold too much."""
        self.sent = self.longest = 0
        """The bytes of its output that libzmq may still hold, and the longest message among them."""
        self.is_shut = False
        self._on_gone: Callable[[], None] = _nothing
        self._on_endless: Callable[[], None] = _nothing

    def claim(self, on_gone: Callable[[], None], on_endless: Callable[[], None]) -> None:
        # If it is claimed already, that was by a message which outlived an earlier use of the descriptor.
        self._on_gone()
        self.hang_up_at, self._on_gone, self._on_endless = None, on_gone, on_endless

    def note_sent(self, size: int) -> None:
        self.sent += size
        if size > self.longest:
            self.longest = size

    def report_gone(self) -> None:
        self._on_gone()

    def report_endless(self) -> None:
        self._on_endless()


class Connections:
    """Hangs up on those past `limit`, those unclaimed after `patience` seconds, and those that send without end.

    At the limit, one that is unclaimed or done with gives way to a new one, if there is any.

    libzmq holds all the frames of a message until its last, however many there are. So the kernel is asked what each
    connection has delivered. It is suspect if libzmq holds more than `max_unread` bytes of that, or if it is among the
    largest while libzmq holds more than `max_unread_in_all`. If by the next tick no message has come of them, it is
    dropped. They are inspected a few at a time in turn, and all at once when the process has grown.
    """

    def __init__(
        self,
        loop: Loop,
        listener: zmq.Socket[bytes],
        *,
        limit: int,
        patience: float | None,
        max_unread: int,
        max_unread_in_all: int,
    ) -> None:
        self.by_descriptor: dict[int, Connection] = {}
        self._loop, self._listener = loop, listener
        self._limit, self._patience = limit, patience
        self._max_unread, self._max_unread_in_all = max_unread, max_unread_in_all
        self._memory = self._turn = 0
        self._next_turn = 0.0
        self._trim_at: float | None = None
        self._is_local = False
        address = f"inproc://monitor-{os.urandom(8).hex()}"
        listener.monitor(address, zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
        self._monitor = listener.context.socket(zmq.PAIR)
        self._monitor.rcvhwm = 0  # A full queue here would block libzmq's own thread.
        self._monitor.connect(address)
        loop.watch(self._monitor.fileno(), self.catch_up)
        loop.add_ticker(self._tick)
        self.catch_up()

    def close(self) -> None:
        self._loop.remove_ticker(self._tick)
        self._loop.forget(self._monitor.fileno())
        self._listener.monitor(None, 0)
        self._monitor.close(0)

    def catch_up(self) -> None:
        while not self._monitor.closed and readable(self._monitor):
            news, endpoint = self._monitor.recv_multipart()
            event, descriptor = struct.unpack("=HI", news)
            if earlier := self.by_descriptor.pop(descriptor, None):
                earlier.report_gone()
            if event == zmq.EVENT_ACCEPTED:
                self._is_local = endpoint.startswith(b"ipc://")
                self._accept(descriptor)

    def inspect_all(self) -> None:
        for descriptor, connection in list(self.by_descriptor.items()):
            self._inspect(descriptor, connection)

    def _accept(self, descriptor: int) -> None:
        now = self._loop.now()
        has_room = len(self.by_descriptor) < self._limit or self._make_room(now)
        patience = self._patience if has_room else 0.0
        connection = self.by_descriptor[descriptor] = Connection(None if patience is None else now + patience)
        if self._is_local:
            self._inspect(descriptor, connection)  # Its count begins with the first look.

    def _make_room(self, now: float) -> bool:
        first, first_at = None, 0.0
        for connection in self.by_descriptor.values():
            moment = connection.hang_up_at
            if moment is not None and moment > now and (first is None or moment < first_at):
                first, first_at = connection, moment
        if first is not None:
            first.hang_up_at = now
        return first is not None

    def _tick(self, now: float) -> None:
        turn, turns = self._whose_turn(now)
        unread = 0
        for descriptor, connection in list(self.by_descriptor.items()):
            if connection.hang_up_at is not None and connection.hang_up_at <= now:
                self._hang_up(descriptor, connection, is_endless=False)
            elif connection.suspect_at is not None or descriptor % turns == turn:
                suspect_at = connection.suspect_at
                self._inspect(descriptor, connection)
                connection.suspect_at = None
                if suspect_at == connection.heard:
                    self._hang_up(descriptor, connection, is_endless=True)
                elif connection.unread > self._max_unread:
                    self._suspect(connection)
            unread += connection.unread
        if unread > self._max_unread_in_all:
            self._suspect_the_largest()

    def _whose_turn(self, now: float) -> tuple[int, int]:
        """A remainder and its divisor, which choose the descriptors to inspect."""
        if not probes.AVAILABLE or now < self._next_turn:
            return -1, 1
        self._turn, self._next_turn = self._turn + 1, now + TICK / 2
        if self._trim_at is not None and now >= self._trim_at:
            self._trim_at = None
            probes.return_freed_memory()
        turns = len(self.by_descriptor) // _PER_TURN + 1
        if turns > 1:
            memory = probes.resident_bytes()
            self._memory = min(self._memory, memory)
            if memory > self._memory + _GROWTH:
                self._memory = memory
                return 0, 1
        return self._turn % turns, turns

    def _suspect(self, connection: Connection) -> None:
        connection.suspect_at = connection.heard
        self._loop.tick_by(self._loop.now() + 0.005)

    def _suspect_the_largest(self) -> None:
        self.inspect_all()
        largest_first = sorted(self.by_descriptor.values(), key=lambda connection: connection.unread, reverse=True)
        unread = sum([connection.unread for connection in largest_first])
        if unread > self._max_unread_in_all:
            for connection in largest_first:
                if unread > self._max_unread_in_all // 2:
                    unread -= connection.unread
                    self._suspect(connection)

    def _inspect(self, descriptor: int, connection: Connection) -> None:
        if not probes.AVAILABLE or connection.is_shut:
            return
        try:
            if self._is_local:
                connection.read += probes.read_locally_since_last_asked(descriptor)
            else:
                connection.read = probes.read_over_tcp(descriptor)
            # Frames are counted generously, which must not add up to credit.
            connection.heard = min(connection.heard, connection.read)
            connection.unread = connection.read - connection.heard
            if connection.sent and not probes.unsent_output(descriptor):
                connection.sent = connection.longest = 0
        except OSError:  # libzmq has closed it, and the monitor is about to say so.
            return

    def _hang_up(self, descriptor: int, connection: Connection, *, is_endless: bool) -> None:
        with suppress(OSError), socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as duplicate:
            # libzmq reports a disconnection before it closes the descriptor. With no report, ours is the right one.
            self.catch_up()
            if self._monitor.closed or self.by_descriptor.get(descriptor) is not connection:
                return
            if is_endless:
                connection.report_endless()
                self._trim_at = self._trim_at or self._loop.now() + 0.1
            connection.hang_up_at, connection.unread, connection.is_shut = None, 0, True
            if is_endless or probes.unread_input(duplicate.fileno()) > 0:
                # After a shutdown the kernel opens its window no more. Only a reset frees a peer blocked in a write.
                duplicate.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)
            duplicate.shutdown(socket.SHUT_RDWR)
