"""Names for a strategy file that a command is about to write, and for the function in it."""

import builtins
import keyword
import os
import re
from collections.abc import Collection
from pathlib import Path

from gofish_sim.errors import InputError
from gofish_sim.inputs import user_path


def unused_script(file: str | os.PathLike[str]) -> Path:
    """The path of a Python file that does not exist yet."""
    path = user_path(file)
    if os.path.isdir(path) or os.fspath(file).endswith(("/", os.sep)):
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'my_bot.py'}.")
    return unused(path if path.suffix.lower() == ".py" else path.with_name(f"{path.name}.py"))


def unused(path: Path) -> Path:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.")
    return path


def function_name(stem: str, taken: Collection[str]) -> str:
    """A name like the file's that hides none of those that the file uses."""
    name = re.sub(r"\W+", "_", stem).strip("_")
    if name.isidentifier() and not keyword.iskeyword(name) and name not in {*taken, *vars(builtins)}:
        return name
    return f"bot_{name}".rstrip("_") if f"bot_{name}".isidentifier() else "bot"
