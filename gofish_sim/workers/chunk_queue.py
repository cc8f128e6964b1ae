"""Cutting a run of games into chunks for joblib, and putting what comes back in order."""

import contextlib
import heapq
import math
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import Any

import joblib

from gofish_sim.engine.totals import Chunk
from gofish_sim.errors import RunError

CHUNK_SECONDS = 0.25
MAX_CHUNK = 2**16
CHUNKS_AHEAD = 6  # for each worker; this bounds memory when results are taken more slowly than they come
ROWS_AHEAD = 2**21  # for all the workers together

Span = tuple[int, int]
Task = Callable[[int, int], Chunk | RunError]


class ChunkQueue:
    """The games from `start` up to `stop` that are still to be played.

    Chunks are sized to take CHUNK_SECONDS at the latest pace. One that meets slower games comes back short, and the
    rest of it goes out again before anything later. So little finished work ever waits, unsaved, for an earlier game.
    """

    def __init__(self, start: int, stop: int, round_size: int, *, keep_rows: bool) -> None:
        self.next, self.stop, self.round_size, self.keep_rows = start, stop, round_size, keep_rows
        self.sent: deque[Span] = deque()
        self._unsent: list[Span] = [(start, stop)]  # a heap
        self._early: dict[int, Chunk | RunError] = {}
        self._pace = 0.0  # games a second
        self._growth = 2.0  # the most that one chunk may raise the pace by
        self._lock = threading.Lock()  # joblib draws tasks on threads of its own

    def played(self, task: Task, backend: Any, jobs: Callable[[], int]) -> Iterator[Chunk]:
        """Every chunk in order, up to the first failure, which is raised. The number of `jobs` may change."""
        while self.next < self.stop:
            parallel = joblib.Parallel(jobs(), backend=backend, return_as="generator", batch_size=1)
            with quietly_closed(parallel(joblib.delayed(task)(*span) for span in self._spans(jobs))) as outcomes:
                for outcome in outcomes:
                    yield from self._received(outcome)

    def _spans(self, jobs: Callable[[], int]) -> Iterator[Span]:
        count = jobs()
        while self._unsent and len(self.sent) < CHUNKS_AHEAD * count and jobs() == count:
            with self._lock:
                first, last = heapq.heappop(self._unsent)
                end = min(last, self._end_of_chunk(first, count))
                if end < last:
                    heapq.heappush(self._unsent, (end, last))
                self.sent.append((first, end))
            yield first, end

    def _end_of_chunk(self, first: int, jobs: int) -> int:
        size = min(MAX_CHUNK, int(CHUNK_SECONDS * self._pace))
        if self.keep_rows:
            size = min(size, ROWS_AHEAD // (CHUNKS_AHEAD * jobs))
        size = max(1, min(size, max(size // 8, (self.stop - first) // (2 * jobs))))  # so that workers finish together
        end = first + size
        return end - end % self.round_size if size >= self.round_size else end

    def _received(self, outcome: Chunk | RunError) -> Iterator[Chunk]:
        with self._lock:
            first, last = self.sent.popleft()
            self._early[first] = outcome
            if isinstance(outcome, Chunk):
                pace = (outcome.stop - first) / (outcome.seconds + 1e-9)
                self._pace = min(pace, self._growth * self._pace or math.inf)
                if outcome.stop < last:
                    self._growth = 1.1  # there are slow games among the fast ones
                    heapq.heappush(self._unsent, (outcome.stop, last))
        while ready := self._early.pop(self.next, None):
            if isinstance(ready, RunError):
                raise ready
            self.next = ready.stop
            yield ready


@contextlib.contextmanager
def quietly_closed(outcomes: Generator[Any, None, None]) -> Iterator[Generator[Any, None, None]]:
    try:
        yield outcomes
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns about the tasks that stopping early cancels
            outcomes.close()
