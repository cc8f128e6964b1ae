"""Every cell as a point on two of a study's goals."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from gofish_sim.analysis.summary import Summary
from gofish_sim.reports import figures
from gofish_sim.reports.cards import capital
from gofish_sim.reports.paths import without_paths
from gofish_sim.reports.text import printable
from gofish_sim.workflows.study.analysis.search import MET, MISSED, UNDECIDED
from gofish_sim.workflows.study.analysis.summary import Record, goals_of, reading
from gofish_sim.workflows.study.design.goals import Goal
from gofish_sim.workflows.study.design.measures import MEASURES, WIN_RATE
from gofish_sim.workflows.study.report.charts import axis_label, even_share
from gofish_sim.workflows.study.report.goal_findings import verdict
from gofish_sim.workflows.study.report.words import in_words

MOST_LABELS, LABEL_WIDTH, LINE_HEIGHT = 4, 64, 0.15
GREEN, REGION = "#00795a", "#dcf0e7"
MARKS = {
    MISSED: ("Misses a goal", {"marker": "x", "color": "#9aa3ad", "s": 16, "linewidths": 1}),
    UNDECIDED: ("Too close to call", {"marker": "D", "facecolors": "none", "edgecolors": "#b87800", "s": 20}),
    MET: ("Meets every goal", {"marker": "o", "color": GREEN, "s": 30, "edgecolors": "white", "linewidths": 0.5}),
}


def plotted(summary: Summary) -> list[Goal]:
    """The first two goals. A lone one is set against another measure, which has no limits."""
    first, *others = goals_of(summary)
    spare = Goal("first_seat_advantage" if first.measure in ("asks", "minutes") else "minutes", None, None)
    return [first, others[0] if others else spare]


def labelled(summary: Summary) -> list[Record]:
    """The best cells that meet the goals or, if none does, those that come nearest."""
    ranked = summary["goals"]
    return [summary["cells"][n] for n in (ranked["met"] or ranked["undecided"] + ranked["nearest"])[:MOST_LABELS]]


def caption(summary: Summary) -> str:
    ranked = "best" if summary["goals"]["met"] else "nearest"
    beyond = " A point inside the region may still miss a goal that is not drawn." * (len(summary["goal_ranges"]) > 2)
    return f"Each point is a set of rules, and the {ranked} are numbered in order.{beyond}"


def goal_chart(summary: Summary) -> Figure:
    goals, named = plotted(summary), labelled(summary)
    texts = [textwrap.wrap(capital(printable(without_paths(in_words(c["settings"])))), LABEL_WIDTH) for c in named]
    key_height = LINE_HEIGHT * (sum(map(len, texts)) + 0.4 * len(texts))
    figure = figures.new_figure(verdict(summary), 4.5 + key_height, figures.NARROW)
    top, bottom = figure.subfigures(2, 1, height_ratios=[4.1, key_height + 0.1])  # type: ignore[misc]
    axes = top.subplots()
    for kind, (name, style) in MARKS.items():
        if cells := [cell for cell in summary["cells"] if cell["goals"]["verdict"] == kind]:
            axes.scatter(*_points(goals, cells).T, label=f"{name} ({len(cells):,})", zorder=3, **style)
    _shade(axes, goals)
    for goal, axis, line in zip(goals, (axes.xaxis, axes.yaxis), (axes.axvline, axes.axhline), strict=True):
        axis.set_label_text(textwrap.fill(printable(axis_label(goal.measure, goal.strategy)), 44))
        if goal.measure == WIN_RATE:
            even_share(line, {cell["players"] for cell in summary["cells"]})
    top.legend(loc="outside upper center", ncols=3, fontsize=8.5, columnspacing=1, handletextpad=0.3, handlelength=1.4)
    _number(axes, _points(goals, named))
    above = 0.0
    for place, lines in enumerate(texts, 1):
        y = 1 - (above + 0.05) / (key_height + 0.1)
        bottom.text(0.03, y, f"{place}", va="top", fontsize=9.5, weight="bold")
        bottom.text(0.07, y, "\n".join(lines), va="top", fontsize=9.5)
        above += LINE_HEIGHT * (len(lines) + 0.4)
    return figure


def _points(goals: Sequence[Goal], cells: Sequence[Record]) -> Any:
    def value(cell: Record, goal: Goal) -> float | None:
        found = [each["estimate"] for each in cell["goals"]["estimates"] if each["goal"] == goal.name]
        return found[0] if found else reading(cell, goal.measure)[0]

    scales = [MEASURES[goal.measure].scale for goal in goals]
    return np.array([[value(cell, goal) for goal in goals] for cell in cells], float) * scales


def _shade(axes: Axes, goals: Sequence[Goal]) -> None:
    """The region's limits come into view, and it runs to the edge wherever it has none."""
    spans = []
    limits: Any = axes.set_xlim, axes.set_ylim
    for goal, (start, stop), limit in zip(goals, axes.dataLim.get_points().T, limits, strict=True):
        low, high = (None if end is None else MEASURES[goal.measure].scale * end for end in (goal.low, goal.high))
        seen = [each for each in (start, stop, low, high) if each is not None and np.isfinite(each)] or [0.0]
        room = 0.08 * (max(seen) - min(seen)) or 1
        view = limit(min(seen) - room, max(seen) + room)
        spans.append((view[0] if low is None else low, view[1] if high is None else high))
    (left, right), (foot, head) = spans
    style = {"facecolor": REGION, "edgecolor": GREEN, "linewidth": 0.6, "zorder": 0}
    axes.add_patch(Rectangle((left, foot), right - left, head - foot, label="Goal region", **style))  # type: ignore[arg-type]


def _number(axes: Axes, points: Any) -> None:
    """Numbers in a row along the top, each with a line to its point. They keep the points' order, so none crosses."""
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.08 * (high - low))
    left, right = axes.get_xlim()
    across = np.nan_to_num((points[:, 0] - left) / (right - left), nan=0.5)
    first = np.clip(across.mean() - 0.045 * (len(points) - 1), 0.04, 0.96 - 0.09 * (len(points) - 1))
    for place, n in enumerate(np.argsort(across)):
        line = {"arrowstyle": "-", "color": figures.INK, "linewidth": 0.6, "shrinkA": 0, "shrinkB": 2}
        ring = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": figures.INK, "linewidth": 0.8}
        axes.annotate(
            *(f"{n + 1}", points[n], (first + 0.09 * place, 0.95)),
            textcoords="axes fraction",
            ha="center",
            va="center",
            fontsize=9,
            weight="bold",
            arrowprops=line,
            bbox=ring,
        )
