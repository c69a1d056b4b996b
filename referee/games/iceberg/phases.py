"""The kinds of decision, as a position spells them."""

from typing import Final

START: Final = "start"
ACTION: Final = "action"
FACE: Final = "face"
DIE: Final = "die"
SINK: Final = "sink"
KEEP: Final = "keep"
OVER: Final = "over"
