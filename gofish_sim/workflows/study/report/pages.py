"""What a study shows on the screen and on its page."""

import datetime
import functools
from typing import Any

from gofish_sim.analysis.summary import Summary
from gofish_sim.game.presets import PRESETS, assumptions
from gofish_sim.game.rules import SWITCHES, spelled
from gofish_sim.reports.blocks import Block, Chart, Command, Heading, Paragraph, TextTable
from gofish_sim.reports.text import counted, listed
from gofish_sim.workflows.study.analysis.effects import Effect
from gofish_sim.workflows.study.analysis.summary import reading
from gofish_sim.workflows.study.design.grid import described
from gofish_sim.workflows.study.design.measures import CELL_MEASURES, MEASURES, WIN_RATE
from gofish_sim.workflows.study.report import tables
from gofish_sim.workflows.study.report.findings import largest_of_each

SCREEN_ROWS, SCREEN_EFFECTS, PAGE_ROWS = 24, 12, 100
MOST_FOREST_ROWS, MOST_PANEL_ROWS = 30, 10
METHOD = (
    "Intervals are 95%, and treat the round of deals as the independent unit. An effect compares two cells that differ "
    "in one setting, one of them at its baseline, and there is one for each combination of the other settings. "
    "Cells with the same number of players may share decks, so an effect's standard error is taken as the sum of the "
    "two cells' errors, which is enough whatever their correlation. Bonferroni's correction covers the number of "
    "comparisons. An effect is negligible if its whole interval lies within 1 point for a rate, 0.02 for skill, or 2% "
    "of the baseline (and at least 0.02) for anything else."
)
EFFECTS_KEY = "Dark marks are clear effects, and the shaded band holds those that are negligible."


def so_far(summary: Summary) -> list[Block]:
    """The cells, with no conclusions drawn."""
    return [Heading(summary["title"]), *_cell_tables(summary, SCREEN_ROWS), *_warnings(summary)]


def screen(summary: Summary) -> list[Block]:
    *by_setting, answer = summary["findings"]
    return [
        Heading(summary["title"]),
        Paragraph(_extent(summary)),
        *_cell_tables(summary, SCREEN_ROWS),
        *_largest_effects(summary, SCREEN_EFFECTS),
        *map(Paragraph, by_setting),
        *_warnings(summary),
        Paragraph(answer, "finding"),
    ]


def page(summary: Summary, command: str) -> list[Block]:
    *by_setting, answer = summary["findings"]
    headline, others = _measure_charts(summary)
    blocks: list[Block] = [Heading(summary["title"]), Paragraph(_extent(summary)), *_warnings(summary)]
    blocks += [Paragraph(answer, "finding"), *headline]
    if by_setting:
        blocks += [Heading("What matters"), *map(Paragraph, by_setting), *_effect_charts(summary)]
        blocks += [*_headline_effects(summary), *_largest_effects(summary, MOST_FOREST_ROWS)]
    blocks += [Heading("The cells"), *_cell_tables(summary, PAGE_ROWS, "\N{PLUS-MINUS SIGN}"), *others]
    blocks += [Heading("Measures and method"), tables.definitions_table(), Paragraph(METHOD)]
    return [*blocks, Heading("Rules"), *_rules(summary), Command("To reproduce this study:", command)]


def forecast_screen(forecast: dict[str, Any]) -> list[Block]:
    """What `--dry-run` shows."""
    cells, seconds = forecast["cells"], forecast["estimated_seconds"]
    columns = {"Games": [f"{cell['games']:,}" for cell in cells]}
    duration = counted(max(1, round(seconds)), "second") if seconds < 120 else _clock(seconds)
    return [
        Heading(forecast["title"]),
        tables.settings_table("Cells", cells, columns, ""),
        *([tables.skipped_table(forecast["skipped"], len(forecast["skipped"]))] if forecast["skipped"] else []),
        Paragraph(
            f"{counted(len(cells), 'cell')} and {counted(forecast['planned_games'], 'game')}, with those that measure "
            f"skill. Estimated time: about {duration} of play, and a few seconds for any report.",
            "finding",
        ),
    ]


def _clock(seconds: float) -> str:
    return f"{datetime.timedelta(seconds=min(round(seconds), 10**10))} (h:mm:ss)"


def _extent(summary: Summary) -> str:
    first = summary["cells"][0]
    held = [] if "rules" in summary["vary"] else [f"{first['rules']['name']} rules"]
    held += [described(summary["set"])] if summary["set"] else []
    held += [] if "players" in summary["vary"] else [f"{first['players']} players"]
    return (
        f"{', '.join([counted(len(summary['cells']), 'cell'), *held])}, seed {summary['seed']}: "
        f"{counted(summary['games'], 'game')} in all. Played by {listed([s['name'] for s in first['strategies']])}; "
        f"skill is measured with {summary['strong_player']} among random players."
    )


