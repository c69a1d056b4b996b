import math
from itertools import permutations
from random import Random

import numpy as np
import pytest

from referee.standings.rankings import Rankings
from referee.standings.ratings import ELO, rate


def ratings(games):
    """Each game is its seats, its places and, if wanted, its teams and its sample."""
    rankings = Rankings()
    for seats, places, *more in games:
        rankings.add(seats, places, *(more or [range(len(seats))]))
    return rate(rankings, [sorted(rankings.bots)])


def width(rating):
    return rating.high - rating.low


@pytest.mark.parametrize("seats", [2, 3, 6])
def test_ratings_agree_with_choix(seats):
    rng, bots = np.random.default_rng(seats), 7
    strengths = rng.normal(size=bots)
    tables = [rng.permutation(bots)[:seats] for _ in range(60)]
    orders = [tuple(table[np.argsort(-strengths[table] - rng.gumbel(size=seats))]) for table in tables]
    ours = ratings([(list(map(str, order)), range(1, seats + 1)) for order in orders])
    # choix has no weights, so the real games are repeated until a virtual draw is a win each way between each pair.
    import choix  # It loads SciPy, which no other test needs.

    theirs = choix.ilsr_rankings(bots, orders * 2 * (bots - 1) + list(permutations(range(bots), 2)), tol=1e-10)
    assert [ours[str(bot)].rating for bot in range(bots)] == pytest.approx(ELO * (theirs - theirs.mean()), abs=1e-3)


def test_two_bots_get_the_elo_of_their_score_and_the_textbook_interval():
    rated = ratings([("ab", [1, 2])] * 750 + [("ab", [2, 1])] * 250)
    assert rated["a"].rating - rated["b"].rating == pytest.approx(400 * math.log10(750.5 / 250.5))
    assert width(rated["a"]) == pytest.approx(1.96 * ELO * math.sqrt(1 / 750 + 1 / 250), rel=0.01)


def test_draws_count_half_and_narrow_the_interval():
    decisive = ratings([("ab", [1, 2])] * 120 + [("ab", [2, 1])] * 80)["a"]
    drawn = ratings([("ab", [1, 2])] * 50 + [("ab", [2, 1])] * 10 + [("ab", [1, 1])] * 140)["a"]
    assert drawn.rating == pytest.approx(decisive.rating)
    assert width(drawn) < 0.6 * width(decisive)


def test_a_tie_is_an_equal_share_of_each_order():
    rest = [("abcd", [2, 1, 4, 3]), ("abcd", [4, 3, 1, 2])]
    tied = ratings(rest + [("abcd", [1, 1, 1, 4])] * 6)
    split = ratings(rest + [("abcd", [*order, 4]) for order in permutations([1, 2, 3])])
    assert [tied[name].rating for name in "abcd"] == pytest.approx([split[name].rating for name in "abcd"])


def test_sixteen_tied_seats_are_equal():
    assert all(abs(rating.rating) < 1e-6 for rating in ratings([("abcdefghijklmnop", [1] * 16)]).values())


def test_a_side_is_as_strong_as_the_mean_of_its_bots():
    alone = ratings([("ab", [1, 2])] * 7 + [("ab", [2, 1])] * 3)
    doubled = ratings([("aabb", [1, 1, 3, 3], [1, 1, 3, 3])] * 7 + [("aabb", [3, 3, 1, 1], [1, 1, 3, 3])] * 3)
    assert doubled["a"] == pytest.approx(alone["a"])
    carried = ratings([(seats, [1, 1, 3, 3], [1, 1, 3, 3]) for seats in ("abcd", "acbd", "adbc")] * 5)
    assert carried["a"].rating > 0 > carried["b"].rating == pytest.approx(carried["d"].rating)


@pytest.mark.parametrize("games", [1, 10, 10_000])
@pytest.mark.parametrize("places", [[1, 2], [1, 1], [1, 2, 3, 4, 5, 6], [1, 2, 2]])
def test_ratings_are_finite_when_every_game_ends_alike(games, places):
    rankings, names = Rankings(), "abcdef"[: len(places)]
    for _ in range(games):
        rankings.add(names, places, range(len(places)))
    rated = rate(rankings, [names])
    assert all(-20_000 < low < rating < high < 20_000 for rating, low, high in rated.values())
    assert (rated["a"].rating > rated["b"].rating + 1) == (places[0] < places[1])


def test_the_order_of_games_does_not_matter():
    rng = Random(1)
    games = [
        (
            rng.sample("abcdef", seats),
            [rng.randint(1, 3) for _ in range(seats)],
            range(seats),
            rng.choice([None, *"xyz"]),
        )
        for seats in [2, 3, 4] * 30
    ]
    first, second = ratings(games), ratings(rng.sample(games, len(games)))
    assert all(first[name] == pytest.approx(second[name], abs=1e-6) for name in first)


def test_a_set_counts_as_one_sample():
    outcomes = [[1, 2]] * 120 + [[2, 1]] * 80
    once = ratings([("ab", places) for places in outcomes])["a"]
    echoed = ratings([("ab", places, [1, 2], str(n)) for n, places in enumerate(outcomes) for _ in range(4)])["a"]
    assert width(echoed) == pytest.approx(width(once), rel=0.02)


def test_repeats_narrow_no_interval():
    distinct = [("ab", [1, 2], [1, 2], None, 0), ("ba", [2, 1], [1, 2], None, 1), ("ba", [1, 2], [1, 2], None, 2)]
    once = ratings(distinct)["a"]
    assert ratings(distinct * 100)["a"] == pytest.approx(once)
    assert width(ratings(distinct + distinct[:1] * 100)["a"]) > width(once)


def test_repeated_sets_narrow_no_interval():
    def sets(times):
        outcomes = enumerate([[1, 2]] * 12 + [[2, 1]] * 8)
        return [
            ("ab", places, [1, 2], f"{n}.{time}", 2 * n + half)
            for n, places in outcomes
            for time in range(times)
            for half in (0, 1)
        ]

    assert ratings(sets(10))["a"] == pytest.approx(ratings(sets(1))["a"])


def test_a_bot_that_loses_half_its_games_the_same_way_is_rated_level():
    wins = [("ab", [1, 2], [1, 2], None, play) for play in range(1, 101)]
    assert ratings(wins + [("ab", [2, 1], [1, 2], None, 0)] * 100)["a"].rating == pytest.approx(0, abs=1e-6)


def test_sides_that_never_met_are_no_sample_of_each_other():
    played = [("bc", [1, 2])] * 30 + [("bc", [2, 1])] * 10
    alone, rated = ratings(played), ratings(played + [("abc", [1, 2, 2], [1, 2, 3], None, None, "", True)] * 100)
    assert rated["b"].rating - rated["c"].rating == pytest.approx(alone["b"].rating - alone["c"].rating, abs=8)
