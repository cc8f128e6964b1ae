"""Arranging a run of all its entrants or, with `--skip-broken`, checking them and leaving out those that fail."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from gofish_sim.engine.failures import told
from gofish_sim.engine.setup import rule_options
from gofish_sim.engine.tournament import Tournament
from gofish_sim.errors import InputError, RunError
from gofish_sim.players.entrant import Entrant
from gofish_sim.players.loading import StrategySpec, load_entrants, unused
from gofish_sim.shell import command_line
from gofish_sim.workers.pool import Work
from gofish_sim.workflows.check.in_worker import trials_at
from gofish_sim.workflows.check.probes import Budget, Probes
from gofish_sim.workflows.check.report import Finding
from gofish_sim.workflows.check.safe_loading import SafeLoader

BUDGET = Budget(games=5000, seconds=2)

Arrange = Callable[[Sequence[Entrant]], Tournament]


def with_everyone(specs: Iterable[StrategySpec], arrange: Arrange, work: Work) -> Tournament:
    """The tournament of all the entrants, with a warning for each file of a folder that has no part in it."""
    sources: list[str] = []

    def admit(source: str) -> bool:
        sources.append(source)
        return True

    entrants = load_entrants(specs, admit)
    for file in unused(sources, entrants):
        work.progress.warn(f"{file} is left out, because it has no function marked @strategy.")
    return arrange(entrants)


def without_the_broken(specs: Iterable[StrategySpec], arrange: Arrange, work: Work) -> Tournament:
    """The tournament of the entrants that are sound under its own rules. Stalling is legal, and keeps nobody out."""
    with SafeLoader(work.timeout) as loader:
        entrants, unloaded = loader.load(specs)
        skipped = [(source, _told(fault)) for source, fault in unloaded.items()]
        everyone = _arranged(arrange, entrants, skipped)
        for entrant in {each.identity: each for each in entrants if not each.built_in}.values():
            work.progress.note(f"Checking {entrant.label}.")
            if not (finding := _last_finding(loader, entrant, everyone)).passed:
                skipped.append((entrant.label, _told(finding)))
                entrants = [each for each in entrants if each.identity != entrant.identity]
    return replace(_arranged(arrange, entrants, skipped), skipped=tuple(skipped))


def _arranged(arrange: Arrange, entrants: Sequence[Entrant], skipped: Sequence[tuple[str, str]]) -> Tournament:
    reasons = "\n".join(f"Skipped {label}: {reason}" for label, reason in skipped)
    if skipped and not entrants:
        raise RunError(f"Every strategy is broken, so there is nobody to play.\n{reasons}")
    try:
        return arrange(entrants)
    except InputError as error:  # one table may be left with too few seats
        raise InputError(f"{error}\n{reasons}".strip()) from None


def _last_finding(loader: SafeLoader, entrant: Entrant, tournament: Tournament) -> Finding:
    rules, players, seed = tournament.rules, tournament.players, tournament.seed
    trials = trials_at([(rules, players)], seed)
    options = [*rule_options(rules, players), "--players", str(players), "--seed", str(seed)]
    command = command_line("check", entrant.spec, *options)
    return Probes(loader, entrant, trials, command).soundness(BUDGET)[-1]


def _told(fault: Finding) -> str:
    return told(fault.detail, fault.position, fault.command)
