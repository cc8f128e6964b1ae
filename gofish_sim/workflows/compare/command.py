"""Playing two strategies until it is known which is better."""

import contextlib
import itertools
import os
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gofish_sim.engine.totals import Chunk
from gofish_sim.engine.tournament import Tournament, arrange, read_games
from gofish_sim.engine.watchdog import prepare
from gofish_sim.errors import InputError, quoted
from gofish_sim.game.presets import DEFAULT_RULES, RulesSpec
from gofish_sim.game.rules import MAX_PLAYERS
from gofish_sim.inputs import real
from gofish_sim.players.entrant import Entrant
from gofish_sim.players.loading import StrategySpec, as_specs, distinctly_labelled, load_entrants, load_one
from gofish_sim.players.time_limit import loading_limit
from gofish_sim.reports.progress_bar import progress_for
from gofish_sim.storage.files import discard_report, is_empty, locked, refuse_occupied, resumable
from gofish_sim.storage.manifest import Manifest
from gofish_sim.workers.pool import Workers
from gofish_sim.workers.progress import Progress
from gofish_sim.workflows.compare.evidence import Duel, Evidence, follow
from gofish_sim.workflows.compare.results import Comparison, cut_run, read_settings, run_folders, write_comparison
from gofish_sim.workflows.run.command import Interrupted, checked_folder

Stream = Generator[Chunk, None, None]
DEFAULT_MARGIN, DEFAULT_CAP = 0.005, 5_000_000
LARGEST_FRACTION = 0.2  # whoever types a larger number means points
SHARED_NAME = "(compared)"  # keys the decks in place of A's name and of B's, and is no function's name


def compare(
    a: StrategySpec,
    b: StrategySpec,
    *,
    against: Iterable[StrategySpec] | StrategySpec | None = None,
    rules: RulesSpec = DEFAULT_RULES,
    switches: Mapping[str, object] | None = None,
    players: int | str | None = None,
    margin: float | str | None = None,
    games: int | float | str | None = None,
    seed: int | str = 0,
    jobs: int | str | None = None,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    scheduler: str | None = None,
    timeout: float | str | None = None,
    progress: bool = False,
) -> Comparison:
    """Play A and B head to head, or each in turn `against` some opponents on the same deals, until the answer is known.

    Win rates closer than `margin` are equivalent: half a point is "0.5%", 0.5 or 0.005. `games` is a cap. Unless given
    they are half a point and five million, or with `resume` as they were. The other arguments are those of `run`, and
    nothing is written unless `out` names a folder.
    """
    folder = checked_folder(out, resume)
    near, cap = _limits(margin, games, folder if resume else None)
    with loading_limit(Workers(jobs, timeout).timeout):
        pair, opponents = [load_one(a), load_one(b)], load_entrants([] if against is None else as_specs(against))
    if opponents and players is None:
        players = min(1 + len(opponents), MAX_PLAYERS)
    match = arrange(pair, rules=rules, switches=switches, players=players, seed=seed)
    tournaments = _in_turn(match, opponents) if opponents else [match]
    duel = Duel(tuple(each.setup for each in tournaments), near, cap)
    with progress_for(progress) as listener, contextlib.ExitStack() as stack:
        runs = [(each, stack.enter_context(Workers(jobs, timeout, scheduler))) for each in tournaments]  # side by side
        for tournament in tournaments:
            prepare(tournament)
        listener.begin("Comparing, at most", duel.most_rounds * duel.round_size)
        if folder is None:
            streams = [_unsaved(*run, duel.games_each(duel.most_rounds), listener) for run in runs]
            return Comparison(_settled(duel, streams, None))
        with resumable(folder), locked(folder):
            return _compare_into(folder, duel, runs, listener, resume=resume)


def _limits(margin: float | str | None, games: int | float | str | None, resumed: Path | None) -> tuple[float, int]:
    """The margin and the cap: as given, or else as stored, or else the defaults."""
    near, cap = read_settings(resumed)[:2] if resumed and not is_empty(resumed) else (DEFAULT_MARGIN, DEFAULT_CAP)
    return near if margin is None else read_margin(margin), cap if games is None else read_games(games)


