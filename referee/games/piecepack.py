"""What the drawings of the piecepack games share: the emblems of the suits, and the ground under a grid of tiles."""

from functools import cache
from typing import Final

from referee.games.drawing import WIDTH, Shape, circle, group, path, rectangle, text

SUIT_NAMES: Final = {"s": "Suns", "m": "Moons", "c": "Crowns", "a": "Arms"}
_INK: Final = "#3d566e"


@cache
def emblem(suit: str, fill: str = _INK) -> Shape:
    """About 24 units across, around the origin."""
    if suit == "s":
        rays = [group([path("M-2.4 -8L0 -13L2.4 -8Z")], turn=turn) for turn in range(0, 360, 45)]
        return group([circle(0, 0, 6.2), *rays], fill=fill)
    outlines = {
        "m": "M4 -11A11.5 11.5 0 1 0 11 5A9.5 9.5 0 0 1 4 -11Z",
        "c": "M-10 9L-12 -7L-5 -1L0 -11L5 -1L12 -7L10 9Z",
        "a": "M0 -12Q5 -8 10 -9V1Q10 8 0 12Q-10 8 -10 1V-9Q-5 -8 0 -12Z",
    }
    return path(outlines[suit], fill=fill)


@cache
def sea(files: str, margin: int) -> Shape:
    """A square of water, with the letters and numbers of a square grid in its margin."""
    shapes = [rectangle(0, 0, WIDTH, WIDTH, 14, fill="water")]
    for index, file in enumerate(files):
        along = margin + (index + 0.5) * (WIDTH - 2 * margin) / len(files)
        shapes += [text(along, WIDTH - 16, file, 17, fill="ice"), text(16, WIDTH - along, index + 1, 17, fill="ice")]
    return group(shapes)
