"""How long it takes to open a large ledger, and to prove one game in it: python -m benchmarks.ledger [--games N]

The entries are synthetic: those of one real game of Arktia, repeated under new ids. There are no record files, which
neither opening nor proving reads. Each figure is the median wall time, with the ledger in the page cache.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from referee.games import new_game
from referee.match.terms import DEFAULT_CLOCK
from referee.records import entries
from referee.records.archive import Archive
from referee.records.entries import Folder
from referee.records.keys import SigningKey
from referee.records.ledger import Ledger
from referee.records.proofs import prove_game


def build(folder: Folder, key: SigningKey, games: int, old_head: Path) -> str:
    """Returns the id of the one real game, which is the first."""
    archive = Archive(folder.root, key)
    contest = archive.create(new_game("arktia"), ["alice", "bob"], [DEFAULT_CLOCK] * 2)
    archive.start(contest)
    contest.begin(["", ""])
    while not contest.result:
        contest.move(contest.game.legal_moves()[0], 1000)
    archive.finish(contest)
    (stored,) = archive.commit()
    archive.close(clean=False)
    old_head.write_bytes(folder.checkpoint.read_bytes())
    record = entries.decode(stored.receipt.leaf)
    ledger = Ledger(folder, key, lambda _: False)
    for number in range(1, games):
        fresh = {"id": f"{contest.terms.id[:16]}{number:016x}"}
        ledger.append(entries.start_entry(contest.events[0] | fresh))
        ledger.append(record | fresh)
        if number % 10_000 == 0:
            ledger.sync()
            ledger.prune()
    ledger.sign()
    ledger.close()
    return contest.terms.id


def report(label: str, repeats: int, work: Callable[[], object]) -> None:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"{label:<46}{statistics.median(times):6.2f} s   (best {min(times):.2f}, worst {max(times):.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, key, old_head = Folder(Path(scratch, "out")), SigningKey(os.urandom(32)), Path(scratch, "old")
        game_id = build(folder, key, arguments.games, old_head)

        def prove(*words: object) -> None:
            command = [sys.executable, "-P", "-m", "referee", "prove", str(folder.root), *map(str, words)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

        print(f"{arguments.games:,} synthetic games, in a ledger of {folder.ledger.stat().st_size / 1e6:.0f} MB")
        report("open for writing", arguments.repeats, lambda: Archive(folder.root, key).close(clean=False))
        report("one receipt", arguments.repeats, lambda: prove_game(folder, game_id))
        report("`referee prove DIR ID`, the whole process", arguments.repeats, lambda: prove(game_id))
        report("`referee prove DIR --since`, the whole process", arguments.repeats, lambda: prove("--since", old_head))


if __name__ == "__main__":
    main()
