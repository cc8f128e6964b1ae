"""The confidence sequence, on numbers whose true mean is known."""

from collections import Counter

import numpy as np
import pytest

from gofish_sim.workflows.compare.sequential import PARTS, confidence_interval, is_settled, looks, verdict

VALUES = np.array([-1, -0.5, 0, 0.5, 1])


def test_the_gambler_starts_with_no_more_than_one_unit():
    assert 0.999 < PARTS.sum() <= 1


@pytest.mark.parametrize(
    "chances", [(0.18, 0.12, 0.4, 0.12, 0.18), (0.1, 0.1, 0.4, 0.15, 0.25), (0.01, 0, 0, 0.99, 0)], ids=str
)
def test_the_truth_leaves_the_interval_at_any_look_in_at_most_5_runs_in_100(chances):
    rng, truth, missed = np.random.default_rng(0), VALUES @ chances, 0
    for _ in range(100):
        counts = rng.multinomial(3 ** np.arange(13), chances).cumsum(axis=0)
        intervals = [confidence_interval(dict(zip(VALUES, row, strict=True)), 1) for row in counts]
        missed += not all(low <= truth <= high for low, high in intervals)
    assert missed <= 5


@pytest.mark.parametrize("rounds", [100, 10_000, 1_000_000])
def test_the_price_of_looking_is_less_than_double_the_width_of_one_look(rounds):
    low, high = confidence_interval({-1.0: rounds // 4, 0.0: rounds // 2, 1.0: rounds // 4}, 1)
    assert low == pytest.approx(-high)
    assert 1.5 < high / (1.96 * (0.5 / rounds) ** 0.5) < 2


def test_extremes_give_intervals_of_some_width_within_reach():
    assert confidence_interval(Counter([0.0]), 0.5) == pytest.approx((-0.5, 0.5), abs=0.01)
    low, high = confidence_interval({1.0: 10}, 1)
    assert 0 < low < high == 1
    low, high = confidence_interval({0.0: 10_000}, 1)
    assert -0.001 < low < 0 < high < 0.001


def test_looks_grow_by_a_tenth_and_end_at_the_cap():
    assert list(looks(1)) == [1]
    assert list(looks(20)) == [*range(1, 12), 13, 15, 17, 19, 20]


@pytest.mark.parametrize(
    ("low", "high", "answer", "settled"),
    [
        (0.02, 0.05, "a", True),
        (0.001, 0.09, "a", False),
        (-0.0095, -0.001, "b", True),
        (-0.004, 0.003, "equivalent", True),
        (-0.001, 0.006, "undecided", False),
    ],
)
def test_verdicts(low, high, answer, settled):
    assert (verdict(low, high, 0.005), is_settled(low, high, 0.005)) == (answer, settled)
