"""A tournament on paper: the real scheduler, with a list for its ledger, and results that a function makes up."""

from pathlib import Path
from random import Random
from types import SimpleNamespace
from unittest import mock

from referee.match.terms import Terms
from referee.play.interfaces import Status
from referee.records import entries
from referee.records.keys import SigningKey
from referee.records.results import Result
from referee.standings.adjudication import check_decision, draft
from referee.standings.competition import Competition
from referee.standings.report import report
from referee.tournament.config import Config
from referee.tournament.plan import Plan
from referee.tournament.tournament import Tournament

KEY = SigningKey(bytes(32))


def by_name(name, labels):
    """The earlier name in the alphabet is the stronger."""
    return [-ord(letter) for letter in name]


def by_lot(name, labels):
    """The same for one game of the schedule whenever it is played, and often level."""
    return Random(f"{name} {labels['set']} {labels['rotation']}").randrange(3)


def all_level(name, labels):
    return 0


class Paper:
    """One run. `ledger` is what earlier runs left, and `strength` orders the sides of each game."""

    def __init__(self, bots, ledger=(), strength=by_name, **keys):
        bots = bots if isinstance(bots, dict) else {name: {"command": "random"} for name in bots}
        game = {} if "games" in keys else {"game": "moscow-ice"}
        plan = Plan(Config.model_validate({**game, "bots": bots, **keys}), Path("cup.toml"), [])
        self.ledger, self.in_play, self.strength, self.jobs = list(ledger), [], strength, 1
        self.earlier = len(self.games)
        with mock.patch("referee.tournament.past.ResultReader") as reader:
            reader().read_all.return_value = list(ledger)
            specs = {name: plan.spec(name) for name in plan.names}
            self.tournament = Tournament(plan, specs, entries.Folder(Path()), KEY, enter=self._enter)

    @property
    def games(self):
        return [item for item in self.ledger if isinstance(item, Result)]

    def entries(self, kind):
        return [item for item in self.ledger if isinstance(item, dict) and item["type"] == kind]

    def status(self, bot):
        return Status.FREE

    def can_start(self, bots):
        return len(self.in_play) < self.jobs

    def play(self, games=10**6, jobs=1, rng=None, until=lambda paper: False):
        """So many games, or to the end. With `rng`, those in play end in any order."""
        self.jobs = jobs
        for _ in range(games):
            while fixture := self.tournament.next_fixture(self, 0):
                self.in_play.append(fixture)
            if until(self):
                break
            if not self.in_play:
                assert self.tournament.is_finished
                break
            self._finish(self.in_play.pop(rng.randrange(len(self.in_play)) if rng else 0))
        return self

    def decide(self, action, subject, points=None):
        """As `adjudicate` does while the tournament runs."""
        competition, entry = Competition.of(self.ledger), draft(action, str(subject), points, "a reason")
        check_decision(competition, entry)
        entry["number"] = len(self.entries("decision")) + 1
        assert self.tournament.decide(entry)
        self._enter(entry)
        return self

    def report(self, **choices):
        return report(Competition.of(self.ledger), **{"rated": False, **choices})

    def lines(self, **choices):
        return {line.name: line for line in self.report(**choices).lines}

    def _enter(self, entry):
        self.ledger.append(entries.decode(entries.encode(entry)))

    def _finish(self, fixture):
        game, names, game_id = (
            fixture.game,
            [bot.name for bot in fixture.bots],
            f"20000101-000000-{len(self.ledger):016x}",
        )
        start = game.name, game.options, game.rules_version
        terms = Terms(game_id, "", "", *start, names, fixture.clocks, "", **fixture.terms)
        contest = SimpleNamespace(id=terms.id, terms=terms, header=terms.header(), events=[], forfeits=[], play=None)
        sides = [
            [name for other, name in enumerate(names, 1) if game.team(other) == game.team(seat + 1)]
            for seat in range(len(names))
        ]
        merits = [max(self.strength(name, contest.terms.labels) for name in side) for side in sides]
        places = [1 + sum(other > merit for other in merits) for merit in merits]
        # No two have as many moves, so none repeats another.
        contest.result = {
            "ending": "rules",
            "places": places,
            "scores": [0] * len(names),
            "moves": len(self.ledger) + 1,
        }
        self.ledger.append(Result.of(contest))
        self.tournament.finished(contest, fixture)
