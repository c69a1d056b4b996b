"""Monte Carlo tree search, for any game.

Python manages only a few dozen simulations in a short move, and a random playout says next to nothing. So a simulation
goes on from the tree by greedy moves and sampled chance for one round, until the searching seat is to move again, and
the game's evaluation judges it there. Stopping at the same point of the round keeps positions comparable: halfway
through, whoever moved last always seems to lead.

Evaluations have no common scale, so visits are shared out by the rank of a move and not by its value. Each seat picks
what is best for itself, and chance takes the average. The search is measured in work, not time, so that it repeats.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Final

from bots.engine_kit import Decision
from bots.greedy import DECIDED, MAX_OUTCOMES, after, worth
from bots.pacing import Lookout
from referee.games import CHANCE, Game

CUT_SHORT: Final = "the clock cut the search short"

_WORK_PER_SECOND: Final = 80_000
"""A unit is one move made or one evaluation."""
_MOST_WORK: Final = 20_000
"""However long the clock: nobody wants to wait a minute for a sparring partner."""
_BREADTH: Final = 0.5
"""The move of rank r gets visits in proportion to 1 / r ** _BREADTH."""
_STEPS_A_SEAT: Final = 5
"""Ends a simulation whose round does not, as when the other seats are out."""
_PATIENCE: Final = 120
"""A search may prefer a stand-off to any progress. After this many decisions every other one, at random, is greedy."""
_HOPELESS: Final = -1e6
"""A rival's evaluation counts for no less, so that its despair is never better than a win."""


@dataclass(slots=True)
class _Node:
    game: Game
    move: str = ""
    untried: "list[_Node] | None" = None
    """The most promising comes last. None until the node is expanded."""
    tried: "list[_Node]" = field(default_factory=list)
    """The best comes first."""
    values: list[float] = field(default_factory=list)
    """One a seat."""
    visits: int = 0
    solved: bool = False


class _OutOfTime(Exception):
    pass


class Search:
    """The search for one decision."""

    def __init__(self, game: Game, rng: Random, time_is_up: Callable[[], bool]) -> None:
        if not game.to_move:
            raise ValueError("no seat is to move")
        self.cut_short = False
        self._seat, self._rng, self._time_is_up = game.to_move, rng, time_is_up
        seats = range(1, game.players + 1)
        self._rivals = [[other - 1 for other in seats if game.team(other) != game.team(seat)] for seat in seats]
        self._root = _Node(game)
        self._work = 0

    def best_move(self, work: float) -> str:
        """With no work or no time, it is the move that looks best one decision deep."""
        root = self._root
        first_choice = self._expand(root)[-1]
        try:
            while self._work < work and not root.solved:
                self._simulate()
        except _OutOfTime:
            self.cut_short = True
        return next((child for child in root.tried if child.visits), first_choice).move

    def _simulate(self) -> None:
        node, path = self._root, []
        new_steps, others_moved = 0, False
        while (seat := node.game.to_move) is not None:
            if (others_moved and seat == self._seat) or new_steps >= _STEPS_A_SEAT * node.game.players:
                break
            if self._time_is_up():
                raise _OutOfTime
            path.append(node)
            is_leaf = not node.tried
            node = self._select(node)
            if is_leaf or not node.visits:
                new_steps += 1
                others_moved |= seat not in (CHANCE, self._seat)
        node.values, node.visits, node.solved = self._judge(node.game, len(path)), 1, seat is None
        for parent in reversed(path):
            self._back_up(parent)
        self._work += node.game.players + len(path) // 2

    def _expand(self, node: _Node) -> list[_Node]:
        game, seat = node.game, node.game.to_move
        legal = game.legal_moves()
        moves = self._rng.sample(legal, len(legal) if seat else min(len(legal), MAX_OUTCOMES))
        children = node.untried = [_Node(after(game, move), move) for move in moves]
        if seat and len(children) > 1:
            children.sort(key=lambda child: worth(child.game, seat))
        self._work += 2 * len(children)
        return children

    def _select(self, node: _Node) -> _Node:
        """The child that is furthest behind its share of the visits."""
        untried = self._expand(node) if node.untried is None else node.untried
        breadth = _BREADTH if node.game.to_move else 0.0
        chosen, most = None, (len(node.tried) + 1) ** -breadth if untried else 0.0
        for rank, child in enumerate(node.tried, 1):
            if not child.solved and (claim := rank**-breadth / (1 + child.visits)) > most:
                chosen, most = child, claim
        if chosen is None:
            chosen = untried.pop()
            node.tried.append(chosen)
        return chosen

    def _judge(self, game: Game, depth: int) -> list[float]:
        """Each seat's lead over its rivals."""
        worths = [worth(game, seat) for seat in range(1, game.players + 1)]
        if game.to_move is None:
            # Of equal results the sooner is better, or a won game might never be finished.
            return [result - depth for result in worths]
        return [
            own - sum([max(worths[rival], _HOPELESS) for rival in rivals]) / len(rivals)
            for own, rivals in zip(worths, self._rivals, strict=True)
        ]

    def _back_up(self, node: _Node) -> None:
        seat, tried = node.game.to_move, node.tried
        node.visits += 1
        node.solved = not node.untried and all(child.solved for child in tried)
        if seat:
            tried.sort(key=lambda child: -child.values[seat - 1])
            node.values = tried[0].values
            node.solved |= tried[0].solved and node.values[seat - 1] > 0.999 * DECIDED
        else:
            node.values = [sum(each) / len(tried) for each in zip(*[child.values for child in tried], strict=True)]


def _work_for(budget: float) -> float:
    """A short budget is used to the full. A longer one leaves ever more slack, so that a slow machine repeats too."""
    return min(_WORK_PER_SECOND * budget, _MOST_WORK * budget**0.5, _MOST_WORK)


def choose(game: Game, decision: Decision, lookout: Lookout) -> str:
    """A move, with the comment `CUT_SHORT` if another run might have found another."""
    legal = game.legal_moves()
    if len(legal) == 1:
        return legal[0]
    search = Search(game, decision.rng, lookout.watch(decision.elapsed, decision.budget, decision.seconds))
    impatient = decision.number > _PATIENCE and decision.rng.random() < 0.5
    move = search.best_move(0 if impatient else _work_for(decision.budget))
    return f"{move}\n{CUT_SHORT}" if search.cut_short else move
