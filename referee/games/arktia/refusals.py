"""Which rule a move breaks, in words for the player who made it."""

from typing import Final

from referee.games.arktia import rules
from referee.games.arktia.board import cell_name, cells_between, in_line
from referee.games.arktia.notation import KEEP, MELT, MOVE, PLACE, STOP, Move
from referee.games.arktia.state import (
    CHOOSE_GROUP,
    CHOOSE_MELT,
    LATER_TURN,
    PLACE_FIRST,
    PLACE_NEUTRAL,
    PLACE_SECOND,
    State,
)
from referee.games.arktia.towers import KIND_NAMES, SHAPE_NAMES, Lift, colour_name
from referee.games.errors import IllegalMove
from referee.wording import counted, listing

DUTIES: Final = {
    PLACE_NEUTRAL: "place a neutral piece",
    PLACE_FIRST: "place its first piece",
    PLACE_SECOND: "place its second piece",
    LATER_TURN: "place, move or stop",
    CHOOSE_GROUP: "name the tied group to keep",
    CHOOSE_MELT: "melt a tile",
}
_ACTIONS: Final = {
    PLACE_NEUTRAL: (PLACE,),
    PLACE_FIRST: (PLACE,),
    PLACE_SECOND: (PLACE,),
    LATER_TURN: (PLACE, MOVE, STOP),
    CHOOSE_GROUP: (KEEP,),
    CHOOSE_MELT: (MELT,),
}


def check(state: State, move: Move) -> None:
    """Raise `IllegalMove` unless the move is legal in this unfinished game."""
    action = move.action
    if action not in _ACTIONS[state.phase]:
        raise IllegalMove("wrong-decision", f"seat {state.mover} must now {DUTIES[state.phase]}")
    if action == PLACE:
        _check_placement(state, move.kind, move.tile)
    elif action == MOVE:
        lift = _check_lift(state, move.tile, move.count)
        _check_path(state, move.tile, move.target)
        _check_arrival(state, move.tile, move.target, lift)
    elif action == MELT:
        _check_melt(state, move.tile)
    elif action == KEEP:
        _check_keep(state, move.tile)


def _check_ice(state: State, tile: int) -> None:
    if not state.ice >> tile & 1:
        raise IllegalMove("tile-melted", f"{state.board.names[tile]} has melted")


def _check_empty(state: State, tile: int) -> None:
    _check_ice(state, tile)
    if shape := state.towers[tile].shape:
        raise IllegalMove("tile-occupied", f"{state.board.names[tile]} is not empty: it holds {SHAPE_NAMES[shape]}")


def _check_placement(state: State, kind: str, tile: int) -> None:
    seat = state.mover
    if kind not in rules.hand_in_use(state):
        neutral = "neutral " if state.phase == PLACE_NEUTRAL else ""
        raise IllegalMove("not-in-hand", f"seat {seat} has no {neutral}{KIND_NAMES[kind]} left to place")
    _check_empty(state, tile)
    if not rules.placement_tiles(state) >> tile & 1:
        needed = f"tile with a piece of seat {seat}" if state.present[seat] else "occupied tile"
        raise IllegalMove("not-touching", f"{state.board.names[tile]} touches no {needed}")


def _check_lift(state: State, tile: int, count: int) -> Lift:
    _check_ice(state, tile)
    name, tower = state.board.names[tile], state.towers[tile]
    if not tower.pieces:
        raise IllegalMove("tile-empty", f"{name} has no piece to move")
    if tower.controller != state.mover:
        owner = colour_name(tower.controller)
        raise IllegalMove("not-your-tile", f"the top piece on {name} belongs to {owner}, not to seat {state.mover}")
    if count > len(tower.pieces):
        raise IllegalMove("too-few-pieces", f"{name} holds {counted(len(tower.pieces), 'piece')}, not {count}")
    lift = tower.lifts[count - 1]
    if rules.is_blocked(state, lift):
        raise IllegalMove("globus-enclosed", f"the Globus on {name} is enclosed, so only the Torus may leave")
    return lift


def _check_path(state: State, tile: int, target: int) -> None:
    if state.reach[tile] >> target & 1:
        return
    _check_ice(state, target)
    board = state.board
    start, end = board.names[tile], board.names[target]
    if tile == target:
        raise IllegalMove("not-straight", f"a move from {start} must end on another tile")
    if not in_line(board.cells[tile], board.cells[target]):
        raise IllegalMove("not-straight", f"no straight line leads from {start} to {end}")
    ice = board.names_of(state.ice)
    passed = [cell_name(cell) for cell in cells_between(board.cells[tile], board.cells[target])]
    gap = next(name for name in passed if name not in ice)
    raise IllegalMove("crosses-water", f"the line from {start} to {end} crosses water at {gap}")


def _check_arrival(state: State, tile: int, target: int, lift: Lift) -> None:
    names = state.board.names
    if not rules.landing_tiles(state, lift.shape) >> target & 1:
        held = SHAPE_NAMES[state.towers[target].shape]
        raise IllegalMove(
            "cannot-stack", f"{SHAPE_NAMES[lift.shape]} cannot land on {names[target]}, which holds {held}"
        )
    if not rules.connected_targets(state, tile, lift) >> target & 1:
        raise IllegalMove(
            "splits-own-colour",
            f"moving from {names[tile]} to {names[target]} would leave seat {state.mover} in more than one group",
        )


def _check_keep(state: State, tile: int) -> None:
    tied, names = rules.tied_tiles(state), state.board.names
    if tile not in tied:
        raise IllegalMove(
            "not-tied-group",
            f"{names[tile]} is not the first cell of a largest group of {colour_name(rules.split_colour(state))}: "
            f"keep {listing([names[first] for first in tied])}",
        )


def _check_melt(state: State, tile: int) -> None:
    _check_empty(state, tile)
    name = state.board.names[tile]
    if not state.border >> tile & 1:
        raise IllegalMove("not-border", f"{name} has ice on all six sides")
    if state.board.is_cut_by(state.ice, tile):
        raise IllegalMove("makes-island", f"melting {name} would cut the ice apart")
