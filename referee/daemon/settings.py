"""The daemon's TOML file."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StrictBool, StrictInt

from referee.configuration import Section
from referee.errors import RefereeError
from referee.games import Game, GameError, game_names, new_game
from referee.match.terms import DEFAULT_CLOCK, DEFAULT_MAX_MOVES, LONGEST_SECONDS, MOST_MOVES, Clock, read_total
from referee.wording import quote

DEFAULT_BIND = "tcp://127.0.0.1:7400"
DEFAULT_TCP = "127.0.0.1:7401"

_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9_.*-]+):([0-9]{1,5}|\*)")


def split_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST:PORT`. Port 0, or `*`, is any free one."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts[2].replace("*", "0")) > 65535:
        raise ValueError(f"must be HOST:PORT, not {quote(address)}")
    host = {"*": "0.0.0.0", "localhost": "127.0.0.1"}.get(parts[1], parts[1].strip("[]"))
    return host, int(parts[2].replace("*", "0"))


def join_address(host: str, port: int | str) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def check_address(address: str) -> str:
    return join_address(*split_address(address))


def check_endpoint(endpoint: str) -> str:
    if endpoint.startswith("ipc://") and endpoint.isprintable():
        return endpoint
    if not (endpoint.startswith("tcp://") and _ADDRESS.fullmatch(endpoint[6:])):
        raise ValueError(f"must be tcp://HOST:PORT or ipc://PATH, not {quote(endpoint)}")
    host, port = split_address(endpoint[6:])
    return f"tcp://{join_address(host, port or '*')}"


def is_local(address: str) -> bool:
    """Whether only this machine can reach an endpoint or an address."""
    try:
        return (
            address.startswith("ipc://")
            or ipaddress.ip_address(split_address(address.removeprefix("tcp://"))[0]).is_loopback
        )
    except ValueError:
        return False


def _check_clock(value: str | float) -> str:
    read_total(str(value))
    return str(value)


Endpoint = Annotated[str, AfterValidator(check_endpoint)]
Address = Annotated[str, AfterValidator(check_address)]
Seconds = Annotated[float, Field(ge=0.001, le=LONGEST_SECONDS, strict=True)]


class Limits(Section):
    connections: Annotated[StrictInt, Field(ge=1, le=100_000)] = 2000
    spectators: Annotated[StrictInt, Field(ge=0, le=100_000)] = 500
    rate: Annotated[StrictInt, Field(ge=1)] = 20_000
    idle: Seconds = 300
    perft_positions: Annotated[StrictInt, Field(ge=1)] = 50_000
    command_time: Seconds = 10
    resume_time: Seconds = 60


class _Rules(Section):
    """What can be set for all games, or for one."""

    clock: Annotated[str | float, AfterValidator(_check_clock)] | None = None
    move_time: Seconds | None = None
    max_moves: Annotated[StrictInt, Field(ge=1, le=MOST_MOVES)] | None = None
    announce: Literal["with-genmove", "at-once"] | None = None


class GameSettings(_Rules):
    game: str
    options: dict[str, StrictBool | StrictInt | str] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Offer:
    """A kind of table that the daemon lays."""

    game: Game
    clock: Clock
    max_moves: int
    announce: str


class Settings(_Rules):
    bind: Endpoint | None = None
    tcp: Address | None = None
    feed: Endpoint | None = None
    metrics: Address | None = None
    curve: StrictBool = False
    entrants: Path | None = None
    allow_unauthenticated: StrictBool = False
    out: Path | None = None
    key_file: Path | None = None
    log_dir: Path | None = None
    bots: list[str] = Field(default_factory=list, max_length=64)
    games: list[GameSettings] = Field(default_factory=list, max_length=256)
    limits: Limits = Limits()

    def relative_to(self, folder: Path) -> Self:
        names = ("entrants", "out", "key_file", "log_dir")
        return self.model_copy(update={n: folder / path.expanduser() for n in names if (path := getattr(self, n))})

    def offers(self) -> list[Offer]:
        return [self._offer(entry) for entry in self.games or [GameSettings(game=name) for name in game_names()]]

    def check_exposure(self) -> None:
        exposed = [address for address in (self.bind, self.tcp) if address and not is_local(address)]
        if exposed and not (self.entrants or self.allow_unauthenticated):
            raise RefereeError(
                f"{exposed[0]} can be reached from other machines, and anyone could join under any name: "
                "set entrants (see `referee entrants`), or allow_unauthenticated = true"
            )

    def _offer(self, entry: GameSettings) -> Offer:
        try:
            game = new_game(entry.game, **entry.options)
        except GameError as error:
            raise RefereeError(f"cannot offer {quote(entry.game)}: {error}") from None
        timed = entry if entry.clock or entry.move_time else self
        clock = read_total(str(timed.clock)) if timed.clock else Clock()
        clock = clock._replace(move=round(timed.move_time * 1e6)) if timed.move_time else clock
        return Offer(
            game,
            DEFAULT_CLOCK if clock == Clock() else clock,
            entry.max_moves or self.max_moves or DEFAULT_MAX_MOVES,
            entry.announce or self.announce or "with-genmove",
        )
