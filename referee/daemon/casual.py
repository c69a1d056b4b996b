"""`referee serve`: the lobby on a server, for as long as it runs."""

import sys
from collections.abc import Callable
from itertools import cycle, islice
from random import Random

import structlog

from referee.daemon.lobby import Lobby
from referee.daemon.server import Addresses, Server
from referee.daemon.settings import Offer, Settings
from referee.errors import RefereeError
from referee.outside.program import RulesProgram
from referee.play.committer import Committer
from referee.play.interfaces import Listener, OnDecline
from referee.play.pool import launched_bots
from referee.play.runner import stoppable_loop
from referee.players.botlog import LogFolder
from referee.players.reports import Report
from referee.players.spec import HUMAN, BotSpec, built_in_bots, read_specs
from referee.records.archive import Archive, Stored
from referee.wording import unknown

logger = structlog.get_logger()


class CasualDaemon:
    """Whatever can be wrong with the settings is found here, before anything is opened."""

    def __init__(self, settings: Settings, rules: RulesProgram | None = None) -> None:
        settings.check_exposure()
        self.offers = settings.offers()
        self.built_in = [rules.tell(bot) if rules else bot for bot in _built_in_bots(settings.bots, self.offers)]
        self._server = Server(settings, len(self.built_in), {offer.game.name for offer in self.offers})

    def run(self, archive: Archive, logs: LogFolder, on_ready: Callable[[Addresses], None]) -> None:
        """Serve until a signal comes, then close the archive."""
        server = self._server
        with stoppable_loop() as loop, launched_bots(loop, server.allowances, logs, sys.maxsize) as pool:
            lobby = Lobby(
                self.offers,
                self.built_in,
                loop.now,
                Random(),
                by_name=server.authenticator.checks,
                entries=archive.other_entries,
            )
            server.run(
                lobby,
                lobby,
                Committer(loop, archive),
                pool,
                jobs=len(self.built_in),
                on_decline=OnDecline.CANCEL,
                listeners=[_GameLog()],
                on_ready=on_ready,
            )
        logger.info("stopped")


class _GameLog(Listener):
    def forfeited(self, report: Report) -> None:
        forfeit = report.forfeit
        facts = {"seat": forfeit["seat"], "kind": forfeit["kind"], "detail": forfeit["detail"]}
        logger.warning("forfeit", bot=report.bot, game=report.game_id, **facts, report=report.path and str(report.path))

    def stored(self, game: Stored, reports: list[Report]) -> None:
        terms, result = game.contest.terms, game.contest.result
        assert result
        logger.info(
            "game over",
            id=terms.id,
            game=terms.game,
            seats=terms.seats,
            places=result["places"],
            ending=result["ending"],
        )


def _built_in_bots(names: list[str], offers: list[Offer]) -> list[BotSpec]:
    """Those that were asked for, repeated until one remote bot can fill any table."""
    known = sorted(built_in_bots().keys() - {HUMAN})
    if wrong := [name for name in names if name not in known]:
        raise RefereeError(unknown("built-in bot", wrong[0], known))
    return read_specs(islice(cycle(names), max(len(names), *(offer.game.players - 1 for offer in offers))))
