"""Lines of play from a game's start: making them by seeded play, and shrinking them."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from referee.games import CHANCE, Game, new_game
from referee.games.game import seat_name


class Ply(NamedTuple):
    seat: str
    move: str

    def __str__(self) -> str:
        return f"{self.seat} {self.move}"


Line = list[Ply]


def read_line(plays: list[str]) -> Line:
    """From the arguments of `play` commands."""
    return [Ply(*play.split()) for play in plays]


def replay(setup: str, line: Line) -> Game:
    game = new_game(setup)
    for ply in line:
        game.play(ply.move)
    return game


def play_on(game: Game, rng: Random, max_moves: int) -> Line:
    """Play `game` further. Seats differ in skill: blind play reaches some rules, and only purposeful play others."""
    skills = [rng.choice((1, 1, 3, 8)) for _ in range(game.players)]
    line: Line = []
    while (seat := game.to_move) is not None and len(line) < max_moves:
        legal = game.legal_moves()
        choices = rng.sample(legal, 1 if seat == CHANCE else min(skills[seat - 1], len(legal)))
        move = max(choices, key=lambda choice: _worth(game, choice)) if len(choices) > 1 else choices[0]
        line.append(Ply(seat_name(seat), game.play(move)))
    return line


def _worth(game: Game, move: str) -> float:
    seat, after = game.to_move or 1, game.copy()
    after.play(move)
    return after.evaluate(seat) if after.to_move is not None else (1.5 - after.places()[seat - 1]) * 1e9


def shrink(setup: str, line: Line, holds: Callable[[Line], bool], budget: int) -> Line:
    """A shorter legal line for which `holds` is still true. It replays about `budget` moves at most."""
    tried = {tuple(line)}
    while True:
        longest = len(line)
        for size in _cut_sizes(longest):
            start = 0
            while start + size <= len(line):
                if budget <= 0:
                    return line
                budget -= len(line)
                shorter = _repair(setup, line[:start] + line[start + size :])
                if tuple(shorter) not in tried and holds(shorter):
                    line = shorter
                else:
                    start += 1 + size // 8
                tried.add(tuple(shorter))
        if len(line) == longest:
            return line


def _cut_sizes(length: int) -> Iterator[int]:
    """Whole rounds of 2, 3, 4 or 6 seats, and then less."""
    return (size for size in (96, 48, 24, 12, 6, 4, 3, 2, 1) if size <= length)


def _repair(setup: str, line: Line) -> Line:
    """The legal line in which each seat makes its moves of `line` in order, leaving out those that no longer fit."""
    queues: defaultdict[str, deque[Ply]] = defaultdict(deque)
    for ply in line:
        queues[ply.seat].append(ply)
    game, repaired = new_game(setup), []
    while queue := queues[seat_name(game.to_move)]:
        ply = queue.popleft()
        if game.is_legal(ply.move):
            game.play(ply.move)
            repaired.append(ply)
    return repaired
