"""The adapter, in this process, against real rules programs."""

import copy
import os
import pickle
import signal
from pathlib import Path
from random import Random

import pytest

from bots import greedy
from conformance.properties import check_game
from referee.errors import RefereeError
from referee.games import CHANCE, BadOption, BadPosition, IllegalMove, UnreadableMove, load_position, new_game
from referee.outside import boards
from referee.outside.command import RulesFailure
from tests.outside.support import heap, rules_of

pytestmark = pytest.mark.usefixtures("here")


def starts():
    return [int(pid) for pid in Path("starts").read_text().split()]


def play_out(game, choose=min):
    while game.to_move is not None:
        game.scores()
        game.play(choose(move for move in game.legal_moves() if move != "leave"))
    return game.scores(), game.places()


def test_program_with_only_the_needed_commands_passes_the_shared_property_test():
    with rules_of(heap("bare")):
        assert check_game("heap players=3 stones=4", games=1)
        game = new_game("heap")
        game.play("most3")
        assert (game.position(), game.showboard()) == ("heap players=2 moves: most3", "last moves: most3")
        assert (game.chance_weights(), game.is_out(1), game.team(2), game.evaluate(1)) == ({}, False, 2, 0)


def test_optional_commands_are_used_if_they_are_listed():
    with rules_of(heap()):
        assert [new_game("heap players=4").team(seat) for seat in (1, 2, 3, 4)] == [1, 2, 1, 2]
        game = new_game("heap", players=3)
        assert game.options == {"players": "3", "stones": "8"}
        assert (game.to_move, game.chance_weights()) == (CHANCE, {"most3": 3})
        for move in ("most1", "LEAVE", "most3", "t3"):
            game.play(move)
        assert (game.is_out(1), game.is_out(2), game.evaluate(3), game.showboard()) == (True, False, 1.5, "ooooo|")
        for twin in (load_position(game.position()), pickle.loads(pickle.dumps(game)), copy.deepcopy(game)):
            assert (twin.options, twin.position()) == (game.options, game.position())
            assert play_out(twin) == ([0, 0, 1], [2, 2, 1])
        with pytest.raises(BadPosition, match="it is no heap"):
            load_position("heap left:1")


def test_weights_keep_to_their_moves_in_whatever_order_those_are_listed():
    with rules_of(heap("unsorted")):
        assert new_game("heap").legal_moves() == ("most1", "most3")
        assert new_game("heap").chance_weights() == {"most3": 3}


def test_refusals_are_the_programs_own_and_text_cannot_pose_as_another_move():
    with rules_of(heap()):
        with pytest.raises(BadOption, match="refuses 'new_game heap players=5': the game is heap, for 2 to 4"):
            new_game("heap players=5")
        with pytest.raises(BadOption, match="is not an option"):
            new_game("heap stones=5#")
        game = new_game("heap")
        game.play("most1")
        with pytest.raises(IllegalMove, match=r"^too-many: so many stones"):
            game.play("t2")
        for text in ("x", "t1#", "t1 t1", "t1\nundo", "t\x011", ""):
            with pytest.raises(UnreadableMove):
                game.play(text)
        assert game.play("t1") == "t1"


@pytest.mark.parametrize("kind", [["bare"], ["no-undo"], ["no-set_position"], ["short-memory"]])
def test_search_through_copies_gives_the_same_moves_by_every_way_back(kind):
    def moves():
        game, rng, played = new_game("heap stones=11"), Random(1), []
        while game.to_move is not None:
            game.position()
            played.append(game.play(greedy.choose(game, rng) if game.to_move else "most3"))
        return played

    with rules_of(heap("no-evaluate", "no-chance_weights")):
        expected = moves()
    with rules_of(heap("no-evaluate", "no-chance_weights", *kind)):
        assert moves() == expected


