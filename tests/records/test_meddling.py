"""Nothing is reported unless it is durably in the files that the folder holds now, whatever was done to them."""

import errno
import fcntl
import os
import shutil
from pathlib import Path

import pytest

from referee.daemon.access import editing_entrants
from referee.errors import RefereeError
from referee.records import entries, files
from referee.records.archive import Archive
from referee.records.keys import load_key
from tests.records.support import KEY, add_game, contents, create, fill, leaves_of, play, verified, write_leaves
from tests.support import spawn, wait_for

OUT = Path("out")
LEDGER = OUT / "ledger.jsonl"


@pytest.fixture
def archive(here):
    """With two games. `older/` is a copy of its folder after the first."""
    archive = Archive(OUT, KEY)
    add_game(archive)
    shutil.copytree(OUT, "older")
    add_game(archive)
    yield archive
    archive.close(clean=False)


def replace(path, data):
    Path("new").write_bytes(data)
    os.replace("new", path)


def copy_whole_folder():
    OUT.rename("moved")
    shutil.copytree("moved", OUT)


def make_again(content=lambda: None):
    shutil.rmtree(OUT)
    for name in ("records", "live"):
        (OUT / name).mkdir(parents=True)
    content()


def roll_back():
    shutil.rmtree(OUT)
    shutil.copytree("older", OUT)


def edited():
    return LEDGER.read_bytes().replace(b"bot1", b"evil", 1)


def edit_in_place():
    LEDGER.write_bytes(edited())
    os.utime(LEDGER, (1, 1))  # File times are too coarse to tell this write from the referee's last.


def second_referee():
    replace(LEDGER, LEDGER.read_bytes())
    fill(OUT, 1)


HARMLESS = {
    "ledger replaced by a copy": lambda: replace(LEDGER, LEDGER.read_bytes()),
    "ledger replaced by an older copy": lambda: os.replace("older/ledger.jsonl", LEDGER),
    "ledger saved again in place": lambda: LEDGER.write_bytes(LEDGER.read_bytes()),
    "ledger deleted": LEDGER.unlink,
    "checkpoint deleted": (OUT / "checkpoint").unlink,
    "checkpoint replaced by an older one": lambda: os.replace("older/checkpoint", OUT / "checkpoint"),
    "live deleted": lambda: shutil.rmtree(OUT / "live"),
    "folder replaced by a copy": copy_whole_folder,
}
HARMFUL = {
    "folder deleted": (lambda: shutil.rmtree(OUT), "it was deleted"),
    "folder made again": (make_again, "it was deleted"),
    "folder used by another run": (lambda: make_again(lambda: fill(OUT, 1)), "rec was deleted"),
    "folder rolled back": (roll_back, "rec was deleted"),
    "records emptied": (lambda: [path.unlink() for path in OUT.glob("records/*")], "rec was deleted"),
    "ledger edited": (lambda: replace(LEDGER, edited()), "was changed"),
    "ledger edited in place": (edit_in_place, "was changed"),
    "ledger cut short in place": (lambda: os.truncate(LEDGER, 300), "was changed"),
    "ledger added to": (lambda: LEDGER.write_bytes(LEDGER.read_bytes() + b'{"type":"close"}\n'), "was added to"),
    "ledger taken over": (second_referee, "was added to"),
}


@pytest.mark.parametrize("meddle", HARMLESS.values(), ids=HARMLESS)
def test_referee_goes_on_where_nothing_can_be_lost(archive, meddle):
    contest = play(create(archive), 1)
    archive.start(contest)
    archive.journal(contest)
    archive.commit()
    meddle()
    if not archive.is_settled:
        archive.commit()
    archive.journal(contest)
    assert (verified(OUT, [archive.head]).games, archive.folder.journal(contest.terms.id).exists()) == (2, True)
    with pytest.raises(RefereeError, match="another referee"):
        Archive(OUT, KEY)
    assert verified(OUT, [add_game(archive).receipt.checkpoint]).games == 3


@pytest.mark.parametrize(("meddle", "why"), HARMFUL.values(), ids=HARMFUL)
def test_referee_reports_nothing_and_writes_nothing_where_something_is_lost(archive, here, meddle, why):
    archive.start(contest := play(create(archive)))
    archive.commit()
    meddle()
    before = contents(here)
    archive.finish(contest)
    for _ in range(2):
        with pytest.raises(OSError, match=why):
            archive.commit()
    assert contents(here) == before


