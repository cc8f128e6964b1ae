"""Choosing between lanes and the ordinary loop. The choice never changes a game, only how long it takes.

A kind of table starts in the loop, which shows its pace. Lanes are compiled once the games ahead will repay that, are
held to games that the loop has just played, and are kept for as long as they are the quicker.
"""

import math
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gofish_sim.engine.player import Player
from gofish_sim.engine.rows import ASKS, Rows
from gofish_sim.engine.table import Table
from gofish_sim.engine.tournament import Tournament
from gofish_sim.game.rules import SWITCHES, spelled

if TYPE_CHECKING:  # a short run never imports the rest of this package
    from gofish_sim.engine.lanes.table import Lanes

# Lanes play these switches at any value, and every other at its default alone.
SWITCHES_PLAYED = (
    *("ranks", "copies", "book_size", "hand_size", "must_hold", "hand_over", "hit_continues", "lucky_draw"),
    *("next_player", "ends", "refill", "refill_when", "winner", "max_asks", "ask_whom", "book_continues", "head_start"),
)
MEASURES_TAKEN = ("hits", "choices", "lead_changes", "trailed_at_half", "sat_out")

# The seconds in the loop that make it worth loading lanes, and worth compiling each program.
WORTH_LOADING, WORTH_COMPILING = 0.1, 0.6
SAMPLE = 256  # games: the fewest that show a pace, and those that lanes are held to
TRIES = 3  # chunks in which lanes may show that they are the quicker


@dataclass
class _Kind:
    """Tables that one set of programs can play, whatever their rules and parameters."""

    lanes: "Lanes | None" = None  # once they are compiled and checked
    is_settled: bool = False
    spent: float = 0.0  # seconds in the loop
    pace: float = math.inf  # the loop's best, in seconds an ask
    slow_tries: dict[Hashable, float] = field(default_factory=lambda: defaultdict(float))
    lock: threading.Lock = field(default_factory=threading.Lock)


_kinds: dict[Hashable, _Kind] = {}
_ahead: Counter[Hashable] = Counter()


def expect(runs: Iterable[tuple[Tournament, int]]) -> None:
    """Say how many games of each tournament a job is sure to play. Without this, it may play as many again."""
    _ahead.clear()
    for tournament, games in runs:
        _ahead[_outline(tournament)] += games * (not _unplayed(tournament))


def why_not_lanes(tournament: Tournament, player: Player) -> str | None:
    """Why a strategy's games are left to the ordinary loop however long the run, or None if they are not."""
    from gofish_sim.engine.lanes.table import shape_of, strategy_program

    return _unplayed(tournament) or strategy_program(shape_of(tournament), player).refusal


class Path:
    """The way that one chunk takes."""

    def __init__(self, tournament: Tournament, players: Sequence[Player]) -> None:
        self.tournament, self.players, self.took_lanes = tournament, players, False
        key = _outline(tournament), tuple(each.code and each.code.fingerprint for each in players)
        self.kind = _Kind(is_settled=True) if _unplayed(tournament) else _kinds.setdefault(key, _Kind())
        self.setting = tournament.rules, tournament.table, tournament.setup.schedule.variants

    def play_ahead(self, table: Table) -> None:
        """If lanes are the quicker, fill in the rows of the games that they can play."""
        lanes = self.kind.lanes
        if lanes and len(table.rows) >= lanes.fewest_games and self.kind.slow_tries[self.setting] < TRIES:
            self.took_lanes = True
            lanes.play(table)

    def learn(self, start: int, rows: Rows, seconds: float) -> None:
        """Take note of a chunk that has been played."""
        kind, outline = self.kind, _outline(self.tournament)
        _ahead[outline] -= len(rows)
        if len(rows) < SAMPLE:
            return
        asks = max(float(rows[:SAMPLE, ASKS].mean()), 1.0)
        pace = seconds / asks / len(rows)
        if self.took_lanes:
            kind.slow_tries[self.setting] += -math.inf if pace < kind.pace else len(rows) >= 4 * SAMPLE
        elif not kind.is_settled and kind.lock.acquire(blocking=False):  # other threads play on while one compiles
            try:
                is_first = kind.pace == math.inf  # one chunk's time could be an accident
                kind.spent, kind.pace = kind.spent + seconds, min(kind.pace, pace)
                if not (is_first or kind.is_settled):
                    self._take_up_lanes(max(_ahead[outline] * asks * kind.pace, kind.spent), start, rows[:SAMPLE])
            finally:
                kind.lock.release()

    def _take_up_lanes(self, seconds_ahead: float, start: int, sample: Rows) -> None:
        if seconds_ahead < WORTH_LOADING or not any(each.code for each in self.players):
            return
        from gofish_sim.engine.lanes.table import Lanes

        lanes = Lanes(self.tournament, self.players)
        if seconds_ahead < WORTH_COMPILING * lanes.missing:
            return
        try:
            if lanes.compile(self.tournament.setup):
                lanes.hold_to(Table(self.tournament, self.players, start, start + len(sample)), sample)
                self.kind.lanes = lanes
        except RuntimeError as error:
            message = (
                f"Vector lanes are not being used, so this is slower, but its results are right. Please report: {error}"
            )
            warnings.warn(message, stacklevel=2)
        self.kind.is_settled = True


def _outline(tournament: Tournament) -> Hashable:
    """What lanes compile in, as far as that is known before the strategies are compiled."""
    names = tuple(entrant.strategy.name for entrant in tournament.entrants)
    return names, tournament.players, tournament.rules.copies > 4, bool(tournament.measures)


def _unplayed(tournament: Tournament) -> str | None:
    """Why lanes play none of a tournament's games, whoever is at the table."""
    for key, switch in SWITCHES.items():
        value = getattr(tournament.rules, key)
        if key not in SWITCHES_PLAYED and value != switch.default:
            return f"lanes do not play {key}={spelled(value)}"
    return None if tournament.measures == MEASURES_TAKEN[: len(tournament.measures)] else "lanes lack a measure"
