"""Studying what rules, player counts and parameters do to the game."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from gofish_sim.analysis.study_summary import Played
from gofish_sim.errors import InputError, quoted
from gofish_sim.game.presets import RulesSpec
from gofish_sim.players.loading import StrategySpec
from gofish_sim.reports.progress_bar import progress_for
from gofish_sim.runs.chunks import prepare
from gofish_sim.runs.files import is_empty, locked, refuse_occupied
from gofish_sim.runs.progress import Progress
from gofish_sim.runs.workers import Workers
from gofish_sim.studies.command import command_for
from gofish_sim.studies.design import read_design
from gofish_sim.studies.grid import Grid, Part, lay_out
from gofish_sim.studies.outline import Outline
from gofish_sim.studies.request import Request, StudySpec, bundled_studies, read_request
from gofish_sim.studies.timing import estimated_seconds
from gofish_sim.workflows.results import Results
from gofish_sim.workflows.run import Interrupted, checked_folder, play_into, play_unsaved
from gofish_sim.workflows.study_results import Forecast, StudyResults


def study(
    source: StudySpec | None = None,
    *,
    vary: Mapping[str, object] | None = None,
    strategies: Iterable[StrategySpec] | StrategySpec | None = None,
    rules: RulesSpec | None = None,
    switches: Mapping[str, object] | None = None,
    players: int | str | None = None,
    table: bool | None = None,
    games: int | float | str | None = None,
    seed: int | str | None = None,
    strong_player: StrategySpec | None = None,
    headline: str | None = None,
    title: str | None = None,
    dry_run: bool = False,
    jobs: int | str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    progress: bool = False,
) -> StudyResults | Forecast:
    """Play `games` games for every combination of the values in `vary`, and measure what each setting does.

    `source` is a study file or the name of a bundled one, and any other argument overrides it. With `dry_run`, list
    the cells and estimate the time instead. Nothing is written unless `out` names a folder.
    """
    workers, folder = Workers(jobs, timeout, scheduler), checked_folder(out, resume)
    keys = {"strategies": strategies, "rules": rules, "players": players, "table": table, "games": games, "seed": seed}
    keys |= {"strong_player": strong_player, "headline": headline, "title": title}
    request = _request(source, keys, switches or {}, vary or {})
    grid = lay_out(read_design(request))
    with progress_for(progress) as listener, workers:
        prepare(grid.cells[0].main.tournament)
        prepare(grid.cells[0].skill.tournament)
        if dry_run:
            return Forecast(grid, estimated_seconds(grid, workers))
        outline = Outline.of(grid, command_for(source, request, grid.design))
        listener.begin("Playing", grid.games)
        if folder is None:
            return _played(grid, outline, None, lambda p: play_unsaved(p.tournament, p.games, workers, listener))
        with locked(folder):
            return _stored(grid, outline, folder, workers, listener, resume=resume)


def _request(
    source: StudySpec | None, keys: Mapping[str, object], switches: Mapping[str, object], vary: Mapping[str, object]
) -> Request:
    if not isinstance(vary, Mapping):
        raise InputError(f"vary maps each setting to its values, as in {{'players': [2, 3]}}, not {quoted(vary)}.")
    if source is None and not vary:
        raise InputError(
            "Name a study file or a bundled study, or give --vary KEY=a,b. "
            f"The bundled studies are: {', '.join(bundled_studies())}."
        )
    request = Request() if source is None else read_request(source)
    request.override(keys, switches, vary)
    return request


def _stored(
    grid: Grid, outline: Outline, folder: Path, workers: Workers, progress: Progress, *, resume: bool
) -> StudyResults:
    """Play into a folder whose lock is held, each tournament in a folder of its own, and write the report."""

    def play(part: Part) -> Results:
        with locked(folder / part.name):
            return play_into(folder / part.name, part.tournament, part.games, workers, progress, resume=True)

    if resume and not is_empty(folder):
        _refuse_changes(folder, outline)
    else:
        refuse_occupied(folder)
    outline.write(folder)
    results = _played(grid, outline, folder, play)
    try:
        results._write_report()
    except KeyboardInterrupt:
        raise Interrupted(results) from None
    return results


def _refuse_changes(folder: Path, wanted: Outline) -> None:
    stored = Outline.read(folder)
    if differences := stored.differences(wanted):
        raise InputError(f"Cannot resume {folder}, which holds a different study: {'; '.join(differences[:6])}.")
    if any(new.games < old.games for old, new in zip(stored.parts, wanted.parts, strict=True)):
        raise InputError(f"{folder} has {stored.games:,} games a cell. Resume it with at least that many --games.")


def _played(grid: Grid, outline: Outline, folder: Path | None, play: Callable[[Part], Results]) -> StudyResults:
    played: dict[str, Played] = {}

    def keep(part: Part, results: Results) -> None:
        played[part.name] = Played.of(results._summary, results._setup, results._tally)

    try:
        for part in grid.parts:
            keep(part, play(part))
        return StudyResults(outline, played, folder)
    except KeyboardInterrupt as interrupt:
        if isinstance(interrupt, Interrupted) and isinstance(interrupt.results, Results):
            keep(part, interrupt.results)
        raise Interrupted(StudyResults(outline, played, folder) if played else None) from None