def test_journal_that_cannot_be_made_says_why(archive):
    OUT.rename("moved")
    with pytest.raises(OSError, match="deleted or moved"):
        archive.journal(create(archive))


def test_folder_without_a_game_is_missed_too(here):
    archive = Archive(OUT, KEY)
    make_again()
    with pytest.raises(OSError, match="it was deleted"):
        add_game(archive)
    archive.close(clean=False)
    assert contents(OUT) == {}


def test_records_of_an_earlier_run_are_missed_too(here):
    fill(OUT, 1)
    shutil.copytree(OUT, "older")
    fill(OUT, 1)
    archive = Archive(OUT, KEY)
    roll_back()
    with pytest.raises(OSError, match="rec was deleted"):
        add_game(archive)
    archive.close(clean=False)
    assert contents(OUT) == contents(Path("older"))


def test_referee_goes_on_when_its_folder_is_put_back(archive):
    OUT.rename("moved")
    with pytest.raises(OSError, match="deleted or moved"):
        add_game(archive)
    Path("moved").rename(OUT)
    (stored,) = archive.commit()
    assert verified(OUT, [stored.receipt.checkpoint]).games == 3


def test_ledger_that_is_replaced_in_the_middle_of_a_commit_gets_the_game(archive, monkeypatch):
    def replace_both(source, target):
        if Path(target).name == "checkpoint":
            replace("older/ledger.jsonl", LEDGER)
        replace(source, target)

    replace = os.replace
    monkeypatch.setattr(os, "replace", replace_both)
    assert verified(OUT, [add_game(archive).receipt.checkpoint]).games == 3
    assert not Path("older/ledger.jsonl").exists()


def test_match_whose_folder_is_deleted_stops_and_says_why(here):
    command = ("match", "iceberg", "random", "random", "--games", 10**6, "--max-moves", 4, "--out", OUT)
    with open("errors", "w") as errors, open(os.devnull, "w") as nowhere:
        process = spawn(*command, stdout=nowhere, stderr=errors)
    try:
        wait_for(lambda: any(OUT.glob("records/*")))
        OUT.rename("moved")
        assert process.wait(30) == 2
    finally:
        process.kill()
    assert "cannot write to out: it was deleted or moved while the referee ran" in Path("errors").read_text()


ROUND = {"type": "round", "name": "final", "byes": [], "ties": []}


def test_entry_after_the_checkpoint_is_signed_by_the_next_run_only_if_the_referee_wrote_it(here):
    archive = Archive(OUT, KEY)
    archive.enter(ROUND)
    archive.start(create(archive))
    archive.close(clean=False)
    shutil.copytree(OUT, "forged")
    archive = Archive(OUT, KEY)
    assert (archive.other_entries, archive.head.size) == ([ROUND], 4)
    archive.close(clean=False)
    leaves = leaves_of(OUT)
    for forged in ([*leaves, leaves[2]], [*leaves[:2], entries.encode(ROUND | {"byes": ["evil"]})]):
        write_leaves(Path("forged"), forged)
        with pytest.raises(RefereeError, match="not this referee's"):
            Archive(Path("forged"), KEY)


def test_only_what_is_open_for_writing_is_locked_as_nfs_demands(here, monkeypatch):
    def flock(descriptor, operation):
        modes.append(fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE)

    modes = []
    monkeypatch.setattr(fcntl, "flock", flock)
    with editing_entrants(here / "entrants.json"):
        fill(OUT, 0)
    assert modes == [os.O_RDWR] * 2


def test_new_folders_are_synced_into_their_parents(here, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    Archive(here / "a/b/out", load_key(here / "c/keys/signing.key")).close(clean=False)
    assert {(here / name).stat().st_ino for name in (".", "a", "a/b", "a/b/out", "c", "c/keys")} <= set(synced)


@pytest.mark.parametrize(("error", "calls"), [(0, ["full"]), (errno.ENOTSUP, ["full", "plain"]), (errno.EIO, ["full"])])
def test_macos_is_asked_to_empty_the_drives_cache_and_only_its_refusal_is_excused(monkeypatch, error, calls):
    def full_sync(descriptor, command):
        done.append("full" if command == 51 else command)
        if error:
            raise OSError(error, os.strerror(error))

    done = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_sync)
    monkeypatch.setattr(os, "fsync", lambda descriptor: done.append("plain"))
    try:
        files.sync_file(0)
    except OSError:
        assert error == errno.EIO
    else:
        assert error != errno.EIO
    assert done == calls
