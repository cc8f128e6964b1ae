"""A study's summary, which is its JSON document, and the same as tidy tables."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from gofish_sim.analysis.intervals import Estimate
from gofish_sim.analysis.standings import flattened, standings_rows
from gofish_sim.analysis.summary import Summary, named, win_rate
from gofish_sim.engine.setup import Setup
from gofish_sim.engine.tally import Tally
from gofish_sim.workflows.study.analysis.effects import Measured, Subject, effects
from gofish_sim.workflows.study.analysis.estimates import UNKNOWN_SKILL, design_measures, skill
from gofish_sim.workflows.study.design.grid import described
from gofish_sim.workflows.study.design.measures import CELL_MEASURES, MEASURES, WIN_RATE
from gofish_sim.workflows.study.manifest import PlannedCell, StudyManifest

Record = dict[str, Any]


@dataclass(frozen=True)
class Played:
    """All that a study keeps of one of its tournaments."""

    summary: Summary
    estimates: dict[Subject, Estimate]

    @classmethod
    def of(cls, summary: Summary, setup: Setup, tally: Tally) -> Self:
        if not setup.measures:
            return cls({key: summary[key] for key in ("games", "digest")}, {("skill", None): skill(setup, tally)})
        estimates: dict[Subject, Estimate] = {(key, None): each for key, each in design_measures(setup, tally).items()}
        rivals = setup.labels if len(setup.labels) > 2 else setup.labels[:-1]  # the second of two mirrors the first
        estimates |= {(WIN_RATE, label): win_rate(setup, tally, n) for n, label in enumerate(rivals)}
        return cls(summary, estimates)


_NO_SKILL = Played({"games": 0, "digest": None}, {("skill", None): UNKNOWN_SKILL})


def summarize_study(manifest: StudyManifest, played: Mapping[str, Played]) -> Summary:
    """The summary of a study with at least one cell begun. `played` holds its tournaments by name."""
    begun = [cell for cell in manifest.cells if cell.main.name in played]
    found = [(cell, played[cell.main.name], played.get(cell.skill.name, _NO_SKILL)) for cell in begun]
    games = sum(each.summary["games"] for each in played.values())
    planned = sum(part.games for part in manifest.parts)
    return {
        "title": manifest.title,
        "headline": manifest.headline,
        "games": games,
        "planned_games": planned,
        "partial": games < planned,
        "seed": manifest.seed,
        "strong_player": manifest.strong_player["label"],
        "set": manifest.switches,
        "vary": manifest.vary,
        "cells": [_cell(*each) for each in found],
        "unplayed": [{"settings": cell.settings} for cell in manifest.cells if cell.main.name not in played],
        "skipped": [asdict(each) for each in manifest.skipped],
        "effects": effects(manifest.vary, [_measured(*each) for each in found]),
    }


def _measured(cell: PlannedCell, main: Played, skilled: Played) -> Measured:
    found = main.estimates | skilled.estimates
    estimates = {subject: found[subject] for key in MEASURES for subject in found if subject[0] == key}
    digests = main.summary["digest"], skilled.summary["digest"]
    return Measured(cell.settings, main.summary["players"], estimates, *digests)


def _cell(cell: PlannedCell, main: Played, skilled: Played) -> Record:
    estimates = main.estimates | skilled.estimates
    return {
        "settings": cell.settings,
        **main.summary,
        "planned_games": cell.main.games,
        "partial": main.summary["games"] < cell.main.games,
        "folder": cell.main.name,
        "skill_games": skilled.summary["games"],
        "measures": {name: value for key in CELL_MEASURES for name, value in named(key, estimates[key, None]).items()},
    }


def reading(cell: Record, measure: str, strategy: int = 0) -> tuple[float | None, list[float]]:
    """A measure's value in a cell of a summary, and its interval."""
    record = cell["strategies"][strategy] if measure == WIN_RATE else cell["measures"]
    return record[measure], record[f"{measure}_ci"]


def cell_rows(summary: Summary) -> list[Record]:
    """A row for each cell and measure."""

    def rows(cell: Record) -> Iterator[Record]:
        for key in CELL_MEASURES:
            value, (low, high) = reading(cell, key)
            games = cell["skill_games" if key == "skill" else "games"]
            bounds = {"low": low, "high": high} if value is not None else {"low": None, "high": None}
            yield {"measure": key, "estimate": value, **bounds, "games": games}

    return [_under_settings(cell, row) for cell in summary["cells"] for row in rows(cell)]


def standing_rows(summary: Summary) -> list[Record]:
    """A row for each cell and strategy."""
    return [_under_settings(cell, row) for cell in summary["cells"] for row in standings_rows(cell)]


def effect_rows(summary: Summary) -> list[Record]:
    return [flattened(effect | {"baseline": described(effect["baseline"])}) for effect in summary["effects"]]


def _under_settings(cell: Record, row: Record) -> Record:
    """A row with the cell's settings in front. A parameter that is named like another column gets a prefix."""
    return {f"setting_{key}" if key in row else key: value for key, value in cell["settings"].items()} | row
