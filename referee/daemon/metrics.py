"""What the daemon tells Prometheus."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import Final

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from referee.errors import RefereeError
from referee.log_stream import lost_lines
from referee.match.contest import ENDINGS, FORFEIT_KINDS, Contest
from referee.net.addresses import join_address, split_address
from referee.net.loop import Loop
from referee.play.interfaces import Listener
from referee.players.reports import Report
from referee.records.archive import Stored

_LIMITS: Final = ("connections", "idle", "size", "rate", "perft", "join", "fault")


class _Total(Collector):
    """A counter that is kept elsewhere as a plain number, since a `Counter` takes a lock at every step."""

    def __init__(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        self._name, self._meaning, self._read = name, meaning, read

    def collect(self) -> list[CounterMetricFamily]:
        return [CounterMetricFamily(self._name, self._meaning, self._read())]


class Metrics(Listener):
    def __init__(
        self,
        loop: Loop,
        games: Iterable[str],
        connections: Callable[[], int],
        waiting: Callable[[], int],
        moves: Callable[[], int],
    ) -> None:
        registry = self._registry = CollectorRegistry()
        self._playing: set[str] = set()
        ProcessCollector(registry=registry)
        registry.register(_Total("referee_moves", "Decisions made, chance included", moves))
        registry.register(_Total("referee_unseen_seconds", "Time stopped, starved or busy", lambda: loop.unseen))
        registry.register(_Total("referee_log_lines_lost", "Lines that the log could not take", lost_lines))
        self._games = cache(Counter("referee_games", "Games stored", ["game", "ending"], registry=registry).labels)
        self._forfeits = Counter("referee_forfeits", "Forfeits", ["kind"], registry=registry)
        self._refusals = Counter("referee_refusals", "Requests refused, by limit", ["limit"], registry=registry)
        # Prometheus's increase() misses the first event of a series that did not exist before it.
        for game, ending in product(games, ENDINGS):
            self._games(game, ending)
        for kind in FORFEIT_KINDS:
            self._forfeits.labels(kind)
        for limit in _LIMITS:
            self._refusals.labels(limit)
        self._storage_ok = Gauge("referee_storage_ok", "0 while records cannot be written", registry=registry)
        self._storage_ok.set(1)
        for name, meaning, read in (
            ("referee_connections", "Clients and bots connected", connections),
            ("referee_bots_waiting", "Remote bots that wait for a game", waiting),
            ("referee_games_in_progress", "Games in progress", self._playing.__len__),
        ):
            Gauge(name, meaning, registry=registry).set_function(read)

    def serve(self, address: str) -> str:
        """Answer scrapes from a thread. Returns the URL."""
        host, port = split_address(address)
        try:
            server, _ = start_http_server(port, host, self._registry)
        except OSError as error:
            raise RefereeError(f"cannot serve metrics on {address}: {error.strerror}") from None
        return f"http://{join_address(host, server.server_port)}/metrics"

    def refused(self, limit: str) -> None:
        self._refusals.labels(limit).inc()

    def started(self, contest: Contest) -> None:
        self._playing.add(contest.id)

    def forfeited(self, report: Report) -> None:
        self._forfeits.labels(report.forfeit["kind"]).inc()

    def stored(self, game: Stored, reports: list[Report]) -> None:
        contest = game.contest
        assert contest.result
        self._playing.discard(contest.id)
        self._games(contest.terms.game, contest.result["ending"]).inc()

    def storage_changed(self, trouble: str | None) -> None:
        self._storage_ok.set(trouble is None)
