"""A crash, a power cut or a failing disk at each file operation in turn."""

import errno
import os
import shutil
from contextlib import contextmanager, suppress
from itertools import count, product
from pathlib import Path

import pytest

from referee.errors import RefereeError
from referee.records import entries
from referee.records.archive import Archive
from referee.records.checkpoint import Checkpoint
from referee.records.entries import Folder
from tests.records.support import KEY, add_game, contents, create, fill, leaves_of, play, verified

OPERATIONS = ("open", "pwrite", "fsync", "replace", "ftruncate", "unlink", "mkdir")


class Crash(BaseException):
    pass


class Disk:
    """Fails from operation number `at`, `times` times, and knows what a power cut would leave."""

    def __init__(self, root, at, fault, times):
        self.root, self.done = root, []
        self._failing, self._fault = range(at, at + times), fault
        self._paths = {}
        self._synced = {root / name: data for name, data in contents(root).items()}
        self._named = dict(self._synced)

    @property
    def has_failed(self):
        return len(self.done) > self._failing.start

    @contextmanager
    def mounted(self):
        with pytest.MonkeyPatch.context() as patch:
            for name in OPERATIONS:
                patch.setattr(os, name, self._wrap(name, getattr(os, name)))
            yield

    def _wrap(self, name, real):
        def operation(*arguments):
            if name == "open" and not arguments[1] & os.O_CREAT and Path(arguments[0]).is_file():
                return real(*arguments)
            self.done.append(name)
            if len(self.done) - 1 in self._failing:
                self._fail(name, real, arguments)
            result = None if name == "fsync" else real(*arguments)
            if name == "open":
                self._paths[result] = Path(arguments[0])
            elif name == "replace":
                self._synced[Path(arguments[1])] = self._synced.pop(Path(arguments[0]), b"")
            elif name == "fsync":
                self._sync(self._paths[arguments[0]])
            return result

        return operation

    def _fail(self, name, real, arguments):
        first = len(self.done) - 1 == self._failing.start
        if name == "pwrite" and first:
            descriptor, data, offset = arguments
            real(descriptor, data[: len(data) * 2 // 3], offset)
        if name == "fsync" and self._fault is OSError and (path := self._paths[arguments[0]]).is_file():
            # As on Linux: the pages that could not be written are forgotten.
            path.write_bytes(self._synced.get(path, b"").ljust(path.stat().st_size, b"\0"))
        raise self._fault(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _sync(self, path):
        if path.is_dir():
            self._named |= {file: self._synced.get(file, b"") for file in path.iterdir() if file.is_file()}
        else:
            self._synced[path] = path.read_bytes()

    def after_power_cut(self, ledger_lost, head_lost, records_lost):
        """The names and bytes of the folder's files, without what was never synced in each part that is lost."""
        now = {self.root / name: data for name, data in contents(self.root).items()}
        files = {path: self._synced.get(path, b"") for path in now if path.parent.name != "live"}
        folder = Folder(self.root)
        if not ledger_lost:
            files[folder.ledger] = now[folder.ledger]
        for path in list(files):
            if (head_lost and path == folder.checkpoint) or (records_lost and path.parent == folder.records):
                files[path] = self._named.get(path)
        return frozenset((path.relative_to(self.root), data) for path, data in files.items() if data is not None)


@pytest.fixture(autouse=True)
def no_real_syncs(monkeypatch):
    """`Disk` keeps track of what is synced, and thousands of real syncs would show nothing more."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(os, "posix_fadvise", lambda *advice: None, raising=False)


@pytest.fixture
def heads(monkeypatch):
    """Every head that is signed, whether or not it reaches the disk."""
    signed, real = [], Checkpoint.sign
    monkeypatch.setattr(Checkpoint, "sign", lambda *arguments: signed.append(real(*arguments)) or signed[-1])
    return signed


def run(root, reported, insist=lambda step: step()):
    """Open a folder, commit two games while a third is in play, commit that, and close."""
    archive = Archive(root, KEY)
    try:
        games = [play(create(archive, max_moves=2), 1) for _ in range(3)]
        for contest in games:
            archive.start(contest)
            insist(lambda contest=contest: archive.journal(contest))
        for batch in (games[:2], games[2:]):
            for contest in batch:
                archive.finish(play(contest))
            reported += insist(archive.commit)
    except BaseException:
        archive.close(clean=False)
        raise
    archive.close(clean=True)


def check_recovery(root, reported, heads):
    """The folder verifies as it is, and again after another run, with each reported game once and unchanged."""
    receipts = [game.receipt.checkpoint for game in reported]
    assert not {game.contest.terms.id for game in reported} & set(verified(root, receipts).unfinished)
    before = len(heads)
    archive = Archive(root, KEY)
    for contest in archive.interrupted:
        archive.finish(contest)
    assert [game.contest for game in archive.commit()] == archive.interrupted
    add_game(archive, max_moves=1)
    archive.close(clean=True)
    findings = verified(root, heads)
    del heads[before:]  # Those were signed in this copy of the folder alone.
    leaves = leaves_of(root)
    ids = [entry["id"] for entry in map(entries.decode, leaves) if entry["type"] == "record"]
    assert (findings.unfinished, findings.games) == ([], len(set(ids)))
    assert len(ids) == len(set(ids))
    assert all(leaves[game.receipt.index] == game.receipt.leaf for game in reported)
    assert os.listdir(root / "live") == []


def each_operation(tmp_path, heads, fault, times, **options):
    """Runs that fail at the first operation, at the second, and so on, until one has no more."""
    fill(tmp_path / "before", 1, max_moves=1)
    for at in count():
        heads.clear()
        disk, reported = Disk(shutil.copytree(tmp_path / "before", tmp_path / str(at)), at, fault, times), []
        with disk.mounted(), suppress(fault, RefereeError):
            run(disk.root, reported, **options)
        if not disk.has_failed:
            assert set(disk.done) == set(OPERATIONS)
            assert len(reported) == 3
            return
        yield disk, reported


def test_crash_at_any_operation_loses_nothing(tmp_path, heads):
    for disk, reported in each_operation(tmp_path, heads, Crash, 1000):
        check_recovery(disk.root, reported, heads)


def test_power_cut_before_or_after_any_sync_or_rename_loses_nothing(tmp_path, heads):
    cut = tmp_path / "cut"
    for disk, reported in each_operation(tmp_path, heads, Crash, 1000):
        if "fsync" in disk.done[-2:] or "replace" in disk.done[-2:]:
            for files in {disk.after_power_cut(*lost) for lost in product([False, True], repeat=3)}:
                for name, data in files:
                    (cut / name).parent.mkdir(parents=True, exist_ok=True)
                    (cut / name).write_bytes(data)
                check_recovery(cut, reported, heads)
                shutil.rmtree(cut)


@pytest.mark.parametrize("times", [1, 3])
def test_disk_that_is_full_for_a_while_at_any_operation_loses_nothing(tmp_path, heads, times):
    def insist(step):
        for _ in range(times):
            with suppress(OSError):
                return step()
        return step()

    for disk, reported in each_operation(tmp_path, heads, OSError, times, insist=insist):
        assert len(reported) == (3 if len(leaves_of(disk.root)) > 4 else 0)
        check_recovery(disk.root, reported, heads)


def test_disk_that_stays_full_from_any_operation_loses_nothing(tmp_path, heads):
    for disk, reported in each_operation(tmp_path, heads, OSError, 1000):
        check_recovery(disk.root, reported, heads)


def test_crash_while_a_folder_is_made_leaves_one_that_opens(tmp_path, heads):
    for at in count():
        heads.clear()
        disk = Disk(tmp_path / str(at), at, Crash, 1000)
        with disk.mounted(), suppress(Crash):
            Archive(disk.root, KEY).close(clean=False)
        fill(disk.root, 1)
        assert verified(disk.root, heads).games == 1
        if not disk.has_failed:
            assert at > 8
            break


def test_second_crash_during_recovery_loses_nothing(tmp_path, heads):
    crashed = next(
        disk.root
        for disk, _ in each_operation(tmp_path, heads, Crash, 1000)
        if disk.done[-1] == "replace" and len(os.listdir(disk.root / "records")) == 2
    )
    for at in count():
        heads.clear()
        disk = Disk(shutil.copytree(crashed, tmp_path / f"again-{at}"), at, Crash, 1000)
        with disk.mounted(), suppress(Crash):
            Archive(disk.root, KEY).close(clean=False)
        check_recovery(disk.root, [], heads)
        endings = [entries.decode(leaf).get("ending") for leaf in leaves_of(disk.root)]
        assert (endings.count("move-limit"), endings.count("aborted")) == (4, 1)
        if not disk.has_failed:
            break
