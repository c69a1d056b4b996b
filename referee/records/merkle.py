"""The Merkle tree of RFC 6962, section 2.1, with its inclusion and consistency proofs."""

from collections.abc import Iterable
from hashlib import sha256


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\0" + data).digest()


def _node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def _left_size(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


class Tree:
    """Holds the hash of every complete subtree, but for those that `prune` has dropped."""

    def __init__(self) -> None:
        self.size = 0
        self._levels: list[list[bytes]] = []
        """The last hashes of each level, leaves first. Level k has had `size >> k` in all."""

    def extend(self, leaves: Iterable[bytes]) -> None:
        self._grow([sha256(b"\0" + data).digest() for data in leaves], 0)

    def graft(self, root: bytes, size: int) -> None:
        """Add a complete subtree, whose size divides ours, by its root alone. Nothing inside it can be proved."""
        height = size.bit_length() - 1
        assert size == 1 << height and not self.size % size
        self._levels += [[] for _ in range(len(self._levels), height)]
        for level in range(height):
            self._levels[level] += [b""] * (size >> level)
        self._grow([root], height)

    def _grow(self, fresh: list[bytes], level: int) -> None:
        before = self.size
        self.size += len(fresh) << level
        while fresh:
            if level == len(self._levels):
                self._levels.append([])
            row = self._levels[level]
            first = len(row) - (before >> level) % 2
            row += fresh
            fresh = [sha256(b"\1" + row[i] + row[i + 1]).digest() for i in range(first, len(row) - 1, 2)]
            level += 1

    def copy(self) -> "Tree":
        twin = Tree()
        twin.size, twin._levels = self.size, [row.copy() for row in self._levels]
        return twin

    def prune(self) -> None:
        """Keep only what later roots, and proofs of later leaves, need. This holds memory flat."""
        for row in self._levels:
            del row[:-1]

    def root(self, size: int | None = None) -> bytes:
        size = self.size if size is None else size
        return self.subtree(0, size) if size else sha256().digest()

    def inclusion_proof(self, index: int, size: int) -> list[bytes]:
        """The hashes that lead from leaf `index` to the root of the first `size` leaves."""
        proof, start = [], 0
        while size > 1:
            left = _left_size(size)
            if index < start + left:
                proof.append(self.subtree(start + left, size - left))
                size = left
            else:
                proof.append(self.subtree(start, left))
                start, size = start + left, size - left
        return proof[::-1]

    def consistency_proof(self, old: int, size: int) -> list[bytes]:
        """The hashes that show the first `size` leaves to begin with the first `old`, which is at least 1."""
        proof, start = [], 0
        while start + size != old:
            left = _left_size(size)
            if old <= start + left:
                proof.append(self.subtree(start + left, size - left))
                size = left
            else:
                proof.append(self.subtree(start, left))
                start, size = start + left, size - left
        if start:
            proof.append(self.subtree(start, size))
        return proof[::-1]

    def subtree(self, start: int, size: int) -> bytes:
        """The root of `size` leaves from `start`."""
        if size & (size - 1):
            left = _left_size(size)
            return _node_hash(self.subtree(start, left), self.subtree(start + left, size - left))
        level = size.bit_length() - 1
        return self._levels[level][(start >> level) - (self.size >> level)]


def proves_inclusion(proof: list[bytes], leaf: bytes, index: int, size: int, root: bytes) -> bool:
    """Whether `proof` shows that `leaf` stands at `index` in the tree of this size and root."""
    if not 0 <= index < size:
        return False
    on_the_left = []
    while size > 1:
        left = _left_size(size)
        on_the_left.append(index < left)
        index, size = (index, left) if index < left else (index - left, size - left)
    if len(proof) != len(on_the_left):
        return False
    node = leaf_hash(leaf)
    for sibling, is_left in zip(proof, reversed(on_the_left), strict=True):
        node = _node_hash(node, sibling) if is_left else _node_hash(sibling, node)
    return node == root
