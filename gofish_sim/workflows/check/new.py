"""Starting a strategy file."""

import os
from pathlib import Path

from gofish_sim.errors import InputError
from gofish_sim.reports.text import printable
from gofish_sim.shell import pasteable
from gofish_sim.workflows.naming import function_name, unused_script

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
# memory, or as parameters ({file}:greed=2). Any Python will do. Loops,
# numbers, lists and NumPy can be compiled, which makes them much faster.
@strategy(greed=3.0)
def {name}(view, mind, rng):
    """Collect the cards that are known, and else chase the biggest pile."""
    # Return (target, rank). For randomness use rng, such as rng.choice(items).
    return best_ask(score, view, mind, rng)
'''
TAKEN = {"best_ask", "chance", "strategy", "score"}


def new(file: str | os.PathLike[str]) -> Path:
    """Write a short, working strategy that is named after its file, and return the path. Nothing is overwritten."""
    path = unused_script(file)
    text = TEMPLATE.format(file=pasteable(printable(str(path))), name=function_name(path.stem, TAKEN))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from None
    return path
