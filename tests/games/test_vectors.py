import pytest

from referee.games import load_position, new_game
from referee.games.game import seat_name
from referee.scratch import perft_steps
from tests.games.support import perft_counts, vectors


@pytest.mark.parametrize("name", ["arktia", "iceberg", "moscow-ice", "snowman-meltdown"])
def test_every_vector_agrees_and_every_position_on_the_way_round_trips(name):
    games = vectors(name)
    assert games
    for vector in games:
        game = new_game(vector["game"])
        position = game.position()
        for step in vector["steps"]:
            loaded = load_position(position)
            for twin in (game, loaded):
                assert seat_name(twin.to_move) == step["to_move"], position
                assert " ".join(twin.legal_moves()) == step["legal"], position
                twin.play(twin.check(step["play"]))
                assert " ".join(map(str, twin.scores())) == step["scores"], position
                assert " ".join(map(str, twin.places())) == step["places"], position
            position = game.position()
            assert loaded.position() == position
        assert seat_name(game.to_move) == seat_name(load_position(position).to_move) == vector["to_move"]


@pytest.mark.parametrize(("setup", "counts"), perft_counts())
def test_perft_counts_agree(setup, counts):
    assert [sum(perft_steps(new_game(setup), depth)) for depth in (1, 2, 3)] == counts
