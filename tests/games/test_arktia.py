"""The rules of Arktia, one by one. The board for two, on which most of them are tried:

    c5 d5 e5 f5
  b4 c4 d4 e4 f4
a3 b3 c3 d3 e3 f3
  a2 b2 c2 d2 e2
    a1 b1 c1 d1
"""

from string import ascii_lowercase

import pytest

from referee.games import IllegalMove, UnreadableMove, load_position, new_game
from tests.games.support import played, refused

RING = "a1-f1,a2-b2,e2-f2,a3-b3,e3-f3,a4-f4,c5-f5"
BYSTANDERS = {"2": "d2@d5,d2@e5", "n": "gn@f5"}


def at(pieces, options="", *, hand=None, water="-", out="-", phase="turn"):
    """Seat 1 of two to move. Colours that `pieces` leaves out stand by, and the books are made to balance."""
    for colour, parked in BYSTANDERS.items():
        if not any(colour in item.split("@")[0] for item in pieces.split(",")):
            pieces += "," + parked
    towers = "".join(item.split("@")[0] for item in pieces.split(","))
    hands = ["".join(kind * (3 - towers.count(kind + seat)) for kind in "gdt")[:7] for seat in "12"]
    if hand is not None:
        hands[0] = hand
    if water != "-" and hands[0]:
        hands[1] = ""
    melted = 0 if water == "-" else len(water.split(","))
    lost = [9 - towers.count(seat) - len(held) for seat, held in zip("12", hands, strict=True)]
    return load_position(
        f"arktia {options} to_move:1 phase:{phase} pieces:{pieces} water:{water} "
        f"hands:{hands[0] or '-'},{hands[1] or '-'} neutral_hands:-,- "
        f"captured:{lost[1]},{lost[0] + 6 - towers.count('n')} "
        f"melted:{f'0,{melted}' if hands[0] else f'{melted},0'} out:{out}"
    )


def field(game, name):
    return game.write_fields()[name]


def on(game, cell):
    return dict(reversed(item.split("@")) for item in field(game, "pieces").split(",")).get(cell, "")


def gains(before, after):
    return [new - old for old, new in zip(before.scores(), after.scores(), strict=True)]


# The opening


def test_first_neutral_goes_anywhere_and_later_ones_touch_an_occupied_tile():
    game = new_game("arktia")
    assert len(game.legal_moves()) == 3 * 24
    game = played(game, "t@c3")
    assert on(game, "c3") == "tn"
    assert {move[2:] for move in game.legal_moves()} == {"b3", "d3", "c2", "c4", "d4", "b2"}
    assert refused(game, "g@b4") == refused(game, "g@d2") == "not-touching"
    assert refused(game, "g@c3") == "tile-occupied"


def test_each_seat_places_one_neutral_of_each_kind_before_its_own():
    game = played(new_game("arktia"), "t@a1", "t@b1")
    assert refused(game, "t@c1") == "not-in-hand"
    game = played(game, "g@c1", "d@d1", "d@a2", "g@b2")
    assert game.scores() == [0, 0]
    assert refused(game, "t@f5") == "not-touching"
    assert on(played(game, "t@c2"), "c2") == "t1"


def test_first_own_piece_touches_any_colour_and_the_second_touches_the_first():
    game = played(new_game("arktia players=3"), "g@a1")
    assert refused(game, "g@c3") == "not-touching"
    game = played(game, "g@b1", "g@c1")
    assert refused(game, "d@c2") == "not-touching"
    played(game, "d@b2")


@pytest.mark.parametrize("move", ["stop", "a1-a2", "melt:f6", "keep:a1"])
def test_nothing_but_placing_happens_in_the_opening(move):
    assert refused(played(new_game("arktia players=3"), "g@a1", "g@b1", "g@c1"), move) == "wrong-decision"


def test_seat_with_no_tile_for_its_second_piece_is_out_though_it_could_move():
    game = played(new_game("arktia players=4"), "g@a1", "d@b1", "d@a2", "d@b2")
    assert game.is_out(1)
    assert game.to_move == 2
    game = played(game, "g@c1", "g@a3", "g@c3")
    assert (game.to_move, game.scores()) == (2, [1, 2, 2, 2])


# Placing and moving


