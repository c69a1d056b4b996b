"""Who plays whom in the lobby. No I/O: it is told who waits, and gives back tables.

Left alone, bots that finish together would meet again for ever. So a bot that has just played holds out for new
opponents, and for the kind of game that it has had least, as long as others who could give it that are still playing;
but for no longer than its last game took.

A waiting bot costs nothing until something changes. A table is sought only around a bot that has just come, or whose
time of waiting has run out, and only among a few of those whom an index says that it could meet.
"""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from random import Random
from typing import Final

from referee.daemon.settings import Offer

HOUSE_DELAY: Final = 1.0
"""How long a remote bot waits for other remote bots before built-in ones make up the table."""
_LEAST_PATIENCE: Final = 0.25
_MOST_PATIENCE: Final = 60.0
_CHOICE: Final = 32
_SECOND_LOOKS: Final = 8
"""Around how many others a table is sought, if none is found around a newcomer."""


@dataclass(eq=False)
class LobbyEntry:
    """A bot's wishes, and what it has played."""

    name: str
    games: frozenset[str] = frozenset()
    against: tuple[str, ...] = ()
    is_built_in: bool = False
    declined: set[Offer] = field(default_factory=set)
    played: Counter[Offer] = field(default_factory=Counter)
    seats: Counter[tuple[Offer, int]] = field(default_factory=Counter)
    met: deque[str] = field(default_factory=lambda: deque(maxlen=32))
    last_table: frozenset[str] = frozenset()
    since: float = 0.0
    """When it began to wait, or to play."""
    patience: float = 0.0

    def plays(self, offer: Offer) -> bool:
        return offer not in self.declined and (not self.games or offer.game.name in self.games)

    def accepts(self, other: "LobbyEntry") -> bool:
        return other.name != self.name and (not self.against or other.name in self.against)


class _Index:
    """Remote bots, by whom they could meet. Each list has the longest there first."""

    def __init__(self) -> None:
        self._keys: dict[LobbyEntry, list[tuple[Offer | None, str | None]]] = {}
        self._lists: defaultdict[tuple[Offer | None, str | None], dict[LobbyEntry, None]] = defaultdict(dict)
        """Under (None, name): who bears it. (offer, None): who plays anyone. (offer, name): who asks for that bot."""

    def __contains__(self, entry: LobbyEntry) -> bool:
        return entry in self._keys

    def __len__(self) -> int:
        return len(self._keys)

    def add(self, entry: LobbyEntry, offers: Iterable[Offer]) -> None:
        wanted: Sequence[str | None] = list(dict.fromkeys(entry.against)) or [None]
        self._keys[entry] = [(None, entry.name), *((offer, name) for offer in offers for name in wanted)]
        for key in self._keys[entry]:
            self._lists[key][entry] = None

    def remove(self, entry: LobbyEntry) -> None:
        for key in self._keys.pop(entry, ()):
            del self._lists[key][entry]
            if not self._lists[key]:
                del self._lists[key]

    def partners(self, head: LobbyEntry, offer: Offer, most: int = _CHOICE) -> list[LobbyEntry]:
        """Some that accept `head` and this game, and that it accepts."""
        if head.against:
            named = (entry for name in dict.fromkeys(head.against) for entry in self._lists.get((None, name), ()))
            found = list(islice((entry for entry in named if entry.accepts(head) and entry.plays(offer)), most))
        else:
            found = [
                entry
                for key in ((offer, None), (offer, head.name))
                for entry in islice(self._lists.get(key, ()), most + 1)
                if entry.name != head.name
            ]
        return sorted(found, key=lambda entry: entry.since)


