"""Games and output folders made without bots, and the forger's tools."""

import random
from pathlib import Path

from referee.games import new_game
from referee.match.terms import Clock
from referee.records.archive import Archive
from referee.records.audit import audit
from referee.records.checkpoint import Checkpoint
from referee.records.entries import Folder, read_opening
from referee.records.keys import SigningKey
from referee.records.merkle import Tree

FIXTURE = Path(__file__).parent / "format-1"
KEY = SigningKey(bytes(range(32)))
OTHER_KEY = SigningKey(bytes(range(1, 33)))
CLOCK = Clock(total=10_000_000, increment=1000, move=2_000_000)


def create(archive, setup="arktia", **terms):
    game = new_game(setup)
    names = [f"bot{seat}" for seat in range(1, game.players + 1)]
    return archive.create(game, names, [CLOCK] * game.players, **{"max_moves": 6, **terms})


def play(contest, moves=10**6):
    """Random moves, to the end of the game unless `moves` stops them."""
    choose = random.Random(1).choice
    if not contest.begun:
        contest.begin(["c0ffee"] * contest.game.players)
    while moves and not contest.result:
        contest.move(choose(contest.game.legal_moves()), 1500)
        moves -= 1
    return contest


def add_game(archive, setup="arktia", **terms):
    contest = create(archive, setup, **terms)
    archive.start(contest)
    archive.finish(play(contest))
    (stored,) = archive.commit()
    return stored


def fill(root, games, setup="arktia", **terms):
    """Add games to an output folder, as one run would."""
    archive = Archive(root, KEY)
    try:
        return [add_game(archive, setup, **terms) for _ in range(games)]
    finally:
        archive.close(clean=True)


def leaves_of(root):
    return Folder(root).ledger.read_bytes().splitlines()


def write_leaves(root, leaves, key=None):
    """Replace the ledger, and sign it again if there is a key."""
    Folder(root).ledger.write_bytes(b"".join(leaf + b"\n" for leaf in leaves))
    if key:
        tree = Tree()
        tree.extend(leaves)
        head = Checkpoint.sign(read_opening(leaves[0])[0], tree.size, tree.root(), key)
        Folder(root).checkpoint.write_bytes(head.note.encode())


def verified(root, heads=()):
    """The findings of an audit that must pass."""
    findings = audit(Folder(root), KEY.verifier, {f"head {n}": head for n, head in enumerate(heads)})
    assert findings.failures == []
    return findings


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.rglob("*") if path.is_file()}
