"""The network side of a daemon. It lets bots join a competition, and runs that on the lifecycle."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Final

import structlog
import zmq
from zmq.utils import z85

from referee.daemon.access import Authenticator, Sessions
from referee.daemon.anonymous import MOST_WAITING, AnonymousClients
from referee.daemon.feed import Feed
from referee.daemon.joined import Competition, JoinedBots
from referee.daemon.metrics import Metrics
from referee.evidence.courier import Courier
from referee.evidence.registrar import Registrar
from referee.net.addresses import is_local, join_address, split_address
from referee.net.budget import Budget
from referee.net.links import LAST_WORDS, Link
from referee.net.loop import Loop
from referee.net.router import Router, Sockets
from referee.net.settings import DEFAULT_BIND, DEFAULT_TCP, Limits, NetworkSettings
from referee.net.tcp import TcpListener
from referee.play.committer import Committer
from referee.play.interfaces import Listener, OnDecline, Policy, Scheduler
from referee.play.pool import Pool
from referee.play.runner import Runner
from referee.play.tables import Tables
from referee.players.limits import Allowances, allow_open_files
from referee.records.files import FILES_AT_ONCE
from referee.records.keys import SigningKey

logger = structlog.get_logger()

_SPARE: Final = 4 * MOST_WAITING
"""Connections past the limit that are still accepted, on each transport, to join or to be told why not."""
_OWN_FILES: Final = 48 + FILES_AT_ONCE + 2 * _SPARE
_RATES_IN_ALL: Final = 3
"""All clients together may send this many times what one may."""
_FAREWELL: Final = 5.0
"""For how many seconds bots may still answer `game_over` when the competition has ended."""


@dataclass(frozen=True)
class Addresses:
    bind: str
    tcp: str | None
    feed: str
    metrics: str | None
    server_key: str | None


def curve_secret(key: SigningKey) -> str:
    """The daemon's CURVE key comes from its signing key, so there is one secret to keep."""
    return str(z85.encode(key.derive("curve")).decode())


class _StorageLog(Listener):
    def storage_changed(self, trouble: str | None) -> None:
        if trouble:
            logger.error("cannot write records: no new game starts until that is mended", cause=trouble)
        else:
            logger.info("records can be written again")


