"""How good a position is, for bots that look one decision ahead.

Pieces can be moved to and fro for ever, so the value comes in three tiers that bring a game to its end. Gains that
cannot be undone come first, and a game has only so many. Next, a seat with no prospect of one does better to stop.
The lead in score decides only among the rest.
"""

from typing import Final

from referee.games.arktia.state import CHOOSE_GROUP, FULL_HAND, State
from referee.games.arktia.towers import EMPTY

_GAIN: Final = 1000.0
_PROSPECT: Final = 200.0
_ROOM: Final = 0.3
_FUTILE: Final = -1e12
"""Worse than any finished game: a last seat that cannot catch up would otherwise put off its loss for ever."""


def evaluate(state: State, seat: int) -> float:
    rivals = [other for other in state.seats() if other != seat]
    playing = [rival for rival in rivals if not state.out[rival]]
    lead = state.score(seat) - max([state.score(rival) for rival in rivals])
    held = len(state.hands[seat])
    capturing = state.phase == CHOOSE_GROUP and state.mover == seat
    gains = len(FULL_HAND) - held + state.captured[seat] + state.melted[seat] + capturing
    value = _GAIN * gains + lead
    if state.out[seat]:
        return value
    room = _room(state, seat)
    if not playing and not capturing and room < held and lead + room <= 0:
        return _FUTILE
    # Each rival can fill one tile before the seat's next turn. With an empty hand, every move melts a tile.
    has_prospect = not held or _free_neighbours(state, seat) > len(playing)
    return (
        value
        + (_PROSPECT if has_prospect else -_PROSPECT)
        + _ROOM * (_space(state, seat) - _best_space(state, playing))
    )


def _free_neighbours(state: State, seat: int) -> int:
    return (state.board.near(state.present[seat]) & state.shaped[EMPTY]).bit_count()


def _room(state: State, seat: int) -> int:
    """How many pieces the seat could place one after another, if nobody else played."""
    empty = state.shaped[EMPTY]
    return (state.board.spread(state.present[seat], empty) & empty).bit_count()


def _space(state: State, seat: int) -> int:
    """The choice of placements that is still of use to the seat."""
    return min(_free_neighbours(state, seat), len(state.hands[seat]))


def _best_space(state: State, seats: list[int]) -> int:
    return max([_space(state, seat) for seat in seats], default=0)
