"""Dice by commit and reveal. docs/records.md defines every byte here, and records depend on them for good."""

import hashlib
import hmac
from collections import Counter
from collections.abc import Iterable

SEED_BYTES = 32
_RANGE = 1 << 64


def _joined(parts: Iterable[str]) -> bytes:
    encoded = (part.encode(errors="surrogateescape") for part in parts)
    return b"".join(len(part).to_bytes(4) + part for part in encoded)


def commitment(game_id: str, seed: bytes) -> str:
    """What the bots are shown before they give their entropy."""
    return hashlib.sha256(_joined(["commitment", game_id]) + seed).hexdigest()


def fixed_seed(text: str, number: int) -> bytes:
    """The seed of game `number` under `--seed TEXT`."""
    return hashlib.sha256(_joined(["fixed", text, str(number)])).digest()


def bot_seed(seed: bytes, seat: int) -> int:
    """A seed for a bot's own randomness, from which the dice cannot be worked out."""
    return int.from_bytes(hmac.digest(seed, _joined(["bot", str(seat)]), "sha256")[:4]) >> 1


class Dice:
    """The draws of one game. `context` is the game's id and the bots' entropy, or nothing for dice that must repeat."""

    def __init__(self, seed: bytes, context: Iterable[str]) -> None:
        self._seed = seed
        self._context = _joined(context)
        self._counters: Counter[str] = Counter()

    def draw(self, stream: str, sides: int) -> int:
        """The stream's next number below `sides`, all equally likely."""
        prefix = _joined([stream]) + self._context
        while True:
            block = hmac.digest(self._seed, prefix + self._counters[stream].to_bytes(8), "sha256")
            self._counters[stream] += 1
            value = int.from_bytes(block[:8])
            if value < _RANGE - _RANGE % sides:
                return value % sides
