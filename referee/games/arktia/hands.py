"""The pieces that a seat has yet to place."""

from itertools import product
from typing import Final, final

from mypy_extensions import i64

from referee.games.arktia.towers import KINDS


@final
class Hand:
    """There is one object for each, in `HANDS` under its text."""

    def __init__(self, text: str, smaller: dict[str, "Hand"]) -> None:
        self.text: Final = text
        self.size: Final[i64] = len(text)
        self.kinds: Final[i64] = sum([shape for kind, shape in KINDS.items() if kind in text])
        """A bit for each kind that is in it, as in a shape."""
        self.without: Final = {kind: smaller[text.replace(kind, "", 1)] for kind in KINDS if kind in text}


def _all_hands() -> dict[str, Hand]:
    hands: dict[str, Hand] = {}
    for globuses, diskuses, toruses in product(range(4), repeat=3):
        text = "g" * globuses + "d" * diskuses + "t" * toruses
        hands[text] = Hand(text, hands)
    return hands


HANDS: Final = _all_hands()
EMPTY_HAND: Final = HANDS[""]
FULL_HAND: Final = HANDS["gggdddttt"]
NEUTRAL_HAND: Final = HANDS["gdt"]
