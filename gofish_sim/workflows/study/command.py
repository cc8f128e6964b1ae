"""Studying what rules, player counts and parameters do to the game."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from gofish_sim.engine.tournament import read_games
from gofish_sim.engine.watchdog import prepare
from gofish_sim.errors import InputError, quoted
from gofish_sim.game.presets import RulesSpec
from gofish_sim.inputs import switch_values
from gofish_sim.players.loading import StrategySpec
from gofish_sim.players.time_limit import loading_limit
from gofish_sim.reports.progress_bar import progress_for
from gofish_sim.storage.files import discard_report, is_empty, locked, refuse_occupied, resumable
from gofish_sim.storage.manifest import Manifest
from gofish_sim.workers.pool import Workers
from gofish_sim.workers.progress import Progress
from gofish_sim.workflows.run.command import Interrupted, checked_folder, play_into, play_unsaved
from gofish_sim.workflows.run.results import Results
from gofish_sim.workflows.study.analysis.summary import Played
from gofish_sim.workflows.study.design.command_line import command_for
from gofish_sim.workflows.study.design.grid import Grid, Part, lay_out
from gofish_sim.workflows.study.design.plan import read_design
from gofish_sim.workflows.study.design.request import Request, StudySpec, bundled_studies, read_request
from gofish_sim.workflows.study.design.timing import estimated_seconds
from gofish_sim.workflows.study.manifest import StudyManifest
from gofish_sim.workflows.study.results import SPREADSHEETS, Forecast, StudyResults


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
    request = _request(source, keys, switch_values(switches or {}), vary or {})
    if resume and folder and games is None and not is_empty(folder):
        _keep_size(request, StudyManifest.read(folder).games)
    with loading_limit(workers.timeout):
        grid = lay_out(read_design(request))
    with progress_for(progress) as listener, workers:
        prepare(grid.cells[0].main.tournament)
        prepare(grid.cells[0].skill.tournament)
        if dry_run:
            return Forecast(grid, estimated_seconds(grid, workers))
        manifest = StudyManifest.of(grid, command_for(source, request, grid.design))
        listener.begin("Playing", grid.games)
        if folder is None:
            return _played(grid, manifest, None, lambda p: play_unsaved(p.tournament, p.games, workers, listener))
        with resumable(folder), locked(folder):
            return _stored(grid, manifest, folder, workers, listener, resume=resume)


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


def _keep_size(request: Request, stored: int) -> None:
    """Resume with the games that the study already aims at, unless its file now asks for more."""
    if request.get("games", 1).read(read_games) < stored:
        request.override({"games": stored}, {}, {})


def _stored(
    grid: Grid, manifest: StudyManifest, folder: Path, workers: Workers, progress: Progress, *, resume: bool
) -> StudyResults:
    """Play into a folder whose lock is held, each tournament in a folder of its own, and write the report."""

    def play(part: Part) -> Results:
        with locked(folder / part.name):
            return play_into(folder / part.name, part.tournament, part.games, workers, progress, resume=True)

    if resume and not is_empty(folder):
        _refuse_changes(folder, grid, manifest)
        discard_report(folder, SPREADSHEETS)
    else:
        refuse_occupied(folder)
    _check_room(folder, grid, progress)
    manifest.write(folder)
    results = _played(grid, manifest, folder, play)
    try:
        results._write_report()
    except KeyboardInterrupt:
        raise Interrupted(results) from None
    return results


def _refuse_changes(folder: Path, grid: Grid, wanted: StudyManifest) -> None:
    from gofish_sim.storage.stream import refuse_another_run  # pyarrow is slow to load

    if differences := StudyManifest.read(folder).differences(wanted):
        raise InputError(f"Cannot resume {folder}, which holds a different study: {'; '.join(differences[:6])}.")
    for part in grid.parts:
        if not is_empty(folder / part.name):
            refuse_another_run(folder / part.name, Manifest.of(part.tournament, part.games))


def _check_room(folder: Path, grid: Grid, progress: Progress) -> None:
    """Warn if the tournaments not yet begun will not fit. Each of the others checks for itself."""
    from gofish_sim.storage.shards import bytes_needed
    from gofish_sim.storage.stream import warn_if_no_room

    new = [part for part in grid.parts if is_empty(folder / part.name)]
    warn_if_no_room(folder, sum(bytes_needed(part.tournament.setup, part.games) for part in new), progress)


def _played(grid: Grid, manifest: StudyManifest, folder: Path | None, play: Callable[[Part], Results]) -> StudyResults:
    played: dict[str, Played] = {}

    def keep(part: Part, results: Results) -> None:
        played[part.name] = Played.of(results._summary, results._setup, results._tally)

    try:
        for part in grid.parts:
            keep(part, play(part))
        return StudyResults(manifest, played, folder)
    except KeyboardInterrupt as interrupt:
        if isinstance(interrupt, Interrupted) and isinstance(interrupt.results, Results):
            keep(part, interrupt.results)
        raise Interrupted(StudyResults(manifest, played, folder) if played else None) from None
