"""The Merkle tree of RFC 6962, section 2.1, with its inclusion and consistency proofs."""

from collections.abc import Callable, Iterable

from referee.records.hashing import hash_of

Subtree = Callable[[int, int], bytes]
"""The root of so many leaves from a start."""


def leaf_hash(data: bytes) -> bytes:
    return hash_of(b"\0" + data)


def _node_hash(left: bytes, right: bytes) -> bytes:
    return hash_of(b"\1" + left + right)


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
        self.extend_hashes([leaf_hash(data) for data in leaves])

    def extend_hashes(self, fresh: list[bytes]) -> None:
        before, level = self.size, 0
        self.size += len(fresh)
        while fresh:
            if level == len(self._levels):
                self._levels.append([])
            row = self._levels[level]
            first = len(row) - (before >> level) % 2
            row += fresh
            fresh = [_node_hash(row[i], row[i + 1]) for i in range(first, len(row) - 1, 2)]
            level += 1

    def prune(self) -> None:
        """Keep only what later roots, and proofs of later leaves, need. This holds memory flat."""
        for row in self._levels:
            del row[:-1]

    def root(self, size: int | None = None) -> bytes:
        size = self.size if size is None else size
        return self.subtree(0, size) if size else hash_of(b"")

    def inclusion_proof(self, index: int, size: int) -> list[bytes]:
        return inclusion_proof(self.subtree, index, size)

    def consistency_proof(self, old: int, size: int) -> list[bytes]:
        return consistency_proof(self.subtree, old, size)

    def subtree(self, start: int, size: int) -> bytes:
        """The root of `size` leaves from `start`."""
        if size & (size - 1):
            return joined_subtrees(self.subtree, start, size)
        level = size.bit_length() - 1
        return self._levels[level][(start >> level) - (self.size >> level)]


def joined_subtrees(subtree: Subtree, start: int, size: int) -> bytes:
    """The root of two or more leaves, from its halves."""
    left = _left_size(size)
    return _node_hash(subtree(start, left), subtree(start + left, size - left))


def inclusion_proof(subtree: Subtree, index: int, size: int) -> list[bytes]:
    """The hashes that lead from leaf `index` to the root of the first `size` leaves."""
    proof, start = [], 0
    while size > 1:
        left = _left_size(size)
        if index < start + left:
            proof.append(subtree(start + left, size - left))
            size = left
        else:
            proof.append(subtree(start, left))
            start, size = start + left, size - left
    return proof[::-1]


def _consistency_path(old: int, size: int) -> tuple[list[tuple[int, int]], int]:
    """From the top, each subtree beside the way to the largest one that ends at `old`; and where that one starts."""
    siblings, start = [], 0
    while start + size != old:
        left = _left_size(size)
        if old <= start + left:
            siblings.append((start + left, size - left))
            size = left
        else:
            siblings.append((start, left))
            start, size = start + left, size - left
    return siblings, start


def consistency_proof(subtree: Subtree, old: int, size: int) -> list[bytes]:
    """The hashes that show the first `size` leaves to begin with the first `old`, which is from 1 to `size`."""
    siblings, start = _consistency_path(old, size)
    proof = [subtree(first, count) for first, count in reversed(siblings)]
    return [subtree(start, old - start), *proof] if start else proof


def proves_consistency(proof: list[bytes], old: int, old_root: bytes, size: int, root: bytes) -> bool:
    """Whether `proof` shows that the tree of this size and root begins with the old one."""
    if not 0 < old <= size:
        return False
    siblings, start = _consistency_path(old, size)
    nodes = proof if start else [old_root, *proof]
    if len(nodes) != len(siblings) + 1:
        return False
    before = after = nodes[0]
    for node, (first, _) in zip(nodes[1:], reversed(siblings), strict=True):
        if first < old:
            before, after = _node_hash(node, before), _node_hash(node, after)
        else:
            after = _node_hash(after, node)
    return before == old_root and after == root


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
