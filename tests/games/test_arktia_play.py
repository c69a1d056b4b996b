"""Whole games of Arktia: the properties of every game, and the greedy bot."""

from random import Random

import pytest

from bots.greedy import choose
from conformance.properties import check_game
from referee.games import load_position, new_game

SETUPS = [
    f"arktia {options} carry_enclosed={carry}"
    for options in [
        "players=2",
        "players=3",
        "players=3 neutrals=true",
        "players=4",
        "players=2 board=u22-z22,u23-v23,y23-z23,u24-v24,y24-z24,u25-z25,w26-z26",
        "players=4 board=a1-z1,a2-j2",
    ]
    for carry in ("false", "true")
]


def pieces_and_tiles_are_conserved(before, move, after):
    fields = after.write_fields()
    towers = "".join(item.split("@")[0] for item in fields["pieces"].split(","))
    pieces = sum((towers + fields["hands"] + fields["neutral_hands"]).count(kind) for kind in "gdt")
    captured, melted = (sum(map(int, fields[name].split(","))) for name in ("captured", "melted"))
    assert pieces + captured == after.players * (12 if after.options["neutrals"] == "true" else 9)
    assert melted == len(water(after)) == len(water(before)) + move.startswith("melt:")


def water(game):
    return set(game.write_fields()["water"].split(",")) - {"-"}


def play_out(game, greedy_seats, seed):
    rng = Random(seed)
    for _ in range(2000):
        if game.to_move is None:
            return game
        game.play(choose(game, rng) if game.to_move in greedy_seats else rng.choice(game.legal_moves()))
    raise AssertionError(f"no end in sight: {game.position()}")


@pytest.mark.parametrize("setup", SETUPS)
def test_properties_of_every_game_hold(setup):
    assert check_game(setup, invariant=pieces_and_tiles_are_conserved)


@pytest.mark.parametrize("board", ["b8-g8,b9-g9,c10-h10,c11-h11", "p9-u9,p10-u10,q11-v11,q12-v12", "d1-i1,d2-u2"])
def test_moves_are_in_byte_order_whatever_the_tiles_are_called(board):
    for seed in range(10):
        game, rng = new_game("arktia", board=board), Random(seed)
        while legal := game.legal_moves():
            assert list(legal) == sorted(legal)
            game.play(rng.choice(legal))


@pytest.mark.parametrize("setup", SETUPS)
def test_greedy_finishes_against_itself(setup):
    for seed in range(3):
        play_out(new_game(setup), {1, 2, 3, 4}, seed)


def test_greedy_beats_random():
    wins = 0
    for seed in range(20):
        seat = 1 + seed % 2
        wins += play_out(new_game("arktia"), {seat}, seed).places()[2 - seat] == 2
    assert wins >= 18


def test_greedy_left_alone_without_hope_ends_the_game():
    game = load_position(
        "arktia board=a1-x1 to_move:1 phase:turn pieces:t1@a1,d1g1@b1,g2@d1,g2@e1,g2@f1,gn@x1 water:- "
        "hands:ggddtt,dddttt neutral_hands:-,- captured:0,5 melted:0,0 out:2"
    )
    assert play_out(game, {1}, 0).places() == [2, 1]
