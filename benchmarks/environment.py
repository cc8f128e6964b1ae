"""Reinforcement-learning environments, in steps a second. Each side pays for choosing a legal action at random."""

import random
import time

import numpy as np
from open_spiel.python import rl_environment  # type: ignore[import-untyped]

import gofish_sim


def vector_env(opponent: str, steps: int = 300, num_envs: int = 4096) -> float:
    """Only the learner's asks count: not the opponent's, and not the steps that deal again."""
    envs, rng = gofish_sim.vector_env(num_envs, [opponent], rules="openspiel", seed=0), np.random.default_rng(0)
    envs.reset()  # which compiles, the first time
    began, asks, over = time.perf_counter(), 0, np.zeros(num_envs, bool)
    seen, _ = envs.reset()
    for _ in range(steps):
        mask = seen["action_mask"]
        asks += num_envs - int(over.sum())
        seen, _, terminated, truncated, _ = envs.step(
            (mask * rng.integers(1, 2**16, mask.shape, np.uint16)).argmax(axis=1)
        )
        over = terminated | truncated
    return asks / (time.perf_counter() - began)


def openspiel(games: int = 500) -> float:
    """OpenSpiel's `rl_environment`, in which both seats' asks count."""
    env, asks, began = rl_environment.Environment("go_fish"), 0, time.perf_counter()
    for _ in range(games):
        step = env.reset()
        while not step.last():
            step = env.step([random.choice(step.observations["legal_actions"][step.current_player()])])
            asks += 1
    return asks / (time.perf_counter() - began)
