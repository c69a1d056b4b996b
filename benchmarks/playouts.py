"""Random playouts through the Python API, beside two other libraries' in the same run: python -m benchmarks.playouts"""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import chess
import pyspiel

from referee.games import game_names, new_game

MAX_PLIES = 300
CHESS = "python-chess"
OPEN_SPIEL = "OpenSpiel"


class Speed(NamedTuple):
    """Medians over the runs. A ratio is taken within each run, so that a change in the machine's load cancels."""

    plies_a_second: float
    times_chess: float
    times_open_spiel: float


def play_chess(rng: random.Random) -> int:
    board, plies = chess.Board(), 0
    while plies < MAX_PLIES and (legal := list(board.legal_moves)):
        board.push(rng.choice(legal))
        plies += 1
    return plies


def play_open_spiel(game: pyspiel.Game, rng: random.Random) -> int:
    state, plies = game.new_initial_state(), 0
    while plies < MAX_PLIES and (legal := state.legal_actions()):
        state.apply_action(rng.choice(legal))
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


def measure(seconds: float = 0.5, runs: int = 5) -> dict[str, Speed]:
    """The speeds of `CHESS`, of `OPEN_SPIEL` at Chinese checkers for two, and of each of our games by its name."""
    checkers = pyspiel.load_game("chinese_checkers", {"players": 2})
    playouts = {CHESS: play_chess, OPEN_SPIEL: partial(play_open_spiel, checkers)}
    playouts |= {name: partial(play_ours, name) for name in game_names()}
    for playout in playouts.values():
        # The first game imports its rules and builds its tables.
        playout(random.Random(0))
    rates = [{name: plies_a_second(playout, seconds) for name, playout in playouts.items()} for _ in range(runs)]
    return {
        name: Speed(
            statistics.median(run[name] for run in rates),
            statistics.median(run[name] / run[CHESS] for run in rates),
            statistics.median(run[name] / run[OPEN_SPIEL] for run in rates),
        )
        for name in playouts
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    for name, speed in measure(options.seconds, options.runs).items():
        print(
            f"{name:18}{speed.plies_a_second:10,.0f} plies a second {speed.times_chess:6.1f} times {CHESS} "
            f"{speed.times_open_spiel:6.2f} times {OPEN_SPIEL}"
        )


if __name__ == "__main__":
    main()
