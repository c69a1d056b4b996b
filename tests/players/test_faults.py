"""Misbehaving bots, as real child processes of a real `referee match`."""

import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from referee.players.botlog import MAX_LOG
from referee.records.record import verify_file
from tests.players.support import PLAIN, faulty, is_running, on_both
from tests.support import json_lines, match, referee, refusal, spawn, wait_for

pytestmark = pytest.mark.usefixtures("here")


def play(*bots, moves=12, flags=()):
    games = match("arktia", *bots, "--max-moves", moves, "--log-dir", "logs", *flags)
    for game in games:
        verify_file(Path(game["record"]))
    return games


def forfeit_of(bot, *flags):
    (game,) = play(bot, PLAIN, flags=flags)
    (forfeit,) = game["forfeits"]
    assert (game["ending"], game["places"], forfeit["seat"]) == ("forfeit", [2, 1], 1)
    return forfeit


def log_of(name):
    (path,) = Path("logs").glob(f"*/*-{name}.log")
    return path.read_text()


@on_both
@pytest.mark.parametrize(
    ("habit", "kind", "cause"),
    [
        ("segfaults", "crash", "signal 11 (SIGSEGV)"),
        ("exits_leaving_a_child", "crash", "status 4"),
        ("endless_line", "protocol", "more than"),
        ("endless_lines", "protocol", "more than 50,000 lines"),
        ("endless_blank_lines", "protocol", "more than 50,000 lines"),
        ("endless_stale_replies", "protocol", "more than 50,000 lines"),
        ("endless_reply", "protocol", "1,048,576 bytes"),
        ("huge_frame", "protocol", "1,048,576 bytes"),
        ("garbage", "protocol", "unreadable move"),
        ("resigns", "resign", "resigned"),
    ],
)
def test_fault_is_a_forfeit_of_its_own_kind(habit, kind, cause, zeromq):
    forfeit = forfeit_of(faulty(habit, zeromq))
    assert forfeit["kind"] == kind
    assert cause in forfeit["detail"]


@pytest.mark.parametrize(
    ("habit", "zeromq", "hint"),
    [
        *((habit, zeromq, "too slow") for habit in ("hangs", "stops_itself", "stops_reading") for zeromq in (0, 1)),
        ("answers_without_reading", False, "not reading"),
        ("no_flush", False, "flush"),
    ],
)
def test_silence_is_a_timeout_with_a_hint(habit, zeromq, hint):
    (game,) = play(faulty(habit, zeromq), PLAIN, flags=["--move-time", 0.7])
    (forfeit,) = game["forfeits"]
    assert (forfeit["seat"], forfeit["kind"]) == (1, "timeout")
    assert "within 0.7 s" in forfeit["detail"]
    assert hint in forfeit["detail"]


@pytest.mark.parametrize(
    ("habit", "zeromq"),
    [
        ("answers_twice", True),
        ("refuses_game_over", False),
        ("trickles", False),
        ("no_closing_line", True),
    ],
)
def test_harmless_habit_plays_normally(habit, zeromq):
    games = play(faulty(habit, zeromq), PLAIN, flags=["--games", 2])
    assert [(game["ending"], game["forfeits"]) for game in games] == [("move-limit", [])] * 2


@on_both
def test_exit_in_genmove_is_a_crash_at_once_and_the_bot_is_restarted(zeromq):
    # A deadline far beyond the test's own shows that no clock found the crash.
    games = play(faulty("exits", zeromq), PLAIN, flags=["--games", 2, "--move-time", 100_000])
    assert [game["moves"] for game in games] == [0, 1]
    for game in games:
        (forfeit,) = game["forfeits"]
        assert (game["seats"][forfeit["seat"] - 1], forfeit["kind"]) == ("exits", "crash")
        assert "status 3" in forfeit["detail"]
        assert forfeit["stderr"] == ["first words", "last words \\x1b[31m"]
        assert b"last words" not in Path(game["record"]).read_bytes()


@on_both
def test_bot_that_hangs_up_and_lives_on_forfeits_without_waiting_for_its_clock(zeromq):
    forfeit = forfeit_of(faulty("hangs_up", zeromq), "--move-time", 100_000)
    assert forfeit["kind"] == ("protocol" if zeromq else "crash")
    assert "closed" in forfeit["detail"]


def test_message_of_two_frames_breaks_the_protocol():
    assert "one frame" in forfeit_of(faulty("two_frames", zeromq=True))["detail"]


@pytest.mark.parametrize(
    ("command", "kind", "cause"),
    [
        ("sleep 300", "timeout", "start-up"),
        ("sh -c 'sleep 300' {endpoint}", "timeout", "has not joined"),
        ("false", "crash", "status 1"),
        ("false {endpoint}", "crash", "before it joined"),
        ("yes", "protocol", "lines"),
        ("cat /dev/zero", "protocol", "8 MiB"),
    ],
)
def test_program_that_is_no_bot_forfeits(command, kind, cause):
    forfeit = forfeit_of(command, "--start-time", 2 if kind == "timeout" else 60)
    assert forfeit["kind"] == kind
    assert cause in forfeit["detail"]


