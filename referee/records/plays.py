"""A digest of a game's moves, by which a game that repeats another is known."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any, Final

import msgpack

from referee.records.files import read_limited

NO_PLAY: Final = ""
"""The digest of a game that a seat forfeited before its first move. Such a failure is news each time."""


def _has_moved(seat: int, plays: list[dict[str, Any]]) -> bool:
    return any(play["type"] == "move" and play["seat"] == seat for play in plays)


def play_digest(events: Iterable[Any]) -> str:
    """Of a record's events, with or without the hashes between them."""
    plays: list[dict[str, Any]] = []
    for event in events:
        if type(event) is not dict:
            continue
        if "move" in event:
            plays.append(event)
        elif event["type"] == "forfeit" and not _has_moved(event["seat"], plays):
            return NO_PLAY
    return sha256("\n".join([play["move"] for play in plays]).encode()).hexdigest()[:16]


def stored_play_digest(path: Path, record_hash: str) -> str | None:
    """None unless the file is the record that the ledger entered."""
    from referee.records.record import MAX_RECORD, unpacker

    try:
        data = read_limited(path, MAX_RECORD)
        if sha256(data).hexdigest() != record_hash:
            return None
        reader = unpacker()
        reader.feed(data)
        return play_digest(reader)
    except (OSError, KeyError, TypeError, ValueError, msgpack.UnpackException):
        return None
