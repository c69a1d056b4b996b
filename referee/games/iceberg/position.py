"""Writing and reading the fields of a position. `consistency` then judges whether they fit together."""

import re
from typing import TYPE_CHECKING, Final

from referee.games.bitboards import bits
from referee.games.errors import BadPosition
from referee.games.fields import Fields, join_items, read_number
from referee.games.game import CHANCE
from referee.games.iceberg import consistency, phases
from referee.games.iceberg.board import ALL_FACES, COINS, FACES, VALUES, Board
from referee.games.iceberg.geometry import CENTRE, NAMES, ROWS, SQUARES, TILE_NAMES
from referee.wording import quote

if TYPE_CHECKING:
    from referee.games.iceberg.game import Iceberg

_PHASES: Final = [
    phases.START,
    phases.ACTION,
    phases.FACE,
    phases.DIE,
    *(f"{phases.SINK}-{value}" for value in range(VALUES)),
    phases.KEEP,
    phases.OVER,
]
_MARK: Final = "[x.?]|[acms][0-5]"


def sunk_faces(board: Board) -> list[str]:
    """The faces that were seen and have left the board."""
    sunk = ALL_FACES ^ board.unseen
    for tile in bits(board.face_up()):
        sunk ^= 1 << board.faces[tile]
    return [FACES[face] for face in bits(sunk)]


def write(game: "Iceberg") -> dict[str, str]:
    board = game.board
    marks = {tile: FACES[board.faces[tile]] for tile in bits(board.face_up())}
    if game.phase == phases.FACE:
        marks[game.flipped] = "?"
    rows = ["".join([marks.get(tile, "x") if board.tiles >> tile & 1 else "." for tile in row]) for row in ROWS]
    out = [[str(seat) for seat, order in enumerate(game.out, 1) if order == n + 1] for n in range(max(game.out))]
    return {
        "tiles": "/".join(rows),
        "sunk": join_items(sunk_faces(board)),
        "coins": ",".join(["+".join([NAMES[space] for space in coins.members()]) or "-" for coins in board.coins]),
        "hands": join_items(game.hands),
        "out": join_items(["+".join(seats) for seats in out]),
        "turn": "-" if game.phase == phases.OVER else str(game.turn),
        "phase": f"{phases.SINK}-{game.rolled}" if game.phase == phases.SINK else game.phase,
    }


def read(game: "Iceberg", fields: Fields) -> None:
    _read_decision(game, fields)
    _read_tiles(game, fields.text("tiles"))
    for name in fields.items("sunk"):
        game.board.unseen ^= 1 << _unseen_face(game.board, name)
    for seat, names in enumerate(fields.items("coins", game.players), 1):
        for name in [] if names == "-" else names.split("+"):
            game.board.put(seat, _vacant_space(game.board, name))
    game.hands = fields.numbers("hands", game.players, 0, COINS)
    for order, seats in enumerate(fields.items("out"), 1):
        for number in seats.split("+"):
            seat = read_number(number, "each seat of out", 1, game.players)
            if game.is_out(seat):
                raise BadPosition(f"out lists seat {seat} twice")
            game.out[seat - 1] = order
    consistency.check(game)


def _read_decision(game: "Iceberg", fields: Fields) -> None:
    game.phase, _, rolled = fields.choice("phase", _PHASES).partition("-")
    game.rolled = int(rolled or 0)
    if game.phase == phases.OVER:
        if fields.text("turn") != "-":
            raise BadPosition("it is nobody's turn in a finished game: write turn:-")
        game.to_move = None
    else:
        game.turn = fields.number("turn", 1, game.players)
        game.to_move = CHANCE if game.phase in (phases.FACE, phases.DIE) else game.turn


def _read_tiles(game: "Iceberg", text: str) -> None:
    rows = text.split("/")
    if len(rows) != len(ROWS):
        raise BadPosition(f"tiles must have 5 rows with / between them, not {len(rows)}")
    if text.count("?") != (1 if game.phase == phases.FACE else 0):
        raise BadPosition("one tile is marked ? in the face phase, and none in any other")
    for tiles, row in zip(ROWS, rows, strict=True):
        if not re.fullmatch(f"(?:{_MARK}){{5}}", row):
            raise BadPosition(f"a row of tiles has 5 marks, each x, ., ? or a face such as m4, not {quote(row)}")
        for tile, mark in zip(tiles, re.findall(_MARK, row), strict=True):
            if tile == CENTRE:
                if mark != ".":
                    raise BadPosition(f"the centre, {TILE_NAMES[CENTRE]}, is always water")
            elif mark == ".":
                game.board.sink(tile)
            elif mark == "?":
                game.flipped = tile
            elif mark != "x":
                game.board.turn_up(tile, _unseen_face(game.board, mark))


def _unseen_face(board: Board, name: str) -> int:
    if name not in FACES:
        raise BadPosition(f"{quote(name)} is not a face: write s, m, c or a and a value from 0 to 5")
    face = FACES.index(name)
    if not board.unseen >> face & 1:
        raise BadPosition(f"the face {name} appears twice")
    return face


def _vacant_space(board: Board, name: str) -> int:
    if name not in SQUARES:
        raise BadPosition(f"a coin is on {quote(name)}, which is not a square from a1 to j10")
    if board.is_water(SQUARES[name]):
        raise BadPosition(f"a coin is on {name}, which is water")
    space = board.space_at(SQUARES[name])
    if NAMES[space] != name:
        raise BadPosition(f"a coin is on {name}, but that face-up tile is a single space named {NAMES[space]}")
    if space not in board.vacant:
        raise BadPosition(f"two coins are on {name}")
    return space
