"""The daemon under load on loopback, with ZeroMQ bots in one other process: python -m benchmarks.daemon"""

import argparse
import resource
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.swarm import Swarm, cpu_seconds, memory_mb, start_daemon
from referee.records.entries import Folder
from referee.records.results import ResultReader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--games", type=int, default=20_000, help="stop after this many")
    parser.add_argument("--seconds", type=float, default=600, help="or after this long")
    parser.add_argument("--think", type=float, default=0, help="a bot's mean seconds for a move")
    parser.add_argument("--game", default="arktia")
    parser.add_argument("--clock", default="10+0.1")
    parser.add_argument("--max-moves", type=int, default=2000)
    options = parser.parse_args()
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with tempfile.TemporaryDirectory() as name:
        root, swarm = Path(name), Swarm(options.bots, options.think)
        settings = f'clock = "{options.clock}"\nmax_moves = {options.max_moves}\n[[games]]\ngame = "{options.game}"'
        (root / "daemon.toml").write_text(settings)
        daemon, endpoint = start_daemon(root)
        with daemon:
            try:
                swarm.connect(endpoint)
                swarm.play(2)
                swarm.delays.clear()
                start, moves, cpu = time.monotonic(), swarm.moves, cpu_seconds(daemon.pid)
                memory, at_once = {}, 0
                while swarm.results // 2 < options.games and time.monotonic() < start + options.seconds:
                    swarm.play(0.5)
                    memory[swarm.results // 2] = memory_mb(daemon.pid)
                    at_once = max(at_once, len(list((root / "results/live").glob("*.live"))))
                seconds, moves, cpu = time.monotonic() - start, swarm.moves - moves, cpu_seconds(daemon.pid) - cpu
                peak = memory_mb(daemon.pid, "VmHWM")
            finally:
                stopping = time.monotonic()
                daemon.terminate()
        stopped = time.monotonic() - stopping
        swarm.close()
        games = [result.entry for result in ResultReader(Folder(root / "results")).read()]
    cuts = statistics.quantiles(swarm.delays, n=100)
    samples = list(memory.items())
    print(f"{options.bots} bots, up to {at_once} games at once, {swarm.results // 2} games in {seconds:.0f} s")
    print(f"{moves / seconds:,.0f} moves a second; the daemon's CPU for a move: {cpu / moves * 1e6:.0f} us")
    print(f"from a reply to the next genmove: median {cuts[49] * 1e3:.2f} ms, 99th percentile {cuts[98] * 1e3:.2f} ms")
    print("forfeits:", dict(Counter(forfeit["kind"] for game in games for forfeit in game["forfeits"])) or "none")
    shown = dict(samples[len(samples) * quarter // 4 - 1] for quarter in range(1, 5))
    print(f"memory: peak {peak:.0f} MB;", ", ".join(f"{mb:.1f} MB at game {game}" for game, mb in shown.items()))
    print(f"stopped {stopped:.1f} s after SIGTERM")


if __name__ == "__main__":
    main()
