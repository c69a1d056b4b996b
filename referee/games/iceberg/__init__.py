"""Iceberg, by Kenneth Leyhe Sr. docs/games/iceberg.md has the rules."""

from referee.games.iceberg.game import Iceberg

__all__ = ["Iceberg"]
