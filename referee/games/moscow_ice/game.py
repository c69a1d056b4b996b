"""Moscow Ice behind the `Game` interface: its options, the order of turns, and the result."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, ClassVar, Self

from referee.games.errors import BadOption
from referee.games.fields import Fields
from referee.games.game import Game, rank
from referee.games.moscow_ice.evaluation import evaluate
from referee.games.moscow_ice.moves import PASS, legal_moves
from referee.games.moscow_ice.picture import draw
from referee.games.moscow_ice.position import read_position, write_position
from referee.games.moscow_ice.race import Race, race_of
from referee.games.moscow_ice.refusals import check_move
from referee.games.moscow_ice.stacks import FULL
from referee.games.moscow_ice.table import Table, board_for, table_for
from referee.games.options import Options
from referee.wording import listing, quote

if TYPE_CHECKING:
    from referee.games.drawing import Picture


class MoscowIce(Game):
    name: ClassVar[str] = "moscow-ice"
    designer: ClassVar[str] = "Kendall Johns"
    player_counts: ClassVar[tuple[int, ...]] = (2, 3, 4, 6)
    option_help: ClassVar[Mapping[str, str]] = {
        "partners": "true or false; with 4 or 6 players, the two seats of a side are a team",
        "swap_start": "none, or sides such as 1,3 whose two seats exchange start cells; with 4 or 6 players",
        "closed_lines": "true or false; no jump may land on another side's line, even in passing",
        "sticky_jumps": "true or false; landing on an opponent's piece ends a series of jumps",
        "back_jumps": "true or false; a series that ends on a higher level may jump backward on the way",
    }

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        sides = board_for(self.players).sides
        partners = options.flag("partners")
        if partners and self.players == sides:
            raise BadOption(f"partners=true needs 4 or 6 players: with {self.players} it must be false")
        swapped = _settle_swap_start(options, self.players, sides)
        closed, sticky, back = options.flag("closed_lines"), options.flag("sticky_jumps"), options.flag("back_jumps")
        self._race = _start(table_for(self.players, partners, closed, sticky, back), tuple(swapped)).copy()

    def copy(self) -> Self:
        twin = self._blank_twin()
        twin._race = self._race.copy()
        return twin

    def generate_moves(self) -> list[str]:
        return legal_moves(self._race, self.to_move or 0)

    def check_move(self, move: str) -> None:
        check_move(self._race, self.to_move or 0, move)

    def apply_move(self, move: str) -> None:
        race, seat = self._race, self.to_move or 0
        table = race.table
        if move != PASS:
            origin, target = table.board.move_cells[move]
            race.move(origin, target)
            if race.scores[seat] == table.full_score and race.has_won(seat):
                self.to_move = None
                return
        seat = seat % table.players + 1
        while table.partners and race.has_finished(seat):
            seat = seat % table.players + 1
        self.to_move = seat

    def team(self, seat: int) -> int:
        return self._race.table.teams[seat]

    def is_out(self, seat: int) -> bool:
        return self._race.table.partners and self._race.has_finished(seat)

    def scores(self) -> list[int]:
        return self._race.scores[1:]

    def places(self) -> list[int]:
        race = self._race
        seats, teams = race.table.seats, race.table.teams
        if self.to_move is None:
            return rank([race.has_won(seat) for seat in seats])
        # A seat can hem in its own blocking piece and so stop the race for good, which must not earn it a draw.
        blocking = {teams[seat] for seat in seats if race.blocking_cells(seat)}
        return rank([teams[seat] not in blocking for seat in seats])

    def evaluate(self, seat: int) -> float:
        return evaluate(self._race, seat)

    def showboard(self) -> str:
        return draw(self._race, self.to_move)

    def draw_board(self, before: Self | None, move: str | None) -> "Picture":
        from referee.games.moscow_ice import art

        return art.draw(self._race, move)

    def describe_move(self, move: str) -> str:
        from referee.games.moscow_ice import art

        return art.describe(self._race, move)

    def write_fields(self) -> dict[str, str]:
        return write_position(self._race, self.to_move)

    def read_fields(self, fields: Fields) -> None:
        self._race, self.to_move = read_position(self._race.table, fields)


def _settle_swap_start(options: Options, players: int, sides: int) -> list[int]:
    text = options.text("swap_start", "none")
    words = [] if text == "none" else text.split(",")
    if words and players == sides:
        raise BadOption(f"swap_start needs 4 or 6 players: with {players} it must be none, not {quote(text)}")
    allowed = [str(side) for side in range(1, sides + 1)]
    if not set(words) <= set(allowed) or len(set(words)) < len(words):
        raise BadOption(
            f"swap_start must be none, or some of the sides {listing(allowed, 'and')}, each once and with commas "
            f"between them, not {quote(text)}"
        )
    options.settle("swap_start", ",".join(sorted(words)) or "none")
    return sorted([int(word) for word in words])


@cache
def _start(table: Table, swapped_sides: tuple[int, ...]) -> Race:
    """The set-up, which every game with these options copies."""
    stacks = [0] * len(table.board.names)
    for seat in table.seats:
        for cell in table.start_cells(seat, list(swapped_sides)):
            stacks[cell] = seat * FULL
    return race_of(table, stacks)
