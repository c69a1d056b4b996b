"""Holds an entrant's evidence against a copy of the competition, and says how much each difference proves."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from hashlib import sha256
from itertools import pairwise

from referee.evidence.copy import Copy
from referee.evidence.exhibits import Exhibits, Fork, entry_of, proved_by, verified
from referee.evidence.log import read_log
from referee.evidence.recall import differences
from referee.evidence.store import Store
from referee.records.checkpoint import MAX_PROOF_FILE, BadProof, Checkpoint, Receipt
from referee.records.entries import Folder
from referee.records.files import decode_text, read_limited
from referee.records.record import MAX_RECORD, BadRecord


class Basis(Enum):
    PROVED = auto()
    COPY = auto()
    """A stale or damaged copy could explain it."""
    OWN_WORD = auto()
    NOTE = auto()
    """It is no fault."""


@dataclass(frozen=True)
class Finding:
    basis: Basis
    text: str
    exhibits: Exhibits = field(default_factory=Exhibits)


class Holdings:
    """What the organiser has signed in one store. A file that it has not is only noted."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.files = store.games()
        self.receipts: dict[str, list[Receipt]] = {}
        self.heads: dict[tuple[int, bytes], Checkpoint] = {}
        self.unusable: list[Finding] = []
        paths = [store.root / "games" / name for names in self.files.values() for name in names]
        for path in [*store.checkpoint_files(), *(path for path in paths if path.suffix in (".terms", ".receipt"))]:
            try:
                self._take(decode_text(read_limited(path, 2 * MAX_PROOF_FILE)), is_receipt=bool(path.suffix))
            except (BadProof, OSError, UnicodeError) as error:
                self.unusable.append(Finding(Basis.NOTE, f"{path} was left out: {getattr(error, 'strerror', error)}"))

    def records(self, game_id: str) -> Iterator[bytes]:
        for name in self.files.get(game_id, []):
            if name.endswith(".rec"):
                with suppress(OSError):
                    yield read_limited(self.store.root / "games" / name, MAX_RECORD)

    def _take(self, text: str, *, is_receipt: bool) -> None:
        receipt = Receipt.parse(text) if is_receipt else None
        head = receipt.checkpoint if receipt else Checkpoint.parse(text)
        head.check(self.store.referee)
        if head.origin != self.store.origin:
            raise BadProof("it belongs to another ledger")
        if receipt:
            self.receipts.setdefault(entry_of(receipt)["id"], []).append(receipt)
        self.heads[head.size, head.root] = head


def audit(holdings: Holdings, folder: Folder) -> list[Finding]:
    store = holdings.store
    indexes = {receipt.index for receipts in holdings.receipts.values() for receipt in receipts}
    try:
        copy = Copy(folder, [store.name], holdings.receipts, indexes)
        if copy.signer != store.referee:
            raise BadProof(f"it is signed by {copy.signer}, not by {store.referee}")
        if copy.head.origin != store.origin:
            raise BadProof(f"it is of the ledger {copy.head.origin}, and the evidence is of {store.origin}")
    except BadProof as error:
        return [Finding(Basis.COPY, f"nothing in this copy counts: {error}"), *_Audit(holdings, None).findings()]
    return list(_Audit(holdings, copy).findings())


