"""A run's intervals and ratings: known values, extremes, and coverage over many seeds."""

import math

import numpy as np
import pytest
from samples import coverage, made_up, summaries

from gofish_sim.analysis.intervals import mean, proportion, t_quantile
from gofish_sim.analysis.ratings import bradley_terry
from gofish_sim.analysis.summary import quantiles

SEEDS = range(400)
ABOUT_95 = pytest.approx(0.95, abs=0.035)  # 400 seeds have a standard error of 0.011


@pytest.mark.parametrize(("freedom", "tabled"), [(1, 12.706), (2, 4.303), (4, 2.776), (9, 2.262), (120, 1.980)])
def test_students_t_matches_the_tables(freedom, tabled):
    assert t_quantile(0.975, freedom) == pytest.approx(tabled, abs=0.002)


def test_twenty_independent_wins_get_wilsons_interval():
    assert proportion([20] * 6, per_deal=1).interval == pytest.approx([20 / (20 + 1.96**2), 1], abs=1e-4)


def test_a_mean_that_never_varied_still_has_some_doubt():
    estimate = mean([10, 50, 10, 250, 50, 10], most=100)
    assert 0 < estimate.low < estimate.value == 5 < estimate.high < 100


def test_quantiles_are_the_least_values_that_reach_each_share():
    assert quantiles([5, 0, 45, 49, 1]) == {"p5": 0, "p25": 2, "p50": 2, "p75": 3, "p95": 3, "p99": 3}


@pytest.mark.parametrize(
    ("strategies", "players", "games"),
    [(["memory", "random"], 2, 300), (["random", "memory", "memory:span=4"], 3, 720)],
    ids=["one table of two", "many tables of three that share decks"],
)
def test_intervals_cover_the_truth_about_95_times_in_100(strategies, players, games):
    (truth,) = summaries(strategies, 400_000, [10**6], players=players)
    runs = list(summaries(strategies, games, SEEDS, players=players))
    for group, key in [("strategies", "win_rate"), ("strategies", "elo"), ("seats", "win_rate")]:
        for place, true in enumerate(truth[group]):
            assert coverage([run[group][place] for run in runs], key, true[key]) == ABOUT_95, (group, place, key)
    assert coverage([run["asks"] for run in runs], "mean", truth["asks"]["mean"]) == ABOUT_95
    assert coverage(runs, "tie_rate", truth["tie_rate"]) == ABOUT_95
    ahead = [{"rate_ci": run["head_to_head"]["rate_ci"][0][1]} for run in runs]
    assert coverage(ahead, "rate", truth["head_to_head"]["rate"][0][1]) == ABOUT_95


def test_an_even_match_is_covered_and_shows_no_cycle():
    runs = list(summaries(["random"] * 3, 300, SEEDS))
    assert coverage([run["strategies"][0] for run in runs], "win_rate", 0.5) == ABOUT_95
    assert coverage([run["strategies"][2] for run in runs], "elo", 1500) == ABOUT_95
    assert not any(run["cycle"] for run in runs)


def test_intervals_cover_when_tables_are_drawn():
    runs = list(summaries(["random"] * 3, 270, range(200), players=9, rules="openspiel"))
    assert coverage([run["strategies"][0] for run in runs], "win_rate", 1 / 9) >= 0.9
    assert coverage([run["strategies"][0] for run in runs], "elo", 1500) >= 0.9


def test_bradley_terry_recovers_the_strengths_behind_expected_wins():
    strengths = np.array([-1.5, 0.2, 0.3, 1.0])
    wins = 1e7 / (1 + np.exp(strengths - strengths[:, None])) * (1 - np.eye(4))
    assert bradley_terry(wins) == pytest.approx(strengths, abs=1e-5)


def test_three_wins_in_four_is_191_points():
    a, b = made_up("ab", 4000, lambda game, a, b: b if game % 4 == 0 else a).to_dict()["strategies"]
    assert a["elo"] - b["elo"] == pytest.approx(400 * math.log10(3), abs=0.1)
    assert a["elo"] + b["elo"] == pytest.approx(3000)


def test_a_perfect_score_gets_a_finite_rating_with_a_wide_interval():
    winner = made_up("ab", 20, lambda game, a, b: a).to_dict()["strategies"][0]
    assert 1600 < winner["elo"] < 2000
    assert 200 < winner["elo_ci"][1] - winner["elo_ci"][0] < 1500


def test_entrants_with_no_path_of_meetings_between_them_are_not_told_apart():
    strategies = made_up([f"s{n}" for n in range(120)], 20, lambda game, a, b: a).to_dict()["strategies"]
    rated = [each for each in strategies if each["elo"] is not None]
    assert [each["name"] for each in rated] == [each["name"] for each in strategies if each["seats_played"]]
    assert 2 < len(rated) <= 20
    assert all(-1000 < each["elo_ci"][0] < 1500 < each["elo_ci"][1] < 4000 for each in rated)


def rock_paper_scissors(game, a, b):
    return a if (a, b) == (0, 2) else b


def test_a_cycle_is_named_in_the_order_of_its_wins():
    results = made_up(["rock", "paper", "scissors"], 600, rock_paper_scissors)
    text = " ".join(repr(results).split())
    assert sorted(results.to_dict()["cycle"]) == ["paper", "rock", "scissors"]
    assert "not transitive" in text
    assert all(win in text for win in ("rock beats scissors", "scissors beats paper", "paper beats rock"))


@pytest.mark.parametrize(("games", "winner"), [(12, rock_paper_scissors), (600, lambda game, a, b: a)])
def test_no_cycle_is_claimed_from_a_few_games_or_for_a_ladder(games, winner):
    assert made_up("abc", games, winner).to_dict()["cycle"] == []


@pytest.mark.parametrize(
    ("probability", "freedom", "known"),
    [(1 - 0.025 / 275, 4, 13.35), (0.975, 1, 12.706), (0.975, 3, 3.182), (0.9995, 7, 5.408), (0.975, 1000, 1.962)],
)
def test_students_t_far_into_its_tail(probability, freedom, known):
    assert t_quantile(probability, freedom) == pytest.approx(known, rel=4e-4)
