"""One game under competition rules: clocks, dice, forfeits and the move limit.

Playing and verifying drive this same class. Its inputs are `forfeit`, `begin`, `move` and `abort`; each appends its own
event to `events`, then those that follow from it: drawn moves, the result and the seed. So between calls, once it has
begun, either the game is over or a seat that has not forfeited is to move.
"""

from typing import Final, final

from referee.games.chance import checked_weights
from referee.games.foreign import ForeignGame
from referee.games.game import CHANCE, Game, rank
from referee.match.dice import Dice
from referee.match.events import CpuTime, Entropy, Event, Forfeit, Move, Outcome, Reveal, Signed
from referee.match.rules import rules_class
from referee.match.starts import GIVEN, game_at
from referee.match.terms import Terms
from referee.wording import shorten

ENDINGS: Final = ("rules", "move-limit", "forfeit", "aborted")
FORFEIT_KINDS: Final = {
    **dict.fromkeys(("illegal", "timeout", "crash", "protocol", "resign", "declined"), 1),
    **dict.fromkeys(("absent", "cpu"), 2),
}
"""Each with the first format that has it."""
MAX_SENT: Final = 200
MAX_DETAIL: Final = 600
MAX_COMMENT: Final = 1000
COMMENT_BUDGET: Final = 200_000
"""Characters of comment that one seat may put in one record."""


