"""Playing one chunk of a tournament under watch. This is the task that every kind of worker runs."""

import contextvars
import functools
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from gofish_sim.errors import InputError, RunError
from gofish_sim.players.entrant import unpacked
from gofish_sim.runs.batch import engine
from gofish_sim.runs.failures import strategy_error
from gofish_sim.runs.table import Player, Table
from gofish_sim.runs.tally import counter
from gofish_sim.runs.totals import Chunk, chunk_of
from gofish_sim.runs.tournament import Tournament

T = TypeVar("T")
WATCH_SECONDS = 0.05


class _Stuck(Exception):
    pass


def off_main_thread(work: Callable[[], T], watch: Callable[[threading.Thread], None] = lambda thread: None) -> T:
    """Do some work on a daemon thread, calling `watch` meanwhile: Ctrl-C never reaches a thread in compiled code."""
    results: list[T] = []
    errors: list[BaseException] = []
    done = threading.Lock()

    def attempt() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        done.release()

    done.acquire()
    thread = threading.Thread(target=contextvars.copy_context().run, args=[attempt], daemon=True)
    thread.start()
    while not done.acquire(timeout=WATCH_SECONDS):
        watch(thread)
    if errors:
        raise errors[0]
    return results[0]


def prepare(tournament: Tournament) -> list[Player]:
    """Compile, or load from the cache, all that a tournament needs. Users' code goes first, so its errors come soon."""

    def compile_all() -> list[Player]:
        order = sorted(range(len(tournament.entrants)), key=lambda n: tournament.entrants[n].built_in)
        players = {n: Player(tournament.entrants[n]) for n in order}
        engine()
        counter()
        return [players[n] for n in sorted(players)]

    return off_main_thread(compile_all)


def play_chunk(
    tournament: Tournament,
    players: Sequence[Player],
    start: int,
    stop: int,
    keep_rows: bool,
    timeout: float,
    cancelled: threading.Event | None = None,
) -> Chunk | RunError:
    """Play some games. A failure is returned and not raised, so that the earliest is the one reported."""
    table = Table(tournament, players, start, stop)
    began = time.perf_counter()
    latest = [start, began]

    def play() -> BaseException | None:
        try:
            table.play_all()
        except BaseException as error:  # even sys.exit() in a strategy is that strategy's failure
            return error
        return None

    def watch(thread: threading.Thread) -> None:
        if cancelled and cancelled.is_set():
            raise _Stuck
        if table.batch.index != latest[0]:
            latest[:] = table.batch.index, time.perf_counter()
        elif timeout and time.perf_counter() - latest[1] > timeout and not _in_debugger(thread):
            raise _Stuck

    try:
        error = off_main_thread(play, watch)
    except _Stuck:
        return strategy_error(table, None, timeout)
    finally:
        table.halt()
    if error:
        return strategy_error(table, error)
    return chunk_of(tournament.setup, start, table.rows, keep_rows=keep_rows, seconds=time.perf_counter() - began)


def _in_debugger(thread: threading.Thread) -> bool:
    frame = sys._current_frames().get(thread.ident or 0)
    modules = [str(each.f_globals.get("__name__")) for each, _ in traceback.walk_stack(frame)] if frame else []
    return any(module == "bdb" or "pydevd" in module for module in modules)


def packed(tournament: Tournament) -> bytes:
    """A tournament for a worker that has this package and none of the user's files."""
    return pickle.dumps((replace(tournament, entrants=()), [entrant.packed() for entrant in tournament.entrants]))


def play_packed_chunk(data: bytes, start: int, stop: int, keep_rows: bool, timeout: float) -> Chunk | RunError:
    try:
        tournament, players = _unpacked(data)
    except (InputError, ImportError, AttributeError) as error:
        return RunError(f"A worker could not load a strategy. {error}")
    return play_chunk(tournament, players, start, stop, keep_rows, timeout)


@functools.lru_cache(maxsize=4)
def _unpacked(data: bytes) -> tuple[Tournament, list[Player]]:
    shell, entrants = pickle.loads(data)
    tournament = replace(shell, entrants=tuple(map(unpacked, entrants)))
    return tournament, prepare(tournament)
