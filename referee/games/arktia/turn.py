"""What a legal move does, up to the next decision."""

from mypy_extensions import i64

from referee.games.arktia import rules
from referee.games.arktia.notation import KEEP, MELT, MOVE, PLACE, Move
from referee.games.arktia.state import CHOOSE_GROUP, CHOOSE_MELT, OVER, PLACE_NEUTRAL, Colour, State
from referee.games.arktia.towers import DISKUS, GLOBUS, LOADS, TORUS


def apply(state: State, move: Move) -> None:
    action = move.action
    if action == PLACE:
        _place(state, move)
    elif action == MOVE:
        _move(state, move)
    elif action == MELT:
        _melt(state, move)
    elif action == KEEP:
        _keep(state, move)
    else:
        _go_out(state)


def _place(state: State, move: Move) -> None:
    seat = state.mover
    if state.phase == PLACE_NEUTRAL:
        seat.neutral_hand = seat.neutral_hand.without[move.kind]
        state.flip(state.colours[-1], move.shape, move.tile.bit)
    else:
        seat.hand = seat.hand.without[move.kind]
        state.flip(seat, move.shape, move.tile.bit)
    _next_turn(state)


def _move(state: State, move: Move) -> None:
    origin, target = move.tile.bit, move.target.bit
    load: i64 = LOADS[state.shape_on(origin)][move.count - 1]
    for colour in state.colours:
        if colour.present & origin:
            state.flip(colour, colour.shape_on(origin) & load, origin | target)
    # Only a colour that was carried along can have been split.
    _capture_then_melt(state, target if move.count > 1 else 0)


def _keep(state: State, move: Move) -> None:
    colour = rules.split_colours(state)[0]
    _capture_all_but(state, colour, state.board.spread(move.tile.bit, colour.present))
    _capture_then_melt(state, state.ice)


def _capture_then_melt(state: State, tiles: i64) -> None:
    """Each colour that may be in several groups has a piece on `tiles`."""
    for colour in state.colours:
        if colour.present & tiles and colour is not state.mover and not state.board.is_connected(colour.present):
            largest = rules.largest_groups(state, colour)
            if len(largest) > 1:
                state.phase = CHOOSE_GROUP
                return
            _capture_all_but(state, colour, largest[0])
    if state.mover.hand.size:
        _next_turn(state)
    elif rules.can_melt(state):
        state.phase = CHOOSE_MELT
    else:
        _go_out(state)


def _capture_all_but(state: State, colour: Colour, kept: i64) -> None:
    lost = colour.present ^ kept
    state.mover.captured += colour.count(lost)
    state.flip(colour, GLOBUS, colour.globuses & lost)
    state.flip(colour, DISKUS, colour.diskuses & lost)
    state.flip(colour, TORUS, colour.toruses & lost)


def _melt(state: State, move: Move) -> None:
    state.remove_tile(move.tile)
    state.mover.melted += 1
    _next_turn(state)


def _go_out(state: State) -> None:
    state.mover.out = True
    _next_turn(state)


def _next_turn(state: State) -> None:
    """Ask the next seat that can play, which may be the same one. Those that cannot are out on the way."""
    seat = state.mover
    for _ in range(state.players):
        seat = state.colours[seat.number if seat.number < state.players else 0]
        if not seat.out:
            state.mover = seat
            state.phase = rules.turn_phase(seat)
            if not rules.is_forced_out(state):
                return
            seat.out = True
    state.phase = OVER
