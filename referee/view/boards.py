"""A position as SVG: the game's own drawing, or else its text board, above a card for each seat."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from typing import Final

import structlog

from referee.games import Game
from referee.games import drawing as d
from referee.wording import printable, shorten

_CARD_WIDTH: Final = 296
_GAP: Final = 8
_MOST_LINES: Final = 200
_NAME_ROOM: Final = 14
"""Characters of middling width that fit on a card."""

_DARK_THEME: Final = "".join(
    f'.board [{paint}="{light}"]{{{paint}:{dark}}}' for light, dark in d.THEME.values() for paint in ("fill", "stroke")
)
_STYLE: Final = f"<style>.board text{{white-space:pre}}@media (prefers-color-scheme:dark){{{_DARK_THEME}}}</style>"

_reported: set[tuple[str, str]] = set()


@dataclass(frozen=True)
class Board:
    parts: list[str]
    """The SVG, in pieces that mostly recur from one move to the next."""
    key: str

    @property
    def svg(self) -> str:
        return "".join(self.parts)


def _report(game: Game, hook: str, error: Exception) -> None:
    if (game.name, hook) not in _reported:
        _reported.add((game.name, hook))
        structlog.get_logger().warning(f"{hook} failed, so plain text is shown", game=game.name, error=repr(error))


def move_words(game: Game, move: str) -> str:
    """What a legal move that is about to be played does. Empty if the game does not say."""
    try:
        return printable(shorten(game.describe_move(move), 300))
    except Exception as error:
        _report(game, "describe_move", error)
        return ""


def draw_board(game: Game, seats: Sequence[str], before: Game | None = None, move: str | None = None) -> Board:
    """`move` led from `before` to `game`."""
    try:
        if (picture := game.draw_board(before, move)) is not None:
            return _compose(game, seats, picture)
    except Exception as error:
        _report(game, "draw_board", error)
    return _compose(game, seats, _text_picture(game.showboard()))


def _text_picture(board: str) -> d.Picture:
    lines = [printable(line.expandtabs()) for line in board.split("\n")[:_MOST_LINES]]
    size = min(28, (d.WIDTH - 32) / (0.61 * max(1, *map(len, lines))), (d.MAX_HEIGHT - 40) / (1.25 * len(lines)))
    height = round(32 + 1.25 * size * len(lines))
    rows = [d.text(16, 16 + 1.25 * size * (row + 0.5), line, size, align="start") for row, line in enumerate(lines)]
    ground = d.rectangle(0, 0, d.WIDTH, height, 14, fill="panel")
    return d.Picture(height, [ground, d.Shape("g", {"font-family": "monospace"}, rows)])


def _compose(game: Game, seats: Sequence[str], picture: d.Picture) -> Board:
    if not 0 < picture.height <= d.MAX_HEIGHT or len(picture.hands) not in (0, game.players):
        raise ValueError(f"a picture is at most {d.MAX_HEIGHT:,} high, and has no hands or one for each seat")
    tall, top = 72 if picture.hands else 42, round(picture.height) + _GAP
    parts = [_opening(game.name, top + (game.players + 1) // 2 * (tall + _GAP) - _GAP)]
    parts += map(d.markup, picture.shapes)
    for seat, (name, score) in enumerate(zip(seats, game.scores(), strict=True), 1):
        row, column = divmod(seat - 1, 2)
        x, y = column * (_CARD_WIDTH + _GAP), top + row * (tall + _GAP)
        out = game.to_move is not None and game.is_out(seat)
        parts += [_card(x, y, tall, seat, name, game.to_move == seat, out), _score(x, y, score, out)]
        if picture.hands:
            parts.append(_hand(x, y, picture.hands[seat - 1]))
    return Board([*parts, "</svg>"], printable(shorten(picture.key, 2000)))


@lru_cache(maxsize=64)
def _opening(name: str, height: int) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="board" role="img" aria-label="{escape(name)} board" '
        f'viewBox="0 0 {d.WIDTH} {height}" font-family="system-ui,sans-serif" stroke-linejoin="round">{_STYLE}'
    )


def _fit(name: str, room: float) -> str:
    for index, letter in enumerate(name):
        wide = letter in "mwMW@" or unicodedata.east_asian_width(letter) in "WF"
        room -= 1.7 if wide else 0.55 if letter in "fijlrt.,-()" else 1.15 if letter.isupper() else 1
        if room < 0:
            return f"{name[: index - 1]}\N{HORIZONTAL ELLIPSIS}"
    return name


@lru_cache(maxsize=1024)
def _card(x: int, y: int, tall: int, seat: int, name: str, to_move: bool, out: bool) -> str:
    shapes = [
        d.rectangle(
            1.5, 1.5, _CARD_WIDTH - 3, tall - 3, 10, fill="panel", stroke="ink" if to_move else "panel", line=3
        ),
        d.token(seat, 23, 21, 13),
        d.text(43, 21, _fit(printable(name), _NAME_ROOM - 3 * out), 18, align="start", bold=True),
    ]
    return d.markup(d.group(shapes, x, y))


@lru_cache(maxsize=4096)
def _score(x: int, y: int, score: int, out: bool) -> str:
    words = f"out \N{MIDDLE DOT} {score}" if out else score
    return d.markup(d.text(x + _CARD_WIDTH - 11, y + 21, words, 16 if out else 22, align="end", bold=not out))


@lru_cache(maxsize=1024)
def _hand(x: int, y: int, hand: d.Shape) -> str:
    return d.markup(d.group([hand], x + 10, y + 37))
