"""A tournament as the terminal shows it, and as its HTML report does."""

import functools
from pathlib import Path

from gofish_sim.analysis.summary import Summary
from gofish_sim.engine.setup import Setup
from gofish_sim.reports.blocks import Block, Chart, Command, Excerpt, Heading, Paragraph
from gofish_sim.reports.conditions import conditions, warnings
from gofish_sim.reports.rules import rules_blocks
from gofish_sim.reports.text import counted, listed
from gofish_sim.shell import command_line
from gofish_sim.workflows.run import tables
from gofish_sim.workflows.run.findings import finding

NOTABLE = {
    "longest": "The longest game",
    "shortest": "The shortest game",
    "biggest-comeback": "The biggest comeback",
    "stalled": "The first stalled game",
}
ONE_SIDE = "This run is one side of a comparison, dealt to match the other."
SAME_STRATEGIES = "Strategies that are not built in must be unchanged; manifest.json holds the source of each."


def screen(summary: Summary, setup: Setup, folder: Path | None) -> list[Block]:
    rivalry = [tables.head_to_head(summary), *tables.ratings(summary)] if len(setup.labels) > 1 else []
    return [
        *_skipped(setup),
        Heading(conditions(summary["games"], setup)),
        tables.by_strategy(summary),
        *rivalry,
        tables.by_seat(summary),
        tables.lengths(summary),
        tables.books(summary),
        *warnings(summary),
        *_how_to_finish(summary, setup, folder),
        Paragraph(finding(summary), "finding"),
    ]


def standings(summary: Summary, setup: Setup) -> list[Block]:
    """The little that is worth printing when a run is interrupted."""
    return [Heading(conditions(summary["games"], setup)), tables.by_strategy(summary), *warnings(summary)]


def page(summary: Summary, setup: Setup, folder: Path) -> list[Block]:
    charts = _charts(summary)
    rivalry = [tables.head_to_head(summary), charts["head_to_head"], *tables.ratings(summary)]
    return [
        Heading(f"Go Fish tournament: {listed(setup.labels) if len(setup.labels) <= 4 else _field(setup)}"),
        Paragraph(f"{conditions(summary['games'], setup)}."),
        *warnings(summary),
        *_how_to_finish(summary, setup, folder),
        Paragraph(finding(summary), "finding"),
        *(Heading("Strategies"), tables.by_strategy(summary), charts["win_rates"]),
        *(rivalry if len(setup.labels) > 1 else []),
        *(Heading("Seats"), tables.by_seat(summary), charts["seat_advantage"]),
        *(Heading("Games"), tables.lengths(summary), charts["game_lengths"], tables.books(summary), charts["books"]),
        *(Heading("Notable games"), *_notable(summary, folder)),
        *_skipped(setup),
        *(Heading("Rules"), *rules_blocks(setup.rules, setup.players)),
        Heading("Reproducing these results"),
        _how_to_repeat(summary, setup),
        Paragraph(f"The digest of the games reported here is {summary['digest']}. {SAME_STRATEGIES}", "note"),
    ]


def _skipped(setup: Setup) -> list[Block]:
    reasons = [Excerpt(reason if reason.startswith(name) else f"{name}: {reason}") for name, reason in setup.skipped]
    return [Heading("Skipped strategies"), *reasons] if reasons else []


def _field(setup: Setup) -> str:
    return f"{len(setup.labels)} strategies"


def _how_to_repeat(summary: Summary, setup: Setup) -> Block:
    if setup.shared_decks:
        return Paragraph(f"{ONE_SIDE} Running that comparison again plays the same games.")
    return Command("This plays the same games, on any number of cores:", setup.command(summary["planned_games"]))


def _how_to_finish(summary: Summary, setup: Setup, folder: Path | None) -> list[Block]:
    if not (folder and summary["partial"]):
        return []
    if setup.shared_decks:
        return [Paragraph(f"{ONE_SIDE} To play the rest, resume that comparison.")]
    return [Command("To play the rest:", setup.command(summary["planned_games"], "--out", str(folder), "--resume"))]


def _notable(summary: Summary, folder: Path) -> list[Block]:
    asks = {"longest": summary["asks"]["max"], "shortest": summary["asks"]["min"]}
    return [
        Command(
            f"{NOTABLE[name]}, {counted(asks[name], 'ask')}:" if name in asks else f"{NOTABLE[name]}:",
            command_line("replay", str(folder), str(game)),
        )
        for name, game in summary["notable_games"].items()
        if game is not None
    ]


def _charts(summary: Summary) -> dict[str, Chart]:
    from gofish_sim.workflows.run import charts  # matplotlib takes a while to import

    captions = {
        charts.win_rates: "Each strategy's win rate. An interval can be narrower than its dot.",
        charts.head_to_head: "How often each strategy finishes ahead of each other one at the same table.",
        charts.seat_advantage: "Each seat's win rate. Every strategy takes every seat equally often.",
        charts.game_lengths: "How long games last. A turn is an unbroken run of asks by one player.",
        charts.books: "How many books each strategy wins in a game.",
    }
    return {
        draw.__name__: Chart(draw.__name__, text, functools.partial(draw, summary)) for draw, text in captions.items()
    }
