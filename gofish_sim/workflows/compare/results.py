"""What `compare` returns, and the folder that stores it: a manifest, and a run folder for each of its runs."""

import functools
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gofish_sim.analysis.standings import flattened
from gofish_sim.engine.tournament import read_games
from gofish_sim.errors import InputError
from gofish_sim.inputs import real
from gofish_sim.reports.blocks import Block
from gofish_sim.reports.spreadsheet import Records
from gofish_sim.storage.manifest import MANIFEST, Manifest, read_manifest, write_manifest
from gofish_sim.workflows.compare import report
from gofish_sim.workflows.compare.evidence import Duel, Evidence, comparison_summary, follow
from gofish_sim.workflows.results import Reported

if TYPE_CHECKING:
    import pandas as pd

KIND = "comparison"
HEAD_TO_HEAD, PAIRED = ["match"], ["a", "b"]  # the run folders


class Comparison(Reported):
    """The answer to "is A better than B?". `difference` is A's win rate minus B's, and `difference_ci` its interval.

    `verdict` is "a", "b", "equivalent" or "undecided". `folder` is where the results are stored, or None.
    """

    def __init__(self, evidence: Evidence, folder: Path | None = None, damaged: Sequence[str] = ()) -> None:
        self.folder, self._duel, self._summary = folder, evidence.duel, comparison_summary(evidence)
        if damaged:
            self._summary["damaged_shards"] = list(damaged)
        self.verdict: str = self._summary["verdict"]
        self.difference: float = self._summary["difference"]
        self.difference_ci: tuple[float, float] = tuple(self._summary["difference_ci"])

    @functools.cached_property
    def standings(self) -> "pd.DataFrame":
        """A row for A and a row for B."""
        import pandas as pd

        return pd.DataFrame(self._spreadsheets()["standings.csv"])

    @functools.cached_property
    def history(self) -> "pd.DataFrame":
        """The difference and its interval at each look."""
        import pandas as pd

        return pd.DataFrame(self._spreadsheets()["history.csv"])

    def _screen(self) -> list[Block]:
        return report.screen(self._summary, self._duel)

    def _page(self) -> list[Block]:
        assert self.folder
        return report.page(self._summary, self._duel, self.folder)

    def _spreadsheets(self) -> dict[str, Records]:
        history = [flattened(look) for look in self._summary["history"]]
        return {"standings.csv": self._summary["strategies"], "history.csv": history}


def run_folders(folder: Path, duel: Duel) -> list[Path]:
    return [folder / name for name in (PAIRED if duel.is_paired else HEAD_TO_HEAD)]


def write_comparison(folder: Path, duel: Duel, manifests: Sequence[Manifest]) -> None:
    """Write the comparison's manifest, and then each run's."""
    setup, runs = duel.setups[0], run_folders(folder, duel)
    settings = {"margin": duel.margin, "games": duel.cap, "runs": [run.name for run in runs]}
    game = {"seed": setup.seed, "players": setup.players, "rules": setup.rules.to_dict(), "against": duel.opponents}
    strategies = [manifests[run].strategies[entrant] for run, entrant in duel.sides]
    write_manifest(folder, KIND, settings | game | {"strategies": strategies})
    for run, manifest in zip(runs, manifests, strict=True):
        manifest.write(run)


def cut_run(run: Path, manifest: Manifest, games: int) -> None:
    """End a run where its comparison stopped. The workers had got further, by a number of games that varies."""
    from gofish_sim.storage.shards import SHARD_GAMES, Shards, Writer

    kept, last = Shards(run, replace(manifest, games=games)), (games - 1) // SHARD_GAMES * SHARD_GAMES
    kept.manifest.write(run)
    rows = kept.read(last)
    writer = Writer(kept, rows[:0])
    writer.add(rows)
    writer.save()
    for first in Shards(run, manifest).firsts():
        if first > last:
            kept.path(first).unlink()


def read_settings(folder: Path) -> tuple[float, int, list[Path]]:
    """A stored comparison's margin, its cap on games, and its run folders."""
    document = read_manifest(folder)
    if document["kind"] != KIND:
        raise InputError(f"{folder} holds a {document['kind']}, not a comparison.")
    try:
        if document.get("runs") not in (HEAD_TO_HEAD, PAIRED):
            raise InputError("it does not name its runs.")
        margin, cap = real("The margin", document.get("margin"), 0, 1), read_games(document.get("games", ""))
    except InputError as error:
        raise InputError(f"{folder / MANIFEST} is damaged: {error}") from None
    return margin, cap, [folder / name for name in document["runs"]]


def load_comparison(folder: Path) -> Comparison:
    """The comparison in a folder, followed afresh through its games as far as they are whole."""
    from gofish_sim.storage.shards import Shards
    from gofish_sim.storage.stream import stored_chunks  # these import pyarrow, which takes a while

    margin, cap, runs = read_settings(folder)
    stores, damaged = [Shards(run, Manifest.read(run)) for run in runs], list[str]()
    duel = Duel(tuple(store.manifest.setup for store in stores), margin, cap)
    if not duel.is_sound:
        raise InputError(f"{folder} is damaged: its runs are not those of one comparison.")
    last = deque(follow(duel, [stored_chunks(store, damaged) for store in stores]), maxlen=1)
    if not last:
        why = f"{', '.join(damaged[:5])} is damaged, and there is no" if damaged else f"{folder} is partial, with no"
        raise InputError(f"{why} whole round to report. Compare again with --resume.")
    return Comparison(last[0], folder, damaged)
