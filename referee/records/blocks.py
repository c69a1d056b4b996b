"""A cache of the Merkle roots of the ledger's blocks, since hashing a block whole is many times quicker than by leaves.

It is never needed, and never synced. A root is used only for the very bytes that it was made from, so an entry that is
lost, stale or damaged costs time and nothing else.
"""

import hmac
import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from itertools import chain, islice
from typing import BinaryIO, Final

from referee.records.entries import Folder, read_leaves
from referee.records.files import read_limited, write_all
from referee.records.keys import SigningKey
from referee.records.merkle import Tree

BLOCK: Final = 1024
"""Leaves."""
_ENTRY: Final = 96
"""The block's root, the SHA-256 of that root and the block's text, and a tag over that hash by the signing key."""
_MAX_FILE: Final = _ENTRY << 22


def read_blocks(file: BinaryIO) -> Iterator[list[bytes]]:
    """The ledger's leaves, in whole blocks but for the last."""
    leaves = chain.from_iterable(read_leaves(file))
    while block := list(islice(leaves, BLOCK)):
        yield block


def _digest(root: bytes, block: list[bytes]) -> bytes:
    return sha256(b"\n".join([root, *block])).digest()


class Blocks:
    """Grows one tree from its start. Without the key, tags are not checked: only a signed head can vouch for a root."""

    def __init__(self, folder: Folder, tree: Tree, key: SigningKey | None) -> None:
        self._path, self._tree, self._key = folder.live / "blocks", tree, key
        self._partial: list[bytes] = []
        self._unsaved: dict[int, bytes] = {}
        try:
            self._stored = read_limited(self._path, _MAX_FILE)
        except OSError:
            self._stored = b""

    def skip(self, leaves: list[bytes]) -> bool:
        """Add the next leaves to the tree by their root alone, if they are a whole block that is known."""
        number, within = divmod(self._tree.size, BLOCK)
        entry = self._stored[number * _ENTRY : (number + 1) * _ENTRY]
        root, digest, tag = entry[:32], entry[32:64], entry[64:]
        if within or len(leaves) != BLOCK or not digest or digest != _digest(root, leaves):
            return False
        if self._key and not hmac.compare_digest(tag, self._tag(digest)):
            return False
        self._tree.graft(root, BLOCK)
        return True

    def extend(self, leaves: list[bytes]) -> None:
        """Add the next leaves to the tree one by one, and note the blocks that they complete."""
        self._tree.extend(leaves)
        self._partial += leaves
        while len(self._partial) >= BLOCK:
            start = self._tree.size - len(self._partial)
            root = self._tree.subtree(start, BLOCK)
            digest = _digest(root, self._partial[:BLOCK])
            self._unsaved[start // BLOCK] = root + digest + self._tag(digest)
            del self._partial[:BLOCK]

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        if unsaved:
            with suppress(OSError):
                descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o666)
                try:
                    for number, entry in unsaved.items():
                        write_all(descriptor, entry, number * _ENTRY)
                finally:
                    os.close(descriptor)

    def _tag(self, digest: bytes) -> bytes:
        assert self._key
        return self._key.derive(f"block {digest.hex()}")
