"""Playing a table's games under watch, so that one that never ends can be given up on."""

import ctypes
import functools
import math
import sys
import threading
import time
import traceback

from gofish_sim.engine.failures import strategy_error
from gofish_sim.engine.table import Table
from gofish_sim.engine.threads import off_main_thread
from gofish_sim.engine.totals import Chunk, chunk_of
from gofish_sim.errors import RunError
from gofish_sim.game.loop import Ask
from gofish_sim.players.seeding import lent


class _Stuck(Exception):
    pass


@lent()
def play_table(
    table: Table, keep_rows: bool, timeout: float, seconds: float, cancelled: threading.Event | None = None
) -> Chunk | RunError:
    """Play a table's games, starting none after `seconds`.

    A failure is returned and not raised, so that the earliest is the one reported.
    """
    watch = _Watch(table, timeout, seconds, cancelled or threading.Event())
    try:
        error = off_main_thread(functools.partial(_failure_of, table), watch)
    except _Stuck:
        watch.end_strategy()
        return strategy_error(table, None, timeout)
    except KeyboardInterrupt:
        watch.end_strategy()
        raise
    finally:
        table.halt()
    if error:
        return strategy_error(table, error)
    rows = table.rows[: table.batch.index - table.start]
    return chunk_of(table.setup, table.start, rows, keep_rows=keep_rows, seconds=time.perf_counter() - watch.began)


@lent()
def timely_choice(table: Table, timeout: float) -> Ask | None:
    """The ask that the seated strategy chooses, or None if it takes more than `timeout` seconds."""
    watch = _Watch(table, timeout, math.inf, threading.Event())
    try:
        return off_main_thread(table.choice, watch)
    except _Stuck:
        watch.end_strategy()
        return None


def _failure_of(table: Table) -> BaseException | None:
    try:
        table.play_all()
    except BaseException as error:  # even sys.exit() in a strategy is that strategy's failure
        return error
    return None


class _Watch:
    """Cuts a table's games short when they take long, and gives up on a game that does not end."""

    def __init__(self, table: Table, timeout: float, seconds: float, cancelled: threading.Event) -> None:
        self.batch, self.timeout, self.seconds, self.cancelled = table.batch, timeout, seconds, cancelled
        self.began = self.looked = time.perf_counter()
        self.game, self.waited = table.start, 0.0
        self.thread: threading.Thread | None = None

    def __call__(self, thread: threading.Thread) -> None:
        now, game = time.perf_counter(), self.batch.index
        elapsed = min(now - self.looked, 1.0)  # a longer gap is a suspended process, and no fault of the game's
        self.waited = self.waited + elapsed if game == self.game and not _in_debugger(thread) else 0.0
        self.looked, self.game, self.thread = now, game, thread
        if now - self.began > self.seconds:
            self.batch.stop = min(self.batch.stop, game + 1)
        if self.cancelled.is_set() or 0 < self.timeout < self.waited:
            raise _Stuck

    def end_strategy(self) -> None:
        """Stop a Python strategy that would otherwise keep a core for good. Compiled code cannot be stopped."""
        if self.thread and self.thread.ident and self.thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread.ident), ctypes.py_object(SystemExit))


def _in_debugger(thread: threading.Thread) -> bool:
    frame = sys._current_frames().get(thread.ident or 0)
    modules = [str(each.f_globals.get("__name__")) for each, _ in traceback.walk_stack(frame)] if frame else []
    return any(module == "bdb" or "pydevd" in module for module in modules)
