"""Moves as text. Each move that can ever be legal is spelled once, at import."""

import re
from typing import Final

from referee.games.bitboards import bits
from referee.games.errors import UnreadableMove
from referee.games.iceberg.board import FACES, VALUES
from referee.games.iceberg.geometry import ADJACENT, BIT, NAMES, SQUARES, TILE_NAMES, TILE_SLOTS
from referee.wording import quote

Move = tuple[int, int, int]
"""A kind, then the square, face or number that the move names, then the square that a coin steps to."""

PLAY: Final = 0
STEP: Final = 1
FLIP: Final = 2
ROLL: Final = 3
SHOW_FACE: Final = 4
SHOW_DIE: Final = 5
SINK_TILE: Final = 6
KEEP_GROUP: Final = 7

NO_SUCH: Final = -1
"""Stands for a square, face or number that is well formed but not in the game."""


class Speller:
    """Turns a bitboard into the moves for its bits, a byte at a time."""

    def __init__(self, moves: list[str]) -> None:
        self._tables: list[list[tuple[str, ...]]] = []
        for first in range(0, len(moves), 8):
            table: list[tuple[str, ...]] = [()]
            for move in moves[first : first + 8]:
                table += [(*lower, move) for lower in table]
            self._tables.append(table)

    def spell(self, mask: int) -> list[str]:
        moves: list[str] = []
        for table in self._tables:
            moves += table[mask & 255]
            mask >>= 8
        return moves


def _for_tiles(verb: str) -> Speller:
    return Speller([f"{verb}:{TILE_NAMES.get(tile, '')}" for tile in range(TILE_SLOTS)])


PLAYS: Final = Speller([f"@{name}" for name in NAMES])
FLIPS: Final = _for_tiles("flip")
SINKS: Final = _for_tiles("sink")
KEEPS: Final = _for_tiles("keep")
TURNED_FACES: Final = Speller([f"tile:{face}" for face in FACES])
DIE_NUMBERS: Final = [f"die:{value}" for value in range(VALUES)]

_STEPS: Final = [
    {target: f"{name}-{NAMES[target]}" for target in bits(ADJACENT[origin])} for origin, name in enumerate(NAMES)
]
_STEP_LISTS: Final[list[dict[int, list[str]]]] = [{} for _ in NAMES]
"""By origin and vacant neighbours. It fills as games go on, to at most 36 entries a square and 625 a tile."""


def add_steps(moves: list[str], coins: int, vacant: int) -> None:
    """Append the moves of each of `coins` to an adjacent space of `vacant`."""
    while coins:
        origin = coins.bit_length() - 1
        coins ^= BIT[origin]
        targets = vacant & ADJACENT[origin]
        steps = _STEP_LISTS[origin].get(targets)
        if steps is None:
            steps = _STEP_LISTS[origin][targets] = [_STEPS[origin][target] for target in bits(targets)]
        moves += steps


def _known_moves() -> dict[str, Move]:
    known = {"roll": (ROLL, 0, 0)}
    for name, square in SQUARES.items():
        known[f"@{name}"] = (PLAY, square, 0)
        known[f"flip:{name}"] = (FLIP, square, 0)
        known[f"sink:{name}"] = (SINK_TILE, square, 0)
        known[f"keep:{name}"] = (KEEP_GROUP, square, 0)
    for origin, steps in enumerate(_STEPS):
        for target, move in steps.items():
            known[move] = (STEP, SQUARES[NAMES[origin]], SQUARES[NAMES[target]])
    for face, name in enumerate(FACES):
        known[f"tile:{name}"] = (SHOW_FACE, face, 0)
    for value, move in enumerate(DIE_NUMBERS):
        known[move] = (SHOW_DIE, value, 0)
    return known


MOVES: Final = _known_moves()

_NUMBER: Final = "(?:0|[1-9][0-9]*)"
CELL: Final = f"[a-z]{_NUMBER}"
_FORMS: Final = {
    PLAY: f"@{CELL}",
    FLIP: f"flip:{CELL}",
    SHOW_FACE: f"tile:[a-z]{_NUMBER}",
    SHOW_DIE: f"die:{_NUMBER}",
    SINK_TILE: f"sink:{CELL}",
    KEEP_GROUP: f"keep:{CELL}",
}


def read_move(text: str) -> Move:
    """The parts of anything that has the form of a move, legal or not."""
    move = MOVES.get(text)
    if move is not None:
        return move
    if step := re.fullmatch(f"({CELL})-({CELL})", text):
        return STEP, SQUARES.get(step[1], NO_SUCH), SQUARES.get(step[2], NO_SUCH)
    for kind, form in _FORMS.items():
        if re.fullmatch(form, text):
            return kind, NO_SUCH, 0
    raise UnreadableMove(
        f"{quote(text)} is not a move of iceberg: write @c4, c4-c5, flip:a3, roll, sink:a3, keep:c1, tile:m4 or die:4"
    )
