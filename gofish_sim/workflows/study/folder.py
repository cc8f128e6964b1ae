"""Opening a study's folder, whole or partial. No code stored in it is ever run."""

from pathlib import Path

from gofish_sim.analysis.summary import summarize
from gofish_sim.errors import InputError
from gofish_sim.storage.files import is_empty
from gofish_sim.storage.run_manifest import RunManifest
from gofish_sim.storage.shards import Shards
from gofish_sim.storage.stream import nothing_to_report, recounted
from gofish_sim.workflows.study.analysis.summary import Played
from gofish_sim.workflows.study.manifest import PlannedPart, StudyManifest
from gofish_sim.workflows.study.results import StudyResults


def load_study(folder: Path) -> StudyResults:
    manifest, damaged = StudyManifest.read(folder), list[str]()
    played = {part.name: found for part in manifest.parts if (found := _recounted(folder / part.name, part, damaged))}
    if not any(cell.main.name in played for cell in manifest.cells):
        raise nothing_to_report(f"{folder} is a partial study with no cell", damaged, manifest.resume_command(folder))
    return StudyResults(manifest, played, folder, damaged)


def _recounted(folder: Path, part: PlannedPart, damaged: list[str]) -> Played | None:
    """One tournament's results, if it has a whole round."""
    if is_empty(folder):
        return None
    manifest = RunManifest.read(folder)
    if manifest.run_id != part.run_id or bool(manifest.setup.measures) != part.name.startswith("cells"):
        raise InputError(f"{folder} holds a run that is not part of this study.")
    totals = recounted(Shards(folder, manifest), damaged)
    if not totals.tally.games:
        return None
    return Played.of(summarize(totals.setup, totals.tally, part.games), totals.setup, totals.tally)
