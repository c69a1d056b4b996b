"""The state of a game, its legal moves and what they do.

Invariants:
- A force field stands on a snowman of its owner. Nobody can land there to attack it, and the field goes before the
  owner next moves. So a seat never goes out while it has a field.
- The seat whose turn it is has no field. Every field therefore bars the one seat that can travel.
- `occupied` and `shielded` follow from `snowmen` and `fields`, which change only in `set_snowmen` and `set_field`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Self

from referee.games.errors import BadOption
from referee.games.fields import Fields
from referee.games.game import CHANCE, Game, rank
from referee.games.options import Options
from referee.games.snowman_meltdown import evaluation, picture, position, refusals
from referee.games.snowman_meltdown.board import (
    CELLS,
    CLOCK_LIMIT,
    FULL_SIZE,
    STARTING_COINS,
    SUIT_NAMES,
    SUITS,
    TILES,
    cells_under,
    snowman_on,
)
from referee.games.snowman_meltdown.moves import (
    ANSWER,
    ATTACK,
    DEAL,
    FIELD,
    FIRST,
    FIRST_MOVES,
    MOVE,
    OVER,
    SHRINK_MOVES,
    SHRINKS,
    TILE_MOVES,
    TRAVELS,
    attack_moves,
    field_moves,
    travel_moves,
)
from referee.wording import counted, listing, quote

if TYPE_CHECKING:
    from referee.games.drawing import Picture


def _settle_suits(options: Options, players: int) -> str:
    suits = options.text("suits", SUITS[:players])
    if strange := [letter for letter in suits if letter not in SUITS]:
        cause = f"has {quote(strange[0])}, which is no suit"
    elif repeated := [letter for letter in suits if suits.count(letter) > 1]:
        cause = f"repeats {repeated[0]}"
    elif len(suits) != players:
        cause = f"has {counted(len(suits), 'letter')} for {players} players"
    else:
        options.settle("suits", suits)
        return suits
    allowed = listing((f"{suit} ({name})" for suit, name in SUIT_NAMES.items()), "and")
    raise BadOption(
        f"suits {quote(suits)} {cause}: give {players} different letters, one a seat, from {allowed}, "
        f"as in suits={SUITS[:players]}"
    )


class SnowmanMeltdown(Game):
    """Lists with one item a seat are indexed by `seat - 1`."""

    name: ClassVar[str] = "snowman-meltdown"
    designer: ClassVar[str] = "Ron and Marty Hale-Evans"
    player_counts: ClassVar[tuple[int, ...]] = (2, 3, 4)
    option_help: ClassVar[Mapping[str, str]] = {
        "suits": "one different letter a seat, from s, m, c and a, as in ca (default: the first letters of smca)"
    }

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.suits = _settle_suits(options, self.players)
        self.to_move = CHANCE
        self.phase: str = DEAL
        self.turn = 0
        """The seat whose turn it is, also while another answers its hold-up; 0 outside the turns."""
        self.tiles: list[str] = []
        """The tiles dealt so far, by cell."""
        self.snowmen: list[tuple[int, ...]] = [()] * self.players
        self.occupied = [0] * self.players
        """The cells under each seat's snowmen."""
        self.fields = [0] * self.players
        """Each seat's force field, as a set of one cell or none."""
        self.shielded = 0
        """The cells under any force field."""
        self.coins = [STARTING_COINS] * self.players
        self.clocks = [0] * self.players
        self.out: tuple[int, ...] = ()
        """The seats that are out, earliest first."""
        self.attacked_cell = 0
        """Where the traveller landed. It means something only during an attack and its answer."""
        self.held_size = 0
        """The size of the snowman that is held up. It means something only during the answer."""

    def copy(self) -> Self:
        twin = self._blank_twin()
        twin.suits, twin.phase, twin.turn, twin.out = self.suits, self.phase, self.turn, self.out
        twin.tiles, twin.snowmen, twin.occupied = self.tiles.copy(), self.snowmen.copy(), self.occupied.copy()
        twin.fields, twin.coins, twin.clocks = self.fields.copy(), self.coins.copy(), self.clocks.copy()
        twin.shielded, twin.attacked_cell, twin.held_size = self.shielded, self.attacked_cell, self.held_size
        return twin

    def is_out(self, seat: int) -> bool:
        return seat in self.out

    def scores(self) -> list[int]:
        return [sum([snowman & 3 for snowman in snowmen]) for snowmen in self.snowmen]

    def places(self) -> list[int]:
        """Seats still in by score, then the others, the later out the better."""
        merits = self.scores()
        for order, seat in enumerate(self.out):
            merits[seat - 1] = order - self.players
        return rank(merits)

    def evaluate(self, seat: int) -> float:
        return evaluation.evaluate(self, seat)

    def showboard(self) -> str:
        return picture.draw(self)

    def draw_board(self, before: Self | None, move: str | None) -> "Picture":
        from referee.games.snowman_meltdown import art

        return art.draw(self, before, move)

    def describe_move(self, move: str) -> str:
        from referee.games.snowman_meltdown import art

        return art.describe(self, move)

    def write_fields(self) -> dict[str, str]:
        return position.write(self)

    def read_fields(self, fields: Fields) -> None:
        position.read(self, fields)

    def check_move(self, move: str) -> None:
        refusals.check(self, move)

    def generate_moves(self) -> list[str]:
        phase = self.phase
        if phase == MOVE:
            return self._travels_and_shrinks()
        if phase == FIELD:
            return list(field_moves(self.occupied[self.turn - 1]))
        if phase == DEAL:
            dealt = set(self.tiles)
            return [move for tile, move in TILE_MOVES.items() if tile not in dealt]
        if phase == ATTACK:
            return [move for seat, size in self.targets() for move in attack_moves(seat, size)]
        if phase == ANSWER:
            return ["pay", "refuse"] if self.coins[self.held_seat() - 1] else ["refuse"]
        return list(FIRST_MOVES[: self.players])

    def _travels_and_shrinks(self) -> list[str]:
        mover = self.turn - 1
        # Snowmen of one size on one tile are alike, and share their moves.
        snowmen = set(self.snowmen[mover])
        moves: list[str] = []
        if self.clocks[mover] < CLOCK_LIMIT:
            suit, has_coin = self.suits[mover], self.coins[mover] > 0
            for snowman in snowmen:
                tile = self.tiles[snowman >> 2]
                moves += travel_moves(snowman, tile, tile[0] == suit, has_coin)
            if self.shielded:
                moves = _clear_of(self.shielded, moves)
        for snowman in snowmen:
            moves.append(SHRINK_MOVES[snowman])
        return moves

    def targets(self) -> list[tuple[int, int]]:
        """The (seat, size) of the snowmen that the traveller has landed on, each kind once."""
        found = []
        for seat, snowmen in enumerate(self.snowmen, 1):
            if seat != self.turn:
                for snowman in snowmen:
                    if snowman >> 2 == self.attacked_cell and (seat, snowman & 3) not in found:
                        found.append((seat, snowman & 3))
        return found

    def held_seat(self) -> int:
        """The seat that is answering a hold-up."""
        assert self.to_move is not None
        return self.to_move

    def seat_after(self, seat: int) -> int:
        """The next seat in turn order that is still in."""
        seat = seat % self.players + 1
        while seat in self.out:
            seat = seat % self.players + 1
        return seat

    def rival_cells(self, seat: int) -> int:
        """The cells under the snowmen of all other seats."""
        cells = 0
        for other, occupied in enumerate(self.occupied, 1):
            if other != seat:
                cells |= occupied
        return cells

    def set_snowmen(self, seat: int, snowmen: list[int]) -> None:
        self.snowmen[seat - 1] = tuple(snowmen)
        self.occupied[seat - 1] = cells_under(snowmen)

    def set_field(self, seat: int, cells: int) -> None:
        self.fields[seat - 1] = cells
        # Two seats may have fields on one tile, so one that goes does not simply clear its cell.
        shielded = 0
        for field in self.fields:
            shielded |= field
        self.shielded = shielded

    def apply_move(self, move: str) -> None:
        phase = self.phase
        if phase == MOVE:
            if move in SHRINKS:
                self._shrink(SHRINKS[move])
            else:
                snowman, cell, paid = TRAVELS[move]
                self._travel(snowman, cell, paid)
        elif phase == FIELD:
            if move != "done":
                self.coins[self.turn - 1] -= 1
                self.set_field(self.turn, 1 << CELLS[move[-2:]])
            self._begin_turn(self.seat_after(self.turn))
        elif phase == DEAL:
            self._deal(move[-2:])
        elif phase == ATTACK:
            self._attack(int(move[-3]), int(move[-1]), move.startswith("holdup"))
        elif phase == ANSWER:
            self._answer(move == "pay")
        else:
            self._begin_turn(int(move[-1]))

    def _deal(self, tile: str) -> None:
        seat = self.suits.find(tile[0]) + 1
        if seat:
            self.set_snowmen(seat, [*self.snowmen[seat - 1], snowman_on(len(self.tiles), FULL_SIZE)])
        self.tiles.append(tile)
        if len(self.tiles) == len(TILES):
            self.phase = FIRST

    def _begin_turn(self, seat: int) -> None:
        self.phase = MOVE
        self.to_move = self.turn = seat
        if self.fields[seat - 1]:
            self.set_field(seat, 0)

    def _travel(self, snowman: int, cell: int, paid: bool) -> None:
        seat = self.turn
        if paid:
            self.coins[seat - 1] -= 1
        snowmen = list(self.snowmen[seat - 1])
        snowmen[snowmen.index(snowman)] = snowman_on(cell, snowman & 3)
        self.set_snowmen(seat, snowmen)
        if self.rival_cells(seat) >> cell & 1:
            # The landing stops the clock, however the attack turns out.
            self.clocks[seat - 1] = 0
            self.attacked_cell = cell
            self.phase = ATTACK
        else:
            self.clocks[seat - 1] += 1
            self._offer_field()

    def _shrink(self, snowman: int) -> None:
        # A shrink by choice is one more turn without a landing. Only the forced one returns the count to 0.
        clock = self.clocks[self.turn - 1]
        self.clocks[self.turn - 1] = 0 if clock == CLOCK_LIMIT else clock + 1
        self._melt(self.turn, snowman)

    def _attack(self, owner: int, size: int, hold_up: bool) -> None:
        if hold_up:
            self.held_size = size
            self.phase = ANSWER
            self.to_move = owner
        else:
            self._melt(owner, snowman_on(self.attacked_cell, size))

    def _answer(self, pays: bool) -> None:
        owner = self.held_seat()
        if pays:
            self.coins[owner - 1] -= 1
            self.coins[self.turn - 1] += 1
            self._offer_field()
        else:
            self._melt(owner, snowman_on(self.attacked_cell, self.held_size))

    def _melt(self, owner: int, snowman: int) -> None:
        """Take one size off a snowman, and go on with the turn unless that ends the game."""
        snowmen = list(self.snowmen[owner - 1])
        snowmen.remove(snowman)
        if snowman & 3 > 1:
            snowmen.append(snowman - 1)
        self.set_snowmen(owner, snowmen)
        if not snowmen:
            self.out += (owner,)
            self.clocks[owner - 1] = 0
        if len(self.out) == self.players - 1:
            self.phase = OVER
            self.turn = 0
            self.to_move = None
        else:
            self._offer_field()

    def _offer_field(self) -> None:
        seat = self.turn
        if self.coins[seat - 1] and self.snowmen[seat - 1]:
            self.phase = FIELD
            self.to_move = seat
        else:
            self._begin_turn(self.seat_after(self.turn))


def _clear_of(cells: int, travels: list[str]) -> list[str]:
    """The travels that land on none of `cells`."""
    return [move for move in travels if not cells >> TRAVELS[move][1] & 1]
