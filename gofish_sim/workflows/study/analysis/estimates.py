"""A tournament's design measures, estimated from its tally."""

import math
from dataclasses import replace

from gofish_sim.analysis.intervals import Estimate, mean, proportion
from gofish_sim.analysis.summary import seat_win_rate, win_rate
from gofish_sim.engine.setup import Setup
from gofish_sim.engine.tally import Tally

UNKNOWN_SKILL = Estimate(None, -1.0, 1.0, 1.0, 0)


def design_measures(setup: Setup, tally: Tally) -> dict[str, Estimate]:
    """Every measure of a cell but skill, which has a tournament of its own."""
    rules, players, ratio = setup.rules, setup.players, tally.game_ratio
    return {
        "first_seat_advantage": _above(1 / players, seat_win_rate(setup, tally, 0)),
        "asks": mean(ratio("asks"), rules.max_asks),
        "turns": mean(ratio("turns"), rules.max_asks),
        "tie_rate": proportion(ratio("ties"), players),
        "stalled_rate": proportion(ratio("stalls"), players),
        "hit_rate": proportion(ratio("hit_rate"), math.inf),
        "choices_per_ask": mean(ratio("choices"), (players - 1) * rules.ranks),
        "lead_changes": mean(ratio("lead_changes"), rules.total_books),
        "comeback_rate": proportion(ratio("comebacks"), players),
        "winning_margin": mean(ratio("margin"), rules.total_books),
    }


def skill(setup: Setup, tally: Tally) -> Estimate:
    """The first entrant's win rate, on a scale where an even result is 0 and winning every game is 1."""
    even = 1 / setup.players
    return _above(even, win_rate(setup, tally, 0), unit=1 - even)


def _above(zero: float, rate: Estimate, unit: float = 1.0) -> Estimate:
    value = None if rate.value is None else (rate.value - zero) / unit
    low, high = (rate.low - zero) / unit, (rate.high - zero) / unit
    return replace(rate, value=value, low=low, high=high, error=rate.error / unit)
