"""What holds in every position that play can reach. No search is made for a game that leads to it."""

from typing import TYPE_CHECKING

from referee.games.bitboards import bits, lowest
from referee.games.errors import BadPosition
from referee.games.iceberg import phases
from referee.games.iceberg.board import ALL_FACES, COINS, FACES, Board
from referee.games.iceberg.geometry import ALL_TILES, QUARTERS, TILE_NAMES, groups, largest_groups, shore
from referee.wording import counted, listing

if TYPE_CHECKING:
    from referee.games.iceberg.game import Iceberg


def check(game: "Iceberg") -> None:
    """Raise `BadPosition` unless the fields that were read into `game` fit together."""
    _check_tiles(game.board)
    _check_coins(game)
    _check_start(game)
    _check_groups(game)
    _check_decision(game)
    _check_seats(game)
    _check_end(game)


def _check_tiles(board: Board) -> None:
    gone = len(bits(ALL_TILES ^ board.tiles))
    sunk = len(FACES) - len(bits(board.unseen)) - len(bits(board.face_up()))
    if sunk > gone:
        raise BadPosition(f"sunk lists {counted(sunk, 'face')}, but the board lacks {counted(gone, 'tile')}")
    if gone and not sunk:
        raise BadPosition("the first tile to go is face up, so sunk must list at least one face")
    # Water never recedes, so a tile still has the water that let it be flipped.
    if inland := board.face_up() & ~shore(board.tiles):
        raise BadPosition(f"{TILE_NAMES[lowest(inland)]} is face up, but has no water along a side")


def _check_coins(game: "Iceberg") -> None:
    nothing_flipped = game.board.unseen == ALL_FACES and game.phase != phases.FACE
    for seat, coins in enumerate(game.scores(), 1):
        if coins > COINS:
            raise BadPosition(f"seat {seat} has {coins} coins in hand and on the board, but a seat owns {COINS}")
        if coins < COINS and nothing_flipped:
            raise BadPosition(f"seat {seat} has {counted(coins, 'coin')}, but none is lost before the first flip")


def _check_start(game: "Iceberg") -> None:
    if game.phase != phases.START:
        if COINS in game.hands:
            raise BadPosition(f"seat {game.hands.index(COINS) + 1} has played no coin, so the phase must be start")
        return
    if game.board.unseen != ALL_FACES:
        raise BadPosition("no tile is flipped or sunk in the start phase")
    for seat, coins in enumerate(game.board.coins, 1):
        if seat >= game.turn and coins:
            raise BadPosition(f"seat {seat} has a coin on the board before its first turn")
        if seat < game.turn and (coins.count() != 1 or not coins.within(game.starts)):
            raise BadPosition(f"after its first turn, seat {seat} must have one coin, on a start square")


def _check_groups(game: "Iceberg") -> None:
    tiles = game.board.tiles
    if game.phase != phases.KEEP:
        if len(groups(tiles)) > 1:
            raise BadPosition("the tiles are in separate groups, which happens only in the keep phase")
    elif len(largest_groups(tiles)) < 2:
        raise BadPosition("the keep phase needs a tie for the largest group of tiles")
    elif not any(_could_have_split(tiles, gap) for gap in bits(ALL_TILES ^ tiles)):
        raise BadPosition("the groups of tiles cannot have been split by sinking one tile")


def _could_have_split(tiles: int, gap: int) -> bool:
    before = tiles | 1 << gap
    return len(groups(before)) == 1 and bool(shore(before) >> gap & 1)


def _check_decision(game: "Iceberg") -> None:
    board = game.board
    if game.phase == phases.SINK and not board.tiles_showing(game.rolled):
        raise BadPosition(f"no face-up tile shows {game.rolled}, so there is none to sink")
    if game.phase == phases.FACE:
        if not shore(board.tiles) >> game.flipped & 1:
            raise BadPosition(f"{TILE_NAMES[game.flipped]} is being flipped, but has no water along a side")
        if any(square not in board.vacant for square in QUARTERS[game.flipped]):
            raise BadPosition(f"{TILE_NAMES[game.flipped]} is being flipped, so its coins must have been bumped off")


def _check_seats(game: "Iceberg") -> None:
    for seat, coins in enumerate(game.scores(), 1):
        if coins and game.is_out(seat):
            raise BadPosition(f"seat {seat} is out, but has {counted(coins, 'coin')}")
    if game.phase != phases.OVER and game.is_out(game.turn):
        raise BadPosition(f"it is the turn of seat {game.turn}, which is out")
    going = game.seats_going_out()
    if len(going) > _most_coins_lost_this_turn(game):
        who = f"seat {going[0]} has" if len(going) == 1 else f"seats {listing(going, 'and')} have"
        raise BadPosition(f"{who} no coin, which this turn cannot explain, so out must say so")


def _most_coins_lost_this_turn(game: "Iceberg") -> int:
    if game.phase == phases.KEEP:
        return 1
    if game.phase != phases.FACE:
        return 0
    # A bump drowns at most one coin on each line, and then leaves every space of that line full.
    board = game.board
    lines = [board.line(square, game.bump) for square in QUARTERS[game.flipped]]
    return sum(not any(space in board.vacant for space in line) for line in lines)


def _check_end(game: "Iceberg") -> None:
    if game.phase != phases.OVER:
        if game.has_ended():
            raise BadPosition(f"{_ending(game)}, so the phase must be over")
    elif not game.has_ended():
        raise BadPosition("the phase is over, but the game has not ended: seats are in and the ice is not settled")
    elif any(game.out) and game.out.count(0) + game.out.count(max(game.out)) < 2:
        raise BadPosition("the last seat cannot go out alone: the game ends when the others are out")


def _ending(game: "Iceberg") -> str:
    if game.out.count(0) <= 1:
        return "at most one seat is still in"
    return "the last tile holds coins of just one seat" if game.board.tiles else "no tile is left"
