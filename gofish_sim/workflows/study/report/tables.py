"""A study's cells and effects as tables."""

import math
from collections.abc import Sequence

from gofish_sim.analysis.summary import Summary
from gofish_sim.game.rules import spelled
from gofish_sim.reports.blocks import TextTable
from gofish_sim.reports.text import MISSING, decimals_for, interval, number
from gofish_sim.workflows.study.analysis.effects import Effect
from gofish_sim.workflows.study.analysis.summary import Record, reading
from gofish_sim.workflows.study.design.grid import described
from gofish_sim.workflows.study.design.measures import MEASURES, WIN_RATE
from gofish_sim.workflows.study.report.findings import CLEAR, baseline, context, subject

MOST_SETTING_COLUMNS = 3
GROUPS = {
    "Who wins": ("first_seat_advantage", "skill", "tie_rate", "winning_margin"),
    "How long it takes": ("asks", "turns", "stalled_rate"),
    "How it plays": ("hit_rate", "choices_per_ask", "lead_changes", "comeback_rate"),
}


def settings_table(title: str, cells: Sequence[Record], columns: dict[str, list[str]], note: str) -> TextTable:
    """A row for each cell, which starts with its settings."""
    keys = list(cells[0]["settings"])
    names = [[spelled(value) for value in cell["settings"].values()] for cell in cells]
    if len(keys) > MOST_SETTING_COLUMNS:
        keys, names = [", ".join(keys)], [[", ".join(row)] for row in names]
    rows = [[*name, *values] for name, *values in zip(names, *columns.values(), strict=True)]
    return TextTable(title, [*keys, *columns], rows, note.strip(), text_columns=len(keys))


def _left_out(shown: int, total: int, where: str) -> str:
    return f" These are the first {shown:,} of {total:,} rows; {where} has them all." if shown < total else ""


def measure_tables(summary: Summary, most: int, sign: str) -> list[TextTable]:
    """The cells' estimates, each followed by `sign` and the reach of its interval."""
    cells = summary["cells"][:most]
    groups = {title: {_heading(key): _column(cells, key, sign) for key in keys} for title, keys in GROUPS.items()}
    if len(cells[0]["strategies"]) > 1:
        names = [each["name"] for each in cells[0]["strategies"]]
        groups = {"Win rates, %": {name: _column(cells, WIN_RATE, sign, n) for n, name in enumerate(names)}} | groups
    *first, last = groups
    note = "Each estimate is followed by the reach of its 95% interval. The first seat's advantage is in points."
    note += _left_out(most, len(summary["cells"]), "cells.csv")
    return [
        *(settings_table(title, cells, groups[title], "") for title in first),
        settings_table(last, cells, groups[last], note),
    ]


def _heading(key: str) -> str:
    return MEASURES[key].heading + (" %" if MEASURES[key].unit == "%" else "")


def _column(cells: Sequence[Record], key: str, sign: str, strategy: int = 0) -> list[str]:
    return [_with_reach(*reading(cell, key, strategy), MEASURES[key].scale, sign) for cell in cells]


def _with_reach(value: float | None, bounds: list[float], scale: int, sign: str) -> str:
    """`51.3 +-0.2`. The reach is the interval's longer side, rounded up."""
    if value is None:
        return MISSING
    places = 1 if scale > 1 else 2
    reach = math.ceil(scale * max(bounds[1] - value, value - bounds[0]) * 10**places) / 10**places
    return f"{number(scale * value, places)} {sign}{number(reach, places)}"


def effects_table(title: str, effects: Sequence[Effect], comparisons: int, most: int) -> TextTable:
    note = (
        f"The intervals are widened so that all {comparisons:,} comparisons hold together with 95% confidence. "
        f"Changes in rates are in points.{_left_out(most, len(effects), 'effects.csv')}"
    )
    rows = [[_what_changed(each), subject(each), *_numbers(each), each["verdict"]] for each in effects[:most]]
    headers = ["Change", "Measure", "Effect", "Interval", "Verdict"]
    width = len(headers) - all(each["verdict"] in CLEAR for each in effects)  # the sign then says it all
    return TextTable(title, headers[:width], [row[:width] for row in rows], note, text_columns=2)


def _what_changed(effect: Effect) -> str:
    where = f", with {context(effect)}" if context(effect) else ""
    return f"{effect['setting']} {baseline(effect)} to {spelled(effect['value'])}{where}"


def _numbers(effect: Effect) -> list[str]:
    scale = MEASURES[effect["measure"]].scale
    places = min(decimals_for([effect["difference_ci"]], scale), 2 if scale > 1 else 3)
    bounds = interval(effect["difference_ci"], places, scale=scale, signed=True)
    return [number(scale * effect["difference"], places, signed=True), bounds]


def skipped_table(skipped: Sequence[Record], most: int) -> TextTable:
    rows = [[described(each["settings"]), each["reason"]] for each in skipped[:most]]
    note = _left_out(most, len(skipped), "the JSON").strip()
    return TextTable("Skipped, because they cannot be played", ["Cell", "Reason"], rows, note, text_columns=2)


def definitions_table() -> TextTable:
    rows = [[each.name, each.heading, each.meaning] for each in MEASURES.values()]
    return TextTable("", ["Measure", "Column", "Meaning"], rows, text_columns=3)
