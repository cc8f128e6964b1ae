"""Playing one chunk of a tournament. This is the task that every kind of worker runs."""

import threading
from collections.abc import Sequence

from gofish_sim.engine.player import Player
from gofish_sim.engine.table import Table
from gofish_sim.engine.totals import Chunk
from gofish_sim.engine.tournament import Tournament
from gofish_sim.engine.watchdog import play_table
from gofish_sim.errors import RunError

LONGEST_CHUNK_SECONDS = 0.75


def play_chunk(
    tournament: Tournament,
    players: Sequence[Player],
    start: int,
    stop: int,
    keep_rows: bool,
    timeout: float,
    cancelled: threading.Event | None = None,
) -> Chunk | RunError:
    return play_table(Table(tournament, players, start, stop), keep_rows, timeout, LONGEST_CHUNK_SECONDS, cancelled)
