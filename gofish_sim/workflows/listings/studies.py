"""The studies that can be run by name."""

from typing import Any

from gofish_sim.tomlfile import read_toml
from gofish_sim.workflows.study.design.request import bundled_studies


def list_studies() -> dict[str, Any]:
    """Under `studies`, the name and the title of each bundled study."""
    titles = {name: read_toml(path).get("title", "") for name, path in bundled_studies().items()}
    return {"studies": [{"name": name, "title": title} for name, title in titles.items()]}
