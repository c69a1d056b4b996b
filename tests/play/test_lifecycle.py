"""Seat, play, seal, report, recover: in one process, with scripted bots."""

import errno
import os
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from referee.errors import RefereeError
from referee.match.terms import Clock
from referee.play.interfaces import Listener, OnDecline, Policy
from referee.records.audit import audit
from referee.records.journal import read_journal
from referee.records.record import verify_file
from tests.play.support import COMMANDS, World, fixture

SECOND = Clock(move=1_000_000)


def kinds(game):
    return [(forfeit["seat"], forfeit["kind"]) for forfeit in game["forfeits"]]


def times(game, world, seat):
    events = verify_file(world.folder.record(game["id"])).contest.events
    return [event["us"] / 1e6 for event in events if event["type"] == "move" and event["seat"] == seat]


def test_games_are_played_in_order_and_reported_once_they_verify(world):
    games = world.match([fixture("ab"), fixture("ba")])
    assert [(game["seats"], game["ending"]) for game in games] == [(list(s), "move-limit") for s in ("ab", "ba")]
    findings = audit(world.folder)
    assert (findings.failures, findings.unfinished, len(world.results())) == ([], [], 2)


@pytest.mark.parametrize("jobs", [1, 3])
def test_no_more_games_run_at_once_than_there_are_jobs(world, jobs):
    assert len(world.match([fixture() for _ in range(7)], jobs=jobs, a={"think": 0.2})) == 7
    assert world.launched.most_at_once == 2 * jobs


@pytest.mark.parametrize(
    ("habit", "kind"),
    [
        ({"genmove": "a1-a1"}, "illegal"),
        ({"genmove": "gibberish"}, "protocol"),
        ({"genmove": "?no idea"}, "protocol"),
        ({"genmove": "resign"}, "resign"),
        ({"genmove": None}, "timeout"),
        ({"think": 1.1}, "timeout"),
        ({"list_commands": None}, "timeout"),
        ({"list_commands": "play"}, "protocol"),
        ({"new_game": None}, "timeout"),
        ({"entropy": "not hex"}, "protocol"),
        ({"genmove": lambda bot: bot.drop()}, "crash"),
    ],
)
def test_fault_is_a_forfeit_of_its_own_kind_with_a_report(world, habit, kind):
    (game,) = world.match([fixture(clock=SECOND)], b=habit)
    assert (kinds(game), game["places"]) == ([(2, kind)], [1, 2])
    (report,) = world.heard.reports
    assert (report.bot, report.path.read_text()) == ("b", report.text)


def test_a_move_is_charged_the_time_that_it_took(world):
    (game,) = world.match([fixture(clock=SECOND)], a={"think": 0.7}, b={"think": 0.2})
    assert times(game, world, 1) == pytest.approx([0.7] * 3, abs=0.01)
    assert times(game, world, 2) == pytest.approx([0.2] * 3, abs=0.01)


def test_total_clock_runs_out_and_an_increment_saves_it(world):
    games = world.match([fixture(clock=Clock(2_000_000, gain)) for gain in (0, 500_000)], a={"think": 0.9})
    assert list(map(kinds, games)) == [[(1, "timeout")], []]


def test_a_busy_referee_does_not_take_its_own_work_for_downtime(world):
    world.loop.add_ticker(lambda _: world.time.work(0.8))
    with capture_logs() as log:
        late, in_time = world.match([fixture("ab", clock=SECOND), fixture("ca")], b={"think": 2.8}, c={"think": 2.8})
    assert (kinds(late), kinds(in_time)) == ([(2, "timeout")], [])
    assert all(1.1 < seconds <= 2.8 for seconds in times(in_time, world, 1))
    assert world.loop.unseen > 5
    assert any("times on record may be too short" in line["event"] for line in log)


def test_time_in_which_the_referee_was_stopped_is_counted_and_charged_to_nobody(world):
    def stop_the_referee(bot):
        world.later(0, lambda: world.time.stop(30))
        return bot.said("set_legal_moves")[-1][0]

    (game,) = world.match([fixture(clock=SECOND)], a={"genmove": stop_the_referee, "think": 0.5})
    assert kinds(game) == []
    assert max(times(game, world, 1)) <= 0.5
    assert world.loop.unseen == pytest.approx(90, abs=1)


