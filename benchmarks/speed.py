"""Time whole commands beside OpenSpiel. Run it on an idle machine: `make bench`, or `make bench ARGS="--only random"`.

Each repeat times the two sides of a ratio one after the other, and the table gives medians.
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import peer
from rich.console import Console
from rich.table import Table

GOFISH = [sys.executable, "-m", "gofish_sim"]
SMALL_RUN = [*GOFISH, "run", "--games", "1000", "--no-save"]
HEAVY = {"numba", "pandas", "matplotlib"}
SHORT = 2  # games: a run that is all start-up


@dataclass(frozen=True)
class Measure:
    name: str
    ours: Callable[[], float]
    theirs: Callable[[], float]
    target: float
    unit: str = "games/s"  # for seconds, the target is a ceiling


def seconds(*command: str, cache: str | None = None) -> float:
    environment = os.environ | ({"GOFISH_SIM_CACHE": cache} if cache else {})
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return time.perf_counter() - began


def run_seconds(strategy: str, games: int, players: int, jobs: int, store: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        where = ["--out", folder] if store else ["--no-save"]
        counts = ["--games", str(games), "--players", str(players), "--jobs", str(jobs)]
        return seconds(*GOFISH, "run", strategy, "--rules", "openspiel", *counts, *where)


def playing_seconds(strategy: str, games: int, players: int = 2, jobs: int = 1, store: bool = False) -> float:
    """The whole command, less the same command with next to no games."""
    short, long = (run_seconds(strategy, count, players, jobs, store) for count in (SHORT, games + SHORT))
    return long - short


def rate(strategy: str, games: int, players: int = 2, jobs: int = 1) -> Callable[[], float]:
    return lambda: games / playing_seconds(strategy, games, players, jobs)


def against_peer(strategy: str, games: int, players: int, target: float) -> Measure:
    name = f"{strategy}, {players} players / OpenSpiel"
    return Measure(name, rate(strategy, games, players), lambda: peer.cpp_loop(players, 40_000), target)


PLAIN_RANDOM = str(Path(__file__).with_name("plain_random.py"))
MEASURES = [
    against_peer("random", 4_000_000, 2, 22),
    against_peer("random", 3_000_000, 4, 25),
    against_peer("memory", 3_000_000, 2, 16),
    against_peer("counting", 1_000_000, 2, 6),
    Measure("two jobs / one", rate("random", 8_000_000, jobs=2), rate("random", 4_000_000), 1.8),
    Measure(
        "storing / --no-save",
        lambda: playing_seconds("random", 5_000_000, store=True),
        lambda: playing_seconds("random", 5_000_000),
        1.15,
        "s",
    ),
    Measure(
        "warm 1,000 games / imports",
        lambda: seconds(*SMALL_RUN),
        lambda: seconds(sys.executable, "-c", "import numba, joblib, typer"),
        2.5,
        "s",
    ),
    Measure("compiled=False / OpenSpiel from Python", rate(PLAIN_RANDOM, 20_000), lambda: peer.from_python(5_000), 1),
]


def compared(measure: Measure, repeats: int) -> list[str]:
    pairs = [(measure.ours(), measure.theirs()) for _ in range(repeats)]
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    is_time = measure.unit == "s"
    sides = [f"{statistics.median(side):,.{2 if is_time else 0}f} {measure.unit}" for side in zip(*pairs, strict=True)]
    met = ratio <= measure.target if is_time else ratio >= measure.target
    target = f"{'<=' if is_time else '>='} {measure.target:g}"
    return [measure.name, *sides, f"{ratio:.2f}", target, "met" if met else "MISSED"]


def heavy_imports_of_help() -> list[str]:
    command = [sys.executable, "-X", "importtime", *GOFISH[1:], "--help"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stderr.splitlines()
    return sorted(HEAVY & {line.rpartition("|")[2].strip() for line in lines})


def cold_seconds() -> float:
    with tempfile.TemporaryDirectory() as cache:
        return seconds(*SMALL_RUN, cache=cache)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--only", default="", help="measure only the rows whose names contain this")
    arguments, console = parser.parse_args(), Console(width=120, highlight=False)
    console.print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    seconds(*SMALL_RUN)  # fill the compile cache
    table = Table("Measure", "Ours", "Against", "Ratio", "Target", "")
    for measure in MEASURES:
        if arguments.only in measure.name:
            with console.status(measure.name):
                table.add_row(*compared(measure, arguments.repeats))
    console.print(table)
    if not arguments.only:
        seconds(*GOFISH, "run", "expert", "search", "--games", "2", "--no-save")
        console.print(f"--help imports {', '.join(heavy_imports_of_help()) or 'none of Numba, pandas or matplotlib'}.")
        console.print(f"The first 1,000-game run, with its compile: {cold_seconds():.1f} s.")
        console.print(f"expert against itself: {rate('expert', 500_000)():,.0f} games/s.")
        console.print(f"search against itself: {rate('search', 40)():.1f} games/s.")


if __name__ == "__main__":
    main()
