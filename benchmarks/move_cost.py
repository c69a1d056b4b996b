"""The referee's CPU for a move in `referee match`, against a bare pipe echo: python -m benchmarks.move_cost

Validation, the hash chain, seals, the ledger and fsync are all on. Start-up is left out, by measuring from the first
game's end to the last but one's. With --memory it prints the referee's memory over many games instead.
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
from pathlib import Path

from benchmarks.swarm import REFEREE, cpu_seconds, memory_mb
from referee.games import game_names
from referee.records.record import verify_file

BOT = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("instant_bot.py"))])
ECHO = "import os\nwhile data := os.read(0, 65536): os.write(1, data)"


def echo_cost(rounds: int = 20_000) -> float:
    """Our CPU seconds to write a line to a child and read it back."""
    with subprocess.Popen([sys.executable, "-S", "-c", ECHO], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdin and child.stdout
        sink, source, start = child.stdin.fileno(), child.stdout.fileno(), time.process_time()
        for _ in range(rounds):
            os.write(sink, b"12 genmove 1\n")
            os.read(source, 65536)
        return (time.process_time() - start) / rounds


def games_of(folder: Path, *arguments: str) -> Iterator[tuple[int, dict]]:
    """The referee's process id, and each game as it ends."""
    command = [*REFEREE, "match", *arguments, "--json", "--key-file", "key", "--log-dir", "logs", "--max-moves", "300"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout
        for game in map(json.loads, process.stdout):
            assert not game["forfeits"], game
            yield process.pid, game
    assert process.returncode == 0


def move_cost(folder: Path, game: str, bot: str, games: int) -> float:
    samples = [
        (cpu_seconds(pid), played["moves"]) for pid, played in games_of(folder, game, bot, bot, "--games", str(games))
    ]
    return (samples[-2][0] - samples[0][0]) / sum(moves for _, moves in samples[1:-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--memory", type=int, metavar="GAMES")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.memory:
            for number, (pid, _) in enumerate(
                games_of(folder, "arktia", BOT, BOT, "--games", str(options.memory + 20)), 1
            ):
                if number % (options.memory // 10) == 0:
                    print(f"game {number:7,}: {memory_mb(pid):.1f} MB")
            return
        for game in game_names():
            for label, bot, moves in bots_for(folder, game):
                pairs = [
                    (move_cost(folder, game, bot, options.moves // moves + 3), echo_cost()) for _ in range(options.runs)
                ]
                cost, echo = (statistics.median(column) for column in zip(*pairs, strict=True))
                ratio = statistics.median(cost / echo for cost, echo in pairs)
                print(
                    f"{game:18}{label:17}{cost * 1e6:6.1f} us, echo {echo * 1e6:4.1f} us: {ratio:4.1f} times",
                    flush=True,
                )


def bots_for(folder: Path, game: str) -> list[tuple[str, str, int]]:
    """A bot that is told moves and replays a game between greedy bots, and one that takes the legal moves."""
    ((_, played),) = games_of(folder, game, "greedy", "greedy", "--seed", "1")
    events = verify_file(folder / played["record"]).contest.events
    (folder / "script").write_text(" ".join(event["move"] for event in events if "move" in event))
    return [("play", f"{BOT} script", played["moves"]), ("set_legal_moves", BOT, played["moves"])]


if __name__ == "__main__":
    main()
