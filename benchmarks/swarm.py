"""Many instant bots in one process, and a daemon on loopback for them to play on."""

import heapq
import os
import random
import select
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import zmq

REFEREE = [sys.executable, "-P", "-m", "referee"]
COMMANDS = b"entropy\nset_legal_moves\ngenmove\ngame_over\nreceipt"


def start_daemon(folder: Path, endpoint: str = "tcp://127.0.0.1:*") -> tuple[subprocess.Popen[str], str]:
    """Serve `folder/daemon.toml`. Returns the process and its endpoint."""
    command = [*REFEREE, "serve", "daemon.toml", "--bind", endpoint, "--key-file", "key", "--log-dir", "logs"]
    with (folder / "daemon.log").open("a") as log:
        process = subprocess.Popen([*command, "--log-json"], cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True)
    assert process.stdout
    first = process.stdout.readline()
    if not first:
        sys.exit((folder / "daemon.log").read_text()[-2000:])
    return process, first.split()[1]


def memory_mb(pid: int, line: str = "VmRSS") -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{line}:")[1].split()[0]) / 1024


def cpu_seconds(pid: int) -> float:
    """Of all its threads, and none of its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@dataclass(eq=False)
class _Bot:
    name: bytes
    socket: zmq.Socket[bytes]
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

    def connect(self, endpoint: str) -> None:
        """Join, or resume, each on a new connection."""
        sessions = {bot.name: bot.session for bot in self._bots.values()}
        for descriptor, bot in self._bots.items():
            self._poller.unregister(descriptor)
            bot.socket.close(0)
        self._bots, self._due = {}, []
        for name in self._names:
            bot = _Bot(name, self._context.socket(zmq.DEALER), sessions.get(name, b""))
            bot.socket.connect(endpoint)
            bot.socket.send(b"join " + name + (b" resume=" + bot.session if bot.session else b""))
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
        self._context.destroy(0)

    def _move(self, bot: _Bot, replies: bytes) -> None:
        self.moves += 1
        self._replied[bot.game] = time.monotonic()
        bot.socket.send(replies)

    def _drain(self, bot: _Bot) -> None:
        while bot.socket.get(zmq.EVENTS) & zmq.POLLIN:
            frame = bot.socket.recv()
            if frame.startswith(b"?"):
                sys.exit(f"the daemon refused {bot.name.decode()}: {frame.decode()}")
            if frame.startswith(b"="):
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
