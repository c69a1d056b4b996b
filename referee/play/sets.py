"""Sealing the games that share a seed, all or none.

The first record of a set reveals the dice of the others, so a crash between two of them must not leave any to be played
again. The whole set is therefore put in one file of `live/` first, from which the next run can finish the sealing.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

import msgpack

from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.match.replay import Trust
from referee.records.archive import Archive
from referee.records.files import read_limited, replace_file, sync_folder
from referee.records.record import MAX_RECORD, BadRecord, seal, verify_record

_SET_FORMAT: Final = 1


def put_by(archive: Archive, contests: Sequence[Contest]) -> Path:
    """Make a finished set durable. The caller removes the file once the records are stored."""
    live = archive.folder.live
    path = live / f"{contests[0].terms.id}.set"
    data = msgpack.packb([_SET_FORMAT, *(seal(contest.events, archive.key) for contest in contests)])
    replace_file(path, data, live / "set.part")
    sync_folder(live)
    return path


def seal_sets(archive: Archive) -> list[Contest]:
    """Seal the sets that an earlier run put by, with their results. Returns the other games that it left open."""
    still_open = {contest.id: contest for contest in archive.interrupted}
    files = [*archive.folder.live.glob("*.set"), archive.folder.live / "set.part"]
    try:
        for path in files:
            contests = {contest.id: contest for contest in _read_set(archive, path)}
            # A power cut may have lost a start. Then no record was written either, and the set is dropped whole.
            if all(game_id in still_open or archive.folder.record(game_id).exists() for game_id in contests):
                for game_id, contest in contests.items():
                    if still_open.pop(game_id, None):
                        archive.finish(contest)
        archive.commit()
        for path in files:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise RefereeError(f"cannot write to {archive.folder.root}: {error.strerror}") from None
    return list(still_open.values())


def _read_set(archive: Archive, path: Path) -> list[Contest]:
    with suppress(OSError, ValueError, TypeError, BadRecord):
        version, *records = msgpack.unpackb(read_limited(path, 8 * MAX_RECORD))
        if version == _SET_FORMAT and all(type(data) is bytes for data in records):
            return [verify_record(data, archive.key.verifier, Trust.IF_RULES_ABSENT).contest for data in records]
    return []
