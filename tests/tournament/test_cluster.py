"""A real Dask scheduler and worker processes, on loopback."""

import json
import os
import signal
import sys
from contextlib import closing
from copy import deepcopy
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.errors import RefereeError
from referee.games.registry import new_game
from referee.match.contest import Contest
from referee.match.terms import DEFAULT_CLOCK
from referee.net.loop import Loop
from referee.records.archive import Archive
from referee.records.keys import SigningKey
from referee.tournament.cluster import Cluster, checked_replay
from referee.tournament.plan import Plan
from referee.tournament.versions import differences
from referee.tournament.worker import job_of
from tests.entries.support import SH_BOT, folder
from tests.outside.support import heap_command
from tests.players.support import is_running
from tests.support import json_lines, need, referee, wait_for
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

pytestmark = [
    pytest.mark.usefixtures("here"),
    pytest.mark.skipif(not find_spec("distributed"), reason="distributed is not installed"),
]


class Dask:
    """A scheduler and its workers. They are slow to start, so a test gets those that the one before has left alive."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        self.scheduler, self.address, self.workers = None, "", []

    def with_workers(self, count):
        if self.scheduler is None or self.scheduler.poll() is not None:
            self.close()
            file = self.folder / "scheduler.json"
            file.unlink(missing_ok=True)
            self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
            self.address = wait_for(lambda: address_in(file), 180)
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = ("--no-nanny", "--nthreads", 1, "--local-directory", self.folder)
        self.workers += [self._start("worker", self.address, *options) for _ in range(count - len(self.workers))]
        return self.address

    def close(self):
        for process in filter(None, [self.scheduler, *self.workers]):
            end(process)

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1", "--no-dashboard"]
        with self.log.open("a") as log:
            return Forked([*command, "--dashboard-address", "127.0.0.1:0"], stderr=log, cwd="/")


def end(process):
    process.kill()
    process.wait()


def address_in(file):
    try:
        return json.loads(file.read_text())["address"]
    except (OSError, ValueError):
        return None


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with closing(Dask(tmp_path_factory.mktemp("dask"))) as started:
        yield started


@pytest.fixture
def address(dask):
    return dask.with_workers(1)


@pytest.mark.parametrize("shared", [False, True], ids=["fair", "shared"])
def test_a_worker_killed_in_mid_game_costs_no_game_and_blames_no_bot(dask, shared):
    child_of_a_worker = {"command": [sys.executable, "-ES", str(BOT), "wait=go", "notes=notes"]}
    write({"a": child_of_a_worker, "b": bot(), "c": {"command": "random"}}, shared_dice=shared)
    with running("--cluster", dask.with_workers(2), "--jobs", 4) as process:
        wait_for(lambda: notes("waiting"), 180)
        orphan, victim = notes("waiting")[0]
        end(next(worker for worker in dask.workers if worker.pid == victim))
        wait_for(lambda: not is_running(orphan))
        Path("go").touch()
        output, log = process.communicate(timeout=180)
        assert process.returncode == 0, log
    assert sorted(game["ending"] for game in json_lines(output)) == ["aborted"] + ["move-limit"] * 6
    assert list(slots(counted()).values()) == [1] * 6
    assert not any(game.entry["forfeits"] for game in results())
    referee("verify", OUT)


def test_workers_play_from_the_openings_of_a_book(address):
    position = new_game("iceberg").position().replace("coins:-,- hands:6,6", "coins:b2,- hands:5,6")
    Path("book").write_text(f"@b9 @i2\n{position.replace('turn:1', 'turn:2')}")
    write(plain("ab"), book="book", rounds=2)
    assert sorted(game["moves"] for game in run("--cluster", address)) == [6, 6, 8, 8]
    referee("verify", OUT)


def test_worker_plays_by_a_rules_program_and_its_failure_is_named(address):
    write({"a": bot(), "b": {"command": "greedy"}}, game="heap", rules=heap_command(), max_moves=99)
    assert [game["ending"] for game in run("--cluster", address)] == ["rules"] * 2
    referee("verify", OUT, "--rules", heap_command())
    write({"a": bot(), "b": bot()}, game="heap", rules=heap_command("crash"), max_moves=99)
    done = referee("tournament", FILE, "--cluster", address, "--out", "broken", status=2)
    assert "5 times in a row, last because on a worker, the rules program heaps 1" in done.stderr


def test_an_event_of_several_games_and_stages_is_played_on_workers(address):
    games = ["arktia", {"game": "moscow-ice", "options": {"players": 4, "partners": True}, "teams": "self"}]
    stages = [{"format": "swiss", "advance": 2}, {"format": "knockout", "games": ["iceberg"]}]
    write({"a": bot("resign"), "b": bot()}, games=games, stages=stages, max_moves=30)
    played = [(game["game"], len(game["seats"])) for game in run("--cluster", address)]
    assert played == [("arktia", 2)] * 2 + [("moscow-ice", 4)] * 2 + [("iceberg", 2)] * 2
    assert list(standings()) == ["b", "a"]
    referee("verify", OUT)


def test_entries_are_built_once_and_played_on_workers_with_fair_cpu(address):
    need("bwrap")
    folder("entries/a", {"source": SH_BOT, "bot.toml": 'build = "cp source bot"\ncommand = "./bot"'})
    write({"b": {"command": "random"}}, entries="entries", sandbox=True, build={"settle": 0})
    assert [game["forfeits"] for game in run("--cluster", address)] == [[], []]
    assert standings()["a"]["versions"][0]["games"] == 2
    assert all(len(game.entry["cpu"]) == 2 for game in results())


def test_forfeits_come_back_with_their_reports_and_dask_logs_no_traceback(dask, address):
    logged = len(dask.log.read_text())
    write({"a": bot("crash"), "b": bot(), "c": bot("decline")})
    assert json.loads(referee("tournament", FILE, "--cluster", address, "--dry-run", "--json", status=1).stdout)[
        "failures"
    ].keys() == {"c"}
    crash = run("--cluster", address)[0]["forfeits"][0]
    assert (crash["kind"], crash["stderr"]) == ("crash", ["I give up"])
    assert "I give up" in Path(crash["report"]).read_text()
    assert standings()["c"]["forfeits"] == {"declined": 4}
    assert "Traceback" not in dask.log.read_text()[logged:]


def test_workers_drop_the_games_of_a_killed_coordinator_which_goes_on_at_home(address):
    write({"a": bot("wait=go", "notes=notes"), "b": bot()}, move_time=600)
    with running("--cluster", address) as process:
        ((waiting, _),) = wait_for(lambda: notes("waiting"), 180)
        process.send_signal(signal.SIGKILL)
    wait_for(lambda: not is_running(waiting))
    Path("go").touch()
    run()
    assert [game.entry["ending"] for game in results()] == ["aborted", "move-limit", "move-limit"]


def test_a_bot_that_a_worker_lacks_is_refused_before_any_game(address):
    write(plain("a") | {"b": {"command": "./missing"}})
    last = referee("tournament", FILE, "--cluster", address, status=2).stderr.splitlines()[-1]
    assert "on the worker tcp://127.0.0.1" in last
    assert "'./missing'" in last
    assert results() == []


def test_a_lost_scheduler_stops_the_run_and_blames_nobody(dask, address):
    write({"a": bot("wait=go", "notes=notes"), "b": bot()}, move_time=600)
    with running("--cluster", address) as process:
        wait_for(lambda: notes("waiting"), 180)
        end(dask.scheduler)
        log = process.communicate(timeout=180)[1]
    assert process.returncode == 2
    assert "Traceback" not in log, log
    assert "the scheduler is lost" in log.splitlines()[-1]
    assert {game.entry["ending"] for game in results()} == {"aborted"}


def test_a_wrong_address_is_refused():
    write(plain("ab"))
    done = referee("tournament", FILE, "--cluster", "carrier-pigeon://x", status=2, fresh=True)
    assert "no Dask scheduler answers" in done.stderr


def test_a_game_that_does_not_replay_is_not_sealed(here):
    archive = Archive(here / "out", SigningKey(os.urandom(32)))
    sent = archive.create(new_game("iceberg"), ["a", "b"], [DEFAULT_CLOCK] * 2, max_moves=2)
    archive.close(clean=True)
    played = Contest(sent.terms, sent.seed)
    played.begin(["", ""])
    while not played.result:
        played.move(played.game.legal_moves()[0], 1)
    assert checked_replay(sent, played.events).result == played.result
    forgeries = [played.events[:3], played.events[:-1], [], [*played.events[:2], {"type": "move"}]]
    for index, change in [(0, {"seats": ["b", "a"]}), (2, {"move": "@e5"}), (-2, {"places": [2, 1]})]:
        forgeries.append(deepcopy(played.events))
        forgeries[-1][index].update(change)
    for events in forgeries:
        with pytest.raises(RefereeError, match="does not replay"):
            checked_replay(sent, events)


def test_job_is_plain_data():
    job = job_of(Plan.load(write(plain("ab"), clock="10+0.1"), [Path("key")]))
    assert json.loads(json.dumps(job)) == job


def test_versions_that_differ_are_named_in_a_failure(here):
    def machine(python, dask):
        return {"packages": {"python": f"{python}.final.0", "dask": dask, "distributed": dask}}

    ours = machine("3.11.7", "2025.1.0")
    versions = {"client": ours, "scheduler": machine("3.11.2", "2025.1.0"), "workers": {"tcp://a": ours}}
    assert differences(versions) == ""
    versions["workers"]["tcp://b"] = machine("3.13.1", "2024.8.0")
    client = SimpleNamespace(
        nthreads=lambda: {"tcp://b": 1},
        get_versions=lambda: versions,
        run=lambda *_, **__: {"tcp://b": TypeError("code() takes 16 arguments")},
    )
    with closing(Loop()) as loop, pytest.raises(RefereeError) as failure:
        Cluster(loop, client, Plan.load(write(plain("ab")), []), None, None).check_workers()
    assert "the coordinator has Python 3.11 with dask 2025.1.0" in str(failure.value)
    assert "the worker tcp://b has Python 3.13 with dask 2024.8.0" in str(failure.value)
