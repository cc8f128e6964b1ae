"""Judging a person's asks by what they could have known when they made them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gofish_sim.game.loop import Ask
from gofish_sim.game.view import View
from gofish_sim.players.helpers import chance, legal_asks


@dataclass(frozen=True)
class Decision:
    """One ask, with the chance of a hit that every legal ask had at the time."""

    number: int
    ask: Ask
    chances: dict[Ask, float]
    was_hinted: bool = False

    @classmethod
    def of(cls, view: View, ask: Ask, was_hinted: bool = False) -> Self:
        return cls(view.asks + 1, ask, {each: chance(view, *each) for each in legal_asks(view)}, was_hinted)

    @property
    def sure(self) -> list[Ask]:
        return [ask for ask, hit in self.chances.items() if hit == 1]


def missed_sure_asks(decisions: Sequence[Decision]) -> dict[Ask, list[int]]:
    """Each sure ask that was left for a guess, with the numbers of those guesses.

    A guess that was followed at once by another ask of the person's cost nothing, since the sure ask was still there.
    """
    numbers = {decision.number for decision in decisions}
    missed: dict[Ask, list[int]] = {}
    for decision in decisions:
        if decision.ask not in decision.sure and decision.number + 1 not in numbers:
            for ask in decision.sure:
                missed.setdefault(ask, []).append(decision.number)
    return missed


def doomed_asks(decisions: Sequence[Decision]) -> dict[Ask, list[int]]:
    """Each ask that was certain to fail while another might have hit, with the numbers at which it was made."""
    doomed: dict[Ask, list[int]] = {}
    for decision in decisions:
        if decision.chances[decision.ask] == 0 and any(decision.chances.values()):
            doomed.setdefault(decision.ask, []).append(decision.number)
    return doomed


def forced_misses(decisions: Sequence[Decision]) -> int:
    """How many times every legal ask was certain to fail."""
    return sum(not any(decision.chances.values()) for decision in decisions)
