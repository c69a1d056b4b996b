"""An honest organiser, and entrants who sign."""

import shutil
from pathlib import Path

import pytest

from protocol.framing import Reply
from protocol.joining import Join, JoinError
from referee.errors import RefereeError
from referee.evidence.keyring import Keyring, public_text
from referee.evidence.vouching import vouching
from referee.match.statements import as_answer
from referee.records.record import verify_file
from tests.evidence.support import Client, Organiser
from tests.records.support import KEY, OTHER_KEY, leaves_of, verified

UNKNOWN = Reply(None, False, "unknown command")


def sentences(stored):
    return vouching(verify_file(stored.path, KEY.verifier).contest.events).sentences()


def key_of(client):
    return public_text(Keyring(client.home).key(client.name))


@pytest.mark.parametrize("setup", ["moscow-ice", "arktia", "iceberg", "snowman-meltdown"])
def test_a_signed_game_verifies_and_the_entrants_hold_all_of_it(organiser, ann, bob, setup):
    stored = organiser.play(ann, bob, setup=setup, max_moves=30, opening=3)
    game_id = stored.contest.terms.id
    assert stored.contest.forfeits == [] and ann.warnings == bob.warnings == []
    assert sentences(stored) == [
        f"The moves of ann (seat 1) are signed by the key {key_of(ann)}.",
        f"The moves of bob (seat 2) are signed by the key {key_of(bob)}.",
        "The keys of ann (seat 1) and bob (seat 2) vouch for the dice.",
    ]
    assert ann.store.games() == {game_id: [f"{game_id}.{kind}" for kind in ("log", "rec", "receipt", "terms")]}
    assert ann.store.get(game_id, "rec") == stored.path.read_bytes()
    assert [path.read_text() for path in ann.store.checkpoint_files()] == [organiser.archive.head.note]
    assert ann.results[-1].startswith(f"game {game_id} ({setup}): ann place ")
    assert {line.split()[0] for line in ann.bot_heard} == {"list_commands", "set_legal_moves", "play", "genmove"}
    assert ann.audit() == ({}, []) and ann.notes == []
    assert verified(Path("results")).games == 1


def test_moves_that_are_given_as_the_start_are_nobodys_answers(organiser, ann, bob):
    given = [event["move"] for event in organiser.play(ann, bob).contest.events if "move" in event][:5]
    stored = organiser.play(ann, bob, start={"position": None, "moves": " ".join(given)}, opening=2)
    assert verify_file(stored.path).contest.moves == 17 and ann.warnings == bob.warnings == []


@pytest.mark.parametrize("listed", ["play start_position", "play set_position", ""])
def test_a_signed_game_may_start_from_a_position(organiser, ann, bob, listed):
    start = {"position": organiser.play(ann, bob, max_moves=5).contest.game.position(), "moves": ""}
    ann.commands = bob.commands = f"set_legal_moves genmove {listed}"
    stored = organiser.play(ann, bob, start=start)
    assert verify_file(stored.path).contest.moves == 12 and ann.warnings == bob.warnings == []


def test_a_record_grows_by_one_signature_a_seat_however_long_the_game(organiser, ann, bob):
    for moves in (10, 60):
        events = organiser.play(ann, bob, max_moves=moves).contest.events
        assert sorted(event["seat"] for event in events if "signed" in event) == [1, 2]


def test_a_game_in_which_nobody_signs_is_of_format_1(organiser):
    stored = organiser.play(Client("ann", unsigned=True), Client("bob", unsigned=True))
    assert not any(b'"format":2' in leaf for leaf in leaves_of(Path("results")))
    assert [len(value) for value in stored.contest.events[1]["values"]] == [64, 64]
    assert sentences(stored)[1:] == [
        "The moves of bob (seat 2) are not signed: they are the referee's word.",
        "No key vouches for the dice: the referee could have chosen them.",
    ]
    assert Path("ann/evidence/ann-unsigned/receipts.txt").read_text() == f"{stored.receipt.token()}\n"


def test_no_key_vouches_for_dice_that_ignore_entropy(organiser, ann, bob):
    assert sentences(organiser.play(ann, bob, seed=bytes(32)))[2].startswith(
        "No key vouches for the dice: they are fixed"
    )


