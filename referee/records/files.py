"""Files that survive a crash, and reading that a hostile file cannot stall."""

import errno
import fcntl
import os
import resource
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Final

FILES_AT_ONCE: Final = 16 if 0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096 else 64
"""The larger a batch, the less each file's sync costs; but all are open together."""

_CREATE: Final = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_NOFOLLOW

CHANGED_LINE_ENDS = (
    "its line ends were changed to CRLF, as git's autocrlf does: "
    "copy the folder byte for byte, or put `* -text` in .gitattributes and clone again"
)


def write_all(descriptor: int, data: bytes, offset: int) -> None:
    """Write at `offset`, so that a write that failed half-way can be tried again."""
    while (written := os.pwrite(descriptor, data, offset)) < len(data):
        data, offset = data[written:], offset + written


def sync_file(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's cache. Not every file system there can do better."""
    if (full_sync := getattr(fcntl, "F_FULLFSYNC", None)) is not None:
        try:
            fcntl.fcntl(descriptor, full_sync)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY):
                raise
    os.fsync(descriptor)


def write_synced(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a whole file to disk, or leave none."""
    descriptor = os.open(path, _CREATE, mode)
    try:
        write_all(descriptor, data, 0)
        sync_file(descriptor)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    finally:
        os.close(descriptor)


def replace_file(path: Path, data: bytes, scratch: Path, mode: int = 0o666) -> None:
    """Put `data` at `path` all at once, by way of the file `scratch`."""
    write_synced(scratch, data, mode)
    os.replace(scratch, path)


def replace_files(files: Sequence[tuple[str, bytes, str]]) -> None:
    """`replace_file` for each path, data and scratch file. Syncing several in a row costs half as much."""
    for first in range(0, len(files), FILES_AT_ONCE):
        batch, descriptors = files[first : first + FILES_AT_ONCE], list[int]()
        try:
            for _, data, scratch in batch:
                descriptors.append(os.open(scratch, _CREATE, 0o666))
                write_all(descriptors[-1], data, 0)
                _start_writing_back(descriptors[-1])
            for descriptor in descriptors[:-1]:
                os.fsync(descriptor)
            sync_file(descriptors[-1])  # Emptying the drive's cache once serves them all.
        except OSError:
            for _, _, scratch in batch[: len(descriptors)]:
                Path(scratch).unlink(missing_ok=True)
            raise
        finally:
            for descriptor in descriptors:
                os.close(descriptor)
        for path, _, scratch in batch:
            os.replace(scratch, path)


def _start_writing_back(descriptor: int) -> None:
    """On Linux this advice starts the write, so that the first sync of a batch does the work of all."""
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync_file(descriptor)
    finally:
        os.close(descriptor)


def make_folder(folder: Path, mode: int = 0o777) -> None:
    """Make a folder and any that are missing above it, so that a power cut cannot lose it with all that it holds."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    folder.mkdir(mode, exist_ok=True)
    with suppress(PermissionError):  # A folder that we may enter but not list.
        sync_folder(folder.parent)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for the sole right to replace `path`. NFS locks only what is open for writing, so never a folder."""
    descriptor = os.open(path.with_name(f".{path.name}.lock"), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def open_regular(path: Path) -> BinaryIO:
    """Open a file for reading. A pipe or a device, which might never end, is an `OSError`."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "Not a regular file", str(path))
    return open(descriptor, "rb")


def read_limited(path: Path, limit: int) -> bytes:
    """A file's bytes. One that is larger than `limit` is an `OSError`, and is not read."""
    with open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            raise OSError(0, f"Larger than the limit of {limit:,} bytes", str(path))
        return file.read(size)


def decode_text(data: bytes) -> str:
    """Text as editors save it: UTF-8, or UTF-16 with its byte-order mark, and any line ends."""
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    return data.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
