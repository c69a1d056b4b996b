"""The rules engines. The names below are public; docs/python.md describes them."""

from referee.games.errors import BadOption, BadPosition, GameError, IllegalMove, UnknownGame, UnreadableMove
from referee.games.fields import Fields
from referee.games.game import CHANCE, Game
from referee.games.options import Options
from referee.games.registry import game_names, load_position, new_game

__all__ = [
    "CHANCE",
    "BadOption",
    "BadPosition",
    "Fields",
    "Game",
    "GameError",
    "IllegalMove",
    "Options",
    "UnknownGame",
    "UnreadableMove",
    "game_names",
    "load_position",
    "new_game",
]
