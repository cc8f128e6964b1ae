"""One game of a tournament, an ask at a time: for replays, for people, and for tests."""

import ctypes
from collections.abc import Sequence

from gofish_sim.engine.batch import NO_ASK
from gofish_sim.engine.failures import strategy_error, why_illegal
from gofish_sim.engine.player import Player, prepare
from gofish_sim.engine.rows import SEATS, Rows
from gofish_sim.engine.table import IllegalAsk, Table
from gofish_sim.engine.tournament import Tournament
from gofish_sim.engine.watchdog import timely_choice
from gofish_sim.errors import InputError
from gofish_sim.game.events import Event, unpacked
from gofish_sim.game.loop import Ask, is_legal
from gofish_sim.game.state import PLAYING, blank_game, copy_seen
from gofish_sim.game.view import View


class Match:
    """Game `index` of a tournament, dealt and waiting for its first ask. A `deck` replaces the game's own.

    `step` lets the seated strategy ask, and `ask` makes any seat's ask for it. `game` is the whole truth.
    """

    def __init__(
        self,
        tournament: Tournament,
        index: int = 0,
        deck: Sequence[int] | None = None,
        players: Sequence[Player] | None = None,  # from `prepare`, to save the work over many matches
        timeout: float = 0,  # the seconds that a strategy may take over one ask; 0 for no limit
    ) -> None:
        self._timeout = timeout
        self._table = table = Table(tournament, players or prepare(tournament), index, index + 1, by_hand=True)
        self.game, self.setup, rules = table.game, tournament.setup, tournament.rules
        if deck is not None:
            if sorted(deck) != sorted(list(range(rules.ranks)) * rules.copies):
                raise InputError(f"A deck holds {rules.copies} cards of each of {rules.ranks} ranks.")
            self.game.deck[: len(deck)], table.batch.keep_deck = list(deck), True
        self._advance(NO_ASK, NO_ASK)
        self.deck: list[int] = self.game.deck[: rules.deck_size]
        self.lineup: list[int] = table.rows[0, SEATS : SEATS + tournament.players].tolist()

    @property
    def over(self) -> bool:
        return bool(self.game.ending != PLAYING)

    @property
    def row(self) -> Rows:
        """The finished game's row."""
        assert self.over
        return self._table.rows[0]  # type: ignore[no-any-return]

    def events(self, first: int = 0) -> list[Event]:
        return [unpacked(word) for word in self.game.log[first : self.game.event_count]]

    def hand(self, seat: int) -> list[int]:
        """A seat's cards, in order of rank."""
        return [rank for rank, cards in enumerate(self.game.hands[seat][: self.game.ranks]) for _ in range(cards)]

    def view(self, seat: int) -> View:
        """What a seat can see now. It is a snapshot, and does not follow the game."""
        copy = blank_game()
        copy_seen(self.game, seat, copy)
        return View(copy)

    def ask(self, target: int, rank: int) -> None:
        if self.over or not is_legal(self.game, target, rank):
            raise InputError("The game is over." if self.over else why_illegal(self.game, target, rank))
        self._advance(target, rank)

    def step(self) -> Ask:
        """Make the ask that the seated strategy chooses."""
        try:
            ask = timely_choice(self._table, self._timeout)
            if ask and not is_legal(self.game, *ask):
                raise IllegalAsk(*ask)
        except (Exception, SystemExit) as error:
            raise strategy_error(self._table, error) from None
        if ask is None:
            raise strategy_error(self._table, None, self._timeout)
        self._advance(*ask)
        return ask

    def _advance(self, target: int, rank: int) -> None:
        self._table.advance(ctypes.addressof(self._table.batch), target, rank)
