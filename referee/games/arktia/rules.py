"""What the rules allow in a state. Nothing here changes it.

Except while a capture waits for `keep`, each colour is one group, and the ice is always one piece. The quick tests of
connection rely on both.
"""

from mypy_extensions import i64

from referee.games.arktia.board import SLOTS, Tile
from referee.games.arktia.hands import Hand
from referee.games.arktia.state import LATER_TURN, PLACE_FIRST, PLACE_NEUTRAL, PLACE_SECOND, Colour, State
from referee.games.arktia.towers import DISKUS, GLOBUS, LOADS, TORUS, TOWER_A, TOWER_C


def turn_phase(seat: Colour) -> i64:
    """The decision with which a turn of `seat` begins. A hand never grows, so it tells how far the opening is."""
    if seat.neutral_hand.size:
        return PLACE_NEUTRAL
    held = seat.hand.size
    return LATER_TURN if held < 8 else PLACE_SECOND if held == 8 else PLACE_FIRST


def hand_in_use(seat: Colour) -> Hand:
    """A seat places neutral pieces while it has any."""
    return seat.neutral_hand if seat.neutral_hand.size else seat.hand


def placement_tiles(state: State) -> i64:
    """Where the mover may place: beside its own colour once that is on the board, and until then beside anything."""
    beside = state.mover.present or state.ice ^ state.empty
    return state.board.near(beside) & state.empty if beside else state.empty


def landing_tiles(state: State, load: i64) -> i64:
    """Where moving pieces of this shape may land: on an empty tile, or as the table of towers lists."""
    if load == GLOBUS:
        return state.empty | state.diskuses & ~state.globuses
    if load == TORUS:
        return state.empty | state.globuses & ~(state.diskuses | state.toruses)
    if load in (DISKUS, TOWER_A):
        return state.empty | state.toruses & ~(state.globuses | state.diskuses)
    return state.empty


def is_blocked(state: State, load: i64) -> bool:
    """From C only the Torus may leave, unless the option lets it move whole."""
    return load == TOWER_C and not state.carry_enclosed


def connected_targets(state: State, tile: Tile, load: i64) -> i64:
    """Where the mover's pieces from `tile` may arrive without leaving its colour in more than one group."""
    mover = state.mover
    if mover.shape_on(tile.bit) & ~load:
        return state.board.near(mover.present)
    return state.board.joints_without(mover.present, tile)


def move_targets(state: State, tile: Tile, load: i64) -> i64:
    """Where the top pieces of this shape may go from a tile that the mover controls."""
    targets = state.reach(tile) & landing_tiles(state, load)
    if not targets or is_blocked(state, load):
        return 0
    return targets & connected_targets(state, tile, load)


def can_place_or_move(state: State) -> bool:
    if state.mover.hand.size and placement_tiles(state):
        return True
    if state.phase != LATER_TURN:
        return False
    tiles = state.controlled(state.mover)
    while tiles:
        bit = tiles & -tiles
        tiles ^= bit
        loads = LOADS[state.shape_on(bit)]
        for extra in range(len(loads)):
            if move_targets(state, state.board.by_slot[bit % SLOTS], loads[extra]):
                return True
    return False


def has_one_piece(seat: Colour) -> bool:
    """Pieces count, not tiles: two in one tower are enough to play on."""
    own = seat.present
    return not own & (own - 1) and seat.count(own) == 1


def is_forced_out(state: State) -> bool:
    """Whether the mover, whose turn has just come, is out without being asked."""
    return not can_place_or_move(state) or (state.phase == LATER_TURN and has_one_piece(state.mover))


def split_colours(state: State) -> list[Colour]:
    """The colours that are in several groups. A `keep` is about the first."""
    return [colour for colour in state.colours if not state.board.is_connected(colour.present)]


def largest_groups(state: State, colour: Colour) -> list[i64]:
    """The groups of a colour that have the most pieces of it."""
    largest: list[i64] = []
    most: i64 = 0
    for group in state.board.groups(colour.present):
        size = colour.count(group)
        if size > most:
            largest, most = [group], size
        elif size == most:
            largest.append(group)
    return largest


def tied_tiles(state: State) -> list[Tile]:
    """The first tile of each group that the mover may keep."""
    return state.board.firsts(largest_groups(state, split_colours(state)[0]))


def may_melt(state: State, tile: Tile) -> bool:
    """Whether it is an empty tile with fewer than six neighbours whose removal leaves the board in one piece."""
    return bool(tile.bit & state.empty & state.border) and not state.board.is_cut_by(state.ice, tile)


def can_melt(state: State) -> bool:
    tiles = state.empty & state.border
    while tiles:
        bit = tiles & -tiles
        tiles ^= bit
        if may_melt(state, state.board.by_slot[bit % SLOTS]):
            return True
    return False
