"""The command line that asks for a study again."""

import os
import shlex
from collections.abc import Iterator

from gofish_sim.game.rules import spelled
from gofish_sim.inputs import folded
from gofish_sim.workflows.study.design.plan import Design
from gofish_sim.workflows.study.design.request import Request, StudySpec


def command_for(study: StudySpec | None, request: Request, design: Design) -> str:
    """The file or name, and an option for everything that did not come from it."""
    source = [] if study is None else [os.fspath(study)]
    return shlex.join(["gofish-sim", "study", *source, *_axes(request, design), *_options(request, design)])


def _axes(request: Request, design: Design) -> Iterator[str]:
    for given, axis in zip(request.vary.values(), design.axes, strict=True):
        if given.file is None and folded(given.key) not in _typed_options(request):
            yield from ("--vary", f"{axis.key}={','.join(map(spelled, axis.values))}")


def _typed_options(request: Request) -> list[str]:
    return [key for key, given in (request.keys | request.switches).items() if given.file is None]


def _options(request: Request, design: Design) -> Iterator[str]:
    for key in _typed_options(request):
        if key in design.switches:
            yield from ("--set", f"{key}={spelled(design.switches[key])}")
        elif key == "strategies":
            yield from (word for entrant in design.entrants for word in ("--strategy", entrant.spec))
        elif key == "strong_player":
            yield from ("--strong-player", design.strong_player.spec)
        elif key == "table":
            yield from ["--table"] * design.table
        elif key == "rules":
            typed = request.keys[key].value
            yield from ("--rules", os.fspath(typed) if isinstance(typed, (str, os.PathLike)) else design.rules.name)
        else:
            yield from (f"--{key}", str(getattr(design, key)))
