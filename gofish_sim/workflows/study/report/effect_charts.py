"""Forest plots of a study's effects, with their adjusted intervals."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gofish_sim.reports import figures
from gofish_sim.reports.text import printable, shortened
from gofish_sim.workflows.study.analysis.effects import Effect
from gofish_sim.workflows.study.design.measures import MEASURES
from gofish_sim.workflows.study.report.findings import CLEAR, baseline, change, context

COLUMNS, LABEL_WIDTH = 3, 46
BAND, FAINT = "#eef1f4", "#9aa3ad"


def within(most: int, effects: Sequence[Effect]) -> list[Effect]:
    """The effects that fill at most `most` rows. Each change gets a row before any gets a second."""
    turns: Counter[str] = Counter()
    rows: dict[str, int] = {}
    for effect in effects:
        if (label := _label(effect)) not in rows:
            rows[label] = turns[change(effect)]
            turns[change(effect)] += 1
    kept = set(sorted(rows, key=rows.__getitem__)[:most])
    return [each for each in effects if _label(each) in kept]


def effects_on_one(effects: Sequence[Effect]) -> Figure:
    """Every change's effect on one measure."""
    measure = MEASURES[effects[0]["measure"]]
    figure = figures.new_figure(
        f"Effects on {measure.name}{' (points)' * bool(measure.unit)}", 1.4 + 0.24 * len(effects)
    )
    axes = figure.subplots()
    _forest(axes, [_label(each) for each in effects], effects)
    figure.supxlabel(_caption(effects))
    return figure


def effects_on_all(effects: Sequence[Effect]) -> Figure:
    """A panel for each measure, with a row for each change."""
    labels, keys = list(dict.fromkeys(map(_label, effects))), list(dict.fromkeys(each["measure"] for each in effects))
    rows = -(-len(keys) // COLUMNS)
    figure = figures.new_figure("Effects on every measure", 0.8 + rows * (0.75 + 0.17 * len(labels)))
    grid = list(figure.subplots(rows, COLUMNS, sharey=True, squeeze=False).flat)
    for axes, key in zip(grid, keys, strict=False):
        found = {_label(each): each for each in effects if each["measure"] == key}
        _forest(axes, labels, [found.get(label) for label in labels])
        name = MEASURES[key].name + (" (points)" if MEASURES[key].unit else "")
        axes.set_title(textwrap.fill(name, 20), fontsize=9)
        axes.tick_params(labelsize=8)
        axes.locator_params(axis="x", nbins=3)
    for axes in grid[len(keys) :]:
        axes.remove()
    figure.supxlabel(_caption(effects))
    return figure


def _label(effect: Effect) -> str:
    where = ", ".join(filter(None, [effect["strategy"], context(effect)]))
    return f"{change(effect)} ({where})" if where else change(effect)


def _caption(effects: Sequence[Effect]) -> str:
    baselines = ", ".join(dict.fromkeys(f"{each['setting']}={baseline(each)}" for each in effects))
    return textwrap.fill(printable(f"Change from {baselines}, with adjusted 95% intervals"), 86, max_lines=3)


def _forest(axes: Axes, labels: Sequence[str], effects: Sequence[Effect | None]) -> None:
    """Clear effects are dark and the others pale. The band covers changes that are negligible."""
    first = next(filter(None, effects))
    scale = MEASURES[first["measure"]].scale
    values = [scale * each["difference"] if each else None for each in effects]
    intervals = [[scale * bound for bound in each["difference_ci"]] if each else None for each in effects]
    shades = [figures.INK if each and each["verdict"] in CLEAR else FAINT for each in effects]
    axes.use_sticky_edges = False
    axes.axvspan(-scale * first["negligible"], scale * first["negligible"], color=BAND, zorder=0, linewidth=0)
    figures.forest(axes, labels, values, intervals, shades, reference=0)
    axes.set_yticks(range(len(labels)), shortened(labels, LABEL_WIDTH), fontsize=8)
