"""Dice by commit and reveal. docs/records.md defines every byte here, and records depend on them for good."""

import hashlib
import hmac
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import accumulate
from typing import TYPE_CHECKING, Final, final

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.hmac import HMAC

SEED_BYTES: Final = 32
_RANGE: Final = 1 << 64


def joined(parts: Iterable[str]) -> bytes:
    """`J` of the manual: each text after its length, so that no two lists give the same bytes."""
    encoded = [part.encode("utf-8", "surrogateescape") for part in parts]
    return b"".join([len(part).to_bytes(4, "big") + part for part in encoded])


def commitment(game_id: str, seed: bytes) -> str:
    """What the bots are shown before they give their entropy."""
    return hashlib.sha256(joined(["commitment", game_id]) + seed).hexdigest()


def fixed_seed(text: str, number: int) -> bytes:
    """The seed of game `number` under `--seed TEXT`."""
    return hashlib.sha256(joined(["fixed", text, str(number)])).digest()


def bot_seed(seed: bytes, seat: int) -> int:
    """A seed for a bot's own randomness, from which the dice cannot be worked out."""
    return int.from_bytes(hmac.digest(seed, joined(["bot", str(seat)]), "sha256")[:4]) >> 1


@final
class Dice:
    """The draws of one game. `context` is the game's id and the bots' entropy, or nothing for dice that must repeat."""

    def __init__(self, seed: bytes, context: Iterable[str]) -> None:
        self._seed = seed
        self._context = joined(context)
        self._streams: dict[str, _Stream] = {}

    def draw(self, stream: str, sides: int) -> int:
        """The stream's next number below `sides`, all equally likely."""
        values = self._streams.get(stream)
        if values is None:
            values = self._streams[stream] = _Stream(self._seed, joined([stream]) + self._context)
        while True:
            value = values.next_value()
            if value < _RANGE - _RANGE % sides:
                return value % sides

    def draw_weighted(self, stream: str, weights: list[int]) -> int:
        """An index of `weights`, each as likely as its weight says. With weights of 1 it is the plain draw."""
        return bisect_right(list(accumulate(weights)), self.draw(stream, sum(weights)))


@cache
def _hmac_maker() -> "Callable[[bytes], HMAC]":
    """Its copies take half as long as those of `hmac`. It is imported here, so that `--help` does not wait for it."""
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.hmac import HMAC

    return partial(HMAC, algorithm=SHA256())


@final
class _Stream:
    def __init__(self, seed: bytes, prefix: bytes) -> None:
        self._keyed = _hmac_maker()(seed)
        self._keyed.update(prefix)
        self._counter = 0

    def next_value(self) -> int:
        block = self._keyed.copy()
        block.update(self._counter.to_bytes(8, "big"))
        self._counter += 1
        return int.from_bytes(block.finalize()[:8])
