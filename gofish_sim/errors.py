"""The errors that users see, and the wording they share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Something the user typed or supplied is wrong. Commands exit with status 2."""


class RunError(RuntimeError):
    """A run failed: a broken strategy, a full disk, a lost cluster. Commands exit with status 1."""


def quoted(value: object) -> str:
    """A user's value as it appears in a message: short, with control characters spelled out."""
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # an integer of thousands of digits, or deep nesting
        return "that value"
    return text if len(text) <= 120 else text[:116] + " ..."


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """The error for a name that is not one of `valid`, with the nearest one that is."""
    names = list(valid)
    if not names:
        return InputError(f"Unknown {kind} {quoted(name)}: there are none to choose from.")
    nearest = difflib.get_close_matches(str(name)[:80].lower(), names, n=1, cutoff=0)[0]
    listed = f" Choose from: {', '.join(names)}." if 1 < len(names) <= 24 else ""
    return InputError(f"Unknown {kind} {quoted(name)}. Did you mean '{nearest}'?{listed}")
