"""What the rules allow in a state. Nothing here changes it.

Except while a capture waits for `keep`, each colour is one group, and the ice is always one piece. The quick tests of
connection rely on both.
"""

from referee.games.arktia.notation import Notation
from referee.games.arktia.state import (
    CHOOSE_GROUP,
    CHOOSE_MELT,
    LATER_TURN,
    PLACE_FIRST,
    PLACE_NEUTRAL,
    PLACE_SECOND,
    State,
)
from referee.games.arktia.towers import DISKUS, EMPTY, GLOBUS, KINDS, NOBODY, TORUS, TOWER_A, TOWER_B, TOWER_C, Lift
from referee.games.bitboards import bits, lowest


def turn_phase(state: State, seat: int) -> str:
    """The decision with which a turn of `seat` begins. A hand never grows, so it tells how far the opening is."""
    if state.neutral_hands[seat]:
        return PLACE_NEUTRAL
    held = len(state.hands[seat])
    return LATER_TURN if held < 8 else PLACE_SECOND if held == 8 else PLACE_FIRST


def hand_in_use(state: State) -> str:
    """The mover places neutral pieces while it has any."""
    return state.neutral_hands[state.mover] or state.hands[state.mover]


def placement_tiles(state: State) -> int:
    """Where the mover may place: beside its own colour once that is on the board, and until then beside anything."""
    empty = state.shaped[EMPTY]
    beside = state.present[state.mover] or state.ice ^ empty
    return state.board.near(beside) & empty if beside else empty


def landing_tiles(state: State, shape: int) -> int:
    """Where moving pieces of this shape may land: on an empty tile, or as the table of towers lists."""
    shaped = state.shaped
    if shape == GLOBUS:
        return shaped[EMPTY] | shaped[DISKUS] | shaped[TOWER_B]
    if shape == TORUS:
        return shaped[EMPTY] | shaped[GLOBUS]
    if shape in (DISKUS, TOWER_A):
        return shaped[EMPTY] | shaped[TORUS]
    return shaped[EMPTY]


def is_blocked(state: State, lift: Lift) -> bool:
    """From C only the Torus may leave, unless the option lets it move whole."""
    return lift.shape == TOWER_C and not state.carry_enclosed


def connected_targets(state: State, tile: int, lift: Lift) -> int:
    """Where the mover's pieces from `tile` may arrive without leaving its colour in more than one group."""
    own = state.present[state.mover]
    return state.board.near(own) if lift.leaves_own else state.board.joints_without(own, tile)


def move_targets(state: State, tile: int, lift: Lift) -> int:
    """Where these pieces of a tile that the mover controls may go."""
    targets = state.reach[tile] & landing_tiles(state, lift.shape)
    if not targets or is_blocked(state, lift):
        return 0
    return targets & connected_targets(state, tile, lift)


def can_place_or_move(state: State) -> bool:
    if state.hands[state.mover] and placement_tiles(state):
        return True
    if state.phase != LATER_TURN:
        return False
    tiles = state.controlled[state.mover]
    while tiles:
        tile = tiles.bit_length() - 1
        tiles ^= 1 << tile
        for lift in state.towers[tile].lifts:
            if move_targets(state, tile, lift):
                return True
    return False


def has_one_piece(state: State, seat: int) -> bool:
    """Pieces count, not tiles: two in one tower are enough to play on."""
    own = state.present[seat]
    return not own & (own - 1) and state.count(seat, own) == 1


def is_forced_out(state: State) -> bool:
    """Whether the mover, whose turn has just come, is out without being asked."""
    return not can_place_or_move(state) or (state.phase == LATER_TURN and has_one_piece(state, state.mover))


def split_colour(state: State) -> int:
    """The first colour that is in several groups, or `NOBODY`."""
    for colour in state.colours():
        if not state.board.is_connected(state.present[colour]):
            return colour
    return NOBODY


def largest_groups(state: State, colour: int) -> list[int]:
    """The groups of a colour that have the most pieces of it."""
    groups = state.board.groups(state.present[colour])
    sizes = [state.count(colour, group) for group in groups]
    most = max(sizes)
    return [group for group, size in zip(groups, sizes, strict=True) if size == most]


def tied_tiles(state: State) -> list[int]:
    """The first tile of each group that the mover may keep."""
    return [lowest(group) for group in largest_groups(state, split_colour(state))]


def meltable_tiles(state: State) -> list[int]:
    """The empty tiles with fewer than six neighbours whose removal leaves the board in one piece."""
    board, ice = state.board, state.ice
    return [tile for tile in bits(state.shaped[EMPTY] & state.border) if not board.is_cut_by(ice, tile)]


def can_melt(state: State) -> bool:
    """Whether `meltable_tiles` would find any."""
    tiles = state.shaped[EMPTY] & state.border
    while tiles:
        tile = tiles.bit_length() - 1
        if not state.board.is_cut_by(state.ice, tile):
            return True
        tiles ^= 1 << tile
    return False


def legal_moves(state: State, notation: Notation) -> list[str]:
    phase = state.phase
    if phase == CHOOSE_MELT:
        return [notation.melts[tile] for tile in meltable_tiles(state)]
    if phase == CHOOSE_GROUP:
        return [notation.keeps[tile] for tile in tied_tiles(state)]
    moves: list[str] = []
    hand = hand_in_use(state)
    if hand:
        tiles = bits(placement_tiles(state))
        for kind in KINDS:
            if kind in hand:
                names = notation.placements[kind]
                for tile in tiles:
                    moves.append(names[tile])
    if phase == LATER_TURN:
        for tile in bits(state.controlled[state.mover]):
            for lift in state.towers[tile].lifts:
                targets = move_targets(state, tile, lift)
                names = notation.journeys[tile][lift.count - 1]
                while targets:
                    target = targets.bit_length() - 1
                    targets ^= 1 << target
                    moves.append(names[target])
        moves.append("stop")
    return moves
