"""The guard is judged by CPU times and by the order of events, which do not depend on how busy the machine is."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from referee.games import new_game
from referee.match.terms import Clock
from referee.play.fixed_games import FixedGames
from referee.play.interfaces import Fixture, OnDecline, Policy
from referee.play.pool import launched_bots
from referee.play.recorder import Unrecorded
from referee.play.runner import Runner, stoppable_loop
from referee.play.tables import Tables
from referee.players.botlog import LogFolder
from referee.players.cpu_account import FREE_IN_A_WAIT, CpuAccount
from referee.players.limits import Allowances
from referee.players.process.cores import CoreLease, spare_cores
from referee.players.process.sandbox import FairCpu, Sandbox
from referee.players.spec import BotSpec
from tests.support import need

MS = 1_000_000
SCRIPT = Path(__file__).with_name("greedy_for_cpu.py")


class Kept(FixedGames):
    def __init__(self, fixtures):
        super().__init__(fixtures)
        self.contests = []

    def finished(self, contest, fixture):
        self.contests.append(contest)


@pytest.fixture
def play(here):
    """Plays games between bots, each given by its habits."""
    need("bwrap")
    os.mkdir("bot")
    shutil.copy(SCRIPT, "bot")

    def spec(seat, habits):
        box = Sandbox(here / "bot", (), (), 256, 32, FairCpu(1, 100_000))
        argv = (
            ("sh", "-c", habits[3:])
            if habits.startswith("sh ")
            else (sys.executable, "-S", SCRIPT.name, *habits.split())
        )
        return BotSpec(f"{seat} {habits}", argv, str(here / "bot"), (), box)

    def play(*tables, jobs=1, moves=4, seconds=60):
        terms = {"max_moves": moves, "cpu_allowance": 100_000, "format": 2}
        clocks, game = [Clock(move=int(seconds * 1e6))] * 2, new_game("moscow-ice", players=2)
        games = Kept(Fixture(game, [spec(*each) for each in enumerate(table)], clocks, terms=terms) for table in tables)
        logs = LogFolder(here / "logs")
        with stoppable_loop() as loop, launched_bots(loop, Allowances(30, 30), logs, 8) as pool:
            Runner(loop, games, Tables(loop, pool, logs, jobs), Unrecorded(loop), Policy(OnDecline.FORFEIT)).run()
        return games.contests

    return play


def seen(contest, seat):
    return [json.loads(event["comment"]) for event in contest.events if "comment" in event and event["seat"] == seat]


def test_busy_children_stand_still_out_of_turn_though_they_try_to_leave_their_group(play):
    (game,) = play(["children=24", "work=0.1"])
    busy, worker = game.result["cpu"]
    work = len(seen(game, 2)) * 100_000
    assert game.forfeits == []
    assert busy["out_of_turn"] < work / 10
    assert work <= worker["in_turn"] + 20_000 < work * 1.5


def test_a_bot_that_wakes_itself_forfeits_before_its_opponent_can_lose_on_time(play):
    (game,) = play(["children=2 timer=1", "work=20"], seconds=15)
    ((seat, kind),) = [(forfeit["seat"], forfeit["kind"]) for forfeit in game.forfeits]
    assert (seat, kind, game.result["places"]) == (1, "cpu", [2, 1])
    assert game.result["cpu"][0]["out_of_turn"] > 100_000


def test_games_at_once_keep_to_a_core_each(play):
    games = play(["work=0.05", ""], ["", "work=0.05"], jobs=2)
    turns = [seen(game, 1) + seen(game, 2) for game in games]
    assert [len({core for turn in each for core in turn["cores"]}) for each in turns] == [1, 1]


def test_bots_start_in_turn_and_the_next_game_does_not_wait_long_for_one_that_lingers(play, here):
    # The second game outlasts the first one's last words, even if it is given another core and need not wait for them.
    first, second = play(["linger=list_commands", "linger=game_over"], ["linger=list_commands", "work=0.2"])
    spans = sorted(seen(first, seat)[0]["started"] for seat in (1, 2))
    assert spans[0][1] < spans[1][0]
    assert first.forfeits == second.forfeits == []
    assert seen(second, 1)[0]["started"] == seen(first, 1)[0]["started"]
    assert "0.25 s to answer after a game" in "".join(log.read_text() for log in here.glob("logs/*/*.log"))


def test_the_time_of_children_that_have_ended_is_counted(play):
    child = f"{sys.executable} -S -c 'import time\nwhile time.process_time() < 0.1: pass'"
    bot = f"""sh while read id name move rest; do case $name in
        list_commands) text='set_legal_moves genmove' ;; set_legal_moves) first=$move text= ;;
        *) {child}; text=$first ;; esac; printf '=%s %s\\n\\n' $id "$text"; done"""
    (game,) = play([bot, ""])
    work = sum(event.get("seat") == 1 and "us" in event for event in game.events) * 100_000
    assert 0 < work - 40_000 <= game.result["cpu"][0]["in_turn"] < work * 1.5


def test_leases_share_no_core_while_there_are_enough_and_then_share_evenly():
    usable, name = [900, 901, 902], f"test-{os.getpid()}"
    leases = [CoreLease(1, usable, name) for _ in range(6)]
    assert [min(lease.cores) for lease in leases] == usable * 2
    for lease in leases[1::3]:
        lease.release()
    assert spare_cores(usable) == 1
    leases.append(CoreLease(2, usable, name))
    assert 901 in leases[-1].cores
    for lease in leases:
        lease.release()
    assert spare_cores(usable) == 3


def test_what_being_stopped_costs_is_recorded_and_never_adds_up_to_a_forfeit():
    account = CpuAccount(100 * MS, 1)
    for _ in range(1000):
        account.ran(MS, MS, deciding=True)
        account.waited(FREE_IN_A_WAIT)
    assert (account.in_turn, account.out_of_turn, account.is_overdrawn) == (1000 * MS, 5000 * MS, False)


def test_small_thefts_add_up_over_a_game():
    account, overdrawn = CpuAccount(100 * MS, 1), []
    for _ in range(6):
        account.ran(MS, MS, deciding=True)
        account.waited(FREE_IN_A_WAIT + 20 * MS)
        overdrawn.append(account.is_overdrawn)
    assert overdrawn == [False] * 5 + [True]


@pytest.mark.parametrize(("used", "elapsed", "in_turn"), [(96, 100, 100), (0, 100, 10), (1, 1, 1)])
def test_time_that_the_kernel_books_late_is_in_turn_as_far_as_the_turn_had_room_for_it(used, elapsed, in_turn):
    account = CpuAccount(100 * MS, 1)
    account.ran(used * MS, elapsed * MS, deciding=True)
    account.waited(30 * MS)
    assert (account.in_turn, account.in_turn + account.out_of_turn) == (in_turn * MS, (used + 30) * MS)
