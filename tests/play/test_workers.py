"""Games that are spread over worker processes behave as those of one process."""

import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from referee.play.workers.sizing import FEWEST_GAMES, workers_for
from referee.players.limits import cores
from referee.players.spec import BotSpec
from referee.records.audit import audit
from referee.records.checkpoint import Receipt
from referee.records.entries import Folder
from referee.records.journal import read_journal
from referee.records.record import verify_file
from tests.players.support import is_running
from tests.support import json_lines, match, need, referee, spawn, wait_for
from tests.tournament.support import counted, plain, results, run, slots, write

pytestmark = [pytest.mark.usefixtures("here"), pytest.mark.skipif(cores() < 2, reason="workers need two cores")]

OUT = Path("results")
SHORT = "--max-moves", 6, "--jobs", 2, "--log-dir", "logs"
BOT = """\
import os, sys, time
def note(*words):
    with open("notes", "a") as file:
        file.write(" ".join(map(str, words)) + "\\n")
habits = sys.argv[1:]
note("started", os.getpid(), os.getppid())
print("hello from", os.getpid(), file=sys.stderr, flush=True)
for line in sys.stdin:
    number, name, *words = line.split()
    sign, text = "=", ""
    if name == "list_commands":
        text = "new_game\\nset_legal_moves\\ngenmove" + "\\nreceipt" * ("receipt" in habits)
    elif name == "new_game" and "declines" in habits:
        sign = "?"
    elif name == "set_legal_moves":
        legal = words
    elif name == "genmove":
        while "waits" in habits and not os.path.exists("go"):
            time.sleep(0.02)
        text = "a1-a1" if "cheats" in habits else legal[0]
    elif name == "receipt":
        note("receipt", words[0])
    print(f"{sign}{number} {text}\\n", flush=True)
note("dismissed")
"""


def bot(name, *habits):
    Path("bot.py").write_text(BOT)
    return f"{name}={sys.executable} -ES bot.py {' '.join(habits)}"


def notes(kind):
    lines = Path("notes").read_text().splitlines() if Path("notes").exists() else []
    return [line.split()[1:] for line in lines if line.startswith(kind)]


def children(pid, module):
    found = subprocess.run([need("pgrep"), "-P", str(pid), "-f", module], capture_output=True, text=True)
    return list(map(int, found.stdout.split()))


