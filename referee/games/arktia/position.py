"""The fields of a position, and their spelling. `consistency` judges whether they fit together."""

from referee.games.arktia.state import FULL_HAND, PHASES, State
from referee.games.arktia.towers import KINDS, NOBODY, TOWER_WRITTEN, colour_name
from referee.games.errors import BadPosition
from referee.games.fields import Fields, join_items, read_number
from referee.wording import quote


def write(state: State) -> dict[str, str]:
    board = state.board
    names = board.names
    pieces = [f"{tower.text}@{names[tile]}" for tile, tower in enumerate(state.towers) if tower.shape]
    return {
        "to_move": str(state.mover or "none"),
        "phase": state.phase,
        "pieces": ",".join(pieces) or "-",
        "water": ",".join(board.names_of(board.tiles ^ state.ice)) or "-",
        "hands": ",".join([hand or "-" for hand in state.hands[1:]]),
        "neutral_hands": ",".join([hand or "-" for hand in state.neutral_hands[1:]]),
        "captured": join_items(state.captured[1:]),
        "melted": join_items(state.melted[1:]),
        "out": join_items([seat for seat in state.seats() if state.out[seat]]),
    }


def read(state: State, fields: Fields) -> None:
    """Fill a state that is at its start."""
    players, tiles = state.players, len(state.towers)
    mover = fields.choice("to_move", [*map(str, state.seats()), "none"])
    state.mover = NOBODY if mover == "none" else int(mover)
    state.phase = fields.choice("phase", PHASES)
    for name in fields.items("water"):
        state.remove_tile(_free_tile(state, name))
    for item in fields.items("pieces"):
        _read_tower(state, item)
    state.hands[1:] = [_read_hand(hand, FULL_HAND, "hands") for hand in fields.items("hands", players)]
    state.neutral_hands[1:] = [
        _read_hand(hand, KINDS, "neutral_hands") for hand in fields.items("neutral_hands", players)
    ]
    if any(state.neutral_hands) and not state.neutrals:
        raise BadPosition("neutral_hands must be empty in a game without neutrals")
    state.captured[1:] = fields.numbers("captured", players, 0, tiles)
    state.melted[1:] = fields.numbers("melted", players, 0, tiles)
    for item in fields.items("out"):
        seat = read_number(item, "each of out", 1, players)
        if state.out[seat]:
            raise BadPosition(f"out lists seat {seat} twice")
        state.out[seat] = True


def _free_tile(state: State, name: str) -> int:
    tile = state.board.tile_named.get(name)
    if tile is None:
        raise BadPosition(f"{quote(name)} is not a tile of this board")
    if state.towers[tile].pieces or not state.ice >> tile & 1:
        raise BadPosition(f"{name} is listed twice in pieces and water")
    return tile


def _read_tower(state: State, item: str) -> None:
    text, at, name = item.partition("@")
    if not at or text not in TOWER_WRITTEN:
        raise BadPosition(
            f"{quote(item)} is no piece or tower on a cell: write g, d, t, dg, td, gt or tdg, "
            "with a seat or n after each letter, as in t1dn@c3"
        )
    tower = TOWER_WRITTEN[text]
    for colour in tower.colours:
        if colour not in state.colours():
            raise BadPosition(f"{quote(item)} has a piece of {colour_name(colour)}, which is not in this game")
    state.put(_free_tile(state, name), tower)


def _read_hand(text: str, full: str, field: str) -> str:
    if text == "-":
        return ""
    if not text or any(text.count(letter) > full.count(letter) for letter in text):
        raise BadPosition(f"each of {field} must be - or letters out of {full}, not {quote(text)}")
    return "".join([kind * text.count(kind) for kind in KINDS])
