"""The pieces on one cell, as a number.

Sizes grow upward, so a stack is no more than the seats that own its Small, its Medium and its Large. Those are the
three octal digits of its number, the Small's lowest, with 0 for none. A size is the value of its digit's place, so:

- a piece is `seat * size`, and is added to a stack to land on it;
- `stack < size` says that the cell is empty or its top piece is smaller;
- `stack % size` is what lies under a piece of that size.
"""

from typing import Final

SMALL: Final = 0o1
MEDIUM: Final = 0o10
LARGE: Final = 0o100
FULL: Final = SMALL + MEDIUM + LARGE
"""Times a seat: a full stack."""

SIZES: Final = (SMALL, MEDIUM, LARGE)
SIZE_NAMES: Final = {SMALL: "Small", MEDIUM: "Medium", LARGE: "Large"}


def owner(stack: int, size: int) -> int:
    """The seat whose piece of this size is in the stack, or 0."""
    return stack // size % 8


def keeps_order(stack: int, size: int) -> bool:
    """Whether the piece would be a Small on an empty cell, a Medium on a Small, or a Large on a Medium."""
    return size >> 3 <= stack < size


def _pieces(stack: int) -> list[tuple[int, int, bool]]:
    present = [(owner(stack, size), size) for size in SIZES if owner(stack, size)]
    return [(seat, size, any(other != seat and above > size for other, above in present)) for seat, size in present]


PIECES: Final = [_pieces(stack) for stack in range(8 * LARGE)]
"""For each stack, from the bottom up: a piece's seat, its size, and whether another seat's piece holds it."""
TOP_SEAT: Final = [pieces[-1][0] if pieces else 0 for pieces in PIECES]
TOP_SIZE: Final = [pieces[-1][1] if pieces else 0 for pieces in PIECES]
IS_MIXED: Final = [any(held for _, _, held in pieces) for pieces in PIECES]
SPELLING: Final = ["".join(f"{SIZE_NAMES[size][0].lower()}{seat}" for seat, size, _ in pieces) for pieces in PIECES]
"""`s1l2`: seat 1's Small under seat 2's Large."""
