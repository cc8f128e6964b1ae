"""What `train` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gofish_sim.analysis.standings import flattened
from gofish_sim.reports.blocks import Block
from gofish_sim.reports.spreadsheet import Records
from gofish_sim.storage.manifest import Document, Manifest
from gofish_sim.workflows.results import Reported
from gofish_sim.workflows.train import report


class TrainResults(Reported):
    """The outcome of training. `strategy` is the path of the strategy file."""

    def __init__(self, summary: dict[str, Any], folder: Path | None) -> None:
        self._summary, self.folder = summary, folder
        self.strategy: str = summary["strategy"]

    def _screen(self) -> list[Block]:
        return report.screen(self._summary)

    def _page(self) -> list[Block]:
        return report.page(self._summary)

    def _spreadsheets(self) -> dict[str, Records]:
        files = {"win_rates.csv": "against", "learning_curve.csv": "curve"}
        return {name: [flattened(row) for row in self._summary[key]] for name, key in files.items()}


@dataclass(frozen=True)
class TrainManifest(Manifest):
    """A training stores its summary, and none of its games."""

    summary: Document

    kind = "train"
    shape = {"summary": dict}

    @property
    def format_version(self) -> int:
        return 2

    def document(self) -> Document:
        return {"summary": self.summary}

    @classmethod
    def parse(cls, document: Document, folder: Path) -> Self:
        repr(TrainResults(document["summary"], folder))  # which reads all that a report will
        return cls(document["summary"])


def load_training(folder: Path) -> TrainResults:
    return TrainResults(TrainManifest.read(folder).summary, folder)