@pytest.mark.parametrize(
    ("answer", "kind", "sent"),
    [("  ReSign \nI give up", "resign", "resign"), ("A1-A1", "illegal", "a1-a1"), ("É" * 300, "protocol", "É" * 200)],
)
def test_a_faulty_answer_is_signed_like_a_move(organiser, ann, bob, answer, kind, sent):
    organiser.seat(ann, bob)
    organiser.run(lambda: any(event.get("seat") == 1 for event in organiser.contest.events))
    ann.script.append(answer)
    organiser.run()
    stored = organiser.seal()
    assert [(forfeit["kind"], forfeit["sent"]) for forfeit in stored.contest.forfeits] == [(kind, sent)]
    assert sentences(stored)[-1] == f"The forfeit of ann (seat 1), {kind}, rests on an answer that it signed."
    assert f"ann (seat 1) forfeits, {kind}: " in bob.results[-1]
    organiser.admit(ann)
    assert ann.audit() == ({}, []) and ann.notes == ann.warnings == []


@pytest.mark.parametrize("line", ["", " A\tB\x00\x1b ", "x" * 199 + "  y", "\u00a0İ\udc80\u2003", "\x85a\x1f"])
def test_an_answer_is_the_same_when_it_is_read_again(line):
    assert as_answer(as_answer(line)) == as_answer(line)


def test_a_seat_that_keeps_its_entropy_back_forfeits_and_no_move_is_played(organiser, ann, bob):
    cat = Client("cat")
    organiser.seat(ann, bob, cat, setup="arktia players=3")
    organiser.run(lambda: bob.said[-1][0] == "reveal")
    organiser.queue.clear()
    organiser.table.failed(3, "timeout", "no reply")
    stored = organiser.seal()
    assert (stored.contest.moves, stored.contest.result["places"]) == (0, [1, 1, 3])
    assert sentences(stored)[-2:] == [
        "The keys of ann (seat 1) and bob (seat 2) vouch for the dice.",
        "The forfeit of cat (seat 3), timeout, is only the referee's word.",
    ]
    assert ann.warnings == []


def test_the_others_play_on_without_a_seat_that_never_committed(organiser, ann, bob):
    organiser.seat(ann, bob, Client("cat"), setup="arktia players=3")
    organiser.table.failed(3, "timeout", "no reply")
    organiser.run()
    assert verify_file(organiser.seal().path).contest.moves == 12
    assert ann.warnings == [] and ann.audit() == ({}, [])


@pytest.mark.parametrize("lost", ["nothing", "the evidence", "the last answer"])
def test_signatures_survive_a_restart_of_both_ends(organiser, ann, bob, lost):
    organiser.seat(ann, bob)
    organiser.run_to(6)
    if lost == "the last answer":
        organiser.keeps_journal = False
        organiser.table.unseat(1, organiser.links[0])
        organiser.table.unseat(2, organiser.links[1])
        organiser.table.ready(1)
        organiser.table.ready(2)
        organiser.run_to(7)
    played = [event["move"] for event in organiser.contest.events if "move" in event]
    organiser.close(clean=False)
    for client in (ann, bob):
        client.restart()
        if lost == "the evidence":
            shutil.rmtree(client.evidence)
    asked = sum(line.startswith("genmove") for line in ann.bot_heard + bob.bot_heard)
    again = Organiser()
    again.resume(again.archive.interrupted[0], ann, bob)
    again.run()
    stored = again.seal()
    assert [event["move"] for event in stored.contest.events if "move" in event][: len(played)] == played
    assert sum(line.startswith("genmove") for line in ann.bot_heard + bob.bot_heard) - asked == 12 - len(played)
    assert len(sentences(stored)) == 3 and ann.warnings == bob.warnings == []
    assert ann.audit() == bob.audit() == ({}, [])


