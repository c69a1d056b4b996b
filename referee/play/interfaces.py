"""What the lifecycle asks of the command that runs it. Every command is a choice of these."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Protocol

from mypy_extensions import mypyc_attr

from referee.errors import RefereeError
from referee.games import Game
from referee.match.contest import Contest
from referee.match.events import Event
from referee.match.terms import Clock
from referee.players.reports import Report
from referee.players.session import Session
from referee.players.spec import BotSpec
from referee.records.archive import Stored
from referee.records.organising import DecisionEntry


@dataclass(frozen=True, eq=False)
class Fixture:
    """One game to be played."""

    game: Game
    bots: Sequence[BotSpec]
    """By seat."""
    clocks: Sequence[Clock]
    seed: bytes | None = None
    terms: dict[str, Any] = field(default_factory=dict)
    """Further fields of `Terms`."""
    sharers: int = 0
    """If its seed is shared: by how many fixtures, itself included. They get fresh bots, and are sealed together."""
    decisive: bool = False
    """Whether its result may make the next game needless, so that it keeps its job until it is stored."""
    absent: frozenset[str] = frozenset()
    """The bots that forfeit it in the set-up, for not being there."""
    attempt: int = 1
    objection: Callable[[Contest, Sequence[Report]], RefereeError | None] | None = None
    """Asked when the game has ended. If it gives an error, the game is sealed as aborted, and the run stops."""

    def again(self) -> "Fixture":
        return replace(self, attempt=self.attempt + 1, absent=frozenset())


class Status(Enum):
    FREE = auto()
    BUSY = auto()
    ABSENT = auto()


class PlayerSource(Protocol):
    """Where the sessions of bots come from."""

    def status(self, bot: BotSpec) -> Status: ...

    def take(self, bots: Sequence[BotSpec], *, fresh: bool) -> list[Session]:
        """A session for each. `fresh` asks for processes that play no other game."""

    def give_back(self, session: Session) -> None:
        """It has left its table, and may have ended."""


class Availability(Protocol):
    """What a scheduler may ask before it chooses a game."""

    def status(self, bot: BotSpec) -> Status: ...

    def can_start(self, bots: Sequence[BotSpec]) -> bool:
        """Whether all are free, and there is a job for their game if it needs one."""


class Scheduler(Protocol):
    """Which games could start now, and what a stored result changes."""

    @property
    def is_finished(self) -> bool:
        """Whether it will give no more fixtures, unless one that is in play is aborted."""

    def resume(self, contest: Contest) -> Fixture | None:
        """The fixture of a game that an earlier run left in play, if that is to go on. These are asked first."""

    def next_fixture(self, venue: Availability, now: float) -> Fixture | None:
        """A game that starts at once. After None, it is asked again when a bot is freed, and at every tick."""

    def finished(self, contest: Contest, fixture: Fixture | None) -> None:
        """The game is stored, perhaps as aborted. One of an earlier run that did not go on has no fixture."""

    def decide(self, entry: DecisionEntry) -> bool:
        """Take an organiser's decision, which is then entered in the ledger. False if it cannot be made now."""

    def declined(self, fixture: Fixture, seat: int) -> None:
        """The game is off, and leaves no record. This happens only under `OnDecline.CANCEL`."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Listener:
    """Hears how games go, and changes nothing. This one ignores it all."""

    def started(self, contest: Contest) -> None:
        """Every seat has accepted the game, or it goes on after a restart. Games that must stay secret are not told."""

    def forfeited(self, report: Report) -> None:
        """A seat has forfeited, and this is its report."""

    def lost(self, contest: Contest, cause: str) -> None:
        """The game is about to be aborted, by no bot's fault."""

    def stored(self, game: Stored, reports: list[Report]) -> None:
        """The game's record is safe on disk."""

    def storage_changed(self, trouble: str | None) -> None:
        """Records cannot be written, or can be again."""


class Follower(Listener):
    """A listener that hears every move too."""

    def happened(self, contest: Contest, events: list[Event]) -> None:
        """A game's newest events, before any bot hears of them. Only a `Policy` that is `live` gives these."""


class OnDecline(Enum):
    HALT = auto()
    """The run stops with an error."""
    FORFEIT = auto()
    CANCEL = auto()


@dataclass(frozen=True)
class Policy:
    """All that differs in the lifecycle from one command to another."""

    on_decline: OnDecline
    live: bool = False
    """Whether others follow the games as they are played. Each move is then journalled before any bot hears of it, and
    a folder that cannot be written holds up new games, where it would otherwise stop the run."""
    resume_time: float = 0.0
    """How many seconds a game that goes on after a restart waits for its bots."""
