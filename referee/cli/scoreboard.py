"""What `referee match` shows of its games. It keeps totals only, so that memory stays flat."""

import json
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import structlog

from referee.cli.display import print_table
from referee.host.botlog import LogFolder
from referee.host.reports import Report
from referee.records.archive import Stored
from referee.records.standings import Standings
from referee.wording import counted, printable

logger = structlog.get_logger()

ENDINGS = {
    "rules": "ended by the rules",
    "move-limit": "reached the move limit",
    "forfeit": "ended by forfeit",
    "aborted": "was aborted",
}


def print_standings(standings: Standings) -> None:
    rows = [
        (
            *(line.name, line.games, line.wins, line.draws, line.losses),
            f"{line.place_sum / line.games:.2f}",
            ", ".join(f"{number} {kind}" for kind, number in sorted(line.forfeits.items())) or "-",
        )
        for line in standings.ranked()
    ]
    numbers = ("games", "wins", "draws", "losses", "mean place")
    print_table(("bot", *numbers, "forfeits"), rows, numbers=numbers)


class Scoreboard:
    def __init__(self, games: int, *, as_json: bool, plain_reports: bool) -> None:
        self.progress: Callable[[int, int], None] = lambda done, total: None
        self._games, self._as_json, self._plain_reports = games, as_json, plain_reports
        self._standings = Standings()
        self._shown: set[tuple[str, str]] = set()
        self._last: Stored | None = None
        self._played = self._aborted = 0

    def forfeited(self, report: Report) -> None:
        forfeit = report.forfeit
        facts = {"bot": report.bot, "game": report.game_id, **{key: forfeit[key] for key in ("seat", "kind", "detail")}}
        if report.stderr:
            facts["stderr"] = report.stderr[-1]
        logger.warning("forfeit", **facts, report=report.path and str(report.path))
        first = (report.bot, forfeit["kind"]) not in self._shown
        self._shown.add((report.bot, forfeit["kind"]))
        if first and self._plain_reports and forfeit["kind"] != "resign":
            print(f"\n{report.text}", file=sys.stderr)

    def stored(self, game: Stored, reports: list[Report]) -> None:
        summary, self._last = game.summary(), game
        logger.debug("game over", **{key: summary[key] for key in ("id", "seats", "places", "ending")})
        if self._as_json:
            for forfeit, report in zip(summary["forfeits"], reports, strict=True):
                forfeit |= {"stderr": report.stderr, "report": report.path and str(report.path)}
            print(json.dumps(summary), flush=True)
        if summary["places"] is None:
            self._aborted += 1
        else:
            self._played += 1
            self._standings.add(game.contest.game, summary["seats"], summary["places"], summary["forfeits"])
        self.progress(self._played, self._games)

    def print_results(self, out: Path, logs: LogFolder) -> None:
        if self._as_json or self._last is None:
            return
        if self._games == 1:
            self._print_game(self._last)
        else:
            aborted = f", {self._aborted:,} aborted" if self._aborted else ""
            print(f"{counted(self._played, 'game')} of {self._last.contest.terms.game}{aborted}\n")
            if self._played:
                print_standings(self._standings)
        where = self._last.path if self._games == 1 else out
        print(f"\n{'Record' if self._games == 1 else 'Records'}: {printable(str(where))}")
        print(printable(f"Check with: referee verify {shlex.quote(str(where))}"))
        if logs.used:
            print(printable(f"Bots' logs and forfeit reports: {logs.path}"))

    def _print_game(self, game: Stored) -> None:
        summary = game.summary()
        print(f"{game.contest.game.showboard()}\n")
        print(f"The game {ENDINGS[summary['ending']]} after {counted(summary['moves'], 'move')}.\n")
        kinds = {forfeit["seat"]: forfeit["kind"] for forfeit in summary["forfeits"]}
        places = summary["places"] or ["-"] * len(summary["seats"])
        columns = enumerate(zip(places, summary["seats"], summary["scores"], strict=True), 1)
        rows = sorted((place, seat, name, score, kinds.get(seat, "-")) for seat, (place, name, score) in columns)
        print_table(("place", "seat", "bot", "score", "forfeit"), rows, numbers=("place", "seat", "score"))
