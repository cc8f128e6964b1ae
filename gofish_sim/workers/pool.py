"""Choosing who plays a tournament's games: threads, processes or a cluster, each as a joblib backend."""

import functools
import multiprocessing
import threading
from collections.abc import Generator, Iterator, Sequence
from typing import Self

import joblib

from gofish_sim.engine.table import Player
from gofish_sim.engine.totals import Chunk
from gofish_sim.engine.tournament import Tournament
from gofish_sim.engine.watchdog import play_chunk, prepare
from gofish_sim.inputs import real, whole
from gofish_sim.workers.chunk_queue import ChunkQueue
from gofish_sim.workers.cluster import WAIT_FOR_WORKERS, Cluster
from gofish_sim.workers.processes import Processes

DEFAULT_TIMEOUT = 120.0
MAX_JOBS = 1024


def read_jobs(jobs: int | str | None) -> int:
    """A number of workers. None stands for every usable core, and so does the number -1, as in joblib."""
    return int(joblib.cpu_count()) if jobs in (None, -1) else whole("The number of jobs", jobs, 1, MAX_JOBS)


def read_timeout(timeout: float | str | None, default: float = DEFAULT_TIMEOUT) -> float:
    return default if timeout is None else real("The timeout", timeout, 0, 1e6)


class Workers:
    """Compiled strategies run on threads, which need no start-up; plain-Python ones in processes.

    Processes, and the connection to a cluster, last from one tournament to the next until the `with` block ends.
    """

    def __init__(
        self, jobs: int | str | None = None, timeout: float | str | None = None, scheduler: str | None = None
    ) -> None:
        self.jobs, self.timeout, self.scheduler = read_jobs(jobs), read_timeout(timeout), scheduler
        self._processes = Processes(self.jobs, self.timeout)
        wait = WAIT_FOR_WORKERS if timeout is None else self.timeout
        self._cluster = None if scheduler is None else Cluster(scheduler, self.timeout, wait)

    def __enter__(self) -> Self:
        if self._cluster:
            self._cluster.connect()  # so that a wrong address is found before anything is compiled or written
        return self

    def __exit__(self, *exception: object) -> None:
        self._processes.close(kill=any(exception))
        if self._cluster:
            self._cluster.close()

    def play(self, tournament: Tournament, start: int, stop: int, *, keep_rows: bool) -> Generator[Chunk, None, None]:
        """The games from `start` up to `stop`, in order. Close the generator to stop early."""
        players = prepare(tournament)
        queue = ChunkQueue(start, stop, tournament.setup.schedule.round_size, keep_rows=keep_rows)
        if self._cluster:
            yield from self._cluster.play(tournament, queue)
        elif self.jobs == 1 or all(player.code for player in players) or multiprocessing.current_process().daemon:
            yield from self._on_threads(tournament, players, queue)
        else:
            yield from self._processes.play(tournament, queue)

    def _on_threads(self, tournament: Tournament, players: Sequence[Player], queue: ChunkQueue) -> Iterator[Chunk]:
        cancelled = threading.Event()
        task = functools.partial(
            play_chunk, tournament, players, keep_rows=queue.keep_rows, timeout=self.timeout, cancelled=cancelled
        )
        try:
            yield from queue.played(task, "threading", lambda: self.jobs)
        finally:
            cancelled.set()
