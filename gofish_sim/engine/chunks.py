"""Playing one chunk of a tournament. This is the task that every kind of worker runs."""

import threading
import time
from collections.abc import Sequence
from dataclasses import replace

from gofish_sim.engine.lanes.paths import Path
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
    table, path, began = Table(tournament, players, start, stop), Path(tournament, players), time.perf_counter()
    path.play_ahead(table)
    in_lanes = time.perf_counter() - began
    chunk = play_table(table, keep_rows, timeout, LONGEST_CHUNK_SECONDS, cancelled)
    if isinstance(chunk, Chunk):
        chunk = replace(chunk, seconds=chunk.seconds + in_lanes)
        path.learn(start, table.rows[: chunk.stop - start], chunk.seconds)
    return chunk
