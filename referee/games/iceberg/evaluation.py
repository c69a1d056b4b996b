"""How good a position is, for bots that look one decision ahead. The rules do not use it.

Careful players could step to and fro for ever, so two biases keep such a bot going. A roll that hits always looks a
little better than standing still, and a board with nothing to roll for looks worse than any other. What a coin is
worth depends only on the ice, so a seat runs out of steps that improve on a roll.
"""

import math
from typing import TYPE_CHECKING, Final

from referee.games.iceberg import phases
from referee.games.iceberg.board import Board
from referee.games.iceberg.geometry import TILE_OF, shore
from referee.games.iceberg.spaces import Spaces

if TYPE_CHECKING:
    from referee.games.iceberg.game import Iceberg

_IN_HAND: Final = 1.0
_RESERVE: Final = 2.0
"""Extra for the last coin in hand: its seat cannot go out, and can claim an empty last tile."""
_INLAND: Final = 0.9
_ON_SHORE: Final = 0.8
_FACE_UP: Final = 0.7
_HIT: Final = 0.05
_NOTHING_TO_ROLL_FOR: Final = 100.0
_DECIDED: Final = 200.0


def evaluate(game: "Iceberg", seat: int) -> float:
    if game.to_move is None:
        places = game.places()
        own = places.pop(seat - 1)
        return _DECIDED * (min(places) - own)
    if game.phase == phases.KEEP:
        return evaluate(_best_outcome(game), seat)
    standing = _standing(game, seat)
    if game.phase == phases.SINK:
        return max(standing, evaluate(_best_outcome(game), seat)) + _HIT
    return standing


def _best_outcome(game: "Iceberg") -> "Iceberg":
    """The game after the choice that suits the roller best."""
    best, most = game, -math.inf
    for move in game.legal_moves():
        outcome = game.copy()
        outcome.play(move)
        if (value := evaluate(outcome, game.turn)) > most:
            best, most = outcome, value
    return best


def _standing(game: "Iceberg", seat: int) -> float:
    board = game.board
    own, others = _worth(board, game.hands[seat - 1], board.coins[seat - 1]), 0.0
    for index, coins in enumerate(board.coins):
        if index != seat - 1:
            others += _worth(board, game.hands[index], coins)
    return own - others / (game.players - 1) - (0.0 if board.face_up() else _NOTHING_TO_ROLL_FOR)


def _worth(board: Board, hand: int, coins: Spaces) -> float:
    worth = hand * _IN_HAND + (_RESERVE if hand else 0.0)
    exposed, face_up = shore(board.tiles), board.face_up()
    for space in coins.members():
        tile = TILE_OF[space]
        worth += _FACE_UP if face_up >> tile & 1 else _ON_SHORE if exposed >> tile & 1 else _INLAND
    return worth
