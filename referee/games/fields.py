"""Reading the `name:value` fields of a position."""

from collections.abc import Iterable, Sequence

from referee.games.errors import BadPosition
from referee.wording import listing, quote, unknown


def read_number(text: str, what: str, low: int, high: int) -> int:
    """A whole number of a position, from `low` to `high`. `what` names it in the refusal."""
    if not (text.isascii() and text.isdigit() and len(text) < 10 and low <= int(text) <= high):
        raise BadPosition(f"{what} must be a number from {low} to {high}, not {quote(text)}")
    return int(text)


class Fields:
    """The fields of a position, in lower case. Each method refuses a wrong value with a `BadPosition`."""

    def __init__(self, words: Iterable[str], names: Sequence[str]) -> None:
        self._values: dict[str, str] = {}
        for word in words:
            name, colon, value = word.partition(":")
            if not (colon and value):
                raise BadPosition(f"{quote(word)} is not a field: write name:value")
            if name not in names:
                raise BadPosition(unknown("field", name, names))
            if name in self._values:
                raise BadPosition(f"field {name} is given twice")
            self._values[name] = value
        if missing := [name for name in names if name not in self._values]:
            raise BadPosition(f"the position lacks {listing(missing, 'and')}")

    def text(self, name: str) -> str:
        return self._values[name]

    def choice(self, name: str, allowed: Sequence[str]) -> str:
        value = self._values[name]
        if value not in allowed:
            raise BadPosition(f"{name} must be {listing(allowed)}, not {quote(value)}")
        return value

    def number(self, name: str, low: int, high: int) -> int:
        return read_number(self._values[name], name, low, high)

    def items(self, name: str, count: int | None = None) -> list[str]:
        """A list with commas between its items, `count` of them if that is given. `-` is the empty list."""
        value = self._values[name]
        items = [] if value == "-" and count is None else value.split(",")
        if count is not None and len(items) != count:
            raise BadPosition(f"{name} must list {count} values, not {len(items)}")
        return items

    def numbers(self, name: str, count: int, low: int, high: int) -> list[int]:
        return [read_number(item, f"each of {name}", low, high) for item in self.items(name, count)]


def join_items(items: Iterable[object]) -> str:
    """The value that `Fields.items` reads back."""
    return ",".join(map(str, items)) or "-"
