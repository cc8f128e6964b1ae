"""Playing the same deals again and again, with a coach making the ask at only the moments of one habit.

All of this runs in a worker process. The engine stops for each of the bot's asks, and the bot and the coach are both
asked every time, so that each keeps its memory and its random stream and sees the game as it truly went.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numba import int64
from numpy.typing import NDArray

from gofish_sim.analysis.habits import HABITS, habits_of
from gofish_sim.engine.failures import StrategyError
from gofish_sim.engine.player import Player, settling
from gofish_sim.engine.rows import SEATS, WINNERS
from gofish_sim.engine.table import IllegalAsk, Table
from gofish_sim.engine.tournament import Tournament
from gofish_sim.engine.watchdog import play_table
from gofish_sim.errors import RunError
from gofish_sim.game.loop import Answer
from gofish_sim.game.streams import Rng
from gofish_sim.game.view import VIEW, View
from gofish_sim.native.cache import callable_directly, compiled
from gofish_sim.players.answers import as_ask
from gofish_sim.workers.packing import unpacked_tournament
from gofish_sim.workflows.explain.positions import Position, position_of

BOT, OPPONENT, COACH = range(3)  # the entrants of a table; the coach has no seat of its own


@dataclass(frozen=True, order=True)
class Example:
    """The better of two is the greater: it decided its game, the coach's ask is plainly good, and it came early."""

    clarity: tuple[float, ...]
    position: Position = field(compare=False)


@dataclass(frozen=True)
class Lesson:
    """What some whole rounds at one table showed."""

    shares: NDArray[np.float64]  # [round]: the bot's win share
    coach_shares: NDArray[np.float64]
    gains: NDArray[np.float64]  # [round, habit]
    moments: NDArray[np.int64]  # [habit]: how often the bot showed it
    coach_moments: NDArray[np.int64]
    examples: list[Example | None]


@functools.cache
def judge() -> Callable[[View, int, int, int], int]:
    """`habits_of`, compiled."""
    return callable_directly(compiled(habits_of, int64(VIEW, int64, int64, int64), "the habits", brief=True))


def how_they_play(table: bytes, timeout: float) -> list[tuple[bool | None, tuple[str, ...]]]:
    """Whether each entrant is compiled, and its notes. Finding out runs its code, so it is done here."""
    with settling(timeout, lambda notice: None):
        return [(each.entrant.compiled, each.entrant.notes) for each in unpacked_tournament(table)[1]]


def lesson(table: bytes, rounds: range, timeout: float) -> Lesson:
    tournament, players = unpacked_tournament(table)
    games = range(rounds.start * tournament.players, rounds.stop * tournament.players)

    def play(seated: _Seated) -> NDArray[np.float64]:
        seated.table = Table(tournament, [seated, *players[OPPONENT:]], games.start, games.stop)
        return _shares(seated.table, timeout)

    bot, coach = _Seated(players[BOT]), _Seated(players[COACH])
    try:
        shares = play(bot)
    except StrategyError as error:
        raise _in_its_own_words(error, tournament, players, timeout) from None
    gains, examples = np.zeros((len(games), len(HABITS))), list[Example | None]()
    for number, moments in enumerate(bot.moments):
        coached = _Seated(players[BOT], players[COACH], 1 << number)
        gains[:, number] = _with_a_coach(play, coached) - shares if moments else 0
        found = (_example(gains[game - games.start, number], game, *first) for game, first in coached.firsts.items())
        examples.append(max(found, default=None))
    by_round = [
        each.reshape(len(rounds), tournament.players, -1).mean(axis=1)
        for each in (shares, _with_a_coach(play, coach), gains)
    ]
    return Lesson(by_round[0][:, 0], by_round[1][:, 0], by_round[2], bot.moments, coach.moments, examples)


class _Seated(Player):
    """A player whose habits are counted. At each moment of one `habit`, a coach asks in its place."""

    def __init__(self, pupil: Player, coach: Player | None = None, habit: int = 0) -> None:
        self.pupil, self.coach, self.habit = pupil, coach, habit
        self.entrant, self.values, self.mind, self.code = pupil.entrant, {}, np.zeros(0, np.uint8), None
        self.table: Table
        self.firsts: dict[int, tuple[Position, bool]] = {}  # by game: the first ask changed, and if that shed the habit
        self._shown: Counter[int] = Counter()

    @property
    def moments(self) -> NDArray[np.int64]:
        return np.array([sum(n for shown, n in self._shown.items() if shown >> k & 1) for k in range(len(HABITS))])

    def sit_down(self, rng: Rng) -> tuple[Any, Any, Rng]:
        habits, pupil, game = judge(), _asker(self.pupil, rng), self.table.batch.index

        def alone(view: View, *_: Any) -> Answer:
            ask = pupil(view)
            self._shown[habits(view, *ask)] += 1
            return ask

        if not self.coach:
            return alone, None, rng
        coach, entrants = _asker(self.coach, rng), (self.pupil.entrant, self.coach.entrant)

        def coached(view: View, *_: Any) -> Answer:
            self.entrant = entrants[1]  # so that a fault is blamed on whoever made it
            advice = coach(view)
            self.entrant = entrants[0]
            ask = pupil(view)
            if ask == advice or not habits(view, *ask) & self.habit:
                return ask
            self.entrant = entrants[1]
            if game not in self.firsts and (position := position_of(view, game, ask, advice)):
                self.firsts[game] = position, not habits(view, *advice) & self.habit
            return advice

        return coached, None, rng


def _asker(player: Player, rng: Rng) -> Callable[[View], Answer]:
    function, mind, stream = player.sit_down(rng)
    if player.code:
        return lambda view: function(view, mind, stream)
    return lambda view: _small(as_ask(function(view, mind, stream)))


def _small(ask: Answer) -> Answer:
    """Compiled code cannot be shown a number of more than 64 bits."""
    if not 0 <= ask[0] | ask[1] | ask[2] + 1 < 256:
        raise IllegalAsk(*ask)
    return ask


def _shares(table: Table, timeout: float) -> NDArray[np.float64]:
    outcome = play_table(table, keep_rows=True, timeout=timeout, seconds=math.inf)
    if isinstance(outcome, RunError):
        raise outcome
    assert outcome.rows is not None
    seats, winners = outcome.rows[:, SEATS : SEATS + table.setup.players].argmin(axis=1), outcome.rows[:, WINNERS]
    return np.asarray((winners >> seats & 1) / np.bitwise_count(winners))


def _with_a_coach(play: Callable[[_Seated], NDArray[np.float64]], seated: _Seated) -> NDArray[np.float64]:
    try:
        return play(seated)
    except StrategyError as error:  # no run has the game in which this happened
        raise replace(error, command="") from None


def _in_its_own_words(
    error: StrategyError, tournament: Tournament, players: list[Player], timeout: float
) -> StrategyError:
    """A compiled bot's fault as an ordinary run would tell it, with the author's line."""
    if players[BOT].code and error.position and "--timeout" not in error.command:
        try:
            _shares(Table(tournament, players, error.game, error.game + 1), timeout)
        except StrategyError as again:
            return again
    return error


def _example(gain: float, game: int, position: Position, sheds_habit: bool) -> Example:
    plainness = round(position["better"]["chance"], 1) - sum(position["hand"]) / 20
    clarity = sheds_habit, float(gain), plainness, -position["ask"], -game
    return Example(clarity, position | {"gain": float(gain)})
