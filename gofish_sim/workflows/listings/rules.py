"""The presets and the switches."""

from collections.abc import Mapping
from typing import Any

from gofish_sim.game.presets import ALIASES, DEFAULT_RULES, PRESETS, RulesSpec, assumptions, fewest_players, load_rules
from gofish_sim.game.rules import SWITCHES, Rules, read_players


def list_rules(
    rules: RulesSpec | None = None, switches: Mapping[str, object] | None = None, *, players: int | str | None = None
) -> dict[str, Any]:
    """Every preset, or the one preset or file given, and what each switch means.

    A `hand_size` of None is the usual deal: 7 for two players, else 5. With `players`, hand sizes are settled for
    that many, and presets that cannot seat them are left out.
    """
    seats = None if players is None else read_players(players)
    chosen = [preset.rules for preset in PRESETS.values()]
    chosen = [each for each in chosen if not seats or each.min_players <= seats <= each.max_players]
    if rules is not None or switches:
        chosen = [load_rules(DEFAULT_RULES if rules is None else rules, switches)]
        chosen[0].for_players(seats or fewest_players(chosen[0]))  # to refuse rules that nobody could play
    defaults = _values(PRESETS[DEFAULT_RULES].rules)
    if seats:
        chosen = [each.for_players(seats) for each in chosen]
        defaults["hand_size"] = PRESETS[DEFAULT_RULES].rules.dealt(seats)
    return {
        "rules": [_about(each) for each in chosen],
        "switches": [
            {"key": key, "default": defaults[key], "values": switch.values, "meaning": switch.meaning}
            for key, switch in SWITCHES.items()
        ],
    }


def _about(rules: Rules) -> dict[str, Any]:
    return {
        "name": rules.name,
        "aliases": [alias for alias, name in ALIASES.items() if name == rules.name],
        "base": rules.base,
        "source": PRESETS[rules.base].source,
        "players": [rules.min_players, rules.max_players],
        "switches": _values(rules),
        "assumptions": assumptions(rules),
    }


def _values(rules: Rules) -> dict[str, Any]:
    return {key: getattr(rules, key) for key in SWITCHES} | {"hand_size": rules.hand_size or None}
