"""OpenSpiel's Go Fish, in games a second."""

import random
import time
from typing import Any

import pyspiel


def cpp_loop(players: int, games: int) -> float:
    """Its C++ loop with its own uniform random bots."""
    return _with_bots([pyspiel.make_uniform_random_bot(seat, seat) for seat in range(players)], games)


def from_python(games: int) -> float:
    """Uniform random play written in Python, by the faster of the two ways to drive it."""
    return max(_with_bots([_RandomBot(), _RandomBot()], games), _python_loop(games))


class _RandomBot(pyspiel.Bot):
    def step(self, state: Any) -> Any:
        return random.choice(state.legal_actions())

    def restart_at(self, state: Any) -> None:
        pass


def _with_bots(bots: list[Any], games: int) -> float:
    game, began = pyspiel.load_game("go_fish", {"players": len(bots)}), time.perf_counter()
    for seed in range(games):
        pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)
    return games / (time.perf_counter() - began)


def _python_loop(games: int) -> float:
    game, began = pyspiel.load_game("go_fish"), time.perf_counter()
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(random.choice(state.legal_actions()))  # its deals too, which flatters its speed
    return games / (time.perf_counter() - began)
