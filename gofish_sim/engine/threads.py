"""Keeping the main thread free to hear Ctrl-C."""

import contextvars
import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
WATCH_SECONDS = 0.05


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
    thread.join()  # or it could still hold this work's memory when the next begins
    if errors:
        raise errors[0]
    return results[0]
