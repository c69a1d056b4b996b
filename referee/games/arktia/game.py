"""Arktia behind the `Game` interface, and its options."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, ClassVar, Self

from referee.games.arktia import consistency, evaluation, picture, position, refusals, rules, turn
from referee.games.arktia.board import STANDARD_BOARDS, Board, read_runs
from referee.games.arktia.notation import Notation
from referee.games.arktia.state import FULL_HAND, State
from referee.games.arktia.towers import KINDS
from referee.games.bitboards import lowest
from referee.games.errors import BadOption
from referee.games.fields import Fields
from referee.games.game import Game
from referee.games.options import Options

if TYPE_CHECKING:
    from referee.games.drawing import Picture


@lru_cache(maxsize=16)
def _tables(runs: str, pieces: int) -> tuple[Board, Notation]:
    cells = read_runs(runs)
    if len(cells) != pieces:
        raise BadOption(f"board must have {pieces} tiles, one for each piece in this game, not {len(cells)}")
    board = Board(cells)
    first, *others = [board.names[lowest(group)] for group in board.groups(board.tiles)]
    if others:
        raise BadOption(f"board must be in one piece, but {others[0]} is not joined to {first}")
    return board, Notation(board)


def _settle_neutrals(options: Options, players: int) -> bool:
    neutrals = options.flag("neutrals", default=players == 2)
    if players == 2 and not neutrals:
        raise BadOption("neutrals must be true with 2 players: only 3 players have the choice")
    if players == 4 and neutrals:
        raise BadOption("neutrals must be false with 4 players: only 3 players have the choice")
    return neutrals


class Arktia(Game):
    name: ClassVar[str] = "arktia"
    designer: ClassVar[str] = "Stefan Kögl"
    player_counts: ClassVar[tuple[int, ...]] = (2, 3, 4)
    option_help: ClassVar[Mapping[str, str]] = {
        "neutrals": "true or false, for 3 players; 2 always have neutral pieces, 4 never",
        "board": "runs of tiles such as a1-d1,a2-e2,c3: in one piece, with one tile for each piece in the game",
        "carry_enclosed": "true lets a Torus carry the Globus inside it to an empty tile",
    }

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        neutrals = _settle_neutrals(options, self.players)
        pieces = self.players * (len(FULL_HAND) + (len(KINDS) if neutrals else 0))
        board, notation = _tables(options.text("board", STANDARD_BOARDS[pieces]), pieces)
        options.settle("board", board.runs)
        self._notation = notation
        self._state = State(board, self.players, neutrals, options.flag("carry_enclosed"))

    def copy(self) -> Self:
        twin = self._blank_twin()
        twin._notation, twin._state = self._notation, self._state.copy()
        return twin

    def generate_moves(self) -> list[str]:
        return rules.legal_moves(self._state, self._notation)

    def check_move(self, move: str) -> None:
        refusals.check(self._state, self._notation.read(move))

    def apply_move(self, move: str) -> None:
        turn.apply(self._state, self._notation.moves[move])
        self.to_move = self._state.mover or None

    def is_out(self, seat: int) -> bool:
        return self._state.out[seat]

    def scores(self) -> list[int]:
        return [self._state.score(seat) for seat in self._state.seats()]

    def evaluate(self, seat: int) -> float:
        return evaluation.evaluate(self._state, seat)

    def showboard(self) -> str:
        return picture.draw(self._state, self.legal_moves())

    def draw_board(self, before: Self | None, move: str | None) -> "Picture":
        from referee.games.arktia import art

        return art.draw(self._state, before._state if before else None, self._notation.moves.get(move or ""))

    def describe_move(self, move: str) -> str:
        from referee.games.arktia import art

        return art.describe(self._state, self._notation.moves[move])

    def write_fields(self) -> dict[str, str]:
        return position.write(self._state)

    def read_fields(self, fields: Fields) -> None:
        position.read(self._state, fields)
        consistency.check(self._state)
        self.to_move = self._state.mover or None
