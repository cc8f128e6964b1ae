"""A study's charts: lines along a numeric axis, forest plots for switches, heat maps, and small multiples of them."""

import itertools
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gofish_sim.analysis.summary import Summary
from gofish_sim.game.rules import spelled
from gofish_sim.reports import figures
from gofish_sim.reports.text import listed, number, printable, shortened
from gofish_sim.workflows.study.analysis.summary import reading
from gofish_sim.workflows.study.design.axes import Settings, Value
from gofish_sim.workflows.study.design.grid import described
from gofish_sim.workflows.study.design.measures import MEASURES, WIN_RATE

MOST_PANELS, MOST_SERIES, MOST_ROWS = 12, 8, 40
LINE_WIDTH = 64  # characters that fit along an axis
SETTING_COLOURS = ("#332288", "#cc6677", "#117733", "#997700", "#6699cc", "#882255", "#44aa99", "#000000")


class Surface:
    """One measure over a study's grid. `keys` are the settings that vary among the cells played, the main one first."""

    def __init__(self, summary: Summary, measure: str) -> None:
        self.measure, self.first = measure, summary["cells"][0]
        self._cells = {tuple(cell["settings"].values()): cell for cell in summary["cells"]}
        played = {key: {cell["settings"][key] for cell in summary["cells"]} for key in summary["vary"]}
        self.values = {key: _in_order([v for v in summary["vary"][key] if v in played[key]]) for key in played}
        varied = [key for key, values in self.values.items() if len(values) > 1]
        self.keys = sorted(varied, key=self._fitness_for_an_axis, reverse=True)
        self.label = axis_label(measure)

    def is_numeric(self, key: str) -> bool:
        return _are_numbers(self.values[key])

    def _fitness_for_an_axis(self, key: str) -> tuple[bool, int, bool]:
        size = len(self.values[key])
        return self.is_numeric(key) and size > 2, size, self.is_numeric(key)

    def along(self, key: str, fixed: Settings, strategy: int = 0) -> Any:
        """Rows of estimate, low and high for each value of one setting, as they are shown. NaN marks a gap."""
        cells = [self._cells.get(tuple((self.first["settings"] | fixed | {key: v}).values())) for v in self.values[key]]
        readings = [reading(cell, self.measure, strategy) if cell else (None, []) for cell in cells]
        rows = [[np.nan] * 3 if value is None else [value, *bounds] for value, bounds in readings]
        return np.array(rows) * MEASURES[self.measure].scale

    def panels(self, keys: Sequence[str]) -> list[Settings]:
        """The first combinations of some settings."""
        combinations = itertools.islice(itertools.product(*(self.values[key] for key in keys)), MOST_PANELS)
        return [dict(zip(keys, values, strict=True)) for values in combinations]

    def title(self, panel_keys: Sequence[str]) -> str:
        total = int(np.prod([len(self.values[key]) for key in panel_keys]))
        cut = f" (the first {MOST_PANELS} of {total:,} panels)" if total > MOST_PANELS else ""
        return f"{MEASURES[self.measure].name.capitalize()} by {listed(self.keys)}{cut}"


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    fixed: Settings
    strategy: int = 0


def _are_numbers(values: Sequence[Value]) -> bool:
    return all(type(value) in (int, float) for value in values)


def _in_order(values: list[Value]) -> list[Value]:
    return sorted(values) if _are_numbers(values) else values


def axis_label(measure: str) -> str:
    name, unit = MEASURES[measure].name.capitalize(), MEASURES[measure].unit
    return f"{name} ({unit})" if unit else name


