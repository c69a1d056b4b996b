"""Pairing one round of a Swiss."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count
from typing import Final

_PATIENCE: Final = 20_000
"""How many tables are tried before a repeat is allowed."""


def pair_round(
    ranked: Sequence[str], size: int, byes: Counter[str], seated: Counter[frozenset[str]]
) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
    """The tables for bots that are `ranked` best first, and those left over: the lowest with the fewest `byes`.

    Neighbours in the ranking sit together, unless that very table has been `seated` before and can be avoided.
    """
    lowest_first = ranked[::-1]
    resting = sorted(lowest_first, key=byes.__getitem__)[: len(ranked) % size]
    playing = [name for name in ranked if name not in resting]
    searches = (_search(playing, size, seated, repeats) for repeats in count())
    return next(tables for tables in searches if tables is not None), tuple(resting)


def _tables_for_the_best(ranked: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return ((ranked[0], *others) for others in combinations(ranked[1:], size - 1))


def _search(
    ranked: Sequence[str], size: int, seated: Counter[frozenset[str]], repeats: int
) -> list[tuple[str, ...]] | None:
    """Depth first, from the top of the ranking."""
    tables: list[tuple[str, ...]] = []
    stack = [(ranked, _tables_for_the_best(ranked, size))]
    for _ in range(_PATIENCE + len(ranked)):
        if not stack:
            break
        left, candidates = stack[-1]
        del tables[len(stack) - 1 :]
        if not left:
            return tables
        if (table := next(candidates, None)) is None:
            stack.pop()
        elif seated[frozenset(table)] <= repeats:
            tables.append(table)
            rest = [name for name in left if name not in table]
            stack.append((rest, _tables_for_the_best(rest, size)))
    return None
