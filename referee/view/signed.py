"""Whether a growing ledger is the one that its checkpoint signs."""

from referee.records import entries
from referee.records.checkpoint import MAX_PROOF_FILE, BadProof, Checkpoint
from referee.records.entries import BadEntry, Folder
from referee.records.keys import VerifierKey
from referee.records.merkle import Tree
from referee.view.files import open_inside, read_inside


class SignedPart:
    """The lines of the ledger that the checkpoint covers. Each is hashed once, however often the head moves on."""

    def __init__(self, folder: Folder) -> None:
        self.head: Checkpoint | None = None
        self.signer: VerifierKey | None = None
        self.length = 0
        """In bytes."""
        self.problem: str | None = None
        self._folder = folder
        self.origin = ""
        self._tree = Tree()

    def refresh(self) -> None:
        try:
            self._check()
            self.problem = None
        except OSError as error:
            self.problem = f"The checkpoint cannot be checked: {error.strerror}"
        except BadEntry as error:
            self.problem = f"The ledger is damaged at line 1: {error}"
        except BadProof as error:
            self.problem = f"The checkpoint does not vouch for the ledger: {error}"

    def _check(self) -> None:
        folder, tree = self._folder, self._tree
        with open_inside(folder, folder.ledger) as file:
            if self.signer is None:
                self.origin, self.signer = entries.read_opening(file.readline(entries.MAX_ENTRY).rstrip(b"\n"))
            # A referee writes lines before the head that covers them, so the head is read first.
            note = read_inside(folder, folder.checkpoint, MAX_PROOF_FILE).decode(errors="replace")
            if self.head and note == self.head.note and not self.problem:
                return
            head = Checkpoint.parse(note)
            if head.size < tree.size:
                raise BadProof("it is older than one that was here before")
            file.seek(self.length)
            for leaves in entries.read_leaves(file):
                del leaves[head.size - tree.size :]
                tree.extend(leaves)
                tree.prune()
                self.length += sum(map(len, leaves)) + len(leaves)
        head.check_history(self.origin, self.signer, tree.size, tree.root)
        self.head = head
