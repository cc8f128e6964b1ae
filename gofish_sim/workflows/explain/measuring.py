"""Measuring one bot's habits: sharing rounds out among workers for as long as the time lasts, and adding them up."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import joblib
import numpy as np

from gofish_sim.analysis.habits import HABITS
from gofish_sim.analysis.intervals import sample_mean
from gofish_sim.analysis.summary import named
from gofish_sim.engine.tournament import Tournament
from gofish_sim.workers.isolated import IsolatedWorker
from gofish_sim.workers.packing import packed
from gofish_sim.workers.pool import Work
from gofish_sim.workflows.explain.coaching import BOT, Lesson, how_they_play, lesson

SECONDS = 10.0  # of play for each bot; starting and drawing take about five more
STEP_SECONDS = 1.0
FEWEST_ROUNDS, MOST_GAMES = 10, 1_000_000


def measured(
    tables: Sequence[Tournament], games: int | None, workers: Sequence[IsolatedWorker], work: Work
) -> dict[str, Any]:
    """A bot's part of the JSON. Its win rates and costs are means over the tables, which have one opponent each."""
    tables = [_settled(table, workers[0], work.timeout) for table in tables]
    per_round, bot = len(tables) * tables[0].players, tables[0].entrants[BOT]
    for note in bot.notes:
        work.progress.warn(note)
    most = math.ceil((games or MOST_GAMES) / per_round)
    steps = list(_lessons(list(map(packed, tables)), most, math.inf if games else SECONDS, workers, work))
    shares, coach_shares, gains = (
        np.concatenate([np.mean([getattr(each, name) for each in step], axis=0) for step in steps])
        for name in ("shares", "coach_shares", "gains")
    )
    played, lessons = len(shares) * per_round, [each for step in steps for each in step]
    habits = [
        {
            "name": name,
            "per_game": float(sum(each.moments[n] for each in lessons) / played),
            "coach_per_game": float(sum(each.coach_moments[n] for each in lessons) / played),
            **named("cost", sample_mean(gains[:, n], -1, 1)),
            "example": _best_example(tables, steps, n),
        }
        for n, name in enumerate(HABITS)
    ]
    return {
        "name": bot.label,
        "games": played,
        **named("win_rate", sample_mean(shares, 0, 1)),
        **named("coach_win_rate", sample_mean(coach_shares, 0, 1)),
        "habits": sorted(habits, key=lambda habit: -habit["cost"]),
        "notes": list(bot.notes),
        "error": None,
    }


def _settled(table: Tournament, worker: IsolatedWorker, timeout: float) -> Tournament:
    found = zip(table.entrants, worker.call(how_they_play, packed(table), timeout), strict=True)
    return replace(table, entrants=tuple(replace(each, compiled=how, notes=notes) for each, (how, notes) in found))


def _lessons(
    tables: Sequence[bytes], most: int, seconds: float, workers: Sequence[IsolatedWorker], work: Work
) -> Iterator[list[Lesson]]:
    """Each table's lesson from consecutive rounds. Only the clock ends it early, so the intervals stay valid."""

    def taught(worker: IsolatedWorker, rounds: range) -> list[Lesson] | Exception:
        try:
            return [worker.call(lesson, table, rounds, work.timeout) for table in tables]
        except Exception as error:  # raised below, so that the earliest is the one reported
            return error

    done, size, spent = 0, 1, 0.0
    while done < most and (spent < seconds or done < FEWEST_ROUNDS):
        size = min(size, math.ceil((most - done) / len(workers)))
        spans = [range(first, min(first + size, most)) for first in range(done, most, size)[: len(workers)]]
        began = time.monotonic()
        tasks = [joblib.delayed(taught)(*each) for each in zip(workers, spans, strict=False)]
        for outcome in joblib.Parallel(len(workers), "threading")(tasks):
            if isinstance(outcome, Exception):
                raise outcome
            yield outcome
        took = time.monotonic() - began
        spent += took * (done > 0)  # the first step starts the workers
        done, size = spans[-1].stop, max(1, min(8 * size, int(size * STEP_SECONDS / took)))


def _best_example(tables: Sequence[Tournament], steps: Sequence[Sequence[Lesson]], habit: int) -> dict[str, Any] | None:
    found = [(each.examples[habit], n) for step in steps for n, each in enumerate(step)]
    example, table = max(((each, n) for each, n in found if each), default=(None, 0))
    return example.position | {"against": tables[table].entrants[1].spec} if example else None
