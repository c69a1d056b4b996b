"""The fields of a position, as position.py reads them back."""

from referee.games.arktia.state import OVER, PHASES, State


def write(state: State) -> dict[str, str]:
    board, seats = state.board, state.seats()
    pieces = [f"{state.tower_on(tile).text}@{tile.name}" for tile in board.tiles_of(state.ice ^ state.empty)]
    return {
        "to_move": "none" if state.phase == OVER else str(state.mover.number),
        "phase": PHASES[state.phase],
        "pieces": ",".join(pieces) or "-",
        "water": ",".join([tile.name for tile in board.tiles_of(~state.ice)]) or "-",
        "hands": ",".join([seat.hand.text or "-" for seat in seats]),
        "neutral_hands": ",".join([seat.neutral_hand.text or "-" for seat in seats]),
        "captured": ",".join([str(seat.captured) for seat in seats]),
        "melted": ",".join([str(seat.melted) for seat in seats]),
        "out": ",".join([str(seat.number) for seat in seats if seat.out]) or "-",
    }
