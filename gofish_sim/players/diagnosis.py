"""Errors in a strategy's code, cut down to the author's line and a short reason."""

import linecache
import re
import traceback
from collections.abc import Sequence
from types import FunctionType

from gofish_sim.errors import unknown
from gofish_sim.game.view import SHOWN
from gofish_sim.players.strategy import Strategy

_PLAIN_REASONS = [
    (r"Untyped global name '(\w+)'", "compiled code cannot use {0}"),
    (r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'", "compiled code cannot use {1}.{0}"),
    (
        r"(?:Field|Unknown attribute) '(\w+)' (?:was not found in|of type) [Rr]ecord",
        "mind has no {0}: add it to @strategy(...)",
    ),
    (r"Cannot resolve setattr: \(Record.*\)\.(\w+) =", "mind.{0} needs a keyword of that type in @strategy(...)"),
    (
        r"setitem\(readonly array|Cannot modify readonly array|lowering View\.|setattr: \(View\)",
        "the view is read-only",
    ),
    (r"Unknown attribute '(\w+)' of type Rng", "rng has no {0}; it has random, integers, choice and shuffle"),
    (r"(name '\w+' is not defined)", "{0}"),
    (r"unsupported opcode \(IMPORT_NAME\)", "imports belong at the top of the file"),
    (r">>> (.+)", "compiled code has no {0}"),
]


def explain_compile_error(strategy: Strategy, functions: Sequence[FunctionType], error: Exception) -> str:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    files = {function.__code__.co_filename for function in functions}
    mentions = [(file, int(line)) for file, line in re.findall(r"During: .* at (.+) \((\d+)\)", text) if file in files]
    loc = getattr(error, "loc", None)
    if getattr(loc, "filename", None) in files:
        mentions.append((loc.filename, loc.line))  # type: ignore[union-attr]
    code = strategy.function.__code__
    mentions += [(code.co_filename, int(line)) for line in re.findall(r", line (\d+)", text)[:1] if "opcode" in text]
    file, line = mentions[0] if mentions else (code.co_filename, code.co_firstlineno)
    return (
        f"The strategy {strategy.name} cannot be compiled: {_reason(text).rstrip('.')}.\n{_located(file, line)}\n"
        "Use @strategy(compiled=False) to run it as ordinary Python."
    )


def explain_exception(error: BaseException) -> str:
    """An exception, and the author's lines that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = re.compile(r"^<frozen|[/\\](gofish_sim[/\\](?!strategies)|site-packages[/\\]|lib[/\\]python3)")
    lines = [_located(frame.filename, frame.lineno or 0) for frame in frames if not ours.search(frame.filename)]
    reason = f"{type(error).__name__}: {str(error)[:300]}".rstrip(": ")
    if isinstance(error, SyntaxError) and error.lineno:
        reason, lines = f"{type(error).__name__}: {error.msg}", [_located(error.filename or "", error.lineno)]
    return "\n".join([reason, *lines[-3:]])


def _located(file: str, line: int) -> str:
    return f"  {file}, line {line}:\n    {linecache.getline(file, line).strip()[:200]}"


def _reason(text: str) -> str:
    if attribute := re.search(r"Unknown attribute '(\w+)' of type View", text):
        return "u" + str(unknown("attribute of view", attribute[1], [*SHOWN, "event"]))[1:]
    for pattern, reason in _PLAIN_REASONS:
        if match := re.search(pattern, text):
            return reason.format(*match.groups())[:200]
    lines = [line.strip() for line in text.splitlines() if line.strip() and "Failed in nopython mode" not in line]
    return lines[0][:200] if lines else "Numba gave no reason"
