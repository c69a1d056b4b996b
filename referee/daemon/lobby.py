"""Who plays whom. No I/O: the daemon says who is waiting, and gets back tables to lay.

Left alone, bots that finish together would meet again for ever. So a bot that has just played holds out for new
opponents, and for the kind of table that it has had least, as long as others who could give it that are still playing;
but for no longer than its last game took.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random
from typing import Final

from protocol.joining import Join
from referee.daemon.settings import Offer

HOUSE_DELAY: Final = 1.0
"""How long a visitor waits for other visitors before the daemon's own bots make up the table."""
_PATIENCE: Final = (0.25, 60.0)
_CHOICE: Final = 32


@dataclass(eq=False)
class Guest:
    """A bot's wishes, and what it has played."""

    join: Join
    of_the_house: bool = False
    games: int = 0
    declined: set[Offer] = field(default_factory=set)
    _offers: Counter[Offer] = field(default_factory=Counter)
    _seats: Counter[tuple[Offer, int]] = field(default_factory=Counter)
    _met: deque[str] = field(default_factory=lambda: deque(maxlen=32))
    _last_table: frozenset[str] = frozenset()
    _since: float = 0.0
    _patience: float = 0.0

    @property
    def name(self) -> str:
        return self.join.name

    @property
    def is_done(self) -> bool:
        return self.join.count is not None and self.games >= self.join.count

    def plays(self, offer: Offer) -> bool:
        return offer not in self.declined and (not self.join.games or offer.game.name in self.join.games)

    def accepts(self, other: "Guest") -> bool:
        return other.name != self.name and (not self.join.against or other.name in self.join.against)


class Lobby:
    def __init__(self, offers: list[Offer], rng: Random) -> None:
        self.offers = offers
        self.waiting: dict[Guest, None] = {}
        self._playing: dict[Guest, None] = {}
        self._rng = rng

    def enter(self, guest: Guest, now: float) -> None:
        if guest in self._playing:
            del self._playing[guest]
            guest._patience = min(max(now - guest._since, _PATIENCE[0]), _PATIENCE[1])
        if guest not in self.waiting:
            self.waiting[guest], guest._since = None, now

    def leave(self, guest: Guest) -> None:
        self.waiting.pop(guest, None)
        self._playing.pop(guest, None)

    def tables(self, now: float) -> Iterator[tuple[Offer, list[Guest]]]:
        """The tables that can be laid now, each in the order of its seats. Their guests no longer wait."""
        for head in list(self.waiting):
            if head in self.waiting and not head.of_the_house and (found := self._table_for(head, now)):
                offer, guests = found
                yield offer, self._seat(offer, guests, now)

    def _table_for(self, head: Guest, now: float) -> tuple[Offer, list[Guest]] | None:
        patient = now < head._since + head._patience
        offers = sorted(filter(head.plays, self.offers), key=head._offers.__getitem__)
        for offer in offers:
            guests = self._gather(head, offer, self._others(head, offer, self.waiting, house=False))
            hopeful = patient and any(self._others(head, offer, self._playing, house=False))
            if guests and not (hopeful and {guest.name for guest in guests} == head._last_table):
                return offer, guests
            if hopeful and self._gather(head, offer, self._others(head, offer, self._everyone(), house=False)):
                return None
        alone = head.games and not any(not guest.of_the_house and guest is not head for guest in self._everyone())
        if head.join.against or alone or now >= head._since + HOUSE_DELAY:
            for offer in offers:
                if guests := self._gather(head, offer, self._others(head, offer, self.waiting, house=True)):
                    return offer, guests
        return None

    def _everyone(self) -> Iterator[Guest]:
        yield from self.waiting
        yield from self._playing

    def _others(self, head: Guest, offer: Offer, among: Iterable[Guest], *, house: bool) -> Iterator[Guest]:
        for guest in among:
            if (house or not guest.of_the_house) and head.accepts(guest) and guest.accepts(head) and guest.plays(offer):
                yield guest

    def _gather(self, head: Guest, offer: Offer, others: Iterator[Guest]) -> list[Guest] | None:
        """A full table around `head`: visitors first, then those met least lately, then the longest waiting."""
        met = {name: age for age, name in enumerate(head._met, 1)}
        guests = [head]
        for guest in sorted(islice(others, _CHOICE), key=lambda other: (other.of_the_house, met.get(other.name, 0))):
            if all(guest.accepts(other) and other.accepts(guest) for other in guests):
                guests.append(guest)
                if len(guests) == offer.game.players:
                    return guests
        return None

    def _seat(self, offer: Offer, guests: list[Guest], now: float) -> list[Guest]:
        self._rng.shuffle(guests)
        rotations = [guests[shift:] + guests[:shift] for shift in range(len(guests))]
        seated = min(rotations, key=lambda order: sum(g._seats[offer, seat] for seat, g in enumerate(order)))
        names = frozenset(guest.name for guest in seated)
        for seat, guest in enumerate(seated):
            del self.waiting[guest]
            self._playing[guest], guest._since, guest._last_table = None, now, names
            guest._offers[offer] += 1
            guest._seats[offer, seat] += 1
            guest._met.extend(names - {guest.name})
        return seated
