"""A game in progress, in `live/`: its events so far, unsynced and without the seed."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Final

import msgpack

from referee.match.events import Event
from referee.records.files import read_limited, write_all
from referee.records.record import MAX_RECORD, EventPacker, unpacker
from referee.records.schema import malformed

_WRITE: Final = os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW


class Journal:
    """`on_missing_folder` makes the file's folder again, or raises an `OSError` that says why it has gone."""

    def __init__(self, path: str, on_missing_folder: Callable[[], None]) -> None:
        self._path, self._on_missing_folder = path, on_missing_folder
        self._descriptor: int | None = None
        self._packer = EventPacker()
        self._count = self._end = 0

    def catch_up(self, events: list[Event]) -> None:
        """Append the events of an unfinished game that are new. After an `OSError` it can be called again."""
        if self._count < len(events):
            if self._descriptor is None:
                try:
                    self._descriptor = os.open(self._path, _WRITE, 0o666)
                except FileNotFoundError:
                    self._on_missing_folder()
                    self._descriptor = os.open(self._path, _WRITE, 0o666)
            if self._count == len(events) - 1:
                data = self._packer.pack(events[-1])
            else:
                data = b"".join([self._packer.pack(event) for event in events[self._count :]])
            write_all(self._descriptor, data, self._end)
            if not self._count and os.lseek(self._descriptor, 0, os.SEEK_END) > len(data):
                os.ftruncate(self._descriptor, len(data))
            self._count, self._end = len(events), self._end + len(data)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def start_over(self) -> None:
        """The file has gone, so the next `catch_up` writes all of it again."""
        self.close()
        self._count = self._end = 0

    def remove(self) -> None:
        self.close()
        with suppress(OSError):
            os.unlink(self._path)


def read_journal(path: Path) -> list[Event]:
    """The whole events at the start of a journal; none if there is no journal."""
    events: list[Event] = []
    version = 1
    with suppress(OSError, ValueError, TypeError, OverflowError, msgpack.UnpackException):
        reader = unpacker()
        reader.feed(read_limited(path, MAX_RECORD))
        for event in reader:
            if malformed(event, version):
                break
            if event["type"] == "header" and not events:
                version = event["format"]
            events.append(event)
    return events
