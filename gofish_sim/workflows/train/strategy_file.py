"""The strategy file that `train` writes, and its weights beside it."""

import json
import os

from gofish_sim.errors import InputError
from gofish_sim.inputs import user_path
from gofish_sim.learning.weights import Weights, as_file, checksum_of, load_weights
from gofish_sim.reports.text import printable
from gofish_sim.storage.files import write_file
from gofish_sim.workflows.naming import function_name, unused, unused_script

TEMPLATE = '''\
# Written by: {command}
# Keep the weights beside this file.
from pathlib import Path

from gofish_sim import strategy
from gofish_sim.learning import NOTES, learned_ask, load_weights

WEIGHTS = load_weights(Path(__file__).with_name({weights}), checksum="{checksum}")


@strategy(compiled=True, notes=NOTES)
def {name}(view, mind, rng):
    """A network that was trained for {games:,} games at a table of {players}."""
    return learned_ask(view, mind.notes, rng, WEIGHTS)
'''
TAKEN = {"Path", "strategy", "NOTES", "WEIGHTS", "learned_ask", "load_weights"}


class StrategyFile:
    """A name that is free and can be written, found out before any time is spent on training."""

    def __init__(self, file: str | os.PathLike[str]) -> None:
        self.path = unused_script(file)
        self.weights = unused(self.path.with_suffix(".npy"))
        nearest = next(folder for folder in self.path.absolute().parents if os.path.lexists(folder))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"Cannot write {self.path}: {nearest} is not a folder that can be written to.")

    def write(self, weights: Weights, command: str, games: int, players: int) -> None:
        name, checksum = function_name(self.path.stem, TAKEN), checksum_of(weights)
        facts = {"command": printable(command), "games": games, "players": players}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_file(self.weights, as_file(weights))
        write_file(
            self.path,
            TEMPLATE.format(
                name=name, weights=json.dumps(self.weights.name, ensure_ascii=False), checksum=checksum, **facts
            ),
        )


def weights_of(file: str | os.PathLike[str]) -> Weights:
    """The weights of a trained strategy, named by either of its two files."""
    path = user_path(file)
    return load_weights(path.with_suffix(".npy") if path.suffix.lower() == ".py" else path)
