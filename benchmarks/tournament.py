"""Runs one long tournament of very short games, and measures the coordinator and the standings.

    python -m benchmarks.tournament [--games 10000] [--seats 2] [--jobs 4]

Times are the CPU's, of the one process, so that a busy machine changes them little. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REFEREE = [sys.executable, "-P", "-m", "referee"]
BOTS = 30
BOT = """
import random, sys
for line in sys.stdin:
    number, name, *words = line.split()
    if name == "set_legal_moves":
        legal = words
    answer = random.choice(legal) if name == "genmove" else "set_legal_moves\\ngenmove" * (name == "list_commands")
    print(f"={number} {answer}\\n", flush=True)
"""


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def finish(process, title, began):
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{title} exited with status {process.returncode}")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - began
    print(f"{title}: {wall:.1f} s, CPU {cpu:.1f} s with its children, peak {usage.ru_maxrss / 1024:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--seats", type=int, default=2, choices=(2, 3, 4, 6))
    parser.add_argument("--jobs", type=int, default=4)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("bot.py").write_text(BOT)
        lines = [
            'game = "moscow-ice"',
            f"games_per_bot = {-(-arguments.games * arguments.seats // BOTS)}",
            f"max_moves = {arguments.seats}",
            f"options.players = {arguments.seats}",
            *(f"bots.bot{number}.command = {json.dumps([sys.executable, '-S', 'bot.py'])}" for number in range(BOTS)),
        ]
        Path("cup.toml").write_text("\n".join(lines))
        play = [*REFEREE, "tournament", "cup.toml", "--out", "out", "--key-file", "key", "--log-dir", "logs"]
        play += ["--jobs", str(arguments.jobs), "--json"]
        began, tenth = time.monotonic(), max(1, arguments.games // 10)
        process = subprocess.Popen(play, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        for number, _ in enumerate(process.stdout):
            if number == 0:
                before = cpu_seconds(process.pid)
            elif (number + 1) % tenth == 0:
                now = cpu_seconds(process.pid)
                print(f"up to game {number + 1:>9,}: {(now - before) / tenth * 1e3:.2f} ms of CPU a game", flush=True)
                before = now
        finish(process, f"{number + 1:,} games", began)
        for title, command in [("resuming", play), ("standings", [*REFEREE, "standings", "out"])]:
            began = time.monotonic()
            finish(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), title, began)
        os.chdir("/")


if __name__ == "__main__":
    main()