def estimates_chart(surface: Surface) -> Figure:
    """Estimates and intervals along the first setting, with a series for each strategy or value of a second one."""
    key, *rest = surface.keys
    series = _series(surface, rest)
    rest = [each for each in rest if each not in series[0].fixed]
    panels, is_numeric = surface.panels(rest), surface.is_numeric(key)
    rows = min(len(surface.values[key]), MOST_ROWS) * (0.2 + 0.09 * len(series))
    height = (2.9 if len(panels) <= 2 else 1.9) if is_numeric else 0.5 + min(rows, 12)
    figure, grid = _panel_grid(surface.title(rest), panels, height, legend=len(series) > 1)
    for axes, panel in zip(grid, panels, strict=True):
        for place, each in enumerate(series):
            draw = _line if is_numeric else _dots
            draw(axes, surface.values[key], surface.along(key, panel | each.fixed, each.strategy), series, place)
        if surface.measure == "first_seat_advantage":
            (axes.axhline if is_numeric else axes.axvline)(0, color=figures.GREY, linestyle="--", linewidth=1)
    note = "" if not is_numeric or _is_to_scale(surface.values[key]) else " (not to scale)"
    labels = printable(key) + note, f"{surface.label} and 95% interval"
    _label_edges(figure, grid, *(labels if is_numeric else labels[::-1]))
    if len(series) > 1:
        names = shortened([each.name for each in series], figures.LABEL_WIDTH)
        columns = max(1, min(len(names), 84 // (7 + max(map(len, names)))))
        handles: Any = grid[0].containers
        figure.legend(handles, names, loc="outside lower center", ncols=columns, fontsize=9)
    return figure


def _series(surface: Surface, keys: Sequence[str]) -> list[Series]:
    if surface.measure == WIN_RATE:
        return [Series(each["name"], figures.colour(n), {}, n) for n, each in enumerate(surface.first["strategies"])]
    for key in keys:
        if len(surface.values[key]) <= MOST_SERIES:
            pairs = zip(surface.values[key], SETTING_COLOURS, strict=False)
            return [Series(described({key: value}), shade, {key: value}) for value, shade in pairs]
    return [Series("", figures.NEUTRAL, {})]


def _is_to_scale(values: Sequence[Any]) -> bool:
    """Whether numbers can be drawn where they lie without some crowding the others."""
    return bool(values[-1] - values[0] <= max(30, 2 * len(values)) * min(np.diff(np.array(values, float))))


def _line(axes: Axes, values: list[Value], rows: Any, series: list[Series], place: int) -> None:
    x = np.array(values, float) if _is_to_scale(values) else np.arange(len(values))
    style: dict[str, Any] = _style(series, place) | {"markersize": 5 if len(x) <= MOST_ROWS else 0}
    axes.errorbar(x, rows[:, 0], yerr=_reach(rows), linewidth=1.5, **style)
    is_narrow = axes.get_subplotspec().get_geometry()[1] > 1  # type: ignore[union-attr]
    room = (LINE_WIDTH // 2 if is_narrow else LINE_WIDTH) * len(values) // sum(len(_name(each)) + 1 for each in values)
    _ticks(axes.xaxis, x, values, max(room, 2))
    axes.tick_params(labelsize=8 if is_narrow else 10)
    axes.grid(True, axis="y")


def _dots(axes: Axes, values: list[Value], rows: Any, series: list[Series], place: int) -> None:
    y, step = np.arange(len(values)), 0.7 / len(series)
    offset = (place - (len(series) - 1) / 2) * step
    axes.errorbar(rows[:, 0], y + offset, xerr=_reach(rows), linestyle="none", markersize=5, **_style(series, place))
    _ticks(axes.yaxis, y, values, MOST_ROWS)
    axes.set_ylim(len(values) - 0.5, -0.5)
    axes.set_yticks(y[1:] - 0.5, minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(True, axis="x")
    axes.grid(True, axis="y", which="minor")


def _style(series: list[Series], place: int) -> dict[str, Any]:
    return {"color": series[place].colour, "marker": figures.marker(place), "elinewidth": 1.5}


def _reach(rows: Any) -> Any:
    return np.abs(rows[:, 1:] - rows[:, :1]).T


def _name(value: Value) -> str:
    return f"{value:g}" if isinstance(value, float) else spelled(value)


def _ticks(axis: Any, places: Any, values: Sequence[Value], most: int) -> None:
    step = -(-len(values) // most)
    axis.set_ticks(places[::step], shortened([_name(value) for value in values], figures.LABEL_WIDTH)[::step])


def heat_maps(surface: Surface) -> Figure:
    """The first two settings as a heat map, in a panel for each combination of the others, all on one scale."""
    across, down, *rest = surface.keys
    panels, columns, rows = surface.panels(rest), surface.values[across], surface.values[down]
    maps = [np.array([surface.along(across, panel | {down: value}) for value in rows]) for panel in panels]
    known = np.array(maps)[~np.isnan(maps).any(axis=-1)]
    low, high = (known[:, 0].min(), known[:, 0].max()) if len(known) else (0, 1)
    reach = np.abs(known[:, 1:] - known[:, :1]).max(initial=0)
    places = int(np.clip(-np.floor(np.log10(reach or 1)), 1, 3))
    figure, grid = _panel_grid(surface.title(rest), panels, 0.7 + 0.36 * min(len(rows), 12), legend=True)
    room = 12 if len(panels) == 1 else 5
    for axes, values in zip(grid, maps, strict=True):
        text = (lambda value: number(value, places)) if len(columns) <= room and len(rows) <= 16 else None
        image = figures.heat_map(
            axes, values[:, :, 0].tolist(), text, cmap="cividis", vmin=low, vmax=max(high, low + reach)
        )
        _ticks(axes.xaxis, np.arange(len(columns)), columns, room + 1)
        _ticks(axes.yaxis, np.arange(len(rows)), rows, 16)
        if sum(len(spelled(value)) + 2 for value in columns) > 4 * room and not surface.is_numeric(across):
            axes.tick_params(axis="x", labelrotation=25, labelrotation_mode="xtick")
    _label_edges(figure, grid, printable(across), printable(down))
    label = f"{surface.label}; 95% intervals reach at most \N{PLUS-MINUS SIGN}{reach:.2g}"
    figure.colorbar(image, ax=grid, location="bottom", label=label, aspect=45, fraction=0.08).outline.set_visible(False)
    return figure


def _panel_grid(title: str, panels: list[Settings], height: float, legend: bool) -> tuple[Figure, list[Axes]]:
    """Small multiples with shared axes, each under its settings."""
    columns = 1 if len(panels) == 1 else 2
    rows = -(-len(panels) // columns)
    figure = figures.new_figure(title, 0.8 + 0.35 * legend + rows * (height + 0.15 * len(panels[0])))
    grid = list(figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).flat)
    if len(grid) > len(panels):
        grid.pop().remove()
        grid[-2].tick_params(axis="x", labelbottom=True)
    for axes, panel in zip(grid, panels, strict=True):
        axes.set_title(textwrap.fill(printable(described(panel)), 34, max_lines=6), fontsize=9)
    return figure, grid


def _label_edges(figure: Figure, grid: list[Axes], x: str, y: str) -> None:
    for axes in grid[-2:]:
        axes.set_xlabel(textwrap.fill(x, 60 if len(grid) == 1 else 30))
    if len(grid) <= 2:
        grid[0].set_ylabel(textwrap.fill(y, 32))
    else:
        figure.supylabel(textwrap.shorten(y, 60))