@contextmanager
def playing(*bots, games=FEWEST_GAMES, fresh=True):
    """Only if it is `fresh` are its workers its children, which die with it."""
    with (
        open("stdout", "w") as out,
        spawn("match", "moscow-ice", *bots, "--games", games, "--json", *SHORT, stdout=out, fresh=fresh) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def reported():
    return json_lines(Path("stdout").read_text().rpartition("\n")[0])


def is_sound():
    findings = audit(Folder(OUT))
    return not (findings.failures or findings.unfinished or [*OUT.glob("live/*.live"), *OUT.glob("live/*.part")])


def test_workers_are_started_only_where_they_pay():
    bots = [BotSpec("a", ("a",))]
    assert [workers_for(*size, bots) for size in ((1, 10**6), (2, 10), (2, 10**6), (999, 10**6))] == [0, 0, 2, cores()]


def test_seeded_match_is_the_same_with_workers_whose_bots_stay_warm():
    def games(out, jobs):
        played = match(
            "iceberg", bot("a"), bot("b"), "--games", FEWEST_GAMES, "--seed", "s", *SHORT, "--jobs", jobs, "--out", out
        )
        records = [verify_file(Path(game["record"])).contest for game in played]
        return {c.seed: (c.terms.seats, c.result, [event.get("move") for event in c.events[1:]]) for c in records}

    spread = games(OUT, 2)
    assert (len(notes("started")), len({parent for _, parent in notes("started")})) == (4, 2)
    (log,) = Path("logs").glob("*/*-a.log")
    assert log.read_text().count("hello from") == 2
    assert is_sound()
    assert not any(is_running(int(pid)) for pids in notes("started") for pid in pids)
    assert len(spread) == FEWEST_GAMES
    assert spread == games("alone", 1)


def test_forfeits_are_reported_and_receipts_are_sent():
    games = match("moscow-ice", bot("a", "receipt"), bot("b", "cheats"), "--games", FEWEST_GAMES, *SHORT, "--jobs", 8)
    assert Counter(forfeit["kind"] for game in games for forfeit in game["forfeits"]) == {"illegal": FEWEST_GAMES}
    assert "illegal move 'a1-a1'" in Path(games[-1]["forfeits"][0]["report"]).read_text()
    receipts = {token: Receipt.parse(token).checkpoint for (token,) in notes("receipt")}
    assert len(receipts) == FEWEST_GAMES
    assert not audit(Folder(OUT), None, receipts).failures


def test_declined_game_stops_the_match_and_leaves_no_record():
    done = referee("match", "moscow-ice", bot("a"), bot("b", "declines"), "--games", 1000, *SHORT, status=2)
    assert "the bot b declined the game" in done.stderr
    assert list((OUT / "records").iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_stop_shows_and_keeps_the_moves_of_slow_games_and_leaves_no_process(number):
    with playing(bot("a"), bot("b", "waits")) as process:
        journals = wait_for(lambda: len(found := list(OUT.glob("live/*.live"))) == 2 and found)
        wait_for(lambda: sum("move" in event for path in journals for event in read_journal(path)) == 1)
        ours = children(process.pid, "referee.play.workers")
        assert len(ours) >= 2
        process.send_signal(number)
        wait_for(lambda: process.poll() is not None or len(reported()) == 2)
        Path("go").touch()
        assert process.wait(60) == (130 if number == signal.SIGINT else -9)
    wait_for(lambda: not any(map(is_running, [*ours, *(int(pid) for pid, _ in notes("started"))])))
    match("moscow-ice", bot("a"), bot("b"), *SHORT)
    assert sorted(game.entry["moves"] for game in results(OUT) if game.entry["ending"] == "aborted") == [0, 1]
    assert is_sound()


@pytest.mark.parametrize("victim", ["worker", "writer"])
def test_process_of_ours_that_dies_costs_no_bot_a_game(victim):
    with playing(bot("a"), bot("b"), games=600, fresh=victim == "writer") as process:
        wait_for(lambda: (OUT / "ledger.jsonl").exists() and (OUT / "ledger.jsonl").read_text().count("start") > 40)
        if victim == "worker":
            pid = int(wait_for(lambda: notes("started"))[0][1])
        else:
            pid = children(process.pid, "workers.writer")[0]
        os.kill(pid, signal.SIGKILL)
        assert process.wait(120) == 0
    games = reported()
    assert Counter(tuple(game["seats"]) for game in games if game["places"]) == {("a", "b"): 300, ("b", "a"): 300}
    assert not any(game["forfeits"] for game in games)
    assert is_sound()


def test_kill_among_quick_games_loses_none_that_was_reported():
    with playing(bot("a"), bot("b"), games=10**6):
        wait_for(lambda: len(reported()) > 100)
    match("moscow-ice", bot("a"), bot("b"), *SHORT)
    assert {game["id"] for game in reported()} <= {game.entry["id"] for game in counted(OUT)}
    assert is_sound()


def test_tournament_plays_each_game_once():
    write(plain("abcde"), format="swiss", rounds=FEWEST_GAMES // 4)
    assert len(run("--jobs", 2)) == len(slots(counted())) == FEWEST_GAMES


def test_workers_leave_by_themselves_when_the_output_is_closed():
    """Their bots are sent away, where a worker that had to be killed would take them with it unasked."""
    command = "match", "moscow-ice", bot("a", "receipt"), bot("b"), "--games", 10**6, "--json", *SHORT
    with spawn(*command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == 141
    assert len(notes("dismissed")) == len(notes("started"))
    assert is_sound()