def test_two_bots_that_both_fail_to_start_share_the_place():
    (game,) = play("false", "false")
    assert (game["places"], len(game["forfeits"])) == ([1, 1], 2)


@on_both
def test_late_reply_is_not_taken_for_the_next_move(zeromq):
    first, second = play(faulty("late_once", zeromq), PLAIN, flags=["--games", 2, "--move-time", 2.5])
    assert [forfeit["kind"] for forfeit in first["forfeits"]] == ["timeout"]
    assert (second["ending"], second["forfeits"]) == ("move-limit", [])


@on_both
def test_reply_that_came_while_the_referee_was_stopped_is_not_late(zeromq):
    command = ["match", "arktia", faulty("waits_for_go", zeromq), PLAIN, "--clock", "2", "--json"]
    with spawn(*command, "--max-moves", 12, stdout=subprocess.PIPE, text=True) as process:
        wait_for(Path("asked").exists)
        process.send_signal(signal.SIGSTOP)
        Path("go").touch()
        wait_for(Path("answered").exists)
        time.sleep(2.2)  # This is the fault: a stop that outlasts the bot's clock.
        process.send_signal(signal.SIGCONT)
        (game,) = json_lines(process.communicate()[0])
    assert game["forfeits"] == []


@on_both
def test_megabytes_of_stderr_do_no_harm_and_the_log_is_capped(zeromq):
    (game,) = play(faulty("shouts", zeromq), PLAIN)
    assert game["forfeits"] == []
    assert MAX_LOG <= len(log_of("shouts")) < MAX_LOG + 100


@on_both
def test_banner_and_debug_lines_go_to_the_log(zeromq):
    (game,) = play(faulty("chatters", zeromq), PLAIN)
    assert game["forfeits"] == []
    assert "debug \ufffd: = thinking\n=x\n=999999 stale\n" in log_of("chatters")


@on_both
def test_same_illegal_move_forfeits_once_a_game_with_the_rule(zeromq):
    for game in play(faulty("illegal", zeromq), PLAIN, flags=["--games", 3]):
        (forfeit,) = game["forfeits"]
        assert forfeit["kind"] == "illegal"
        assert forfeit["detail"].count(": ") >= 2


def test_report_holds_the_position_the_rule_the_exchange_and_stderr():
    bot = f"sh -c {shlex.quote('echo my last words >&2; exec ' + faulty('illegal').partition('=')[2])}"
    done = referee("match", "arktia", bot, PLAIN, "--json")
    (forfeit,) = json_lines(done.stdout)[0]["forfeits"]
    report = Path(forfeit["report"]).read_text()
    for part in (forfeit["detail"], "arktia players=2", "genmove 1", " a1-a2", "my last words"):
        assert part in report
    assert report in done.stderr
    assert not Path(forfeit["report"]).is_relative_to(Path("results").resolve())


@on_both
@pytest.mark.parametrize("habit", ["exits_after_each_game", "hangs_after_each_game"])
def test_nothing_after_the_last_move_costs_this_game_or_the_next(habit, zeromq):
    games = play(faulty(habit, zeromq), PLAIN, flags=["--games", 2, "--command-time", 1.5])
    assert [game["forfeits"] for game in games] == [[], []]


@on_both
def test_seat_that_is_out_cannot_forfeit(zeromq):
    (game,) = play(faulty("stops_and_exits", zeromq), faulty("slow"), moves=14)
    assert (game["forfeits"], game["moves"]) == ([], 14)


@on_both
def test_declined_game_stops_the_match_and_leaves_no_record(zeromq):
    assert "declines declined the game" in refusal("match", "arktia", PLAIN, faulty("declines", zeromq))
    assert "0 records;" in referee("verify", "results").stdout


def test_two_bots_with_one_routing_id_do_not_disturb_each_other():
    (game,) = play(faulty("plain", zeromq=True), faulty("plain", zeromq=True))
    assert (game["seats"], game["forfeits"]) == (["plain", "plain-2"], [])


@pytest.mark.parametrize("name", [os.fsdecode(b"bad\xff"), "\x1b[2J\x07", "<script>[red]", "../../up", "=1+2", "a b"])
def test_name_and_comment_stay_text(name, here):
    done = referee(
        "match", "arktia", faulty("comments", name=name), faulty("illegal_later", name=name), "--log-dir", "logs"
    )
    (record,) = Path("results/records").iterdir()
    shown = referee("show", record).stdout
    safe = name.encode("unicode_escape").decode()
    assert safe in done.stdout
    assert safe in shown
    assert "\\x9b2J<script>" in shown
    for text in (done.stdout, done.stderr, shown, referee("verify", record).stdout):
        assert text.replace("\n", "").isprintable()
    assert sorted(path.name for path in here.iterdir()) == ["logs", "results"]
    assert len(list(Path("logs").glob("*/*.txt"))) == 1


