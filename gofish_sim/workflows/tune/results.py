"""What `tune` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gofish_sim.analysis.standings import flattened
from gofish_sim.reports.blocks import Block
from gofish_sim.reports.spreadsheet import Records
from gofish_sim.storage.manifest import Document, Manifest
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


@dataclass(frozen=True)
class TuneManifest(Manifest):
    """A tuning stores its summary, and none of its games."""

    summary: Document

    kind = "tune"
    shape = {"summary": dict}

    def document(self) -> Document:
        return {"summary": self.summary}

    @classmethod
    def parse(cls, document: Document, folder: Path) -> Self:
        repr(TuneResults(document["summary"], folder))  # which reads all that a report will
        return cls(document["summary"])


def load_tuning(folder: Path) -> TuneResults:
    return TuneResults(TuneManifest.read(folder).summary, folder)
