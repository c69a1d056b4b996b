"""What a user can choose about a check."""

from dataclasses import dataclass

from referee.errors import RefereeError

MAX_TIMEOUT = 3600
MAX_ROUNDS = 10_000


@dataclass(frozen=True)
class Settings:
    framing_only: bool = False
    cases: tuple[str, ...] = ()
    """Patterns for the names of the cases to run. With none, all are run."""
    games: tuple[str, ...] = ()
    seed: str = "0"
    timeout: float = 10.0
    rounds: int = 1
    """How many times over a rules engine goes through the differential play."""

    def __post_init__(self) -> None:
        if not 0.01 <= self.timeout <= MAX_TIMEOUT:
            raise RefereeError(f"the timeout must be from 0.01 to {MAX_TIMEOUT:,} seconds, not {self.timeout:g}")
        if not 1 <= self.rounds <= MAX_ROUNDS:
            raise RefereeError(f"the rounds must be from 1 to {MAX_ROUNDS:,}, not {self.rounds}")

    @property
    def start_timeout(self) -> float:
        """As long as a match allows by default, or longer."""
        return max(15.0, self.timeout)


DEFAULTS = Settings()