def _warnings(summary: Summary) -> list[Block]:
    texts = []
    if summary["partial"]:
        unplayed = f" {counted(len(summary['unplayed']), 'cell')} not begun." if summary["unplayed"] else ""
        texts.append(f"This study is partial: {summary['games']:,} of {summary['planned_games']:,} games.{unplayed}")
    if damaged := summary.get("damaged_shards"):
        texts.append(f"Damaged and left out: {listed(damaged)}. --resume plays those games again.")
    if stalled := sum(cell["stalled_games"] for cell in summary["cells"]):
        texts.append(f"{counted(stalled, 'game')} stalled at max_asks, and each is scored as it stood.")
    return [Paragraph(text, "warning") for text in texts]


def _is_contest(summary: Summary) -> bool:
    return len(summary["cells"][0]["strategies"]) > 1


def _cell_tables(summary: Summary, most: int, sign: str = "+-") -> list[Block]:
    skipped = [tables.skipped_table(summary["skipped"], most)] if summary["skipped"] else []
    return [*tables.measure_tables(summary, most, sign), *skipped]


def _largest_effects(summary: Summary, most: int) -> list[Block]:
    clear, title = largest_of_each(summary["effects"], summary["headline"]), "Each setting's largest effects"
    return [tables.effects_table(title, clear, len(summary["effects"]), most)] if clear else []


def _headline_effects(summary: Summary) -> list[Block]:
    effects, title = _on_headline(summary), f"Every effect on {MEASURES[summary['headline']].name}"
    return [tables.effects_table(title, effects, len(summary["effects"]), MOST_FOREST_ROWS)] if effects else []


def _on_headline(summary: Summary) -> list[Effect]:
    return [each for each in summary["effects"] if each["measure"] == summary["headline"]]


def _measure_charts(summary: Summary) -> tuple[list[Chart], list[Chart]]:
    """The headline's charts, and one for each other measure that is not the same in every cell."""
    from gofish_sim.workflows.study.report.charts import Surface, estimates_chart, heat_maps

    charts: dict[str, list[Chart]] = {}
    for key in [*([WIN_RATE] if _is_contest(summary) else []), *CELL_MEASURES]:
        surface, meaning = Surface(summary, key), MEASURES[key].meaning
        is_headline = key == summary["headline"]
        if not surface.keys or (len({reading(cell, key)[0] for cell in summary["cells"]}) == 1 and not is_headline):
            continue
        has_map = len(surface.keys) > 1 and key != WIN_RATE
        charts[key] = [Chart(f"{key}_map", meaning, functools.partial(heat_maps, surface))] if has_map else []
        if is_headline or not has_map:
            charts[key].insert(0, Chart(key, meaning, functools.partial(estimates_chart, surface)))
    return charts.pop(summary["headline"], []), [chart for each in charts.values() for chart in each]


def _effect_charts(summary: Summary) -> list[Chart]:
    from gofish_sim.workflows.study.report.effect_charts import effects_on_all, effects_on_one, within

    on_cells = [each for each in summary["effects"] if each["measure"] != WIN_RATE]
    wanted = [
        ("headline_effects", effects_on_one, _on_headline(summary), MOST_FOREST_ROWS),
        ("effects", effects_on_all, on_cells, MOST_PANEL_ROWS),
    ]
    charts = []
    for name, draw, effects, most in wanted:
        if drawn := within(most, effects):
            cut = " Not all of them fit; effects.csv has the rest." if len(drawn) < len(effects) else ""
            charts.append(Chart(name, EFFECTS_KEY + cut, functools.partial(draw, drawn)))
    return charts


def _rules(summary: Summary) -> list[Block]:
    """Each switch with the values that it takes in the cells, and what we assume."""
    rules = [cell["rules"] for cell in summary["cells"]]
    values = {key: list(dict.fromkeys(spelled(each[key]) for each in rules)) for key in ("name", *SWITCHES)}
    presets = [PRESETS[name] for name in values["name"] if name in PRESETS] or list(PRESETS.values())[:1]
    assumed = dict.fromkeys(text for preset in presets for text in assumptions(preset.rules))
    rows = [[key, listed(values[key], 12), switch.meaning] for key, switch in SWITCHES.items()]
    return [
        Paragraph(f"The cells start from {listed(values['name'])}, and between them take these values."),
        TextTable("", ["Switch", "Values", "Meaning"], rows, text_columns=3),
        Paragraph(f"We assume the following. {' '.join(assumed)}"),
    ]
