"""What the tests of every game share."""

import gzip
import json
import re
from pathlib import Path

import pytest

from referee.games import IllegalMove, load_position

VECTORS = Path(__file__).parent / "vectors"
MANUAL = Path(__file__).parents[2] / "docs" / "games"


def vectors(name):
    with gzip.open(VECTORS / f"{name}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def perft_counts():
    lines = [line.split(": ") for line in (VECTORS / "perft.txt").read_text().splitlines() if line[0] != "#"]
    return [(setup, [int(count) for count in counts.split()]) for setup, counts in lines]


def documented_codes(name):
    """The refusal codes in the table of the game's manual page."""
    section = (MANUAL / f"{name}.md").read_text().split("## Refusal codes")[1].split("\n## ")[0]
    return set(re.findall(r"^\| `([a-z-]+)`", section, re.MULTILINE))


def played(game, *moves):
    """A copy of `game` after `moves`, each of which must be both listed and accepted."""
    game = game.copy()
    for move in moves:
        assert move in game.legal_moves()
        game.check(move)
        game.play(move)
    assert load_position(game.position()).position() == game.position()
    return game


def refused(game, move):
    """The code with which `move` is refused. It must be unlisted, documented, and leave the game as it was."""
    before = game.position()
    assert move not in game.legal_moves()
    with pytest.raises(IllegalMove) as refusal:
        game.play(move)
    assert game.position() == before
    assert refusal.value.code in documented_codes(game.name)
    return refusal.value.code
