"""One game with a bot in one seat, in the words and the order that the referee uses. The checker plays the others."""

import re
from random import Random
from typing import Final

from conformance.conversation import Conversation
from conformance.verdicts import Failure, Skip
from referee.games import GameError, new_game
from referee.games.game import seat_name
from referee.wording import quote

_HURRIED: Final = "50 increment=0 move=50"
"""Keeps a bot that thinks from making the check long. Only the clock's own cases hold it to a time."""
_LISTS: Final = ("set_position", "set_legal_moves", "game_over")


class Declined(Skip):
    """The bot does not play this game."""


class BotGame:
    """`suffix` is put behind each command that has a fixed number of arguments."""

    def __init__(self, talk: Conversation, setup: str, seat: int, rng: Random, suffix: str = "") -> None:
        self.game, self.seat = new_game(setup), seat
        self.moves = self.answers = 0
        self.resigned = False
        self._talk, self._rng, self._suffix = talk, rng, suffix
        self._news: list[str] = []
        talk.begin(self.game.name)
        if "new_game" in talk.commands and not (reply := talk.ask(f"new_game {self.game.setup()}")).ok:
            raise Declined(f"it declines the game: {quote(reply.text, 100)}")
        self.tell(f"set_seat {seat}", f"set_random_seed {rng.randrange(2**31)}")
        entropy = self.tell(f"entropy {rng.randbytes(32).hex()}")
        if not re.fullmatch("[0-9a-fA-F]{0,64}", entropy):
            raise Failure(f"entropy must be answered with up to 64 hex digits, not {quote(entropy, 80)}")

    def tell(self, *commands: str) -> str:
        """Send those of `commands` that the bot lists."""
        listed = [(c, name) for c in commands if (name := c.partition(" ")[0]) in self._talk.commands]
        return self._talk.tell(*(c if name in _LISTS else c + self._suffix for c, name in listed))

    def announce(self, *commands: str) -> None:
        """Send the moves that the bot has not seen, then `commands`."""
        news, self._news = self._news, []
        self.tell(*news, *commands)

    def draw(self) -> None:
        """Make a random move for whoever is to move."""
        game = self.game
        seat, legal = seat_name(game.to_move), game.legal_moves()
        self._news.append(f"play {seat} {game.play(self._rng.choice(legal))}")
        self.moves += 1

    def reach_decision(self, max_moves: int, *, at_once: bool = False) -> bool:
        """Play the others until the bot is to move. False if that never comes."""
        while not (self.resigned or self.game.to_move is None or self.moves >= max_moves):
            if self.game.to_move == self.seat:
                return True
            self.draw()
            if at_once:
                self.announce()
        return False

    def ask(self, clock: str = _HURRIED) -> float:
        """Have the bot move. Returns the seconds that it took."""
        game, news, self._news = self.game, self._news, []
        started = self._talk.wire.now()
        try:
            text = self.tell(
                *news,
                f"set_position {game.position()}",
                f"set_legal_moves {' '.join(game.legal_moves())}",
                f"time_left_ms {self.seat} {clock}",
                f"genmove {self.seat}",
            )
        except Failure as failure:
            failure.board = game.showboard()
            raise
        seconds = self._talk.wire.now() - started
        move = text.partition("\n")[0].strip()
        if move.lower() == "resign":
            self.resigned = True
            return seconds
        try:
            game.play(move)
        except GameError as error:
            reason = f"as seat {self.seat} it played {quote(move)}, which is not legal: {error}"
            raise Failure(reason, board=game.showboard()) from None
        self.moves += 1
        self.answers += 1
        return seconds

    def finish(self, *commands: str) -> None:
        """End the game as a move limit would."""
        places = self.game.places()
        if self.resigned:
            places = [len(places) if seat == self.seat else 1 for seat in range(1, len(places) + 1)]
        self.announce(f"game_over {' '.join(map(str, places))}", *commands)
