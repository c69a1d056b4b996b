"""Whether a position that has been read can occur.

Every legal move preserves all that is checked here, so play from an accepted position always reads back.
"""

from referee.games.arktia import rules
from referee.games.arktia.state import (
    CHOOSE_GROUP,
    CHOOSE_MELT,
    FULL_HAND,
    OPENING,
    OVER,
    PLACE_SECOND,
    State,
)
from referee.games.arktia.towers import EMPTY, KIND_NAMES, KINDS, NEUTRAL, NOBODY, colour_name
from referee.games.bitboards import bits, lowest
from referee.games.errors import BadPosition
from referee.wording import counted


def check(state: State) -> None:
    """Raise `BadPosition`, with the cause, if the fields contradict each other or the rules."""
    _check_mover(state)
    _check_pieces(state)
    _check_ice(state)
    if state.phase in OPENING:
        _check_opening(state)
    else:
        _check_opening_is_over(state)
    if state.phase == CHOOSE_GROUP:
        _check_tie(state)
    elif colour := rules.split_colour(state):
        raise BadPosition(f"{colour_name(colour)} is in several groups, which can only be in phase keep")
    if state.phase != OVER:
        _check_decision(state)


def _check_mover(state: State) -> None:
    if not (state.phase == OVER) == (state.mover == NOBODY) == all(state.out[1:]):
        raise BadPosition("phase is over, and to_move is none, exactly when every seat is out")
    if state.out[state.mover]:
        raise BadPosition(f"seat {state.mover} is to move, but it is out")


def _lost(state: State, colour: int) -> int:
    """How many pieces of a colour are neither on the board nor in a hand."""
    held = "".join(state.neutral_hands) if colour == NEUTRAL else state.hands[colour]
    supply = state.players if colour == NEUTRAL else 3
    lost = 0
    for kind in KINDS:
        found = held.count(kind) + sum([(kind, colour) in tower.pieces for tower in state.towers])
        if found > supply:
            raise BadPosition(
                f"{colour_name(colour)} has {found} {KIND_NAMES[kind]} pieces on the board and in hand, "
                f"but owns only {supply}"
            )
        lost += supply - found
    return lost


def _check_pieces(state: State) -> None:
    lost = {colour: _lost(state, colour) for colour in state.colours()}
    total = sum(lost.values())
    if sum(state.captured) != total:
        raise BadPosition(f"captured must add up to {total}, the number of pieces neither on the board nor in hand")
    for seat in state.seats():
        if state.captured[seat] > total - lost[seat]:
            raise BadPosition(f"seat {seat} has captured more pieces than the other colours have lost")


def _check_ice(state: State) -> None:
    board = state.board
    water = board.tiles ^ state.ice
    if sum(state.melted) != water.bit_count():
        raise BadPosition(f"melted must add up to {water.bit_count()}, the number of tiles in water")
    for seat in state.seats():
        if state.melted[seat] and state.hands[seat]:
            raise BadPosition(f"seat {seat} cannot have melted a tile while it has pieces in hand")
    if not board.is_connected(state.ice):
        raise BadPosition("the ice is not in one piece")
    for pool in board.groups(water):
        if not pool & board.border:
            raise BadPosition(f"the water at {board.names[lowest(pool)]} does not reach a border, where melting starts")


def _opening_turns(state: State, seat: int) -> int:
    """How many turns a seat has had, counting the one on which it went out."""
    supply = len(FULL_HAND) + (len(KINDS) if state.neutrals else 0)
    return supply - len(state.hands[seat]) - len(state.neutral_hands[seat]) + state.out[seat]


def _check_opening(state: State) -> None:
    empty, mover = state.shaped[EMPTY], state.mover
    if any(state.captured) or any(state.melted) or any(len(tower.pieces) > 1 for tower in state.towers):
        raise BadPosition("nothing moves in the opening, so it has no tower, capture or water")
    if not state.board.is_connected(state.ice ^ empty):
        raise BadPosition("in the opening the occupied tiles are all connected")
    if state.phase != rules.turn_phase(state, mover):
        raise BadPosition(f"the hands of seat {mover} mean phase {rules.turn_phase(state, mover)}, not {state.phase}")
    for seat in state.seats():
        if state.neutral_hands[seat] and state.present[seat]:
            raise BadPosition(f"seat {seat} has placed a piece of its own before its neutral ones")
        turns, due = _opening_turns(state, seat), _opening_turns(state, mover) + (seat < mover)
        if turns != due:
            raise BadPosition(f"with seat {mover} to move, seat {seat} has had {counted(due, 'turn')}, not {turns}")
        hemmed_in = state.phase == PLACE_SECOND and seat < mover and not state.board.near(state.present[seat]) & empty
        if state.out[seat] and not hemmed_in:
            raise BadPosition(f"seat {seat} can be out in the opening only for want of a tile for its second piece")


def _check_opening_is_over(state: State) -> None:
    if any(state.neutral_hands):
        raise BadPosition(f"in phase {state.phase} the opening is over, so neutral_hands must be empty")
    for colour in state.colours():
        if not state.present[colour]:
            raise BadPosition(f"{colour_name(colour)} has no piece on the board, but a capture always leaves one")
    for seat in state.seats():
        if rules.turn_phase(state, seat) in OPENING and (not state.out[seat] or state.captured[seat]):
            raise BadPosition(f"seat {seat} never placed a second piece, so it must be out, with nothing captured")


def _check_tie(state: State) -> None:
    split = [colour for colour in state.colours() if not state.board.is_connected(state.present[colour])]
    if state.mover in split:
        raise BadPosition(f"seat {state.mover} is in several groups, which its own move cannot have caused")
    if not split or len(rules.largest_groups(state, split[0])) < 2:
        raise BadPosition("phase keep needs a tie for most pieces in the first colour that is in several groups")
    for target in bits(state.present[state.mover]):
        for tile in bits(state.reach[target]):
            if all(_was_whole(state, colour, tile, target) for colour in split):
                return
    raise BadPosition(f"no single move of seat {state.mover} can have left these groups")


def _was_whole(state: State, colour: int, tile: int, target: int) -> bool:
    """Whether a colour can have been one group until a piece of it was carried from `tile` to `target`."""
    tiles, board = state.present[colour], state.board
    before = tiles | 1 << tile
    return bool(tiles >> target & 1) and (board.is_connected(before) or board.is_connected(before ^ 1 << target))


def _check_decision(state: State) -> None:
    mover = state.mover
    if state.phase not in OPENING and rules.has_one_piece(state, mover):
        raise BadPosition(f"seat {mover} has only one piece on the board, so it would be out")
    if state.phase == CHOOSE_MELT:
        if state.hands[mover]:
            raise BadPosition(f"seat {mover} cannot be melting while it has pieces in hand")
        if not rules.can_melt(state):
            raise BadPosition(f"no tile can melt, so seat {mover} would be out")
    elif state.phase != CHOOSE_GROUP and not rules.can_place_or_move(state):
        raise BadPosition(f"seat {mover} has no placement and no move, so it would be out")
