"""The search behind `tune`: CMA-ES over a strategy's dials."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gofish_sim.analysis.intervals import sample_mean
from gofish_sim.analysis.summary import named
from gofish_sim.game.streams import derive
from gofish_sim.players.dials import Dial, turned
from gofish_sim.players.entrant import Entrant
from gofish_sim.runs.auditions import Auditions

TEST_SHARE = 0.15  # of the games, kept for the test on fresh deals
MOST_TEST_ROUNDS = 200_000
PROBE_ROUNDS = 100


def with_effect(auditions: Auditions, start: Entrant, dials: list[Dial], seed: int, budget: int) -> list[Dial]:
    """The dials that change some game when turned far either way. The others would only drift."""
    settings = [start, *(turned(start, [dial], [position]) for dial in dials for position in (-3, 3))]
    rounds = min(PROBE_ROUNDS, max(1, budget // (10 * len(settings) * auditions.games_per_round)))
    auditions.progress.begin("Probing", rounds * auditions.games_per_round * len(settings))
    games = [rows.tobytes() for rows in auditions.rows(settings, seed_for(seed, -1), rounds)]
    size = len(auditions.tables)
    return [
        dial for n, dial in enumerate(dials) if games[size * (1 + 2 * n) : size * (3 + 2 * n)] != games[:size] * 2
    ] or dials


def seed_for(seed: int, generation: int) -> int:
    """Each generation has deals of its own, so that the search cannot learn particular ones."""
    return derive(seed, generation) % 2**63


@dataclass
class Search:
    """A budget of games, shared between the generations and the test that follows them."""

    auditions: Auditions
    start: Entrant
    dials: list[Dial]
    seed: int
    generations: int
    budget: int

    def __post_init__(self) -> None:
        per_round = self.auditions.games_per_round
        self.centres: list[NDArray[np.float64]] = [np.zeros(len(self.dials))]
        self.population = 2 * (4 + int(3 * math.log(len(self.dials))))  # twice the usual, because scores are noisy
        self.test_rounds = min(max(2, int(TEST_SHARE * self.budget) // (2 * per_round)), MOST_TEST_ROUNDS)
        left = self.budget // per_round - 2 * self.test_rounds
        self.generations = max(1, min(self.generations, left // (self.population + 1)))
        self.rounds = max(1, left // (self.generations * (self.population + 1)))
        self.games = (self.generations * (self.population + 1) * self.rounds + 2 * self.test_rounds) * per_round

    def run(self, step: float) -> dict[str, Any]:
        """Search, then test the result, and return that part of the summary. Ctrl-C names the best setting so far."""
        self.auditions.progress.begin("Tuning", self.games)
        try:
            curve = list(self._generations(step))
            fresh = seed_for(self.seed, self.generations)
            before, after = self.auditions.win_rates([self.start, self.best], fresh, self.test_rounds)
        except KeyboardInterrupt:
            self.auditions.progress.note(f"Interrupted. To carry on, tune {self.best.spec}")
            raise
        return {
            "tuned": self.best.spec,
            "games": self.games,
            "test_games": self.test_rounds * self.auditions.games_per_round,
            **named("win_rate_before", sample_mean(before, 0, 1)),
            **named("win_rate_after", sample_mean(after, 0, 1)),
            **named("gain", sample_mean(after - before, -1, 1)),
            "parameters": [{"name": d.name, "before": d.start, "after": self.best.mind[d.name]} for d in self.dials],
            "curve": curve,
        }

    @property
    def best(self) -> Entrant:
        """The mean of the last fifth of the centres, which is steadier than the last alone."""
        return turned(self.start, self.dials, np.mean(self.centres[-(len(self.centres) // 5 + 1) :], axis=0))

    def _generations(self, step: float) -> Iterator[dict[str, Any]]:
        """Move the centre a generation at a time, giving a point of the learning curve for each."""
        from cmaes import CMA

        size, seed = len(self.dials), seed_for(self.seed, -2) % 2**32
        optimizer = CMA(np.zeros(max(size, 2)), step, seed=seed, population_size=self.population)
        for generation in range(self.generations):
            points = [optimizer.ask() for _ in range(self.population)]
            settings = [turned(self.start, self.dials, point[:size]) for point in [self.centres[-1], *points]]
            centre, *rates = self.auditions.win_rates(settings, seed_for(self.seed, generation), self.rounds)
            optimizer.tell([(x, self._overshoot(x) - rate.mean()) for x, rate in zip(points, rates, strict=True)])
            self.centres.append(optimizer.mean[:size].copy())
            yield {"generation": generation, **named("win_rate", sample_mean(centre, 0, 1))}

    def _overshoot(self, point: NDArray[np.float64]) -> float:
        """A small cost for straying past a bound, where scores are flat and would not lead the search back."""
        values = [(dial, dial.start + at * dial.unit) for dial, at in zip(self.dials, point, strict=False)]
        return float(0.01 * sum(max(dial.low - value, value - dial.high, 0) / dial.unit for dial, value in values))
