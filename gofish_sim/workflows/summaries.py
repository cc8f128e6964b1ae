"""Folders that store a job's summary in their manifest, and none of its games."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from gofish_sim.storage.manifest import Document, Manifest
from gofish_sim.workflows.results import Reported


@dataclass(frozen=True)
class SummaryManifest(Manifest):
    """A subclass names its `kind`, the `results` that its summary makes, and the format that it came `since`."""

    summary: Document

    results: ClassVar[Callable[..., Reported]]
    since: ClassVar[int]
    shape = {"summary": dict}

    @property
    def format_version(self) -> int:
        return self.since

    def document(self) -> Document:
        return {"summary": self.summary}

    @classmethod
    def parse(cls, document: Document, folder: Path) -> Self:
        repr(cls.results(document["summary"], folder))  # which reads all that a report will
        return cls(document["summary"])

    @classmethod
    def load(cls, folder: Path) -> Any:
        """The results that a folder holds."""
        return cls.results(cls.read(folder).summary, folder)
