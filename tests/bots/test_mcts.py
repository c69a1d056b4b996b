import json
from itertools import count
from random import Random

import pytest

from bots import Decision, greedy, mcts
from bots.pacing import Lookout
from referee.games import CHANCE, Game, Options, game_names, new_game
from referee.games.registry import game_class
from tests.support import match, referee

TABLES = [f"{name} players={players}" for name in game_names() for players in game_class(name).player_counts]


class Tree(Game):
    """A game written out as nested `(seat, {move: subtree})`, with lists of scores at its ends and no other hint."""

    name, designer, player_counts = "tree", "nobody", (2, 3, 4)

    def __init__(self, node, teams):
        super().__init__(Options({"players": str(len(teams))}, ["players"]))
        self.teams, self.node, self.to_move = teams, node, node[0]

    def team(self, seat):
        return self.teams[seat - 1]

    def scores(self):
        return self.node if self.to_move is None else [0] * self.players

    def generate_moves(self):
        return list(self.node[1])

    def check_move(self, move):
        assert move in self.node[1]

    def apply_move(self, move):
        self.node = self.node[1][move]
        self.to_move = self.node[0] if isinstance(self.node, tuple) else None

    showboard = write_fields = read_fields = None


def search(game, rng, work):
    return mcts.Search(game, rng, lambda: False).best_move(work)


def choices(moves, teams=(1, 2)):
    return {search(Tree((1, moves), teams), Random(seed), 2000) for seed in range(10)}


def die(wins):
    return (CHANCE, {str(face): [1, 0] if face < wins else [0, 1] for face in range(6)})


def test_it_takes_the_better_odds():
    assert choices({"poor": die(1), "draw": [0, 0], "good": die(4)}) == {"good"}
    assert choices({"poor": die(2), "draw": [0, 0]}) == {"draw"}


def test_it_expects_the_best_reply_even_when_that_pays_only_later():
    trap = (2, {"a": [1, 0], "b": [1, 0], "c": (1, {"d": (2, {"e": [1, 0], "f": [0, 1]})})})
    assert choices({"trap": trap, "draw": [0, 0]}) == {"draw"}


def test_it_gives_up_a_trap_once_it_has_seen_the_refutation_to_the_end():
    obvious = (1, {"take": [1, 0]})
    refutation = (1, {"only": (2, {"win": [0, 1]})})
    assert choices({"trap": (2, {"a": obvious, "b": obvious, "c": refutation}), "draw": [0, 0]}) == {"draw"}


def test_it_counts_on_its_partner_and_not_on_a_rival():
    ends = {"a": [1, 0, 1, 0], "b": [0, 1, 0, 1]}
    assert choices({"rival": (2, ends), "partner": (3, ends), "draw": [0] * 4}, teams=(1, 2, 1, 2)) == {"partner"}


def test_each_rival_plays_for_itself():
    selfish = (2, {"spite": [0, 0, 1], "share": [1, 1, 0]})
    assert choices({"offer": selfish, "second": [1, 2, 0]}, teams=(1, 2, 3)) == {"offer"}


@pytest.mark.parametrize("setup", [*TABLES, "moscow-ice players=4 partners=true"])
def test_it_plays_legally_at_every_table_and_leaves_the_game_alone(setup):
    game, rng = new_game(setup), Random(1)
    for number in range(120):
        if game.to_move is None:
            break
        before = game.position()
        searched = game.to_move and number % 4 == 0
        move = search(game, rng, 400) if searched else rng.choice(game.legal_moves())
        assert game.position() == before
        assert move in game.legal_moves()
        game.play(move)


def test_it_has_a_move_wherever_the_clock_stops_it():
    game = new_game("arktia")
    for allowed in range(30):
        looks = count()
        cut = mcts.Search(game, Random(1), lambda: next(looks) >= allowed)  # noqa: B023
        assert cut.best_move(1e9) in game.legal_moves()
        assert cut.cut_short
        assert next(looks) == allowed + 1


def test_a_search_that_the_clock_stopped_says_so():
    class Late(Decision):
        def elapsed(self):
            return 2.0

    assert mcts.choose(new_game("arktia"), Late(budget=1.0), Lookout()).endswith(f"\n{mcts.CUT_SHORT}")
    assert mcts.CUT_SHORT not in mcts.choose(new_game("arktia"), Late(budget=3.0), Lookout())


def test_it_outplays_greedy():
    wins = 0
    for number, name in enumerate(game_names() * 3):
        game, rng, seat = new_game(name, players=2), Random(number), 1 + number // len(game_names()) % 2
        for _ in range(300):
            if game.to_move == seat:
                game.play(search(game, rng, 1500))
            elif game.to_move is not None:
                game.play(greedy.choose(game, rng) if game.to_move else rng.choice(game.legal_moves()))
        wins += game.places()[seat - 1] < game.places()[2 - seat]
    assert wins >= 2 * len(game_names())


def test_with_a_seed_it_repeats(here):
    def moves(seed):
        (game,) = match("iceberg", "mcts", "mcts", "--seed", seed, "--max-moves", 4)
        events = json.loads(referee("show", game["record"], "--json").stdout)["events"]
        return [event["move"] for event in events if "move" in event]

    assert moves("one") == moves("one") != moves("two")


def test_it_lasts_a_whole_game_on_a_total_that_full_searches_would_use_up(here):
    (game,) = match("moscow-ice", "mcts", "greedy", "--clock", "5+0.01", "--max-moves", 120)
    assert game["forfeits"] == []