class _Audit:
    def __init__(self, holdings: Holdings, copy: Copy | None) -> None:
        self._held, self._store, self._copy = holdings, holdings.store, copy

    def findings(self) -> Iterator[Finding]:
        yield from self._held.unusable
        yield from self._on_checkpoints()
        for game_id in sorted({*self._held.receipts, *(self._copy.games if self._copy else ())}):
            yield from self._on_game(game_id)

    def _on_checkpoints(self) -> Iterator[Finding]:
        heads = [self._held.heads[key] for key in sorted(self._held.heads)]
        twins = (Fork(one, other, other.root, []) for one, other in pairwise(heads) if one.size == other.size)
        if fork := next(filter(None, map(self._fork_from, heads)), None) or next(twins, None):
            yield from self._proofs(Exhibits(forks=[fork]))
        if self._copy and heads and heads[-1].size > self._copy.head.size:
            sizes = f"it has {self._copy.head.size} entries, and we hold a checkpoint of {heads[-1].size}"
            yield Finding(Basis.NOTE, f"this copy is older than the evidence: {sizes}")

    def _fork_from(self, head: Checkpoint) -> Fork | None:
        copy = self._copy
        if copy is None or head.size > copy.head.size or (root := copy.tree.root(head.size)) == head.root:
            return None
        return Fork(head, copy.head, root, copy.tree.consistency_proof(head.size, copy.head.size))

    def _proofs(self, exhibits: Exhibits) -> list[Finding]:
        return [Finding(Basis.PROVED, lie, exhibits) for lie in proved_by(exhibits, self._store.referee)]

    def _on_game(self, game_id: str) -> Iterator[Finding]:
        copy, held = self._copy, self._held.receipts.get(game_id, [])
        shown = [copy.receipt(index) for index in copy.games.get(game_id, [])] if copy else []
        entered = list(filter(None, shown))
        published = copy.record(game_id) if copy and entered else None
        lies = self._proofs(Exhibits(held + entered))
        records = [data for data in dict.fromkeys([published, *self._held.records(game_id)]) if data is not None]
        for data in records:
            with suppress(BadProof):  # It is not the organiser's, so it proves nothing.
                lies += self._proofs(Exhibits(held + entered, records=[data]))
        yield from {lie.text: lie for lie in reversed(lies)}.values()
        yield from self._on_absence(game_id, held, entered)
        yield from self._on_seating(game_id, entered, is_known=bool(held))
        hashes = [entry["hash"] for entry in map(entry_of, entered) if entry["type"] == "record"]
        if held and hashes and (published is None or sha256(published).hexdigest() not in hashes):
            what = "is missing from this copy" if published is None else "in this copy is not the one that was entered"
            yield Finding(Basis.COPY, f"game {game_id}: its record {what}", Exhibits(entered))
        if held and records and not lies:
            yield from self._on_log(game_id, records)

    def _on_absence(self, game_id: str, held: list[Receipt], entered: list[Receipt]) -> Iterator[Finding]:
        kinds = {entry_of(receipt)["type"] for receipt in entered}
        absent = [receipt for receipt in held if entry_of(receipt)["type"] not in kinds]
        what = f"the result of game {game_id}" if entered else f"game {game_id}"
        if absent and (replaced := self._replacement(absent)):
            yield Finding(Basis.PROVED, f"{what} was dropped: the organiser signed a history without it", replaced)
        elif self._copy and game_id in self._copy.hidden:
            closed = "the signed ledger closes with no record of it, as `referee verify` of this copy shows anyone"
            yield Finding(Basis.PROVED, f"game {game_id} was hidden: {closed}", Exhibits(held + entered))
        elif absent:
            yield Finding(Basis.COPY, f"{what} is missing from this copy, though it was entered", Exhibits(held))
        elif "record" not in kinds:
            yield Finding(Basis.NOTE, f"game {game_id} is unfinished")

    def _replacement(self, absent: list[Receipt]) -> Exhibits | None:
        """The proof that the copy has another history in the place of these entries, and not just a shorter one."""
        for receipt in absent:
            if fork := self._fork_from(receipt.checkpoint):
                return Exhibits(absent, [fork])
            if self._copy and (usurper := self._copy.receipt(receipt.index)):
                return Exhibits([*absent, usurper])
        return None

    def _on_seating(self, game_id: str, entered: list[Receipt], *, is_known: bool) -> Iterator[Finding]:
        name = self._store.name
        results = [entry for entry in map(entry_of, entered) if entry["type"] == "record"]
        absent = {forfeit["seat"] for entry in results for forfeit in entry["forfeits"] if forfeit["kind"] == "absent"}
        for receipt in entered:
            entry = entry_of(receipt)
            if entry["type"] != "start":
                continue
            seats = entry["header"]["seats"]
            keys = entry["header"].get("keys") or [None] * len(seats)
            for seat, (seated, key) in enumerate(zip(seats, keys, strict=False), 1):
                if seated == name and seat in absent and not is_known:
                    yield Finding(Basis.NOTE, f"game {game_id}: {name} was absent, on the referee's word")
                elif seated == name and key not in self._store.keys:
                    how = f"with the key {key}, which is not ours" if key else "with no key"
                    text = f"game {game_id} is entered under the name {name} {how}"
                    yield Finding(Basis.OWN_WORD, text, Exhibits([receipt]))
                elif seated == name and not is_known:
                    yield Finding(
                        Basis.NOTE, f"game {game_id} is entered with our key, but this evidence has none of it"
                    )

    def _on_log(self, game_id: str, records: list[bytes]) -> Iterator[Finding]:
        why = ""
        for data in records:
            try:
                contest = verified(data, self._store.referee).contest
            except BadRecord as error:
                why = str(error)
                continue
            if contest.id == game_id and (seat := self._store.seat_in(contest.header)):
                for text, is_change in differences(contest.events, seat, read_log(self._store.path(game_id, "log"))):
                    basis = Basis.OWN_WORD if is_change else Basis.NOTE
                    yield Finding(basis, f"game {game_id}: {text}", Exhibits(self._held.receipts[game_id]))
            return
        yield Finding(Basis.NOTE, f"game {game_id}: its record was not held against our log: {why}")
