"""`game/knowledge.py` in lanes: what the table knows about each hand. Each event is a method."""

from collections.abc import Callable

from gofish_sim.engine.lanes.program import counting
from gofish_sim.engine.lanes.state import NOBODY, State
from gofish_sim.engine.lanes.vectors import BYTE, SHORT, Number, Value, count, maximum, minimum, where
from gofish_sim.game.state import COUNTS, KNOWLEDGE


class Knowledge:
    def __init__(self, state: State, tracks: int) -> None:
        self.state, self.rules, self.seats = state, state.rules, range(state.players)
        self.learns, self.counts = tracks & KNOWLEDGE, tracks & COUNTS

    def asked(self, me: Value, target: Value, bit: Value, cards: Value) -> None:
        if not self.learns:
            return
        state, rules = self.state, self.rules
        mine, theirs, least = state.known[me, bit], state.known[target, bit], rules.must_hold.to(SHORT)
        emptied = where(rules.hand_over_all | (rules.book_size == 2) | (cards == 0), target, NOBODY)
        if self.counts:
            shown = [where(me == seat, least - mine, where(target == seat, cards - theirs, 0)) for seat in self.seats]
            shown, newest = self._no_longer_hidden(shown), state.could_be_of(bit)
            denied = self._rank_for(emptied, bit)
            self._recount(lambda seat, rank, n: where(rank == denied[seat], 0, _revealed(n, newest[seat], shown[seat])))
        state.known[me, bit] = maximum(mine, least) + cards
        state.known[target, bit] = maximum(theirs - cards, 0)
        state.lacks[where(rules.must_hold | (cards > 0), me, NOBODY)] &= ~bit
        state.lacks[emptied] |= bit

    def fished(self, who: Value, bit: Value, lucky: Value) -> None:
        if not self.learns:
            return
        state, unlucky = self.state, where(lucky, NOBODY, who)
        state.known[where(lucky, who, NOBODY), bit] += 1
        state.lacks[who] &= where(lucky, ~bit, 0)
        if self.counts:
            state.hidden[unlucky] += 1
            drawn = [(unlucky == seat).to(BYTE) for seat in self.seats]
            not_it = self._rank_for(where(self.rules.lucky_draw, unlucky, NOBODY), bit)
            self._recount(lambda seat, rank, n: where((rank == not_it[seat]) & (n == 0), 0, n + drawn[seat]))

    def booked(self, who: Value, bit: Value, just_drew: Value) -> None:
        if not self.learns:
            return
        state, known = self.state, self.state.known[who, bit]
        if self.counts:
            drawn = self._no_longer_hidden([((who == seat) & just_drew).to(SHORT) for seat in self.seats])
            older = self.rules.book_size - known - just_drew
            shown = self._no_longer_hidden([where(who == seat, older, 0) for seat in self.seats])
            newest = [_revealed(n, 1, drawn[seat]) for seat, n in enumerate(state.could_be_of(bit))]
            self._recount(lambda seat, rank, n: _revealed(_revealed(n, 1, drawn[seat]), newest[seat], shown[seat]))
        state.known[who, bit] = maximum(known - self.rules.book_size, 0)

    def dealt(self, who: Value) -> None:
        """An empty hand has been filled, and its books laid. So nothing is known of what is left."""
        if self.learns:
            self.state.lacks[who] = 0
        if self.counts:
            size = self.state.hidden[who] = self.state.hand_sizes[who]
            self._recount(lambda seat, rank, n: where(who == seat, size.to(BYTE), n))

    def _no_longer_hidden(self, cards: list[Value]) -> list[Value]:
        """Take some cards from each seat's hidden ones, and say how many: never fewer than none."""
        for hidden, shown in zip(self.state.hidden.places, cards, strict=True):
            hidden.set(hidden.get() - maximum(shown, 0))
        return [maximum(shown, 0).to(BYTE) for shown in cards]

    def _rank_for(self, who: Value, bit: Value) -> list[Value]:
        """For each seat, the number of a rank if it is `who`, and otherwise no rank's."""
        return [where(who == seat, count(bit - 1), -1).to(BYTE) for seat in self.seats]

    def _recount(self, new: Callable[[int, Value, Value], Value]) -> None:
        """Change all of `could_be`, given the seat, the rank and the old number."""
        with counting(self.rules.ranks) as rank:
            for seat, place in enumerate(self.state.could_be(rank).places):
                place.set(new(seat, rank.to(BYTE), place.get()))


def _revealed(could_be: Value, newest: Number, cards: Value) -> Value:
    """Some of a seat's `newest` hidden cards are shown."""
    return minimum(could_be, maximum(could_be - cards, newest - cards))
