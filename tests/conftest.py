import os
from pathlib import Path

import pytest
from folders import without_reports
from hypothesis import HealthCheck, settings

# Set before anything imports Numba, and inherited by every process that the tests start.
os.environ.setdefault("GOFISH_SIM_CACHE", str(Path(__file__).parents[1] / ".pytest_cache" / "compiled"))
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def no_reports():
    with without_reports():
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