@final
class Contest:
    """`seed` is None only for a game whose seed was lost, and which can only be aborted.

    `game` is at its start, and stands in for the rules that `terms` name.
    """

    def __init__(self, terms: Terms, seed: bytes | None, game: Game | None = None) -> None:
        self.terms, self.id = terms, terms.id
        self.seed = seed
        self.game = game_at(rules_class(terms), terms.options, terms.start) if game is None else game
        self.header = terms.header()
        self.events: list[Event] = [self.header]
        self.moves = 0
        self.forfeits: list[Forfeit] = []
        self.result: Outcome | None = None
        self.play: str | None = None
        """Only after `conclude`: a digest of the moves, which are not among its events."""
        self.left = [clock.total for clock in terms.clocks]
        """Each seat's remaining total, in microseconds."""
        self._given = terms.start["moves"].split() if terms.start else []
        self.max_moves = len(self._given) + terms.max_moves
        self._opening = len(self._given) + terms.opening
        self._move_limits = [clock.move for clock in terms.clocks]
        self.increments = [clock.increment for clock in terms.clocks]
        self._dice: Dice | None = None
        self._forfeited: dict[int, int] = {}
        """For each seat that has forfeited or shares a forfeit: how late."""
        self._comment_room = [COMMENT_BUDGET] * len(terms.seats)
        self._last_signed: dict[int, Move | Forfeit] = {}

    @property
    def begun(self) -> bool:
        return self._dice is not None

    def has_forfeited(self, seat: int) -> bool:
        return seat in self._forfeited

    def can_forfeit(self, seat: int) -> bool:
        return self.result is None and seat not in self._forfeited and not self.game.is_out(seat)

    def allowance(self, seat: int) -> int | None:
        """The most microseconds that the seat's next decision may take."""
        left, limit = self.left[seat - 1], self._move_limits[seat - 1]
        return limit if left is None else left if limit is None else min(left, limit)

    def last_signed(self, seat: int) -> Signed | None:
        event = self._last_signed.get(seat)
        return event["signed"] if event else None

    def begin(self, entropy: list[str], reveals: list[Reveal | None] | None = None) -> None:
        """Start play, with one string of hex digits a seat, and `reveals` if any seat signs.

        Raises `GameError` if the terms give a move that cannot be played.
        """
        assert self.seed is not None
        event: Entropy = {"type": "entropy", "values": entropy}
        if reveals is not None:
            event["reveals"] = reveals
        self.events.append(event)
        self._dice = Dice(self.seed, [self.terms.id, *entropy] if self.terms.dice == "fair" else [])
        if reveals and any(reveal and not reveal["signature"] for reveal in reveals):
            # Whoever kept that entropy back may have seen all the rest, and so had a choice of two games.
            self._end("forfeit")
            return
        for move in self._given:
            seat, spelled = self.game.to_move or CHANCE, self.game.play(move)
            self.events.append({"type": "draw", "seat": seat, "move": spelled, "stream": GIVEN})
            self.moves += 1
        self._advance()

    def move(self, move: str, micros: int, comment: str = "", signed: Signed | None = None) -> None:
        """Play for the seat to move, which took no more than its allowance. Raises as `Game.play` does."""
        seat = self.game.to_move
        assert seat
        event: Move = {"type": "move", "seat": seat, "move": self.game.play(move), "us": micros}
        if comment and (comment := comment[: min(MAX_COMMENT, self._comment_room[seat - 1])]):
            self._comment_room[seat - 1] -= len(comment)
            event["comment"] = comment
        if signed is not None:
            self._keep_signature(event, signed)
        self.events.append(event)
        self.moves += 1
        if (left := self.left[seat - 1]) is not None:
            self.left[seat - 1] = left - micros + self.increments[seat - 1]
        self._advance()

    def forfeit(self, seat: int, kind: str, detail: str, sent: str = "", signed: Signed | None = None) -> None:
        """Forfeit a seat that `can_forfeit`, and its team. Those that forfeit before `begin` are equally early."""
        assert FORFEIT_KINDS[kind] <= self.terms.format, "the record would not verify"
        detail, sent = shorten(detail, MAX_DETAIL), shorten(sent, MAX_SENT)
        event: Forfeit = {"type": "forfeit", "seat": seat, "kind": kind, "detail": detail, "sent": sent}
        if signed is not None:
            self._keep_signature(event, signed)
        self.events.append(event)
        self.forfeits.append(event)
        for member in self._seats():
            if self.game.team(member) == self.game.team(seat):
                self._forfeited[member] = len(self.forfeits) if self.begun else 0
        if self.begun:
            self._advance()

    def abort(self) -> None:
        """End an unfinished game without a result."""
        self._end("aborted")

    def conclude(self, outcome: Outcome, play: str) -> None:
        """Take the result of this game, which a process of our own has played without a forfeit, and has chained."""
        self.result, self.moves, self.play = outcome, outcome["moves"], play

    def note_cpu(self, times: list[CpuTime | None]) -> None:
        """Add each seat's CPU time to the result of a game with a `cpu_allowance`, before it is sealed."""
        assert self.result
        self.result["cpu"] = times

    def _keep_signature(self, event: Move | Forfeit, signed: Signed) -> None:
        """It takes the place of the seat's last, so a record grows by a fixed size for each seat."""
        if earlier := self._last_signed.get(event["seat"]):
            del earlier["signed"]
        event["signed"] = signed
        self._last_signed[event["seat"]] = event

    def _seats(self) -> range:
        return range(1, self.game.players + 1)

    def _advance(self) -> None:
        """Draw every decision that nobody is asked for, and end the game when it is over."""
        game = self.game
        if self._forfeited and len({game.team(seat) for seat in self._seats() if seat not in self._forfeited}) < 2:
            return self._end("forfeit")
        while (seat := game.to_move) is not None:
            if self.moves >= self.max_moves:
                return self._end("move-limit")
            if seat == CHANCE:
                stream = "chance"
            elif self.moves < self._opening:
                stream = "opening"
            elif self._forfeited and seat in self._forfeited:
                stream = "forfeit"
            else:
                return None
            assert self._dice
            legal = game.legal_moves()
            if seat == CHANCE and self.terms.weighted:
                move = game.play(legal[self._dice.draw_weighted(stream, checked_weights(game))])
            else:
                move = game.play(legal[self._dice.draw(stream, len(legal))])
            self.events.append({"type": "draw", "seat": seat, "move": move, "stream": stream})
            self.moves += 1
        return self._end("rules")

    def _end(self, ending: str) -> None:
        game, is_aborted = self.game, ending == "aborted"
        # A program that has failed is the usual reason to abort its game, so it is asked nothing more.
        scores = [0] * game.players if is_aborted and self.terms.program else list(game.scores())
        places = None if is_aborted else self._places()
        self.result = {"type": "result", "ending": ending, "places": places, "scores": scores, "moves": self.moves}
        self.events.append(self.result)
        self.events.append({"type": "seed", "seed": self.seed})
        if isinstance(game, ForeignGame):
            game.put_aside()

    def _places(self) -> list[int]:
        merits = [
            (0, self._forfeited[seat]) if seat in self._forfeited else (1, -place)
            for seat, place in enumerate(self.game.places(), 1)
        ]
        return rank(merits)
