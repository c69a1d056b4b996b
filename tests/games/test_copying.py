"""Compiled games go through the standard library's ways of copying as uncompiled ones do."""

import copy
import pickle
import random

import pytest

from referee.games import new_game


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
@pytest.mark.parametrize("setup", ["arktia players=3", "iceberg", "moscow-ice players=6", "snowman-meltdown"])
def test_a_duplicate_is_equal_and_independent(setup, duplicate):
    game, rng = new_game(setup), random.Random(1)
    for _ in range(20):
        before, twin, move = game.position(), duplicate(game), rng.choice(game.legal_moves())
        assert (type(twin), twin.legal_moves()) == (type(game), game.legal_moves())
        twin.play(move)
        assert game.position() == before
        game.play(move)
        assert game.position() == twin.position()
