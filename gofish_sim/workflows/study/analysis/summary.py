"""A study's summary, which is its JSON document, and the same as tidy tables."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from gofish_sim.analysis.intervals import Estimate
from gofish_sim.analysis.standings import flattened, standings_rows
from gofish_sim.analysis.summary import Summary, named, summarize, win_rate
from gofish_sim.workflows.study.analysis.effects import Measured, Subject, effects
from gofish_sim.workflows.study.analysis.estimates import UNKNOWN, contenders, design_measures, entrant_at, skill
from gofish_sim.workflows.study.analysis.search import NEAREST, VERDICTS, Search
from gofish_sim.workflows.study.design.goals import Goal
from gofish_sim.workflows.study.design.grid import described
from gofish_sim.workflows.study.design.measures import CELL_MEASURES, WIN_RATE
from gofish_sim.workflows.study.manifest import PlannedCell

Record = dict[str, Any]
_NOT_CONFIRMED = {"fresh": None, "fresh_ci": None}


def summarize_study(search: Search) -> Summary:
    """The summary of a study with at least one cell begun."""
    manifest, begun, planned = search.manifest, search.begun, search.planned()
    places = contenders(
        [search.totals[cell.main.name].setup for cell in begun], [s["label"] for s in manifest.strategies]
    )
    cells, measured = zip(*(_cell(search, cell, planned[cell.main.name], places) for cell in begun), strict=True)
    games = sum(each.tally.games for each in search.totals.values())
    summary: Summary = {
        "title": manifest.title,
        "headline": manifest.headline,
        "games": games,
        "planned_games": sum(planned.values()),
        "partial": games < sum(planned.values()) or not search.is_over,
        "seed": manifest.seed,
        "strong_player": manifest.strong_player["label"],
        "set": manifest.switches,
        "vary": manifest.vary,
        "cells": list(cells),
        "unplayed": [{"settings": cell.settings} for cell in manifest.cells if cell.main.name not in search.totals],
        "skipped": [asdict(each) for each in manifest.skipped],
        "effects": effects(manifest.vary, measured),
        "fixed_seats": manifest.fixed_seats,
        "seconds_per_ask": manifest.seconds_per_ask,
    }
    if manifest.goals:
        summary["goals"] = _ranked([cell["goals"] for cell in cells])
        summary["goal_ranges"] = [asdict(goal) for goal in manifest.goals]
    return summary


def _cell(search: Search, cell: PlannedCell, planned: int, places: Mapping[str, int]) -> tuple[Record, Measured]:
    main, skilled = search.totals[cell.main.name], search.totals.get(cell.skill.name)
    found = design_measures(main.setup, main.tally, search.manifest.seconds_per_ask)
    found["skill"] = skill(skilled.setup, skilled.tally) if skilled else UNKNOWN
    rates = {label: win_rate(main.setup, main.tally, entrant_at(main.setup, place)) for label, place in places.items()}
    record = {
        "settings": cell.settings,
        **summarize(main.setup, main.tally, planned),
        "folder": cell.main.name,
        "skill_games": skilled.tally.games if skilled else 0,
        "measures": {name: value for key in CELL_MEASURES for name, value in named(key, found[key]).items()},
        "win_rates": [{"name": label, **named(WIN_RATE, rate)} for label, rate in rates.items()],
    }
    if search.manifest.goals:
        record["goals"] = _against_goals(search, cell)
    rivals = list(rates) if len(rates) > 2 else list(rates)[:-1]  # the second of two mirrors the first
    estimates: dict[Subject, Estimate] = {(key, None): found[key] for key in CELL_MEASURES}
    estimates |= {(WIN_RATE, label): rates[label] for label in rivals}
    digests = main.tally.digest, skilled.tally.digest if skilled else None
    return record, Measured(cell.settings, main.setup.players, estimates, *digests)


def _against_goals(search: Search, cell: PlannedCell) -> Record:
    pairs = list(zip(search.manifest.goals, search.estimates(cell), strict=True))
    fresh = [named("fresh", each) for each in search.confirmation(cell)] or [_NOT_CONFIRMED] * len(pairs)
    return {
        "verdict": search.verdict(cell),
        "margin": search.margin(cell),
        "misses": [goal.name for goal, each in pairs if each.value is not None and goal.margin(each.value) < 0],
        "estimates": [
            {"goal": goal.name, **named("estimate", each), **again}
            for (goal, each), again in zip(pairs, fresh, strict=True)
        ],
    }


def _ranked(cells: list[Record]) -> dict[str, list[int]]:
    order = sorted(range(len(cells)), key=lambda n: -cells[n]["margin"])
    met, undecided, missed = ([n for n in order if cells[n]["verdict"] == each] for each in VERDICTS)
    return {"met": met, "undecided": undecided, "nearest": missed[:NEAREST]}


def reading(cell: Record, measure: str, strategy: int = 0) -> tuple[float | None, list[float]]:
    """A measure's value in a cell of a summary, and its interval."""
    record = cell["win_rates"][strategy] if measure == WIN_RATE else cell["measures"]
    return record[measure], record[f"{measure}_ci"]


def goals_of(summary: Summary) -> list[Goal]:
    return [Goal(**each) for each in summary.get("goal_ranges", [])]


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


def goal_rows(summary: Summary) -> list[Record]:
    """A row for each cell and goal."""

    def rows(cell: Record) -> Iterator[Record]:
        judged = cell["goals"]
        for each in judged["estimates"]:
            about = {"missed": each["goal"] in judged["misses"], "games": cell["games"]}
            yield {"verdict": judged["verdict"], "margin": judged["margin"], **flattened(each), **about}

    return [_under_settings(cell, row) for cell in summary["cells"] if "goals" in cell for row in rows(cell)]


def _under_settings(cell: Record, row: Record) -> Record:
    """A row with the cell's settings in front. A parameter that is named like another column gets a prefix."""
    return {f"setting_{key}" if key in row else key: value for key, value in cell["settings"].items()} | row
