import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.pacing import Lookout, Pace


def budgets(total, increment, *, used, lag=0.001, limit=1e9, decisions=300):
    """The budgets of a bot that uses this share of each. It must never run out of time."""
    pace, left, given_out = Pace(), total, []
    for _ in range(decisions):
        seconds = min(left, limit)
        given_out.append(pace.budget(seconds, left, increment))
        spent = used * given_out[-1] + lag
        assert spent < seconds
        left += increment - spent
    return given_out


@given(st.floats(1, 1e4), st.sampled_from([0, 0.01, 0.1, 2, 60]), st.sampled_from([0.05, 1, 1e9]), st.floats(0, 1.3))
def test_a_bot_that_overruns_its_budget_a_little_keeps_to_any_clock(total, increment, limit, used):
    assert min(budgets(total, increment, used=used, limit=limit, lag=0.0002)) >= 0


@pytest.mark.parametrize(("total", "increment"), [(10, 0.1), (60, 0), (2, 0.1)])
def test_the_plan_does_not_depend_on_the_speed_of_the_machine(total, increment):
    assert budgets(total, increment, used=0.1) == budgets(total, increment, used=1)


def test_a_limit_for_each_decision_is_mostly_used_once_it_is_known_to_be_no_total():
    pace = Pace()
    assert [pace.budget(0.1, 0.1, 0) for _ in range(3)] == pytest.approx([0.005, 0.06, 0.06])


def test_a_total_that_is_nearly_gone_leaves_no_budget():
    assert Pace().budget(0.08, 0.08, 5) == 0


def stops_at(lookout, *, budget=0.06, seconds=0.1, stall=0.0):
    """When a decision is stopped whose steps take a millisecond each, after this stall."""
    now = stall
    time_is_up = lookout.watch(lambda: now, budget, seconds)
    while not time_is_up():
        now += 0.001
    return now


def test_a_stall_shortens_the_next_decisions_until_it_is_forgotten():
    lookout = Lookout()
    assert stops_at(lookout) == pytest.approx(0.06, abs=0.002)
    assert stops_at(lookout, stall=0.02) == 0.02
    later = [stops_at(lookout) for _ in range(100)]
    assert later[0] < 0.015
    assert later[-1] == pytest.approx(0.06, abs=0.002)


@pytest.mark.parametrize("seconds", [60, None])
def test_a_stall_changes_nothing_on_a_long_clock(seconds):
    assert stops_at(Lookout(), budget=1, seconds=seconds, stall=0.5) == pytest.approx(1, abs=0.002)
