"""Proofs about a folder's signed head. They need no key, and read no record."""

from base64 import b64encode

from referee.errors import RefereeError
from referee.records import entries
from referee.records.checkpoint import BadProof, Checkpoint, Receipt
from referee.records.entries import BadEntry, Folder
from referee.records.files import open_regular
from referee.records.keys import VerifierKey
from referee.records.ledger import read_checkpoint
from referee.records.merkle import Tree
from referee.wording import quote


class _SignedTree:
    """The whole tree that the folder's checkpoint signs, and the ledger's entries that start with one of `wanted`."""

    def __init__(self, folder: Folder, wanted: tuple[bytes, ...] = ()) -> None:
        self.tree = Tree()
        self.found: list[tuple[int, bytes]] = []
        try:
            self.head = read_checkpoint(folder)
            origin, self.signer = self._read(folder, wanted)
            self.head.check_history(origin, self.signer, self.tree.size, self.tree.root)
        except BadProof as error:
            raise BadProof(f"its checkpoint: {error}") from None
        except BadEntry as error:
            raise BadProof(f"its ledger: line 1: {error}") from None

    def _read(self, folder: Folder, wanted: tuple[bytes, ...]) -> tuple[str, VerifierKey]:
        tree, first, count = self.tree, b"", 0
        with open_regular(folder.ledger) as file:
            for leaves in entries.read_leaves(file):
                first = first or leaves[0]
                self.found += [(at, leaf) for at, leaf in enumerate(leaves, count) if leaf.startswith(wanted)]
                count += len(leaves)
                tree.extend(leaves[: self.head.size - tree.size])
        return entries.read_opening(first)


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
    signed = _SignedTree(folder)
    tree, head = signed.tree, signed.head
    try:
        old.check_history(head.origin, signed.signer, tree.size, tree.root)
    except BadProof as error:
        raise BadProof(f"the earlier checkpoint: {error}") from None
    proof = [b64encode(node).decode() for node in tree.consistency_proof(old.size, head.size)]
    return "\n".join([f"old {old.size}", *proof, "", head.note])
