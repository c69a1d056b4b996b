"""SHA-256 of the many short texts in a chain or a tree."""

from hashlib import sha256
from typing import Final

_BLANK: Final = sha256()


def hash_of(data: bytes) -> bytes:
    """To copy a blank state takes OpenSSL 3 about half as long as to look the algorithm up again."""
    state = _BLANK.copy()
    state.update(data)
    return state.digest()
