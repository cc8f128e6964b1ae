"""Opening stored results. No code stored with them is ever run."""

import os
from pathlib import Path

from gofish_sim.errors import InputError
from gofish_sim.runs.files import locked
from gofish_sim.runs.manifest import Manifest, read_manifest
from gofish_sim.runs.runner import stored_chunks
from gofish_sim.runs.store import Store
from gofish_sim.runs.totals import Totals
from gofish_sim.workflows.results import Results
from gofish_sim.workflows.study_folder import load_study
from gofish_sim.workflows.study_results import StudyResults


def load(folder: str | os.PathLike[str]) -> Results | StudyResults:
    """The results in a folder, counted afresh from its games. Nothing is written."""
    path = Path(folder)
    return load_study(path) if read_manifest(path)["kind"] == "study" else load_run(path)


def report(folder: str | os.PathLike[str]) -> Results | StudyResults:
    """Rebuild a folder's summary, tables, charts and HTML from its stored games."""
    results = load(folder)
    with locked(Path(folder)):
        results._write_report()
    return results


def load_run(folder: Path) -> Results:
    store = Store(folder, Manifest.read(folder))
    totals, damaged = Totals.empty(store.manifest.setup), list[str]()
    for chunk in stored_chunks(store, damaged):
        totals += chunk
    if not totals.tally.games:
        why = f"{', '.join(damaged[:5])} is damaged, and there is no" if damaged else f"{folder} is partial, with no"
        raise InputError(f"{why} whole round to report. Run it again with --resume.")
    return Results(
        totals,
        store.manifest.games,
        lambda: (chunk.rows for chunk in stored_chunks(store, []) if chunk.rows is not None),
        folder,
        damaged,
    )
