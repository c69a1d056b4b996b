"""An output folder, open for writing.

A game goes through `create`, `start`, `finish` and `commit`, and is reported only when `commit` returns it. The order
on disk is: start entry, record, record entry, head. A crash between any two leaves a folder that verifies, and
opening it again takes up from there. After an `OSError`, such as a full disk, `commit` can be called again.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from referee.errors import RefereeError
from referee.games import Game, GameError
from referee.match.contest import Contest
from referee.match.dice import commitment
from referee.match.replay import Mismatch, replay
from referee.match.terms import Clock, Event, Terms
from referee.records import entries
from referee.records.checkpoint import Receipt
from referee.records.entries import Folder
from referee.records.files import replace_file, sync_folder
from referee.records.journal import Journal, read_journal
from referee.records.keys import SigningKey
from referee.records.ledger import Ledger
from referee.records.record import BadRecord, Record, seal, verify_file


@dataclass
class Stored:
    """A game that is safe on disk."""

    contest: Contest
    path: Path
    receipt: Receipt

    def summary(self) -> Event:
        """The line that `--json` prints."""
        terms, result = self.contest.terms, self.contest.result
        assert result
        return {
            "id": terms.id,
            "game": terms.game,
            "seats": terms.seats,
            **{key: result[key] for key in ("places", "scores", "moves", "ending")},
            "forfeits": [{key: f[key] for key in ("seat", "kind", "detail")} for f in self.contest.forfeits],
            "record": str(self.path),
        }


class Archive:
    def __init__(self, root: Path, key: SigningKey) -> None:
        self.folder = Folder(root)
        self.key = key
        self.interrupted: list[Contest] = []
        """The games that a crash left open, as far as they can be restored. The caller must `finish` each."""
        self._journals: dict[str, Journal] = {}
        self._finished: list[Contest] = []
        self._entered: list[tuple[Contest, int, bytes]] = []
        try:
            if os.path.lexists(self.folder.checkpoint) and not os.path.lexists(self.folder.ledger):
                raise RefereeError(f"{root} has a file named checkpoint, but no ledger: choose another --out")
            self.folder.records.mkdir(parents=True, exist_ok=True)
            self.folder.live.mkdir(exist_ok=True)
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
        return self._ledger.is_signed and not (self._finished or self._entered)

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
            **terms,
        )
        return Contest(made, seed)

    def start(self, contest: Contest) -> None:
        """Enter the game in the ledger. From here on it must be finished, if only as aborted."""
        self._ledger.append(entries.start_entry(contest.terms))
        with suppress(OSError):  # The entry stays queued, and `commit` reports the error.
            self._ledger.write()

    def journal(self, contest: Contest) -> None:
        """Bring the game's file in `live/` up to date."""
        game_id = contest.terms.id
        if contest.result is None:
            if game_id not in self._journals:
                self._journals[game_id] = Journal(self.folder.journal(game_id))
            self._journals[game_id].catch_up(contest.events)

    def finish(self, contest: Contest) -> None:
        """Queue a started game for `commit`. One that has no result is aborted."""
        if contest.result is None:
            contest.abort()
        self._finished.append(contest)

    def commit(self) -> list[Stored]:
        """Make all that is queued durable, under one new head. Returns the games that have now become safe."""
        if self._finished:
            self._ledger.sync()
            hashes = [self._write_record(contest) for contest in self._finished]
            sync_folder(self.folder.records)
            for contest, record_hash in zip(self._finished, hashes, strict=True):
                self._entered.append((contest, *self._ledger.append(entries.record_entry(contest, record_hash))))
            self._finished = []
        self._ledger.sign()
        stored = [
            Stored(contest, self.folder.record(contest.terms.id), self._ledger.receipt(index, leaf))
            for contest, index, leaf in self._entered
        ]
        self._entered = []
        self._ledger.prune()
        for game in stored:
            if journal := self._journals.pop(game.contest.terms.id, None):
                journal.close()
                with suppress(OSError):
                    self.folder.journal(game.contest.terms.id).unlink()
        return stored

    def close(self, *, clean: bool) -> None:
        """Release the folder. `clean` says that every started game has been committed, and signs that."""
        try:
            if clean:
                self._ledger.append({"type": "close"})
                self._ledger.sign()
                sync_folder(self.folder.root)
        finally:
            for journal in self._journals.values():
                journal.close()
            self._ledger.close()

    def _fair_seed(self, game_id: str) -> bytes:
        return self.key.derive(f"dice {self._ledger.origin} {game_id}")

    def _write_record(self, contest: Contest) -> str:
        data = seal(contest.events, self.key)
        replace_file(self.folder.record(contest.terms.id), data, self.folder.live / "record.part")
        return sha256(data).hexdigest()

    def _own_record(self, game_id: str) -> Record | None:
        try:
            return verify_file(self.folder.record(game_id), self.key.verifier)
        except BadRecord:
            return None

    def _vouch(self, entry: Event) -> bool:
        if entry["type"] != "record":
            return True
        record = self._own_record(entry["id"])
        return record is not None and entries.record_entry(record.contest, record.hash) == entry

    def _recover(self) -> None:
        for path in self.folder.live.glob("*.live"):
            if path.stem not in self._ledger.open_games:
                path.unlink()
        for game_id, header in self._ledger.open_games.items():
            self._journals[game_id] = Journal(self.folder.journal(game_id))
            record = self._own_record(game_id)
            if record and record.contest.events[0] == header:
                self.finish(record.contest)
            else:
                self.interrupted.append(self._restore(header))

    def _restore(self, header: Event) -> Contest:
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
