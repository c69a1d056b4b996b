"""Positions and pictures of Snowman Meltdown."""

import re

import pytest

from referee.games import BadPosition, load_position, new_game
from tests.games.support import MANUAL, played
from tests.games.test_snowman_meltdown import DEAL, TILES, at, text

DEALING = {"tiles": "s0m0", "turn": "-", "phase": "deal"}
ATTACKING = {"phase": "attack", "attack": "b2"}


def test_snowmen_are_read_in_any_order_and_written_by_cell_then_size():
    assert at("3b2.1b2.2d1,3d4").position() == text("2d1.1b2.3b2,3d4")


@pytest.mark.parametrize(
    ("snowmen", "given", "cause"),
    [
        ("3a1,3b2", {"tiles": TILES.replace("a5", "a3")}, "'a3' is no tile"),
        ("3a1,3b2", {"tiles": TILES.replace("a5", "s0")}, "s0 is on the board twice"),
        ("3a1,3b2", {"tiles": TILES.replace("/", "")}, "between ranks"),
        ("3a1,3b2", {"tiles": TILES[:-2]}, "move with 15 of the 16 tiles"),
        ("3a1,3b2", {"phase": "deal", "turn": "-"}, "deal with 16 of the 16 tiles"),
        ("3a1,3b2", {"phase": "melt"}, "phase must be"),
        ("4a1,3b2", {}, "'4a1' is not a snowman"),
        ("1a1.1a1.1a1.1a1.1a1,3b2", {}, "has 5 snowmen"),
        ("3a1,3b2", {"coins": "6"}, "coins must list 2 values"),
        ("3a1,3b2", {"coins": "7,6"}, "add up to 13"),
        ("3a1,3b2", {"fields": "-,b2"}, "add up to 13"),
        ("3a1,3b2", {"clocks": "4,0"}, "from 0 to 3"),
        ("3a1,3b2", {"fields": "-,e5"}, "not a cell"),
        ("3a1,3b2", {"fields": "-,a1", "coins": "0,0"}, "no snowman under its force field"),
        ("3a1,3b2,-", {"fields": "-,-,a1", "coins": "0,0,0", "out": "3"}, "no snowman under its force field"),
        ("3a1,3b2", {"fields": "a1,-", "coins": "0,0"}, "during its own turn"),
        ("3a1,3b2,3c3", {"out": "3"}, "listed as out, but has a snowman"),
        ("3a1,3b2,-", {}, "not listed as out"),
        ("3a1,3b2,-,-", {"out": "3,3"}, "twice"),
        ("3a1,3b2,-", {"out": "3", "clocks": "0,0,1"}, "is out, so its clock"),
        ("3a1,3b2,-", {"out": "3", "turn": "3"}, "seat 3, which is out"),
        ("3a1,3b2", {"turn": "3"}, "turn must be a number from 1 to 2"),
        ("3a1,-", {"out": "2"}, "move with 1 left in"),
        ("3a1,3b2", {"phase": "over", "turn": "-"}, "over with 2 left in"),
        ("-,-", {"phase": "over", "turn": "-", "out": "1,2"}, "over with 0 left in"),
        ("3a1,-", {"phase": "over", "out": "2"}, "turn must be -"),
        ("3a1,3b2", {"phase": "field", "coins": "0,6"}, "has no coin"),
        ("3a1,3b2", {"attack": "b2"}, "attack must be -"),
        ("3a1,3b2", ATTACKING, "to attack with"),
        ("3b2,3a1", ATTACKING, "to be attacked"),
        ("3b2,3b2", ATTACKING | {"fields": "-,b2", "coins": "0,0"}, "under a force field"),
        ("3b2,3b2", ATTACKING | {"clocks": "1,0"}, "just landed"),
        ("3b2,3b2", {"phase": "answer", "attack": "b2"}, "cell.seat.size"),
        ("3b2,3b2", {"phase": "answer", "attack": "b2.1.3"}, "its own snowman"),
        ("3b2,3b2", {"phase": "answer", "attack": "b2.2.1"}, "no snowman of size 1"),
        ("3b2,3b2", {"phase": "answer", "attack": "b2.3.3"}, "the seat that is held up"),
        ("3a1,2b1", DEALING, "give seat 2 the snowmen 3b1"),
        ("3a1,3b1", DEALING | {"coins": "5,7"}, "each seat has 6 coins"),
        ("3a1,3b1", DEALING | {"clocks": "0,1"}, "no clock has run"),
        ("3a1,3b1", DEALING | {"fields": "a1,-"}, "no force field"),
        ("3a1,3b1", DEALING | {"out": "2"}, "nobody is out"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(snowmen, given, cause):
    with pytest.raises(BadPosition, match=cause):
        at(snowmen, **given)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (lambda: new_game("snowman-meltdown"), "Chance deals a tile to a1"),
        (lambda: played(new_game("snowman-meltdown"), *DEAL), "Chance picks who starts"),
        (lambda: at("3a2,3b2", coins="0,0"), "Seat 1 to travel or shrink, as in shrink:3a2."),
        (lambda: at("3a2,3b2", clocks="3,0"), "Seat 1 must shrink"),
        (lambda: at("3b2,2b2", **ATTACKING), "melt:2.2 or holdup:2.2"),
        (lambda: at("3b2,2b2", phase="answer", attack="b2.2.2"), "Seat 2 to answer"),
        (lambda: at("3b2,2b2", phase="answer", attack="b2.2.2", coins="0,0"), "must write refuse"),
        (lambda: at("3b2,2b2", phase="field"), "field:b2"),
        (lambda: at("-,2b2", phase="over", turn="-", out="1"), "seat 2 wins"),
    ],
)
def test_the_picture_says_whose_decision_it_is_and_how_to_write_it(game, words):
    assert words in game().showboard()


def test_the_picture_holds_every_snowman_and_three_fields_on_one_tile():
    picture = at(",".join(["3b2.3b2.3b2.3b2"] * 4), coins="12,0,0,0", fields="-,b2,b2,b2").showboard()
    lines = picture.split("\n")
    assert "[2,3,4]" in picture
    assert all(f"{seat}.3 " * 4 in picture for seat in range(1, 5))
    assert len({len(line) for line in lines if line[2] in "|+"}) == 1
    assert max(map(len, lines)) <= 100


def test_the_manuals_example_is_a_position_and_its_picture():
    manual = (MANUAL / "snowman-meltdown.md").read_text()
    example = re.search("^snowman-meltdown players=.*", manual, re.MULTILINE)[0]
    game = load_position(example)
    assert game.position() == example
    assert game.showboard() in manual
