"""The referee's CPU for a move in `referee match`, against a bare pipe echo: python -m benchmarks.move_cost

Two random bots play on pipes: either told the moves with `play`, or sent `set_legal_moves`. Validation, the hash chain,
seals, the ledger and fsync are all on, and the cost of each game is spread over its moves. Start-up is left out.
With --memory it prints the referee's memory over many games instead.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.swarm import REFEREE, cpu_seconds, memory_mb
from referee.games import game_names

INSTANT = [sys.executable, "-P", str(Path(__file__).with_name("instant_bot.py"))]
BOTS = {kind: shlex.join([*INSTANT, kind]) for kind in ("play", "set_legal_moves")}
ECHO = "import os\nwhile data := os.read(0, 65536): os.write(1, data)"


def echo_cost(rounds: int = 30_000) -> float:
    """Our CPU seconds to write a line to a child and read it back."""
    with subprocess.Popen([sys.executable, "-S", "-c", ECHO], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        sink, source, start = child.stdin.fileno(), child.stdout.fileno(), time.process_time()
        for _ in range(rounds):
            os.write(sink, b"12 genmove 1\n")
            os.read(source, 65536)
        return (time.process_time() - start) / rounds


def games_of(game: str, bot: str) -> Iterator[tuple[int, int]]:
    """The referee's process id and the number of moves, as each game ends, until the caller has had enough."""
    command = [*REFEREE, "match", game, bot, bot, "--games", "1000000", "--json", "--key-file", "key"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*command, "--log-dir", "logs"], cwd=folder, stdout=subprocess.PIPE) as process,
    ):
        assert process.stdout
        try:
            for played in map(json.loads, process.stdout):
                assert not played["forfeits"], played
                yield process.pid, played["moves"]
        finally:
            process.terminate()
            process.communicate()


def move_cost(game: str, bot: str, least: int) -> tuple[float, float]:
    """CPU seconds for a move, and moves in a game, over at least `least` moves."""
    with closing(games_of(game, bot)) as games:
        pid, _ = next(games)
        start, lengths, total = cpu_seconds(pid), [], 0
        while total < least:
            lengths.append(next(games)[1])
            total += lengths[-1]
        return (cpu_seconds(pid) - start) / total, statistics.mean(lengths)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=15_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--memory", type=int, metavar="GAMES")
    options = parser.parse_args()
    if options.memory:
        with closing(games_of("arktia", BOTS["set_legal_moves"])) as games:
            for number, (pid, _) in zip(range(1, options.memory + 1), games, strict=False):
                if number % (options.memory // 10) == 0:
                    print(f"game {number:7,}: {memory_mb(pid):.1f} MB", flush=True)
        return
    for game in game_names():
        for label, bot in BOTS.items():
            runs = [(*move_cost(game, bot, options.moves), echo_cost()) for _ in range(options.runs)]
            cost, length, echo = map(statistics.median, zip(*runs, strict=True))
            ratio = statistics.median(cost / echo for cost, _, echo in runs)
            figures = f"{cost * 1e6:6.1f} us a move, echo {echo * 1e6:4.1f} us: {ratio:4.1f} times"
            print(f"{game:18}{label:17}{length:5.0f} moves a game,{figures}", flush=True)


if __name__ == "__main__":
    main()
