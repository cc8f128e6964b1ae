"""Playing a tournament."""

import contextlib
import functools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gofish_sim.engine.totals import Chunk, Totals
from gofish_sim.engine.tournament import arrange, read_games
from gofish_sim.game.presets import DEFAULT_RULES, RulesSpec
from gofish_sim.inputs import flag
from gofish_sim.players.loading import StrategySpec, as_specs
from gofish_sim.reports.progress_bar import progress_for
from gofish_sim.storage.run_manifest import RunManifest
from gofish_sim.storage.stored_strategies import built_in_again
from gofish_sim.workers.pool import Work
from gofish_sim.workflows.check.skip_broken import with_everyone, without_the_broken
from gofish_sim.workflows.job import Job, Part
from gofish_sim.workflows.run.results import Results

DEFAULT_STRATEGIES = ("random", "memory", "counting")
DEFAULT_GAMES = 1_000_000
KEPT_GAMES = 250_000  # the most that a run with no folder keeps in memory


def run(
    strategies: Iterable[StrategySpec] | StrategySpec | None = None,
    *,
    rules: RulesSpec | None = None,
    switches: Mapping[str, object] | None = None,
    players: int | str | None = None,
    table: bool | None = None,
    fixed_seats: bool | None = None,
    games: int | float | str | None = None,
    seed: int | str | None = None,
    jobs: int | str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    skip_broken: bool = False,
    progress: bool = False,
) -> Results:
    """Play a round robin, or with `table=True` the one table that the strategies make up.

    A strategy is a strategy string, a function marked `@strategy`, or a pair of either and a dictionary of parameters.
    `rules` is a preset or a file, and `switches` changes it. Nothing is written unless `out` names a folder.
    Unless told otherwise, random, memory and counting play a million games under the default rules, with seed 0.
    With `resume`, whatever is not given is as in the run in `out`, though only built-in strategies may go unnamed.
    With `fixed_seats` that table is not rotated, so the first named always asks first.
    With `skip_broken` the strategies are checked first, and those that fail are left out and listed.
    """
    with Job(RunManifest, out, resume, Work(jobs, timeout, scheduler, progress_for(progress))) as job:
        usual = {"rules": DEFAULT_RULES, "seed": 0, "games": DEFAULT_GAMES}
        settings = job.settings(usual, rules=rules, players=players, table=table, fixed_seats=fixed_seats, seed=seed)
        if flag("table", settings["table"]):
            settings["players"] = players  # a table counts its own seats
        count = read_games(job.settings(usual, games=games)["games"])
        admitted = without_the_broken if flag("skip_broken", skip_broken) else with_everyone
        tournament = admitted(
            _specs(strategies, job), functools.partial(arrange, switches=switches, **settings), job.work
        )
        if job.stored and strategies is None:
            tournament = replace(tournament, skipped=job.stored.setup.skipped)
        count = tournament.setup.schedule.rounded_up(count)
        [part] = job.begin(RunManifest.of(tournament, count), [Part("", tournament, count)])
        job.work.progress.begin("Playing", count)
        return job.finish(_played(job, part))


def _specs(strategies: Iterable[StrategySpec] | StrategySpec | None, job: Job[RunManifest]) -> Sequence[StrategySpec]:
    if strategies is not None or not (job.folder and job.stored):
        return as_specs(DEFAULT_STRATEGIES if strategies is None else strategies)
    everyone, table = job.stored.strategies, job.stored.setup.schedule.table
    return built_in_again(everyone, table or range(len(everyone)), job.folder, job.stored.resume_command(job.folder))


def _played(job: Job[RunManifest], part: Part) -> Results:
    totals, kept = Totals.empty(part.tournament.setup), list[Chunk]()
    keep = not job.folder and part.games <= KEPT_GAMES and not job.work.scheduler

    def again() -> Iterable[Chunk]:
        if job.folder:
            from gofish_sim.storage.shards import Shards  # pyarrow is slow to load
            from gofish_sim.storage.stream import stored_chunks

            return stored_chunks(Shards(job.folder, job.runs[part.name]), [])
        with Work(job.work.jobs, job.work.timeout) as work:
            return kept or list(work.play(part.tournament, 0, totals.stop, keep_rows=True))

    job.so_far = lambda: Results(totals, part.games, again, job.folder) if totals.tally.games else None
    with contextlib.closing(job.chunks(part, keep_rows=keep)) as chunks:
        for chunk in chunks:
            kept += [chunk] * keep
            totals += chunk
    return Results(totals, part.games, again, job.folder)
