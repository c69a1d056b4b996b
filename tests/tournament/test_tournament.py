"""`referee tournament` on this machine."""

import json
import os
import pty
import resource
import shutil
import subprocess
import tomllib
from contextlib import suppress

import pytest

from referee.records.record import verify_file
from tests.players.support import is_running
from tests.support import ROOT, referee, refusal, spawn
from tests.tournament.support import FILE, OUT, bot, counted, notes, plain, run, standings, write

pytestmark = pytest.mark.usefixtures("here")


def events(game):
    return verify_file(OUT.parent / game["record"]).contest.events


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_records_and_standings_credit_the_bot_that_always_wins(seats):
    write({"a": bot("resign"), "best": bot(), "c": bot("resign"), "d": bot("resign")}, options={"players": seats})
    games = [game for game in run("--jobs", 2) if "best" in game["seats"]]
    assert all(game["seats"][game["places"].index(1)] == "best" for game in games)
    best, *others = standings().values()
    assert (best["name"], best["wins"], best["points"]) == ("best", len(games), len(games))
    assert [seat["wins"] for seat in best["seats"].values()] == [len(games) // seats] * seats
    assert all(other["rating"] < best["rating"] < 2000 for other in others)
    referee("verify", OUT)


def test_the_table_at_the_end_is_the_one_that_the_ledger_alone_gives(here):
    write({"a": bot(), "b": bot("resign"), "c": bot(), "d": bot(), "e": bot("crash")}, format="swiss", rounds=3)
    printed = referee("tournament", FILE, "--jobs", 3).stdout.partition("\nRecords:")[0]
    (here / "copy").mkdir()
    shutil.copy(OUT / "ledger.jsonl", "copy")
    assert printed.startswith("12 games of iceberg")
    assert "Byes" in printed
    assert referee("standings", "copy").stdout.startswith(printed)


def test_each_bot_has_its_own_folder_environment_and_clock(here):
    (here / "my bots").mkdir()
    script = here / "my bots" / "my bot.sh"
    script.write_text(f"#!/bin/sh\nexec {' '.join(bot('tell')['command'])}\n")
    script.chmod(0o755)
    own = {"command": "./my bot.sh", "folder": "my bots", "env": {"COLOUR": "blue"}, "clock": "50+1"}
    write({"a": own, "b": bot("tell", move_time=70)}, clock=90)
    game = json.loads(referee("tournament", here / FILE, "--json", cwd="/").stdout.splitlines()[0])
    header, *rest = events(game)
    assert {event["comment"] for event in rest if "comment" in event} == {f"{here}/my bots blue", f"{here} None"}
    assert [list(clock.values()) for clock in header["clocks"]] == [[50e6, 1e6, None], [90e6, 0, 70e6]]
    assert "blue" not in (OUT / "ledger.jsonl").read_text()


def test_declining_is_a_forfeit_once_a_game():
    write({"a": bot("decline"), "b": bot(), "c": bot("decline")})
    assert len(run()) == 6
    assert {name: (line["wins"], line["draws"], line["forfeits"]) for name, line in standings().items()} == {
        "b": (4, 0, {}),
        "a": (0, 0, {"declined": 4}),
        "c": (0, 0, {"declined": 4}),
    }


@pytest.mark.parametrize(("habits", "verdict"), [(["resign"], "H1"), ([], "H0")])
def test_the_sequential_test_stops_at_all_wins_and_at_all_draws(habits, verdict):
    write({"new": bot(), "old": bot(*habits)}, sprt={"elo0": 0, "elo1": 100}, max_moves=8, opening=6)
    assert f"{verdict} accepted" in referee("tournament", FILE, "--jobs", 3).stdout
    state = standings()["new"]["sprt"]
    assert state["verdict"] == verdict
    assert 8 < state["sets"] < 14
    assert len(counted()) % 2 == 0
    assert run() == []


def test_rotations_share_their_dice_and_opening_but_no_process():
    write({name: bot("notes=notes") for name in "ab"}, rounds=2, shared_dice=True, opening=8, max_moves=10)
    by_set = {}
    for record in map(events, run("--jobs", 2)):
        drawn = tuple(event["move"] for event in record if event["type"] == "draw")[:8]
        assert (record[0]["dice"], len(drawn)) == ("shared", 8)
        by_set.setdefault(record[0]["labels"]["set"], []).append((record[-1]["seed"], drawn))
    (one, same), (other, other_again) = by_set.values()
    assert one == same != other == other_again
    assert len(set(notes("start"))) == 8
    assert os.listdir(OUT / "live") == []
    referee("verify", OUT)


def test_processes_are_reused():
    write({name: bot("notes=notes") for name in "abc"}, rounds=3)
    assert len(run()) == 18
    assert len(notes("start")) == 3
    assert not any(is_running(pid) for (pid,) in notes("start"))


def test_few_open_files_and_many_bots_blame_nobody():
    write(plain(f"bot{number}" for number in range(24)), games_per_bot=2)
    done = referee("tournament", FILE, "--jobs", 50, fresh=True, limits=[(resource.RLIMIT_NOFILE, (64, 64))])
    assert "lowered --jobs" in done.stderr
    assert [(line["games"], line["forfeits"]) for line in standings().values()] == [(2, {})] * 24


def test_a_dry_run_sizes_the_schedule_and_names_each_bot_that_fails():
    broken = {"command": ["sh", "-c", "echo no weights >&2; exit 3"]}
    write({"a": bot("notes=notes"), "b": broken, "c": bot("decline"), "d": bot(), "e": bot()}, rounds=10)
    done = referee("tournament", FILE, "--dry-run", status=1)
    assert "200 games" in done.stdout
    verdicts = {row.split()[0]: row.partition("decision")[2].strip() for row in done.stdout.splitlines()[-5:]}
    assert verdicts["a"] == verdicts["d"] == verdicts["e"] == "yes"
    assert verdicts["b"].startswith("crash: it exited with status 3")
    assert verdicts["c"].startswith("declined")
    assert "no weights" in done.stderr
    assert not (OUT.exists() or notes("move"))


@pytest.mark.parametrize(
    "wrapper", [["env", "COLOUR={folder}"], ["sh", "-c", 'export COLOUR=$PWD; eval "$0"', "{command}"]]
)
def test_a_wrapper_runs_the_command(here, wrapper):
    write({"a": bot("tell", "odd argument's"), "b": {"command": "random"}}, wrapper=wrapper)
    assert {event["comment"] for event in events(run()[0]) if "comment" in event} == {f"{here} {here}"}


@pytest.mark.parametrize(
    ("text", "cause"), [("#!/no/python\n", "/no/python"), ("#!/bin/sh\r\n", "LF line ends"), ("import os\n", "#! line")]
)
def test_a_script_that_cannot_run_stops_the_tournament_before_any_game(here, text, cause):
    (here / "late").write_text(text)
    (here / "late").chmod(0o755)
    write(plain("ab") | {"c": {"command": "./late"}})
    assert cause in refusal("tournament", FILE)
    assert not OUT.exists()


def test_a_terminal_shows_a_bar_the_standings_and_the_test():
    write({"new": bot("slow=0.05"), "old": bot("resign")}, sprt={"elo1": 50})
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with spawn("tournament", FILE, stdout=subprocess.DEVNULL, stderr=theirs, env=env) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as screen:
            while block := screen.read(4096):
                shown += block
    assert process.returncode == 0
    assert all(word in shown.decode() for word in ("━", " left", "95% interval", "resign", "LLR"))


@pytest.mark.parametrize("example", sorted((ROOT / "examples/tournament").glob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_start(example):
    shutil.copytree(example.parent, "examples")
    for name, section in tomllib.loads(example.read_text()).get("bots", {}).items():
        if section.get("remote"):
            referee("entrants", "add", name, "--file", "examples/entrants.json")
    done = referee("tournament", f"examples/{example.name}", "--dry-run", "--json", "--out", OUT)
    assert json.loads(done.stdout)["failures"] == {}


def test_more_jobs_than_cores_get_a_warning_if_there_is_a_clock():
    write(plain("ab"), move_time=600, rounds=2, max_moves=1)
    done = referee(
        "tournament", FILE, "--jobs", 2, preexec_fn=lambda: os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    )
    assert "more games at once than cores" in done.stderr
