"""The command line that asks for a study again, which is also its record of what was typed."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

from gofish_sim.game.rules import spelled
from gofish_sim.inputs import assignments, folded
from gofish_sim.workflows.study.design.plan import Design
from gofish_sim.workflows.study.design.request import Request, StudySpec


def arguments_for(study: StudySpec | None, request: Request, design: Design) -> list[str]:
    """The file or name, and an option for everything that did not come from it."""
    source = [] if study is None else [os.fspath(study)]
    return [*source, *_axes(request, design), *_options(request, design)]


def source_of(arguments: Sequence[str]) -> str | None:
    return arguments[0] if arguments and not arguments[0].startswith("--") else None


def keywords_of(arguments: Sequence[str]) -> dict[str, Any]:
    """The reverse of `arguments_for`, less the source. `vary` is left as the list of its keys."""
    keywords: dict[str, Any] = {"switches": {}, "vary": [], "strategies": []}
    words = iter(arguments[bool(source_of(arguments)) :])
    for word in words:
        key = word.removeprefix("--").replace("-", "_")
        value = "true" if key in ("table", "fixed_seats") else next(words, "")
        if key == "set":
            keywords["switches"] |= assignments(word, [value])
        elif key == "vary":
            keywords["vary"].append(value.partition("=")[0])
        elif key == "strategy":
            keywords["strategies"].append(value)
        else:
            keywords[key] = value
    return keywords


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
            yield from (word for entrant in design.entrants for word in ("--strategy", entrant.entry))
        elif key == "strong_player":
            yield from ("--strong-player", design.strong_player.entry)
        elif key == "table":
            yield from ["--table"] * design.table
        elif key == "rules":
            typed = request.keys[key].value
            yield from ("--rules", os.fspath(typed) if isinstance(typed, (str, os.PathLike)) else design.rules.name)
        else:
            yield from (f"--{key}", str(getattr(design, key)))
