"""What the daemon tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from referee.daemon.settings import join_address, split_address
from referee.errors import RefereeError


class Metrics(Collector):
    def __init__(self) -> None:
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.moves = 0
        """A plain number, since a `Counter` takes a lock at every step."""
        registry.register(self)
        self.games = Counter("referee_games", "Games stored", ["game", "ending"], registry=registry)
        self.forfeits = Counter("referee_forfeits", "Forfeits", ["kind"], registry=registry)
        self.refusals = Counter("referee_refusals", "Requests refused, by limit", ["limit"], registry=registry)
        self.connections = Gauge("referee_connections", "Clients and bots connected", registry=registry)
        self.waiting = Gauge("referee_bots_waiting", "Bots in the lobby", registry=registry)
        self.playing = Gauge("referee_games_in_progress", "Games in progress", registry=registry)
        self.storage_ok = Gauge("referee_storage_ok", "0 while records cannot be written", registry=registry)
        self.storage_ok.set(1)

    def collect(self) -> list[CounterMetricFamily]:
        return [CounterMetricFamily("referee_moves", "Decisions made, chance included", self.moves)]

    def serve(self, address: str) -> str:
        """Answer scrapes from a thread. Returns the URL."""
        host, port = split_address(address)
        try:
            server, _ = start_http_server(port, host, self._registry)
        except OSError as error:
            raise RefereeError(f"cannot serve metrics on {address}: {error.strerror}") from None
        return f"http://{join_address(host, server.server_port)}/metrics"
