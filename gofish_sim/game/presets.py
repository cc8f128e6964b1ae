"""Named rule sets, and users' own in TOML files."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gofish_sim.errors import InputError, quoted
from gofish_sim.game.rules import MAX_PLAYERS, SWITCHES, Rules
from gofish_sim.inputs import choose, folded, whole
from gofish_sim.tomlfile import read_toml

RulesSpec = str | os.PathLike[str] | Rules
DEFAULT_RULES = "world-of-card-games"


@dataclass(frozen=True)
class Preset:
    rules: Rules
    source: str
    assumption: str = ""


def _rules(name: str, **differences: Any) -> Rules:
    return Rules(name, base=name, **differences)


PRESETS = {
    preset.rules.name: preset
    for preset in [
        Preset(_rules(DEFAULT_RULES, max_players=6), "World of Card Games"),
        Preset(
            _rules("solitaire365", max_players=4, hand_size=5, lucky_draw=False, ends="no-asks"),
            "Solitaire365",
            "Solitaire365 as published has no lucky draw, passes the turn left and refills an empty hand at once.",
        ),
        Preset(
            _rules("pagat", max_players=6, ends="empty-hand-or-pond"),
            "pagat.com, as the Valet benchmark (arXiv 2603.03252) encodes it",
        ),
        Preset(_rules("openspiel", ends="no-asks", refill_when="on-turn"), "OpenSpiel 2.0.2, go_fish"),
        Preset(_rules("pairs", max_players=6, book_size=2, ends="no-asks", refill=5), "a house game for children"),
    ]
}
ALIASES = {"wocg": DEFAULT_RULES}


def load_rules(spec: RulesSpec, switches: Mapping[str, object] | None = None) -> Rules:
    """The rules that a preset's name or a file's path stands for, with any switches changed."""
    if isinstance(spec, Rules):
        rules = spec
    elif not isinstance(spec, (str, os.PathLike)):
        raise InputError(f"Rules are a preset's name or a file's path, not {quoted(spec)}.")
    else:
        rules = _read_file(Path(spec)) if _is_file(spec) else preset_rules(spec)
    return rules.changed(switches or {})


def preset_rules(name: object) -> Rules:
    chosen = choose("rules preset", name, [*PRESETS, *ALIASES])
    return PRESETS[ALIASES.get(chosen, chosen)].rules


def _is_file(spec: str | os.PathLike[str]) -> bool:
    if not isinstance(spec, str):
        return True
    if folded(spec) in map(folded, [*PRESETS, *ALIASES]):
        return False
    return spec.lower().endswith(".toml") or "/" in spec or os.sep in spec or os.path.isfile(spec)


def _read_file(path: Path) -> Rules:
    table = read_toml(path)
    try:
        values = {choose("key", key, ["base", "name", "players", *SWITCHES]): value for key, value in table.items()}
        base = preset_rules(values.pop("base", DEFAULT_RULES))
        name = values.pop("name", path.stem)
        if not isinstance(name, str):
            raise InputError(f"name must be text, not {quoted(name)}.")
        low, high = _player_range(values.pop("players", [2, MAX_PLAYERS]))
        return replace(base, name=name, min_players=low, max_players=high).changed(values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _player_range(value: Any) -> tuple[int, int]:
    counts = [whole("players", each, 2, MAX_PLAYERS) for each in (value if isinstance(value, list) else [value])]
    if not counts or (len(counts) > 2 and sorted(counts) != list(range(min(counts), max(counts) + 1))):
        raise InputError(f"players must be one number or a range such as [2, 6], not {quoted(value)}.")
    return min(counts), max(counts)


def assumptions(rules: Rules) -> list[str]:
    """What we assume where the sources of the rules are silent."""
    own = PRESETS[rules.base].assumption
    common = ["A book in the deal is laid down and not replaced.", "Tied winners share the win equally."]
    return [own, *common] if own else common
