"""Arktia's options, positions and picture."""

import pytest

from referee.games import BadOption, BadPosition, load_position, new_game
from tests.games.support import MANUAL, played

MIDDLE = (
    "arktia to_move:1 phase:turn pieces:t2@a1,t2@a2,d2g1@b2,t1@c3,gn@f5 water:- "
    "hands:ggdddtt,gggddt neutral_hands:-,- captured:3,2 melted:0,0 out:-"
)
OPENING = (
    "arktia players=3 to_move:3 phase:first pieces:g1@a1,g2@b1 water:- "
    "hands:ggdddttt,ggdddttt,gggdddttt neutral_hands:-,-,- captured:0,0,0 melted:0,0,0 out:-"
)
NEUTRALS = (
    "arktia to_move:2 phase:neutral pieces:gn@a1 water:- "
    "hands:gggdddttt,gggdddttt neutral_hands:dt,gdt captured:0,0 melted:0,0 out:-"
)
EMPTY_HAND = "hands:-,gggddt captured:3,9"


def edited(position, changes):
    """`position` with some of its fields replaced."""
    new = {word.split(":")[0]: word for word in changes.split()}
    return " ".join(new.get(word.split(":")[0], word) for word in position.split())


@pytest.mark.parametrize(
    ("options", "neutrals", "board"),
    [
        ("players=2 neutrals=true", "true", "a1-d1,a2-e2,a3-f3,b4-f4,c5-f5"),
        ("players=3", "false", "a1-c1,a2-d2,a3-e3,a4-f4,b5-f5,c6-f6"),
        ("players=3 neutrals=true", "true", "a1-c1,a2-d2,a3-e3,a4-f4,a5-g5,b6-g6,c7-g7"),
        ("players=4 neutrals=false", "false", "a1-c1,a2-d2,a3-e3,a4-f4,a5-g5,b6-g6,c7-g7"),
        ("board=Z26,d26-y26,x26,z25-z25", "true", "z25,d26-z26"),
        ("board=a10-l10,a9-l9", "true", "a9-l9,a10-l10"),
    ],
)
def test_options_settle_in_one_spelling(options, neutrals, board):
    game = new_game(f"arktia {options}")
    assert game.setup() == f"arktia players={game.players} neutrals={neutrals} board={board} carry_enclosed=false"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("players=5", "2, 3 or 4"),
        ("neutrals=false", "must be true with 2 players"),
        ("players=4 neutrals=true", "must be false with 4 players"),
        ("carry_enclosed=yes", "true or false"),
        ("board=", "must list runs"),
        ("board=a1-x1,", "must list runs"),
        ("board=a0-x0", "on a1 to z26"),
        ("board=a27-x27", "on a1 to z26"),
        ("board=a01-x01", "on a1 to z26"),
        ("board=a1-a24", "within one rank"),
        ("board=x1-a1", "from west to east"),
        ("board=a1-w1", "24 tiles, .* not 23"),
        ("board=a1-w1,a1", "24 tiles, .* not 23"),
        ("players=3 board=a1-x1", "27 tiles, .* not 24"),
        ("board=a1-z1,a2-z2", "24 tiles, .* not 52"),
        ("board=d1-z1,a2", "a2 is not joined to d1"),
        ("board=b1-x1,a2", "a2 is not joined to b1"),
        ("board=a1-l1,a26-l26", "a26 is not joined to a1"),
    ],
)
def test_bad_option_is_refused_with_its_cause(options, cause):
    with pytest.raises(BadOption, match=cause):
        new_game(f"arktia {options}")


def test_position_is_read_in_any_order_and_written_in_one():
    shuffled = edited(MIDDLE, "pieces:gn@f5,t1@c3,d2g1@b2,t2@a2,t2@a1 hands:tdgtdgd,tddggg")
    assert load_position(shuffled).position().endswith(MIDDLE.removeprefix("arktia"))


