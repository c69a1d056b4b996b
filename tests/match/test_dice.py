"""The fixed answers here were computed with openssl, from the definitions in docs/records.md."""

from collections import Counter

import pytest

from referee.match.dice import Dice, bot_seed, commitment, fixed_seed
from referee.records.archive import Archive
from tests.records.support import KEY, create

SEED = bytes(range(32))


def draws(dice, sides, count, stream="chance"):
    return [dice.draw(stream, sides) for _ in range(count)]


def test_commitment_and_seeds_never_change():
    assert commitment("game", SEED) == "40faeb0f9ec620739d75cd9c7dfe0df8bcf31c50b94e5b7f2e22eeffc22e6e3b"
    assert fixed_seed("abc", 1).hex() == "2f56a27cc32cb81a4681b2f05788194502137bc7b77e63b8122cb43843c88223"
    assert bot_seed(SEED, 2) == 0xB9CBA58D >> 1
    assert KEY.derive("dice a b").hex() == "b8ef4a58036e391f40289061b0688329da39f7e5e4fdd724f733e2db7354e114"


def test_draws_never_change():
    assert draws(Dice(SEED, ["game", "ab", ""]), 6, 6) == [4, 1, 3, 5, 3, 1]


def test_value_in_the_uneven_remainder_is_rejected():
    # The blocks start 68e8, a0bd, 8067, ec31 and 5a39. With these sides, the three from 8000 up would favour low faces.
    assert draws(Dice(SEED, ["game", "ab", ""]), 2**63 + 1, 2) == [0x68E89EC1F070641A, 0x5A39910DBD1DE633]


@pytest.mark.parametrize(("sides", "chi_square_at_one_in_1000"), [(2, 10.83), (6, 20.52), (23, 48.27)])
def test_faces_are_equally_likely(sides, chi_square_at_one_in_1000):
    one_game = draws(Dice(SEED, []), sides, 1000 * sides)
    first_of_many = [Dice(SEED, [f"{number:x}"]).draw("chance", sides) for number in range(1000 * sides)]
    for counts in map(Counter, (one_game, first_of_many)):
        assert sorted(counts) == list(range(sides))
        assert sum((seen - 1000) ** 2 / 1000 for seen in counts.values()) < chi_square_at_one_in_1000


def test_streams_do_not_disturb_each_other():
    dice = Dice(SEED, [])
    others = draws(dice, 1000, 5, "forfeit")
    assert draws(dice, 1000, 5) == draws(Dice(SEED, []), 1000, 5) != others


def test_entropy_cannot_be_moved_between_seats():
    contexts = (["ab", ""], ["a", "b"], ["", "ab"])
    assert len({Dice(SEED, context).draw("chance", 2**60) for context in contexts}) == 3


@pytest.fixture
def archive(tmp_path):
    archive = Archive(tmp_path, KEY)
    yield archive
    archive.close(clean=False)


@pytest.mark.parametrize(("dice", "different_games"), [("fair", 4), ("fixed", 1), ("shared", 1)])
def test_entropy_and_id_change_fair_dice_alone(archive, dice, different_games):
    def fresh():
        return create(archive, "iceberg", seed=SEED, dice=dice, opening=20, max_moves=20)

    one, games = fresh(), set()
    for terms, entropy in [
        (one.terms, ["", ""]),
        (one.terms, ["1", ""]),
        (one.terms, ["", "1"]),
        (fresh().terms, ["", ""]),
    ]:
        contest = type(one)(terms, SEED)
        contest.begin(entropy)
        games.add(tuple(event["move"] for event in contest.events if event["type"] == "draw"))
    assert len(games) == different_games


def test_each_fair_game_has_a_seed_of_its_own(archive):
    assert len({create(archive).seed for _ in range(50)}) == 50


def test_fixed_seed_takes_any_command_line_text():
    assert len({fixed_seed(text, number) for text in ("", "1", "\udcff", "é") for number in (1, 11)}) == 8
