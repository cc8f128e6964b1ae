"""Remembering whether a strategy may be compiled, so that a warm start neither audits it nor fails to compile it."""

import contextlib
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gofish_sim.native.cache import cache_folder
from gofish_sim.players.compiler import compiled_mind, strategy_reach
from gofish_sim.players.diagnosis import CannotCompile, start_of
from gofish_sim.players.entrant import Entrant

KEEP_VERDICTS = 2000  # for each strategy
Verdicts = dict[str, list[Any]]  # the arguments of `CannotCompile`, or none


def remembered(entrant: Entrant, conditions: object, examine: Callable[[], bool]) -> None:
    """Raise `CannotCompile` if `examine` does, or once did. It returns whether a pass is worth remembering."""
    reach, mind = strategy_reach(entrant.strategy), compiled_mind(entrant.strategy, entrant.mind).tobytes()
    # Without a true fingerprint the file's text will do for a failure, since plain Python is never wrong.
    name = reach.fingerprint if reach.understood else entrant.sources and _key(entrant.sources.modules)
    layout = [(each.__name__, start_of(each), each.__code__.co_linetable) for each in reach.functions]
    passed, failed = _key(conditions, mind), _key(conditions, mind, layout)  # a failure names a line, which may move
    folder = cache_folder()
    path = folder / "verdicts" / f"of.strategy_{name}.json" if folder and name else None
    verdicts = _read(path)
    if failed in verdicts:
        raise CannotCompile(*verdicts[failed])
    try:
        if passed not in verdicts and examine() and reach.understood:
            _write(path, verdicts | {passed: []})
    except CannotCompile as obstacle:
        _write(path, verdicts | {failed: list(obstacle.args)})
        raise


def _key(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


def _read(path: Path | None) -> Verdicts:
    """A file that is missing, or half written, remembers nothing."""
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (OSError, ValueError, TypeError):
        return {}


def _write(path: Path | None, verdicts: Verdicts) -> None:
    if path:
        with contextlib.suppress(OSError):
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(dict(list(verdicts.items())[-KEEP_VERDICTS:])))