def test_what_a_seat_missed_comes_when_it_is_back(organiser, ann, bob, monkeypatch):
    monkeypatch.setattr("referee.evidence.courier.PIECE", 300)
    organiser.seat(ann, bob)
    organiser.run(lambda: organiser.contest.moves == 4)
    organiser.table.failed(1, "timeout", "no move")
    missed = organiser.seal()
    organiser.play(bob, Client("cat"))
    assert ann.store.get(missed.contest.terms.id, "receipt") is None
    ann.restart()
    organiser.admit(ann)
    assert ann.store.get(missed.contest.terms.id, "rec") == missed.path.read_bytes()
    assert ann.results[-2].endswith("ann place 2, bob place 1; ending forfeit")
    assert [path.read_text() for path in ann.store.checkpoint_files()] == [organiser.archive.head.note]


def test_the_courier_serves_only_a_seats_own_finished_games(organiser, ann, bob):
    done, index = organiser.play(ann, bob).contest.terms.id, 4
    playing = organiser.seat(ann, bob).terms.id
    organiser.run_to(3)
    wishes = [f"game_record {playing} {index + 2} 0", f"receipt {playing} {index + 2}", f"receipt {done} 0"]
    wishes += [f"game_record ../{done} {index} 0", f"receipt {done} 999", f"game_record {done} {index} {'9' * 18}", "x"]
    assert organiser.courier.serve("ann", key_of(ann), "\n".join(wishes)) == []
    assert organiser.courier.serve("cat", key_of(ann), f"game_record {done} {index} 0") == []
    assert len(organiser.courier.serve("ann", key_of(ann), f"game_record {done} {index} 0")) == 1


def test_a_change_of_key_is_entered_with_the_old_keys_signature_if_there_is_one(organiser, ann, bob):
    organiser.play(ann, bob)
    Keyring(ann.home).renew("ann")
    stranger = Client("bob", home="elsewhere")
    organiser.play(ann, stranger)
    keys = [(entry["name"], bool(entry["handover"])) for entry in organiser.archive.other_entries]
    assert keys == [("ann", False), ("bob", False), ("ann", True), ("bob", False)]
    assert stranger.warnings == [f"the ledger has another key for bob, which is none of ours: {key_of(bob)}"]
    assert verified(Path("results")).games == 2
    assert ann.audit() == ({}, [])


def test_a_pinned_key_and_require_signatures_keep_others_out(here, ann, bob):
    organiser = Organiser(require_signatures=True)
    assert organiser.admit(ann, pinned=key_of(ann)).joined
    with pytest.raises(JoinError, match="has pinned another key for bob"):
        organiser.admit(bob, pinned=key_of(ann))
    with pytest.raises(JoinError, match="only bots that sign may play"):
        organiser.admit(Client("cat", unsigned=True))
    for key, why in [(key_of(ann), "proof= must be"), ("01" + "00" * 31, "key= must be"), ("zz", "key= must be")]:
        with pytest.raises(JoinError, match=why):
            organiser.registrar.admit(Join("ann", key=key, proof="01" + "00" * 63), "ab" * 16, None)


def test_a_seat_holds_the_organiser_to_its_key_and_to_signed_play(organiser, ann):
    organiser.admit(ann)
    ann.restart()
    other = Organiser("other", OTHER_KEY)
    with pytest.raises(JoinError, match=r"that it had before: .* give it with --key"):
        other.admit(ann)
    with pytest.raises(JoinError, match=r"we have signed there before: .* use --unsigned"):
        ann.entrant.introduce(lambda _: UNKNOWN, Join("ann"))
    assert other.admit(Client("ann", referee=OTHER_KEY.verifier)).joined
    assert other.admit(ann).joined


def test_a_released_daemon_is_played_unsigned_with_a_warning(ann):
    assert ann.entrant.introduce(lambda _: UNKNOWN, Join("ann")) == Join("ann")
    assert ann.warnings == ["moves are not signed: this referee takes no signatures"]


def test_a_home_that_cannot_be_written_stops_only_an_entrant_who_asked_for_evidence(organiser):
    Path("file").touch()
    homeless = Client("ann", home="file")
    assert organiser.admit(homeless).joined is None
    assert homeless.warnings[0].startswith("moves are not signed: ")
    with pytest.raises(RefereeError, match="cannot write to file/"):
        organiser.admit(Client("ann", evidence=Path("file")))
