"""The rules of Moscow Ice, one by one."""

import re

import pytest

from referee.games import IllegalMove, UnreadableMove, load_position, new_game
from tests.games.support import played, refused

START_LINES = {2: ["c1 d1 e1 f1", "a3 a4 a5 a6"], 3: ["a24 a14 b41 b42", "c24 c14 d41 d42", "e24 e14 f41 f42"]}


def race(stacks, players=2, turn=1, options=""):
    """A position with these stacks, and with every other piece still on its start line."""
    placed = re.findall(r"[sml]\d", " ".join(stack.split("/")[1] for stack in stacks.split()))
    lines = START_LINES[3 if players % 3 == 0 else 2]
    items = stacks.split()
    for seat in range(1, players + 1):
        cells = lines[(seat - 1) % len(lines)].split()
        if players > 3:
            cells = cells[(seat - 1) // len(lines) :: 2]
        for index, cell in enumerate(cells):
            if pieces := "".join(f"{size}{seat}" for size in "sml" if index >= placed.count(f"{size}{seat}")):
                items.append(f"{cell}/{pieces}")
    return load_position(f"moscow-ice players={players} {options} turn:{turn} stacks:{','.join(items)}")


def targets(game, origin):
    return {move.split("-")[1] for move in game.legal_moves() if move.startswith(f"{origin}-")}


# Seat 1 has one stack left to build. Its Medium and Large wait on rank 7, and only its Small is missing.
THREE_HOME = "c8/s1m1l1 d8/s1m1l1 e8/s1m1l1"
WAITING = f"{THREE_HOME} b7/m1 c7/l1"


@pytest.mark.parametrize(
    ("options", "stacks"),
    [
        ("players=2", "a3/2 a4/2 a5/2 a6/2 c1/1 d1/1 e1/1 f1/1"),
        ("players=4", "a3/2 a4/4 a5/2 a6/4 c1/1 d1/3 e1/1 f1/3"),
        ("players=4 swap_start=2", "a3/4 a4/2 a5/4 a6/2 c1/1 d1/3 e1/1 f1/3"),
        ("players=3", "a14/1 a24/1 b41/1 b42/1 c14/2 c24/2 d41/2 d42/2 e14/3 e24/3 f41/3 f42/3"),
        ("players=6 swap_start=1,3", "a14/1 a24/4 b41/4 b42/1 c14/5 c24/2 d41/2 d42/5 e14/3 e24/6 f41/6 f42/3"),
    ],
)
def test_full_stacks_begin_on_the_start_lines(options, stacks):
    expected = re.sub(r"/(\d)", r"/s\1m\1l\1", stacks).replace(" ", ",")
    assert new_game(f"moscow-ice {options}").position().endswith(f" turn:1 stacks:{expected}")


def test_a_piece_steps_forward_or_sideways():
    game = race("d4/l1")
    assert targets(game, "d4") == {"c4", "e4", "c5", "d5", "e5"}
    assert refused(game, "d4-d3") == "level-falls"
    assert refused(game, "d4-d6") == "no-path"


def test_side_two_runs_along_the_ranks():
    assert targets(race("d4/l2", turn=2), "d4") == {"d3", "d5", "e3", "e4", "e5"}


def test_only_your_own_top_piece_moves():
    game = race("d4/s1m2")
    assert refused(game, "d4-d5") == "not-your-piece"
    assert refused(game, "e4-e5") == "no-piece"
    assert played(race("d4/s1m2", turn=2), "d4-e4").position() == race("d4/s1 e4/m2").position()


def test_a_piece_lands_only_on_a_smaller_one_of_any_colour():
    game = race("d4/m1 c5/s2 d5/m2 e5/l1 c4/s1")
    assert {"c5", "c4"} <= targets(game, "d4")
    assert refused(game, "d4-d5") == refused(game, "d4-e5") == "not-smaller"


def test_a_series_of_jumps_may_turn_and_may_stop_anywhere_and_captures_nothing():
    game = race("c2/s1 c3/l2 d5/l2 f6/l1")
    assert {"c4", "e6", "g6"} <= targets(game, "c2")
    assert "c3/l2" in played(game, "c2-g6").position()


def test_a_landing_in_mid_series_needs_a_smaller_piece_too():
    assert "d6" in targets(race("d2/m1 d3/l2 d4/s2 d5/l2"), "d2")
    game = race("d2/m1 d3/l2 d4/m2 d5/l2")
    assert refused(game, "d2-d6") == "not-smaller"
    with pytest.raises(IllegalMove, match="by way of d2-d4-d6"):
        game.play("d2-d6")


def test_a_series_may_not_end_where_it_began():
    assert refused(race("d4/l1 e4/s2"), "d4-d4") == "same-cell"


def test_a_series_jumps_its_own_cell_only_if_something_is_left_there():
    # Only the centre of the six segments lets a series come next to its own cell.
    others = "d11/l2 f12/l2 b21/l2"
    played(race(f"a11/s1m1 {others}", 3, options="back_jumps=true"), "a11-f22")
    assert refused(race(f"a11/m1 {others}", 3, options="back_jumps=true"), "a11-f22") == "no-path"


def test_the_finish_line_takes_a_small_then_a_medium_then_a_large():
    game = race("c8/s1 d8/s1m1 c7/l1 d7/m1 e7/s1")
    assert targets(game, "e7") & {"d8", "e8", "f8"} == {"e8", "f8"}
    assert {"c8"} == targets(game, "d7") & {"c8", "d8", "e8"}
    assert "d8" in targets(game, "c7")
    assert refused(game, "d7-e8") == refused(game, "c7-c8") == "finish-order"


def test_the_order_holds_along_the_finish_line():
    game = race("c8/s1 d8/s1m1")
    assert targets(game, "d8") == {"c8"}
    assert refused(game, "d8-e8") == "finish-order"


def test_the_order_holds_in_mid_series_in_any_colours():
    assert "e8" in targets(race("c6/m1 c7/l2 c8/s3 d8/s3 e8/s1", 4), "c6")
    assert refused(race("c6/m1 c7/l2 d8/s3 e8/s1", 4), "c6-e8") == "finish-order"


def test_no_piece_leaves_its_finish_line_or_returns_to_its_start_line():
    assert refused(race("d8/s1"), "d8-d7") == "leaves-finish"
    assert refused(race("c2/s1m1l1"), "c2-c1") == "enters-start"
    assert "c1" in targets(race("c2/s1m1l1"), "d1")


def test_a_series_may_cross_another_sides_line_but_not_end_there():
    game = race("f2/s1 g3/l2 g5/l2")
    assert refused(game, "f2-h4") == "foreign-line"
    assert "f6" in targets(game, "f2")
    assert refused(race("g4/s1"), "g4-h5") == "foreign-line"


def test_a_lawful_series_to_another_sides_line_is_blamed_only_for_its_end():
    with pytest.raises(IllegalMove, match=r"^foreign-line: a move may not end on h4"):
        race("f2/s1 g3/l2").play("f2-h4")


def test_closed_lines_bars_crossing_too():
    assert refused(race("f2/s1 g3/l2 g5/l2", options="closed_lines=true"), "f2-f6") == "closed-line"


@pytest.mark.parametrize("partners", ["true", "false"])
def test_the_seat_that_shares_your_side_is_not_covered_on_its_lines(partners):
    game = race("d7/m1 c8/s1 d8/s3 e7/s3 c3/m3l3", 4, options=f"partners={partners}")
    assert {"c8", "e7"} <= targets(game, "d7")
    assert refused(game, "d7-d8") == "covers-sharer"
    assert refused(race("c3/l3", 4, options=f"partners={partners}"), "c1-d1") == "covers-sharer"


@pytest.mark.parametrize(
    ("stack", "partners", "goes_on"),
    [("s2", False, False), ("s3", False, False), ("s3", True, True), ("s2m1", False, True), ("s1m2", True, False)],
)
def test_sticky_jumps_end_on_a_stack_topped_by_an_opponent(stack, partners, goes_on):
    game = race(f"d2/l1 d3/l2 d4/{stack} d5/l2", 4, options=f"sticky_jumps=true partners={partners}")
    assert "d4" in targets(game, "d2")
    if goes_on:
        played(game, "d2-d6")
    else:
        assert refused(game, "d2-d6") == "sticky-landing"


def test_back_jumps_must_end_on_a_higher_level():
    stacks = "b4/s1 c3/l2 e3/l2 f5/l2"
    assert refused(race(stacks), "b4-f6") == "level-falls"
    game = race(stacks, options="back_jumps=true")
    played(game, "b4-f6")
    assert refused(game, "b4-d2") == refused(game, "b4-f4") == refused(game, "b4-b3") == "level-falls"


def test_back_jumps_keep_the_sideways_jump():
    played(race("b4/s1 c4/l2", options="back_jumps=true"), "b4-d4")


def test_back_jumps_neither_enter_the_start_line_nor_leave_the_finish_line():
    game = race("e3/s1 d2/l2 c2/l2 c4/l2", options="back_jumps=true")
    assert refused(game, "e3-c5") == "enters-start"
    game = race("c6/s1 c7/l2 d7/l2", options="back_jumps=true")
    assert "c8" in targets(game, "c6")
    assert refused(game, "c6-e6") == "leaves-finish"


def test_the_six_segments_join_along_their_seams_and_at_the_centre():
    assert targets(race("a13/l1", 3), "a13") == {"a12", "a22", "a23", "b21", "b31"}
    assert targets(race("a11/l1", 3), "a11") == {"a21", "b11", "c11", "d11", "e11", "f11", "f12"}


def test_a_jump_over_the_centre_forks_three_ways_and_one_from_it_does_not():
    assert {"c11", "d11", "e11"} <= targets(race("a22/s1 a11/l2", 3), "a22")
    game = race("a11/s1 c11/l2 e11/l2", 3)
    assert {"c22", "e22"} <= targets(game, "a11")
    assert refused(game, "a11-d22") == "no-path"


@pytest.mark.parametrize(
    ("seat", "cell", "level"),
    [(1, "a32", 2), (1, "b32", 1), (1, "c32", 6), (1, "d32", 12), (1, "e32", 13), (1, "f32", 8), (2, "a32", 13)],
)
def test_the_score_adds_up_levels(seat, cell, level):
    assert race(f"{cell}/s{seat}l{seat}", 3).scores()[seat - 1] == 2 * level


def test_a_move_may_not_stalemate_the_seat_it_covers():
    assert refused(race(f"{WAITING} e4/s1 d4/m2", turn=2), "d4-e4") == "stalemates"


@pytest.mark.parametrize(
    "rest",
    [
        f"{THREE_HOME} b6/m1 c7/l1",
        "c8/s1m1l1 d8/s1m1l1 e8/s1 b7/m1l1 c7/m1l1",
        "c8/s1m1l1 d8/s1m1l1 b7/s1m1l1 c7/m1l1",
    ],
    ids=["a piece is further back", "a Medium would be taken", "a Small under its own seat's pieces is not held"],
)
def test_a_seat_with_something_left_to_do_may_be_covered(rest):
    played(race(f"{rest} e4/s1 d4/m2", turn=2), "d4-e4")


def test_a_seat_that_the_same_move_sets_free_is_not_stalemated():
    played(race(f"{THREE_HOME} c7/l1 d4/m1l2 e4/s1", turn=2), "d4-e4")


def test_covering_two_pieces_at_once_can_stalemate():
    assert refused(race(f"{THREE_HOME} c7/l1 e4/s1m1 d4/l2", turn=2), "d4-e4") == "stalemates"


def test_a_seat_that_is_stalemated_already_may_not_be_covered_again():
    game = race("c8/s1m1l1 b7/m1 c7/l1 e4/s1m2 d4/l4", 4, turn=4)
    assert refused(game, "d4-e4") == "stalemates"


def test_a_partner_may_not_be_stalemated_either():
    game = race("c8/s1m1l1 b7/m1 c7/l1 e4/s1 d4/m3", 4, turn=3, options="partners=true")
    assert refused(game, "d4-e4") == "stalemates"


def test_a_sharers_small_on_the_finish_line_is_no_place_for_a_medium():
    assert refused(race("c8/s1m1l1 d8/s3 b7/m1 c7/l1 e4/s1 d4/m2", 4, turn=2), "d4-e4") == "stalemates"


def test_a_seat_that_blocks_must_move_off():
    game = race(f"{WAITING} e4/s1m2", turn=2)
    assert {move[:2] for move in game.legal_moves()} == {"e4"}
    assert refused(game, "a4-b4") == refused(game, "pass") == "must-release"
    assert played(game, "e4-e5").places() == [1, 1]


def test_the_top_seat_blocks_for_a_piece_anywhere_in_the_stack():
    stacks = "c8/s1m1l1 b7/m1 c7/l1 e4/s1m2l4"
    assert refused(race(stacks, 4, turn=4), "a6-b6") == "must-release"
    played(race(stacks, 4, turn=2), "a5-b5")


def test_a_blocker_that_is_hemmed_in_moves_something_else():
    game = race("c8/s1m1l1 d8/s1m1l1 e8/s1m1l1 b7/m1 c7/l1 g7/s1m2 g6/l2 g5/l2", turn=2)
    assert not targets(game, "g7")
    played(game, "a5-b5")


def test_a_seat_may_pass_only_if_no_move_gains_a_level():
    assert refused(new_game("moscow-ice"), "pass") == "can-advance"
    game = race(f"{THREE_HOME} b7/s1m2 c7/l1 d7/m1")
    assert "c7-d7" in game.legal_moves()
    assert played(game, "pass").to_move == 2


def test_a_seat_without_a_move_must_pass():
    game = race("c8/s1m1l1 b7/l1 c7/s1m2l2 d7/m1l2", 4)
    assert game.legal_moves() == ("pass",)
    assert "must pass" in game.showboard()


def test_the_first_seat_to_finish_wins_and_the_rest_share_a_place():
    game = played(race("c8/s1m1l1 d8/s1m1 d7/l1", 4), "d7-d8")
    assert (game.to_move, game.places(), game.scores()) == (None, [1, 2, 2, 2], [42, 0, 0, 0])
    assert refused(game, "pass") == "game-over"
    assert "seat 1 won" in game.showboard()


def test_a_finished_partner_is_skipped_until_the_team_wins():
    game = race("c8/s1m1l1 d8/s1m1 d7/l1 e8/s3m3l3 f8/s3m3 f7/l3", 4, options="partners=true")
    game = played(game, "d7-d8", "a3-b3", "f7-e7", "a6-b6")
    assert (game.to_move, game.is_out(1), game.is_out(3), game.team(3)) == (2, True, False, 1)
    game = played(game, "b3-c3", "e7-f8")
    assert (game.to_move, game.places()) == (None, [1, 3, 1, 3])


def test_a_team_of_six_players_shares_first_place():
    game = race("d24/s1m1l1 d14/s1m1l1 e41/s4m4l4 e42/s4m4 e32/l4", 6, turn=4, options="partners=true")
    assert played(game, "e32-e42").places() == [1, 3, 3, 1, 3, 3]


def test_an_unfinished_race_is_a_draw_but_for_those_who_block():
    assert race(WAITING).places() == [1, 1]
    stacks = "c8/s1m1l1 b7/m1 c7/l1 e4/s1m2"
    assert race(stacks, 4).places() == [1, 4, 1, 1]
    assert race(stacks, 4, options="partners=true").places() == [1, 3, 1, 3]


def test_a_move_out_of_turn_is_refused():
    with pytest.raises(IllegalMove, match="not-your-turn"):
        new_game("moscow-ice").play("a3-b3", 2)


@pytest.mark.parametrize(
    ("players", "move"), [(2, "c1-b1"), (2, "z99-c2"), (2, "a24-a23"), (3, "a24-a34"), (3, "c1-c2")]
)
def test_a_cell_off_the_board_is_illegal(players, move):
    assert refused(new_game("moscow-ice", players=players), move) == "no-such-cell"


@pytest.mark.parametrize("text", ["", "c1", "c1c2", "c1-", "c1-c3-c5", "c1 c2", "c1-c2\n", "1c-2c", "passs"])
def test_other_text_is_unreadable(text):
    with pytest.raises(UnreadableMove, match="like c1-b2, or pass"):
        new_game("moscow-ice").play(text)
