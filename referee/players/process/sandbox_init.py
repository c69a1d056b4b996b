"""Process 1 of a sandbox: it starts the bot, watches its memory, and takes every process with it when it exits.

No signal from inside reaches process 1, so the bot cannot stop it. It runs with `python -I -S`, so it imports only the
standard library. Arguments: GATE GUARD MEGABYTES PROCESSES USER PORT FILTER COMMAND..., where a GUARD, USER or PORT of
0 is none, and FILTER is a seccomp program in hex.
"""

import _thread
import ctypes
import mmap
import os
import resource
import signal
import socket
import sys
import time
from contextlib import suppress

PREFIX = "REFEREE_BOT_ENV_"
"""The bot's own variables travel with this before their names, so that none of them acts on bubblewrap or on us."""
SEND_FOLDER = -1
"""As the PORT: hand out the working folder, which then outlasts the sandbox."""
_SET_DUMPABLE = 4
_SET_SECCOMP, _SECCOMP_FILTER, _INSTRUCTION_BYTES = 22, 2, 8
_INTERVAL = 0.1


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class _MemoryWatch:
    """The one byte of `stopped` is set while the bot is out of turn. A look then would take its opponent's CPU."""

    def __init__(self, limit: int, stopped: mmap.mmap) -> None:
        self._limit, self._stopped = limit, stopped

    def run(self) -> None:
        try:
            while not self._is_over():
                time.sleep(_INTERVAL)
            message = f"sandbox: the bot's processes used more than {self._limit} MB together"
            print(message, file=sys.stderr, flush=True)
        finally:
            os._exit(128 + signal.SIGKILL)

    def _is_over(self) -> bool:
        """Resident sizes are cheap to read, but count twice what a fork shares, so they tell when to look closer."""
        used = {}
        self._await_turn()
        for name in os.listdir("/proc"):
            if name.isdigit() and name != "1":
                with suppress(OSError):
                    used[name] = _megabytes(f"/proc/{name}/status", ("RssAnon:", "RssShmem:"))
        if sum(used.values()) > self._limit:
            for name in used:
                self._await_turn()
                with suppress(OSError):
                    used[name] = _megabytes(f"/proc/{name}/smaps_rollup", ("Pss_Anon:", "Pss_Shmem:"))
        return sum(used.values()) > self._limit

    def _await_turn(self) -> None:
        while self._stopped[0]:
            time.sleep(_INTERVAL)


def _megabytes(file: str, fields: tuple[str, ...]) -> float:
    with open(file, errors="replace") as lines:
        return sum(int(line.split()[1]) for line in lines if line.startswith(fields)) / 1024


def _lower(limit: int, value: int) -> None:
    hard = resource.getrlimit(limit)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.setrlimit(limit, (value, value))


def _load_filter(instructions: bytes) -> None:
    program = _Program(len(instructions) // _INSTRUCTION_BYTES, instructions)
    if ctypes.CDLL(None, use_errno=True).prctl(_SET_SECCOMP, _SECCOMP_FILTER, ctypes.byref(program), 0, 0):
        sys.exit(f"the system-call filter cannot be loaded: {os.strerror(ctypes.get_errno())}")


def _meet_guard(descriptor: int, stopped: int) -> None:
    """The referee learns our process id from this message, and answers when it has put us on our cores."""
    with socket.socket(fileno=descriptor) as guard:
        socket.send_fds(guard, [b"+"], [os.open("/proc", os.O_RDONLY), stopped])
        if not guard.recv(1):
            sys.exit("the referee did not take charge of the CPU")


def _open_gate(descriptor: int, port: int) -> None:
    """Tell the referee that the sandbox stands, with a listener on the sandbox's own loopback if it wants one."""
    handed = []
    if port == SEND_FOLDER:
        handed.append(os.open(".", os.O_RDONLY))
    elif port:
        handed.append(socket.create_server(("127.0.0.1", port)).detach())
    with socket.socket(fileno=descriptor) as gate:
        socket.send_fds(gate, [b"+"], handed)


def _become_bot(command: list[str], megabytes: int, processes: int) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    env |= {name.removeprefix(PREFIX): value for name, value in os.environ.items() if name.startswith(PREFIX)}
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the bot would inherit that.
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_NPROC, processes + 2)  # Our own two threads count too.
    _lower(resource.RLIMIT_DATA, megabytes << 20)
    try:
        os.execvpe(command[0], command, env)
    except OSError as error:
        print(f"sandbox: cannot run {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    finally:
        os._exit(127)


def main(arguments: list[str]) -> int:
    gate, guard, megabytes, processes, user, port = map(int, arguments[:6])
    if user:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    ctypes.CDLL(None).prctl(_SET_DUMPABLE, 0, 0, 0, 0)  # Or the bot, as the same user, could trace us.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    stopped = os.memfd_create("stopped")
    os.ftruncate(stopped, 1)
    watched, watching = os.pipe()
    if not (bot := os.fork()):
        os.setsid()
        os.read(watched, 1)
        if guard:
            _meet_guard(guard, stopped)
        _load_filter(bytes.fromhex(arguments[6]))
        _open_gate(gate, port)
        _become_bot(arguments[7:], megabytes, processes)
    for descriptor in filter(None, (gate, guard)):
        os.close(descriptor)
    # In a thread, so that we can block in `wait`. SIGCHLD would wake us each time that the bot is stopped or continued.
    _thread.start_new_thread(_MemoryWatch(megabytes, mmap.mmap(stopped, 1)).run, ())
    os.write(watching, b"+")
    while (ended := os.wait())[0] != bot:
        continue
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    os._exit(main(sys.argv[1:]))
