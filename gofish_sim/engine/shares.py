"""How one entrant fared, from the rows of a table at which it has one seat."""

import numpy as np
from numpy.typing import NDArray

from gofish_sim.engine.rows import SEATS, WINNERS, Rows


def first_entrants_shares(rows: Rows, rounds: int) -> NDArray[np.float64]:
    """Its mean win share in each round."""
    players = len(rows) // rounds
    seat = rows[:, SEATS : SEATS + players].argmin(axis=1)
    shares = (rows[:, WINNERS] >> seat & 1) / np.bitwise_count(rows[:, WINNERS])
    return np.asarray(shares.reshape(rounds, players).mean(axis=1))
