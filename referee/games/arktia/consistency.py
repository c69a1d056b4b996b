"""Whether a position that has been read can occur.

Every legal move preserves all that is checked here, so play from an accepted position always reads back.
"""

from referee.games.arktia import rules
from referee.games.arktia.board import Board, Tile
from referee.games.arktia.hands import FULL_HAND, NEUTRAL_HAND
from referee.games.arktia.state import CHOOSE_GROUP, CHOOSE_MELT, OPENING, OVER, PHASES, PLACE_SECOND, Colour, State
from referee.games.arktia.towers import KIND_NAMES, NEUTRAL, colour_name
from referee.games.errors import BadPosition
from referee.wording import counted


def check(state: State, has_mover: bool) -> None:
    """Raise `BadPosition`, with the cause, if the fields contradict each other or the rules."""
    _check_mover(state, has_mover)
    _check_pieces(state)
    _check_ice(state)
    if state.phase in OPENING:
        _check_opening(state)
    else:
        _check_opening_is_over(state)
    if state.phase == CHOOSE_GROUP:
        _check_tie(state)
    elif split := rules.split_colours(state):
        raise BadPosition(f"{colour_name(split[0].number)} is in several groups, which can only be in phase keep")
    if state.phase != OVER:
        _check_decision(state)


def _check_mover(state: State, has_mover: bool) -> None:
    if not (state.phase == OVER) == (not has_mover) == all(seat.out for seat in state.seats()):
        raise BadPosition("phase is over, and to_move is none, exactly when every seat is out")
    if has_mover and state.mover.out:
        raise BadPosition(f"seat {state.mover.number} is to move, but it is out")


def _lost(state: State, colour: Colour) -> int:
    """How many pieces of a colour are neither on the board nor in a hand."""
    is_neutral = colour.number == NEUTRAL
    held = "".join(seat.neutral_hand.text for seat in state.seats()) if is_neutral else colour.hand.text
    supply = state.players if is_neutral else 3
    lost = 0
    for kind, tiles in (("g", colour.globuses), ("d", colour.diskuses), ("t", colour.toruses)):
        found = held.count(kind) + int(tiles).bit_count()
        if found > supply:
            raise BadPosition(
                f"{colour_name(colour.number)} has {found} {KIND_NAMES[kind]} pieces on the board and in hand, "
                f"but owns only {supply}"
            )
        lost += supply - found
    return lost


def _check_pieces(state: State) -> None:
    lost = {colour: _lost(state, colour) for colour in state.colours}
    total = sum(lost.values())
    if sum(seat.captured for seat in state.seats()) != total:
        raise BadPosition(f"captured must add up to {total}, the number of pieces neither on the board nor in hand")
    for seat in state.seats():
        if seat.captured > total - lost[seat]:
            raise BadPosition(f"seat {seat.number} has captured more pieces than the other colours have lost")


def _check_ice(state: State) -> None:
    board = state.board
    water = int(board.everywhere ^ state.ice)
    if sum(seat.melted for seat in state.seats()) != water.bit_count():
        raise BadPosition(f"melted must add up to {water.bit_count()}, the number of tiles in water")
    for seat in state.seats():
        if seat.melted and seat.hand.size:
            raise BadPosition(f"seat {seat.number} cannot have melted a tile while it has pieces in hand")
    if not board.is_connected(state.ice):
        raise BadPosition("the ice is not in one piece")
    if inland := board.firsts([pool for pool in board.groups(water) if not pool & board.border]):
        raise BadPosition(f"the water at {inland[0].name} does not reach a border, where melting starts")


def _opening_turns(state: State, seat: Colour) -> int:
    """How many turns a seat has had, counting the one on which it went out."""
    supply = FULL_HAND.size + (NEUTRAL_HAND.size if state.neutrals else 0)
    return supply - seat.hand.size - seat.neutral_hand.size + seat.out


def _check_opening(state: State) -> None:
    mover, occupied = state.mover, state.ice ^ state.empty
    has_tower = state.globuses & state.diskuses or state.toruses & (state.globuses | state.diskuses)
    if has_tower or any(seat.captured or seat.melted for seat in state.seats()):
        raise BadPosition("nothing moves in the opening, so it has no tower, capture or water")
    if not state.board.is_connected(occupied):
        raise BadPosition("in the opening the occupied tiles are all connected")
    if state.phase != rules.turn_phase(mover):
        meant, stated = PHASES[rules.turn_phase(mover)], PHASES[state.phase]
        raise BadPosition(f"the hands of seat {mover.number} mean phase {meant}, not {stated}")
    for seat in state.seats():
        if seat.neutral_hand.size and seat.present:
            raise BadPosition(f"seat {seat.number} has placed a piece of its own before its neutral ones")
        is_earlier = seat.number < mover.number
        turns, due = _opening_turns(state, seat), _opening_turns(state, mover) + is_earlier
        if turns != due:
            raise BadPosition(
                f"with seat {mover.number} to move, seat {seat.number} has had {counted(due, 'turn')}, not {turns}"
            )
        hemmed_in = state.phase == PLACE_SECOND and is_earlier and not state.board.near(seat.present) & state.empty
        if seat.out and not hemmed_in:
            raise BadPosition(
                f"seat {seat.number} can be out in the opening only for want of a tile for its second piece"
            )


def _check_opening_is_over(state: State) -> None:
    if any(seat.neutral_hand.size for seat in state.seats()):
        raise BadPosition(f"in phase {PHASES[state.phase]} the opening is over, so neutral_hands must be empty")
    for colour in state.colours:
        if not colour.present:
            raise BadPosition(
                f"{colour_name(colour.number)} has no piece on the board, but a capture always leaves one"
            )
    for seat in state.seats():
        if rules.turn_phase(seat) in OPENING and (not seat.out or seat.captured):
            raise BadPosition(
                f"seat {seat.number} never placed a second piece, so it must be out, with nothing captured"
            )


def _check_tie(state: State) -> None:
    board, mover, split = state.board, state.mover, rules.split_colours(state)
    if mover in split:
        raise BadPosition(f"seat {mover.number} is in several groups, which its own move cannot have caused")
    if not split or len(rules.largest_groups(state, split[0])) < 2:
        raise BadPosition("phase keep needs a tie for most pieces in the first colour that is in several groups")
    for target in board.tiles_of(mover.present):
        for tile in board.tiles_of(state.reach(target)):
            if all(_was_whole(board, colour, tile, target) for colour in split):
                return
    raise BadPosition(f"no single move of seat {mover.number} can have left these groups")


def _was_whole(board: Board, colour: Colour, tile: Tile, target: Tile) -> bool:
    """Whether a colour can have been one group until a piece of it was carried from `tile` to `target`."""
    before = colour.present | tile.bit
    return bool(colour.present & target.bit) and (board.is_connected(before) or board.is_connected(before ^ target.bit))


def _check_decision(state: State) -> None:
    mover = state.mover
    if state.phase not in OPENING and rules.has_one_piece(mover):
        raise BadPosition(f"seat {mover.number} has only one piece on the board, so it would be out")
    if state.phase == CHOOSE_MELT:
        if mover.hand.size:
            raise BadPosition(f"seat {mover.number} cannot be melting while it has pieces in hand")
        if not rules.can_melt(state):
            raise BadPosition(f"no tile can melt, so seat {mover.number} would be out")
    elif state.phase != CHOOSE_GROUP and not rules.can_place_or_move(state):
        raise BadPosition(f"seat {mover.number} has no placement and no move, so it would be out")
