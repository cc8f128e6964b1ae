"""Taking from a stored run whatever the command that resumes it leaves out. No path in a manifest is ever run."""

from pathlib import Path
from typing import Any

from gofish_sim.errors import InputError, quoted
from gofish_sim.players.loading import StrategySpec, built_ins
from gofish_sim.storage.manifest import Manifest
from gofish_sim.storage.stored_strategies import recast


def with_stored_settings(given: dict[str, Any], stored: Manifest) -> dict[str, Any]:
    """The arguments for `arrange` that were given, and the stored run's for the rest."""
    setup = stored.setup
    settings = {"rules": setup.rules, "seed": setup.seed, "table": setup.schedule.table is not None} | given
    return settings if settings["table"] else {"players": setup.players} | settings  # a table counts its own seats


def stored_strategies(folder: Path, stored: Manifest) -> list[StrategySpec]:
    """A stored run's strategies as its command named them, provided that all are built in."""
    ours = {entrant.strategy.name for entrant in built_ins().values()}
    for each in stored.strategies:
        if not (each["built_in"] and each["name"] in ours):
            raise InputError(
                f"The run in {folder} needs {quoted(each['label'])}, which is not built in, and a run plays only "
                f"code that you name. If you trust it, resume with: {resume_command(folder, stored)}"
            )
    numbers = range(len(stored.strategies))
    cast = recast(stored.strategies, numbers, (), None)
    return [cast[number] for number in stored.setup.schedule.table or numbers]


def resume_command(folder: Path, stored: Manifest) -> str:
    return stored.setup.command(stored.games, "--out", str(folder), "--resume")
