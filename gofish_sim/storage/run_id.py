"""The fingerprint that ties a shard to its run, and the format version that a run needs.

Shards that are already stored carry these hashes, so nothing here may be reworded, reordered or extended. Whatever
came after format 1 joins the hash through `_later`, and only in runs that use it.
"""

import hashlib
import json
from typing import Any

from gofish_sim.game.rules import SWITCHES
from gofish_sim.storage.manifest import FORMAT_VERSION, Document

FIRST_SWITCHES = (
    *("ranks", "copies", "book_size", "hand_size", "must_hold", "hand_over", "hit_continues", "lucky_draw"),
    *("next_player", "ends", "refill", "refill_when", "winner", "max_asks"),
)
FIRST_PRESETS = ("world-of-card-games", "solitaire365", "pagat", "openspiel", "pairs")
FIRST_MEASURED = ("hits", "choices", "lead_changes", "trailed_at_half")
_FIRST_KEYS = ("games", "seed", "players", "rules", "table", "measures", "strategies", "skipped")
_OF_NO_EFFECT = ("title",)


def run_id(run: Document) -> str:
    facts = {"the seed": run["seed"], "players": run["players"], "the table": run["table"]}
    facts |= {f"the rule {key}": run["rules"][key] for key in FIRST_SWITCHES}
    facts["design measures"] = run["measures"]
    facts["the list of strategies"] = [each["deck_name"] for each in run["strategies"]]
    for number, each in enumerate(run["strategies"], 1):
        who = f"strategy {number} ({each['name']})"
        facts |= {f"the parameter {key} of {who}": value for key, value in each["parameters"].items()}
        facts[f"the source of {who}"] = each["source"]
    return hashlib.sha256(json.dumps(facts | _later(run), sort_keys=True).encode()).hexdigest()[:16]


def format_version(run: Document) -> int:
    rules, is_seeded = run["rules"], any(each["seeded"] for each in run["strategies"])
    is_first = rules["base"] in FIRST_PRESETS and isinstance(rules["hand_size"], int) and not is_seeded
    return 1 if is_first and not _later(run) else FORMAT_VERSION


def _later(run: Document) -> dict[str, Any]:
    """What a run uses that format 1 did not have. A manifest leaves out a later key that has its default."""
    switches = {key: run["rules"][key] for key in SWITCHES if key not in FIRST_SWITCHES}
    changed = {f"rules.{key}": value for key, value in switches.items() if value != SWITCHES[key].default}
    return changed | {key: value for key, value in run.items() if key not in (*_FIRST_KEYS, *_OF_NO_EFFECT)}