def test_placement_touches_own_colour_even_where_it_is_buried():
    game = at("g1@a1,t1d2@b2")
    assert gains(game, played(game, "g@c3")) == [1, 0]
    assert refused(game, "g@d3") == "not-touching"


def test_only_a_piece_in_hand_can_be_placed():
    game = at("g1@a1,g1@b1,g1@c1")
    assert refused(game, "g@d1") == "not-in-hand"
    played(game, "d@d1")


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("source", ["g1", "d1", "t1", "d1g1", "t1d1", "g1t1", "t1d1g1"])
def test_pieces_land_only_on_an_empty_tile_or_as_the_table_of_towers_lists(source, count):
    table = {("g", "d"), ("d", "t"), ("t", "g"), ("g", "td"), ("dg", "t")}
    move, load = "a1-b1" + ("", "/2", "/3")[count - 1], source[-2 * count :]
    for target in ["", "g2", "d2", "t2", "d2g2", "t2d2", "g2t2", "t2d2g2"]:
        game = at(f"{source}@a1,t1@b2" + (f",{target}@b1" if target else ""))
        if 2 * count > len(source):
            assert refused(game, move) == "too-few-pieces"
        elif load == "g1t1":
            assert refused(game, move) == "globus-enclosed"
        elif not target or (load[::2], target[::2]) in table:
            after = played(game, move)
            assert (on(after, "a1"), on(after, "b1")) == (source[: -2 * count], target + load)
        else:
            assert refused(game, move) == "cannot-stack"


def test_carry_enclosed_lets_c_move_whole_but_only_to_an_empty_tile():
    game = at("g2t1@a1,t1@b2,dn@a2", "carry_enclosed=true")
    assert on(played(game, "a1-b1/2"), "b1") == "g2t1"
    assert refused(game, "a1-a2/2") == "cannot-stack"


def test_only_the_top_piece_controls_a_tile():
    game = at("g1t2@a1,d2g1@b1,t1dn@b2")
    assert refused(game, "a1-a2") == refused(game, "b2-c2") == "not-your-tile"
    assert refused(game, "c3-c2") == "tile-empty"
    assert on(played(game, "b1-c2"), "b1") == "d2"


def test_pieces_go_any_distance_over_other_pieces_but_only_straight():
    game = at("g1@a1,t1@c3,t2d1@b2")
    played(game, "a1-d4")
    assert refused(game, "a1-c2") == refused(game, "a1-a1") == refused(game, "b2-a3") == "not-straight"


@pytest.mark.parametrize("direction", ["b3", "d3", "c2", "c4", "d4", "b2"])
def test_there_are_six_lines(direction):
    played(at("d1g1@c3"), f"c3-{direction}")


def test_no_move_crosses_or_lands_on_a_melted_tile():
    game = at("d1g1@a1", water="b1")
    assert refused(game, "a1-c1/2") == "crosses-water"
    assert refused(game, "a1-b1/2") == refused(game, "b1-b2") == refused(game, "t@b1") == "tile-melted"
    played(game, "a1-c3/2")


def test_no_move_crosses_a_hole_of_the_board():
    game = at("d1g1@b2", f"board={RING}")
    with pytest.raises(IllegalMove, match="crosses-water: the line from b2 to e2 crosses water at c2"):
        game.play("b2-e2/2")
    assert refused(game, "b2-c2/2") == "off-board"


def test_move_may_not_leave_own_colour_in_two_groups():
    game = at("g1@a1,g1@b1,g1@c1")
    assert refused(game, "b1-b2") == refused(game, "a1-a3") == "splits-own-colour"
    played(game, "a1-b2")


def test_move_may_rejoin_the_groups_that_it_parts():
    played(at("g1@a1,g1@b1,g1@c2"), "b1-b2")


def test_own_piece_left_behind_keeps_its_tile_in_the_group():
    game = at("g1@a1,d1g1@b1,g1@c1")
    played(game, "b1-b2")
    assert refused(game, "b1-b2/2") == refused(game, "b1-b3") == "splits-own-colour"


# Capturing


def test_group_with_most_pieces_stays_however_few_tiles_it_has():
    game = at("t2d2g2@a1,d2g1@b1,t2@c1,g2@d1,t1@c2")
    after = played(game, "b1-b2/2")
    assert (on(after, "a1"), on(after, "b2"), on(after, "c1"), on(after, "d1")) == ("t2d2g2", "d2g1", "", "")
    assert gains(game, after) == [2, -2]


