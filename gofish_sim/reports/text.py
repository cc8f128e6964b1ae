"""Users' text and our numbers, made fit to show. What we add is ASCII, so that any terminal can print it."""

import math
import unicodedata
from collections.abc import Iterable, Sequence

MISSING = "-"
_UNSAFE_CATEGORIES = ("Cc", "Cs", "Zl", "Zp")
_UNSAFE = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"  # they reorder a line, or break XML


def printable(text: str, keep: str = "") -> str:
    """Text with its control characters spelled out, so that it cannot steer a terminal or break a file."""
    if text.isprintable():
        return text
    unsafe = {c for c in text if unicodedata.category(c) in _UNSAFE_CATEGORIES or c in _UNSAFE} - set(keep)
    return "".join(ascii(c)[1:-1] if c in unsafe else c for c in text)


def shortened(labels: Sequence[str], width: int) -> list[str]:
    """Printable labels of at most `width` characters, cut in the middle, and numbered if that makes two alike."""

    def cut(text: str, room: int) -> str:
        return text if len(text) <= room else f"{text[: (room - 3) // 3]}...{text[(room - 3) // 3 + 3 - room :]}"

    whole = [printable(label) for label in labels]
    short = [cut(label, width) for label in whole]
    if len(set(short)) == len(set(whole)):
        return short
    return [f"{n}: {cut(label, width - len(f'{n}: '))}" for n, label in enumerate(whole, 1)]


def number(value: float | None, decimals: int = 0, *, signed: bool = False) -> str:
    """`1,234.5`, or `+1,234.5` if signed."""
    return MISSING if value is None else f"{value:{'+' if signed else ''}z,.{decimals}f}"


def percent(rate: float | None, decimals: int = 1) -> str:
    """`51.3%`. Only a rate of exactly none or all is shown as 0% or 100%."""
    if rate is None:
        return MISSING
    step, shown = 10.0**-decimals, round(100 * rate, decimals)
    if 0 < rate < 1 and shown in (0, 100):
        return f"<{step:.{decimals}f}%" if shown == 0 else f">{100 - step:.{decimals}f}%"
    return f"{number(100 * rate, decimals)}%"


def interval(bounds: Sequence[float] | None, decimals: int = 1, *, scale: float = 1, signed: bool = False) -> str:
    """`51.1 to 51.5`. Give a `scale` of 100 for rates."""
    return " to ".join(number(scale * bound, decimals, signed=signed) for bound in bounds) if bounds else MISSING


def decimals_for(intervals: Iterable[Sequence[float] | None], scale: float = 1) -> int:
    """The decimal places, from 1 to 4, that show the width of the narrowest interval to two figures."""
    widths = [scale * (each[1] - each[0]) for each in intervals if each and each[1] > each[0]]
    return min(max(1 - math.floor(math.log10(min(widths, default=1))), 1), 4)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 game`, `1,000 games`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 7 others` if there are more than `most`."""
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
