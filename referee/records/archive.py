"""An output folder, open for writing.

A game goes through `create`, `start`, `finish` and `commit`, and is reported only when `commit` returns it. The order
on disk is: start entry, record, record entry, head. A crash between any two leaves a folder that verifies, and
opening it again takes up from there. After an `OSError`, such as a full disk, `commit` can be called again.

Invariant: nothing is reported unless it is durably in the files that the folder holds now. `commit` checks that before
it writes and before it returns, and raises an `OSError` that says what was taken away.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgpack

from referee.errors import RefereeError
from referee.games import Game, GameError
from referee.match.contest import Contest
from referee.match.dice import commitment
from referee.match.events import Header
from referee.match.replay import Mismatch, Trust, replay
from referee.match.rules import terms_of_rules
from referee.match.terms import Clock, Terms
from referee.records import entries
from referee.records.checkpoint import Checkpoint, Receipt
from referee.records.entries import BadEntry, Entry, Folder
from referee.records.files import make_folder, replace_files, sync_folder
from referee.records.journal import Journal, read_journal
from referee.records.keys import SigningKey
from referee.records.ledger import Ledger
from referee.records.record import BadRecord, Record, seal, signed, verify_file
from referee.records.schema import malformed


@dataclass
class Stored:
    """A game that is safe on disk."""

    contest: Contest
    file: str
    _receipt: Callable[[], Receipt]

    @property
    def path(self) -> Path:
        return Path(self.file)

    @property
    def receipt(self) -> Receipt:
        return self._receipt()

    def summary(self) -> dict[str, Any]:
        """The line that `--json` prints."""
        terms, result = self.contest.terms, self.contest.result
        assert result
        return {
            "id": terms.id,
            "game": terms.game,
            "seats": terms.seats,
            "places": result["places"],
            "scores": result["scores"],
            "moves": result["moves"],
            "ending": result["ending"],
            "forfeits": [{"seat": f["seat"], "kind": f["kind"], "detail": f["detail"]} for f in self.contest.forfeits],
            "record": self.file,
        }


def _unstorable(header: Header) -> str | None:
    """Why a header would not be read back as it is. Once signed, it would spoil the ledger for good."""
    if why := malformed(header):
        return f"in its header, {why}"
    try:
        size = len(msgpack.packb(header, buf_size=1024))
    except UnicodeError:
        return "a name, option or label is not UTF-8"
    # JSON spells no byte of msgpack with more than six.
    if size > entries.MAX_ENTRY // 7 and len(entries.encode(entries.start_entry(header))) > entries.MAX_ENTRY:
        return f"its names, options and labels take more than {entries.MAX_ENTRY:,} bytes"
    return None


class Archive:
    def __init__(self, root: Path, key: SigningKey) -> None:
        self.folder = Folder(root)
        self.key = key
        self._records, self._live = str(self.folder.records), str(self.folder.live)
        self.interrupted: list[Contest] = []
        """The games that a crash left open, as far as they can be restored. The caller must `finish` each."""
        self._journals: dict[str, Journal] = {}
        self._playing: set[str] = set()
        self._finished: list[Contest] = []
        self._sealed: dict[Contest, bytes] = {}
        self._written: set[Contest] = set()
        self._entered: list[tuple[Contest, int, int]] = []
        """Each with the indexes of its start entry and its record entry."""
        self._newest_record: str | None = None
        try:
            if os.path.lexists(self.folder.checkpoint) and not os.path.lexists(self.folder.ledger):
                raise RefereeError(f"{root} has a file named checkpoint, but no ledger: choose another --out")
            for folder in (root, self.folder.records, self.folder.live):
                make_folder(folder)
            self._ledger = Ledger(self.folder, key, self._vouch)
            try:
                self._recover()
            except BaseException:
                self._ledger.close()
                raise
        except OSError as error:
            raise RefereeError(f"cannot write to the output folder {root}: {error.strerror}") from None

    @property
    def is_settled(self) -> bool:
        """Whether `commit` has nothing to do."""
        return not (self._finished or self._entered) and self._ledger.is_signed and os.path.isdir(self._live)

    @property
    def head(self) -> Checkpoint:
        """The checkpoint that was signed last."""
        assert self._ledger.head
        return self._ledger.head

    @property
    def other_entries(self) -> Sequence[Entry]:
        """The ledger's entries of the kinds that `enter` takes, in order, those that are only queued too."""
        return self._ledger.other_entries

    def start_index(self, game_id: str) -> int | None:
        """Where an open game's start entry stands. It is signed once that is below `head.size`."""
        return self._ledger.start_index(game_id)

    def receipt(self, index: int) -> Receipt:
        """For any entry below `head.size`. Like the next two, it may read the ledger, and raise `OSError`."""
        assert 0 <= index < self.head.size
        return self._ledger.tree.receipt(index, self.head)

    def growth(self, old: int) -> str:
        """What `referee prove --since` prints, from any size up to `head.size`."""
        assert 0 <= old <= self.head.size
        return self._ledger.tree.growth(old, self.head)

    def record_receipt(self, start_index: int) -> Receipt | None:
        """For the record of the game that starts at this index. None if none does, or its record is not signed yet."""
        if not 0 <= start_index < self.head.size:
            return None
        leaves = self._ledger.tree.leaves_from(start_index)
        start = entries.decode(next(leaves))
        if start["type"] != "start" or self.start_index(start["id"]) is not None:
            return None
        wanted = entries.encode({"type": "record", "id": start["id"]})[:-1]
        signed = zip(range(start_index + 1, self.head.size), leaves, strict=False)
        found = next((index for index, leaf in signed if leaf.startswith(wanted)), None)
        return None if found is None else self._game_receipt(start_index, found, self.head)

    def create(
        self, game: Game, seats: Sequence[str], clocks: Sequence[Clock], seed: bytes | None = None, **terms: Any
    ) -> Contest:
        """A contest with a fresh id, and fair dice unless `seed` fixes them. Nothing is written yet."""
        now = time.gmtime()
        game_id = f"{time.strftime('%Y%m%d-%H%M%S', now)}-{os.urandom(8).hex()}"
        terms.setdefault("dice", "fair" if seed is None else "fixed")
        seed = seed or self._fair_seed(game_id)
        made = Terms(
            id=game_id,
            ledger=self._ledger.origin,
            started=time.strftime("%Y-%m-%dT%H:%M:%SZ", now),
            game=game.name,
            options=game.options,
            rules=game.rules_version,
            seats=list(seats),
            clocks=list(clocks),
            commitment=commitment(game_id, seed),
            **(terms | terms_of_rules(game)),
        )
        contest = Contest(made, seed)
        if why := _unstorable(contest.header):
            raise RefereeError(f"this game cannot be recorded: {why}")
        return contest

    def start(self, contest: Contest) -> None:
        """Enter the game in the ledger. From here on it must be finished, if only as aborted."""
        assert contest.id not in self._playing, "a game is started once"
        self._playing.add(contest.id)
        self._ledger.append(entries.start_entry(contest.header))
        with suppress(OSError):  # The entry stays queued, and `commit` reports the error.
            self._ledger.write_if_untouched()

    def enter(self, entry: Entry) -> None:
        """Queue an entry that is no game's start or record. It counts once `commit` has returned."""
        try:
            entries.decode(entries.encode(entry))
        except BadEntry as error:
            raise RefereeError(f"this {entry['type']} entry cannot be put in the ledger: {error}") from None
        self._ledger.append(entry)

    def journal(self, contest: Contest) -> None:
        """Bring the game's file in `live/` up to date."""
        if contest.result is None:
            self.journal_of(contest).catch_up(contest.events)

    def journal_of(self, contest: Contest) -> Journal:
        journal = self._journals.get(contest.id)
        if journal is None:
            journal = self._journals[contest.id] = Journal(f"{self._live}/{contest.id}.live", self._hold)
        return journal

    def sign_chain(self, contest: Contest, chained: bytes, digest: bytes) -> tuple[str, bytes, str]:
        """Seal a game that a process of our own has chained. Returns its file, as `replace_files` takes it."""
        self._sealed[contest] = signed(chained, digest, self.key)
        return self._file(contest, self._sealed[contest])

    def is_ready_for_records(self) -> bool:
        """Make the start entries durable, so that another process may write the files of `sign_chain`."""
        try:
            self._hold()
            self._ledger.sync()
        except OSError:  # `commit` meets it too, and reports it.
            return False
        return True

    def note_written(self, contest: Contest) -> None:
        """Its file has been written and synced, so `commit` need not do that."""
        self._written.add(contest)

    def finish(self, contest: Contest) -> None:
        """Queue a started game for `commit`. One that has no result is aborted."""
        self._playing.remove(contest.id)
        if contest.result is None:
            contest.abort()
        self._finished.append(contest)

    def commit(self) -> list[Stored]:
        """Make all that is queued durable, under one new head. Returns the games that have now become safe."""
        self._hold()
        try:
            return self._commit()
        except FileNotFoundError:
            self._hold()  # It names the cause, or makes again what had gone.
            return self._commit()

    def _commit(self) -> list[Stored]:
        if self._finished:
            self._ledger.sync()
            hashes = self._write_records(self._finished)
            sync_folder(self.folder.records)
            for contest, record_hash in zip(self._finished, hashes, strict=True):
                start = self.start_index(contest.id)
                assert start is not None
                self._sealed.pop(contest, None)
                self._written.discard(contest)
                self._entered.append((contest, start, self._ledger.append(entries.record_entry(contest, record_hash))))
            self._newest_record = self._record_file(self._finished[-1].id)
            self._finished = []
        head = self._ledger.sign()
        self._hold()
        stored = [
            Stored(contest, self._record_file(contest.id), partial(self._game_receipt, start, index, head))
            for contest, start, index in self._entered
        ]
        self._entered = []
        for game in stored:
            if journal := self._journals.pop(game.contest.id, None):
                journal.remove()
        return stored

    def close(self, *, clean: bool) -> None:
        """Release the folder. `clean` signs that every started game has been committed, if that is so."""
        try:
            if clean and not (self._playing or self._finished):
                self._hold()
                self._ledger.append({"type": "close"})
                self._ledger.sign()
        finally:
            for journal in self._journals.values():
                journal.close()
            self._ledger.close()

    def _game_receipt(self, start_index: int, index: int, head: Checkpoint) -> Receipt:
        return self._ledger.tree.game_receipt(start_index, index, head, self.key.verifier)

    def _hold(self) -> None:
        """One record stands for all: it has gone if `records/` was emptied, or put back to an earlier state."""
        if self._newest_record and not os.path.exists(self._newest_record):
            lost = f"records/{os.path.basename(self._newest_record)}" if self.folder.ledger.exists() else "it"
            raise OSError(0, f"{lost} was deleted or moved while the referee ran")
        self._ledger.hold()
        if not (self._newest_record or os.path.isdir(self._records)):
            self._make_again(self.folder.records)
        if not os.path.isdir(self._live):
            self._make_again(self.folder.live)
            for journal in self._journals.values():
                journal.start_over()

    def _make_again(self, part: Path) -> None:
        try:
            part.mkdir()
        except FileNotFoundError:
            raise OSError(0, "it was deleted or moved while the referee ran") from None
        sync_folder(self.folder.root)

    def _fair_seed(self, game_id: str) -> bytes:
        return self.key.derive(f"dice {self._ledger.origin} {game_id}")

    def _record_file(self, game_id: str) -> str:
        """`Folder.record` as text, which is many times quicker to make."""
        return f"{self._records}/{game_id}.rec"

    def _file(self, contest: Contest, data: bytes) -> tuple[str, bytes, str]:
        return self._record_file(contest.id), data, f"{self._live}/{contest.id}.part"

    def _write_records(self, contests: list[Contest]) -> list[str]:
        """Returns their hashes."""
        sealed = {contest: self._sealed.get(contest) or seal(contest.events, self.key) for contest in contests}
        replace_files([self._file(contest, data) for contest, data in sealed.items() if contest not in self._written])
        return [sha256(data).hexdigest() for data in sealed.values()]

    def _own_record(self, path: Path) -> Record | None:
        try:
            return verify_file(path, self.key.verifier, Trust.IF_RULES_ABSENT)
        except BadRecord:
            return None

    def _vouch(self, entry: Entry) -> bool:
        if entry["type"] == "start":
            try:
                return not _unstorable(replay([entry["header"]], None).header)
            except Mismatch as error:
                raise BadEntry(f"game {entry['id']} is unfinished, and cannot be set up: {error}") from None
        assert entry["type"] == "record"
        record = self._own_record(self.folder.record(entry["id"]))
        return record is not None and entries.record_entry(record.contest, record.hash) == entry

    def _recover(self) -> None:
        if (newest := self._ledger.last_recorded) and os.path.exists(self._record_file(newest)):
            self._newest_record = self._record_file(newest)
        for path in self.folder.live.glob("*.live"):
            if path.stem not in self._ledger.open_games:
                path.unlink()
        self._playing.update(self._ledger.open_games)
        # A record that had no name yet has shown its seed all the same, so its game must not go on.
        for path in self.folder.live.glob("*-*.part"):
            unnamed = self._own_record(path)
            if unnamed and unnamed.contest.id in self._playing:
                os.replace(path, self.folder.record(unnamed.contest.id))
            path.unlink(missing_ok=True)
        for game_id, header in self._ledger.open_games.items():
            self._journals[game_id] = Journal(str(self.folder.journal(game_id)), self._hold)
            record = self._own_record(self.folder.record(game_id))
            if record and record.contest.header == header:
                self.finish(record.contest)
            else:
                self.interrupted.append(self._restore(header))
        self.commit()  # So that a later commit returns only games that its caller finished.

    def _restore(self, header: Header) -> Contest:
        terms = Terms.from_header(header)
        seed = self._fair_seed(terms.id)
        try:
            if commitment(terms.id, seed) != terms.commitment:
                return Contest(terms, None)
            with suppress(Mismatch):
                contest = replay([header, *read_journal(self.folder.journal(terms.id))[1:]], seed)
                if contest.result is None:  # We never journal a result, so one found there is not ours to seal.
                    return contest
            return Contest(terms, seed)
        except GameError as error:
            raise RefereeError(f"game {terms.id} in {self.folder.root} is unfinished, and needs: {error}") from None