def test_carried_piece_is_captured_when_cut_off_from_its_colour():
    game = at("t2@a1,t2@a2,d2g1@b2,t1@c3")
    after = played(game, "b2-d4/2")
    assert on(after, "d4") == "g1"
    assert gains(game, after) == [1, 0]


def test_globus_left_on_a_torus_drops_into_it_and_loses_control():
    game = at("t2@a1,t2@a2,d2g1@b2,t1@c3,tn@d4")
    after = played(game, "b2-d4/2")
    assert on(after, "d4") == "g1tn"
    assert gains(game, after) == [0, 0]


def test_mover_names_the_tied_group_to_keep_before_any_piece_goes():
    start = at("t2@a1,t2@a2,d2g1@b2,g2@c2,t2@d2,g1@c3,t1@b3")
    game = played(start, "b2-b4/2")
    assert (game.to_move, game.legal_moves()) == (1, ("keep:a1", "keep:c2"))
    assert (on(game, "b4"), game.scores()) == ("d2g1", start.scores())
    assert refused(game, "keep:a2") == refused(game, "keep:b4") == "not-tied-group"
    assert refused(game, "stop") == refused(game, "d@c4") == "wrong-decision"
    after = played(game, "keep:c2")
    assert (after.to_move, gains(game, after), on(after, "a1"), on(after, "c2")) == (2, [3, -2], "", "g2")


def test_group_is_named_by_its_lowest_rank_before_its_lowest_file():
    game = played(at("t2@b2,t2@a3,g2@b3,d2g1@c3,d2@d3,t2@e3,g2@e2,t1@c4"), "c3-c5/2")
    assert game.legal_moves() == ("keep:b2", "keep:e2")


def test_seats_are_captured_before_the_neutral_colour_and_melting_comes_last():
    game = played(at("d2@a1,dn@a2,t2dng1@b2,t1@c3", hand=""), "b2-d4/3")
    assert game.legal_moves() == ("keep:a1", "keep:d4")
    game = played(game, "keep:a1")
    assert (on(game, "d4"), game.legal_moves()) == ("dng1", ("keep:a2", "keep:d4"))
    game = played(game, "keep:d4")
    assert (on(game, "a2"), game.to_move, field(game, "phase")) == ("", 1, "melt")


def test_pieces_of_a_seat_that_is_out_are_covered_carried_captured_and_scored():
    game = at("t2@a1,t2@a2,d2@b2,g1@c2,t1@c3", out="2")
    covered = played(game, "c2-b2")
    assert (covered.to_move, gains(game, covered)) == (1, [0, -1])
    assert played(covered, "b2-d4/2", "stop").scores() == [3, game.scores()[1] - 1]


# Melting


def test_move_with_an_empty_hand_is_followed_by_a_melt_for_a_point():
    start = at("g1@a1,t1@b2", hand="")
    assert refused(start, "melt:d1") == "wrong-decision"
    game = played(start, "a1-b1")
    assert refused(game, "stop") == refused(game, "b1-a1") == "wrong-decision"
    assert refused(game, "melt:b1") == "tile-occupied"
    assert refused(game, "melt:c3") == "not-border"
    after = played(game, "melt:a1")
    assert (after.to_move, gains(game, after)) == (2, [1, 0])


def test_nothing_melts_while_the_hand_has_a_piece_or_on_placing_the_last():
    game = at("g1@a1,t1@b2", hand="d")
    assert played(game, "a1-b1").to_move == played(game, "d@b1").to_move == 2


def test_tile_beside_water_is_a_border_tile():
    game = at("g1@a1,t1@b2", hand="", water="c1", phase="melt")
    assert refused(game, "melt:c1") == "tile-melted"
    played(game, "melt:c2")


def test_melt_may_not_make_an_island():
    game = at("g1@a1,t1@b2", hand="", water="c1,d2", phase="melt")
    assert refused(game, "melt:e2") == "makes-island"
    played(game, "melt:d1")


def test_ring_of_ice_can_be_cut_once_but_not_twice():
    ring = f"board={RING}"
    game = at("g1@a1,t1@b2", ring, hand="", phase="melt")
    played(game, "melt:d1")
    assert refused(at("g1@a1,t1@b2", ring, hand="", phase="melt", water="c4,c5"), "melt:d1") == "makes-island"


