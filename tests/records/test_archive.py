import shutil

import pytest

from referee.errors import RefereeError
from referee.records import entries
from referee.records.archive import Archive
from referee.records.entries import Folder
from referee.records.record import seal, verify_file
from tests.records.support import KEY, OTHER_KEY, add_game, contents, create, fill, leaves_of, play, verified
from tests.records.support import write_leaves as rewrite
from tests.support import match, refusal


def left_open(root, **terms):
    """A game of two moves so far, in a folder whose referee has died."""
    archive = Archive(root, KEY)
    contest = play(create(archive, **terms), 2)
    archive.start(contest)
    archive.journal(contest)
    archive.close(clean=False)
    return contest


def settle(root):
    """Open a folder and abort what was left open. Returns those records."""
    archive = Archive(root, KEY)
    for contest in archive.interrupted:
        archive.finish(contest)
    stored = archive.commit()
    archive.close(clean=True)
    assert verified(root).unfinished == []
    return [verify_file(game.path).contest for game in stored]


def test_second_process_on_a_folder_is_refused(here):
    archive = Archive(here / "results", KEY)
    before = contents(here / "results")
    assert "another referee is writing to results" in refusal("match", "arktia", "random", "random")
    assert contents(here / "results") == before
    add_game(archive)
    archive.close(clean=True)
    assert verified(here / "results").games == 1


def test_another_key_is_refused(here):
    fill(here / "results", 1)
    before = contents(here / "results")
    (here / "key").write_text(OTHER_KEY.private_text())
    line = refusal("match", "arktia", "random", "random", "--key-file", "key")
    assert f"signed by another key, {KEY.verifier}" in line
    assert contents(here / "results") == before


def test_match_seals_what_a_crash_left_and_goes_on(here):
    (here / "key").write_text(KEY.private_text())
    left_open(here / "results")
    archive = Archive(here / "results", KEY)
    finished = play(create(archive))
    archive.start(finished)
    archive.folder.record(finished.terms.id).write_bytes(seal(finished.events, KEY))
    archive.close(clean=False)
    assert len(match("arktia", "random", "random", "--max-moves", 2, "--key-file", "key")) == 1
    findings = verified(here / "results")
    assert (findings.games, findings.unfinished) == (3, [])


@pytest.mark.parametrize(
    "damage",
    [
        lambda root: rewrite(root, leaves_of(root)[:-1]),
        lambda root: rewrite(root, [leaf.replace(b"bot1", b"bot3") for leaf in leaves_of(root)]),
        lambda root: rewrite(root, leaves_of(root) + leaves_of(root)[1:2]),
        lambda root: rewrite(root, leaves_of(root) + leaves_of(root)[2:3]),
        lambda root: rewrite(root, [*leaves_of(root), b"junk"]),
        lambda root: rewrite(root, []),
        lambda root: (root / "checkpoint").unlink(),
        lambda root: (root / "checkpoint").write_text("junk"),
        lambda root: (root / "ledger.jsonl").unlink(),
    ],
    ids=["cut", "changed", "start-again", "record-again", "junk", "emptied", "no-head", "bad-head", "no-ledger"],
)
def test_damaged_ledger_is_never_signed_again(tmp_path, damage):
    fill(tmp_path, 1)
    damage(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(RefereeError, match="choose another --out"):
        Archive(tmp_path, KEY)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("change", [{"seats": ["a"]}, {"seats": ["\udcff", "b"]}, {"game": "chess"}])
def test_unsigned_start_that_could_not_be_sealed_is_refused(tmp_path, change):
    left_open(tmp_path)
    opening, start = leaves_of(tmp_path)
    entry = entries.decode(start)
    entry["header"].update(change)
    rewrite(tmp_path, [opening, entries.encode(entry)])
    with pytest.raises(RefereeError, match="is damaged"):
        Archive(tmp_path, KEY)


def test_unsigned_result_without_its_record_is_refused(tmp_path):
    forged = entries.record_entry(play(left_open(tmp_path)), "0" * 64)
    rewrite(tmp_path, [*leaves_of(tmp_path), entries.encode(forged)])
    with pytest.raises(RefereeError, match="is not this referee's"):
        Archive(tmp_path, KEY)


@pytest.mark.parametrize("labels", [{"round": 1}, {"note": "x" * 70_000}, {"note": "\udcff"}])
def test_game_that_could_not_be_read_back_is_refused_before_it_starts(tmp_path, labels):
    archive = Archive(tmp_path, KEY)
    with pytest.raises(RefereeError, match="this game cannot be recorded"):
        create(archive, labels=labels)
    archive.close(clean=True)


def test_interrupted_game_comes_back_with_its_moves_and_seed(tmp_path):
    contest = left_open(tmp_path)
    (aborted,) = settle(tmp_path)
    assert (aborted.events[:-2], aborted.seed, aborted.result["ending"]) == (contest.events, contest.seed, "aborted")
    assert list(Folder(tmp_path).live.iterdir()) == []


def test_interrupted_game_can_be_played_to_its_end(tmp_path):
    left_open(tmp_path)
    archive = Archive(tmp_path, KEY)
    archive.finish(play(*archive.interrupted))
    assert archive.commit()[0].summary()["ending"] == "move-limit"
    archive.close(clean=True)
    assert verified(tmp_path).games == 1


def test_interrupted_game_with_fixed_dice_is_aborted_without_its_seed(tmp_path):
    left_open(tmp_path, seed=bytes(32))
    (aborted,) = settle(tmp_path)
    assert (aborted.seed, aborted.moves) == (None, 0)


def test_journal_cut_anywhere_gives_back_its_whole_moves(tmp_path):
    contest = left_open(tmp_path / "out")
    journal = Folder(tmp_path / "out").journal(contest.terms.id)
    data, moves = journal.read_bytes(), []
    for length in [0, *range(len(data) - 80, len(data) + 1)]:
        journal.write_bytes(data[:length])
        archive = Archive(tmp_path / "out", KEY)
        (restored,) = archive.interrupted
        archive.close(clean=False)
        assert restored.events == contest.events[: len(restored.events)]
        moves.append(restored.moves)
    assert moves == sorted(moves)
    assert set(moves) == {0, 1, 2}


def test_game_whose_seed_was_written_does_not_go_on(tmp_path):
    contest = play(left_open(tmp_path))
    (tmp_path / f"live/{contest.terms.id}.part").write_bytes(seal(contest.events, KEY))
    assert settle(tmp_path) == []
    assert verify_file(Folder(tmp_path).record(contest.terms.id)).contest.events == contest.events


def test_hole_that_a_power_cut_left_after_the_head_is_dropped(tmp_path):
    fill(tmp_path, 1)
    with Folder(tmp_path).ledger.open("ab") as file:
        file.write(b'{"type":"sta' + bytes(4096) + b'"}\n{"type":"close"}\n')
    assert verified(tmp_path).games == 1
    assert settle(tmp_path) == []
    assert verified(tmp_path).games == 1


def test_close_is_not_signed_over_an_open_game(tmp_path):
    contest = left_open(tmp_path)
    Archive(tmp_path, KEY).close(clean=True)
    assert verified(tmp_path).unfinished == [contest.terms.id]


def test_folder_without_live_can_be_added_to(tmp_path):
    left_open(tmp_path)
    shutil.rmtree(tmp_path / "live")
    assert [contest.moves for contest in settle(tmp_path)] == [0]
