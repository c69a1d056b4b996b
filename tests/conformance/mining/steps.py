"""The words in which a rule is recognised: a position together with the way to it."""

from dataclasses import dataclass, field
from functools import cached_property

from conformance.comparison import refusal
from conformance.lines import Ply
from referee.games import load_position, new_game
from referee.games.game import seat_name


class Step:
    """The position after `ply` was played in `before`."""

    def __init__(self, game, before=None, ply=None):
        self.game, self.before, self.ply = game, before, ply
        self.seat, self.move = ply or ("", "")
        self.mover = seat_name(game.to_move)
        self.depth = before.depth + 1 if before else 0

    @classmethod
    def at_end(cls, setup, line):
        step = cls(new_game(setup))
        for ply in line:
            step = step.after(ply.move)
        return step

    def after(self, move):
        game = self.game.copy()
        return Step(game, self, Ply(self.mover, game.play(move)))

    def history(self):
        """This step, then those before it."""
        step = self
        while step.before:
            yield step
            step = step.before

    def line(self):
        return [step.ply for step in self.history()][::-1]

    @cached_property
    def fields(self):
        return self.game.write_fields()

    @property
    def phase(self):
        return self.fields["phase"]

    @property
    def legal(self):
        return self.game.legal_moves()

    @property
    def over(self):
        return self.game.to_move is None

    def option(self, key):
        return self.game.options[key]

    def items(self, name):
        return [] if self.fields[name] == "-" else self.fields[name].split(",")

    def of(self, name, seat):
        """One seat's item of a field."""
        return self.fields[name].split(",")[int(seat) - 1]

    def score(self, seat):
        return self.game.scores()[int(seat) - 1]

    def place(self, seat):
        return self.game.places()[int(seat) - 1]

    @property
    def seats(self):
        return [str(seat) for seat in range(1, self.game.players + 1)]

    def code(self, move):
        """Why the move is refused, or None."""
        return getattr(refusal(self.game, Ply("1" if self.over else self.mover, move)), "code", None)

    def with_option(self, key, value):
        """The same position under other rules."""
        return load_position(self.game.position().replace(f"{key}={self.option(key)}", f"{key}={value}"))


@dataclass
class Rule:
    """`shown_by(step)` recognises a position. With `code`, `witness(step, move)` picks a move refused by that code."""

    name: str
    heading: str
    text: str
    shown_by: object = field(default=lambda step: True)
    code: str | None = None
    witness: object = field(default=lambda step, move: True)
    setup: str | None = None
    lead_in: int = 0
    """How many moves before the end the rule may first show."""


def allows(condition):
    """A position with a legal move that meets `condition(step, move)`."""
    return lambda step: any(condition(step, move) for move in step.legal)
