from referee.records.results import Result
from tests.standings.support import game, lines_of, reported, scheduled

A1, A2, B1, C1 = (digit * 64 for digit in "1234")


def entered(name, version, state="playing", failure=None):
    time = "2030-01-01T00:00:00Z"
    return {"type": "version", "name": name, "state": state, "version": version, "failure": failure, "time": time}


def wins(kind, times, winner, loser, cpu=None, **keys):
    """Each side is a name and a version."""
    names, versions = map(list, zip(winner, loser, strict=True))
    games = [game(names, [1, 2], labels=scheduled(kind), **keys) for _ in range(times)]
    return [Result(g.header | {"versions": versions}, g.entry | ({"cpu": cpu} if cpu else {}), g.play) for g in games]


def season(kind):
    """a's first version beats everyone, and its second loses to everyone."""
    return [
        *(entered("a", A1), entered("b", B1)),
        *wins(kind, 9, ("a", A1), ("b", B1)),
        *wins(kind, 2, ("b", B1), ("house", None)),
        entered("a", A2),
        *wins(kind, 3, ("house", None), ("a", A2)),
    ]


def test_a_ladder_ranks_an_entrant_by_its_present_version_and_keeps_the_earlier_in_sight():
    made = reported(*season("ladder"))
    assert [(line.rank, line.name, line.games) for line in made.lines] == [(1, "b", 11), (2, "house", 5), (3, "a", 3)]
    a = made.lines[2]
    assert [(each.digest, each.games, each.points) for each in a.versions] == [(A1, 9, 9), (A2, 3, 0)]
    assert a.versions[0].rating > made.lines[0].rating > a.versions[1].rating == a.rating
    assert (a.version, made.crosstable["a"], made.crosstable["b"]["a"]) == (A2, {"house": (0, 0, 3)}, (0, 0, 9))


def test_in_other_formats_an_entrant_keeps_the_points_of_all_its_versions():
    a = lines_of(*season("round-robin"))["a"]
    assert (a.rank, a.games, a.points, a.version) == (1, 12, 9, A2)
    assert [(each.games, each.rating) for each in a.versions] == [(9, None), (3, None)]


def test_a_version_that_has_not_played_has_no_rating_and_one_that_returns_has_its_games_back():
    fresh = lines_of(*season("ladder"), entered("b", C1))["b"]
    assert (fresh.rank, fresh.games, fresh.rating) == (3, 0, None)
    back = lines_of(*season("ladder"), entered("a", A1))["a"]
    assert (back.rank, back.games, len(back.versions)) == (1, 9, 2)


def test_a_failed_entry_has_a_line_and_takes_nothing_from_an_earlier_version():
    made = reported(*season("ladder"), entered("b", C1, "failed", "no build"), entered("c", None, "failed", "no zip"))
    first, *_, last = made.lines
    assert (first.name, first.version, first.games, first.failure) == ("b", B1, 11, "no build")
    assert (last.name, last.version, last.points, last.failure) == ("c", None, 0, "no zip")
    assert "The entry of c failed, and scores nothing: no zip." in made.notes


def test_the_same_moves_by_a_new_version_are_no_repeat():
    games = [*wins("ladder", 1, ("a", A1), ("b", B1), play="x"), *wins("ladder", 1, ("a", A2), ("b", B1), play="x")]
    assert lines_of(entered("a", A1), entered("b", B1), entered("a", A2), *games)["b"].repeats == 0


def test_cpu_times_are_summed_where_they_were_measured():
    lines = lines_of(
        *wins("swiss", 2, ("a", None), ("b", None), cpu=[{"in_turn": 1_500_000, "out_of_turn": 500}, None])
    )
    assert [(line.cpu_in_turn, line.cpu_out_of_turn) for line in lines.values()] == [(3.0, 0.001), (None, None)]
