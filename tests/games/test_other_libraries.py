"""Compiled games work with pickle, copy and numpy as uncompiled ones do."""

import copy
import pickle
import random

import numpy as np
import pytest

from referee.games import game_names, new_game
from referee.games.game import rank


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


def test_moves_and_merits_may_come_from_numpy():
    assert rank(list(np.array([0.5, 2.0, 0.5]))) == [2, 1, 2]
    for name in game_names():
        game = new_game(name)
        move = np.array(game.legal_moves())[0]
        assert game.play(move) == move
