"""A set of rules, laid out for a reader."""

from gofish_sim.game.presets import PRESETS, assumptions
from gofish_sim.game.rules import SWITCHES, Rules, spelled
from gofish_sim.reports.blocks import Block, Paragraph, TextTable

USUAL_DEAL = "7 for two players, else 5"


def value_of(rules: Rules, key: str) -> str:
    return USUAL_DEAL if key == "hand_size" and not rules.hand_size else spelled(getattr(rules, key))


def changes(rules: Rules, players: int | None = None) -> list[str]:
    """`key=value` for each switch that differs from the preset that the rules started from."""
    base = PRESETS[rules.base].rules
    usual = base.to_dict() | ({"hand_size": base.dealt(players)} if players and rules.hand_size else {})
    return [f"{key}={value_of(rules, key)}" for key in SWITCHES if getattr(rules, key) != usual[key]]


def rules_name(rules: Rules, players: int | None = None) -> str:
    """`pagat`, or `pagat with hand_size=4`, or the name of a rules file."""
    changed = changes(rules, players)
    return f"{rules.name} with {', '.join(changed)}" if changed and rules.name == rules.base else rules.name


def rules_blocks(rules: Rules, players: int | None = None) -> list[Block]:
    """Where the rules come from, every switch, and what we assume."""
    changed = changes(rules, players)
    origin = f"The preset {rules.base} (source: {PRESETS[rules.base].source})"
    rows = [[key, value_of(rules, key), switch.meaning] for key, switch in SWITCHES.items()]
    return [
        Paragraph(f"{origin}, with {', '.join(changed)}." if changed else f"{origin}."),
        TextTable("", ["Switch", "Value", "Meaning"], rows, text_columns=3),
        assumed(assumptions(rules)),
    ]


def assumed(sentences: list[str]) -> Paragraph:
    return Paragraph(f"We assume the following. {' '.join(sentences)}")