def test_mover_is_out_when_every_border_tile_would_make_an_island():
    game = played(at("t1@a1,d1g1@b1,t2@v1,t2@w1,gn@x1", "board=a1-x1", hand=""), "b1-c1")
    assert (game.is_out(1), game.to_move, on(game, "c1")) == (True, 2, "g1")


def test_mover_is_out_when_no_tile_is_empty():
    water = ",".join(f"{file}1" for file in "ghijklmnopqrstuvwx")
    game = played(at("t1@a1,d1g1@b1,t2@d1,t2@e1,gn@f1", "board=a1-x1", hand="", water=water), "b1-c1")
    assert game.is_out(1)


# Going out, and the end


def test_last_seat_plays_on_alone_until_it_stops():
    game = played(at("g1@a1,t1@b2"), "stop", "g@c5")
    assert (game.is_out(1), game.is_out(2), game.to_move) == (True, False, 2)
    with pytest.raises(IllegalMove, match="not-your-turn"):
        game.play("g@b1", 1)
    game = played(game, "stop")
    assert game.to_move is None
    assert refused(game, "stop") == "game-over"


def test_seat_with_no_placement_and_no_move_is_out_when_its_turn_comes():
    game = at("t2@a1,t2@b1,t1@c1,t1@d1,gn@x1", "board=a1-x1")
    assert not game.is_out(2)
    after = played(game, "t@e1")
    assert (after.is_out(2), after.to_move) == (True, 1)


def test_seat_with_a_move_but_no_placement_plays_on():
    assert played(at("t2@a1,d2@b1,t1@c1,t1@d1,gn@x1", "board=a1-x1"), "t@e1").legal_moves() == ("b1-a1", "stop")


def test_seat_with_one_piece_is_out_but_two_on_one_tile_play_on():
    assert played(at("g1@a1,t1@b2,d2@d4"), "g@b1").is_out(2)
    assert played(at("g1@a1,t1@b2,t2d2@d4"), "g@b1").to_move == 2


def test_equal_scores_share_a_place():
    game = played(new_game("arktia players=3"), "g@a1", "g@b1", "g@c1", "g@a2", "g@b2")
    assert (game.scores(), game.places()) == ([2, 2, 1], [1, 1, 3])


# Spelling


@pytest.mark.parametrize(
    "move", ["", "a1", "x@a1", "g@", "g@a01", "g1@a1", "a1-b1/1", "a1-b1/4", "a1b1", "melt", "keep:", "pass", "stop\n"]
)
def test_text_without_the_form_of_a_move_is_unreadable(move):
    with pytest.raises(UnreadableMove, match="is not a move of arktia"):
        new_game("arktia").play(move)


@pytest.mark.parametrize("move", ["g@z99", "g@a0", "g@f1", "a1-z99", "z99-a1/2", "melt:a27", "keep:a4"])
def test_cell_that_is_no_tile_is_illegal(move):
    assert refused(at("g1@a1,t1@b2"), move) == "off-board"


# The edges of a custom board


@pytest.mark.parametrize(
    "line",
    [
        [f"{file}26" for file in ascii_lowercase[2:]],
        [f"z{rank}" for rank in range(3, 27)],
        [f"{file}{rank}" for rank, file in enumerate(ascii_lowercase[2:], 3)],
    ],
)
def test_move_runs_the_length_of_a_board_from_z26(line):
    game = at(f"d1g1@z26,gn@{line[0]},t2@{line[1]},t2@{line[2]}", f"board={','.join(line)}")
    assert on(played(game, f"z26-{line[3]}/2"), line[3]) == "d1g1"


def test_east_edge_does_not_touch_the_west_edge():
    game = played(new_game("arktia players=4 board=a1-z1,a2-j2"), "g@z1")
    assert game.legal_moves() == ("d@y1", "g@y1", "t@y1")


def test_groups_are_named_by_the_number_of_their_rank_not_its_spelling():
    board = "board=" + ",".join(f"z{rank}" for rank in range(3, 27))
    game = played(at("t2@z9,t2@z10,t2d2g1@z11,t1@z12,gn@z3", board), "z11-z13/3")
    assert game.legal_moves() == ("keep:z13", "keep:z9")
