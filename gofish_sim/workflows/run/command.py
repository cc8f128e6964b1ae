"""Playing a tournament."""

import contextlib
import functools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gofish_sim.engine.rows import Rows
from gofish_sim.engine.totals import Chunk, Totals
from gofish_sim.engine.tournament import Tournament, arrange, read_games
from gofish_sim.engine.watchdog import prepare
from gofish_sim.errors import InputError
from gofish_sim.game.presets import RulesSpec
from gofish_sim.inputs import user_path
from gofish_sim.players.loading import StrategySpec, as_specs
from gofish_sim.reports.progress_bar import progress_for
from gofish_sim.storage.files import discard_report, is_empty, locked, refuse_occupied, resumable
from gofish_sim.storage.manifest import Manifest, read_manifest
from gofish_sim.workers.pool import Workers
from gofish_sim.workers.progress import Progress
from gofish_sim.workflows.check.skip_broken import with_everyone, without_the_broken
from gofish_sim.workflows.results import Reported
from gofish_sim.workflows.run.results import Results
from gofish_sim.workflows.run.resuming import resume_command, stored_strategies, with_stored_settings

DEFAULT_STRATEGIES = ("random", "memory", "counting")
DEFAULT_GAMES = 1_000_000
SPREADSHEETS = ("standings.csv", "head_to_head.csv")
KEPT_GAMES = 250_000  # the most that a run with no folder keeps in memory


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run, a comparison or a study. `results` holds its whole rounds so far, or is None."""

    def __init__(self, results: Reported | None) -> None:
        self.results = results


def run(
    strategies: Iterable[StrategySpec] | StrategySpec | None = None,
    *,
    rules: RulesSpec | None = None,
    switches: Mapping[str, object] | None = None,
    players: int | str | None = None,
    table: bool | None = None,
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
    With `skip_broken` the strategies are checked first, and those that fail are left out and listed.
    """
    workers, folder = Workers(jobs, timeout, scheduler), checked_folder(out, resume)
    stored = Manifest.read(folder) if resume and folder and not is_empty(folder) else None
    count = read_games(games) if games is not None else stored.games if stored else DEFAULT_GAMES
    specs = as_specs(DEFAULT_STRATEGIES if strategies is None else strategies)
    if folder and stored and strategies is None:
        specs = stored_strategies(folder, stored)
    arranged = _arranger(stored, rules=rules, switches=switches, players=players, table=table, seed=seed)
    with progress_for(progress) as listener, workers:
        tournament = (without_the_broken if skip_broken else with_everyone)(specs, arranged, workers.timeout, listener)
        if stored and strategies is None:
            tournament = replace(tournament, skipped=stored.setup.skipped)
        count = tournament.setup.schedule.rounded_up(count)
        prepare(tournament)
        listener.begin("Playing", count)
        if folder is None:
            return play_unsaved(tournament, count, workers, listener)
        with resumable(folder), locked(folder):
            results = play_into(folder, tournament, count, workers, listener, resume=resume)
            try:
                results._write_report()
            except KeyboardInterrupt:
                raise Interrupted(results) from None
            return results


def _arranger(stored: Manifest | None, **settings: Any) -> Callable[[Iterable[StrategySpec]], Tournament]:
    """`arrange` with these settings. One that is None is the stored run's, or else the default."""
    given = {key: value for key, value in settings.items() if value is not None}
    return functools.partial(arrange, **(with_stored_settings(given, stored) if stored else given))


def checked_folder(out: str | os.PathLike[str] | None, resume: bool) -> Path | None:
    """The folder to write, refused before any work is done if it is taken."""
    if out is None:
        if resume:
            raise InputError("To resume, name the run's folder with --out.")
        return None
    folder = user_path(out)
    if resume and not is_empty(folder):
        read_manifest(folder)
    else:
        refuse_occupied(folder)
    return folder


def play_unsaved(tournament: Tournament, games: int, workers: Workers, progress: Progress) -> Results:
    """Play whole rounds, and write nothing."""
    keep = games <= KEPT_GAMES and not workers.scheduler
    kept: list[Rows] = []

    def chunks() -> Generator[Chunk, None, None]:
        with contextlib.closing(workers.play(tournament, 0, games, keep_rows=keep)) as played:
            for chunk in played:
                kept.extend([] if chunk.rows is None else [chunk.rows])
                progress.advance(chunk.stop - chunk.start)
                yield chunk

    def rows(totals: Totals) -> Iterable[Rows]:
        if kept:
            return kept
        with Workers(workers.jobs, workers.timeout) as again:
            return list(_rows_of(again.play(tournament, 0, totals.tally.games, keep_rows=True)))

    return _collected(tournament, chunks(), lambda totals: Results(totals, games, lambda: rows(totals)))


def play_into(
    folder: Path, tournament: Tournament, games: int, workers: Workers, progress: Progress, *, resume: bool
) -> Results:
    """Play whole rounds into a folder whose lock is held, storing the manifest and the games but no report."""
    from gofish_sim.storage.shards import Shards
    from gofish_sim.storage.stream import completed_chunks, refuse_another_run, stored_chunks  # pyarrow is slow to load

    manifest = Manifest.of(tournament, games)
    if resume and not is_empty(folder):
        refuse_another_run(folder, manifest, resume_command(folder, Manifest.read(folder)))
        discard_report(folder, SPREADSHEETS)
    else:
        refuse_occupied(folder)
    manifest.write(folder)
    store = Shards(folder, manifest)
    chunks = completed_chunks(tournament, store, workers, progress)
    return _collected(
        tournament, chunks, lambda totals: Results(totals, games, lambda: _rows_of(stored_chunks(store, [])), folder)
    )


def _collected(
    tournament: Tournament, chunks: Generator[Chunk, None, None], results: Callable[[Totals], Results]
) -> Results:
    totals = Totals.empty(tournament.setup)
    try:
        with contextlib.closing(chunks):
            for chunk in chunks:
                totals += chunk
    except KeyboardInterrupt:
        raise Interrupted(results(totals) if totals.tally.games else None) from None
    return results(totals)


def _rows_of(chunks: Iterable[Chunk]) -> Iterator[Rows]:
    return (chunk.rows for chunk in chunks if chunk.rows is not None)
