"""`manifest.json`: what a results folder is a run of. It is data only, and reading it runs nothing."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import gofish_sim
from gofish_sim.engine.schedule import Schedule
from gofish_sim.engine.setup import Setup
from gofish_sim.engine.tournament import MAX_GAMES, Tournament, read_seed
from gofish_sim.errors import InputError, quoted
from gofish_sim.game.presets import preset_rules
from gofish_sim.game.rules import MAX_PLAYERS, SWITCHES
from gofish_sim.inputs import whole
from gofish_sim.players.loading import MAX_ENTRANTS
from gofish_sim.players.strategy import Parameter
from gofish_sim.storage.files import to_json, write_file

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 256_000_000
_STRATEGY_FIELDS = {
    **dict.fromkeys(("label", "spec", "name", "deck_name", "variant"), str),
    "built_in": bool,
    "compiled": bool,
    "parameters": dict,
    "source": dict,
}


@dataclass(frozen=True)
class Manifest:
    setup: Setup
    games: int  # planned; the folder may hold fewer
    strategies: tuple[dict[str, Any], ...]

    @classmethod
    def of(cls, tournament: Tournament, games: int) -> Self:
        schedule = tournament.setup.schedule
        strategies = [
            {"label": each.label, "spec": each.spec, "name": each.strategy.name, "deck_name": name, "variant": variant}
            | {"built_in": each.built_in, "compiled": each.strategy.compiled}
            | {"parameters": {key: _storable(each.mind[key]) for key in each.strategy.parameters}}
            | {"source": each.source_text()}
            for each, name, variant in zip(tournament.entrants, schedule.names, schedule.variants, strict=True)
        ]
        return cls(tournament.setup, games, tuple(strategies))

    @functools.cached_property
    def run_id(self) -> str:
        """A fingerprint that each shard carries, so that one from another run is not taken for this run's."""
        return hashlib.sha256(json.dumps(dict(self._facts()), sort_keys=True).encode()).hexdigest()[:16]

    def differences(self, other: "Manifest") -> list[str]:
        """How the games of `other` would differ from these, in words."""
        found = changed_facts(dict(self._facts()), dict(other._facts()))
        return found or ([] if self.run_id == other.run_id else ["the strategies have changed"])

    def _facts(self) -> Iterator[tuple[str, Any]]:
        setup = self.setup
        yield from {"the seed": setup.seed, "players": setup.players, "the table": setup.schedule.table}.items()
        yield from ((f"the rule {key}", getattr(setup.rules, key)) for key in SWITCHES)
        yield "design measures", setup.measures
        yield "the list of strategies", [each["deck_name"] for each in self.strategies]
        for number, each in enumerate(self.strategies, 1):
            who = f"strategy {number} ({each['name']})"
            yield from ((f"the parameter {key} of {who}", value) for key, value in each["parameters"].items())
            yield f"the source of {who}", each["source"]

    def write(self, folder: Path) -> None:
        setup = self.setup
        rules = setup.rules.to_dict() | {"base": setup.rules.base}
        configuration = {"games": self.games, "seed": setup.seed, "players": setup.players, "rules": rules}
        configuration |= {"table": setup.schedule.table, "measures": setup.measures, "strategies": self.strategies}
        configuration |= {"skipped": [{"name": name, "reason": reason} for name, reason in setup.skipped]}
        write_manifest(folder, "run", configuration)

    @classmethod
    def read(cls, folder: Path) -> Self:
        document = read_manifest(folder)
        if document["kind"] != "run":
            raise InputError(f"{folder} holds a {document['kind']}, not a run.")
        with damage_reported(folder):
            return cls._parse(document)

    @classmethod
    def _parse(cls, document: dict[str, Any]) -> Self:
        strategies, stored = tuple(document["strategies"]), document["rules"]
        whole("The number of strategies", len(strategies), 1, MAX_ENTRANTS)
        typed: list[Any] = [(each[key], kind) for each in strategies for key, kind in _STRATEGY_FIELDS.items()]
        skipped = tuple((each["name"], each["reason"]) for each in document.get("skipped", []))
        typed += [
            (stored["name"], str),
            (document["measures"], bool),
            *((text, str) for each in skipped for text in each),
        ]
        typed += [(value, Parameter) for each in strategies for value in each["parameters"].values()]
        typed += [(text, str) for each in strategies for text in each["source"].values()]
        if not all(isinstance(value, kind) for value, kind in typed):
            raise TypeError("a field has the wrong type.")
        if len({each["label"] for each in strategies}) < len(strategies):
            raise TypeError("two strategies have the same label.")
        players = whole("players", document["players"], 2, MAX_PLAYERS)
        rules = replace(preset_rules(stored["base"]), name=stored["name"], max_players=MAX_PLAYERS)
        rules = rules.changed({key: stored[key] for key in SWITCHES}).for_players(players)
        table = document["table"] and tuple(whole("A seat", n, 0, len(strategies) - 1) for n in document["table"])
        if table is not None and len(table) != players:
            raise TypeError("its table does not have a seat for each player.")
        fields = ("deck_name", "variant", "label", "spec")
        names, variants, labels, specs = (tuple(each[key] for each in strategies) for key in fields)
        schedule = Schedule(read_seed(document["seed"]), players, names, variants, table)
        games = whole("games", document["games"], 1, MAX_GAMES + schedule.round_size)
        shared_decks = any(each["deck_name"] != each["name"] for each in strategies)
        return cls(
            Setup(rules, schedule, labels, specs, document["measures"], skipped, shared_decks), games, strategies
        )


def changed_facts(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """In words, each fact that both have and that is not the same in both."""
    return [
        f"{what} has changed" if what.startswith("the source") else f"{what} was {quoted(was)}, now {quoted(new[what])}"
        for what, was in old.items()
        if new.get(what, was) != was
    ]


@contextlib.contextmanager
def damage_reported(folder: Path) -> Iterator[None]:
    """Blame a folder's manifest for any missing or mistyped field that this block meets."""
    try:
        yield
    except (InputError, KeyError, TypeError, AttributeError) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{folder / MANIFEST} is damaged: {reason}") from None


def _storable(value: Any) -> Any:
    """JSON has no infinity and no NaN, which a strategy may start its memory with."""
    return repr(value) if isinstance(value, float) and value - value != 0 else value


def write_manifest(folder: Path, kind: str, configuration: dict[str, Any]) -> None:
    header = {"format_version": FORMAT_VERSION, "package_version": gofish_sim.__version__, "kind": kind}
    write_file(folder / MANIFEST, to_json(header | configuration))


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest of any kind of results folder, in a format that this version reads."""
    path = folder / MANIFEST
    try:
        if path.stat().st_size > MAX_MANIFEST_BYTES:
            raise ValueError("it is too large")
        document: dict[str, Any] = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{folder} is not a results folder: there is no {path}.") from None
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged or is not ours: it has no format version.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{folder} is in format version {quoted(version)}, which is newer than this gofish-sim "
            f"{gofish_sim.__version__} reads ({FORMAT_VERSION}). Upgrade gofish-sim to open it."
        )
    if not isinstance(document.get("kind"), str):
        raise InputError(f"{path} is damaged: it does not say what kind of results it holds.")
    return document
