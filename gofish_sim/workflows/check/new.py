"""Starting a strategy file."""

import builtins
import keyword
import os
import re
from pathlib import Path

from gofish_sim.errors import InputError
from gofish_sim.reports.text import printable
from gofish_sim.shell import pasteable

TEMPLATE = '''\
# A Go Fish strategy. Change it, and then see how it does:
#   gofish-sim check {file}
#   gofish-sim compare {file} counting
from gofish_sim import best_ask, chance, strategy


def score(view, mind, target, rank):
    """How much we would like to ask seat `target` for `rank`."""
    # view is what our seat can see: hand[rank], hand_sizes[seat], books[seat],
    # pond_size, known[seat, rank], lacks[seat, rank] and more.
    if view.known[target, rank] > 0:
        return 100.0  # a sure hit
    # chance is the chance of a hit. A bigger pile is closer to a book.
    return chance(view, target, rank) * (1 + view.hand[rank]) ** mind.greed


# Each keyword becomes an attribute of mind, fresh for every game: use them as
# memory, or as parameters ({file}:greed=2). The code is compiled; add
# compiled=False to run it as ordinary Python, with any library or a debugger.
@strategy(greed=3.0)
def {name}(view, mind, rng):
    """Collect the cards that are known, and else chase the biggest pile."""
    # Return (target, rank). Take any randomness from rng, so that games repeat.
    return best_ask(score, view, mind, rng)
'''
TAKEN = {"best_ask", "chance", "strategy", "score", *vars(builtins)}


def new(file: str | os.PathLike[str]) -> Path:
    """Write a short, working strategy that is named after its file, and return the path. Nothing is overwritten."""
    path = Path(file)
    if path.is_dir() or os.fspath(file).endswith(("/", os.sep)):
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'my_bot.py'}.")
    path = path if path.suffix.lower() == ".py" else path.with_name(f"{path.name}.py")
    text = TEMPLATE.format(file=pasteable(printable(str(path))), name=_function_name(path.stem))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except (OSError, ValueError) as error:
        if os.path.lexists(path):
            raise InputError(f"{path} already exists, and is never overwritten. Choose another name.") from None
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from None
    return path


def _function_name(stem: str) -> str:
    name = re.sub(r"\W+", "_", stem).strip("_")
    if name.isidentifier() and not keyword.iskeyword(name) and name not in TAKEN:
        return name
    return f"bot_{name}".rstrip("_") if f"bot_{name}".isidentifier() else "bot"
