"""What `tune` returns."""

from pathlib import Path
from typing import Any

from gofish_sim.analysis.standings import flattened
from gofish_sim.errors import InputError
from gofish_sim.reports.blocks import Block
from gofish_sim.reports.spreadsheet import Records
from gofish_sim.storage.manifest import MANIFEST, read_manifest
from gofish_sim.workflows.results import Reported
from gofish_sim.workflows.tune import report


class TuneResults(Reported):
    """The outcome of tuning. `strategy` is the strategy string to use, and `parameters` its tuned values."""

    def __init__(self, summary: dict[str, Any], folder: Path | None) -> None:
        self._summary, self.folder = summary, folder
        self.strategy: str = summary["tuned"]
        self.parameters: dict[str, float] = {each["name"]: each["after"] for each in summary["parameters"]}

    def _screen(self) -> list[Block]:
        return report.screen(self._summary)

    def _page(self) -> list[Block]:
        return report.page(self._summary)

    def _spreadsheets(self) -> dict[str, Records]:
        curve = [flattened(point) for point in self._summary["curve"]]
        return {"parameters.csv": self._summary["parameters"], "learning_curve.csv": curve}


def load_tuning(folder: Path) -> TuneResults:
    """A tuning stores its summary in its manifest, and none of its games."""
    try:
        results = TuneResults(read_manifest(folder)["summary"], folder)
        repr(results)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError(f"{folder / MANIFEST} is damaged: it does not hold a whole tuning.") from None
    return results
