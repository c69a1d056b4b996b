"""`referee check server`: what the protocol promises of any daemon. Its bots play each other, and nobody else."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Final

from conformance import catalogue
from conformance.catalogue import Case
from conformance.client import Client, readable
from conformance.conversation import Conversation
from conformance.framing import framing_checks
from conformance.rules import RulesChecks, rules_cases
from conformance.settings import Settings
from conformance.suite import Check, Suite
from conformance.verdicts import Broken, Failure, Skip, Verdict
from conformance.visitor import EVERYTHING, Refused, Visitor
from protocol.framing import Reply, ReplyReader
from protocol.joining import Join, JoinError
from referee.errors import RefereeError
from referee.games import Game, new_game
from referee.games.game import seat_name
from referee.wording import listing, quote

_PING: Final = 10.0
_KEPT_LINES: Final = 40
_MOST_COMMANDS: Final = 1_000_000
"""No game of the checker's is this long."""


class ServerSuite(Suite):
    """Each of `entrants` is `NAME` or `NAME:TOKEN`. Without any, two names are made up for each case."""

    kind = "server"

    def __init__(
        self, endpoint: str, settings: Settings, server_key: str | None = None, entrants: Sequence[str] = ()
    ) -> None:
        super().__init__(settings)
        self._endpoint, self._server_key = endpoint, server_key
        try:
            self._entrants = [Join(name, token or None) for name, _, token in (e.partition(":") for e in entrants)]
        except JoinError as error:
            raise RefereeError(f"an entrant is NAME or NAME:TOKEN, and {error}") from None
        if entrants and len({join.name for join in self._entrants}) < max(2, len(entrants)):
            raise RefereeError("give two or more entrants, with different names: one for each seat of a table")
        self.connect().close()
        self._rules = RulesChecks(self)
        self._clients: list[Client] = []
        self._log: list[str] = []
        self._refusal = ""
        self._used_names: set[str] = set()

    def all_cases(self) -> list[Case]:
        # A server may limit what is costly.
        costly = ("differential", "variations")
        rules = [case for case in rules_cases() if case.check not in costly and "/perft" not in case.name]
        return catalogue.load("server") + rules

    def checks(self) -> Mapping[str, Check]:
        own: dict[str, Check] = {
            "req": self._req,
            "own-board": self._own_board,
            "join": self._join,
            "join-refused": self._join_refused,
            "keep-alive": self._keep_alive,
            "game": self._game,
            "forfeit": self._forfeit,
            "resume": self._resume,
        }
        return framing_checks(self) | self._rules.checks() | own

    def connect(self) -> Client:
        return Client(self._endpoint, self._server_key)

    def greet(self, talk: Conversation) -> None:
        try:
            super().greet(talk)
        except Broken as error:
            if "nothing came" in str(error):
                hint = "check that a server listens there, and --server-key if it uses CURVE"
                raise Broken(f"nothing answers at {self._endpoint}: {hint}") from None
            raise

    def run(self, case: Case) -> Verdict:
        try:
            verdict = super().run(case)
            if verdict.outcome == "fail" and self._log:
                joins = [line for line in self._log[:-_KEPT_LINES] if " sends: " in line]
                verdict.commands = joins + self._log[-_KEPT_LINES:]
            return verdict
        finally:
            self._log.clear()
            while self._clients:
                self._clients.pop().close()

    def _client(self, *, req: bool = False) -> Client:
        """Another connection, for this case alone."""
        self.talk.begin()
        self._clients.append(Client(self._endpoint, self._server_key, req=req))
        return self._clients[-1]

    def _joins(self, count: int = 1) -> list[Join]:
        joins = self._entrants or [Join(f"check-{os.urandom(4).hex()}") for _ in range(2)]
        names, games = [join.name for join in joins], tuple(game.lower() for game in self.settings.games)
        return [
            replace(join, games=games, against=tuple(name for name in names if name != join.name), count=count)
            for join in joins
        ]

    def _enter(self, case: Case, joins: list[Join]) -> list[Visitor]:
        if self._refusal:
            raise Skip(self._refusal)
        listed = case.data.get("listed", EVERYTHING)
        party = [Visitor(self._client(), j, self.rng(case.name, n), self._log, listed) for n, j in enumerate(joins)]
        for visitor in party:
            try:
                self._let_in(visitor)
            except Refused as refused:
                self._refusal = "it does not let the checker's bots join"
                raise Failure(f"{refused}; if it wants credentials, give --entrant NAME:TOKEN twice") from None
        return party

    def _let_in(self, visitor: Visitor) -> None:
        """A name from an earlier case may stay taken until the server has noticed that its connection is closed."""
        deadline = time.monotonic() + self.settings.timeout
        while visitor.join.name in self._used_names and time.monotonic() < deadline:
            with suppress(Refused):
                return visitor.enter(self.settings.timeout)
            time.sleep(0.2)
        visitor.enter(self.settings.timeout)
        return self._used_names.add(visitor.join.name)

    def _serve(self, party: list[Visitor], done: Callable[[], object], awaited: str, extra: float = 0) -> None:
        seconds = self.settings.timeout + extra
        deadline = party[0].client.now() + seconds
        while not done():
            ready = readable([visitor.client for visitor in party], deadline - party[0].client.now())
            if any([visitor.serve() for visitor in party if visitor.client in ready]):  # noqa: C419 (all are served)
                deadline = party[0].client.now() + seconds
            elif party[0].client.now() >= deadline and not done():
                if len(party) > 1 and not any({"new_game", "genmove"} & set(visitor.heard) for visitor in party):
                    awaited = "a game; if its tables have more seats, give an --entrant for each"
                raise Failure(f"for {seconds:g} s the checker's bots waited for {awaited}")
            if len(self._log) > _MOST_COMMANDS:
                raise Failure(f"it sent more than {_MOST_COMMANDS:,} commands, and not {awaited}")

    def _play_to_the_end(self, party: list[Visitor]) -> None:
        self._serve(party, lambda: all(visitor.has_quit for visitor in party), "the next command of the game, or quit")
        if "game_over" not in party[0].listed:
            if not any("genmove" in visitor.heard for visitor in party):
                raise Failure("it sent quit to bots that had not played")
            return
        for visitor in party:
            if not len(visitor.results) == visitor.heard.count("receipt") == visitor.join.count:
                counts = f"{len(visitor.results)} game_over and {visitor.heard.count('receipt')} receipt"
                raise Failure(f"a bot that joined with count={visitor.join.count} was sent {counts} before quit")
            if visitor.results != party[0].results:
                raise Failure(f"it told one bot the places {visitor.results}, and another {party[0].results}")
        places, losers = party[0].results[-1], [visitor for visitor in party if visitor.has_forfeited]
        game = next((visitor.game for visitor in party if visitor not in losers), None)
        if sorted(visitor.seat for visitor in party) != list(range(1, len(places) + 1)):
            seats = listing([visitor.seat for visitor in party], "and")
            raise Failure(f"bots that joined against each other had the seats {seats}, of {len(places)}")
        if game and not losers and places != game.places():
            raise Failure(f"game_over gave the places {places}, not {game.places()}", board=game.showboard())
        if len(losers) == 1 and not places[losers[0].seat - 1] == max(places) > 1:
            raise Failure(f"seat {losers[0].seat} forfeited, but game_over gave the places {places}")

    def _req(self, case: Case) -> None:
        client = self._client(req=True)
        for message, expected in case.data["messages"]:
            self._log.append(f"# a REQ socket sends: {message!r}")
            client.send(message.encode())
            frame = client.receive(self.settings.timeout)
            if frame is None:
                raise Failure(f"no message came back for {quote(message)} within {self.settings.timeout:g} s")
            replies = [item for item in ReplyReader().feed_frame(frame) if isinstance(item, Reply)]
            if [f"{'=' if r.ok else '?'}{'' if r.id is None else r.id}" for r in replies] != expected:
                given = quote(frame.decode(errors="replace"))
                raise Failure(f"the one message back for {quote(message)} was {given}, not {expected or 'empty'}")

    def _own_board(self, _: Case) -> None:
        if not (games := [game for game in catalogue.GAMES if game in self._rules.offered()]):
            raise Skip("it offers none of the games")
        other, game = self.converse(self._client()), new_game(games[0])
        first_move = f"play {seat_name(game.to_move)} {game.legal_moves()[0]}"
        before = self.talk.tell(f"new_game {game.name}", first_move, "legal_moves")
        other.tell(f"new_game {game.name}")
        if self.talk.tell("legal_moves") != before:
            raise Failure("new_game on a second connection changed the board of the first")

    def _join(self, case: Case) -> None:
        party = self._enter(case, self._joins()[:1])
        self._serve(party, lambda: "list_commands" in party[0].heard, "list_commands", _PING)

    def _join_refused(self, case: Case) -> None:
        other = self.converse(self._client())
        for command in case.data["commands"]:
            self._log.append(command)
            if other.ask(command).ok:
                raise Failure(f"it accepts {quote(command, 100)}")
        other.tell("protocol_version")

    def _keep_alive(self, case: Case) -> None:
        party = self._enter(case, self._joins()[:1])
        self._serve(party, lambda: party[0].heard.count("list_commands") > 1, "a second list_commands", 2 * _PING)

    def _game(self, case: Case) -> None:
        self._play_to_the_end(self._enter(case, self._joins(case.data["count"])))

    def _forfeit(self, case: Case) -> None:
        def wrong_move(number: int, game: Game) -> str | None:
            if case.data["by"] == "resign":
                return "resign"
            earlier.extend(game.legal_moves())
            return next((move for move in earlier if not game.is_legal(move)), None)

        earlier: list[str] = []
        party = self._enter(case, self._joins())
        party[0].script = wrong_move
        self._play_to_the_end(party)
        if not party[0].has_forfeited:
            raise Skip("the game was over before the bot could forfeit")

    def _resume(self, case: Case) -> None:
        party = self._enter(case, self._joins())
        visitor, old = party[0], party[0].client
        visitor.script = lambda number, _: "" if number == case.data["at_decision"] else None
        self._serve(party, lambda: visitor.unanswered or visitor.has_quit, "the next command of the game")
        if not (visitor.unanswered and visitor.game):
            raise Skip("the game was over before the bot could resume")
        position, seat = visitor.game.position(), visitor.seat
        if case.data["old_connection"] == "closed":
            old.close()
        visitor.resume(self._client(), self.settings.timeout)

        def same_decision(_: int, game: Game) -> None:
            visitor.script = lambda number, game: None
            if (game.position(), visitor.seat) != (position, seat):
                raise Failure("after resume it asked for another decision than the open one", board=game.showboard())

        visitor.script = same_decision
        self._serve(party, lambda: "genmove" in visitor.heard, "the open genmove, after resume")
        self._play_to_the_end(party)
