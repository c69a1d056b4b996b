"""What an earlier release wrote must verify for ever, here and in a verifier written from the manual."""

import shutil

import pytest
from cryptography.exceptions import InvalidSignature

from referee.records.keys import load_key
from referee.records.record import seal
from tests.records import independent
from tests.records.support import FIXTURE, KEY, contents, fill
from tests.support import match, referee

VERIFIER = (FIXTURE / "verifier.txt").read_text().strip()
KEPT = ("--key", VERIFIER, "--receipt", FIXTURE / "receipt.txt", "--checkpoint", FIXTURE / "earlier.checkpoint")


@pytest.fixture
def records():
    return independent.check_folder(FIXTURE / "out", VERIFIER)


def test_fixture_verifies_with_its_receipt_and_checkpoint():
    report = referee("verify", FIXTURE / "out", *KEPT).stdout
    assert ": 9 records; the ledger matches" in report
    assert report.count("the ledger extends it") == 2


def test_match_adds_to_a_copy_of_the_fixture(here):
    shutil.copytree(FIXTURE / "out", "results")
    match("iceberg", "random", "random", "--max-moves", 40, "--key-file", FIXTURE / "test-only.key")
    assert ": 10 records; the ledger matches" in referee("verify", "results", *KEPT).stdout
    assert len(independent.check_folder(here / "results", VERIFIER)) == 10


def test_fixture_holds_every_game_and_kind_of_event(records):
    def values(field):
        return {event[field] for events in records for event in events if field in event}

    assert values("game") == {"arktia", "iceberg", "moscow-ice", "snowman-meltdown"}
    assert values("stream") == {"chance", "opening", "forfeit"}
    assert values("dice") == {"fair", "fixed", "shared"}
    assert values("ending") == {"rules", "move-limit", "aborted"}
    assert values("kind") == {"illegal"}
    assert values("comment")
    assert None in values("seed")


def test_same_events_are_still_sealed_to_the_same_bytes(records):
    key = load_key(FIXTURE / "test-only.key")
    assert {seal(events, key) for events in records} == set(contents(FIXTURE / "out/records").values())


def test_independent_verifier_accepts_new_games_with_dice(tmp_path):
    fill(tmp_path, 3, "snowman-meltdown players=3", max_moves=60, opening=5)
    assert len(independent.check_folder(tmp_path, str(KEY.verifier))) == 3


def test_independent_verifier_refuses_forgeries(records):
    events = next(events for events in records if events[0]["game"] == "iceberg")
    honest, verifier = seal(events, KEY), str(KEY.verifier)
    assert independent.check_record(honest, verifier) == events
    forgeries = {
        "chain": honest.replace(b"greedy", b"greedx"),
        "commitment": seal([*events[:-1], {"type": "seed", "seed": bytes(32)}], KEY),
        "dice": seal([events[0], {"type": "entropy", "values": ["", "1"]}, *events[2:]], KEY),
    }
    for reason, data in forgeries.items():
        with pytest.raises(AssertionError, match=reason):
            independent.check_record(data, verifier)
    with pytest.raises(InvalidSignature):
        independent.check_record(honest[:-64] + bytes(64), verifier)
