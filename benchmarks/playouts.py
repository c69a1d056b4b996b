"""Random playouts through the Python API, beside python-chess's in the same run: python -m benchmarks.playouts"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import chess

from referee.games import game_names, new_game

MAX_PLIES = 300


def play_chess(rng: random.Random) -> int:
    board, plies = chess.Board(), 0
    while plies < MAX_PLIES and (legal := list(board.legal_moves)):
        board.push(rng.choice(legal))
        plies += 1
    return plies


def play_ours(name: str, rng: random.Random) -> int:
    game, plies = new_game(name), 0
    while plies < MAX_PLIES and (legal := game.legal_moves()):
        game.play(rng.choice(legal))
        plies += 1
    return plies


def plies_a_second(playout: Callable[[random.Random], int], seconds: float) -> float:
    rng, plies, start = random.Random(1), 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        plies += playout(rng)
    return plies / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    playouts = {"python-chess": play_chess} | {name: partial(play_ours, name) for name in game_names()}
    runs = [{name: plies_a_second(p, options.seconds) for name, p in playouts.items()} for _ in range(options.runs)]
    for name in playouts:
        rate = statistics.median(run[name] for run in runs)
        ratio = statistics.median(run[name] / run["python-chess"] for run in runs)
        print(f"{name:18}{rate:10,.0f} plies a second {ratio:6.1f} times python-chess")


if __name__ == "__main__":
    main()
