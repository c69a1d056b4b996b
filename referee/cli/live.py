"""What `referee tournament` shows while it runs: a bar and the standings on a terminal, and log lines elsewhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import monotonic, process_time
from typing import TYPE_CHECKING, Final

import structlog

from referee.cli.scoreboard import Announcer, print_whereabouts
from referee.cli.tables import HEADINGS, NUMBERS, print_report, row_of
from referee.players.botlog import LogFolder
from referee.players.reports import Report
from referee.records.archive import Stored
from referee.standings.report import report
from referee.standings.sprt import Sprt
from referee.standings.standings import Standings
from referee.tournament.tournament import Tournament
from referee.wording import printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

logger = structlog.get_logger()

_ROWS: Final = 12
_DRAW_EVERY: Final = 0.25
_LOG_EVERY: Final = 10.0
_SHARE_OF_TIME: Final = 0.05
"""Ratings get slower as games add up, so they are worked out less often."""


class LiveBoard(Announcer):
    """It only reads the tournament, which has taken in each result before its listeners hear of it."""

    def __init__(self, tournament: Tournament, *, as_json: bool, log_json: bool) -> None:
        super().__init__(as_json=as_json, plain_reports=not log_json)
        self._tournament = tournament
        self._on_terminal = sys.stderr.isatty() and not log_json and not (as_json and sys.stdout.isatty())
        self._began, self._before = monotonic(), tournament.played
        self._due = self._began + _LOG_EVERY
        self._live: Live | None = None

    @contextmanager
    def showing(self) -> Iterator[None]:
        if self._tournament.played:
            logger.info("going on", played=self._tournament.played)
        if not self._on_terminal:
            yield
            return
        from rich.console import Console
        from rich.live import Live

        with Live(
            console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
        ) as self._live:
            self._show()
            yield

    def stored(self, game: Stored, reports: list[Report]) -> None:
        super().stored(game, reports)
        if monotonic() >= self._due:
            self._show()

    def print_results(self, out: Path, logs: LogFolder, *, stopped: bool) -> None:
        made = report(self._tournament.competition, rated=not self._as_json)
        if self._as_json:
            if sprt := self._tournament.competition.judged().table().sprt:
                logger.info(str(sprt))
            for warning in made.warnings:
                logger.warning(warning)
        else:
            print_report(made, details=False)
            print_whereabouts("Records", out, logs)
        if stopped:
            logger.warning("stopped; the same command goes on", played=self._tournament.played)

    @property
    def _standings(self) -> Standings:
        """Those of the open stage."""
        competition = self._tournament.competition
        return competition.judged().table(competition.open_stage.name if competition.open_stage else None)

    @property
    def _sprt(self) -> Sprt | None:
        return self._standings.sprt

    def _show(self) -> None:
        start, cpu, sprt = monotonic(), process_time(), self._sprt
        if self._live:
            self._live.update(self._picture(), refresh=True)
        else:
            leaders = [f"{line.name} {line.points:g}" for line in self._standings.lines(rated=False)[:3]]
            facts = {"repeats": repeats} if (repeats := self._standings.repeats) else {}
            logger.info(self._count(), **facts, **({"sprt": str(sprt)} if sprt else {"leaders": ", ".join(leaders)}))
        pause = _DRAW_EVERY if self._live else _LOG_EVERY
        self._due = start + max(pause, (process_time() - cpu) / _SHARE_OF_TIME)

    def _forecast(self) -> int | None:
        """How many games there will be in all. A sequential test is taken to drift on as it has."""
        sprt, done = self._sprt, self._tournament.played
        total = self._tournament.total
        if self._tournament.plan.config.format == "ladder":
            return None
        if sprt is None:
            return total if done or not self._tournament.is_sequential else None
        way = sprt.llr / (sprt.upper if sprt.llr > 0 else sprt.lower)
        return done if sprt.is_over else min(total, round(done / way)) if way > 0.05 else None

    def _count(self) -> str:
        done, total = self._tournament.played, self._forecast()
        stage = self._tournament.competition.open_stage
        where = printable(f"{stage.name}: ") if stage else ""
        if total is None:
            return f"{where}{done:,} games"
        count = f"{where}{done:,} of {'about ' * self._tournament.is_sequential}{total:,} games"
        if done == self._before:
            return count
        left = (monotonic() - self._began) / (done - self._before) * max(0, total - done)
        return f"{count}, {timedelta(seconds=round(left))} left"

    def _picture(self) -> "RenderableType":
        from rich import box
        from rich.console import Group
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        standings = self._standings
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading in HEADINGS:
            table.add_column(heading, justify="right" if heading in NUMBERS else "left", no_wrap=heading in NUMBERS)
        for line in standings.lines()[:_ROWS]:
            table.add_row(*(Text(printable(str(cell)), no_wrap=True) for cell in row_of(line)))
        bar = Table.grid(padding=(0, 1))
        bar.add_row(ProgressBar(self._forecast(), self._tournament.played, width=30), Text(self._count()))
        return Group(table, Text(printable(str(standings.sprt or ""))), bar)
