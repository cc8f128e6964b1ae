"""A run's games on disk: Parquet shards of SHARD_GAMES rows, each named by its first game.

The shard being filled is rewritten whole every few seconds. So a crash loses little, a slow run makes no more files
than a fast one, and a resumed run ends with the same files as one that never stopped.
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gofish_sim.game.state import EMPTY_HAND, STALLED
from gofish_sim.runs.files import write_file
from gofish_sim.runs.manifest import Manifest
from gofish_sim.runs.rows import GAME, Rows, column_names

SHARD_GAMES = 250_000
SAVE_SECONDS = 1.5


class DamagedShard(Exception):
    """Its argument is the shard's path."""


class Store:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder / "games", manifest
        self.columns = column_names(manifest.setup.players, manifest.setup.measures)
        types = {"game": pa.int64(), "choices": pa.int32()}  # signed, because pandas wraps unsigned differences
        fields = [pa.field(name, types.get(name, pa.int16()), nullable=False) for name in self.columns]
        self.schema = pa.schema(fields, metadata={"run_id": manifest.run_id})

    def path(self, first: int) -> Path:
        return self.folder / f"{first:013d}.parquet"

    def firsts(self) -> Iterator[int]:
        """The first game of each shard that is there, in order."""
        names = sorted(path.name for path in self.folder.glob("*.parquet"))
        firsts = (int(name[:13]) for name in names if re.fullmatch(r"[0-9]{13}\.parquet", name))
        return (first for first in firsts if first % SHARD_GAMES == 0 and first < self.manifest.games)

    def read(self, first: int) -> Rows:
        """A shard's rows, checked; none if it is not there."""
        path = self.path(first)
        if not path.exists():
            return np.zeros((0, len(self.columns)), np.int64)
        try:
            file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
            if not file.schema_arrow.equals(self.schema, check_metadata=True) or file.metadata.num_rows > SHARD_GAMES:
                raise DamagedShard(path)
            table = file.read(use_threads=False)
            rows = np.empty((len(table), len(self.columns)), np.int64)
            for place, name in enumerate(self.columns):
                rows[:, place] = self._checked(name, table[name].combine_chunks(), path)
            is_whole = len(rows) == file.metadata.num_rows > 0
        except (OSError, ValueError, pa.ArrowException):
            raise DamagedShard(path) from None
        if not is_whole or not np.array_equal(rows[:, GAME], np.arange(first, first + len(rows))):
            raise DamagedShard(path)
        return rows[: self.manifest.games - first]

    def _checked(self, name: str, column: pa.Array, path: Path) -> NDArray[Any]:
        """A column's values. The tallies index by them unchecked, so none may be out of range."""
        setup, values = self.manifest.setup, np.from_dlpack(column)
        low, high = {
            "asks": (0, setup.rules.max_asks),
            "turns": (0, setup.rules.max_asks),
            "ending": (EMPTY_HAND, STALLED),
            "winners": (1, 2**setup.players - 1),
            "strategy": (0, len(setup.labels) - 1),
            "books": (0, setup.rules.total_books),
        }.get(name.partition("_")[0], (0, 2**62))
        if len(values) and not low <= values.min() <= values.max() <= high:
            raise DamagedShard(path)
        return values

    def write(self, columns: list[Rows]) -> None:
        arrays = [
            pa.Array.from_buffers(field.type, len(values), [None, pa.py_buffer(values)])  # pa.array would import pandas
            for field, values in zip(self.schema, columns, strict=True)
        ]
        sink = pa.BufferOutputStream()
        pq.write_table(
            pa.Table.from_arrays(arrays, schema=self.schema),
            sink,
            compression="zstd",
            use_dictionary=False,
            column_encoding={"game": "DELTA_BINARY_PACKED"},
            write_statistics=False,
            write_page_checksum=True,
        )
        write_file(self.path(int(columns[GAME][0])), sink.getvalue().to_pybytes())


class Writer:
    """Fills shards with consecutive rows, starting with `stored`, the rows that the first shard already has."""

    def __init__(self, store: Store, stored: Rows) -> None:
        self.store = store
        self.columns = [np.empty(SHARD_GAMES, f"i{field.type.bit_width // 8}") for field in store.schema]
        self.filled = 0
        self._fill(stored)
        self.saved, self.saved_at = self.filled, time.monotonic()

    def add(self, rows: Rows) -> None:
        while len(rows):
            room = SHARD_GAMES - self.filled
            self._fill(rows[:room])
            rows = rows[room:]
            if self.filled == SHARD_GAMES:
                self.save()
                self.filled = self.saved = 0
        if time.monotonic() - self.saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        if self.filled > self.saved:
            self.store.write([column[: self.filled] for column in self.columns])
            self.saved, self.saved_at = self.filled, time.monotonic()

    def _fill(self, rows: Rows) -> None:
        for place, column in enumerate(self.columns):
            column[self.filled : self.filled + len(rows)] = rows[:, place]
        self.filled += len(rows)
