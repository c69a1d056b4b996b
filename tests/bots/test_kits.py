"""Both Python kits, as real processes."""

import json
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from referee.games import load_position, new_game
from tests.players.support import PLAIN
from tests.support import match, referee

KITS = {
    "plain": "from protocol import run_bot as run\ndef choose(turn):\n    legal = turn.legal_moves\n",
    "engine": "from bots import run_engine_bot as run\ndef choose(game, decision):\n    legal = game.legal_moves()\n",
}
either_kit = pytest.mark.parametrize("kit", KITS)


def bot(kit, body, *arguments):
    Path("bot.py").write_text(f"{KITS[kit]}{textwrap.indent(body, '    ')}\nrun(choose, name='mine')\n")
    return shlex.join([sys.executable, "bot.py", *arguments])


def replies(command, *lines):
    done = subprocess.run(shlex.split(command), input="\n".join(lines), capture_output=True, text=True, timeout=90)
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\n\n")[:-1]


def comments(game):
    events = json.loads(referee("show", game["record"], "--json").stdout)["events"]
    return [event["comment"] for event in events if event.get("comment")]


@either_kit
@pytest.mark.parametrize("arguments", [(), ("{endpoint}",)], ids=["stdio", "zeromq"])
def test_a_bot_may_print_and_comment(here, kit, arguments):
    mine = bot(kit, "print('= stop\\n', flush=True)\nreturn legal[0] + '\\n\\nwhy not'", *arguments)
    (game,) = match("arktia", mine, PLAIN, "--max-moves", 8)
    assert game["forfeits"] == []
    assert comments(game) == ["why not"] * 4


@either_kit
@pytest.mark.parametrize(
    ("body", "kind", "clue"),
    [
        ("return 'resign'", "resign", "it resigned"),
        ("return 'stop'", "illegal", "illegal move 'stop'"),
        ("return None", "crash", "must return a move as a str, not None"),
        ("from referee.games import new_game\nnew_game('arktia').play('stop')", "crash", 'bot.py", line 5'),
    ],
)
def test_a_bad_answer_gets_the_forfeit_that_explains_it(here, kit, body, kind, clue):
    (game,) = match("arktia", bot(kit, body), "random", "--log-json")
    (forfeit,) = game["forfeits"]
    assert forfeit["kind"] == kind
    assert clue in "\n".join([forfeit["detail"], *forfeit["stderr"]])


def test_a_turn_holds_what_the_referee_said(here):
    mine = bot("plain", "import json\nreturn legal[0] + '\\n' + json.dumps(vars(turn))")
    (game,) = match("arktia", "random", mine, "--clock", "600+2", "--move-time", 90, "--max-moves", 2)
    (turn,) = map(json.loads, comments(game))
    position = load_position(turn.pop("position"))
    assert position.to_move == 2
    assert turn == {
        "game": "arktia",
        "options": new_game("arktia").options,
        "seat": 2,
        "legal_moves": list(position.legal_moves()),
        "seconds": 90,
        "seconds_left": 600,
        "increment": 2,
    }


def test_a_decision_holds_the_clock_and_starts_afresh_each_game(here):
    told = "d.number, d.seconds, d.seconds_left, d.increment, 0 < d.budget <= 2, 0 <= d.elapsed() < 60"
    mine = bot("engine", f"d = decision\nreturn legal[0] + f'\\n{{{told}}}'")
    timed = ["time_left_ms 1 9000 increment=100 move=3000"]
    answers = replies(mine, "new_game arktia", *timed, "genmove 1", "genmove 2", "new_game arktia", "genmove 1")
    assert [answer.split("\n")[1] for answer in answers if "\n" in answer] == [
        "(1, 3.0, 9.0, 0.1, True, True)",
        "(2, 3.0, 9.0, 0.1, True, True)",
        "(1, None, None, 0.0, True, True)",
    ]


def test_a_chooser_may_play_on_the_game_that_it_is_given(here):
    mine = bot("engine", "game.play(legal[-1])\nreturn legal[0].upper()")
    (game,) = match("iceberg", mine, "random", "--max-moves", 60)
    assert game["forfeits"] == []


@either_kit
def test_a_malformed_command_is_refused_and_the_bot_goes_on(here, kit):
    wrong = ["genmove 1", "new_game", "time_left_ms 1", f"time_left_ms 1 {'9' * 400}", "genmove x"]
    answers = replies(bot(kit, "return legal[0]"), *wrong, "name")
    assert [answer[0] for answer in answers[:-1]] == ["?"] * len(wrong)
    assert answers[-1] == "= mine"


def test_the_engine_kit_passes_the_checker_over_zeromq(here):
    command = shlex.split(bot("engine", "return legal[0]", "{endpoint}"))
    assert " 0 failed" in referee("check", "bot", "--game", "iceberg", "--", *command).stdout
