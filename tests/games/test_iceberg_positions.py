"""Iceberg's positions and picture."""

import re

import pytest

from referee.games import BadPosition, load_position, new_game
from tests.games.support import MANUAL, played
from tests.games.test_iceberg import FULL, at, field, south, text

PAIR = south("xx...")


def test_the_start_is_written_in_full():
    fields = f"tiles:{FULL} sunk:- coins:-,- hands:6,6 out:- turn:1 phase:start"
    assert new_game("iceberg").position() == f"iceberg players=2 bump=diagonal starts=b2,i2,b9,i9 {fields}"


def test_lists_are_read_in_any_order_and_written_in_one():
    game = at(PAIR, "c1+a2,-,-,-", sunk="s0,a1", hands="1,0,1,0", out="4+2")
    assert [field(game, name) for name in ("sunk", "coins", "out")] == ["a1,s0", "a2+c1,-,-,-", "2+4"]


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        (text("xxxxx/xxxxx"), "5 rows"),
        (text(south("xxxx")), "5 marks"),
        (text(south("xxxxm6")), "5 marks"),
        (text(FULL.replace(".", "x")), "centre, e5, is always water"),
        (text(south("m4m4..."), "-,-"), "m4 appears twice"),
        (text(south("m4x..."), "-,-", sunk="m4"), "m4 appears twice"),
        (text(PAIR, "-,-", sunk="m9"), "'m9' is not a face"),
        (text(sunk="m4"), "sunk lists 1 face, but the board lacks 0 tiles"),
        (text(PAIR, "-,-", sunk="-"), "at least one face"),
        (text("xxxxx/xxxxx/xx.xx/xm4xxx/xxxxx"), "c3 is face up, but has no water"),
        (text(coins="k1,i9"), "'k1', which is not a square"),
        (text(coins="b2+,i9"), "'', which is not a square"),
        (text(coins="e5,i9"), "e5, which is water"),
        (text(coins="b2,b2"), "two coins are on b2"),
        (text(south("m4x..."), "b2,-"), "single space named a1"),
        (text(hands="5"), "hands must list 2"),
        (text(hands="6,5"), "seat 1 has 7 coins"),
        (text(hands="5,4"), "none is lost before the first flip"),
        (text(coins="b2,-", hands="5,6"), "seat 2 has played no coin"),
        (text(south("m4x..."), "-,-", phase="start"), "no tile is flipped or sunk"),
        (text(coins="b2,-", hands="5,6", phase="start"), "before its first turn"),
        (text(coins="c2,-", hands="5,6", phase="start", turn=2), "on a start square"),
        (text(coins="b2+i2,-", hands="4,6", phase="start", turn=2), "must have one coin"),
        (text(phase="sink"), "phase must be"),
        (text(turn=3), "turn must be a number from 1 to 2"),
        (text(phase="over", turn=1), "nobody's turn"),
        (text(phase="face"), "one tile is marked"),
        (text(south("?x..."), "-,-"), "one tile is marked"),
        (text("xxxxx/xxxxx/xx.xx/x?xxx/xxxxx", phase="face"), "c3 is being flipped, but has no water"),
        (text(south("?x..."), "a1,-", phase="face"), "must have been bumped"),
        (text(south("m4x..."), "-,-", phase="sink-3"), "no face-up tile shows 3"),
        (text(south("x.x.."), "-,-"), "separate groups"),
        (text(south("x.xx."), "-,-", phase="keep"), "needs a tie"),
        (text(south("x..x."), "-,-", phase="keep"), "by sinking one tile"),
        (text(south(".x...", "x.x..", ".x..."), "-,-", phase="keep"), "by sinking one tile"),
        (text(PAIR, "-,-,-", out="3"), "seat 3 is out, but has 5 coins"),
        (text(PAIR, "-,-,-", hands="1,1,0", out="3,3"), "seat 3 twice"),
        (text(PAIR, "-,-", out="3"), "each seat of out must be"),
        (text(PAIR, "-,-,-", hands="0,1,1", out="1"), "seat 1, which is out"),
        (text(PAIR, "-,-,-", hands="1,1,0"), "seat 3 has no coin"),
        (text(PAIR, "-,-,-", hands="1,1,0", phase="die"), "seat 3 has no coin"),
        (text(south("x.x.."), "-,-,-", hands="1,0,0", phase="keep"), "seats 2 and 3 have no coin"),
        (text(south("?x..."), "-,-,-,-", "pinwheel", hands="0,0,0,0", phase="face"), "have no coin"),
        (text(PAIR, "-,-", hands="1,0", out="2"), "at most one seat is still in"),
        (text(south("x...."), "a1,-", phase="die"), "last tile holds coins of just one seat"),
        (text(south("....."), "-,-"), "no tile is left"),
        (text(phase="over"), "has not ended"),
        (text(PAIR, "-,-", hands="0,0", out="1,2", phase="over"), "cannot go out alone"),
    ],
    ids=lambda value: "" if value.startswith("iceberg") else value,
)
def test_an_impossible_position_is_refused_with_its_cause(position, cause):
    with pytest.raises(BadPosition, match=re.escape(cause)):
        load_position(position)


def test_one_flip_can_leave_four_seats_without_a_coin_in_mid_turn():
    game = played(at(south("x...."), "a1,a2,b1,b2", hands="0,0,0,0"), "flip:a1")
    assert played(game, "tile:m4").places() == [1, 1, 1, 1]


def test_the_manual_shows_the_true_picture_of_its_position():
    position, picture = (MANUAL / "iceberg.md").read_text().split("```")[1::2]
    game = load_position(position)
    assert (game.position(), game.showboard()) == (position.strip(), picture.strip("\n"))


@pytest.mark.parametrize(
    ("position", "shown"),
    [
        (text(coins="b2,-", hands="5,6", phase="start", turn=2), " 2 | .  1 | .  . | .  . | .  . | *  . | 2"),
        (text(south("?x..."), "-,-", phase="face"), "Chance must give a face to a1, which seat 1 has flipped."),
        (text(phase="die"), "For example: die:0"),
        (text(south("m4x..."), "-,-", phase="sink-4"), "Seat 1 must sink a tile that shows 4."),
        (text(south("x.x.."), "-,-", phase="keep"), "For example: keep:a1"),
        (text(PAIR, "-,-", hands="1,0", out="2", phase="over"), "Seat 2: out, place 2"),
    ],
    ids=["start", "face", "die", "sink", "keep", "over"],
)
def test_the_picture_shows_each_kind_of_decision(position, shown):
    assert shown in load_position(position).showboard().split("\n")
