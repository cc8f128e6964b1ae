"""Totals for the statistics tests: real games over many seeds, and outcomes made up to order."""

from dataclasses import replace

import numpy as np

from gofish_sim.analysis.summary import summarize
from gofish_sim.engine.player import prepare
from gofish_sim.engine.table import Table
from gofish_sim.engine.totals import Totals, chunk_of
from gofish_sim.engine.tournament import arrange
from gofish_sim.game.state import EMPTY_HAND
from gofish_sim.workflows.run.results import Results


def summaries(strategies, games, seeds, **options):
    """A run's summary for each seed, without the cost of starting workers for each."""
    tournament = arrange(strategies, **options)
    players = prepare(tournament)
    for seed in seeds:
        seeded = replace(tournament, seed=seed)
        table = Table(seeded, players, 0, seeded.setup.schedule.rounded_up(games))
        table.play_all()
        yield summarize(seeded.setup, chunk_of(seeded.setup, 0, table.rows).tally, games)


def coverage(records, key, truth):
    """The share of some records whose interval for `key` holds the truth."""
    return np.mean([each[f"{key}_ci"][0] <= truth <= each[f"{key}_ci"][1] for each in records])


def made_up(names, games, winner, folder=None):
    """The results of a two-player round robin whose games are won by `winner(game, a, b)`, with a < b."""
    setup = replace(arrange(["random"] * len(names)).setup, labels=tuple(names))
    lineups = setup.schedule.plan(0, games).rows[:, 2:].tolist()
    rows = []
    for game in range(games):
        lineup = lineups[game % len(lineups)]
        seat = lineup.index(winner(game, *sorted(lineup)))
        rows.append([game, 40, 20, EMPTY_HAND, 1 << seat, 0, *lineup, *((8, 4), (4, 8))[seat]])
    rows = np.array(rows)
    return Results(Totals.empty(setup) + chunk_of(setup, 0, rows), games, lambda: [rows], folder)
