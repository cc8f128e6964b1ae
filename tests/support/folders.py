"""Results folders in tests."""

from pathlib import Path
from unittest import mock


def without_reports():
    """A context in which jobs store their games, but save the seconds that their charts would take."""
    return mock.patch("gofish_sim.workflows.results.Reported._write_report")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
