"""Sets of cells, held as the bits of an int."""

from mypy_extensions import i64


def bits(mask: int) -> list[int]:
    """The numbers of the set bits, lowest first."""
    found = []
    while mask:
        low = mask & -mask
        found.append(low.bit_length() - 1)
        mask ^= low
    return found


def lowest(mask: int) -> int:
    """The number of the lowest set bit."""
    return (mask & -mask).bit_length() - 1


def count_bits(mask: i64) -> i64:
    """`int.bit_count`, which a native integer lacks."""
    count: i64 = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count
