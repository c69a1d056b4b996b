"""The daemon's CPU for a move with instant bots that sign, beside that with bots that do not.

The signing bots ask for all that `connect` does, so each game's extra checkpoint, proofs and records count too.
"""

import json
import random
import statistics
import sys
import tempfile
import time
import timeit
from contextlib import ExitStack
from pathlib import Path

import zmq

from benchmarks.daemon_cost import moves_made
from benchmarks.swarm import cpu_seconds, start_served
from referee.match.statements import (
    answer_statement,
    entropy_commitment,
    first_hash,
    is_signed,
    join_statement,
    next_hash,
    terms_digest,
    view_statement,
)
from referee.records.checkpoint import Receipt
from referee.records.keys import SigningKey

GAMES = ("moscow-ice", "iceberg", "snowman-meltdown", "arktia")
COMMANDS = "new_game set_seat play set_legal_moves genmove game_over receipt"
SIGNING = "terms reveal all_entropy lacking checkpoint game_record"
BOTS = 64
SECONDS = 3.0
ROUNDS = 3


class Bot:
    """It checks nothing and stores nothing, so as to keep the daemon as busy as the bots of the other benchmarks do."""

    def __init__(self, socket: zmq.Socket[bytes], name: str, *, signs: bool) -> None:
        self._socket, self._rng = socket, random.Random(name)
        self._key = SigningKey(self._rng.randbytes(32)) if signs else None
        self._seat, self._terms, self._entropy, self._so_far = 0, "", "", b""
        self._legal: list[str] = []
        self._lacks: list[str] = []
        self._held = 1
        proof = ""
        if self._key:
            _, _, origin, challenge, _ = self._ask(f"challenge {name}").split()
            proof = (
                f" key={self._key.verifier.public.hex()} proof={self._sign(join_statement(origin, name, challenge))}"
            )
        self._ask(f"join {name}{proof}")

    def answer(self) -> None:
        commands = map(str.split, self._socket.recv().decode().splitlines())
        self._socket.send("".join(f"={n} {self._reply(*words)}\n\n" for n, *words in commands).encode())

    def _ask(self, command: str) -> str:
        self._socket.send(command.encode())
        return self._socket.recv().decode()

    def _sign(self, statement: bytes) -> str:
        return self._key.sign(statement).hex()

    def _reply(self, name: str, *words: str) -> str:
        if name == "list_commands":
            return "\n".join(f"{COMMANDS} {SIGNING if self._key else 'entropy'}".split())
        if name == "set_legal_moves":
            self._legal = list(words)
        elif name == "set_seat":
            self._seat = int(words[0])
        elif name == "genmove":
            move = self._rng.choice(self._legal)
            return self._signed(move) if self._key else move
        elif self._key:
            return self._reply_as_signer(name, words)
        return ""

    def _signed(self, move: str) -> str:
        statement = answer_statement(self._so_far, self._seat, 0, move)
        self._so_far = next_hash(self._so_far, self._seat, move)
        return f"{self._sign(statement)} 0 {move}"

    def _reply_as_signer(self, name: str, words: tuple[str, ...]) -> str:
        if name == "play":
            self._so_far = next_hash(self._so_far, 0 if words[0] == "chance" else int(words[0]), words[1])
        elif name == "terms":
            start = Receipt.parse(words[0])
            header = json.loads(start.leaf)["header"]
            self._terms, self._entropy = terms_digest(header), self._rng.randbytes(32).hex()
            sizes = (self._held, start.checkpoint.size)
            self._lacks = [*(f"checkpoint {size}" for size in sizes), f"game_record {header['id']} {start.index} 0"]
            return entropy_commitment(self._terms, self._seat, self._entropy)
        elif name == "reveal":
            return f"{self._entropy} {self._sign(view_statement(self._terms, self._seat, words))}"
        elif name == "all_entropy":
            self._so_far = first_hash(self._terms, words)
        elif name == "receipt":
            self._held = Receipt.parse(words[0]).checkpoint.size
            self._lacks.append(f"checkpoint {self._held}")
        elif name == "lacking":
            lacks, self._lacks = self._lacks, []
            return "\n".join(lacks)
        return ""


def move_cost(game: str, *, signs: bool) -> float:
    """CPU seconds for a move. Each game's cost is spread over its moves."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "daemon.toml").write_text(f'metrics = "127.0.0.1:0"\n[[games]]\ngame = "{game}"')
        daemon, printed = start_served(folder, "serve", "daemon.toml", "--bind=tcp://127.0.0.1:*")
        stack.enter_context(daemon)
        stack.callback(daemon.terminate)
        endpoint, metrics = printed["ZeroMQ"], printed["metrics"]
        context, poller, bots = zmq.Context(), zmq.Poller(), {}
        stack.callback(context.destroy, 0)
        for number in range(BOTS):
            socket = context.socket(zmq.DEALER)
            socket.connect(endpoint)
            bots[socket] = Bot(socket, f"bot{number}", signs=signs)
            poller.register(socket, zmq.POLLIN)

        def play(seconds: float) -> None:
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                for socket, _ in poller.poll(100):
                    bots[socket].answer()

        play(1)
        moves, start = moves_made(metrics), cpu_seconds(daemon.pid)
        play(SECONDS)
        cost = (cpu_seconds(daemon.pid) - start) / (moves_made(metrics) - moves)
        assert '"forfeit"' not in (folder / "daemon.log").read_text()
        return cost


def check_cost() -> float:
    key = SigningKey(bytes(32))
    arguments = key.verifier.public.hex(), bytes(80), key.sign(bytes(80)).hex()
    return min(timeit.repeat(lambda: is_signed(*arguments), number=200, repeat=5)) / 200


def main(games: list[str]) -> None:
    print(f"one Ed25519 check: {check_cost() * 1e6:.0f} µs")
    for game in games or GAMES:
        pairs = [(move_cost(game, signs=False), move_cost(game, signs=True)) for _ in range(ROUNDS)]
        unsigned, signed = (statistics.median(costs) * 1e6 for costs in zip(*pairs, strict=True))
        print(f"{game}: {unsigned:.0f} µs unsigned, {signed:.0f} signed, {signed - unsigned:.0f} more", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
