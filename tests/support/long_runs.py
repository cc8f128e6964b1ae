"""Runs in the background that tests can watch, signal and kill, and strategies that take their time."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pyarrow.parquet as pq
from commands import GOFISH
from folders import without_reports

import gofish_sim

PYTHON_BOT = """\
import os, time
from gofish_sim import legal_asks, strategy

@strategy(compiled=False, asks=0)
def bot(view, mind, rng):
    mind.asks += 1
    {extra}
    asks = legal_asks(view)
    return asks[rng.integers(len(asks))]
"""
SLOW_IF_TOLD = 'mind.asks == 1 and time.sleep(float(os.environ.get("SECONDS_A_GAME", 0)))'


def python_bot(extra=SLOW_IF_TOLD, name="bot.py"):
    """Write a plain-Python strategy that runs one more statement before each ask."""
    Path(name).write_text(PYTHON_BOT.format(extra=extra))
    return name


def stored_run(*strategies, out="out", **options):
    """Shards a run's games, and save the seconds that its charts would take."""
    with without_reports():
        return gofish_sim.run(strategies, out=out, **options)


def stored_games(folder="out"):
    return sum(pq.read_metadata(path).num_rows for path in Path(folder).glob("games/*.parquet"))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


class Background:
    """A command in a session of its own, as a terminal's job is. Leaving the `with` block kills what is left of it."""

    def __init__(self, *arguments, env=None, program=GOFISH, **options):
        self.log = Path(f"log-{time.monotonic_ns()}").absolute()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*program, *map(str, arguments)],
                env=os.environ | (env or {}),
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
                **options,
            )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with contextlib.suppress(ProcessLookupError):
            self.signal_all(signal.SIGKILL)
        self.process.wait()

    @property
    def output(self):
        return self.log.read_text()

    def signal_all(self, number):
        os.killpg(self.process.pid, number)

    def wait_until(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def members(self):
        """The live processes of the session: the command, its workers and their helpers."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self.process.pid and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def ends_cleanly(self, seconds=20):
        """Wait for the exit status, and check that the command left no process and no noise behind."""
        status = self.process.wait(seconds)
        wait_until(lambda: not self.members(), 20)
        assert not any(noise in self.output for noise in ("Traceback", "leaked", "Exception ignored")), self.output
        return status
