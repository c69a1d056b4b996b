"""One game's record: msgpack events, each followed by its chain hash, and a signature over the last hash.

Every byte is covered: an event by its hash, a hash by being recomputed, and the signature by having one encoding.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Final, cast, final

import msgpack

from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.match.events import Event, Seal
from referee.match.replay import Mismatch, Trust, replay
from referee.match.rules import rules_class
from referee.records.files import read_limited
from referee.records.hashing import hash_of
from referee.records.keys import SigningKey, VerifierKey
from referee.records.schema import malformed

MAX_RECORD: Final = 128 << 20
MAX_EVENT: Final = 64 << 10

_FIRST_HASH: Final = bytes(32)
_SIGNED_PREFIX: Final = b"ice-referee record\0"
_BIN32: Final = b"\xc4\x20"
_BIN64: Final = b"\xc4\x40"


class BadRecord(Exception):
    """A record does not verify. The message says where and why."""


def _failure(index: int, event: object, why: str) -> BadRecord:
    kind = f" ({event['type']})" if isinstance(event, dict) and not malformed(event) else ""
    return BadRecord(f"event {index}{kind}: {why}")


@final
class EventPacker:
    def __init__(self) -> None:
        self._strictly: Callable[[object], bytes] = msgpack.Packer(buf_size=1024).pack

    def pack(self, event: object) -> bytes:
        """Text from the system can hold undecodable bytes, which must not keep a game off the disk."""
        try:
            return self._strictly(event)
        except UnicodeEncodeError:  # A packer that replaces them takes half as long again for every event.
            packed: bytes = msgpack.packb(event, unicode_errors="replace")
            return packed


def chain(events: Iterable[object], signer: str) -> tuple[bytes, bytes]:
    """A record without its signature, and the last hash of its chain. `signer` is the verifier key."""
    packer, digest, parts = EventPacker(), _FIRST_HASH, []
    for event in [*events, {"type": "seal", "key": signer}]:
        data = packer.pack(event)
        digest = hash_of(digest + data)
        parts.append(data)
        parts.append(_BIN32)
        parts.append(digest)
    return b"".join(parts), digest


def signed(chained: bytes, digest: bytes, key: SigningKey) -> bytes:
    return b"".join([chained, _BIN64, key.sign(_SIGNED_PREFIX + digest)])


def seal(events: Iterable[object], key: SigningKey) -> bytes:
    """The bytes of a record. Whether the events make a game is for `verify_record` to say."""
    chained, digest = chain(events, str(key.verifier))
    return signed(chained, digest, key)


def unpacker() -> "msgpack.Unpacker":
    """A reader of events that a hostile length cannot make allocate much."""
    return msgpack.Unpacker(max_buffer_size=MAX_RECORD, max_array_len=256, max_map_len=256, max_str_len=MAX_EVENT)


def unseal(data: bytes) -> tuple[list[Event], VerifierKey]:
    """The events before the seal and the key that sealed them, if the chain and the signature hold."""
    reader, events, digest = unpacker(), list[Event](), _FIRST_HASH
    packer, start, fed, version = EventPacker(), 0, 0, 1
    while not events or events[-1]["type"] != "seal":
        index = len(events)
        # The reader is never shown much more than one event's worth, so junk is refused at once.
        if fed < start + MAX_EVENT:
            reader.feed(data[fed : start + 2 * MAX_EVENT])
            fed = start + 2 * MAX_EVENT
        try:
            event = reader.unpack()
        except msgpack.OutOfData:
            cut = fed >= len(data)
            raise _failure(index, None, "the file ends before the seal" if cut else "it is too large") from None
        except (ValueError, TypeError, OverflowError, msgpack.UnpackException):
            raise _failure(index, None, "it is not msgpack within the limits of a record") from None
        end = reader.tell()
        if end - start > MAX_EVENT - 34:
            raise _failure(index, None, "it is too large")
        stored = data[start:end]
        digest = hash_of(digest + stored)
        start = end + 34
        if data[end:start] != _BIN32 + digest:
            if start > len(data):
                raise _failure(index, event, "the file ends before its hash")
            strange = index == 0 and malformed(event)
            why = f"not a record: {strange}" if strange else "the hash chain breaks: it or its hash was changed"
            raise _failure(index, event, why)
        if why := malformed(event, version) or "":
            raise _failure(index, None, why)
        if index == 0 and event["type"] == "header":
            version = event["format"]
        if packer.pack(event) != stored:  # Else two readers might see two games in one record.
            raise _failure(index, event, "it repeats a field, or is not in msgpack's shortest form")
        reader.skip()
        events.append(event)
    last = cast(Seal, events.pop())
    try:
        key = VerifierKey.parse(last["key"])
    except ValueError as error:
        raise _failure(len(events), last, f"its key cannot be read: {error}") from None
    tail = data[start : start + 67]
    if len(tail) != 66:
        raise _failure(
            len(events), last, "bytes follow the signature" if len(tail) > 66 else "the signature is cut off"
        )
    if tail[:2] != _BIN64 or not key.signed(_SIGNED_PREFIX + digest, tail[2:]):
        raise _failure(len(events), last, "the signature is wrong")
    return events, key


@dataclass(frozen=True)
class Record:
    """A record that verifies."""

    contest: Contest
    signer: VerifierKey
    hash: str
    """The SHA-256 of the file, in hex."""


def verify_record(data: bytes, trusted: VerifierKey | None = None, trust: Trust = Trust.NEVER) -> Record:
    """Check the chain and the seal, then replay the game: every move, the dice, the clocks and the result."""
    events, signer = unseal(data)
    if trusted and signer != trusted:
        raise BadRecord(f"event {len(events)} (seal): it is signed by {signer}, not by {trusted}")
    if not events or events[0]["type"] != "header":
        raise BadRecord("event 0: a record starts with its header")
    last = events[-1]
    if last["type"] != "seed":
        raise _failure(len(events) - 1, last, "a record ends with its result and its seed")
    try:
        contest = replay(events, last["seed"], trust)
    except Mismatch as mismatch:
        raise _failure(mismatch.index, events[mismatch.index], str(mismatch)) from None
    return Record(contest, signer, sha256(data).hexdigest())


def verify_file(path: Path, trusted: VerifierKey | None = None, trust: Trust = Trust.NEVER) -> Record:
    try:
        data = read_limited(path, MAX_RECORD)
    except OSError as error:
        raise BadRecord(f"cannot be read: {error.strerror}") from None
    return verify_record(data, trusted, trust)


def open_record(path: Path) -> Record:
    """For a command that needs the game in a file, and cannot go on unless it verifies by its rules."""
    try:
        record = verify_file(path, trust=Trust.IF_RULES_ABSENT)
    except BadRecord as error:
        raise RefereeError(f"{path} does not verify: {error}" if path.is_file() else f"{path} {error}") from None
    rules_class(record.contest.terms)  # Rules that are not at hand are no fault of the record, and this says so.
    return record
