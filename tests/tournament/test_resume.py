import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from random import Random
from unittest.mock import Mock

import pytest

from referee.records.entries import Folder
from referee.records.keys import SigningKey
from referee.records.record import verify_file
from referee.tournament.plan import Plan
from referee.tournament.tournament import Tournament
from tests.players.support import is_running
from tests.support import json_lines, referee, refusal, wait_for
from tests.tournament.support import (
    BOT,
    FILE,
    OUT,
    bot,
    counted,
    notes,
    plain,
    results,
    run,
    running,
    slots,
    standings,
    write,
)
from tests.warm.client import Forked

pytestmark = pytest.mark.usefixtures("here")


def seeds():
    """For each set, the seeds that its records reveal."""
    revealed = {}
    for path in (OUT / "records").iterdir():
        contest = verify_file(path).contest
        if contest.seed:
            revealed.setdefault(contest.terms.labels["set"], []).append(contest.seed)
    return revealed


@pytest.mark.parametrize(
    "keys",
    [{"rounds": 2}, {"format": "swiss", "rounds": 6}, {"games_per_bot": 8, "shared_dice": True, "opening": 2}],
    ids=["round-robin", "swiss", "shared-dice"],
)
def test_after_many_kills_the_schedule_is_exact(keys):
    write({"a": bot("slow=0.01"), "b": bot("resign"), "c": bot(), "d": bot("decline"), "e": bot("slow=0.01")}, **keys)
    rng, reported = Random(1), []
    for _ in range(4):
        with running("--jobs", 3, stderr=subprocess.DEVNULL) as process:
            first = process.stdout.readline()
            time.sleep(rng.random() * 0.05)
            process.kill()
            reported += json_lines((first + process.stdout.read()).rpartition("\n")[0])
    reported += run("--jobs", 3)
    assert run() == []
    run("--out", "whole", "--jobs", 2)
    assert slots(counted()) == slots(counted(Path("whole")))
    assert max(Counter(game["id"] for game in reported).values()) == 1
    assert {game["id"] for game in reported} <= {game.header["id"] for game in counted()}
    assert all(
        set(line["forfeits"]) <= {"b": {"resign"}, "d": {"declined"}}.get(n, set()) for n, line in standings().items()
    )
    referee("verify", OUT)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_a_set_that_is_cut_short_reveals_nothing_and_is_played_again_whole(stop):
    write({"a": bot("wait=go", "seat=2", "notes=notes"), "b": bot()}, shared_dice=True, opening=2)
    with running() as process:
        ((waiting, _),) = wait_for(lambda: notes("waiting"))
        assert (results(), os.listdir(OUT / "records"), os.listdir(OUT / "live")) == ([], [], [])
        process.send_signal(stop)
        assert all(game["ending"] == "aborted" for game in json_lines(process.communicate()[0]))
    wait_for(lambda: not is_running(waiting))
    Path("go").touch()
    assert len(run()) == 2
    assert [game.entry["ending"] == "aborted" for game in results()] == [True, True, False, False]
    ((first, second),) = seeds().values()
    assert first == second
    referee("verify", OUT)


DIE_IN_A_COMMIT = """
import os, signal, sys
from referee.cli.main import main
replace, left = os.replace, int(sys.argv.pop(1))
def dying(source, target):
    global left
    replace(source, target)
    if str(target).endswith((".rec", ".set")) and not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
os.replace = dying
main()
"""


@pytest.mark.parametrize("files", [1, 2, 4])
def test_a_kill_between_the_records_of_a_set_loses_none_of_them(files):
    write(plain("abc"), shared_dice=True, options={"players": 3})
    killed = Forked([sys.executable, "-c", DIE_IN_A_COMMIT, str(files), "tournament", FILE])
    assert (killed.wait(60), len(os.listdir(OUT / "records"))) == (-signal.SIGKILL, files - 1)
    assert run() == []
    assert len(counted()) == len(results()) == 3
    assert os.listdir(OUT / "live") == []
    referee("verify", OUT)


@pytest.mark.parametrize("shared", [False, True])
def test_a_full_disk_loses_nothing_and_blames_nobody(shared):
    write(plain("ab"), rounds=8, shared_dice=shared)
    done = referee(
        *("tournament", FILE, "--json"),
        status=2,
        limits=[(resource.RLIMIT_FSIZE, (6000, 6000))],
    )
    assert "cannot write" in done.stderr
    assert json_lines(done.stdout)
    run()
    assert list(slots(counted()).values()) == [1] * 16
    assert not any(line["forfeits"] for line in standings().values())
    referee("verify", OUT)


def test_rounds_and_bots_can_be_added_and_a_bot_withdrawn():
    write(plain("abc"))
    assert len(run()) == 6
    write(plain("dba") | {"c": bot(withdrawn=True)}, rounds=2)
    assert run("--dry-run") == [{"games": 16, "played": 6, "failures": {}}]
    assert len(run()) == 10
    assert {name: line["games"] for name, line in standings().items()} == {"a": 10, "b": 10, "c": 4, "d": 8}


def test_a_change_that_spoils_the_comparison_is_refused_by_name(here):
    shutil.copy(BOT, "own.py")
    (here / "elsewhere").mkdir()
    own = {"command": [sys.executable, "own.py"]}
    bots = plain("abc") | {"d": own}
    write(bots)
    run()
    ledger = (OUT / "ledger.jsonl").read_bytes()
    changes = {
        "game was 'iceberg'": {"game": "arktia"},
        "options.players was '2' in the games so far, and is now '3'": {"options": {"players": 3}},
        "the clock of a was '60 s a decision' in the games so far, and is now '5+0 s'": {"clock": 5},
        "opening was '0'": {"opening": 2},
        "shared_dice was 'false'": {"shared_dice": True},
        "format was 'round-robin'": {"format": "swiss"},
        "the command of b has changed": {"bots": bots | {"b": bot("resign")}},
        "the env of c has changed": {"bots": bots | {"c": bot(env={"DEPTH": 2})}},
    }
    for named, keys in changes.items():
        write(**{"bots": bots, **keys})
        assert named in refusal("tournament", FILE)
    write(bots)
    Path("own.py").write_text(BOT.read_text() + "# stronger\n")
    assert "the program file of d has changed" in refusal("tournament", FILE, "--dry-run")
    assert (OUT / "ledger.jsonl").read_bytes() == ledger


def test_a_sequential_test_keeps_its_baseline():
    write(plain(["new", "old"]), sprt={}, rounds=1)
    assert "undecided" in referee("tournament", FILE).stdout
    write(plain(["new", "older"]), sprt={})
    assert "baseline was 'old'" in refusal("tournament", FILE)


def test_a_folder_of_other_games_is_refused():
    referee("match", "iceberg", "random", "random", "--max-moves", 2, "--out", OUT)
    write(plain("ab"))
    assert "1 game of no tournament" in refusal("tournament", FILE)


def test_a_ledger_of_the_first_format_goes_on_where_it_stopped():
    """Names of sets, lots and fingerprints are stored, so they must never change."""
    stored = Path(__file__).parent / "format1"
    for kind, expected in json.loads((stored / "expected.json").read_text()).items():
        plan = Plan.load(stored / f"{kind}.toml", [])
        bots = {name: plan.spec(name) for name in plan.names}
        tournament = Tournament(plan, bots, Folder(stored / kind), SigningKey(bytes(32)))
        left = [tournament.next_fixture(Mock(can_start=lambda bots: True), 0.0) for _ in expected]
        assert [[f.terms["labels"]["set"], *(spec.name for spec in f.bots)] for f in left] == expected
