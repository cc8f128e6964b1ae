"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from gofish_sim.reports.text import printable

Records = Sequence[Mapping[str, Any]]


def to_csv(records: Records) -> str:
    """A row for each record, under every key that any of them has. None is an empty cell."""
    columns = list(dict.fromkeys(key for record in records for key in record))
    page = io.StringIO()
    rows: list[list[Any]] = [columns, *([record.get(key) for key in columns] for record in records)]
    csv.writer(page, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    text = page.getvalue()
    return text if text.isascii() else "\N{ZERO WIDTH NO-BREAK SPACE}" + text  # without the mark, Excel garbles accents


def _cell(value: Any) -> Any:
    """Numbers stay as they are. Text that would be taken for a formula gets a leading apostrophe."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