def read_margin(margin: float | str) -> float:
    """A difference in win rate, given in percent, in points or as a small fraction."""
    in_percent = isinstance(margin, str) and margin.strip().endswith("%")
    try:
        number = real("", str(margin).strip()[:-1] if in_percent else margin, 0, 100)
    except InputError:
        raise InputError(
            f"The margin is a difference in win rate: up to 100 points, or a fraction up to {LARGEST_FRACTION}. "
            f"Half a point is 0.5% or 0.005. It cannot be {quoted(margin)}."
        ) from None
    return round(number / 100 if in_percent or number > LARGEST_FRACTION else number, 14)


def _in_turn(match: Tournament, opponents: Sequence[Entrant]) -> list[Tournament]:
    """A table for A and one for B, which share their decks and random streams. Opponents repeat to fill the seats."""
    seats = match.players - 1
    if len(opponents) > seats:
        raise InputError(f"There are {len(opponents)} opponents, and a table of {match.players} has room for {seats}.")
    a, b, *others = distinctly_labelled([*match.entrants, *itertools.islice(itertools.cycle(opponents), seats)])
    names, table = (SHARED_NAME, *(each.strategy.name for each in others)), tuple(range(match.players))
    return [replace(match, entrants=(each, *others), table=table, deck_names=names) for each in (a, b)]


def _unsaved(tournament: Tournament, workers: Workers, games: int, progress: Progress) -> Stream:
    with contextlib.closing(workers.play(tournament, 0, games, keep_rows=True)) as chunks:
        for chunk in chunks:
            progress.advance(chunk.stop - chunk.start)
            yield chunk


def _settled(duel: Duel, streams: Sequence[Stream], folder: Path | None) -> Evidence:
    """Play up to the final look. Ctrl-C carries off the latest."""
    latest = None
    try:
        with contextlib.ExitStack() as stack:
            for evidence in follow(duel, [stack.enter_context(contextlib.closing(each)) for each in streams]):
                latest = evidence
    except KeyboardInterrupt:
        raise Interrupted(Comparison(latest, folder) if latest else None) from None
    assert latest
    return latest


def _compare_into(
    folder: Path, duel: Duel, runs: Sequence[tuple[Tournament, Workers]], progress: Progress, *, resume: bool
) -> Comparison:
    from gofish_sim.storage.shards import Shards
    from gofish_sim.storage.stream import completed_chunks  # these import pyarrow, which takes a while

    manifests = [Manifest.of(each, duel.games_each(duel.most_rounds)) for each, _ in runs]
    if resume and not is_empty(folder):
        _refuse_changes(folder, duel, manifests)
        discard_report(folder, ["standings.csv", "history.csv"])
    else:
        refuse_occupied(folder)
    write_comparison(folder, duel, manifests)
    stored = list(zip(run_folders(folder, duel), manifests, strict=True))
    streams = [
        completed_chunks(tournament, Shards(*place), workers, progress)
        for (tournament, workers), place in zip(runs, stored, strict=True)
    ]
    evidence = _settled(duel, streams, folder)
    comparison = Comparison(evidence, folder)
    try:
        for place in stored:
            cut_run(*place, duel.games_each(evidence.rounds))
        comparison._write_report()
    except KeyboardInterrupt:
        raise Interrupted(comparison) from None
    return comparison


def _refuse_changes(folder: Path, duel: Duel, manifests: Sequence[Manifest]) -> None:
    """A comparison may be resumed with more games or a smaller margin, since neither can make it stop sooner."""
    margin, cap, runs = read_settings(folder)
    changes = [] if runs == run_folders(folder, duel) else ["whether it is --against opponents has changed"]
    for run, wanted in zip(runs, manifests, strict=False):
        changes += [] if is_empty(run) else Manifest.read(run).differences(wanted)
    if changes:
        raise InputError(f"Cannot resume {folder}, which holds a different comparison: {'; '.join(changes[:3])}.")
    if duel.cap < cap or duel.margin > margin:
        raise InputError(
            f"Resume {folder} with --games of at least {cap:,} and a --margin of at most {100 * margin:g}%."
        )
