"""Entrants made ready to play."""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from gofish_sim.engine.batch import engine
from gofish_sim.engine.tally import counter
from gofish_sim.engine.threads import off_main_thread
from gofish_sim.engine.tournament import Tournament
from gofish_sim.game.streams import Rng
from gofish_sim.native.jit import JIT_OFF
from gofish_sim.players.compiler import MachineCode, compile_strategy, compiled_mind
from gofish_sim.players.entrant import Entrant
from gofish_sim.players.strategy import python_mind


class Player:
    """An entrant made ready to play: compiled, unless it is plain Python."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant, self.values = entrant, entrant.mind
        self.code: MachineCode | None = None
        self.mind = np.zeros(0, np.uint8)
        if entrant.strategy.compiled and not JIT_OFF:
            self.code = compile_strategy(entrant.strategy)
            self.mind = compiled_mind(entrant.strategy, self.values)  # type: ignore[assignment]

    def playing_as(self, entrant: Entrant) -> "Player":
        """This player with another setting of the same strategy, without the work of finding its code again."""
        other = copy.copy(self)
        other.entrant, other.values = entrant, entrant.mind
        if self.code:
            other.mind = compiled_mind(entrant.strategy, other.values)  # type: ignore[assignment]
        return other

    def sit_down(self, rng: Rng) -> tuple[Any, Any, Rng]:
        """The function, a fresh mind and a private copy of the stream, for calling one seat's strategy from Python."""
        if self.code:
            return self.code.call, self.mind.copy()[0], Rng(rng._state)
        return self.entrant.strategy.function, python_mind(self.values), Rng(rng._state)


def prepare(tournament: Tournament) -> list[Player]:
    """Compile, or load from the cache, all that a tournament needs. Users' code goes first, so its errors come soon."""

    def compile_all() -> list[Player]:
        order = sorted(range(len(tournament.entrants)), key=lambda n: tournament.entrants[n].built_in)
        players = {n: Player(tournament.entrants[n]) for n in order}
        engine()
        counter()
        return [players[n] for n in sorted(players)]

    return off_main_thread(compile_all)


def settled(tournament: Tournament) -> Tournament:
    """The tournament, prepared, with each entrant saying how it plays. Workers and manifests take that as given."""
    entrants = (replace(each.entrant, compiled=each.entrant.strategy.compiled) for each in prepare(tournament))
    return replace(tournament, entrants=tuple(entrants))
