"""Many instant bots in one process, and a daemon on loopback for them to play on."""

import heapq
import os
import random
import select
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import zmq

REFEREE = [sys.executable, "-P", "-m", "referee"]
COMMANDS = b"entropy\nset_legal_moves\ngenmove\ngame_over\nreceipt"


def memory_mb(pid: int, line: str = "VmRSS") -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{line}:")[1].split()[0]) / 1024


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and none of its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def start_served(
    folder: Path, *arguments: str, referee: list[str] = REFEREE
) -> tuple[subprocess.Popen[str], dict[str, str]]:
    """Run `serve` or a tournament with `[serve]`. Returns the process, and what it printed about how to join."""
    command = [*referee, *arguments, "--key-file", "key", "--log-dir", "logs", "--log-json"]
    with (folder / "daemon.log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True)
    printed = {}
    while "to join" not in printed:
        label, _, text = process.stdout.readline().partition(":")
        if not label:
            sys.exit((folder / "daemon.log").read_text()[-2000:])
        printed[label] = text.split()[0]
    return process, printed


def start_daemon(folder: Path, endpoint: str = "tcp://127.0.0.1:*") -> tuple[subprocess.Popen[str], str]:
    """Serve `folder/daemon.toml`. Returns the process and its endpoint."""
    process, printed = start_served(folder, "serve", "daemon.toml", "--bind", endpoint)
    return process, printed["ZeroMQ"]


def dealer(context: zmq.Context, endpoint: str, server_key: str | None = None) -> zmq.Socket[bytes]:
    made = context.socket(zmq.DEALER)
    if server_key:
        made.curve_serverkey = server_key.encode()
        made.curve_publickey, made.curve_secretkey = zmq.curve_keypair()
    made.connect(endpoint)
    return made


def plain_connection(address: str) -> socket.socket:
    host, port = address.removeprefix("tcp://").split(":")
    made = socket.create_connection((host, int(port)))
    made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return made


class _TcpAsDealer:
    """A plain connection, with as much of a DEALER's interface as the swarm uses."""

    def __init__(self, address: str) -> None:
        self._socket, self._input = plain_connection(address), b""
        self.fileno = self._socket.fileno

    def send(self, data: bytes) -> None:
        self._socket.sendall(data if data.endswith(b"\n") else data + b"\n")

    def get(self, _: int) -> int:
        if not self._input.endswith(b"\n"):
            with suppress(BlockingIOError):
                self._input += self._socket.recv(1 << 16, socket.MSG_DONTWAIT) or sys.exit("a bot was cut off")
        return zmq.POLLIN * self._input.endswith(b"\n")

    def recv(self) -> bytes:
        frame, _, self._input = self._input.partition(b"\n\n")
        return frame

    def close(self, _: int) -> None:
        self._socket.close()


@dataclass(eq=False)
class _Bot:
    name: bytes
    socket: zmq.Socket[bytes] | _TcpAsDealer
    session: bytes = b""
    game: bytes = b""
    legal: list[bytes] = field(default_factory=list)


class Swarm:
    """Each bot answers `genmove` at random after `think` seconds."""

    def __init__(self, size: int, think: float = 0.0, commands: bytes = COMMANDS) -> None:
        self._commands = commands
        self.moves = self.results = 0
        self.receipts: set[bytes] | None = None
        """Set this to collect them."""
        self.delays: list[float] = []
        """Seconds from a bot's reply to the next `genmove` of the same game."""
        self._think, self._rng = think, random.Random(1)
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._context.set(zmq.MAX_SOCKETS, 4 * size + 100)
        self._names = [b"bot%d" % number for number in range(size)]
        self._bots: dict[int, _Bot] = {}
        self._poller = select.epoll()
        self._replied: dict[bytes, float] = {}
        self._due: list[tuple[float, int, bytes]] = []

    def connect(self, endpoint: str, tcp: str | None = None, server_key: str | None = None) -> None:
        """Join, or resume, each on a new connection. With `tcp`, every third bot takes that."""
        sessions = {bot.name: bot.session for bot in self._bots.values()}
        for descriptor in list(self._bots):
            self._disconnect(descriptor)
        for number, name in enumerate(self._names):
            link = _TcpAsDealer(tcp) if tcp and number % 3 == 2 else dealer(self._context, endpoint, server_key)
            self._join(_Bot(name, link, sessions.get(name, b"")))

    def crash_one(self, endpoint: str) -> None:
        """A client dies, and is started again with no memory of its session."""
        name = self._disconnect(self._rng.choice(list(self._bots)))
        self.play(0.05)
        self._join(_Bot(name, dealer(self._context, endpoint)))

    def _disconnect(self, descriptor: int) -> bytes:
        bot = self._bots.pop(descriptor)
        self._poller.unregister(descriptor)
        bot.socket.close(0)
        self._due = sorted(due for due in self._due if due[1] != descriptor)
        return bot.name

    def _join(self, bot: _Bot) -> None:
        bot.socket.send(b"join " + bot.name + (b" resume=" + bot.session if bot.session else b""))
        self._bots[bot.socket.fileno()] = bot
        self._poller.register(bot.socket.fileno(), select.EPOLLIN)
        self._drain(bot)

    def play(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (now := time.monotonic()) < end:
            while self._due and self._due[0][0] <= now:
                _, descriptor, replies = heapq.heappop(self._due)
                self._move(self._bots[descriptor], replies)
                self._drain(self._bots[descriptor])
            wake = min(end, self._due[0][0]) if self._due else end
            for descriptor, _ in self._poller.poll(max(0, wake - time.monotonic())):
                self._drain(self._bots[descriptor])

    def close(self) -> None:
        for bot in self._bots.values():
            bot.socket.close(0)
        self._context.destroy(0)

    def _move(self, bot: _Bot, replies: bytes) -> None:
        self.moves += 1
        self._replied[bot.game] = time.monotonic()
        bot.socket.send(replies)

    def _drain(self, bot: _Bot) -> None:
        while bot.socket.get(zmq.EVENTS) & zmq.POLLIN:
            frame = bot.socket.recv()
            if b"is in use" in frame:  # The daemon has yet to notice that its last connection has ended.
                time.sleep(0.01)
                bot.socket.send(b"join " + bot.name)
            elif frame.startswith(b"?"):
                sys.exit(f"the daemon refused {bot.name.decode()}: {frame.decode()}")
            elif frame.startswith(b"="):
                bot.session = frame[1:].strip()
            else:
                self._answer(bot, frame)

    def _answer(self, bot: _Bot, frame: bytes) -> None:
        replies = name = b""
        for line in frame.splitlines():
            number, name, *words = line.split()
            text = b""
            if name == b"set_legal_moves":
                bot.legal = words
            elif name == b"genmove":
                text = self._rng.choice(bot.legal)
            elif name == b"list_commands":
                text = self._commands
            elif name == b"entropy":
                bot.game = words[0]
            elif name == b"game_over":
                self.results += 1
                self._replied.pop(bot.game, None)
            elif name == b"receipt" and self.receipts is not None:
                self.receipts.add(words[0])
            replies += b"=%s %s\n\n" % (number, text)
        if name != b"genmove":
            bot.socket.send(replies)
            return
        if bot.game in self._replied:
            self.delays.append(time.monotonic() - self._replied[bot.game])
        if self._think:
            due = time.monotonic() + self._think * self._rng.uniform(0.5, 1.5)
            heapq.heappush(self._due, (due, bot.socket.fileno(), replies))
        else:
            self._move(bot, replies)