def test_path_with_spaces_works_quoted_or_whole():
    script = Path("my bots/the bot").resolve()
    script.parent.mkdir()
    script.write_text(f"#!/bin/sh\nexec {PLAIN.partition('=')[2]}\n")
    script.chmod(0o755)
    (game,) = play(shlex.quote(str(script)), f"whole={script}")
    assert (game["seats"], game["forfeits"]) == (["the bot", "whole"], [])


def test_bot_that_deletes_itself_crashes_and_the_match_goes_on():
    Path("once").write_text("#!/bin/sh\nrm once\n")
    Path("once").chmod(0o755)
    games = play("./once", PLAIN, flags=["--games", 2])
    assert [game["forfeits"][0]["kind"] for game in games] == ["crash", "crash"]


@on_both
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_referee_leaves_no_process_and_keeps_finished_games(number, zeromq):
    if not Path("/proc/self").exists():
        pytest.skip("needs /proc")
    wrapped = f"sh -c {shlex.quote(faulty('clings', zeromq).partition('=')[2] + '; true')}"
    command = ["match", "arktia", wrapped, PLAIN, "--games", "3", "--max-moves", "12", "--json"]
    with spawn(*command, stdout=subprocess.PIPE, text=True) as process:
        first = process.stdout.readline()
        wait_for(Path("hanging").exists)
        process.send_signal(number)
        games = json_lines(first + process.stdout.read())
        process.wait(60)
    pids = Path("pids.txt").read_text().split()
    wait_for(lambda: not any(map(is_running, pids)), seconds=20)
    verdict = referee("verify", "results").stdout
    if number == signal.SIGKILL:
        assert [game["ending"] for game in games] == ["move-limit"]
        assert "1 record, 1 unfinished" in verdict
        play(PLAIN, PLAIN)
        assert "3 records;" in referee("verify", "results").stdout
    else:
        assert process.returncode == 128 + number
        assert [(game["ending"], game["places"] is None) for game in games] == [
            ("move-limit", False),
            ("aborted", True),
        ]
        assert "2 records;" in verdict


@on_both
def test_many_short_clock_games_at_once_lose_none_on_time(zeromq):
    bots = faulty("plain", zeromq), PLAIN
    games = match("arktia", *bots, "--games", 100, "--jobs", 12, "--clock", "1+0.02", "--max-moves", 30)
    assert len(games) == 100
    assert [game["forfeits"] for game in games if game["forfeits"]] == []


@on_both
@pytest.mark.parametrize(("hard", "message"), [(64, "lowered --jobs"), (4096, "raised the limit")])
def test_low_limit_on_open_files_blames_no_bot(hard, message, zeromq):
    bots = faulty("plain", zeromq), faulty("resigns", zeromq)
    done = referee(
        *("match", "arktia", *bots, "--games", 50, "--jobs", 50, "--json"),
        limits=[(resource.RLIMIT_NOFILE, (64, hard))],
        fresh=hard == 64,  # A forked bot costs its parent one more descriptor.
    )
    assert message in done.stderr
    assert [game["forfeits"][0]["kind"] for game in json_lines(done.stdout)] == ["resign"] * 50


def test_full_disk_stops_the_match_blames_no_bot_and_loses_nothing_reported():
    done = referee(
        *("match", "arktia", PLAIN, PLAIN, "--games", 100, "--jobs", 2, "--max-moves", 12, "--json"),
        status=2,
        limits=[(resource.RLIMIT_FSIZE, (8000, 8000))],
    )
    games = json_lines(done.stdout)
    assert "cannot write to results" in done.stderr
    assert 0 < len(games) < 100
    assert not any(game["forfeits"] for game in games)
    referee("verify", "results", *(game["record"] for game in games))
    play(PLAIN, PLAIN)
    assert "unfinished" not in referee("verify", "results").stdout


@on_both
def test_nothing_that_a_bot_is_given_holds_the_seed(zeromq):
    (game,) = match("iceberg", faulty("spy", zeromq), "random", "--seed", "hush-hush", "--max-moves", 30)
    seed = verify_file(Path(game["record"])).contest.seed
    spied = Path("spied.txt").read_text()
    assert "entropy" in spied
    assert not any(secret in spied for secret in (seed.hex(), "hush-hush", game["id"]))


def test_bot_has_command_time_to_exit():
    done = referee("match", "arktia", faulty("saves_slowly"), PLAIN, "--max-moves", 2, "--command-time", 60)
    assert Path("saved").exists()
    assert "killed" not in done.stderr


def test_bot_that_does_not_exit_is_killed_and_the_log_says_so():
    done = referee("match", "arktia", faulty("stays"), PLAIN, "--max-moves", 2, "--command-time", 2, "--log-json")
    (line,) = (line for line in json_lines(done.stderr) if line.get("bot") == "stays")
    assert line["event"].startswith("killed a bot that had not exited")
    assert "--command-time" in line["event"]


def test_ctrl_c_cuts_short_the_wait_for_a_bot_to_exit():
    arguments = ("match", "arktia", faulty("stays"), PLAIN, "--max-moves", 2, "--command-time", 100_000, "--json")
    with spawn(*arguments, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
