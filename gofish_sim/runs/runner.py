"""Getting all of a tournament's games, from the store where it has them and from the workers where it does not."""

import contextlib
from collections.abc import Generator, Iterator

from gofish_sim.errors import RunError
from gofish_sim.runs.progress import Progress
from gofish_sim.runs.store import SHARD_GAMES, DamagedShard, Store, Writer
from gofish_sim.runs.totals import Chunk, Totals, chunk_of
from gofish_sim.runs.tournament import Tournament
from gofish_sim.runs.workers import Workers


def stored_chunks(store: Store, damaged: list[str]) -> Iterator[Chunk]:
    """Each whole shard, in order. The paths of the others are added to `damaged`."""
    for first in store.firsts():
        try:
            yield chunk_of(store.manifest.setup, first, store.read(first))
        except DamagedShard as error:
            damaged.append(str(error))


def completed_chunks(
    tournament: Tournament, store: Store, workers: Workers, progress: Progress
) -> Generator[Chunk, None, None]:
    """Every game in order, playing and storing those that are missing. Closing it saves what has been played."""
    games, first = store.manifest.games, 0
    present = list(store.firsts())
    while first < games:
        try:
            rows = store.read(first)
        except DamagedShard as error:
            progress.note(f"{error} is damaged, so its games are being played again.")
            rows = Totals.empty(tournament.setup).loose
        start, end = first + len(rows), min(first + SHARD_GAMES, games)
        if len(rows):
            progress.skip(len(rows))
            yield chunk_of(tournament.setup, first, rows)
        if start < end:
            end = next((later for later in present if later > first), games)
            yield from _played_and_stored(tournament, start, end, Writer(store, rows), workers, progress)
        first = end


def _played_and_stored(
    tournament: Tournament, start: int, stop: int, writer: Writer, workers: Workers, progress: Progress
) -> Iterator[Chunk]:
    try:
        with contextlib.closing(workers.play(tournament, start, stop, keep_rows=True)) as chunks:
            for chunk in chunks:
                assert chunk.rows is not None
                writer.add(chunk.rows)
                progress.advance(chunk.stop - chunk.start)
                yield chunk
    except BaseException:
        with contextlib.suppress(RunError):  # the first failure is the one to report
            writer.save()
        raise
    writer.save()
