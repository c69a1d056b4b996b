"""Moscow Ice, by Kendall Johns. docs/games/moscow-ice.md gives the rules."""

from referee.games.moscow_ice.game import MoscowIce

__all__ = ["MoscowIce"]
