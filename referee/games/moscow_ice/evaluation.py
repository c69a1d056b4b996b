"""How good a position is, for bots."""

from referee.games.moscow_ice.moves import can_advance
from referee.games.moscow_ice.race import Race
from referee.games.moscow_ice.stacks import LARGE, MEDIUM, PIECES, SMALL

W = {SMALL: 14, MEDIUM: 12, LARGE: 10}


def evaluate(race: Race, seat: int) -> float:
    table = race.table
    worth = [0] * (table.players + 1)
    top = table.board.finish_level
    buried = 0
    for cell, stack in enumerate(race.stacks):
        for owner, size, _ in PIECES[stack]:
            left = top - table.courses[owner].level[cell]
            worth[table.teams[owner]] -= W[size] * left * (top + left)
            if left and stack >= 8 * size and owner == seat:
                buried += 1
    team = table.teams[seat]
    lead = worth[team] - max(worth[other] for other in table.teams[1:] if other != team)
    return lead + (70 - 8 * buried if can_advance(race, seat) else 0)
