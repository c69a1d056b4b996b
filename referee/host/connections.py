"""The connections behind a listening ZeroMQ socket, which libzmq can neither count, limit nor close one by one."""

import os
import resource
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

import zmq

from referee.host.loop import Loop

_EVENTS: Final = int(zmq.EVENTS)
_POLLIN: Final = int(zmq.POLLIN)


def readable(source: zmq.Socket[bytes]) -> bool:
    """Whether a message waits. Asking also arms the socket's descriptor again."""
    events = source.get(_EVENTS)
    return isinstance(events, int) and events & _POLLIN != 0


def _nothing() -> None:
    """The default for a connection that nobody has claimed."""


@dataclass
class Connection:
    hang_up_at: float | None
    heard: int = 0
    """The bytes of its messages that have been read."""
    on_gone: Callable[[], None] = _nothing
    on_endless: Callable[[], None] = _nothing


class Connections:
    """Hangs up on those past `limit`, those unclaimed after `patience` seconds, and those that send without end.

    libzmq holds all the frames of a message until its last, however many there are. So whenever the process grows, the
    kernel is asked what each connection has delivered, and one with more than `max_unread` bytes unread is dropped.
    """

    def __init__(
        self, loop: Loop, listener: zmq.Socket[bytes], *, limit: int, patience: float | None, max_unread: int
    ) -> None:
        self.by_descriptor: dict[int, Connection] = {}
        self._loop, self._listener = loop, listener
        self._limit, self._patience, self._max_unread = limit, patience, max_unread
        self._peak_memory = 0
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
            event, descriptor = struct.unpack("=HI", self._monitor.recv_multipart()[0])
            if earlier := self.by_descriptor.pop(descriptor, None):
                earlier.on_gone()
            if event == zmq.EVENT_ACCEPTED:
                patience = self._patience if len(self.by_descriptor) < self._limit else 0.0
                self.by_descriptor[descriptor] = Connection(None if patience is None else self._loop.now() + patience)

    def _tick(self, now: float) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        swollen = peak > self._peak_memory + 4096 and sys.platform == "linux"
        if swollen:
            self._peak_memory = peak
        for descriptor, connection in list(self.by_descriptor.items()):
            due = connection.hang_up_at is not None and connection.hang_up_at <= now
            if (due or swollen) and not self._monitor.closed:
                with suppress(OSError):
                    self._inspect(descriptor, connection, due)

    def _inspect(self, descriptor: int, connection: Connection, due: bool) -> None:
        with socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM) as duplicate:
            # libzmq reports a disconnection before it closes the descriptor. With no report, ours is the right one.
            self.catch_up()
            if self.by_descriptor.get(descriptor) is not connection:
                return
            if not due:
                info = duplicate.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 136)
                received = int.from_bytes(info[128:136], sys.byteorder)  # tcpi_bytes_received
                if received - connection.heard <= self._max_unread:
                    return
                connection.on_endless()
            connection.hang_up_at = None
            duplicate.shutdown(socket.SHUT_RDWR)
