"""What a report is made of. The terminal, notebooks and HTML pages all show the same blocks, whose text is plain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["plain", "note", "warning", "finding"] = "plain"


@dataclass(frozen=True)
class Command:
    """A command line, which is never broken across lines, so that it can be copied."""

    label: str
    text: str


@dataclass(frozen=True)
class Excerpt:
    """Text whose line breaks and indents matter, such as an error with its line of code."""

    text: str


@dataclass(frozen=True)
class Steps:
    """A numbered list."""

    items: Sequence[str]


@dataclass(frozen=True)
class TextTable:
    """The first `text_columns` hold words, which may wrap; the others hold numbers, which are aligned right."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    folded: bool = False  # a page shows only its title until that is clicked


@dataclass(frozen=True)
class Chart:
    """Saved as `charts/<name>.png` and `.svg`, and left out of the terminal. `draw` is called in the house style."""

    name: str
    caption: str
    draw: Callable[[], "Figure"]


Block = Heading | Paragraph | Command | Excerpt | Steps | TextTable | Chart
