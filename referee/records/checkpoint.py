"""The signed head of a ledger (c2sp.org/tlog-checkpoint), and the receipt that joins one record to a head."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from referee.records.keys import SigningKey, VerifierKey
from referee.records.merkle import proves_inclusion

MAX_PROOF_FILE = 64 << 10

_NOTE = re.compile(r"(([!-~]{1,200})\n([1-9][0-9]{0,17})\n([A-Za-z0-9+/]{43}=)\n)\n((?:— \S+ [A-Za-z0-9+/=]+\n)+)")
_RECEIPT = re.compile(r"ice-referee receipt 1\n([ -~]+)\n([0-9]{1,18})\n((?:[A-Za-z0-9+/]{43}=\n)*)\n(.+)", re.DOTALL)


class BadProof(Exception):
    """A checkpoint or a receipt cannot be read, or does not hold."""


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


@dataclass(frozen=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes
    note: str
    """The signed text."""

    @classmethod
    def sign(cls, origin: str, size: int, root: bytes, key: SigningKey) -> Self:
        body = f"{origin}\n{size}\n{_base64(root)}\n"
        signature = _base64(key.verifier.id + key.sign(body.encode()))
        return cls(origin, size, root, f"{body}\n— {key.verifier.name} {signature}\n")

    @classmethod
    def parse(cls, note: str) -> Self:
        """Read a checkpoint, without checking its signature."""
        parts = _NOTE.fullmatch(note)
        if not parts:
            raise BadProof("it is not a checkpoint")
        return cls(parts[2], int(parts[3]), b64decode(parts[4]), note)

    def check(self, key: VerifierKey) -> None:
        """Other signatures, such as a witness's, may stand beside that of `key`."""
        body, _, lines = self.note.partition("\n\n")
        for _, name, text in (line.split(" ") for line in lines.split("\n")[:-1]):
            if name == key.name and re.fullmatch(r"[A-Za-z0-9+/]{91}=", text):
                data = b64decode(text)
                if _base64(data) == text and data[:4] == key.id and key.signed(f"{body}\n".encode(), data[4:]):
                    return
        raise BadProof(f"it has no valid signature by {key}")

    def check_history(self, origin: str, key: VerifierKey, size: int, root_at: Callable[[int], bytes]) -> None:
        """Check that a ledger of `size` entries begins with those that this head signs."""
        if self.origin != origin:
            raise BadProof(f"it belongs to the ledger {self.origin}, not to this one")
        self.check(key)
        if self.size > size:
            raise BadProof(f"the history was cut short: {self.size} entries were signed, but {size} remain")
        if root_at(self.size) != self.root:
            raise BadProof(f"the history was rewritten: its first {self.size} entries are not those that were signed")


@dataclass(frozen=True)
class Receipt:
    leaf: bytes
    """The ledger's entry for the record, which holds the record's hash."""
    index: int
    proof: list[bytes]
    checkpoint: Checkpoint

    def token(self) -> str:
        lines = ["ice-referee receipt 1", self.leaf.decode(), str(self.index), *map(_base64, self.proof)]
        return _base64("\n".join([*lines, "", self.checkpoint.note]).encode())

    @classmethod
    def parse(cls, token: str) -> Self:
        """Read a receipt and check its proof, but not its checkpoint's signature."""
        try:
            parts = _RECEIPT.fullmatch(b64decode("".join(token.split()), validate=True).decode())
        except ValueError:
            parts = None
        if not parts:
            raise BadProof("it is not a receipt")
        leaf, index, head = parts[1].encode(), int(parts[2]), Checkpoint.parse(parts[4])
        proof = [b64decode(line) for line in parts[3].split()]
        if not proves_inclusion(proof, leaf, index, head.size, head.root):
            raise BadProof("its proof does not lead from its entry to its checkpoint")
        return cls(leaf, index, proof, head)