class Server:
    """Whatever can be wrong with the settings is found here, before anything is opened."""

    def __init__(self, settings: NetworkSettings, launched_bots: int, games: Collection[str]) -> None:
        settings.check_exposure()
        self._games = games
        self.authenticator = Authenticator(settings.entrants)
        self._settings, self._limits = settings, _affordable(settings.limits, launched_bots)
        self.allowances = Allowances(max(Allowances.start, self._limits.command_time), self._limits.command_time)

    def run(
        self,
        scheduler: Scheduler,
        competition: Competition,
        committer: Committer,
        pool: Pool,
        *,
        jobs: int,
        on_decline: OnDecline,
        listeners: Sequence[Listener],
        on_ready: Callable[[Addresses], None],
    ) -> None:
        """Serve until the scheduler is finished or a signal comes, and close the committer."""
        loop, key = pool.launcher.loop, committer.archive.key
        sockets = pool.launcher.sockets
        secret = curve_secret(key) if self._settings.curve else None

        def rejoin(link: Link, data: bytes) -> None:
            clients.welcome(link).on_data(data)

        def look_again() -> None:
            runner.look_again()

        def snapshot() -> str:
            return feed.snapshot()

        with ExitStack() as stack:
            stack.enter_context(closing(committer))
            registrar = Registrar(committer.archive, require_signatures=self._settings.require_signatures)
            courier = Courier(committer.archive, pool.launcher.logs.find_report)
            joined = JoinedBots(
                loop,
                pool,
                competition,
                self.authenticator,
                Sessions(key),
                registrar,
                courier,
                self.allowances,
                look_again,
                rejoin,
            )
            stack.enter_context(closing(joined))
            metrics = Metrics(
                loop, self._games, lambda: len(clients) + joined.connected, lambda: joined.waiting, lambda: feed.moves
            )
            clients: AnonymousClients = AnonymousClients(loop, self._limits, joined, snapshot, metrics.refused)
            bind, tcp = stack.enter_context(self._listening(sockets, clients, secret))
            feed: Feed = stack.enter_context(
                closing(Feed(sockets, self._feed_endpoint(), self._limits.spectators, secret))
            )
            metrics_url = metrics.serve(self._settings.metrics) if self._settings.metrics else None
            policy = Policy(on_decline, live=True, resume_time=self._limits.resume_time)
            venue = Tables(loop, joined, pool.launcher.logs, jobs)
            everyone = [metrics, feed, _StorageLog(), *listeners]  # What a spectator hears of has been counted.
            runner = Runner(loop, scheduler, venue, committer, policy, everyone, joined.with_keys)
            server_key = zmq.curve_public(secret.encode()).decode() if secret else None
            on_ready(Addresses(bind, tcp, feed.endpoint, metrics_url, server_key))
            runner.run()
            if not loop.signal:
                _say_farewell(loop, joined)

    def _feed_endpoint(self) -> str:
        bind = self._settings.bind or DEFAULT_BIND
        return self._settings.feed or (f"{bind}.feed" if bind.startswith("ipc://") else f"{bind.rpartition(':')[0]}:*")

    @contextmanager
    def _listening(
        self, sockets: Sockets, clients: AnonymousClients, secret: str | None
    ) -> Iterator[tuple[str, str | None]]:
        """The ZeroMQ endpoint and the TCP address, with their ports filled in."""
        settings, most = self._settings, self._limits.connections + _SPARE
        bind = settings.bind or DEFAULT_BIND
        tcp = settings.tcp or (None if settings.bind or settings.curve else DEFAULT_TCP)

        def welcome(link: Link) -> None:
            budget.enrol(link)
            clients.welcome(link)

        with ExitStack() as stack:
            router = Router(
                sockets, bind, welcome, max_connections=most, patience=self._limits.idle, curve_secret=secret
            )
            stack.callback(router.close)
            budget = Budget(sockets.loop, _RATES_IN_ALL * self._limits.rate, router.refresh)
            if tcp:
                host, port = split_address(tcp)
                listener = TcpListener(sockets.loop, host, port, welcome, limit=most)
                stack.callback(listener.close)
                tcp = join_address(host, listener.port)
            if self.authenticator.checks and ((tcp and not is_local(tcp)) or not (secret or is_local(bind))):
                logger.warning("tokens and sessions will cross the network unencrypted: only CURVE encrypts")
            yield router.endpoint, tcp


def _say_farewell(loop: Loop, joined: JoinedBots) -> None:
    """Send each bot `quit`, once it has answered what is open. One that is just reconnecting gets it too."""
    began = loop.now()
    loop.run_until(lambda: loop.signal or loop.now() > began + (_FAREWELL if joined.connected else LAST_WORDS))
    joined.dismiss_all()
    dismissed = loop.now()
    loop.run_until(lambda: loop.signal or loop.now() > dismissed + LAST_WORDS)


def _affordable(limits: Limits, launched_bots: int) -> Limits:
    """The limits, lowered if the system cannot open that many files. A game has a journal for two bots or more."""
    own = _OWN_FILES + 8 * launched_bots
    wanted = limits.connections * 3 // 2 + limits.spectators
    share = (allow_open_files(own + wanted) - own) / wanted
    if share >= 1:
        return limits
    fewer = {
        "connections": max(8, int(limits.connections * share)),
        "spectators": max(2, int(limits.spectators * share)),
    }
    logger.warning("lowered the limits to fit the limit on open files (ulimit -n)", **fewer)
    return limits.model_copy(update=fewer)
