"""`referee check bot`. It asks no more of a bot than the protocol promises."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Final

from conformance import catalogue
from conformance.briefing import BotGame, Declined
from conformance.catalogue import Case
from conformance.framing import framing_checks
from conformance.suite import Check, ProgramSuite
from conformance.verdicts import Failure, Skip
from referee.games import new_game
from referee.wording import quote

_MAX_MOVES: Final = 300
_THINKING: Final = 0.25
"""A game is cut off once the bot has thought for this many seconds, and has made `_FEWEST_ANSWERS` moves."""
_FEWEST_ANSWERS: Final = 3


class BotSuite(ProgramSuite):
    kind = "bot"

    def all_cases(self) -> list[Case]:
        return catalogue.with_added_games(catalogue.load("bot"), "play")

    def checks(self) -> Mapping[str, Check]:
        return framing_checks(self) | {
            "lists-genmove": self._lists_genmove,
            "moves": self._moves,
            "play": self._play,
            "command": self._command,
            "second-game": self._second_game,
            "opening": self._opening,
            "at-once": self._at_once,
            "forfeit": self._forfeit,
            "extra-arguments": self._extra_arguments,
            "failed-command": self._failed_command,
            "malformed": self._malformed,
            "clock": self._clock,
        }

    def _start(self, case: Case, *, least_players: int = 2, seat: int = 1, suffix: str = "") -> BotGame:
        """Start the first game that the bot accepts."""
        self.need("genmove")
        games = {game.lower() for game in self.settings.games}
        for other in self.all_cases():
            if other.check == "play" and (not games or other.game in games):
                game = new_game(other.data["setup"])
                if game.players >= least_players:
                    with suppress(Declined):
                        return BotGame(self.talk, game.setup(), seat, self.rng(case.name, seat), suffix)
        raise Declined("it declines every game" + (f" for {least_players} or more" if least_players > 2 else ""))

    def _play_out(self, game: BotGame, max_moves: int = _MAX_MOVES, *, at_once: bool = False) -> None:
        thought, before = 0.0, game.answers
        while thought < _THINKING or game.answers - before < _FEWEST_ANSWERS:
            if not game.reach_decision(max_moves, at_once=at_once):
                break
            thought += game.ask()

    def _play_briefly(self, game: BotGame, *, at_once: bool = False) -> None:
        self._play_out(game, game.moves + 40, at_once=at_once)
        game.finish()

    def _lists_genmove(self, _: Case) -> None:
        if "genmove" not in self.talk.commands:
            raise Failure(f"it lists only {quote(' '.join(self.talk.commands), 200)}", commands=["1 list_commands"])

    def _moves(self, case: Case) -> None:
        try:
            game = self._start(case)
        except Declined as declined:
            raise Failure(f"{declined}, so its play cannot be checked") from None
        if game.reach_decision(_MAX_MOVES):
            game.ask("5000 increment=0 move=1000")
        game.finish()

    def _play(self, case: Case) -> None:
        self.need("genmove")
        setup, answers = case.data["setup"], 0
        for seat in range(1, new_game(setup).players + 1):
            game = BotGame(self.talk, setup, seat, self.rng(case.name, seat))
            self._play_out(game)
            game.finish()
            answers += game.answers
        if not answers:
            raise Skip("it resigned every game before its first move")

    def _command(self, case: Case) -> None:
        """A short game, which has in it each command that the bot lists."""
        self.need(case.data["command"])
        game = self._start(case)
        self._play_out(game, 30)
        game.finish(*case.data.get("afterwards", ()))

    def _second_game(self, case: Case) -> None:
        self.hang_up()
        self._play_briefly(self._start(case))
        first = self.talk.sent
        try:
            self._play_briefly(self._start(case, seat=2))
        except Failure as failure:
            commands = first + self.talk.sent
            raise Failure(f"in its second game, {failure}", board=failure.board, commands=commands) from None

    def _opening(self, case: Case) -> None:
        game = self._start(case)
        while game.moves < case.data["drawn"] and game.game.to_move is not None:
            game.draw()
        self._play_briefly(game)

    def _at_once(self, case: Case) -> None:
        self.need("play")
        self._play_briefly(self._start(case, seat=2), at_once=True)

    def _forfeit(self, case: Case) -> None:
        self.need("forfeit")
        try:
            game = self._start(case, least_players=3)
        except Declined:
            game = self._start(case)
        game.announce("forfeit 2 timeout")
        if game.game.players > 2:
            self._play_out(game, 40)
        game.finish()

    def _extra_arguments(self, case: Case) -> None:
        self._play_briefly(self._start(case, suffix=f" {case.data['argument']}"))

    def _failed_command(self, case: Case) -> None:
        self.need("new_game")
        game = self._start(case)
        self._play_out(game, 24)
        if self.talk.ask("new_game no-such-game players=2").ok:
            raise Skip("it accepts any game, so no command of it could be made to fail")
        self._play_briefly(game)

    def _malformed(self, case: Case) -> None:
        """Any reply will do: the protocol does not say which."""
        for command in case.data["commands"]:
            if command.partition(" ")[0] in [*self.talk.commands, "known_command"]:
                self.talk.ask(command)
        self.talk.tell("protocol_version")
        self.hang_up()

    def _clock(self, case: Case) -> None:
        """One late move may be the machine's fault, so it takes two."""
        self.need("time_left_ms")
        game, limit, late = self._start(case), case.data["move_ms"], list[float]()
        for _ in range(3):
            if game.reach_decision(_MAX_MOVES):
                seconds = game.ask(f"{case.data['total_ms']} increment={case.data['increment_ms']} move={limit}")
                late += [seconds] * (seconds * 1000 > limit)
            if len(late) == 2:
                raise Failure(f"it took {late[0] * 1000:.0f} ms, then {late[1] * 1000:.0f} ms, with move={limit}")
        game.finish()
