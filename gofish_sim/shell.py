"""Command lines that a user can paste into their own shell."""

import shlex
import sys


def pasteable(*words: object) -> str:
    """Words quoted for a POSIX shell or, on Windows, for cmd.exe."""
    if sys.platform == "win32":
        import mslex

        return str(mslex.join([str(word) for word in words]))
    return shlex.join(map(str, words))


def command_line(*words: object) -> str:
    return pasteable("gofish-sim", *words)
