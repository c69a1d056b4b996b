"""What one seat has. Nothing here checks that a change is legal."""

from typing import Final, final

from mypy_extensions import i64

from referee.games.bitboards import bits
from referee.games.snowman_meltdown.board import DEAL_ORDER, STARTING_COINS, cell_of, cells_under, size_of


@final
class Seat:
    """`snowmen`, `doubles` and `score` change only in `add` and `remove`."""

    def __init__(self, number: i64, suit: str) -> None:
        self.number: Final = number
        self.suit: Final = suit
        self.snowmen: i64 = 0
        """Snowmen of one size on one tile are alike and share their moves, so this set has them once."""
        self.doubles: tuple[int, ...] = ()
        """The snowmen that `snowmen` leaves out."""
        self.score: i64 = 0
        self.field: i64 = 0
        """The force field, as a set of one cell or none."""
        self.coins: i64 = STARTING_COINS
        self.clock: i64 = 0
        self.is_out = False

    def copy(self) -> "Seat":
        twin = Seat(self.number, self.suit)
        twin.snowmen = self.snowmen
        twin.doubles = self.doubles
        twin.score = self.score
        twin.field = self.field
        twin.coins = self.coins
        twin.clock = self.clock
        twin.is_out = self.is_out
        return twin

    def has(self, snowman: i64) -> bool:
        return self.snowmen >> snowman & 1 != 0

    def occupied(self) -> i64:
        return cells_under(self.snowmen)

    def listed(self) -> list[int]:
        """Every snowman, by its cell's place in the deal and then by size."""
        return sorted([*bits(self.snowmen), *self.doubles], key=_listing_order)

    def add(self, snowman: i64) -> None:
        if self.has(snowman):
            self.doubles += (snowman,)
        self.snowmen |= 1 << snowman
        self.score += size_of(snowman)

    def remove(self, snowman: i64) -> None:
        if self.doubles and snowman in self.doubles:
            doubles = list(self.doubles)
            doubles.remove(snowman)
            self.doubles = tuple(doubles)
        else:
            self.snowmen ^= 1 << snowman
        self.score -= size_of(snowman)


def _listing_order(snowman: int) -> tuple[int, int]:
    return DEAL_ORDER[cell_of(snowman)], snowman
