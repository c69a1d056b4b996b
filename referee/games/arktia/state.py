"""Where everything is in one game.

`towers` and `ice` say what is on the board. The masks beside them repeat that in the form that the rules ask about,
and only `put` and `remove_tile` change either. Lists by seat or colour leave index 0 to nobody.
"""

from typing import Final

from referee.games.arktia.board import Board
from referee.games.arktia.towers import EMPTY, KINDS, NEUTRAL, NOBODY, TOWER_D, TOWERS, Tower
from referee.games.bitboards import bits

FULL_HAND: Final = "gggdddttt"

# The kinds of decision, as positions spell them.
PLACE_NEUTRAL: Final = "neutral"
PLACE_FIRST: Final = "first"
PLACE_SECOND: Final = "second"
LATER_TURN: Final = "turn"
CHOOSE_GROUP: Final = "keep"
CHOOSE_MELT: Final = "melt"
OVER: Final = "over"
OPENING: Final = (PLACE_NEUTRAL, PLACE_FIRST, PLACE_SECOND)
PHASES: Final = (*OPENING, LATER_TURN, CHOOSE_GROUP, CHOOSE_MELT, OVER)


class State:
    def __init__(self, board: Board, players: int, neutrals: bool, carry_enclosed: bool) -> None:
        self.board = board
        self.players = players
        self.neutrals = neutrals
        self.carry_enclosed = carry_enclosed

        self.phase: str = PLACE_NEUTRAL if neutrals else PLACE_FIRST
        self.mover = 1
        """`NOBODY` when the game is over."""
        self.hands = [""] + [FULL_HAND] * players
        self.neutral_hands = [""] + [KINDS if neutrals else ""] * players
        self.captured = [0] * (players + 1)
        self.melted = [0] * (players + 1)
        self.out = [False] * (players + 1)

        self.towers = [TOWERS[EMPTY]] * len(board.cells)
        self.ice = board.tiles
        """The tiles that have not melted."""
        self.border = board.border
        """The tiles with fewer than six neighbours. Melted ones are not taken out."""
        self.reach = board.lines.copy()
        """For each tile, those in a straight line over unbroken ice."""
        self.shaped = [board.tiles] + [0] * TOWER_D
        """For each shape, the tiles that hold exactly that."""
        self.present = [0] * (NEUTRAL + 1)
        """For each colour, the tiles that hold a piece of it, buried or not."""
        self.controlled = [0] * (NEUTRAL + 1)
        """For each colour, the tiles where it is on top."""

    def copy(self) -> "State":
        twin = State(self.board, self.players, self.neutrals, self.carry_enclosed)
        twin.phase = self.phase
        twin.mover = self.mover
        twin.hands = self.hands.copy()
        twin.neutral_hands = self.neutral_hands.copy()
        twin.captured = self.captured.copy()
        twin.melted = self.melted.copy()
        twin.out = self.out.copy()
        twin.towers = self.towers.copy()
        twin.ice = self.ice
        twin.border = self.border
        twin.reach = self.reach.copy()
        twin.shaped = self.shaped.copy()
        twin.present = self.present.copy()
        twin.controlled = self.controlled.copy()
        return twin

    def put(self, tile: int, tower: Tower) -> None:
        """Replace whatever stands on a tile."""
        bit, old, present = 1 << tile, self.towers[tile], self.present
        self.towers[tile] = tower
        self.shaped[old.shape] ^= bit
        self.shaped[tower.shape] ^= bit
        if old.controller != NOBODY:
            self.controlled[old.controller] ^= bit
            for colour in old.colours:
                present[colour] ^= bit
        if tower.controller != NOBODY:
            self.controlled[tower.controller] ^= bit
            for colour in tower.colours:
                present[colour] ^= bit

    def remove_tile(self, tile: int) -> None:
        """Turn an empty tile to water."""
        self.ice ^= 1 << tile
        self.shaped[EMPTY] ^= 1 << tile
        self.border |= self.board.neighbours[tile]
        reach = self.reach
        for other, shadow in self.board.shadows[tile]:
            reach[other] &= ~shadow

    def seats(self) -> range:
        return range(1, self.players + 1)

    def colours(self) -> list[int]:
        """The colours in the game, in the order in which they are captured."""
        return [*self.seats(), NEUTRAL] if self.neutrals else [*self.seats()]

    def count(self, colour: int, tiles: int) -> int:
        """How many pieces of a colour stand on these tiles."""
        return sum([self.towers[tile].count(colour) for tile in bits(tiles)])

    def score(self, seat: int) -> int:
        return self.controlled[seat].bit_count() + self.captured[seat] + self.melted[seat]
