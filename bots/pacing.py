"""Sharing a game's clock among its decisions.

The plan depends only on the clock at the start and the number of decisions made, so it is the same in every run.
What is really left can only shorten it, and does not while the bot keeps to the plan.
"""

from collections.abc import Callable
from typing import Final

NO_CLOCK: Final = 1.0
"""The budget of a decision that has no clock."""

_USABLE: Final = 0.7
_LAG: Final = 0.01
"""Seconds for the reply to reach the referee."""
_RESERVE: Final = 0.1
"""Seconds of a total that are never planned for, since a busy machine can hold up any reply."""
_FIRST_SHARE: Final = 1 / 80
_DECAY: Final = 1 - 1 / 64
"""Each share is this much of the one before, so that all of them add up to four fifths of the total."""
_STALLS: Final = 4
"""How many of the longest recent stall must still fit into a decision."""
_FORGET: Final = 0.98


class Pace:
    """One seat's plan for one game."""

    def __init__(self) -> None:
        self._start = 0.0
        self._decisions = 0

    def budget(self, seconds: float, seconds_left: float, increment: float) -> float:
        """The seconds to spend on the next decision, given the three values of its `time_left_ms`."""
        first = not self._decisions
        if first:
            self._start = seconds_left
        plan = self._start * _FIRST_SHARE * _DECAY**self._decisions + _USABLE * increment
        self._decisions += 1
        budget = _USABLE * seconds - _LAG
        if increment or seconds != seconds_left or seconds_left != self._start:
            budget = min(budget, plan, (seconds_left - _RESERVE) / 4)
        elif first:
            # A total and a limit for each decision look alike, until the total has run down a little.
            budget = min(budget, seconds / 20)
        return max(budget, 0.0)


class Lookout:
    """Notices when a busy machine leaves this process waiting, and then calls time earlier."""

    def __init__(self) -> None:
        self._stall = 0.0

    def watch(self, elapsed: Callable[[], float], budget: float, seconds: float | None) -> Callable[[], bool]:
        """A test for whether one decision's time is up. Its caller does little work between two calls."""
        self._stall *= _FORGET
        last, limit = 0.0, float("inf") if seconds is None else seconds - _LAG

        def time_is_up() -> bool:
            nonlocal last
            now = elapsed()
            self._stall, last = max(self._stall, now - last), now
            return now > min(budget, limit - _STALLS * self._stall)

        return time_is_up
