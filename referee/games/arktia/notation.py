"""How moves are written."""

import re
from typing import Final

from referee.games.arktia.board import Board
from referee.games.arktia.towers import KINDS
from referee.games.bitboards import bits
from referee.games.errors import IllegalMove, UnreadableMove
from referee.wording import quote

PLACE: Final = 0
MOVE: Final = 1
KEEP: Final = 2
MELT: Final = 3
STOP: Final = 4

_SUFFIXES: Final = ("", "/2", "/3")
_CELL: Final = r"([a-z](?:0|[1-9][0-9]*))"
_FORM: Final = re.compile(f"(?:[gdt]@|keep:|melt:){_CELL}|{_CELL}-{_CELL}(/[23])?")


class Move:
    """A move that names only tiles of the board. It need not be legal."""

    def __init__(self, action: int, tile: int = 0, target: int = 0, count: int = 0, kind: str = "") -> None:
        self.action = action
        self.tile = tile
        self.target = target
        self.count = count
        self.kind = kind


class Notation:
    """Every move that can ever be legal on one board, so that play neither formats nor parses text."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self.placements = {kind: [f"{kind}@{name}" for name in board.names] for kind in KINDS}
        self.keeps = [f"keep:{name}" for name in board.names]
        self.melts = [f"melt:{name}" for name in board.names]
        self.journeys = [[[""] * len(board.names) for _ in _SUFFIXES] for _ in board.names]
        """By tile, number of pieces less one, and target."""
        self.moves = {"stop": Move(STOP)}
        for tile, name in enumerate(board.names):
            self.moves[self.keeps[tile]] = Move(KEEP, tile)
            self.moves[self.melts[tile]] = Move(MELT, tile)
            for kind in KINDS:
                self.moves[self.placements[kind][tile]] = Move(PLACE, tile, kind=kind)
            for target in bits(board.lines[tile]):
                for extra, suffix in enumerate(_SUFFIXES):
                    text = self.journeys[tile][extra][target] = f"{name}-{board.names[target]}{suffix}"
                    self.moves[text] = Move(MOVE, tile, target, extra + 1)

    def read(self, text: str) -> Move:
        """The move that lower-case `text` spells. Refuses one that has no move's form or leaves the board."""
        move = self.moves.get(text)
        if move is not None:
            return move
        match = _FORM.fullmatch(text)
        if not match:
            raise UnreadableMove(
                f"{quote(text)} is not a move of arktia: "
                "write g@c3, d@c3, t@c3, c3-e5, c3-e5/2, c3-e5/3, keep:c3, melt:a1 or stop"
            )
        tile_named = self._board.tile_named
        for name in (match[1], match[2], match[3]):
            if name and name not in tile_named:
                raise IllegalMove("off-board", f"{quote(name)} is not a tile of this board")
        return Move(MOVE, tile_named[match[2]], tile_named[match[3]], _SUFFIXES.index(match[4] or "") + 1)
