"""This install's CPU time over that of another, such as a release: python -m benchmarks.releases OTHER/bin/python

The two run at the same time on one core, with their bots. The system interleaves them finely, so a change in the
machine's speed meets both alike. It needs Linux and a C compiler.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from benchmarks import daemon_cost
from benchmarks.peers import bots
from benchmarks.peers.managers import Referee, measure
from benchmarks.swarm import REFEREE
from referee.games import game_names

PLAYOUTS = """
import random, sys, time
from referee.games import new_game

def playout():
    game, plies = new_game(sys.argv[1]), 0
    while plies < 300 and (legal := game.legal_moves()):
        game.play(rng.choice(legal))
        plies += 1
    return plies

rng = random.Random(1)
playout()
plies, start = 0, time.process_time()
while (spent := time.process_time() - start) < 0.5:
    plies += playout()
print(spent / plies)
"""


def referee_of(python: str) -> list[str]:
    return [python, *REFEREE[1:]]


def playout_cost(game: str, python: str) -> float:
    return float(subprocess.check_output([python, "-P", "-c", PLAYOUTS, game]))


def match_cost(bot: Path, game: str, python: str) -> float:
    return measure(Referee(game, referee_of(python), bot), jobs=1, seconds=3).own


def daemon_move_cost(game: str, python: str) -> float:
    return daemon_cost.move_cost(game, referee_of(python))


def ratios(cost: Callable[[str], float], other: str, rounds: int) -> list[float]:
    """The two take turns to start first."""
    pythons, found = [sys.executable, other], []
    with ProcessPoolExecutor(2) as pool:
        for step in islice(cycle((1, -1)), rounds):
            ours, theirs = list(pool.map(cost, pythons[::step]))[::step]
            found.append(ours / theirs)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=os.path.abspath, metavar="PYTHON", help="the interpreter of the other install")
    parser.add_argument("--game", action="append", choices=game_names(), help="by default all")
    parser.add_argument("--of", action="append", choices=["playouts", "match", "daemon"], help="by default all")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    for python in (sys.executable, options.other):
        subprocess.run([*referee_of(python), "--version"], check=True)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    games = options.game or game_names()
    print(f"\n| median and range | {' | '.join(games)} |\n|---{'|---' * len(games)}|")
    with tempfile.TemporaryDirectory() as scratch:
        bot = bots.build("instant_bot", Path(scratch))
        costs = {"playouts": playout_cost, "match": partial(match_cost, bot), "daemon": daemon_move_cost}
        for name in options.of or costs:
            found = [ratios(partial(costs[name], game), options.other, options.rounds) for game in games]
            cells = [f"{median(each):.2f} ({min(each):.2f}-{max(each):.2f})" for each in found]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
