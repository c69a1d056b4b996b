"""Listing the legal moves, and testing one. refusals.py holds the same rules one by one, each with its reason."""

from mypy_extensions import i64

from referee.games.arktia.board import SLOTS
from referee.games.arktia.notation import KEEP, MELT, MOVE, PLACE, Move, Notation
from referee.games.arktia.rules import hand_in_use, may_melt, move_targets, placement_tiles, tied_tiles
from referee.games.arktia.state import CHOOSE_GROUP, CHOOSE_MELT, LATER_TURN, State
from referee.games.arktia.towers import DISKUS, GLOBUS, LOADS, TORUS


def is_legal(state: State, move: Move) -> bool:
    """Whether `legal_moves` would list it."""
    action, phase, tile = move.action, state.phase, move.tile
    if action == PLACE:
        in_hand = phase <= LATER_TURN and bool(hand_in_use(state.mover).kinds & move.shape)
        return in_hand and bool(placement_tiles(state) & tile.bit)
    if action == MOVE:
        if phase != LATER_TURN or not state.controlled(state.mover) & tile.bit:
            return False
        loads = LOADS[state.shape_on(tile.bit)]
        return move.count <= len(loads) and bool(move_targets(state, tile, loads[move.count - 1]) & move.target.bit)
    if action == MELT:
        return phase == CHOOSE_MELT and may_melt(state, tile)
    if action == KEEP:
        return phase == CHOOSE_GROUP and tile in tied_tiles(state)
    return phase == LATER_TURN


def legal_moves(state: State, notation: Notation) -> list[str]:
    """In byte order."""
    if state.phase == CHOOSE_MELT:
        return _melts(state, notation)
    if state.phase == CHOOSE_GROUP:
        return sorted([notation.keeps[tile.bit % SLOTS] for tile in tied_tiles(state)])
    moves: list[str] = []
    kinds = hand_in_use(state.mover).kinds
    free: i64 = placement_tiles(state) if kinds else 0
    origins: i64 = state.controlled(state.mover) if state.phase == LATER_TURN else 0
    # A placement sorts after the moves from the file of its letter.
    _add_journeys(state, notation, origins & notation.files_a_to_d, moves)
    if kinds & DISKUS:
        _add_each(free, notation.diskuses, moves)
    _add_journeys(state, notation, origins & notation.files_e_to_g, moves)
    if kinds & GLOBUS:
        _add_each(free, notation.globuses, moves)
    if state.phase == LATER_TURN:
        moves.append("stop")
    if kinds & TORUS:
        _add_each(free, notation.toruses, moves)
    if origins & notation.files_h_to_z:
        # Only a custom board has these files, among whose moves stop and t@ have to be placed.
        _add_journeys(state, notation, origins & notation.files_h_to_z, moves)
        moves.sort()
    return moves


def _melts(state: State, notation: Notation) -> list[str]:
    moves: list[str] = []
    tiles = state.empty & state.border
    while tiles:
        bit = tiles & -tiles
        tiles ^= bit
        if may_melt(state, state.board.by_slot[bit % SLOTS]):
            moves.append(notation.melts[bit % SLOTS])
    return moves


def _add_each(tiles: i64, spellings: tuple[str, ...], moves: list[str]) -> None:
    # Told that the mask is positive, the C compiler finds a cheaper remainder.
    while tiles > 0:
        bit = tiles & -tiles
        tiles ^= bit
        moves.append(spellings[bit % SLOTS])


def _add_journeys(state: State, notation: Notation, origins: i64, moves: list[str]) -> None:
    while origins:
        bit = origins & -origins
        origins ^= bit
        tile, journeys = state.board.by_slot[bit % SLOTS], notation.journeys[bit % SLOTS]
        loads = LOADS[state.shape_on(bit)]
        one = move_targets(state, tile, loads[0])
        if len(loads) == 1:
            _add_each(one, journeys.of_one, moves)
            continue
        two = move_targets(state, tile, loads[1])
        three: i64 = move_targets(state, tile, loads[2]) if len(loads) == 3 else 0
        targets = one | two | three
        while targets:
            bit = targets & -targets
            targets ^= bit
            if one & bit:
                moves.append(journeys.of_one[bit % SLOTS])
            if two & bit:
                moves.append(journeys.of_two[bit % SLOTS])
            if three & bit:
                moves.append(journeys.of_three[bit % SLOTS])
