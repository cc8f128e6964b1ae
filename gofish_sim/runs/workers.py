"""Sharing a tournament's games among joblib's workers, and handing the chunks back in order."""

import contextlib
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from multiprocessing import TimeoutError as PoolTimeout
from typing import Any, Self

import joblib

from gofish_sim.errors import RunError
from gofish_sim.inputs import real, whole
from gofish_sim.runs.chunks import packed, play_chunk, play_packed_chunk, prepare
from gofish_sim.runs.totals import Chunk
from gofish_sim.runs.tournament import Tournament

DEFAULT_TIMEOUT = 120.0
MAX_JOBS = 1024
CHUNK_SECONDS = 0.25
MAX_CHUNK = 2**16
CHUNKS_AHEAD = 6  # for each worker; this bounds memory when results are taken more slowly than they come


@dataclass
class Pace:
    """Sizes chunks to take about CHUNK_SECONDS each. It starts small, since one game may take that long."""

    round_size: int
    jobs: int
    games: int = 0
    seconds: float = 0.0

    def next_stop(self, start: int, stop: int) -> int:
        size = min(MAX_CHUNK, 1 + 32 * self.games, int(CHUNK_SECONDS * self.games / (self.seconds + 1e-9)))
        if self.games < self.round_size:  # slower entrants may be yet to play
            size = min(size, 16)
        size = max(1, min(size, max(size // 8, (stop - start) // (2 * self.jobs))))  # so that workers finish together
        end = start + size
        return min(stop, end - end % self.round_size if size >= self.round_size else end)


class Workers:
    """Compiled strategies run on threads, which need no start-up; plain-Python ones in processes."""

    def __init__(
        self, jobs: int | str | None = None, timeout: float | str | None = None, scheduler: str | None = None
    ) -> None:
        self.jobs = joblib.cpu_count() if jobs is None else whole("The number of jobs", jobs, 1, MAX_JOBS)
        self.timeout = DEFAULT_TIMEOUT if timeout is None else real("The timeout", timeout, 0, 1e6)
        self.scheduler = scheduler

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def play(self, tournament: Tournament, start: int, stop: int, *, keep_rows: bool) -> Generator[Chunk, None, None]:
        """The games from `start` up to `stop`, in order. Close the generator to stop early."""
        players, cancelled = prepare(tournament), threading.Event()
        if self.jobs == 1 or all(player.code for player in players):
            options: dict[str, Any] = {"backend": "threading"}

            def task(first: int, last: int) -> Any:
                return joblib.delayed(play_chunk)(tournament, players, first, last, keep_rows, self.timeout, cancelled)
        else:
            options = {"backend": "loky", "initializer": _bind_to_parent, "initargs": (os.getpid(),)}
            options["timeout"] = 2 * self.timeout + 60 if self.timeout else None  # a worker's own watch comes first
            data = packed(tournament)

            def task(first: int, last: int) -> Any:
                return joblib.delayed(play_packed_chunk)(data, first, last, keep_rows, self.timeout)

        try:
            with joblib.Parallel(self.jobs, return_as="generator", batch_size=1, **options) as parallel:
                yield from _in_order(parallel, task, Pace(tournament.setup.schedule.round_size, self.jobs), start, stop)
        except (BrokenExecutor, PoolTimeout, TimeoutError):
            raise RunError(
                f"A worker process died or hung while playing {', '.join(tournament.setup.labels)}, "
                f"seed {tournament.seed}. A strategy may have crashed it or used up the memory; try --jobs 1."
            ) from None
        finally:
            cancelled.set()


def _in_order(
    parallel: joblib.Parallel, task: Callable[[int, int], Any], pace: Pace, start: int, stop: int
) -> Iterator[Chunk]:
    sent, sent_chunks, taken_chunks = start, 0, 0

    def tasks() -> Iterator[Any]:
        nonlocal sent, sent_chunks
        while sent < stop and sent_chunks - taken_chunks < CHUNKS_AHEAD * pace.jobs:
            first, sent, sent_chunks = sent, pace.next_stop(sent, stop), sent_chunks + 1
            yield task(first, sent)

    while sent < stop:
        with _quietly_closed(parallel(tasks())) as chunks:
            for chunk in chunks:
                if isinstance(chunk, RunError):
                    raise chunk
                pace.seconds += chunk.seconds
                pace.games += chunk.stop - chunk.start
                taken_chunks += 1
                yield chunk


@contextlib.contextmanager
def _quietly_closed(chunks: Generator[Any, None, None]) -> Iterator[Generator[Any, None, None]]:
    try:
        yield chunks
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns about the tasks that stopping early cancels
            chunks.close()


def _bind_to_parent(parent: int) -> None:
    """In a worker process: leave Ctrl-C to the parent, and exit when it is gone, however it went."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
