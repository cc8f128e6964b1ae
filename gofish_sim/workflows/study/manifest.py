"""A study described without its code, which is what its `manifest.json` holds. Reading one runs nothing."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from gofish_sim.engine.tournament import read_games, read_seed
from gofish_sim.errors import InputError, quoted
from gofish_sim.game.rules import SWITCHES, spelled
from gofish_sim.inputs import choose, whole
from gofish_sim.players.entrant import Entrant
from gofish_sim.storage.manifest import Manifest, changed_facts, damage_reported, read_manifest, write_manifest
from gofish_sim.workflows.study.design.axes import MAX_CELLS, Settings, Value
from gofish_sim.workflows.study.design.grid import Cell, Grid, Skipped, described, part_name
from gofish_sim.workflows.study.design.measures import MEASURES


@dataclass(frozen=True)
class PlannedPart:
    name: str
    games: int
    run_id: str  # tells this tournament's folder from any other's


@dataclass(frozen=True)
class PlannedCell:
    settings: Settings
    players: int
    rules: dict[str, Value]
    main: PlannedPart
    skill: PlannedPart

    def facts(self) -> dict[str, Any]:
        return {"players": self.players} | {f"the rule {key}": self.rules.get(key) for key in SWITCHES}


@dataclass(frozen=True)
class StudyManifest:
    title: str
    headline: str
    command: str
    games: int  # for each cell, before rounding up
    seed: int
    table: bool
    strategies: list[dict[str, Any]]
    strong_player: dict[str, Any]
    switches: dict[str, Value]  # those fixed for every cell
    vary: dict[str, list[Value]]
    cells: list[PlannedCell]
    skipped: list[Skipped]

    @classmethod
    def of(cls, grid: Grid, command: str) -> Self:
        design, vary = grid.design, {axis.key: list(axis.values) for axis in grid.design.axes}
        parts = {
            part.name: PlannedPart(part.name, part.games, Manifest.of(part.tournament, part.games).run_id)
            for part in grid.parts
        }
        return cls(
            *(design.title, design.headline, command, design.games, design.seed, design.table),
            strategies=[_record(each) for each in design.entrants],
            strong_player=_record(design.strong_player),
            switches={key: value for key, value in design.switches.items() if key not in vary},
            vary=vary,
            cells=[_planned(cell, parts) for cell in grid.cells],
            skipped=grid.skipped,
        )

    @property
    def parts(self) -> list[PlannedPart]:
        return list({part.name: part for cell in self.cells for part in (cell.main, cell.skill)}.values())

    def differences(self, other: "StudyManifest") -> list[str]:
        """How the games of `other` would differ from these, in words. Its title and its number of games may."""
        return changed_facts(dict(self._facts()), dict(other._facts())) or self._cell_differences(other)

    def _facts(self) -> Iterator[tuple[str, Any]]:
        yield from {"the seed": self.seed, "table": self.table, "the list of varied settings": list(self.vary)}.items()
        yield from ((f"the list of values for {key}", values) for key, values in self.vary.items())
        yield "the list of strategies", [each["name"] for each in self.strategies]
        yield "the strong player", self.strong_player["name"]
        for number, each in [*enumerate(self.strategies, 1), (0, self.strong_player)]:
            who = f"{f'strategy {number}' if number else 'the strong player'} ({each['name']})"
            yield from ((f"the parameter {key} of {who}", value) for key, value in each["parameters"].items())
            yield f"the source of {who}", each["source"]

    def _cell_differences(self, other: "StudyManifest") -> list[str]:
        """What sets apart the first cell that is not the same in both."""
        for old, new in itertools.zip_longest(self.cells, other.cells):
            if old is None or new is None or old.settings != new.settings:
                return ["the rules or the players have changed, so that other cells can be played"]
            if (old.main.run_id, old.skill.run_id) != (new.main.run_id, new.skill.run_id):
                found = changed_facts(old.facts(), new.facts())
                return found or [f"the games of the cell {described(old.settings)} have changed"]
        return []

    def write(self, folder: Path) -> None:
        write_manifest(folder, "study", asdict(self))

    @classmethod
    def read(cls, folder: Path) -> Self:
        document = read_manifest(folder)
        if document["kind"] != "study":
            raise InputError(f"{folder} holds a {quoted(document['kind'])}, not a study.")
        with damage_reported(folder):
            return cls(**{each.name: document[each.name] for each in fields(cls)} | _checked(document))


def _record(entrant: Entrant) -> dict[str, Any]:
    return {
        "label": entrant.label,
        "name": entrant.strategy.name,
        "parameters": {key: spelled(entrant.mind[key]) for key in entrant.strategy.parameters},
        "source": entrant.source_text(),
    }


def _planned(cell: Cell, parts: dict[str, PlannedPart]) -> PlannedCell:
    tournament = cell.main.tournament
    return PlannedCell(
        cell.settings, tournament.players, tournament.rules.to_dict(), parts[cell.main.name], parts[cell.skill.name]
    )


def _checked(document: dict[str, Any]) -> dict[str, Any]:
    """The fields of a manifest that need converting, once all of them are known to be sound."""
    _require(document, title=str, command=str, table=bool, strategies=list, vary=dict, cells=list, skipped=list)
    for strategy in [*document["strategies"], document["strong_player"]]:
        _require(strategy, label=str, name=str, parameters=dict, source=dict)
    vary = document["vary"]
    _require(vary, **dict.fromkeys(vary, list))
    whole("The size of the grid", math.prod(map(len, vary.values())), 1, MAX_CELLS)
    whole("The number of cells", len(document["cells"]), 1, MAX_CELLS)
    if not all(_is_value(value) for values in vary.values() for value in values):
        raise TypeError("a varied value is not a word or a number.")
    return {
        "headline": choose("measure", document["headline"], MEASURES),
        "switches": {key: SWITCHES[key].read(key, value) for key, value in document["switches"].items()},
        "games": read_games(document["games"]),
        "seed": read_seed(document["seed"]),
        "cells": [_stored_cell(cell, number, vary) for number, cell in enumerate(document["cells"])],
        "skipped": [
            Skipped(_settings(each, vary), _require(each, reason=str)["reason"]) for each in document["skipped"]
        ],
    }


def _require(record: dict[str, Any], /, **kinds: type) -> dict[str, Any]:
    for key, kind in kinds.items():
        if not isinstance(record[key], kind):
            raise TypeError(f"its {quoted(key)} has the wrong type.")
    return record


def _is_value(value: object) -> bool:
    return isinstance(value, str) or (isinstance(value, (int, float)) and abs(value) < 1e308)


def _settings(record: dict[str, Any], vary: dict[str, list[Value]]) -> Settings:
    settings: Settings = record["settings"]
    if list(settings.keys()) != list(vary) or any(settings[key] not in values for key, values in vary.items()):
        raise TypeError("a cell's settings are not among those varied.")
    return settings


def _stored_cell(cell: dict[str, Any], number: int, vary: dict[str, list[Value]]) -> PlannedCell:
    """A part's name is checked against the names that we give, so that it can never lead out of the folder."""
    _require(cell, players=int, rules=dict)
    main, skill = (PlannedPart(**_require(cell[key], name=str, games=int, run_id=str)) for key in ("main", "skill"))
    if main.name != part_name("cells", number) or skill.name not in (part_name("skill", n) for n in range(number + 1)):
        raise TypeError(f"cell {number} names the wrong folder.")
    return PlannedCell(_settings(cell, vary), cell["players"], cell["rules"], main, skill)
