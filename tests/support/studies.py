"""Small studies for tests."""

from pathlib import Path

from folders import without_reports

import gofish_sim

FILE = """\
title = "Does the lucky draw help the first player?"
rules = "solitaire365"
strategies = ["memory"]
games = 200   # per cell
seed = 1

[vary]
players = [2, 3]
lucky_draw = [true, false]
"""


def saved(text, name="study.toml"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def quick(source=None, **options):
    """A study's summary. It is stored if `out` is given, but the seconds that its charts would take are saved."""
    with without_reports():
        return gofish_sim.study(source, **{"jobs": 1} | options).to_dict()
