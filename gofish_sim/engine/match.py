"""One game of a tournament, an ask at a time: for replays, for people, and for tests."""

import ctypes
from collections.abc import Sequence

from gofish_sim.engine.batch import NO_ASK
from gofish_sim.engine.failures import StrategyError, as_returned, strategy_error, why_illegal
from gofish_sim.engine.player import Player, prepare
from gofish_sim.engine.rows import SEATS, Rows
from gofish_sim.engine.table import IllegalAsk, Table
from gofish_sim.engine.tournament import Tournament
from gofish_sim.engine.watchdog import timely_choice
from gofish_sim.errors import InputError
from gofish_sim.game.events import ASK, Event, suit_asked, unpacked
from gofish_sim.game.loop import is_legal, limit_asks
from gofish_sim.game.state import NO_SUIT, PLAYING, blank_game, card_of, copy_seen, rank_of, suit_of
from gofish_sim.game.view import View


class Match:
    """Game `index` of a tournament, dealt and waiting for its first ask. A `deck` replaces the game's own.

    Under ask_for=card, `suits` goes beside the deck, and without it the cards of each rank come in order of suit.
    `step` lets the seated strategy ask, and `ask` makes any seat's ask for it. `game` is the whole truth.
    """

    def __init__(
        self,
        tournament: Tournament,
        index: int = 0,
        deck: Sequence[int] | None = None,
        players: Sequence[Player] | None = None,  # from `prepare`, to save the work over many matches
        timeout: float = 0,  # the seconds that a strategy may take over one ask; 0 for no limit
        suits: Sequence[int] | None = None,
    ) -> None:
        self._timeout = timeout
        self.fault: StrategyError | None = None  # the one that forfeited the game
        self._table = table = Table(tournament, players or prepare(tournament), index, index + 1, by_hand=True)
        self.game, self.setup, rules = table.game, tournament.setup, tournament.rules
        if deck is not None:
            if sorted(deck) != sorted(list(range(rules.ranks)) * rules.copies):
                raise InputError(f"A deck holds {rules.copies} cards of each of {rules.ranks} ranks.")
            suits = suits or [deck[:n].count(rank) * self.game.ask_for_card for n, rank in enumerate(deck)]
            self.game.deck[: len(deck)], table.batch.keep_deck = list(map(card_of, deck, suits)), True
        self._advance(NO_ASK, NO_ASK)
        cards = self.game.deck[: rules.deck_size]
        self.deck = list(map(rank_of, cards))
        self.suits = list(map(suit_of, cards)) if self.game.ask_for_card else None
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

    def asks(self) -> list[tuple[int, ...]]:
        """Each ask so far, as `ask` takes it."""
        logged = ((unpacked(word), suit_asked(word)) for word in self.game.log[: self.game.event_count])
        return [as_returned(event.target, event.rank, suit) for event, suit in logged if event.kind == ASK]

    def hand(self, seat: int) -> list[int]:
        """A seat's cards, in order of rank. Under ask_for=card they are as `card_of` gives them."""
        game = self.game
        if game.ask_for_card:
            held = game.hand_cards[seat]
            return [
                card_of(rank, suit) for rank in range(game.ranks) for suit in range(game.copies) if held[rank][suit]
            ]
        return [rank for rank, cards in enumerate(game.hands[seat][: game.ranks]) for _ in range(cards)]

    def view(self, seat: int) -> View:
        """What a seat can see now. It is a snapshot, and does not follow the game."""
        copy = blank_game()
        copy_seen(self.game, seat, copy)
        limit_asks(copy)
        return View(copy)

    def ask(self, target: int, rank: int, suit: int = NO_SUIT) -> None:
        if self.over or not is_legal(self.game, target, rank, suit):
            raise InputError("The game is over." if self.over else why_illegal(self.game, target, rank, suit))
        self._advance(target, rank, suit)

    def step(self) -> tuple[int, ...]:
        """Make the ask that the seated strategy chooses, and return it, with its suit under ask_for=card.

        Where a fault forfeits the game, there is no ask, and `fault` says what went wrong.
        """
        try:
            ask = timely_choice(self._table, self._timeout)
            if ask and not is_legal(self.game, *ask):
                raise IllegalAsk(*ask)
        except (Exception, SystemExit) as error:
            if not self.setup.forfeits:
                raise strategy_error(self._table, error) from None
            self.fault = strategy_error(self._table, error)
            self._table.forfeit()
            self._advance(NO_ASK, NO_ASK)
            return ()
        if ask is None:
            raise strategy_error(self._table, None, self._timeout)
        self._advance(*ask)
        return as_returned(ask[0], ask[1], self.game.suit)

    def _advance(self, target: int, rank: int, suit: int = NO_SUIT) -> None:
        self._table.advance(ctypes.addressof(self._table.batch), target, rank, suit)
