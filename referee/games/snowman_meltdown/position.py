"""Writing and reading the fields of a position. `consistency` then judges whether they fit together."""

from typing import TYPE_CHECKING

from referee.games.bitboards import lowest
from referee.games.errors import BadPosition
from referee.games.fields import Fields, join_items, read_number
from referee.games.game import CHANCE
from referee.games.snowman_meltdown import consistency
from referee.games.snowman_meltdown.board import (
    CELL_NAMES,
    CELLS,
    CLOCK_LIMIT,
    FULL_SIZE,
    SIDE,
    SNOWMEN,
    STARTING_COINS,
    TILES_BY_NAME,
    VALUES,
    spell_snowmen,
)
from referee.games.snowman_meltdown.moves import ANSWER, ATTACK, DEAL, FIRST, OVER, PHASES
from referee.wording import quote

if TYPE_CHECKING:
    from referee.games.snowman_meltdown.rules import SnowmanMeltdown


def write(game: "SnowmanMeltdown") -> dict[str, str]:
    return {
        "tiles": _write_tiles([tile.name for tile in game.tiles]),
        "snowmen": ",".join([spell_snowmen(seat.listed()) for seat in game.seats]),
        "coins": join_items([seat.coins for seat in game.seats]),
        "clocks": join_items([seat.clock for seat in game.seats]),
        "fields": ",".join([CELL_NAMES[lowest(seat.field)] if seat.field else "-" for seat in game.seats]),
        "out": join_items(game.out),
        "turn": str(game.turn or "-"),
        "phase": game.phase,
        "attack": _write_attack(game),
    }


def _write_tiles(tiles: list[str]) -> str:
    return "/".join(["".join(tiles[start : start + SIDE]) for start in range(0, len(tiles), SIDE)]) or "-"


def _write_attack(game: "SnowmanMeltdown") -> str:
    if game.phase == ANSWER:
        return f"{CELL_NAMES[game.attacked_cell]}.{game.to_move}.{game.held_size}"
    return CELL_NAMES[game.attacked_cell] if game.phase == ATTACK else "-"


def read(game: "SnowmanMeltdown", fields: Fields) -> None:
    players, seats = game.players, game.seats
    for name in _read_tiles(fields.text("tiles")):
        game.lay(TILES_BY_NAME[name])
    for seat, text in zip(seats, fields.items("snowmen", players), strict=True):
        for snowman in _read_snowmen(text, seat.number):
            seat.add(snowman)
    for seat, coins in zip(seats, fields.numbers("coins", players, 0, STARTING_COINS * players), strict=True):
        seat.coins = coins
    for seat, clock in zip(seats, fields.numbers("clocks", players, 0, CLOCK_LIMIT), strict=True):
        seat.clock = clock
    for seat, text in zip(seats, fields.items("fields", players), strict=True):
        seat.field = 0 if text == "-" else 1 << _read_cell(text, "fields")
    game.out = tuple([read_number(text, "each of out", 1, players) for text in fields.items("out")])
    for number in game.out:
        seats[number - 1].is_out = True
    game.phase = fields.choice("phase", PHASES)
    _read_turn(game, fields)
    _read_attack(game, fields.text("attack"))
    consistency.check(game)


def _read_cell(text: str, what: str) -> int:
    if text not in CELLS:
        raise BadPosition(f"{quote(text)} in {what} is not a cell from a1 to d4")
    return CELLS[text]


def _read_tiles(text: str) -> list[str]:
    letters = "" if text == "-" else text.replace("/", "")
    tiles = [letters[start : start + 2] for start in range(0, len(letters), 2)]
    for cell, tile in enumerate(tiles):
        if tile not in TILES_BY_NAME:
            raise BadPosition(f"{quote(tile)} is no tile: a tile is s, m, c or a, then 0, 1, 2 or 5")
        if tile in tiles[:cell]:
            raise BadPosition(f"tile {tile} is on the board twice")
    if text != _write_tiles(tiles):
        raise BadPosition(f"tiles must have a / between ranks of {SIDE} tiles, as in {_write_tiles(tiles)}")
    return tiles


def _read_snowmen(text: str, seat: int) -> list[int]:
    names = [] if text == "-" else text.split(".")
    for name in names:
        if name not in SNOWMEN:
            raise BadPosition(f"{quote(name)} is not a snowman: write a size from 1 to 3 and a cell, as in 3a1")
    if len(names) > len(VALUES):
        raise BadPosition(f"seat {seat} has {len(names)} snowmen, but is dealt only {len(VALUES)}")
    return [SNOWMEN[name] for name in names]


def _read_turn(game: "SnowmanMeltdown", fields: Fields) -> None:
    if game.phase not in (DEAL, FIRST, OVER):
        game.to_move = game.turn = fields.number("turn", 1, game.players)
    elif fields.text("turn") != "-":
        raise BadPosition(f"turn must be - in phase {game.phase}, which is part of no seat's turn")
    else:
        game.to_move = None if game.phase == OVER else CHANCE


def _read_attack(game: "SnowmanMeltdown", text: str) -> None:
    if game.phase == ATTACK:
        game.attacked_cell = _read_cell(text, "attack")
    elif game.phase == ANSWER:
        parts = text.split(".")
        if len(parts) != 3:
            raise BadPosition(f"attack must be cell.seat.size in phase answer, as in c3.2.1, not {quote(text)}")
        game.attacked_cell = _read_cell(parts[0], "attack")
        game.to_move = read_number(parts[1], "the seat that is held up", 1, game.players)
        game.held_size = read_number(parts[2], "the size that is held up", 1, FULL_SIZE)
    elif text != "-":
        raise BadPosition(f"attack must be - in phase {game.phase}")
