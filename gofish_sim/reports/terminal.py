"""Blocks in a terminal. No text is ever taken for markup."""

import io
from collections.abc import Iterable
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gofish_sim.reports.blocks import Block, Chart, Command, Excerpt, Heading, Paragraph, Steps, TextTable
from gofish_sim.reports.text import printable

STYLES = {"plain": "", "note": "dim", "warning": "bold yellow", "finding": "bold"}
RULED = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)  # a line under the headers
GAP, NARROWEST_TEXT = 2, 12


def show(console: Console, blocks: Iterable[Block]) -> None:
    """Print blocks, with a blank line between them."""
    for place, block in enumerate(each for each in blocks if not isinstance(each, Chart)):
        if place:
            console.print()
        match block:
            case Heading(text):
                console.print(_text(text, "bold"))
            case Paragraph(text, tone):
                console.print(_text(text, STYLES[tone]))
            case Command(label, text):
                console.print(_text(label))
                console.print(_text(f"  {text}", "cyan"), soft_wrap=True)
            case Excerpt(text):
                console.print(Text(printable(text, keep="\n")), soft_wrap=True)
            case Steps(items):
                grid = Table.grid(padding=(0, 1))
                for number, item in enumerate(items, 1):
                    grid.add_row(Text(f"{number}.", justify="right"), _text(item))
                console.print(grid)
            case TextTable():
                _show_table(console, block)


def as_text(blocks: Iterable[Block], width: int = 80) -> str:
    """Blocks as a terminal with no colour would show them."""
    page = io.StringIO()
    show(Console(file=page, width=width, color_system=None, force_jupyter=False), blocks)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _show_table(console: Console, table: TextTable) -> None:
    if table.title:
        console.print(_text(table.title, "bold"))
    for place, columns in enumerate(_parts(table, console.width)):
        if place:
            console.print()
        grid = Table(box=RULED, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style="")
        for n in columns:
            layout: dict[str, Any] = {} if n < table.text_columns else {"justify": "right", "no_wrap": True}
            grid.add_column(_text(table.headers[n]), overflow="fold", **layout)
        for row in table.rows:
            grid.add_row(*(_text(row[n]) for n in columns))
        console.print(grid)
    if table.note:
        console.print(_text(table.note, STYLES["note"]))


def _parts(table: TextTable, width: int) -> list[list[int]]:
    """The columns of each part of a table. One that is too wide goes on below, so that no number is cut."""
    widths = [
        max(cell_len(printable(cell)) for cell in column) for column in zip(table.headers, *table.rows, strict=True)
    ]
    words = list(range(table.text_columns))
    room = width - sum(min(widths[n], NARROWEST_TEXT) + GAP for n in words) + GAP
    parts: list[list[int]] = [[]]
    for n in range(table.text_columns, len(widths)):
        if parts[-1] and sum(widths[each] + GAP for each in [*parts[-1], n]) > room:
            parts.append([])
        parts[-1].append(n)
    return [words + part for part in parts]
