"""The bot kit that carries a rules engine: it follows the game by its moves, and hands a `Game` to a chooser."""

import os
from collections.abc import Callable
from random import Random

from protocol.kit import read_seat, serve
from protocol.responder import CommandError, Responder
from referee import __version__
from referee.games import Game
from referee.scratch import ScratchBoard, refusing

Chooser = Callable[[Game, Random], str]


class _EngineBot:
    def __init__(self, choose: Chooser) -> None:
        self._choose = choose
        self._board = ScratchBoard(max_undo=0)
        self._rng = Random()

    def responder(self, name: str) -> Responder:
        methods = (self._board.new_game, self.set_random_seed, self.entropy, self._board.play, self.genmove)
        return Responder(name, __version__, {method.__name__: refusing(method) for method in methods})

    def set_random_seed(self, arguments: list[str]) -> None:
        if not arguments:
            raise CommandError("syntax error: write set_random_seed NUMBER")
        self._rng.seed(arguments[0])

    def entropy(self, _: list[str]) -> str:
        return os.urandom(16).hex()

    def genmove(self, arguments: list[str]) -> str:
        game = self._board.game
        if read_seat(arguments) != game.to_move or not game.to_move:
            raise CommandError("that seat is not to move")
        return game.play(self._choose(game, self._rng))


def run_engine_bot(choose: Chooser, name: str) -> None:
    """Be a bot, on the transport that the command line asks for."""
    serve(_EngineBot(choose).responder(name), name)
