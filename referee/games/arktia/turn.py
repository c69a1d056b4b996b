"""What a legal move does, up to the next decision."""

from referee.games.arktia import rules
from referee.games.arktia.notation import KEEP, MELT, MOVE, PLACE, Move
from referee.games.arktia.state import CHOOSE_GROUP, CHOOSE_MELT, OVER, PLACE_NEUTRAL, State
from referee.games.arktia.towers import LONE, NEUTRAL, NOBODY, TOWERS
from referee.games.bitboards import bits


def apply(state: State, move: Move) -> None:
    action = move.action
    if action == PLACE:
        _place(state, move.kind, move.tile)
    elif action == MOVE:
        _move(state, move.tile, move.target, move.count)
    elif action == MELT:
        _melt(state, move.tile)
    elif action == KEEP:
        _keep(state, move.tile)
    else:
        _go_out(state)


def _place(state: State, kind: str, tile: int) -> None:
    seat = state.mover
    neutral = state.phase == PLACE_NEUTRAL
    hands = state.neutral_hands if neutral else state.hands
    hands[seat] = hands[seat].replace(kind, "", 1)
    state.put(tile, LONE[kind][NEUTRAL if neutral else seat])
    _next_turn(state)


def _move(state: State, tile: int, target: int, count: int) -> None:
    lift = state.towers[tile].lifts[count - 1]
    state.put(tile, TOWERS[lift.rest])
    state.put(target, TOWERS[state.towers[target].code | lift.load])
    # Only a colour that was carried along can have been split.
    _capture_then_melt(state, lift.passengers)


def _keep(state: State, tile: int) -> None:
    colour = rules.split_colour(state)
    _capture_all_but(state, colour, state.board.spread(1 << tile, state.present[colour]))
    _capture_then_melt(state, state.colours())


def _capture_then_melt(state: State, colours: list[int]) -> None:
    for colour in colours:
        if not state.board.is_connected(state.present[colour]):
            largest = rules.largest_groups(state, colour)
            if len(largest) > 1:
                state.phase = CHOOSE_GROUP
                return
            _capture_all_but(state, colour, largest[0])
    if state.hands[state.mover]:
        _next_turn(state)
    elif rules.can_melt(state):
        state.phase = CHOOSE_MELT
    else:
        _go_out(state)


def _capture_all_but(state: State, colour: int, kept: int) -> None:
    for tile in bits(state.present[colour] ^ kept):
        tower = state.towers[tile]
        state.captured[state.mover] += tower.count(colour)
        state.put(tile, tower.without(colour))


def _melt(state: State, tile: int) -> None:
    state.remove_tile(tile)
    state.melted[state.mover] += 1
    _next_turn(state)


def _go_out(state: State) -> None:
    state.out[state.mover] = True
    _next_turn(state)


def _next_turn(state: State) -> None:
    """Ask the next seat that can play, which may be the same one. Those that cannot are out on the way."""
    seat = state.mover
    for _ in range(state.players):
        seat = seat % state.players + 1
        if not state.out[seat]:
            state.mover = seat
            state.phase = rules.turn_phase(state, seat)
            if not rules.is_forced_out(state):
                return
            state.out[seat] = True
    state.mover = NOBODY
    state.phase = OVER
