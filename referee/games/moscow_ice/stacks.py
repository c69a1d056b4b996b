"""The pieces on one cell.

Sizes grow upward, so a stack is no more than the seats that own its Small, its Medium and its Large. Those are the
three octal digits of its number, the Small's lowest, with 0 for none. A size is the value of its digit's place, so:

- a piece is `seat * size`, and is added to a stack's number to land on it;
- `size >> 3` is the next smaller size, and 0 below the Small;
- a sum of sizes counts the pieces of each in a digit of its own.
"""

from typing import Final, final

from mypy_extensions import i64

SMALL: Final = 0o1
MEDIUM: Final = 0o10
LARGE: Final = 0o100
FULL: Final = SMALL + MEDIUM + LARGE
"""Times a seat: a full stack."""

SIZES: Final = (SMALL, MEDIUM, LARGE)
SIZE_NAMES: Final = {SMALL: "Small", MEDIUM: "Medium", LARGE: "Large"}


@final
class Stack:
    """There is one object for each number, in `STACKS`. Each but the empty one is a piece on top of another stack."""

    def __init__(self, below: "Stack | None", seat: i64, size: i64) -> None:
        self.seat: Final = seat
        """Of the top piece, like `size`. Both are 0 on an empty cell."""
        self.size: Final = size
        self.below: i64 = 0
        """The number of what lies under the top piece."""
        self.pieces: list[tuple[int, int]] = []
        """Seats and sizes, from the bottom up."""
        self.held: tuple[i64, ...] = ()
        """The seats in the stack other than the top piece's, from the bottom up."""
        self.free_count: i64 = 0
        """How many pieces are not held. They are all of the top piece's seat."""
        self.free_sizes: i64 = 0
        self.spelling = ""
        """`s1l2`: seat 1's Small under seat 2's Large."""
        if below is not None:
            self.below = below.number
            self.pieces = [*below.pieces, (seat, size)]
            self.held = tuple([owner for owner, _ in below.pieces if owner != seat])
            self.free_count = 1 + (below.free_count if below.seat == seat else 0)
            self.free_sizes = size + (below.free_sizes if below.seat == seat else 0)
            self.spelling = f"{below.spelling}{SIZE_NAMES[size][0].lower()}{seat}"
        self.number: Final[i64] = self.below + seat * size


def _all_stacks() -> tuple[Stack, ...]:
    stacks = [Stack(None, 0, 0)]
    for size in SIZES:
        stacks += [Stack(below, seat, size) for seat in range(1, 8) for below in stacks]
    return tuple(stacks)


STACKS: Final = _all_stacks()
EMPTY: Final = STACKS[0]