def test_a_declined_game_means_what_the_policy_says(world):
    with pytest.raises(RefereeError, match="the bot b declined the game 'moscow-ice"):
        world.match([fixture()], b={"new_game": "?not that"})
    with closing(World()) as again:
        assert again.match([fixture()], Policy(OnDecline.CANCEL), b={"new_game": "?not that"}) == []
    with closing(World()) as again:
        (game,) = again.match([fixture()], Policy(OnDecline.FORFEIT), b={"new_game": "?not that"})
    assert kinds(game) == [(2, "declined")]
    assert len(world.results()) == 1


def test_a_bot_that_takes_receipts_hears_of_the_end_only_when_the_record_is_stored(world):
    def note_what_is_stored(bot):
        stored.append(len(world.results()))
        return ""

    stored = []
    world.match([fixture()], a={"commands": f"{COMMANDS} receipt", "game_over": note_what_is_stored})
    assert stored == [1]
    assert len(world.launched.started[0].said("receipt")) == 1


def test_a_live_game_is_journalled_before_any_bot_hears_of_a_move(world):
    def note_the_journal(bot):
        (path,) = world.folder.live.glob("*.live")
        seen.append((sum("move" in event for event in read_journal(path)), len(bot.said("play"))))
        return bot.said("set_legal_moves")[-1][0]

    seen = []
    world.match([fixture()], Policy(OnDecline.HALT, live=True), b={"genmove": note_the_journal})
    assert seen == [(1, 1), (3, 2), (5, 3)]


def test_games_that_share_a_seed_are_kept_secret_and_stored_together(world):
    shared = {"seed": bytes(32), "sharers": 2, "terms": {"dice": "shared"}}
    journals = []
    world.loop.add_ticker(lambda _: journals.extend(world.folder.live.glob("*.live")))
    world.match([fixture("ab", **shared), fixture("ba", **shared)], a={"think": 1})
    assert journals == list(world.folder.live.glob("*.set")) == []
    assert len(world.heard.ended_at) == 2
    assert len(set(world.heard.ended_at)) == 1


def test_a_signal_seals_the_games_in_play_as_aborted(world):
    world.later(2.5, lambda: setattr(world.loop, "signal", 2))
    (game,) = world.match([fixture(), fixture()], a={"think": 1})
    assert (game["ending"], game["moves"], game["forfeits"]) == ("aborted", 4, [])
    assert audit(world.folder).unfinished == []


def test_a_folder_that_cannot_be_written_stops_the_run_and_reports_nothing(world, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RefereeError, match="cannot write to results: No space left"):
        world.match([fixture() for _ in range(100)], a={"think": 1})
    assert world.heard.games == []


def test_a_listener_that_fails_is_not_taken_for_a_fault_of_the_game(world):
    class Deaf(Listener):
        def forfeited(self, report):
            raise BrokenPipeError

    world.heard = Deaf()
    with pytest.raises(BrokenPipeError):
        world.match([fixture()], b={"genmove": "resign"})
    assert [result.entry["ending"] for result in world.results()] == ["forfeit"]


def test_a_seat_far_behind_catches_up_in_several_writes_and_is_not_charged_for_them(world, endless_game):
    long_opening = fixture(game=endless_game, clock=SECOND, max_moves=12_002, terms={"opening": 12_000})

    def read_slowly(bot):
        if len(bot.heard) % 5000 == 100 and len(bot.heard) < 10_000:
            world.time.work(3)
        return ""

    (game,) = world.match([long_opening], a={"play": read_slowly})
    assert kinds(game) == []
    assert [len(bot.said("play")) for bot in world.launched.started] == [12_001, 12_001]


def test_a_callback_that_raises_does_not_take_the_later_ones_with_it(world):
    called = []
    for step in (lambda: called.append(1), lambda: 1 / 0, lambda: called.append(3)):
        world.loop.soon(step)
    with pytest.raises(ZeroDivisionError):
        world.run(1)
    world.run(1)
    assert called == [1, 3]
