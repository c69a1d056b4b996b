"""The `Recorder` that drives an `Archive` from the event loop. Games that end together are made durable together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from referee.match.contest import Contest
from referee.net.loop import Loop
from referee.play.interfaces import Fixture
from referee.play.recorder import OnStored
from referee.play.sets import put_by, seal_sets
from referee.records import requests
from referee.records.archive import Archive
from referee.records.organising import DecisionEntry

_INTERVAL: Final = 0.25
_REQUEST_EVERY: Final = 0.1
_SPACING: Final = 0.25
_AWAITED_SPACING: Final = 0.1
"""The least time from one commit to the next, so that quick games share its syncs; and that when bots wait for it,
unless as many tables wait as play."""


class Committer:
    """While the folder cannot be written, nothing is dropped: it tries again a few times a second."""

    def __init__(self, loop: Loop, archive: Archive) -> None:
        self._interrupted = seal_sets(archive)
        self.archive = archive
        self.trouble: str | None = None
        self._loop = loop
        self._followed: dict[str, Contest] = {}
        """A quick game may end before it is first journalled, and then never has a file."""
        self._waiting: dict[Contest, OnStored] = {}
        self._unproved: dict[str, Callable[[str], None]] = {}
        """The games whose signing seats wait for a checkpoint over their start."""
        self._set_files: list[Path] = []
        self._due = self._committed_at = self._commit_at = 0.0
        self._will_commit = self._closed = False
        self._request_due = 0.0
        self._decisions = sum(entry["type"] == "decision" for entry in archive.other_entries)
        loop.add_ticker(self._tick)

    def take_interrupted(self) -> list[Contest]:
        interrupted, self._interrupted = self._interrupted, []
        return interrupted

    def create(self, fixture: Fixture) -> Contest:
        names = [bot.name for bot in fixture.bots]
        return self.archive.create(fixture.game, names, fixture.clocks, fixture.seed, **fixture.terms)

    def start(self, contest: Contest) -> None:
        self.archive.start(contest)

    def prove_start(self, contest: Contest, then: Callable[[str], None]) -> None:
        if receipt := self._start_receipt(contest.id):
            then(receipt)
        else:
            self._plan_commit(awaited=True)
            self._unproved[contest.id] = then
            self._commit_soon(awaited=True)

    def follow(self, contest: Contest) -> None:
        self._followed[contest.id] = contest

    def journal(self, contest: Contest) -> None:
        try:
            self.archive.journal(contest)
        except OSError as error:
            self._note(error)

    def put_by(self, contests: Sequence[Contest]) -> bool:
        try:
            self._set_files.append(put_by(self.archive, contests))
        except OSError as error:
            self._note(error)
            return False
        return True

    def store(self, contest: Contest, on_stored: OnStored, *, awaited: bool) -> None:
        self._followed.pop(contest.id, None)
        self._unproved.pop(contest.id, None)
        self.archive.finish(contest)
        self._plan_commit(awaited=awaited)
        self._waiting[contest] = on_stored
        self._commit_soon(awaited=awaited)

    def take_decision(self, is_accepted: Callable[[DecisionEntry], bool]) -> bool:
        archive, now = self.archive, self._loop.now()
        if self.trouble or now < self._request_due:
            return False
        self._request_due = now + _REQUEST_EVERY
        entry = requests.take(archive.folder, archive.head.origin, archive.key.verifier)
        if not (entry and entry["number"] == self._decisions + 1 and is_accepted(entry)):
            return False
        self._decisions += 1
        archive.enter(entry)
        self._commit()
        return True

    def hurry(self) -> None:
        if self._is_awaited() and not (self._will_commit or self.trouble):
            self._will_commit = True
            self._loop.soon(self._commit)

    def close(self) -> None:
        if self._closed:
            return
        self._loop.remove_ticker(self._tick)
        clean = False
        try:
            self._commit()
            clean = not (self._waiting or self.trouble)
        finally:
            self._closed = True
            try:
                self.archive.close(clean=clean)
            except OSError as error:
                self._note(error)

    def _is_awaited(self) -> bool:
        return len(self._waiting) + len(self._unproved) > 0

    def _plan_commit(self, *, awaited: bool) -> None:
        commit_at = self._committed_at + (_AWAITED_SPACING if awaited else _SPACING)
        self._commit_at = min(commit_at, self._commit_at) if self._is_awaited() else commit_at

    def _commit_soon(self, *, awaited: bool) -> None:
        unproved = len(self._unproved)
        if awaited and len(self._waiting) + unproved >= len(self._followed) - unproved:
            self.hurry()
        else:
            self._commit_when_due(self._loop.now())

    def _start_receipt(self, game_id: str) -> str | None:
        index = self.archive.start_index(game_id)
        if index is None or index >= self.archive.head.size:
            return None
        return self.archive.receipt(index).token()

    def _note(self, error: OSError) -> None:
        self.trouble = f"cannot write to {self.archive.folder.root}: {error.strerror}"

    def _commit(self) -> None:
        self._will_commit = False
        if self._closed:
            return
        try:
            stored = self.archive.commit()
        except OSError as error:
            self._note(error)
            return
        self.trouble, self._committed_at = None, self._loop.now()
        while self._set_files:
            with suppress(OSError):
                self._set_files.pop().unlink()
        for game, on_stored in [(game, self._waiting.pop(game.contest)) for game in stored]:
            on_stored(game)
        for game_id in list(self._unproved):
            if game_id in self._unproved and (receipt := self._start_receipt(game_id)):
                self._unproved.pop(game_id)(receipt)

    def _commit_when_due(self, now: float) -> None:
        if now >= self._commit_at:
            self.hurry()
        elif self._is_awaited():
            self._loop.tick_by(self._commit_at)

    def _tick(self, now: float) -> None:
        self._commit_when_due(now)
        if now >= self._due:
            self._due = now + _INTERVAL
            if self.trouble or not (self._is_awaited() or self.archive.is_settled):
                self._commit()
            if not self.trouble:
                for contest in list(self._followed.values()):
                    self.journal(contest)
