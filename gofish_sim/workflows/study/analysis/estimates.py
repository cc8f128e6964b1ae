"""A tournament's design measures, estimated from its tally."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gofish_sim.analysis.intervals import Estimate, mean, proportion
from gofish_sim.analysis.summary import seat_win_rate, win_rate
from gofish_sim.engine.setup import Setup
from gofish_sim.engine.tally import WHOLE_GAME, Tally
from gofish_sim.workflows.study.design.measures import SECONDS_PER_ASK

UNKNOWN = Estimate(None, -1.0, 1.0, 1.0, 0)


def design_measures(
    setup: Setup, tally: Tally, seconds_per_ask: float = SECONDS_PER_ASK, risk: float = 0.05
) -> dict[str, Estimate]:
    """Every measure of a cell but skill, which has a tournament of its own. Each interval misses with chance `risk`."""
    rules, players, ratio = setup.rules, setup.players, tally.game_ratio
    asks = mean(ratio("asks"), rules.max_asks, risk)
    askable = rules.deck_size if rules.ask_for == "card" else rules.ranks
    return {
        "first_seat_advantage": _above(1 / players, seat_win_rate(setup, tally, 0, risk)),
        "asks": asks,
        "turns": mean(ratio("turns"), rules.max_asks, risk),
        "tie_rate": proportion(ratio("ties"), players, risk=risk),
        "stalled_rate": proportion(ratio("stalls"), players, risk=risk),
        "hit_rate": proportion(ratio("hit_rate"), math.inf, risk=risk),
        "choices_per_ask": mean(ratio("choices"), (players - 1) * askable, risk),
        "lead_changes": mean(ratio("lead_changes"), rules.total_books, risk),
        "comeback_rate": proportion(ratio("comebacks"), players, risk=risk),
        "winning_margin": mean(ratio("margin"), rules.total_books, risk),
        "minutes": _above(0, asks, unit=60 / seconds_per_ask),
        "sitting_out": proportion(ratio("sitting_out"), players, WHOLE_GAME, risk),  # unknown if rows lack the column
    }


def skill(setup: Setup, tally: Tally, risk: float = 0.05) -> Estimate:
    """The first entrant's win rate, on a scale where an even result is 0 and winning every game is 1."""
    even = 1 / setup.players
    return _above(even, win_rate(setup, tally, 0, risk), unit=1 - even)


def entrant_at(setup: Setup, place: int) -> int:
    """The entrant that plays as the strategy named in some place. One table pools the seats that are alike."""
    return _entrants(setup)[place]


def contenders(setups: Sequence[Setup], labels: Sequence[str]) -> dict[str, int]:
    """The label and the first place of each strategy that some cell tells apart from the others.

    A varied parameter can make two of them one entrant in a cell. `labels` are as the strategies were named.
    """
    found: dict[tuple[int, ...], tuple[str, int]] = {}
    for place, entrants in enumerate(zip(*map(_entrants, setups), strict=False)):
        if entrants not in found:
            known = [setup.labels[n] for setup, n in zip(setups, entrants, strict=True)] + list(
                labels[place : place + 1]
            )
            taken = [label for label, _ in found.values()]
            found[entrants] = next((label for label in known if label not in taken), f"seat {place + 1}"), place
    return dict(found.values())


def _entrants(setup: Setup) -> Sequence[int]:
    return setup.schedule.table or range(len(setup.labels))


def _above(zero: float, rate: Estimate, unit: float = 1.0) -> Estimate:
    value = None if rate.value is None else (rate.value - zero) / unit
    low, high = (rate.low - zero) / unit, (rate.high - zero) / unit
    return replace(rate, value=value, low=low, high=high, error=rate.error / unit)
