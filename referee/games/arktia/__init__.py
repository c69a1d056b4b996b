"""Arktia, by Stefan Kögl. docs/games/arktia.md has the rules."""

from referee.games.arktia.game import Arktia

__all__ = ["Arktia"]
