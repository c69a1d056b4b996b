"""Proofs about a folder's signed head. They need no key, and read no record."""

from base64 import b64encode

from referee.errors import RefereeError
from referee.records import entries
from referee.records.blocks import Blocks, read_blocks
from referee.records.checkpoint import BadProof, Checkpoint, Receipt
from referee.records.entries import BadEntry, Folder
from referee.records.files import open_regular
from referee.records.ledger import read_checkpoint
from referee.records.merkle import Tree
from referee.wording import quote


class _SignedTree:
    """The tree that the folder's checkpoint signs, and the ledger's entries that start with one of `wanted`.

    It can prove those entries, and growth from the size `old`.
    """

    def __init__(self, folder: Folder, wanted: tuple[bytes, ...] = (), old: int = 0) -> None:
        self._folder, self._wanted, self._old = folder, wanted, old
        try:
            self.head = read_checkpoint(folder)
            try:
                self._read(cached=True)
            except BadProof:
                self._read(cached=False)
        except BadProof as error:
            raise BadProof(f"its checkpoint: {error}") from None
        except BadEntry as error:
            raise BadProof(f"its ledger: line 1: {error}") from None

    def _read(self, *, cached: bool) -> None:
        self.tree = tree = Tree()
        self.found: list[tuple[int, bytes]] = []
        blocks, first, count = Blocks(self._folder, tree, None), b"", 0
        with open_regular(self._folder.ledger) as file:
            for leaves in read_blocks(file):
                first = first or leaves[0]
                found = [(at, leaf) for at, leaf in enumerate(leaves, count) if leaf.startswith(self._wanted)]
                is_needed = found or count < self._old <= count + len(leaves)
                signed = leaves[: self.head.size - tree.size]
                if is_needed or not (cached and blocks.skip(signed)):
                    tree.extend(signed)
                self.found += found
                count += len(leaves)
        origin, self.signer = entries.read_opening(first)
        self.head.check_history(origin, self.signer, tree.size, tree.root)


def prove_game(folder: Folder, game_id: str) -> Receipt:
    """A receipt for a finished game, under the folder's present head."""
    start, record = (entries.encode({"type": kind, "id": game_id})[:-1] for kind in ("start", "record"))
    signed = _SignedTree(folder, (start, record))
    for index, leaf in signed.found:
        if leaf.startswith(record) and index < signed.head.size:
            return Receipt(leaf, index, signed.tree.inclusion_proof(index, signed.head.size), signed.head)
    if signed.found:
        raise RefereeError(f"game {game_id} is unfinished, so it has no receipt yet")
    raise RefereeError(f"the ledger has no game {quote(game_id)}: an id is the name of a file in {folder.records}")


def prove_growth(folder: Folder, old: Checkpoint) -> str:
    """The old size, the consistency proof, an empty line and the folder's present head."""
    signed = _SignedTree(folder, old=old.size)
    tree, head = signed.tree, signed.head
    try:
        old.check_history(head.origin, signed.signer, tree.size, tree.root)
    except BadProof as error:
        raise BadProof(f"the earlier checkpoint: {error}") from None
    proof = [b64encode(node).decode() for node in tree.consistency_proof(old.size, head.size)]
    return "\n".join([f"old {old.size}", *proof, "", head.note])
