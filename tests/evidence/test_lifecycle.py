"""Signing bots on the real lifecycle, whose clock the test moves."""

import os
from contextlib import closing

import pytest

from protocol.framing import Reply
from protocol.joining import Join, JoinError
from referee.records.record import verify_file
from tests.evidence.support import Client
from tests.play.support import ScriptedBot, World

LOBBY = 'max_moves = 10\n[[games]]\ngame = "moscow-ice"'
COMMANDS = "list_commands new_game set_seat terms reveal all_entropy last_signature play set_legal_moves genmove"
EVIDENCE = "game_over receipt lacking checkpoint game_record forfeit_report"


@pytest.fixture
def world(here, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    with closing(World()) as made:
        yield made


def join(world, client, resume=None, count=1, **answers):
    def through_the_seat(bot):
        reply = client.send(" ".join(bot.heard[-1]))
        return reply.text if reply.ok else f"?{reply.text}"

    introduction = Reply(None, True, world.joined.registrar.introduction(client.name, "ab" * 16))
    wishes = client.entrant.introduce(lambda _: introduction, Join(client.name, resume=resume, count=count))
    usual = dict.fromkeys(f"{COMMANDS} {EVIDENCE}".split(), through_the_seat)
    bot = ScriptedBot(world, client.name, **usual | answers)
    bot.session, connect = world.joined.admit(bot, wishes, "ab" * 16)
    connect()
    return bot


@pytest.mark.parametrize("command", ["terms", "reveal", "all_entropy", "genmove", "game_over", "game_record"])
def test_a_seat_may_lose_its_connection_at_any_command(world, ann, bob, command):
    world.lobby(LOBBY)
    join(world, bob)
    first = join(world, ann, **{command: ScriptedBot.drop})
    world.until(lambda: first.closed)
    again = join(world, ann, first.session)
    world.until(lambda: again.said("quit"))
    (game,) = world.heard.games
    assert game["ending"] == "move-limit" and ann.warnings == bob.warnings == []
    assert verify_file(ann.store.path(game["id"], "rec")).contest.moves == 10


def test_a_game_goes_on_only_under_the_key_that_it_began_with(world, ann, bob):
    world.lobby(LOBBY)
    join(world, bob)
    first = join(world, ann, genmove=ScriptedBot.drop)
    world.until(lambda: first.closed)
    for other in (Client("ann", home="elsewhere"), Client("ann", unsigned=True)):
        with pytest.raises(JoinError, match="began its game in play with the key"):
            join(world, other, first.session)


def test_a_seat_that_timed_out_while_away_gets_its_report_when_it_is_back(world, ann, bob):
    world.lobby(LOBBY)
    join(world, bob)
    first = join(world, ann, genmove=ScriptedBot.drop)
    world.until(lambda: world.heard.games)
    again = join(world, ann, first.session)
    world.until(lambda: again.said("quit"))
    game_id = world.heard.games[0]["id"]
    assert ann.store.get(game_id, "report").decode() == world.heard.reports[0].text
    assert bob.store.get(game_id, "report") is None


@pytest.mark.parametrize(
    ("answers", "why"),
    [
        ({"list_commands": "genmove\nplay"}, "must list new_game, set_seat, terms, reveal and all_entropy"),
        ({"terms": "soon"}, "its commitment must be 64 hex digits"),
        ({"reveal": f"{'0' * 64} {'0' * 128}"}, "not what it committed to"),
        ({"reveal": None}, "no reply to reveal"),
        ({"genmove": "a1-a2"}, "the signature on its answer is missing or wrong"),
    ],
)
def test_a_seat_that_signs_wrongly_forfeits_and_its_opponent_is_not_alarmed(world, ann, bob, answers, why):
    world.lobby(LOBBY)
    honest = join(world, bob)
    join(world, ann, **answers)
    world.until(lambda: honest.said("quit"))
    (forfeit,) = verify_file(world.folder.record(world.heard.games[0]["id"])).contest.forfeits
    assert why in forfeit["detail"] and world.heard.reports[0].bot == "ann"
    assert bob.warnings == []


def test_a_seat_that_always_lacks_something_is_seated_all_the_same(world, ann, bob):
    world.lobby(LOBBY)
    join(world, bob)
    greedy = join(world, ann, lacking="checkpoint 1\n" + "x\n" * 1000, checkpoint="")
    world.until(lambda: greedy.said("quit"))
    assert len(world.heard.games) == 1 and len(greedy.said("lacking")) <= 2 * 64


def test_no_seat_pays_for_a_start_that_cannot_be_signed_yet(world, ann, bob, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    world.lobby(LOBBY)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        bots = [join(world, client) for client in (ann, bob)]
        world.run(100)
        assert bots[0].said("new_game") and not bots[0].said("terms")
    world.until(lambda: world.heard.games)
    assert world.heard.games[0]["ending"] == "move-limit"
