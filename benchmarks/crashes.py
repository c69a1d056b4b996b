"""Kill the daemon at random moments under load, and check what it promised: python -m benchmarks.crashes

It fails if a game that a bot got a receipt for is lost, a game is counted twice, two signed heads disagree, a bot is
blamed, or the folder does not verify.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.swarm import Swarm, start_daemon
from referee.records.audit import audit
from referee.records.checkpoint import Receipt
from referee.records.entries import Folder
from referee.records.ledger import read_checkpoint
from referee.records.results import ResultReader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--bots", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root, rng, swarm = Path(name), random.Random(1), Swarm(options.bots)
        (root / "daemon.toml").write_text("max_moves = 30\n")
        folder, heads, carried = Folder(root / "results"), {}, set()
        swarm.receipts = set()
        for kill in range(options.kills + 1):
            daemon, endpoint = start_daemon(root)
            with daemon:
                try:
                    swarm.connect(endpoint)
                    moves = swarm.moves
                    # Every fifth kill may fall in the middle of joining and resuming.
                    for _ in range(6000 if kill % 5 != 2 else 0):
                        if swarm.moves < moves + 20 * options.bots:
                            swarm.play(0.01)
                    swarm.play(rng.uniform(0, 0.3))
                finally:
                    daemon.kill() if kill < options.kills else daemon.terminate()
            swarm.play(0.02)
            heads[f"the checkpoint at kill {kill}"] = read_checkpoint(folder)
            carried |= {path.stem for path in folder.live.glob("*.live")}
            if kill % 10 == 0 and (failures := audit(folder).failures):
                sys.exit(f"after kill {kill}: {failures[0]}")
        swarm.close()
        receipts = [Receipt.parse(token.decode()) for token in swarm.receipts]
        findings = audit(folder, None, heads | {f"receipt {n}": r.checkpoint for n, r in enumerate(receipts)})
        games = [result.entry for result in ResultReader(folder).read()]
    endings = {game["id"]: game["ending"] for game in games}
    reported = {(entry := json.loads(receipt.leaf))["id"]: entry["ending"] for receipt in receipts}
    problems = {
        "verify fails": findings.failures + findings.unfinished,
        "lost": reported.items() - endings.items(),
        "counted twice": len(games) - len(endings),
        "bots blamed": [game["id"] for game in games if game["forfeits"]],
        "nothing was played": not reported,
    }
    went_on = sum(endings.get(game, "aborted") != "aborted" for game in carried)
    print(f"{options.kills} kills, {len(games)} games {dict(Counter(endings.values()))}, {len(reported)} with receipts")
    print(f"{went_on} of {len(carried)} interrupted games were finished after a restart")
    print(f"{len({(r.checkpoint.size, r.checkpoint.root) for r in receipts})} distinct heads were checked")
    if found := {what: cases for what, cases in problems.items() if cases}:
        sys.exit(f"FAILED: {found}")
    print("nothing lost, nothing counted twice, no heads disagree, no bot blamed")


if __name__ == "__main__":
    main()
