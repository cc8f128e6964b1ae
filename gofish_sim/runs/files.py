"""Writing into a results folder so that nothing is overwritten, half written, or written by two processes."""

import contextlib
import itertools
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gofish_sim.errors import InputError, RunError

LOCK = ".lock"


def write_file(path: Path, content: bytes | str) -> None:
    """Replace a file in one step: a reader sees the old contents or the new, even after a crash."""
    temporary = path.with_name(f".{path.name}.tmp")
    try:
        path.parent.mkdir(exist_ok=True)
        with temporary.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def to_json(value: Any) -> str:
    return json.dumps(value, indent=2, allow_nan=False) + "\n"


def new_folder(kind: str, parent: Path = Path("results")) -> Path:
    """Make a folder that no other run has, named by the time."""
    stem = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    for number in itertools.count(1):
        folder = parent / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
            return folder
        except OSError as error:
            if not (isinstance(error, FileExistsError) and os.path.lexists(folder)):
                raise InputError(f"Cannot make {folder}: {error.strerror}. Choose a folder with --out.") from None
    raise AssertionError


def is_empty(folder: Path) -> bool:
    """Whether a folder holds nothing but what a run that died at its very start leaves."""
    return not folder.is_dir() or all(path.name in (LOCK, ".manifest.json.tmp") for path in folder.iterdir())


def refuse_occupied(folder: Path) -> None:
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{folder} is a file, and results need a folder.")
    if not is_empty(folder):
        hint = ", or add --resume to carry on with that run" if (folder / "manifest.json").exists() else ""
        raise InputError(f"{folder} is not empty, and results are never overwritten. Choose another --out{hint}.")


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and be its only writer. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK, blocking=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is writing {folder}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write to {folder}: {getattr(error, 'strerror', None) or error}.") from None
    try:
        yield
    finally:
        lock.release()
