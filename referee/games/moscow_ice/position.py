"""Reading a position, with a refusal for what the rules cannot bring about."""

import re
from typing import Final

from referee.games.errors import BadPosition
from referee.games.fields import Fields
from referee.games.moscow_ice.race import Race, race_of
from referee.games.moscow_ice.stacks import FULL, SIZE_NAMES, SIZES, STACKS
from referee.games.moscow_ice.table import FINISH, Table
from referee.wording import quote

_STACK: Final = re.compile(r"([^/]+)/(?=.)(?:s([1-9]))?(?:m([1-9]))?(?:l([1-9]))?")


def read_position(table: Table, fields: Fields) -> tuple[Race, int | None]:
    """The pieces, and the seat to move."""
    turn = fields.choice("turn", [*map(str, table.seats), "-"])
    to_move = None if turn == "-" else int(turn)
    stacks = _read_stacks(table, fields.items("stacks"))
    _check_counts(table, stacks)
    _check_lines(table, stacks)
    race = race_of(table, stacks)
    _check_turn(race, to_move)
    return race, to_move


def _read_stacks(table: Table, items: list[str]) -> list[int]:
    stacks = [0] * len(table.board.names)
    for item in items:
        form = _STACK.fullmatch(item)
        if form is None:
            raise BadPosition(
                f"{quote(item)} is not a stack: write a cell and its pieces, smallest first, like c3/s1l2"
            )
        name = form[1]
        cell = table.board.cells.get(name)
        if cell is None:
            raise BadPosition(f"this board has no cell {quote(name)}")
        if stacks[cell]:
            raise BadPosition(f"{name} is listed twice")
        for size, digit in zip(SIZES, form.groups("0")[1:], strict=True):
            if int(digit) > table.players:
                raise BadPosition(f"{name} holds a piece of seat {digit}, but there are {table.players} players")
            stacks[cell] += int(digit) * size
    return stacks


def _check_counts(table: Table, stacks: list[int]) -> None:
    for size in SIZES:
        owners = [seat for stack in stacks for seat, piece in STACKS[stack].pieces if piece == size]
        for seat in table.seats:
            count = owners.count(seat)
            if count != table.pieces_a_size:
                raise BadPosition(f"seat {seat} must have {table.pieces_a_size} {SIZE_NAMES[size]}s, not {count}")


def _check_lines(table: Table, stacks: list[int]) -> None:
    for cell, side in table.board.line_of.items():
        stack, name = STACKS[stacks[cell]], table.board.names[cell]
        for seat, _ in stack.pieces:
            if table.courses[seat].side != side:
                raise BadPosition(f"{name} is on a line of side {side + 1}, where no piece of seat {seat} can stop")
        if stack.held:
            raise BadPosition(f"{name} is on a line of side {side + 1}, where no seat can cover another")
        in_order = not stack.seat or stack.number == stack.seat * FULL % (8 * stack.size)
        if not in_order and table.courses[stack.seat].spots[cell].zone == FINISH:
            raise BadPosition(f"{name} is on a finish line, where a Medium needs a Small under it and a Large a Medium")


def _check_turn(race: Race, to_move: int | None) -> None:
    winners = sorted({racer.team for racer in race.racers if race.has_won(racer)})
    if len(winners) > 1:
        raise BadPosition(f"seats {winners[0]} and {winners[1]} cannot both have won: the first to win ends the game")
    if to_move is None:
        if not winners:
            raise BadPosition("turn is -, but nobody has won")
    elif winners:
        raise BadPosition(f"seat {winners[0]} has won, so turn must be -")
    elif race.has_finished(race.racers[to_move - 1]):
        raise BadPosition(f"seat {to_move} has finished, so it cannot be to move")
