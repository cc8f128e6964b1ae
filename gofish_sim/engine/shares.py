"""How one entrant fared, from the rows of a table at which it has one seat."""

import numpy as np
from numpy.typing import NDArray

from gofish_sim.engine.rows import SEATS, WINNERS, Rows


def first_entrants_share_by_game(rows: Rows, players: int) -> NDArray[np.float64]:
    seat = rows[:, SEATS : SEATS + players].argmin(axis=1)
    return np.asarray((rows[:, WINNERS] >> seat & 1) / np.bitwise_count(rows[:, WINNERS]))


def first_entrants_shares(rows: Rows, rounds: int) -> NDArray[np.float64]:
    """Its mean win share in each round."""
    players = len(rows) // rounds
    return np.asarray(first_entrants_share_by_game(rows, players).reshape(rounds, players).mean(axis=1))
