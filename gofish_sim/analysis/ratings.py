"""Bradley-Terry ratings on the Elo scale, and cycles of wins that no single scale can describe."""

import graphlib
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from gofish_sim.analysis.intervals import MIN_ROUNDS, Estimate, proportion, t_quantile
from gofish_sim.engine.tally import Tally

Array = NDArray[np.float64]
AVERAGE = 1500
ELO = 400 / math.log(10)  # points for each unit of log odds
PRIOR = 0.25  # the precision of a normal prior on each strength: as much as one level game against the average says


def ratings(tally: Tally, players: int) -> list[Estimate | None]:
    """Each entrant's rating, or None for one that met no other."""
    wins = _pairwise_wins(tally)
    rated = np.flatnonzero((wins + wins.T).any(axis=1))
    found: list[Estimate | None] = [None] * len(wins)
    if not len(rated):
        return found
    among = np.ix_(rated, rated)
    rounds = np.array([tally.entrant_ratio(entrant)[0] for entrant in rated.tolist()])
    strengths = bradley_terry(wins[among])
    errors = _errors(wins[among], strengths, _scatter(tally, wins)[among], rounds, players)
    for entrant, strength, error, count in zip(
        rated, strengths.tolist(), errors.tolist(), rounds.tolist(), strict=True
    ):
        rating, half = AVERAGE + ELO * strength, ELO * error * t_quantile(0.975, max(count, MIN_ROUNDS) - 1)
        found[entrant] = Estimate(rating, rating - half, rating + half, ELO * error, count)
    return found


def bradley_terry(wins: Array) -> Array:
    """The likeliest strengths in log odds, by Newton's method. They average zero, and the prior keeps them finite."""
    strengths, meetings = np.zeros(len(wins)), wins + wins.T
    for _ in range(200):
        chances = _chances(strengths)
        gradient = (wins - meetings * chances).sum(axis=1) - PRIOR * strengths
        step = np.linalg.solve(_information(meetings, chances) + PRIOR * np.eye(len(wins)), gradient)
        strengths += step / max(1.0, abs(step).max())
        if abs(step - step.mean()).max() < 1e-9:
            break
    return np.asarray(strengths - strengths.mean())


def cycle(tally: Tally, players: int) -> list[int]:
    """Entrants who each beat the next, the last beating the first, beyond the chance that so many pairs allow."""
    entrants = len(tally.sums["books"])
    pairs = list(itertools.combinations(range(entrants), 2))
    beaten_by: dict[int, list[int]] = {entrant: [] for entrant in range(entrants)}
    for a, b in pairs:
        ahead = proportion(tally.pair_ratio(a, b), players, 2, risk=0.05 / len(pairs))
        if ahead.low > 0.5:
            beaten_by[b].append(a)
        elif ahead.high < 0.5:
            beaten_by[a].append(b)
    try:
        graphlib.TopologicalSorter(beaten_by).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1][:-1])
    return []


def _pairwise_wins(tally: Tally) -> Array:
    """How often the row's entrant finished ahead of the column's, a level finish counting half for each."""
    wins = np.zeros(tally.sums["products"].shape)
    for a, b in itertools.combinations(range(len(wins)), 2):
        _, halves, meetings = tally.pair_ratio(a, b)[:3]
        wins[a, b], wins[b, a] = halves / 2, meetings - halves / 2
    return wins


def _chances(strengths: Array) -> Array:
    return np.asarray((1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2)


def _information(meetings: Array, chances: Array) -> Array:
    weights = meetings * chances * chances.T
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _scatter(tally: Tally, wins: Array) -> Array:
    """The covariance of the entrants' totals of pairwise wins, from how they vary between rounds."""
    rounds, net = tally.game_ratio("asks")[0], (wins - wins.T).sum(axis=1)
    squares = tally.sums["products"].astype(np.float64) - np.outer(net, net) / rounds
    return np.asarray(squares / 4 * rounds / max(rounds - 1, 1))


def _errors(wins: Array, strengths: Array, scatter: Array, rounds: NDArray[np.int64], players: int) -> Array:
    """Standard errors by the sandwich formula, which holds however the games of a round depend on each other.

    Where an entrant's rounds are too few or too alike to show its variance, each deal counts as a single game.
    """
    meetings, chances, identity = wins + wins.T, _chances(strengths), np.eye(len(wins))
    unknown = (rounds < MIN_ROUNDS) | (np.diag(scatter) < 1e-6) | ~wins.any(axis=0) | ~wins.any(axis=1)
    assumed = players * (players - 1) * _information(meetings * (unknown[:, None] | unknown), chances)
    bread = (identity - 1 / len(wins)) @ np.linalg.inv(_information(meetings, chances) + PRIOR * identity)
    return np.asarray(np.sqrt(np.diag(bread @ (scatter + assumed + PRIOR * identity) @ bread.T)))
