"""Why a move is not legal: one check for each rule."""

from typing import TYPE_CHECKING

from mypy_extensions import i64

from referee.games.errors import IllegalMove
from referee.games.iceberg import notation, phases
from referee.games.iceberg.board import FACES, VALUES, Board
from referee.games.iceberg.geometry import (
    ADJACENT,
    NAMES,
    NAMES_ITS_TILE,
    TILE_NAMES,
    TILE_OF,
    first_tile,
    group_of,
    largest_groups,
    shore,
)
from referee.wording import counted, listing, quote

if TYPE_CHECKING:
    from referee.games.iceberg.game import Iceberg


def _answers(kind: i64, phase: str) -> bool:
    if phase == phases.ACTION:
        return kind in (notation.PLAY, notation.STEP, notation.FLIP, notation.ROLL)
    if phase == phases.DIE:
        return kind == notation.SHOW_DIE
    if phase == phases.FACE:
        return kind == notation.SHOW_FACE
    if phase == phases.SINK:
        return kind == notation.SINK_TILE
    return kind == (notation.PLAY if phase == phases.START else notation.KEEP_GROUP)


def question(game: "Iceberg") -> str:
    """What the pending decision asks, and of whom."""
    seat = f"seat {game.turn}"
    if game.phase == phases.START:
        return f"{seat} must play its first coin on a free start square"
    if game.phase == phases.ACTION:
        play = "play a coin, " if game.hands[game.turn - 1] else ""
        return f"{seat} must choose one action: {play}move a coin, flip a tile or roll"
    if game.phase == phases.FACE:
        return f"chance must give a face to {TILE_NAMES[game.flipped]}, which {seat} has flipped"
    if game.phase == phases.DIE:
        return f"chance must give the number that {seat} has rolled"
    if game.phase == phases.SINK:
        return f"{seat} must sink a tile that shows {game.rolled}"
    return f"{seat} must name which of the largest groups of tiles stays"


def check_move(game: "Iceberg", move: str) -> None:
    parts = notation.read_move(move)
    kind, first, second = parts.kind, parts.first, parts.second
    if not _answers(kind, game.phase):
        raise IllegalMove("wrong-decision", f"{quote(move)} does not answer this decision: {question(game)}")
    if kind == notation.ROLL:
        return
    if kind == notation.SHOW_DIE:
        if first == notation.NO_SUCH:
            raise IllegalMove("no-such-number", f"the die shows 0 to 5, not {quote(move.removeprefix('die:'))}")
    elif kind == notation.SHOW_FACE:
        _check_face(game.board, first, move)
    elif first == notation.NO_SUCH or second == notation.NO_SUCH:
        cell = move.rpartition(":")[2].lstrip("@").split("-")[0 if first == notation.NO_SUCH else 1]
        raise IllegalMove("off-board", f"{quote(cell)} is off the board, which runs from a1 to j10")
    elif kind == notation.STEP:
        _check_step(game.board, game.turn, first, second)
    elif kind == notation.PLAY:
        _check_play(game, first)
    elif kind == notation.FLIP:
        _check_flip(game.board, first)
    elif kind == notation.SINK_TILE:
        _check_sink(game.board, first, game.rolled)
    else:
        _check_keep(game.board, first)


def _named_space(board: Board, square: i64) -> i64:
    if board.is_water(square):
        raise IllegalMove("water", f"{NAMES[square]} is water")
    space = board.space_at(square)
    if space != square and not NAMES_ITS_TILE[square]:
        raise IllegalMove(
            "not-a-space", f"{NAMES[square]} is part of a face-up tile, which is a single space named {NAMES[space]}"
        )
    return space


def _named_tile(board: Board, square: i64) -> i64:
    if board.is_water(square):
        raise IllegalMove("water", f"{NAMES[square]} is water")
    tile = TILE_OF[square]
    if not NAMES_ITS_TILE[square]:
        raise IllegalMove(
            "not-a-tile", f"a tile is named by its south-west square: {TILE_NAMES[tile]}, not {NAMES[square]}"
        )
    return tile


def _check_vacant(board: Board, space: i64) -> None:
    if space not in board.vacant:
        raise IllegalMove("occupied", f"{NAMES[space]} holds a coin of seat {board.owner(space)}")


def _check_play(game: "Iceberg", square: i64) -> None:
    if not game.hands[game.turn - 1]:
        raise IllegalMove("hand-empty", f"seat {game.turn} has no coin in hand")
    space = _named_space(game.board, square)
    if game.phase == phases.START and space not in game.starts:
        free = listing([NAMES[start] for start in game.starts.within(game.board.vacant).members()])
        raise IllegalMove("not-a-start", f"a first coin goes on a free start square ({free}), not on {NAMES[space]}")
    _check_vacant(game.board, space)


def _check_step(board: Board, seat: i64, from_square: i64, to_square: i64) -> None:
    origin = _named_space(board, from_square)
    if origin in board.vacant:
        raise IllegalMove("no-coin", f"there is no coin on {NAMES[origin]}")
    if origin not in board.coins[seat - 1]:
        raise IllegalMove("not-your-coin", f"the coin on {NAMES[origin]} belongs to seat {board.owner(origin)}")
    target = _named_space(board, to_square)
    if target not in ADJACENT[origin]:
        raise IllegalMove(
            "not-adjacent", f"{NAMES[target]} is not next to {NAMES[origin]}: a coin moves across one shared edge"
        )
    _check_vacant(board, target)


def _check_flip(board: Board, square: i64) -> None:
    tile = _named_tile(board, square)
    if board.is_face_up(tile):
        raise IllegalMove("face-up", f"{TILE_NAMES[tile]} is already face up")
    if not shore(board.tiles) >> tile & 1:
        raise IllegalMove(
            "landlocked", f"{TILE_NAMES[tile]} has tiles on all four sides, and a flip needs water on one"
        )


def _check_face(board: Board, face: i64, move: str) -> None:
    if face == notation.NO_SUCH:
        raise IllegalMove(
            "no-such-face", f"a face is s, m, c or a and a value from 0 to 5, not {quote(move.removeprefix('tile:'))}"
        )
    if not board.unseen >> face & 1:
        raise IllegalMove("face-seen", f"the face {FACES[face]} has been turned up already")


def _check_sink(board: Board, square: i64, rolled: i64) -> None:
    tile = _named_tile(board, square)
    if not board.is_face_up(tile):
        raise IllegalMove("face-down", f"{TILE_NAMES[tile]} is face down, so it does not show the {rolled} rolled")
    value = board.faces[tile] % VALUES
    if value != rolled:
        raise IllegalMove("wrong-value", f"{TILE_NAMES[tile]} shows {value}, but the die shows {rolled}")


def _check_keep(board: Board, square: i64) -> None:
    tile = _named_tile(board, square)
    group: int = group_of(tile, board.tiles)
    size, most = group.bit_count(), largest_groups(board.tiles)[0].bit_count()
    if size < most:
        raise IllegalMove(
            "not-largest", f"the group of {TILE_NAMES[tile]} has {counted(size, 'tile')}, and the largest have {most}"
        )
    if tile != first_tile(group):
        raise IllegalMove(
            "not-first-tile",
            f"a group is named by its first tile: {TILE_NAMES[first_tile(group)]}, not {TILE_NAMES[tile]}",
        )
