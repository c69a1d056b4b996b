"""The daemon's CPU for a move with instant bots, and that of a bare ROUTER echo, for benchmarks.speed."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import zmq

from benchmarks.swarm import Swarm, cpu_seconds, start_daemon

BOTS = 64
SECONDS = 3.0
ECHO = """
import zmq
router = zmq.Context().socket(zmq.ROUTER)
print(router.bind_to_random_port("tcp://127.0.0.1"), flush=True)
while True:
    router.send_multipart(router.recv_multipart())
"""


def echo_cost() -> float:
    """The CPU seconds of all its threads for one message, with as many peers as we have bots."""
    with subprocess.Popen([sys.executable, "-c", ECHO], stdout=subprocess.PIPE) as echo, zmq.Context() as context:
        try:
            endpoint = f"tcp://127.0.0.1:{int(echo.stdout.readline())}"
            peers = [context.socket(zmq.DEALER) for _ in range(BOTS)]
            for peer in peers:
                peer.connect(endpoint)
                peer.send(b"=12 a1-b2\n\n")
            start, messages, end = cpu_seconds(echo.pid), 0, time.monotonic() + SECONDS / 2
            while time.monotonic() < end:
                for peer in peers:
                    peer.send(peer.recv())
                messages += BOTS
            return (cpu_seconds(echo.pid) - start) / messages
        finally:
            echo.terminate()
            context.destroy(0)


@contextmanager
def playing(game: str, bots: int) -> Iterator[tuple[int, Swarm]]:
    """The process id of a daemon that is under way, and its bots."""
    with (
        tempfile.TemporaryDirectory() as name,
        closing(Swarm(bots, commands=b"set_legal_moves\ngenmove")) as swarm,
    ):
        Path(name, "daemon.toml").write_text(f'[[games]]\ngame = "{game}"')
        daemon, endpoint = start_daemon(Path(name))
        with daemon:
            try:
                swarm.connect(endpoint)
                swarm.play(1)
                swarm.delays.clear()
                yield daemon.pid, swarm
            finally:
                daemon.terminate()


def move_cost(game: str) -> float:
    """CPU seconds for each move of a bot. The moves of chance are not counted, though their cost is."""
    with playing(game, BOTS) as (pid, swarm):
        start, moves = cpu_seconds(pid), swarm.moves
        swarm.play(SECONDS)
        return (cpu_seconds(pid) - start) / (swarm.moves - moves)


def delays(game: str) -> list[float]:
    """Seconds from each reply to the next `genmove`, in one game at a time. The first of a game counts too."""
    with playing(game, 2) as (_, swarm):
        swarm.play(SECONDS)
        return swarm.delays
