"""Opening stored results. No code stored with them is ever run."""

import os
from pathlib import Path

from gofish_sim.errors import InputError
from gofish_sim.inputs import user_path
from gofish_sim.reports.progress_bar import progress_for
from gofish_sim.storage.files import Unwritable, locked
from gofish_sim.storage.manifest import Manifest, read_manifest
from gofish_sim.storage.shards import Shards
from gofish_sim.storage.stream import recounted, stored_chunks
from gofish_sim.workflows.compare.results import Comparison, load_comparison
from gofish_sim.workflows.run.results import Results
from gofish_sim.workflows.run.resuming import resume_command
from gofish_sim.workflows.study.folder import load_study
from gofish_sim.workflows.study.results import StudyResults
from gofish_sim.workflows.tune.results import TuneResults, load_tuning

Stored = Results | Comparison | StudyResults | TuneResults


def load(folder: str | os.PathLike[str]) -> Stored:
    """The results in a folder, counted afresh from its games. Nothing is written."""
    path = user_path(folder)
    match read_manifest(path)["kind"]:
        case "study":
            return load_study(path)
        case "comparison":
            return load_comparison(path)
        case "tune":
            return load_tuning(path)
    return load_run(path)


def report(folder: str | os.PathLike[str], *, progress: bool = False) -> Stored:
    """Rebuild a folder's summary, tables, charts and HTML from its stored games.

    A folder that is read-only, or that a run is still writing, is only read, with a warning.
    """
    read_manifest(user_path(folder))  # so that no lock is left in a folder that is not ours
    try:
        with locked(user_path(folder)):
            results = load(folder)
            results._write_report()
            return results
    except Unwritable as error:
        progress_for(progress).warn(f"{error} Its report files have not been rebuilt.")
        return load(folder)


def load_run(folder: Path) -> Results:
    store, damaged = Shards(folder, Manifest.read(folder)), list[str]()
    totals = recounted(store, damaged)
    if not totals.tally.games:
        lost = f" Damaged or missing: {', '.join(damaged[:5])}." if damaged else ""
        command = resume_command(folder, store.manifest)
        advice = "Resume the comparison that it is part of." if totals.setup.shared_decks else f"To resume: {command}"
        raise InputError(f"{folder} is a partial run with no whole round to report.{lost} {advice}")
    return Results(
        totals,
        store.manifest.games,
        lambda: (chunk.rows for chunk in stored_chunks(store, []) if chunk.rows is not None),
        folder,
        damaged,
    )
