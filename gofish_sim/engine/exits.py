"""Stopping a strategy that runs in the user's own process from ending it without a word."""

import contextlib
import os
import sys
import traceback
from collections.abc import Iterator
from typing import NoReturn


@contextlib.contextmanager
def exits_refused() -> Iterator[None]:
    """In this block `os._exit` raises, if the call comes through our code and not from a forked child."""
    real, process, is_over = os._exit, os.getpid(), False

    def refused(status: int) -> NoReturn:
        callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(sys._getframe(1)))
        if is_over or os.getpid() != process or not any(name.startswith("gofish_sim.") for name in callers):
            real(status)
        raise SystemExit(f"os._exit({status}) would end the whole process.")

    os._exit = refused
    try:
        yield
    finally:
        os._exit, is_over = real, True
