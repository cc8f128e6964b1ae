"""Finding again the strategies that played a stored game.

A manifest is only data, and may come from anyone. The source in it is never run. A built-in is taken from this package
by name, and any other code runs only if the user names it or confirms it.
"""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gofish_sim.errors import InputError, quoted
from gofish_sim.players.entrant import Entrant
from gofish_sim.players.loading import StrategySpec, built_ins, installed, load_entrants

Stored = Mapping[str, Any]  # one strategy of a manifest
Confirm = Callable[[str], bool]
"""Given a file or an installed strategy that a manifest names, it says whether that may be run."""


def recast(
    everyone: Sequence[Stored], seated: Iterable[int], named: Iterable[StrategySpec], confirm: Confirm | None
) -> dict[int, Entrant]:
    """An entrant for each seated strategy, by its number, under the stored label and with the stored parameters."""
    allowed, cast, missing = load_entrants(named), {}, dict[str, Stored]()
    for number in dict.fromkeys(seated):
        stored, home = everyone[number], _home(everyone[number])
        entrant = _found(stored, allowed, everyone)
        if not entrant and home not in missing and _is_here(home) and confirm and confirm(_in_full(home)):
            allowed += load_entrants([home])
            entrant = _found(stored, allowed, everyone)
        if entrant:
            cast[number] = _as_stored(entrant, stored)
        else:
            missing.setdefault(home, stored)
    if missing:
        raise InputError("\n".join(_what_to_pass(stored, allowed) for stored in missing.values()))
    return cast


def has_changed(entrant: Entrant, stored: Stored) -> bool:
    return bool(entrant.source_text() != stored["source"])


def _found(stored: Stored, allowed: Sequence[Entrant], everyone: Sequence[Stored]) -> Entrant | None:
    """The strategy of that name with the same source, or from the same file, or else the only one that it could be."""
    candidates = [*built_ins().values(), *allowed] if stored["built_in"] else allowed
    namesakes = [each for each in candidates if each.strategy.name == stored["name"]]
    if stored["built_in"] and namesakes:
        return namesakes[0]
    namesakes.sort(key=lambda each: each.variable != _variable(stored))  # one factory may have made several
    same_source = [each for each in namesakes if not has_changed(each, stored)]
    same_file = [each for each in namesakes if _is_from(each, _home(stored))]
    if same_source or same_file:
        return (same_source or same_file)[0]
    rivals = [other for other in everyone if other["name"] == stored["name"]]
    unclaimed = [each for each in namesakes if not any(_could_be(each, rival) for rival in rivals)]
    return unclaimed[0] if len(unclaimed) == 1 else None


def _could_be(entrant: Entrant, stored: Stored) -> bool:
    return not has_changed(entrant, stored) or _is_from(entrant, _home(stored))


def _as_stored(entrant: Entrant, stored: Stored) -> Entrant:
    defaults = entrant.strategy.parameters
    changed = {key: value for key, value in stored["parameters"].items() if str(defaults.get(key, value)) != str(value)}
    return replace(entrant, label=stored["label"], parameters={}).with_parameters(changed)


def _home(stored: Stored) -> str:
    """The file or the installed name that a strategy was loaded from: its spec without `::name` and parameters."""
    return re.split(r"::|:\w+=", str(stored["spec"]))[0]


def _variable(stored: Stored) -> str | None:
    """The `::name` of a strategy's spec, if it has one."""
    found = re.search(r"::(\w+)", str(stored["spec"]))
    return found[1] if found else None


def _is_here(home: str) -> bool:
    return home in installed() or os.path.isfile(home)


def _in_full(home: str) -> str:
    return home if home in installed() else str(Path(home).absolute())


def _is_from(entrant: Entrant, home: str) -> bool:
    if not entrant.sources:
        return entrant.origin == home
    return os.path.isfile(home) and os.path.samefile(entrant.sources.modules[0][1], home)


def _what_to_pass(stored: Stored, allowed: Sequence[Entrant]) -> str:
    home, name = _home(stored), quoted(stored["name"])
    if any(_is_from(entrant, home) for entrant in allowed):
        return f"This game needs the strategy {name}, which {quoted(home)} no longer defines."
    if _is_here(home):
        return (
            f"This game needs the strategy {name} from {quoted(home)}. That is code, and a replay runs only code "
            f"that you name. If you trust it, add: --strategy {shlex.quote(home)}"
        )
    return (
        f"This game needs the strategy {name}, which was loaded as {quoted(home)} and is not there now. "
        "Name a file that defines it with --strategy FILE, or from Python pass it in strategies=[...]."
    )
