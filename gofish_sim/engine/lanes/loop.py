"""`game/loop.py` and `game/cards.py` in lanes: the same rules, with a choice of values in place of each branch."""

from gofish_sim.engine.lanes.knowledge import Asked, Knowledge
from gofish_sim.engine.lanes.program import call, cell, counting, when, while_some
from gofish_sim.engine.lanes.state import NOBODY, State, total
from gofish_sim.engine.lanes.vectors import BOOL, SHORT, Value, constant, count, maximum, minimum, where
from gofish_sim.game.state import EMPTY_HAND, EMPTY_POND, MEASURES, NO_ASKS, PLAYING, STALLED


class Loop:
    def __init__(self, state: State, tracks: int) -> None:
        self.state, self.rules, self.knowledge = state, state.rules, Knowledge(state, tracks)
        self.measures = tracks & MEASURES

    def deal(self) -> None:
        """Seat by seat, each taking the cards that it would have been dealt, so that books are laid in order."""
        state, rules = self.state, self.rules
        dealt = where(rules.deal_all, rules.deck_size, rules.hand_size * state.players)
        for place, books in enumerate(state.books.places):
            books.set(state.head_start(place))
            state.most_books.set(maximum(state.most_books.get(), books.get()))
        with counting(state.players) as seat:
            who = seat.to(SHORT)
            with counting(dealt - who, state.players) as n:
                self._receive(who, 1 << state.deck[n + seat].get().to(SHORT), constant(1))
            self.knowledge.dealt(who)
        state.pond_size.set(rules.deck_size - dealt)
        run = cell(0, SHORT)
        with counting(rules.deck_size - dealt) as n:
            run.set(run.get() << 4 | state.deck[rules.deck_size - 1 - n].get())
            state.runs[rules.deck_size - 1 - n].set(run.get())
        with when(rules.refill_at_once), counting(state.players) as seat:
            self._refill(seat.to(SHORT))

    def ask(self, me: Value, target: Value, bit: Value) -> None:
        state, rules, asks = self.state, self.rules, me != NOBODY
        state.asks.set(state.asks.get() + asks)
        state.turns.set(state.turns.get() + (asks & (state.again.get() == 0)))
        held = state.hands[target, bit]
        given = where(asks, minimum(held, where(rules.hand_over_all, rules.copies, 1)), 0)
        if self.measures:
            self._measure_ask(me, given)
        state.hands.put(target, bit, held - given)
        state.hand_sizes[target] -= given
        fishes = asks & (given == 0) & (state.pond_size.get() > 0)
        card = where(fishes, self._draw(fishes), bit)
        lucky = rules.lucky_draw & fishes & (card == bit)
        book = self._receive(me, card, given + fishes)
        self.knowledge.asked(Asked(me, target, bit, given, fishes & ~lucky, lucky, book))
        again = rules.hit_continues & (given > 0) | lucky | rules.book_continues & (book != 0)
        state.again.set(again)
        state.asker.set(
            where(again | ~asks, state.asker.get(), where(rules.asked_goes_next, target, self._left_of(me)))
        )
        with when(rules.refill_at_once & self._can_refill() & (self._holders() < state.players)):
            self._refill(me)
            self._refill(target)

    def end_or_find_asker(self, moved: Value) -> None:
        state, rules = self.state, self.rules
        is_short, stalled = self._holders() < state.players, state.asks.get() == rules.max_asks
        is_dry = rules.ends_on_empty_pond & (state.pond_size.get() == 0)
        ending = where(is_dry, EMPTY_POND, where(stalled, STALLED, PLAYING))
        ending = where(is_short, where(rules.ends_on_empty_hand, EMPTY_HAND, PLAYING), ending)
        state.ending.set(where(moved, ending, state.ending.get()))
        looking = cell(moved & is_short & ~rules.ends_on_empty_hand, BOOL)
        with while_some(looking.get) as on:
            ending = where((self._holders() < 2) & ~self._can_refill(), NO_ASKS, where(stalled, STALLED, PLAYING))
            state.ending.set(where(on, ending, state.ending.get()))
            me = where(on & (ending == PLAYING), state.asker.get(), NOBODY)
            self._refill(me)
            passes = (me != NOBODY) & ((state.hand_sizes[me] == 0) | (self._holders() < 2))
            state.asker.set(where(passes, self._left_of(me), state.asker.get()))
            state.again.set(where(passes, 0, state.again.get()))
            looking.set(passes)

    def refill(self) -> None:
        """The body of the function that `_refill` calls."""
        state = self.state
        with while_some(lambda: self._needs_cards(state.refilling.get())) as on:
            who, left = where(on, state.refilling.get(), NOBODY), cell(self.rules.refill, SHORT, varies=False)
            with while_some(lambda: on & (left.get() > 0) & (state.pond_size.get() > 0)) as draws:
                self.look_ahead()
                self._receive(where(draws, who, NOBODY), self._draw(draws), constant(1))
                left.set(left.get() - 1)
            self.look_ahead()
            self.knowledge.dealt(who)
            state.last_seen[who] = state.asks.get()

    def _refill(self, who: Value) -> None:
        with when(self._needs_cards(who)):
            self.state.refilling.set(who)
            call("@refill", self.state.memory, self.state.game)

    def _needs_cards(self, who: Value) -> Value:
        return (who != NOBODY) & (self.state.hand_sizes[who] == 0) & self._can_refill()

    def _can_refill(self) -> Value:
        return minimum(self.state.pond_size.get(), self.rules.refill) > 0

    def _holders(self) -> Value:
        return total([(size > 0).to(SHORT) for size in self.state.hand_sizes.all()])

    def _left_of(self, seat: Value) -> Value:
        return where(seat == self.state.players - 1, 0, seat + 1)

    def _draw(self, on: Value) -> Value:
        """Take the top card off the pond."""
        state, cards = self.state, self.state.next_cards.get()
        state.pond_size.set(state.pond_size.get() - on)
        state.next_cards.set(where(on, cards >> 4, cards))
        return 1 << (cards & 15)

    def look_ahead(self) -> None:
        """Fetch the cards for the next LOOK_AHEAD draws: lane by lane, which beats the processor's own gather."""
        state, width = self.state, self.state.shape.width
        state.deck_places.set((self.rules.deck_size - state.pond_size.get()) * width + state.lane_numbers.get())
        with counting(width, 8) as first:
            for lane in (first + n for n in range(8)):
                state.next_cards.lane(lane).set(state.runs.lane(state.deck_places.lane(lane).get()).get())

    def _receive(self, who: Value, bit: Value, cards: Value) -> Value:
        """Put cards in a hand and lay down the book that they finish. Return its rank, or the empty set."""
        state, size = self.state, self.rules.book_size
        held = state.hands[who, bit] + cards
        is_book = (held >= size) & (who != NOBODY)
        laid, layer = where(is_book, size, 0), where(is_book, who, NOBODY)
        state.hands.put(who, bit, held - laid)
        state.hand_sizes[who] += cards - laid
        rank = where(is_book, bit, 0)
        for ranks in state.laid:
            before = ranks.get()
            ranks.set(before | rank)
            rank &= before
        books, most = state.books[who], state.most_books.get()
        state.deficits[layer] = maximum(state.deficits[who], most - books)
        state.books[who] = books + is_book
        state.most_books.set(maximum(most, books + is_book))
        return where(is_book, bit, 0)

    def _measure_ask(self, me: Value, given: Value) -> None:
        state, asks = self.state, me != NOBODY
        state.hits.set(state.hits.get() + (given > 0))
        state.choices.set(
            state.choices.get() + where(asks, count(state.askable_seats(me)) * count(state.askable_ranks(me)), 0)
        )
        for size, seen in zip(state.hand_sizes.all(), state.last_seen.places, strict=True):
            seen.set(where(size > 0, state.asks.get(), seen.get()))
