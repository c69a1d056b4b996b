import json
import os
import pty
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from referee.cli.app import run
from referee.games import new_game
from tests.players.support import PLAIN, faulty
from tests.support import json_lines, match, referee, refusal, spawn

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mach", "did you mean 'match'"),
        ("match", "GAME"),
        ("match arktya random random", "did you mean 'arktia'"),
        ("match arktia random", "2, 3 or 4 players"),
        ("match arktia random gredy", "did you mean 'greedy'"),
        ("match arktia random a=./nothing", "'./nothing': no such command"),
        ("match arktia random 'unclosed", "quotation"),
        ("match arktia random random --game 2", "--games"),
        ("match arktia random random --games 0", "--games"),
        ("match arktia random random --jobs many", "--jobs"),
        ("match arktia random random --clock 10+", "such as 10+0.1"),
        ("match arktia random random --move-time nan", "--move-time must be"),
        ("match arktia random random --announce atonce", "did you mean 'at-once'"),
        ("match arktia random random --set neutral=true", "did you mean 'neutrals'"),
        ("match arktia random random --set neutrals", "key=value"),
        ("match arktia random random --set players=5", "2, 3 or 4"),
        ("match arktia random random --set players=3", "needs 3 bots"),
        ("match snowman-meltdown random random --set suits=ss", "suits"),
        ("match moscow-ice random random random --set partners=true", "partners"),
        ("match iceberg random random --set starts=e5,a1", "water"),
        ("match arktia human random --jobs 2", "one game at a time"),
        ("match arktia random random --key-file results/key", "outside the output folder"),
        ("match arktia random random --out /dev/null/x", "cannot write to the output folder"),
        ("show nothing.rec", "no such record"),
        ("verify nothing.rec", "no such file"),
    ],
)
def test_wrong_input_gets_one_line_before_anything_is_written(arguments, cause, here):
    assert cause in refusal(*arguments.split())
    assert not list(here.iterdir())


def test_single_game_shows_its_board_its_result_and_its_record():
    shown = referee("match", "arktia", "greedy", "random").stdout
    (record,) = Path("results/records").iterdir()
    assert json.loads(referee("show", record, "--json").stdout)["board"] in shown
    assert "greedy" in shown
    assert f"Record: {record}" in shown


def test_show_gives_the_board_at_a_move():
    (game,) = match("arktia", PLAIN, PLAIN, "--max-moves", 4)
    start, second = (json.loads(referee("show", game["record"], "--move", n, "--json").stdout) for n in (0, 2))
    assert (len(start["legal_moves"]), start["last"]) == (72, None)
    assert (second["to_move"], second["last"]["seat"]) == ("1", 2)
    assert second["board"] in referee("show", game["record"], "--move", 2).stdout
    assert "from 0 to 4" in refusal("show", game["record"], "--move", 5)


def test_match_adds_to_a_folder_whatever_games_it_holds():
    for game in ("arktia", "iceberg"):
        match(game, PLAIN, PLAIN, "--max-moves", 4)
    assert "2 records;" in referee("verify", "results").stdout


def test_progress_bar_is_drawn_on_a_terminal_and_only_there():
    command = ["match", "arktia", PLAIN, PLAIN, "--games", "2", "--max-moves", "4"]
    assert referee(*command).stderr == ""
    ours, theirs = pty.openpty()
    with spawn(*command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        drawn = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                drawn += data
    os.close(ours)
    assert b"2/2" in drawn


def test_log_is_json_on_request():
    log = json_lines(referee("match", "arktia", faulty("exits"), PLAIN, "--log-json", "--verbose").stderr)
    assert [(line["level"], line["event"]) for line in log] == [("warning", "forfeit"), ("debug", "game over")]


def test_closed_output_stops_the_match_cleanly():
    command = ["match", "arktia", faulty("varies"), PLAIN, "--games", "100000", "--jobs", "3", "--json"]
    with spawn(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
    assert "unfinished" not in referee("verify", "results").stdout


def test_human_is_asked_again_with_the_reason_and_has_no_clock():
    done = referee("match", "arktia", "human", PLAIN, "--json", stdin="what\r\ng@z9\nmoves\nG@C3\nresign\n")
    (game,) = json_lines(done.stdout)
    assert (game["moves"], [forfeit["kind"] for forfeit in game["forfeits"]]) == (2, ["resign"])
    for text in ("Key:", "unreadable move", "illegal move: off-board", "d@a1 d@a2", "Seat 2 played"):
        assert text in done.stderr
    clocks = json.loads(referee("show", game["record"], "--json").stdout)["clocks"]
    assert [clock["move"] for clock in clocks] == [None, 60_000_000]


def test_two_humans_share_the_keyboard_and_the_end_of_input_resigns():
    (game,) = match("arktia", "human", "human", stdin="g@c3\nd@c4\nt@c5")
    assert (game["seats"], game["moves"], game["places"]) == (["human", "human-2"], 3, [1, 2])


def test_human_may_quit_and_is_shown_only_moves_that_a_person_can_make():
    done = referee("match", "iceberg", "human", PLAIN, "--json", stdin="what\nquit\nwhat\n")
    assert [forfeit["kind"] for forfeit in json_lines(done.stdout)[0]["forfeits"]] == ["resign"]
    (hint,) = re.findall("unreadable move.*for example, (.*)", done.stderr)
    assert set(re.split(", | or ", hint)) <= set(new_game("iceberg").legal_moves())


@pytest.mark.parametrize(("flags", "warns"), [(["--clock", "600"], True), (["--move-time", "600"], True), ([], False)])
def test_more_jobs_than_cores_get_a_warning_if_there_is_a_clock(monkeypatch, flags, warns):
    monkeypatch.setattr("referee.players.limits.cores", lambda: 1)
    monkeypatch.setattr("referee.cli.logs.configure_logs", lambda **_: None)
    with capture_logs() as log:
        run(["match", "arktia", PLAIN, PLAIN, "--games", "2", "--jobs", "2", "--max-moves", "1", *flags])
    assert any("Lower --jobs" in line["event"] for line in log) == warns
