"""An output folder's layout, and the entries of its ledger: one line of JSON each, and one leaf of the tree each."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Final, Literal, NotRequired, TypeAlias, TypedDict, cast, final

from referee.match.contest import Contest
from referee.match.events import CpuTime, Header, SeatKey, Signature
from referee.match.shapes import NEWEST_FORMAT, Added, Count, EachSeat, Format, GameId, Hash
from referee.records.files import CHANGED_LINE_ENDS
from referee.records.keys import VerifierKey
from referee.records.organising import DecisionEntry, RoundEntry, StageEntry, VersionEntry
from referee.records.plays import play_digest
from referee.records.schema import Schema, malformed

MAX_ENTRY: Final = 64 << 10


@final
class OpenEntry(TypedDict):
    """The first entry. It is repeated with a higher format before the first entry that needs that format."""

    type: Literal["open"]
    format: Format
    origin: str
    key: str


@final
class StartEntry(TypedDict):
    type: Literal["start"]
    id: GameId
    header: Header


class EnteredForfeit(TypedDict):
    seat: Count
    kind: str


@final
class RecordEntry(TypedDict):
    type: Literal["record"]
    id: GameId
    hash: Hash
    ending: str
    places: EachSeat[Count] | None
    scores: EachSeat[int]
    moves: Count
    forfeits: EachSeat[EnteredForfeit]
    play: NotRequired[Added[str]]
    """The digest of its moves, in an event with stages."""
    cpu: NotRequired[Added[EachSeat[CpuTime | None]]]


@final
class CloseEntry(TypedDict):
    type: Literal["close"]


@final
class KeyEntry(TypedDict):
    """The key that a name signs with from here on. `handover` is the signature of its last key on this one."""

    type: Added[Literal["key"]]
    name: str
    key: SeatKey
    handover: Signature | None


Entry: TypeAlias = (
    OpenEntry
    | StartEntry
    | RecordEntry
    | CloseEntry
    | KeyEntry
    | StageEntry
    | RoundEntry
    | DecisionEntry
    | VersionEntry
)

ENTRIES: Final = Schema(Entry, "ledger")
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class BadEntry(Exception):
    """A line of the ledger is no entry."""


@dataclass(frozen=True)
class Folder:
    root: Path

    @cached_property
    def ledger(self) -> Path:
        return self.root / "ledger.jsonl"

    @cached_property
    def checkpoint(self) -> Path:
        return self.root / "checkpoint"

    @cached_property
    def records(self) -> Path:
        return self.root / "records"

    @cached_property
    def live(self) -> Path:
        return self.root / "live"

    def record(self, game_id: str) -> Path:
        return self.root / f"records/{game_id}.rec"

    def journal(self, game_id: str) -> Path:
        return self.root / f"live/{game_id}.live"


def encode(entry: Mapping[str, object]) -> bytes:
    return _to_json(entry).encode()


def open_entry(origin: str, key: VerifierKey, version: int = 1) -> OpenEntry:
    return {"type": "open", "format": cast(Format, version), "origin": origin, "key": str(key)}


def start_entry(header: Header) -> StartEntry:
    return {"type": "start", "id": header["id"], "header": header}


def record_entry(contest: Contest, record_hash: str) -> RecordEntry:
    result = contest.result
    assert result
    entry: RecordEntry = {
        "type": "record",
        "id": contest.id,
        "hash": record_hash,
        "ending": result["ending"],
        "places": result["places"],
        "scores": result["scores"],
        "moves": result["moves"],
        "forfeits": [{"seat": forfeit["seat"], "kind": forfeit["kind"]} for forfeit in contest.forfeits],
    }
    if "phase" in contest.terms.labels:
        entry["play"] = contest.play or play_digest(contest.events)
    if "cpu" in result:
        entry["cpu"] = result["cpu"]
    return entry


def decode(leaf: bytes, version: int = NEWEST_FORMAT) -> Entry:
    """The entry on one line of a ledger that has announced that format."""
    try:
        value: Any = json.loads(leaf) if len(leaf) <= MAX_ENTRY else None
    except (ValueError, RecursionError):
        value = None
    if type(value) is not dict or type(value.get("type")) is not str or value["type"] not in ENTRIES.shapes:
        raise BadEntry("it is not a ledger entry")
    if why := ENTRIES.misfit(value, version):
        raise BadEntry(why)
    entry = cast(Entry, value)
    if entry["type"] == "start":
        if entry["header"]["format"] < version and (why := malformed(entry["header"])):
            raise BadEntry(f"in its header, {why}")
        if entry["id"] != entry["header"]["id"]:
            raise BadEntry("its id is not that of its header")
    if encode(entry) != leaf:
        if leaf.endswith(b"\r"):
            raise BadEntry(CHANGED_LINE_ENDS)
        raise BadEntry("it is not written as the referee writes entries, or it repeats a field")
    return entry


def raised_format(entry: OpenEntry, origin: str, key: VerifierKey | None, version: int) -> int:
    """The format that a later `open` entry announces in the ledger of that origin, key and format."""
    if entry["format"] <= version or (entry["origin"], entry["key"]) != (origin, str(key)):
        raise BadEntry("a ledger is opened only once, and again only to raise its format")
    return entry["format"]


def read_opening(leaf: bytes) -> tuple[str, VerifierKey]:
    """The origin and the key that a ledger's first entry names."""
    entry = decode(leaf)
    if entry["type"] != "open" or entry["format"] != 1:
        raise BadEntry("a ledger starts with an open entry of format 1")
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
