"""What the system can say of a connection that libzmq reads and writes, and of this process's memory. Linux only."""

import ctypes
import fcntl
import os
import socket
import sys
import termios
from contextlib import suppress
from typing import Final

AVAILABLE: Final = sys.platform == "linux"
MOST_PEEK_OFFSET: Final = (1 << 31) - 1

_SO_PEEK_OFF: Final = 42
_PAGE: Final = os.sysconf("SC_PAGE_SIZE")


def unread_input(descriptor: int) -> int:
    """The bytes of input that the kernel holds."""
    return int.from_bytes(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)


def unsent_output(descriptor: int) -> int:
    return int.from_bytes(fcntl.ioctl(descriptor, termios.TIOCOUTQ, bytes(4)), sys.byteorder)


def read_over_tcp(descriptor: int) -> int:
    """How many bytes have been read from it."""
    # Borrowed, since a duplicate from `socket.fromfd` costs more than all that it is asked.
    connection = socket.SocketType(socket.AF_INET, socket.SOCK_STREAM, 0, descriptor)
    try:
        info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 136)
    finally:
        connection.detach()
    return int.from_bytes(info[128:136], sys.byteorder) - unread_input(descriptor)  # tcpi_bytes_received


def read_locally_since_last_asked(descriptor: int) -> int:
    """A local socket keeps no count. But each read lowers its offset for peeking (socket(7)), which libzmq ignores."""
    with socket.fromfd(descriptor, socket.AF_UNIX, socket.SOCK_STREAM) as connection:
        offset = connection.getsockopt(socket.SOL_SOCKET, _SO_PEEK_OFF)
        connection.setsockopt(socket.SOL_SOCKET, _SO_PEEK_OFF, MOST_PEEK_OFFSET)
    return 0 if offset < 0 else MOST_PEEK_OFFSET - offset


def resident_bytes() -> int:
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return int(file.read(128).split()[1]) * _PAGE
    except OSError:
        return 0


def return_freed_memory() -> None:
    """glibc keeps what is freed, and would hide the next growth in it."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
