"""Estimates and 95% intervals from the moments of a ratio over rounds.

Games that share a deal are not independent, but rounds are: each is a fresh deal at every table. Taking the variance
between rounds also leaves out the differences between tables, which are fixed by the schedule and are not noise.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

EXACT_FREEDOM = 200
MIN_ROUNDS = 5  # fewer say too little about the variance


@dataclass(frozen=True)
class Estimate:
    """`value` is None if nothing was observed. `error`, the standard error, has `rounds - 1` degrees of freedom."""

    value: float | None
    low: float
    high: float
    error: float
    rounds: int

    @property
    def interval(self) -> list[float]:
        return [self.low, self.high]


@functools.lru_cache(maxsize=1024)
def t_quantile(probability: float, freedom: int) -> float:
    """Student's t: by bisection up to EXACT_FREEDOM, and from there by Abramowitz and Stegun's series 26.7.5."""
    if freedom <= EXACT_FREEDOM:
        low, high, freedom = -math.pi / 2, math.pi / 2, max(freedom, 1)
        for _ in range(56):
            angle = (low + high) / 2
            low, high = (angle, high) if _t_within(angle, freedom) < 2 * probability - 1 else (low, angle)
        return math.sqrt(freedom) * math.tan(angle)
    z = NormalDist().inv_cdf(probability)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def _t_within(angle: float, freedom: int) -> float:
    """The chance that t is no further from zero than sqrt(freedom) * tan(angle): their formulas 26.7.3 and 26.7.4."""
    odd = freedom % 2
    total, term = 0.0, math.sin(angle) * math.cos(angle) ** odd
    for n in range(1 + odd, freedom, 2):
        total, term = total + term, term * math.cos(angle) ** 2 * n / (n + 1)
    return (angle + total) * 2 / math.pi if odd else total


def standard_error(moments: Sequence[int]) -> float:
    """Of the ratio of two sums over rounds, by the delta method. Integers keep the subtraction exact."""
    rounds, x, n, xx, xn, nn = moments
    if rounds < 2:
        return 0.0
    return math.sqrt(max(xx * n * n - 2 * xn * x * n + nn * x * x, 0) * rounds / (rounds - 1) / n**4)


def proportion(moments: Sequence[int], per_deal: float, whole: int = 1, risk: float = 0.05) -> Estimate:
    """A rate from 0 to 1, whose amounts are counted in parts of `whole` and which has `per_deal` counts in a deal.

    This is Wilson's interval at the sample size that matches the measured variance (Korn and Graubard, 1998). With
    too few rounds, or no variation among them, it assumes the worst: that each deal is a single coin toss.
    """
    rounds, x, n = moments[:3]
    if n == 0:
        return Estimate(None, 0.0, 1.0, 0.5, 0)
    rate, error = x / (n * whole), standard_error(moments) / whole
    if rounds >= MIN_ROUNDS and error > 0:
        size, z = rate * (1 - rate) / error**2, t_quantile(1 - risk / 2, rounds - 1)
    else:
        size, z = max(rounds, n / per_deal), NormalDist().inv_cdf(1 - risk / 2)
    centre = (rate + z * z / (2 * size)) / (1 + z * z / size)
    half = z * math.sqrt(rate * (1 - rate) / size + z * z / (4 * size * size)) / (1 + z * z / size)
    low, high = max(0.0, min(rate, centre - half)), min(1.0, max(rate, centre + half))
    return Estimate(rate, low, high, error if rounds >= MIN_ROUNDS and error > 0 else half / z, rounds)


def mean(moments: Sequence[int], most: float, risk: float = 0.05) -> Estimate:
    """The mean of something from 0 to `most`, with Student's interval. One round says nothing, so gives that range.

    Rounds that are all alike do not prove that every round would be, so the interval allows for unseen extremes.
    """
    rounds, x, n = moments[:3]
    if rounds < 2:
        return Estimate(x / n if n else None, 0.0, float(most), most / 2, rounds)
    error = standard_error(moments)
    if error == 0:
        unseen = 1 - (risk / 2) ** (1 / rounds)  # the largest share of other rounds that could well have been missed
        return Estimate(x / n, x / n * (1 - unseen), x / n + unseen * (most - x / n), 0.0, rounds)
    half = t_quantile(1 - risk / 2, rounds - 1) * error
    return Estimate(x / n, max(0.0, x / n - half), min(float(most), x / n + half), error, rounds)


def sample_mean(values: NDArray[np.float64], least: float, most: float) -> Estimate:
    """The mean of independent values within a range. If none differs, one more at either end widens the interval."""
    rounds, value = len(values), float(values.mean())
    error = float(values.std(ddof=1)) / math.sqrt(rounds) if rounds > 1 else most - least
    half = t_quantile(0.975, rounds - 1) * (error or (most - least) / (rounds + 1))
    return Estimate(value, max(least, value - half), min(most, value + half), error, rounds)
