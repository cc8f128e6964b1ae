"""A study's effects with their adjusted intervals: a row for each change, and a mark for each cell it was made in."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gofish_sim.reports import figures
from gofish_sim.reports.cards import capital
from gofish_sim.reports.paths import without_paths
from gofish_sim.reports.text import printable
from gofish_sim.workflows.study.analysis.effects import Effect
from gofish_sim.workflows.study.design.measures import MEASURES
from gofish_sim.workflows.study.report.findings import CLEAR, by_weight, chart_title, most_affected
from gofish_sim.workflows.study.report.words import phrase

COLUMNS, LABEL_WIDTH = 3, 26
BAND, FAINT = "#eef1f4", "#9aa3ad"


def within(most: int, effects: Sequence[Effect]) -> list[Effect]:
    """The effects in at most `most` rows: those of the weightiest clear effects first."""
    kept = list(dict.fromkeys(map(_row, [*by_weight(effects), *effects])))[:most]
    return [each for each in effects if _row(each) in kept]


def effects_on_one(effects: Sequence[Effect]) -> Figure:
    """Every change's effect on one measure."""
    measure, labels = MEASURES[effects[0]["measure"]], _labels(effects)
    height = 1.6 + len(labels) * _row_height(labels, 0.16)
    figure = figures.new_figure(chart_title(effects[0]["measure"], effects), height, figures.NARROW)
    _strips(figure.subplots(), labels, effects)
    name = f"{measure.name}{' (points)' * bool(measure.unit)}"
    figure.supxlabel(f"Change in {name}, with adjusted 95% intervals", fontsize=9)
    return figure


def effects_on_all(effects: Sequence[Effect]) -> Figure:
    """A panel for each measure."""
    labels, keys = _labels(effects), list(dict.fromkeys(each["measure"] for each in effects))
    rows = -(-len(keys) // COLUMNS)
    figure = figures.new_figure(most_affected(effects), 1 + rows * (0.7 + len(labels) * _row_height(labels, 0.14)))
    grid = list(figure.subplots(rows, COLUMNS, sharey=True, squeeze=False).flat)
    for axes, key in zip(grid, keys, strict=False):
        _strips(axes, labels, [each for each in effects if each["measure"] == key])
        name = MEASURES[key].name + (" (points)" if MEASURES[key].unit else "")
        axes.set_title(textwrap.fill(capital(name), 20), fontsize=9)
        axes.tick_params(labelsize=8)
        axes.locator_params(axis="x", nbins=3)
    for axes in grid[len(keys) :]:
        axes.remove()
    figure.supxlabel("Changes, with adjusted 95% intervals", fontsize=9)
    return figure


def _row(effect: Effect) -> tuple[object, ...]:
    return effect["setting"], effect["value"], effect["strategy"]


def _labels(effects: Sequence[Effect]) -> dict[tuple[object, ...], str]:
    """Each row in words, wrapped and never cut. A win rate's row says whose it is, if there are several."""
    are_several = len({each["strategy"] for each in effects}) > 1
    labels = {}
    for each in effects:
        key, whose = each["setting"], f", for {each['strategy']}" * are_several
        ends = capital(phrase(key, each["baseline"][key])), f"\N{RIGHTWARDS ARROW} {phrase(key, each['value'])}{whose}"
        lines = [textwrap.fill(printable(without_paths(end)), LABEL_WIDTH) for end in ends]
        labels[_row(each)] = (" " if len("".join(lines)) < LABEL_WIDTH else "\n").join(lines)
    return labels


def _row_height(labels: dict[tuple[object, ...], str], line: float) -> float:
    return 0.08 + line * max(1 + text.count("\n") for text in labels.values())


def _strips(axes: Axes, labels: dict[tuple[object, ...], str], effects: Sequence[Effect]) -> None:
    """Clear effects are dark and the others pale. The band covers changes that are negligible in every cell."""
    scale, band = MEASURES[effects[0]["measure"]].scale, min(each["negligible"] for each in effects)
    rows = [sorted((e for e in effects if _row(e) == row), key=lambda e: e["difference"]) for row in labels]
    y = np.concatenate([n + np.linspace(-0.42, 0.42, len(row) + 2)[1:-1] for n, row in enumerate(rows)])
    marks, crowd = [each for row in rows for each in row], max(map(len, rows))
    shades = [figures.INK if each["verdict"] in CLEAR else FAINT for each in marks]
    lows, highs = scale * np.array([each["difference_ci"] for each in marks]).T
    axes.use_sticky_edges = False
    axes.axvspan(-scale * band, scale * band, color=BAND, zorder=0, linewidth=0)
    axes.axvline(0, color=figures.GREY, linestyle="--", linewidth=1)
    axes.hlines(y, lows, highs, colors=shades, linewidth=max(2 / crowd, 0.3), alpha=1 if crowd < 5 else 0.5)
    axes.scatter(
        [scale * each["difference"] for each in marks], y, c=shades, s=max(30 / crowd, 6), linewidths=0, zorder=3
    )
    axes.set_yticks(range(len(labels)), list(labels.values()), fontsize=9)
    axes.hlines(np.arange(1, len(labels)) - 0.5, 0, 1, BAND, transform=axes.get_yaxis_transform(), zorder=0)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
