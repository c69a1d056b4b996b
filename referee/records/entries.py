"""An output folder's layout, and the entries of its ledger: one line of JSON each, and one leaf of the tree each."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Final

from referee.match.contest import Contest
from referee.match.terms import Event
from referee.records import schema
from referee.records.keys import VerifierKey

LEDGER_FORMAT: Final = 1
MAX_ENTRY: Final = 64 << 10

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_ID = schema.matching(schema.GAME_ID)
_FIELDS: dict[str, dict[str, schema.Check]] = {
    "open": {"type": schema.text, "format": schema.integer, "origin": schema.text, "key": schema.text},
    "start": {"type": schema.text, "id": _ID, "header": lambda v: not schema.malformed(v) and v["type"] == "header"},
    "record": {
        "type": schema.text,
        "id": _ID,
        "hash": schema.HASH,
        "ending": schema.text,
        "places": schema.optional(schema.each_seat(schema.count)),
        "scores": schema.each_seat(schema.integer),
        "moves": schema.count,
        "forfeits": schema.each_seat(lambda v: not schema.misfit(v, {"seat": schema.count, "kind": schema.text})),
    },
    "close": {"type": schema.text},
}


class BadEntry(Exception):
    """A line of the ledger is no entry."""


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def ledger(self) -> Path:
        return self.root / "ledger.jsonl"

    @property
    def checkpoint(self) -> Path:
        return self.root / "checkpoint"

    @property
    def records(self) -> Path:
        return self.root / "records"

    @property
    def live(self) -> Path:
        return self.root / "live"

    def record(self, game_id: str) -> Path:
        return self.root / f"records/{game_id}.rec"

    def journal(self, game_id: str) -> Path:
        return self.root / f"live/{game_id}.live"


def encode(entry: Event) -> bytes:
    return _to_json(entry).encode()


def open_entry(origin: str, key: VerifierKey) -> Event:
    return {"type": "open", "format": LEDGER_FORMAT, "origin": origin, "key": str(key)}


def start_entry(header: Event) -> Event:
    return {"type": "start", "id": header["id"], "header": header}


def record_entry(contest: Contest, record_hash: str) -> Event:
    assert contest.result
    result = {key: value for key, value in contest.result.items() if key != "type"}
    forfeits = [{"seat": forfeit["seat"], "kind": forfeit["kind"]} for forfeit in contest.forfeits]
    return {"type": "record", "id": contest.terms.id, "hash": record_hash, **result, "forfeits": forfeits}


def decode(leaf: bytes) -> Event:
    try:
        entry: Any = json.loads(leaf) if len(leaf) <= MAX_ENTRY else None
    except (ValueError, RecursionError):
        entry = None
    if type(entry) is not dict or not schema.one_of(_FIELDS)(entry.get("type")):
        raise BadEntry("it is not a ledger entry")
    if entry["type"] == "open" and schema.integer(entry.get("format")) and entry["format"] != LEDGER_FORMAT:
        raise BadEntry(f"it is of ledger format {entry['format']}, which this version cannot read: upgrade ice-referee")
    if why := schema.misfit(entry, _FIELDS[entry["type"]]):
        raise BadEntry(why)
    if entry["type"] == "start" and entry["id"] != entry["header"]["id"]:
        raise BadEntry("its id is not that of its header")
    if encode(entry) != leaf:
        raise BadEntry("it is not written as the referee writes entries, or it repeats a field")
    return entry


def read_opening(leaf: bytes) -> tuple[str, VerifierKey]:
    """The origin and the key that a ledger's first entry names."""
    entry = decode(leaf)
    if entry["type"] != "open":
        raise BadEntry("a ledger starts with an open entry")
    try:
        return entry["origin"], VerifierKey.parse(entry["key"])
    except ValueError as error:
        raise BadEntry(f"its key cannot be read: {error}") from None


def read_leaves(file: BinaryIO) -> Iterator[list[bytes]]:
    """The ledger's lines, in batches. The start of an entry that is still being written is left out."""
    rest = b""
    while block := file.read(1 << 18):
        *leaves, rest = (rest + block).split(b"\n")
        if leaves:
            yield leaves
        if len(rest) > MAX_ENTRY:
            break
    if len(rest) > MAX_ENTRY or not b'{"type":"'.startswith(rest[:9]):
        yield [rest]
