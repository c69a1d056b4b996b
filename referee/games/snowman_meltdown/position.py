"""Writing the fields of a position, reading them, and refusing those that cannot occur."""

from typing import TYPE_CHECKING

from referee.games.bitboards import lowest
from referee.games.errors import BadPosition
from referee.games.fields import Fields, join_items, read_number
from referee.games.game import CHANCE
from referee.games.snowman_meltdown.board import (
    CELL_NAMES,
    CELLS,
    CLOCK_LIMIT,
    FULL_SIZE,
    SIDE,
    SNOWMAN_NAMES,
    SNOWMEN,
    STARTING_COINS,
    TILES,
    VALUES,
    snowman_on,
)
from referee.games.snowman_meltdown.moves import ANSWER, ATTACK, DEAL, FIELD, FIRST, OVER, PHASES
from referee.wording import quote

if TYPE_CHECKING:
    from referee.games.snowman_meltdown.rules import SnowmanMeltdown


def write(game: "SnowmanMeltdown") -> dict[str, str]:
    return {
        "tiles": _write_tiles(game.tiles),
        "snowmen": ",".join([_write_snowmen(snowmen) for snowmen in game.snowmen]),
        "coins": join_items(game.coins),
        "clocks": join_items(game.clocks),
        "fields": ",".join([CELL_NAMES[lowest(field)] if field else "-" for field in game.fields]),
        "out": join_items(game.out),
        "turn": str(game.turn or "-"),
        "phase": game.phase,
        "attack": _write_attack(game),
    }


def _write_tiles(tiles: list[str]) -> str:
    return "/".join(["".join(tiles[start : start + SIDE]) for start in range(0, len(tiles), SIDE)]) or "-"


def _write_snowmen(snowmen: tuple[int, ...]) -> str:
    return ".".join([SNOWMAN_NAMES[snowman] for snowman in sorted(snowmen)]) or "-"


def _write_attack(game: "SnowmanMeltdown") -> str:
    if game.phase == ANSWER:
        return f"{CELL_NAMES[game.attacked_cell]}.{game.held_seat()}.{game.held_size}"
    return CELL_NAMES[game.attacked_cell] if game.phase == ATTACK else "-"


def read(game: "SnowmanMeltdown", fields: Fields) -> None:
    players = game.players
    game.tiles = _read_tiles(fields.text("tiles"))
    for seat, text in enumerate(fields.items("snowmen", players), 1):
        game.set_snowmen(seat, _read_snowmen(text, seat))
    game.coins = fields.numbers("coins", players, 0, STARTING_COINS * players)
    game.clocks = fields.numbers("clocks", players, 0, CLOCK_LIMIT)
    for seat, text in enumerate(fields.items("fields", players), 1):
        game.set_field(seat, 0 if text == "-" else 1 << _read_cell(text, "fields"))
    game.out = tuple(read_number(text, "each of out", 1, players) for text in fields.items("out"))
    game.phase = fields.choice("phase", PHASES)
    _read_turn(game, fields)
    _read_attack(game, fields.text("attack"))

    if (game.phase == DEAL) != (len(game.tiles) < len(TILES)):
        raise BadPosition(f"phase cannot be {game.phase} with {len(game.tiles)} of the {len(TILES)} tiles dealt")
    if game.phase in (DEAL, FIRST):
        _check_untouched(game)
        return
    _check_seats(game)
    _check_coins(game)
    if game.phase != OVER:
        _check_turn(game)
    if game.phase in (ATTACK, ANSWER):
        _check_attack(game)


def _read_cell(text: str, what: str) -> int:
    if text not in CELLS:
        raise BadPosition(f"{quote(text)} in {what} is not a cell from a1 to d4")
    return CELLS[text]


def _read_tiles(text: str) -> list[str]:
    letters = "" if text == "-" else text.replace("/", "")
    tiles = [letters[start : start + 2] for start in range(0, len(letters), 2)]
    for cell, tile in enumerate(tiles):
        if tile not in TILES:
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


def _check_untouched(game: "SnowmanMeltdown") -> None:
    """Before the first turn, the tiles decide everything else."""
    for seat, suit in enumerate(game.suits, 1):
        dealt = tuple(snowman_on(cell, FULL_SIZE) for cell, tile in enumerate(game.tiles) if tile[0] == suit)
        if tuple(sorted(game.snowmen[seat - 1])) != dealt:
            raise BadPosition(f"before the first turn, the tiles give seat {seat} the snowmen {_write_snowmen(dealt)}")
    if any(coins != STARTING_COINS for coins in game.coins):
        raise BadPosition(f"before the first turn, each seat has {STARTING_COINS} coins")
    if any(game.clocks) or game.shielded or game.out:
        raise BadPosition("before the first turn, no clock has run, there is no force field and nobody is out")


def _check_seats(game: "SnowmanMeltdown") -> None:
    if len(set(game.out)) != len(game.out):
        raise BadPosition("out lists a seat twice")
    for seat, snowmen in enumerate(game.snowmen, 1):
        if snowmen and seat in game.out:
            raise BadPosition(f"seat {seat} is listed as out, but has a snowman")
        if not snowmen and seat not in game.out:
            raise BadPosition(f"seat {seat} has no snowman, but is not listed as out")
        if not snowmen and game.clocks[seat - 1]:
            raise BadPosition(f"seat {seat} is out, so its clock must be 0")
        if game.fields[seat - 1] & ~game.occupied[seat - 1]:
            raise BadPosition(f"seat {seat} has no snowman under its force field")
    left = game.players - len(game.out)
    if left == 0 or (left == 1) != (game.phase == OVER):
        raise BadPosition(f"phase cannot be {game.phase} with {left} left in: the game is over when one seat is left")


def _check_coins(game: "SnowmanMeltdown") -> None:
    # Coins change hands or leave the game, and each field that stands has cost one.
    total = sum(game.coins) + sum(field != 0 for field in game.fields)
    if total > STARTING_COINS * game.players:
        raise BadPosition(f"coins and force fields add up to {total}, but the game has {STARTING_COINS} coins a seat")


def _check_turn(game: "SnowmanMeltdown") -> None:
    seat = game.turn
    if seat in game.out:
        raise BadPosition(f"it cannot be the turn of seat {seat}, which is out")
    if game.fields[seat - 1]:
        raise BadPosition(f"seat {seat} cannot have a force field during its own turn")
    if game.phase == FIELD and not game.coins[seat - 1]:
        raise BadPosition(f"seat {seat} has no coin, so it is not asked about a force field")


def _check_attack(game: "SnowmanMeltdown") -> None:
    seat, cell = game.turn, game.attacked_cell
    name = CELL_NAMES[cell]
    if not game.occupied[seat - 1] >> cell & 1:
        raise BadPosition(f"seat {seat} has no snowman on {name} to attack with")
    if not game.targets():
        raise BadPosition(f"no other seat has a snowman on {name} to be attacked")
    if game.shielded >> cell & 1:
        raise BadPosition(f"seat {seat} cannot have landed on {name}, under a force field")
    if game.clocks[seat - 1]:
        raise BadPosition(f"seat {seat} has just landed on another seat's snowman, so its clock must be 0")
    if game.phase == ANSWER:
        owner = game.held_seat()
        if owner == seat:
            raise BadPosition(f"seat {seat} cannot hold up its own snowman")
        if (owner, game.held_size) not in game.targets():
            raise BadPosition(f"seat {owner} has no snowman of size {game.held_size} on {name} to be held up")