def test_processes_are_as_many_as_games_at_once_up_to_a_limit(monkeypatch):
    monkeypatch.setattr(boards, "MAX_PROCESSES", 3)
    Path("starts").touch()
    with rules_of(heap("bare")):
        kept = []
        for _ in range(4):
            kept.append(game := new_game("heap"))
            game.play("most1")
            game.put_aside()
            play_out(new_game("heap"))
        assert len(starts()) == 1
        games = [new_game(f"heap stones={stones}") for stones in range(4, 11)]
        while playing := [game for game in games if game.to_move is not None]:
            for game in playing:
                game.play(game.legal_moves()[0])
        assert [game.places() for game in games] == [[2, 1], [1, 2]] * 3 + [[2, 1]]
        assert len(starts()) == 3
    assert not any(os.path.exists(f"/proc/{pid}") for pid in starts())


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "exited with status 1 before it answered 'play 1 t1'. Its last line on stderr: 'heap.py: out of"),
        ("flood", "more than 50,000 lines"),
        ("refuses-listed", "refused the move 't1', which it had listed"),
        ("lists-twice", "lists a legal move twice"),
        ("lists-resign", "lists the move 'resign'"),
        ("lists-hash", "lists the move 't#'"),
        ("lists-nothing", "lists no legal move"),
        ("moves-after-the-end", "says that the game is over"),
        ("no-such-seat", "not a seat from 1 to 2"),
        ("half-scores", "not one whole number for each seat"),
        ("places-from-0", "not a ranking"),
    ],
)
def test_failure_names_the_program_and_spares_its_other_games(fault, cause):
    with rules_of(heap(fault, "once")):
        other = new_game("heap")
        other.play("most1")
        with pytest.raises(RulesFailure) as failure:
            play_out(new_game("heap"))
        assert str(failure.value).startswith("the rules program heaps 1 (")
        assert cause in str(failure.value)
        assert play_out(other) == play_out(new_game("heap")) == ([0, 1], [2, 1])


def test_hanging_program_is_ended_at_its_deadline():
    Path("starts").touch()
    with rules_of(heap("hang"), seconds=1.5), pytest.raises(RulesFailure, match=r"not answer 'play 1 t1' within 1.5 s"):
        play_out(new_game("heap"))
    assert not os.path.exists(f"/proc/{starts()[0]}")


def test_move_that_is_accepted_though_not_listed_is_the_programs_fault():
    with rules_of(heap("accepts-more")), pytest.raises(RulesFailure, match="accepted the move 't3', which it had not"):
        game = new_game("heap")
        game.play("most1")
        game.play("t3")


def test_program_that_gives_another_game_for_the_same_moves_fails():
    with rules_of(heap("remembers-games", "bare")), pytest.raises(RulesFailure, match="same moves gave another game"):
        game = new_game("heap stones=0")
        game.play("most3")
        game.copy().play("t1")
        game.play("t2")


def test_idle_process_that_died_costs_no_game_and_another_version_does_not_take_its_place(real_children):
    Path("starts").touch()

    def kill():
        os.kill(starts()[-1], signal.SIGKILL)
        os.waitid(os.P_PID, starts()[-1], os.WEXITED | os.WNOWAIT)

    with rules_of(heap()):
        kill()
        assert play_out(new_game("heap"))
        kill()
        Path("upgraded").touch()
        with pytest.raises(RulesFailure, match="replaced by 'heaps 2'"):
            play_out(new_game("heap"))


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["no-such-program"], "cannot run the rules program 'no-such-program': no such command$"),
        (["plain"], "it is not executable"),
        (["./crlf"], "CRLF line ends"),
        (["true"], "exited with status 0 before it answered 'list_commands'"),
        (heap("no-places", "no-scores"), "does not list scores or places"),
    ],
)
def test_what_is_no_rules_program_is_refused_at_once(argv, cause):
    Path("plain").touch()
    Path("crlf").write_bytes(b"#!/bin/sh\r\n")
    Path("crlf").chmod(0o755)
    with pytest.raises(RefereeError, match=cause), rules_of(argv):
        pass


def test_forked_process_leaves_its_parents_programs_alone():
    with rules_of(heap()):
        game = new_game("heap")
        game.play("most1")
        if not (child := os.fork()):
            try:
                os._exit(play_out(game) != ([0, 1], [2, 1]))
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert play_out(game) == ([0, 1], [2, 1])
