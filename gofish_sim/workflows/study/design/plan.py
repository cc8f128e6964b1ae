"""A study's design: everything that was asked for, checked and loaded."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gofish_sim.engine.tournament import read_games, read_seed
from gofish_sim.errors import InputError
from gofish_sim.game.presets import DEFAULT_RULES
from gofish_sim.game.rules import SWITCHES, Rules, read_players
from gofish_sim.inputs import choose, folded, truth
from gofish_sim.players.entrant import Entrant
from gofish_sim.players.loading import StrategySpec, as_specs, built_ins, load_entrants
from gofish_sim.tomlfile import plain_text
from gofish_sim.workflows.study.design.axes import Axis, Value, listed_values, read_axes, read_rules
from gofish_sim.workflows.study.design.measures import MEASURES, WIN_RATE
from gofish_sim.workflows.study.design.request import Given, Request

DEFAULT_STRATEGY, DEFAULT_STRONG_PLAYER, DEFAULT_GAMES = "memory", "counting", 100_000


@dataclass(frozen=True)
class Design:
    """An axis takes the place of `rules`, `players` or one of `switches`. Its entrants count the strong player last."""

    file: Path | None
    title: str
    headline: str  # the measure that leads the report
    entrants: tuple[Entrant, ...]
    strong_player: Entrant
    rules: Rules
    switches: Mapping[str, Value]
    players: int | None
    table: bool
    games: int
    seed: int
    axes: tuple[Axis, ...]


def read_design(request: Request) -> Design:
    vary = listed_values(request.vary.values())
    entrants = _entrants(request.get("strategies", DEFAULT_STRATEGY))
    strong_player = _one(request.get("strong_player", DEFAULT_STRONG_PLAYER))
    axes, rules = read_axes(vary, [*entrants, strong_player]), request.get("rules", DEFAULT_RULES)
    return Design(
        file=request.file,
        title=request.get("title", "").read(lambda typed: plain_text("The title", typed)) or _default_title(axes),
        headline=request.get("headline", _default_headline(axes, entrants)).read(_headline),
        entrants=tuple(entrants),
        strong_player=strong_player,
        rules=rules.read(lambda typed: read_rules(typed, rules)),
        switches={key: _switch(key, given) for key, given in request.switches.items()},
        players=request.keys["players"].read(read_players) if "players" in request.keys else None,
        table=request.get("table", False).read(lambda typed: truth("table", typed)),
        games=request.get("games", DEFAULT_GAMES).read(read_games),
        seed=request.get("seed", 0).read(read_seed),
        axes=axes,
    )


def _switch(key: str, given: Given) -> Value:
    return given.read(lambda typed: SWITCHES[key].read(key, typed))


def _default_title(axes: tuple[Axis, ...]) -> str:
    return f"Go Fish by {', '.join(axis.key for axis in axes)}" if axes else "Go Fish, measured"


def _headline(typed: Any) -> str:
    return choose("measure", typed, MEASURES)


def _default_headline(axes: tuple[Axis, ...], entrants: list[Entrant]) -> str:
    is_contest = len({each.spec for each in entrants}) > 1
    return WIN_RATE if is_contest and any(axis.parameter for axis in axes) else "first_seat_advantage"


def _one(given: Given) -> Entrant:
    first, *others = _entrants(given)
    if others:
        with given.blamed():
            raise InputError(f"The strong player is one strategy, not {1 + len(others)}.")
    return first


def _entrants(given: Given) -> list[Entrant]:
    """The strategies named, each loaded once. One found beside the study file keeps the name that it was given."""
    with given.blamed():
        specs = as_specs(given.value)
        folders = [_folder_of(spec, given) for spec in specs]
        if not specs:
            raise InputError("A study needs at least one strategy.")
        loaded = load_entrants(
            f"{folder}{spec}" if folder else spec for folder, spec in zip(folders, specs, strict=True)
        )
        prefix = os.path.normpath(max(folders)) + os.sep if any(folders) else ""
        return [replace(each, label=_label(each, given).removeprefix(prefix)) for each in loaded]


def _label(entrant: Entrant, given: Given) -> str:
    """However a file spells a built-in, the results spell it one way."""
    if not (given.file and entrant.built_in):
        return entrant.label
    name = choose("strategy", entrant.label.partition(":")[0], built_ins())
    return replace(entrant, origin=name).spec


def _folder_of(spec: StrategySpec, given: Given) -> str:
    path = re.split(r":(?![\\/])", spec)[0] if isinstance(spec, str) else ""
    return "" if folded(path) in map(folded, built_ins()) else given.beside(path)
