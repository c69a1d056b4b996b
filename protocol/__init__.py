"""The line protocol and its transports. It knows no game. The names below are public; see docs/python.md."""

from protocol.kit import Turn, run_bot

__all__ = ["Turn", "run_bot"]
