"""The kinds of decision, and the spelling of every move."""

import re
from functools import cache
from typing import Final

from referee.games.bitboards import bits
from referee.games.errors import UnreadableMove
from referee.games.snowman_meltdown.board import CELL_NAMES, CELLS, SNOWMAN_NAMES, TILES, reach
from referee.wording import quote

DEAL: Final = "deal"
FIRST: Final = "first"
MOVE: Final = "move"
ATTACK: Final = "attack"
ANSWER: Final = "answer"
FIELD: Final = "field"
OVER: Final = "over"
PHASES: Final = (DEAL, FIRST, MOVE, ATTACK, ANSWER, FIELD, OVER)

TILE_MOVES: Final = {tile: f"tile:{tile}" for tile in sorted(TILES)}
FIRST_MOVES: Final = ("first:1", "first:2", "first:3", "first:4")
FIELD_MOVES: Final = tuple(f"field:{name}" for name in CELL_NAMES)
SHRINK_MOVES: Final = {snowman: f"shrink:{name}" for snowman, name in SNOWMAN_NAMES.items()}
SHRINKS: Final = {move: snowman for snowman, move in SHRINK_MOVES.items()}
TRAVELS: Final = {
    f"{name}{sign}{cell_name}": (snowman, cell, sign == "+")
    for snowman, name in SNOWMAN_NAMES.items()
    for sign in "+-"
    for cell_name, cell in CELLS.items()
}
"""Each travel that stays on the board, as (snowman, the cell it lands on, whether it is paid for)."""

_NUMBER: Final = "(?:0|[1-9][0-9]*)"
_CELL: Final = f"[a-z]{_NUMBER}"
_FORMS: Final = {
    DEAL: f"tile:[a-z]{_NUMBER}",
    FIRST: f"first:{_NUMBER}",
    MOVE: f"{_NUMBER}{_CELL}[-+]{_CELL}|shrink:{_NUMBER}{_CELL}",
    ATTACK: rf"(?:melt|holdup):{_NUMBER}\.{_NUMBER}",
    ANSWER: "pay|refuse",
    FIELD: f"field:{_CELL}|done",
}
_ANY_FORM: Final = re.compile("|".join(f"(?P<{phase}>{form})" for phase, form in _FORMS.items()))
# The commonest moves are looked up, which is several times faster than matching them.
_KNOWN: Final = (
    dict.fromkeys([*TRAVELS, *SHRINKS], MOVE)
    | dict.fromkeys([*FIELD_MOVES, "done"], FIELD)
    | dict.fromkeys(TILE_MOVES.values(), DEAL)
)


def phase_of(move: str) -> str:
    """The kind of decision that a move of this form answers."""
    if move in _KNOWN:
        return _KNOWN[move]
    match = _ANY_FORM.fullmatch(move)
    if match is None:
        raise UnreadableMove(
            f"{quote(move)} is not a move of snowman-meltdown: write one like 3a1-c1, 3a1+b2, shrink:3a1, melt:2.3, "
            "holdup:2.3, pay, refuse, field:a1, done, tile:c5 or first:2"
        )
    return str(match.lastgroup)


@cache
def travel_moves(snowman: int, tile: str, own_suit: bool, has_coin: bool) -> tuple[str, ...]:
    """Every travel of a snowman that stands on `tile`, force fields aside."""
    name = SNOWMAN_NAMES[snowman]
    return tuple(
        sorted(
            name + sign + CELL_NAMES[cell]
            for sign in ("+-" if has_coin else "-")
            for cell in bits(reach(snowman >> 2, tile, own_suit, sign == "+"))
        )
    )


@cache
def attack_moves(seat: int, size: int) -> tuple[str, str]:
    return f"holdup:{seat}.{size}", f"melt:{seat}.{size}"


@cache
def field_moves(cells: int) -> tuple[str, ...]:
    """The choices of a seat whose snowmen stand on `cells`."""
    return ("done", *sorted(FIELD_MOVES[cell] for cell in bits(cells)))