@pytest.mark.parametrize(
    ("position", "changes", "cause"),
    [
        (MIDDLE, "to_move:3", "to_move must be 1, 2 or none"),
        (MIDDLE, "phase:move", "phase must be"),
        (MIDDLE, "pieces:g1d1@a1", "no piece or tower"),
        (MIDDLE, "pieces:g1", "no piece or tower"),
        (MIDDLE, "pieces:g3@a1", "seat 3, which is not in this game"),
        (OPENING, "pieces:gn@a1", "neutral colour, which is not in this game"),
        (MIDDLE, "pieces:g1@f1", "not a tile"),
        (MIDDLE, "pieces:g1@a1,d1@a1", "listed twice"),
        (MIDDLE, "water:a1", "listed twice"),
        (MIDDLE, "water:d1,d1", "listed twice"),
        (MIDDLE, "hands:gggg,-", "letters out of gggdddttt"),
        (MIDDLE, "hands:g,", "letters out of gggdddttt"),
        (MIDDLE, "hands:g", "must list 2 values"),
        (MIDDLE, "neutral_hands:x,-", "letters out of gdt"),
        (OPENING, "neutral_hands:g,-,-", "without neutrals"),
        (MIDDLE, "out:2,2", "twice"),
        (MIDDLE, "out:1", "to move, but it is out"),
        (MIDDLE, "out:1,2", "exactly when every seat is out"),
        (MIDDLE, "to_move:none phase:over", "exactly when every seat is out"),
        (MIDDLE, "hands:gggddtt,gggddt", "4 Globus pieces"),
        (MIDDLE, "captured:0,0", "must add up to 5"),
        (MIDDLE, "hands:-,gggddt captured:12,0", "more pieces than the other colours have lost"),
        (MIDDLE, "water:d1", "melted must add up to 1"),
        (MIDDLE, "water:d1 melted:1,0", "cannot have melted"),
        (MIDDLE, f"{EMPTY_HAND} water:c1,d2,e2 melted:3,0", "not in one piece"),
        (MIDDLE, f"{EMPTY_HAND} water:d3 melted:1,0", "does not reach a border"),
        (MIDDLE, "neutral_hands:t,- captured:2,2", "the opening is over"),
        (MIDDLE, "pieces:t2@a1,t2@a2,d2g1@b2,t1@c3 captured:4,2", "neutral colour has no piece"),
        (MIDDLE, "pieces:t2@a1,t2@d1,d2g1@b2,t1@c3,gn@f5", "seat 2 is in several groups"),
        (MIDDLE, "pieces:t2@a1,t2@a2,d2g1@b2,gn@f5 captured:3,3", "only one piece"),
        (MIDDLE, "pieces:t2@a1,g1@b2,t1@c3,gn@f5 hands:ggdddtt,gggdddtt", "never placed a second piece"),
        (MIDDLE, "pieces:t2@a1,t1d2@b2,g1t2@c3,gn@f5 hands:-,gggddt captured:3,9", "no placement and no move"),
        (MIDDLE, "phase:melt", "cannot be melting"),
        (MIDDLE, "phase:keep", "needs a tie"),
        (MIDDLE, "phase:keep pieces:t2@a1,t2@a2,d2g1@d4,t1@c3,gn@f5", "needs a tie"),
        (MIDDLE, "phase:keep pieces:t2@a1,t2@d1,d2g1@b4,t1@e3,gn@f5", "its own move cannot"),
        (MIDDLE, "phase:keep pieces:t2@a1,t2@d1,d2g1@d4,t1@c3,gn@f5", "no single move"),
        (MIDDLE, "phase:second", "nothing moves in the opening"),
        (OPENING, "pieces:g1@a1,g2@c1", "all connected"),
        (OPENING, "phase:second", "mean phase first"),
        (OPENING, "to_move:1 phase:second", "seat 3 has had 1 turn, not 0"),
        (OPENING, "pieces:g1@a1 hands:ggdddttt,gggdddttt,gggdddttt out:2", "out in the opening only"),
        (NEUTRALS, "pieces:g1@a1 hands:ggdddttt,gggdddttt neutral_hands:gdt,gdt", "before its neutral ones"),
        (
            MIDDLE.replace("arktia", "arktia board=a1-x1"),
            f"{EMPTY_HAND} phase:melt pieces:t2@a1,t2@b1,d2g1@c1,t1@d1,gn@x1",
            "no tile can melt",
        ),
    ],
)
def test_impossible_position_is_refused_with_its_cause(position, changes, cause):
    with pytest.raises(BadPosition, match=cause):
        load_position(edited(position, changes))


def test_manual_shows_the_picture_of_its_example_position():
    page = (MANUAL / "arktia.md").read_text()
    position = next(line for line in page.splitlines() if line.startswith("arktia players="))
    game = load_position(position)
    assert game.position() == position
    assert game.showboard() in page


def test_picture_says_what_is_asked():
    game = load_position(edited(MIDDLE, "pieces:t2@a1,d2g1@b2,t1@c3,gn@f5 hands:-,gggddtt captured:3,9"))
    game = played(game, "b2-d4/2")
    assert "Seat 1 must name the tied group to keep, for seat 2: keep:a1 keep:d4" in game.showboard()
    assert "Seat 1 must melt a tile, for example melt:a2" in played(game, "keep:a1").showboard()


@pytest.mark.parametrize("board", ["a26-z26," + ",".join(f"z{rank}" for rank in range(16, 26)), "a1-z1,a2-j2"])
def test_picture_of_a_wide_board_shows_each_tile_within_100_columns(board):
    game = new_game("arktia", players=4, board=board)
    picture = game.showboard()
    assert picture.count("[      ]") == 36
    assert {move[2:] for move in game.legal_moves()} <= set(picture.split())
    assert all(0 < len(line.strip()) <= len(line) <= 100 for line in picture.split("\n"))
