"""A quick start comes from not importing what a command does not use."""

import pytest
from commands import imported_by

from gofish_sim.cli.app import COMMANDS


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], *([each.__name__, "--help"] for each in COMMANDS)])
def test_help_imports_nothing_heavy(arguments):
    imported = imported_by(*arguments)
    assert "typer" in imported and not imported & {"numba", "numpy", "pandas", "matplotlib"}


def test_a_run_that_stores_nothing_imports_nothing_for_storing():
    imported = imported_by("run", "--games", 6, "--no-save")
    assert "numba" in imported and not imported & {"pandas", "pyarrow", "matplotlib", "jinja2"}