class Matchmaker:
    def __init__(self, offers: list[Offer], rng: Random) -> None:
        self._offers, self._rng = offers, rng
        self._waiting, self._playing = _Index(), _Index()
        self._built_in: dict[LobbyEntry, None] = {}
        """Those that wait."""
        self._to_try: dict[LobbyEntry, bool] = {}
        """Each with whether it has just come."""
        self._holding_out: dict[LobbyEntry, None] = {}
        self._alarms: list[tuple[float, int, LobbyEntry]] = []
        self._serials = count()

    def enter(self, entry: LobbyEntry, now: float) -> None:
        if entry in self._waiting or entry in self._built_in:
            return
        if entry.is_built_in:
            self._built_in[entry], entry.since = None, now
            self._give_second_looks(entry)
            return
        if entry in self._playing:
            self._playing.remove(entry)
            entry.patience = min(max(now - entry.since, _LEAST_PATIENCE), _MOST_PATIENCE)
        entry.since, self._to_try[entry] = now, True
        self._waiting.add(entry, filter(entry.plays, self._offers))

    def leave(self, entry: LobbyEntry) -> None:
        if entry in self._playing:
            for other in islice(self._holding_out, _CHOICE):
                self._to_try.setdefault(other, False)
        self._playing.remove(entry)
        self._stop_waiting(entry)

    def next_table(
        self, now: float, can_start: Callable[[list[LobbyEntry]], bool]
    ) -> tuple[Offer, list[LobbyEntry]] | None:
        """A game that can start now, with its bots by seat. They no longer wait."""
        while self._alarms and self._alarms[0][0] <= now:
            if (entry := heapq.heappop(self._alarms)[2]) in self._waiting:
                self._to_try.setdefault(entry, False)
        while self._to_try:
            head = next(iter(self._to_try))
            is_new = self._to_try.pop(head)
            self._holding_out.pop(head, None)
            if found := self._table_for(head, now):
                offer, entries = found
                if can_start(entries):
                    return offer, self._seat(offer, entries, now)
                self._wake_at(now + _LEAST_PATIENCE, head)
            elif is_new:
                self._wake_at(head.since + HOUSE_DELAY, head)
                self._give_second_looks(head)
        return None

    def _wake_at(self, moment: float, entry: LobbyEntry) -> None:
        heapq.heappush(self._alarms, (moment, next(self._serials), entry))

    def _give_second_looks(self, newcomer: LobbyEntry) -> None:
        """A table of three or more may be found around another bot, and a built-in bot seeks none itself."""
        for offer in filter(newcomer.plays, self._offers):
            if newcomer.is_built_in or offer.game.players > 2:
                for other in self._waiting.partners(newcomer, offer, _SECOND_LOOKS):
                    self._to_try.setdefault(other, False)

    def _table_for(self, head: LobbyEntry, now: float) -> tuple[Offer, list[LobbyEntry]] | None:
        is_patient = now < head.since + head.patience
        offers = sorted(filter(head.plays, self._offers), key=head.played.__getitem__)
        for offer in offers:
            waiting = self._waiting.partners(head, offer)
            table = self._gather(head, offer, waiting)
            is_fresh = table is not None and {entry.name for entry in table} != head.last_table
            playing = self._playing.partners(head, offer) if is_patient and not is_fresh else []
            if table and not playing:
                return offer, table
            if playing and self._gather(head, offer, waiting + playing):
                self._holding_out[head] = None
                self._wake_at(head.since + head.patience, head)
                return None
        is_alone = head.played and len(self._waiting) + len(self._playing) == 1
        if self._built_in and (head.against or is_alone or now >= head.since + HOUSE_DELAY):
            for offer in offers:
                built_in = [entry for entry in self._built_in if entry.plays(offer)]
                if table := self._gather(head, offer, self._waiting.partners(head, offer) + built_in):
                    return offer, table
        return None

    def _gather(self, head: LobbyEntry, offer: Offer, others: list[LobbyEntry]) -> list[LobbyEntry] | None:
        """A full table around `head`: remote bots first, then those met least lately, then the longest waiting."""
        met = {name: age for age, name in enumerate(head.met, 1)}
        ranked = sorted(others, key=lambda other: (other.is_built_in, met.get(other.name, 0)))
        # A choosy bot that is taken first may accept none of the others.
        for candidates in (ranked, [other for other in ranked if not other.against]):
            table = [head]
            for entry in candidates:
                if all(entry.accepts(other) and other.accepts(entry) for other in table):
                    table.append(entry)
                    if len(table) == offer.game.players:
                        return table
        return None

    def _stop_waiting(self, entry: LobbyEntry) -> None:
        self._waiting.remove(entry)
        for those in (self._built_in, self._to_try, self._holding_out):
            those.pop(entry, None)

    def _seat(self, offer: Offer, table: list[LobbyEntry], now: float) -> list[LobbyEntry]:
        self._rng.shuffle(table)
        rotations = [table[shift:] + table[:shift] for shift in range(len(table))]
        seated = min(rotations, key=lambda order: sum(e.seats[offer, seat] for seat, e in enumerate(order)))
        names = frozenset(entry.name for entry in seated)
        for seat, entry in enumerate(seated):
            self._stop_waiting(entry)
            if not entry.is_built_in:
                self._playing.add(entry, filter(entry.plays, self._offers))
            entry.since, entry.last_table = now, names
            entry.played[offer] += 1
            entry.seats[offer, seat] += 1
            entry.met.extend(names - {entry.name})
        return seated
