import subprocess

import pytest

from tests.games.support import vectors
from tests.support import REFEREE, referee


def replies(*commands):
    return referee("rules", stdin="\n".join(commands)).stdout.split("\n\n")[:-1]


@pytest.mark.parametrize("name", ["arktia", "iceberg", "moscow-ice", "snowman-meltdown"])
def test_a_whole_vector_plays_and_is_undone_through_the_rules_commands(name):
    vector = vectors(name)[0]
    talk = [(f"new_game {vector['game']}", "")]
    for step in vector["steps"]:
        move = f"{step['to_move']} {step['play']}"
        talk += [("to_move", step["to_move"]), ("legal_moves", step["legal"]), (f"is_legal {move}", "true")]
        talk += [(f"play {move}", ""), ("scores", step["scores"]), ("places", step["places"])]
    for step in reversed(vector["steps"]):
        talk += [("undo", ""), ("legal_moves", step["legal"])]
    assert replies(*(command for command, _ in talk)) == [f"= {reply}".strip() for _, reply in talk]


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("play 1 g@c4", "? illegal move: not-your-turn: "),
        ("play chance g@c4", "? illegal move: not-your-turn: "),
        ("play 2 g@z9", "? illegal move: off-board: "),
        ("play 2 hello", "? unreadable move: "),
        ("play 2 g@c\u2074", "? unreadable move: "),
        ("play 7 g@c4", "? syntax error: "),
        ("play 2", "? syntax error: "),
        ("is_legal 2 hello", "= false"),
        ("is_legal 1 g@c4", "= false"),
        ("new_game chess", "? unknown game"),
        ("new_game arktia players=5", "? players must be 2, 3 or 4"),
        ("set_position arktia", "? bad position: "),
        ("perft -1", "? syntax error: "),
        ("perft 0", "= 1"),
        ("Position", "? unknown command"),
    ],
)
def test_refusal_or_question_changes_nothing(command, reply):
    *_, before, answer, after, undone = replies(
        "new_game ARKTIA", "play 1 G@C3", "position", command, "position", "undo"
    )
    assert answer.startswith(reply)
    assert (after, undone) == (before, "=")


def test_position_carries_the_game_and_undo_stops_there():
    position = replies("new_game iceberg players=3", "play 1 @b2", "position")[-1][2:]
    answers = replies("to_move", f"set_position {position}", "to_move", "undo", "showboard", "quit", "name")
    assert answers[0].startswith("? no game")
    assert answers[1:4] == ["=", "= 2", "? cannot undo"]
    assert answers[4].startswith("= iceberg\n")
    assert answers[5:] == ["="]


def test_bad_bytes_are_never_fatal():
    done = subprocess.run([*REFEREE, "rules"], input=b"new_game \xff\x00\n5 name\r\n", capture_output=True, check=True)
    assert done.stdout.startswith(b"? unknown game")
    assert done.stdout.endswith(b"=5 ice-referee\n\n")


def test_games_lists_designers_player_counts_and_options():
    listed = referee("games").stdout
    for text in ("Stefan Kögl", "Hale-Evans", "Kenneth Leyhe Sr.", "Kendall Johns", "2, 3, 4 or 6", "carry_enclosed"):
        assert text in listed
