"""The manifest of a comparison, whose folder holds a run folder for each of its runs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from gofish_sim.engine.tournament import read_games
from gofish_sim.inputs import real
from gofish_sim.storage.files import is_empty
from gofish_sim.storage.manifest import Document, Facts, Manifest
from gofish_sim.storage.run_manifest import RunManifest
from gofish_sim.workflows.compare.evidence import Duel

HEAD_TO_HEAD, PAIRED = ["match"], ["a", "b"]  # the run folders


@dataclass(frozen=True)
class ComparisonManifest(Manifest):
    margin: float
    cap: int
    names: list[str]
    runs: tuple[RunManifest, ...] = ()  # fewer than `names` only if the job died while writing them

    kind = "comparison"
    shape = {"runs": [str]}
    spreadsheets = ("standings.csv", "history.csv")

    @property
    def duel(self) -> Duel | None:
        duel = Duel(tuple(run.setup for run in self.runs), self.margin, self.cap)
        return duel if len(self.runs) == len(self.names) and duel.is_sound else None

    @property
    def format_version(self) -> int:
        return max(run.format_version for run in self.runs)

    def facts(self) -> Facts:
        yield "--against", "given" if self.names == PAIRED else "not given"

    def differences(self, wanted: Self) -> list[str]:
        """More games or a smaller margin are no difference, since neither can make it stop sooner."""
        limits = f"it needs --games of at least {self.cap:,} and a --margin of at most {100 * self.margin:g}%"
        return super().differences(wanted) or [limits] * (wanted.cap < self.cap or wanted.margin > self.margin)

    def defaults(self) -> dict[str, Any]:
        game = self.runs[0].defaults() if self.runs else {}
        return game | {"margin": f"{100 * self.margin:.12g}%", "games": self.cap}

    def command(self, *options: object) -> str | None:
        return self.duel.command(*map(str, options)) if self.duel else None

    def holding(self, runs: Mapping[str, Any]) -> Self:
        return replace(self, runs=tuple(runs[name] for name in self.names))

    def document(self) -> Document:
        duel = self.duel
        assert duel
        setup = duel.setups[0]
        settings = {"margin": self.margin, "games": self.cap, "runs": self.names}
        game = {"seed": setup.seed, "players": setup.players, "rules": setup.rules.to_dict(), "against": duel.opponents}
        return settings | game | {"strategies": [self.runs[run].strategies[entrant] for run, entrant in duel.sides]}

    def write(self, folder: Path) -> None:
        super().write(folder)
        for name, run in zip(self.names, self.runs, strict=True):
            run.write(folder / name)

    @classmethod
    def parse(cls, document: Document, folder: Path) -> Self:
        if (names := document["runs"]) not in (HEAD_TO_HEAD, PAIRED):
            raise TypeError("it does not name its runs.")
        runs = tuple(RunManifest.read(folder / name) for name in names if not is_empty(folder / name))
        return cls(real("The margin", document["margin"], 0, 1), read_games(document["games"]), names, runs)
