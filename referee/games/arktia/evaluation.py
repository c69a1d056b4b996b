"""How good a position is, for bots that look one decision ahead.

Pieces can be moved to and fro for ever, so the value comes in three tiers that bring a game to its end. Gains that
cannot be undone come first, and a game has only so many. Next, a seat with no prospect of one does better to stop.
The lead in score decides only among the rest.
"""

from typing import Final

from mypy_extensions import i64

from referee.games.arktia.hands import FULL_HAND
from referee.games.arktia.state import CHOOSE_GROUP, Colour, State
from referee.games.bitboards import count_bits

_GAIN: Final = 1000.0
_PROSPECT: Final = 200.0
_ROOM: Final = 0.3
_FUTILE: Final = -1e12
"""Worse than any finished game: a last seat that cannot catch up would otherwise put off its loss for ever."""


def evaluate(state: State, seat: Colour) -> float:
    best_score: i64 = 0
    best_space: i64 = 0
    playing: i64 = 0
    for index in range(state.players):
        rival = state.colours[index]
        if rival is not seat:
            best_score = max(best_score, state.score(rival))
            if not rival.out:
                playing += 1
                best_space = max(best_space, _space(state, rival))
    lead = state.score(seat) - best_score
    held = seat.hand.size
    capturing = state.phase == CHOOSE_GROUP and state.mover is seat
    gains = FULL_HAND.size - held + seat.captured + seat.melted + capturing
    value = _GAIN * float(gains) + float(lead)
    if seat.out:
        return value
    if not playing and not capturing:
        room = _room(state, seat)
        if room < held and lead + room <= 0:
            return _FUTILE
    # Each rival can fill one tile before the seat's next turn. With an empty hand, every move melts a tile.
    has_prospect = not held or _free_neighbours(state, seat) > playing
    return value + (_PROSPECT if has_prospect else -_PROSPECT) + _ROOM * float(_space(state, seat) - best_space)


def _free_neighbours(state: State, seat: Colour) -> i64:
    return count_bits(state.board.near(seat.present) & state.empty)


def _room(state: State, seat: Colour) -> i64:
    """How many pieces the seat could place one after another, if nobody else played."""
    return count_bits(state.board.spread(seat.present, state.empty) & state.empty)


def _space(state: State, seat: Colour) -> i64:
    """The choice of placements that is still of use to the seat."""
    return min(_free_neighbours(state, seat), seat.hand.size)
