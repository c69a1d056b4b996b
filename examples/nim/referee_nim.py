"""Nim: take any number of stones from one heap. Whoever takes the last stone wins. Chance picks who starts."""

import re
from functools import reduce
from operator import xor

from referee.games import CHANCE, BadOption, BadPosition, Fields, Game, IllegalMove, Options, UnreadableMove

HEAPS = "abcdefghi"


class Nim(Game):
    name = "nim"
    designer = "tradition"
    player_counts = (2, 3)
    option_help = {"heaps": "1 to 9 heaps of 1 to 9 stones (default 3,4,5)"}  # noqa: RUF012

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        sizes = options.text("heaps", "3,4,5")
        if not re.fullmatch(r"[1-9](,[1-9]){0,8}", sizes):
            raise BadOption(f"heaps must be 1 to 9 numbers from 1 to 9, such as 3,4,5, not {sizes!r}")
        options.settle("heaps", sizes)
        self.heaps = [int(size) for size in sizes.split(",")]
        self.winner = 0
        self.to_move = CHANCE

    def generate_moves(self) -> list[str]:
        if self.to_move == CHANCE:
            return [f"first:{seat}" for seat in range(1, self.players + 1)]
        return [f"{HEAPS[heap]}{take}" for heap, size in enumerate(self.heaps) for take in range(1, size + 1)]

    def check_move(self, move: str) -> None:
        if not re.fullmatch(r"[a-z][1-9]|first:[1-9]", move):
            raise UnreadableMove(f"{move!r} is not a move: write a heap and a number, such as b2")
        if move.startswith("first:") != (self.to_move == CHANCE):
            raise IllegalMove("wrong-decision", "chance picks who starts, once, before any stone is taken")
        if self.to_move == CHANCE:
            if int(move[-1]) > self.players:
                raise IllegalMove("no-such-seat", f"there are only {self.players} seats")
        elif move[0] not in HEAPS[: len(self.heaps)]:
            raise IllegalMove("no-such-heap", f"there is no heap {move[0]}")
        elif int(move[1]) > self.heaps[HEAPS.index(move[0])]:
            raise IllegalMove("too-many", f"heap {move[0]} has fewer than {move[1]} stones")

    def apply_move(self, move: str) -> None:
        seat = self.to_move
        if not seat:
            self.to_move = int(move[-1])
            return
        self.heaps[HEAPS.index(move[0])] -= int(move[1])
        if any(self.heaps):
            self.to_move = seat % self.players + 1
        else:
            self.winner, self.to_move = seat, None

    def scores(self) -> list[int]:
        return [int(seat == self.winner) for seat in range(1, self.players + 1)]

    def evaluate(self, seat: int) -> float:
        """Between two players, the one to move wins exactly if the heaps' exclusive or is not 0."""
        return float(bool(reduce(xor, self.heaps)) == (seat == self.to_move))

    def showboard(self) -> str:
        return "\n".join(f"{HEAPS[heap]} {size} {'o' * size}" for heap, size in enumerate(self.heaps))

    def write_fields(self) -> dict[str, str]:
        return {"left": ",".join(map(str, self.heaps)), "turn": str(self.to_move or 0), "winner": str(self.winner)}

    def read_fields(self, fields: Fields) -> None:
        left = fields.numbers("left", len(self.heaps), 0, 9)
        turn, winner = fields.number("turn", 0, self.players), fields.number("winner", 0, self.players)
        if any(now > before for now, before in zip(left, self.heaps, strict=True)):
            raise BadPosition("a heap cannot grow")
        if bool(winner) == any(left) or (winner and turn):
            raise BadPosition("there is a winner, and no turn, exactly when no stone is left")
        if not (turn or winner or left == self.heaps):
            raise BadPosition("no stone is taken before chance has picked who starts")
        self.heaps, self.winner, self.to_move = left, winner, None if winner else turn
