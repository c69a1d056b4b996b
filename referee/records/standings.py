"""Games and wins for each bot."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from referee.games import Game
from referee.match.terms import Event


@dataclass
class Line:
    name: str
    games: int = 0
    wins: int = 0
    """First places that no opponent shared."""
    draws: int = 0
    """First places that an opponent shared."""
    place_sum: int = 0
    forfeits: Counter[str] = field(default_factory=Counter)

    @property
    def losses(self) -> int:
        return self.games - self.wins - self.draws


class Standings:
    def __init__(self) -> None:
        self._lines: dict[str, Line] = {}

    def add(self, game: Game, seats: Sequence[str], places: Sequence[int], forfeits: Sequence[Event]) -> None:
        """Count a game that was not aborted. `game` says only who was whose partner."""
        first_teams = {game.team(seat) for seat, place in enumerate(places, 1) if place == 1}
        for name, place in zip(seats, places, strict=True):
            line = self._lines.get(name) or self._lines.setdefault(name, Line(name))
            line.games += 1
            line.place_sum += place
            line.wins += place == 1 and len(first_teams) == 1
            line.draws += place == 1 and len(first_teams) > 1
        for forfeit in forfeits:
            self._lines[seats[forfeit["seat"] - 1]].forfeits[forfeit["kind"]] += 1

    def ranked(self) -> list[Line]:
        return sorted(self._lines.values(), key=lambda line: (-line.wins, line.place_sum / line.games, line.name))
