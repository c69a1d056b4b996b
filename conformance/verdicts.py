"""How a case can end."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from conformance.catalogue import Case


class Skip(Exception):
    """The case does not apply to this program. The message says why."""


class Failure(Exception):
    """The program is wrong. The message says how, in one line."""

    def __init__(self, reason: str, *, board: str = "", rule: str = "", commands: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.board = board
        self.rule = rule
        """The rule that was broken, if that is not the case's own."""
        self.commands = list(commands)
        """What reproduces it, if that is not all that the case sent."""


class Broken(Failure):
    """The conversation cannot go on: the program hung, died, flooded or lost step."""


@dataclass
class Verdict:
    case: Case
    outcome: Literal["pass", "fail", "skipped"]
    reason: str = ""
    rule: str = ""
    board: str = ""
    commands: list[str] = field(default_factory=list)
    stderr: str = ""
    seconds: float = 0.0


def conforms(verdicts: Sequence[Verdict]) -> bool:
    """Nothing failed, and something was checked."""
    outcomes = {verdict.outcome for verdict in verdicts}
    return "pass" in outcomes and "fail" not in outcomes
