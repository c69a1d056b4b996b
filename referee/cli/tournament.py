from referee.errors import RefereeError


def tournament() -> None:
    """Run a competition from a TOML file."""
    raise RefereeError("tournaments are not available yet")
