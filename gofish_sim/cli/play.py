"""`play`."""

import contextlib
import importlib
import io
import sys
from typing import Annotated

import typer

import gofish_sim
from gofish_sim.cli import options
from gofish_sim.game.presets import DEFAULT_RULES

PLAYERS_HELP = "Seats, with yours; the bots are repeated to fill them. One more than the bots unless given."


def play(
    strategies: Annotated[list[str] | None, typer.Argument(metavar="[STRATEGY]...", help=options.STRATEGY_HELP)] = None,
    rules: options.Rules = DEFAULT_RULES,
    set_: options.Set = None,
    players: Annotated[str | None, options.option("--players", "N", options.GAME, PLAYERS_HELP)] = None,
    seed: Annotated[
        str | None, options.option("--seed", "N", options.GAME, "Play a particular deal; a fresh one unless given.")
    ] = None,
    tutorial: Annotated[
        bool, options.option("--tutorial", None, options.GAME, "Learn the rules on a prepared deal first.")
    ] = False,
    timeout: options.AskTimeout = None,
) -> None:
    """Play a game yourself against bots; by default one counting."""
    _prepare_input()
    gofish_sim.play(
        strategies or (),
        rules=rules,
        switches=options.switches(set_),
        players=players,
        seed=seed,
        tutorial=tutorial,
        timeout=timeout,
    )


def _prepare_input() -> None:
    """Let no stray byte end the game, and give a terminal line editing and history where Python has them."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
        with contextlib.suppress(ImportError):
            if sys.stdin.isatty():
                importlib.import_module("readline")
