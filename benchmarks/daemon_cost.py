"""The daemon's CPU for a move with instant bots, and that of a bare ROUTER echo, for benchmarks.speed."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import zmq
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.swarm import REFEREE, Swarm, cpu_seconds, start_served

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
def playing(game: str, bots: int, referee: list[str] = REFEREE) -> Iterator[tuple[int, Swarm]]:
    """The process id of a daemon that is under way, and its bots."""
    with (
        tempfile.TemporaryDirectory() as name,
        closing(Swarm(bots, commands=b"set_legal_moves\ngenmove")) as swarm,
    ):
        Path(name, "daemon.toml").write_text(f'metrics = "127.0.0.1:0"\n[[games]]\ngame = "{game}"')
        daemon, printed = start_served(Path(name), "serve", "daemon.toml", "--bind=tcp://127.0.0.1:*", referee=referee)
        with daemon:
            try:
                swarm.connect(printed["ZeroMQ"])
                swarm.play(1)
                swarm.delays.clear()
                yield daemon.pid, swarm
            finally:
                daemon.terminate()


def moves_made(metrics: str) -> float:
    with build_opener(ProxyHandler({})).open(metrics) as page:
        families = text_string_to_metric_families(page.read().decode())
    return next(family.samples[0].value for family in families if family.name == "referee_moves")


def move_cost(game: str, referee: list[str] = REFEREE) -> float:
    """CPU seconds for a bot's move. What a game costs, its moves of chance included, is spread over those."""
    with playing(game, BOTS, referee) as (pid, swarm):
        moves, start = swarm.moves, cpu_seconds(pid)
        swarm.play(SECONDS)
        return (cpu_seconds(pid) - start) / (swarm.moves - moves)


def delays(game: str) -> list[float]:
    """Seconds from each reply to the next `genmove`, in one game at a time. The first of a game counts too."""
    with playing(game, 2) as (_, swarm):
        swarm.play(SECONDS)
        return swarm.delays
