"""`strategies` and `rules`."""

from typing import Annotated

import typer

import gofish_sim
from gofish_sim.cli import options
from gofish_sim.cli.output import console, print_json, stdout_kept_clean
from gofish_sim.reports import listings
from gofish_sim.reports.terminal import show


def strategies(as_json: options.Json = False) -> None:
    """List the built-in and installed strategies, with their parameters."""
    with stdout_kept_clean(as_json):
        listed = gofish_sim.list_strategies()
    if as_json:
        print_json({"strategies": listed})
    else:
        show(console(), listings.strategies(listed))


def rules(
    name: Annotated[str | None, typer.Argument(metavar="NAME|FILE", help="A preset or a rules file to show.")] = None,
    set_: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """List the presets and rule switches, or show one set of rules in full.

    Examples:
      gofish-sim rules
      gofish-sim rules solitaire365
      gofish-sim rules house.toml
    """
    listing = gofish_sim.list_rules(name, options.switches(set_))
    if as_json:
        print_json(listing)
    else:
        show(console(), listings.rules(listing))
