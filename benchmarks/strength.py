"""How often `mcts` beats `greedy`, and `greedy` beats `random`, in two-player games of `referee match`.

    python -m benchmarks.strength [--games 100] [--move-time 0.1] [--game NAME]... [--by-work]

A draw counts a half. On a busy machine the clock cuts the search short, and the figures say how often. `--by-work`
takes the machine out of it: `mcts` does the work that it plans for the move time, however long that takes.
"""

import argparse
import json
import math
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bots import Decision, mcts, run_engine_bot
from bots.pacing import Lookout, Pace
from referee.games import game_names

REFEREE = [sys.executable, "-P", "-m", "referee"]


class Unhurried(Decision):
    def elapsed(self):
        return 0.0


def play_by_work(move_time, log):
    """Be `mcts` on a clock that never runs out, and note the CPU time of each search."""
    pace = Pace()

    def choose(game, decision):
        nonlocal pace
        if decision.number == 1:
            pace = Pace()
        budget, started = pace.budget(move_time, move_time, 0.0), time.thread_time()
        move = mcts.choose(game, Unhurried(rng=decision.rng, number=decision.number, budget=budget), Lookout())
        with open(log, "a") as file:
            print(time.thread_time() - started, budget, file=file)
        return move

    run_engine_bot(choose, name="mcts")


def play(game, bots, games, options, folder):
    places = ["--out", folder / "results", "--key-file", folder / "key", "--log-dir", folder / "logs"]
    command = [*REFEREE, "match", game, *bots, "--games", str(games), "--json", *options, *places]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def describe(name, results):
    """The score, with Wilson's 95% interval."""
    places = [(result["places"], result["seats"].index(name)) for result in results]
    wins = sum(both[own] < both[1 - own] for both, own in places)
    draws = sum(both[0] == both[1] for both, _ in places)
    count, z = len(results), 1.96
    share = (wins + draws / 2) / count
    middle = (share + z * z / (2 * count)) / (1 + z * z / count)
    half = z * math.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2) / (1 + z * z / count)
    forfeits = sum(len(result["forfeits"]) for result in results)
    limited = sum(result["ending"] == "move-limit" for result in results)
    return (
        f"{share:6.1%} ({abs(middle - half):.0%} to {middle + half:.0%})  +{wins} ={draws} -{count - wins - draws}, "
        f"{forfeits} forfeits, {limited} at the move limit"
    )


def measure(game, arguments, folder):
    seed = ["--seed", arguments.seed]
    if arguments.by_work:
        log = folder / f"{game}.cpu"
        bot = shlex.join([sys.executable, __file__, "--move-time", str(arguments.move_time), "--be-mcts", str(log)])
        results = play(game, [f"mcts={bot}", "greedy"], arguments.games, seed, folder)
        times = [tuple(map(float, line.split())) for line in log.read_text().splitlines()]
        mean, over = sum(cpu for cpu, _ in times) / len(times), sum(cpu > budget for cpu, budget in times)
        note = f"{mean * 1000:.0f} ms of CPU a move, {over / len(times):.1%} over their budget"
    else:
        clock = ["--move-time", str(arguments.move_time)]
        results = play(game, ["mcts", "greedy"], arguments.games, seed + clock, folder)
        cut = sum(Path(result["record"]).read_bytes().count(mcts.CUT_SHORT.encode()) for result in results)
        note = f"{cut / len(results):.1f} searches a game cut short"
    print(f"{game:18} mcts v greedy    {describe('mcts', results)}; {note}", flush=True)
    results = play(game, ["greedy", "random"], arguments.games, seed, folder)
    print(f"{game:18} greedy v random  {describe('greedy', results)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--move-time", type=float, default=0.1)
    parser.add_argument("--game", action="append", choices=game_names())
    parser.add_argument("--seed", default="strength")
    parser.add_argument("--by-work", action="store_true")
    parser.add_argument("--be-mcts", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.be_mcts:
        return play_by_work(arguments.move_time, arguments.be_mcts)
    with tempfile.TemporaryDirectory() as folder:
        for game in arguments.game or game_names():
            measure(game, arguments, Path(folder))
    return None


if __name__ == "__main__":
    main()
