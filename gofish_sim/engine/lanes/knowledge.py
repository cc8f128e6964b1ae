"""`game/knowledge.py` in lanes: what the table knows about each hand. Each event is a method."""

from collections.abc import Callable

from gofish_sim.engine.lanes.program import cell
from gofish_sim.engine.lanes.state import NOBODY, State
from gofish_sim.engine.lanes.vectors import BYTE, SHORT, Number, Value, maximum, minimum, where
from gofish_sim.game.state import COUNTS, KNOWLEDGE


class Knowledge:
    def __init__(self, state: State, tracks: int) -> None:
        self.state, self.rules = state, state.rules
        self.learns, self.counts = tracks & KNOWLEDGE, tracks & COUNTS

    def asked(self, me: Value, target: Value, bit: Value, rank: Value, cards: Value) -> None:
        if not self.learns:
            return
        state, rules = self.state, self.rules
        mine, theirs, shown = state.known[me, bit], state.known[target, bit], rules.must_hold.to(SHORT)
        emptied = where(rules.hand_over_all | (rules.book_size == 2) | (cards == 0), target, NOBODY)
        if self.counts:
            revealed = [
                maximum(where(me == seat, shown - mine, where(target == seat, cards - theirs, 0)), 0)
                for seat in range(state.players)
            ]
            self._reveal(self._could_be(rank), revealed, lambda seat, n, left: _none_at(emptied == seat, rank, n, left))
        state.known[me, bit] = maximum(mine, shown) + cards
        state.known[target, bit] = maximum(theirs - cards, 0)
        state.lacks[where(rules.must_hold | (cards > 0), me, NOBODY)] &= ~bit
        state.lacks[emptied] |= bit

    def fished(self, who: Value, bit: Value, rank: Value, lucky: Value) -> None:
        if not self.learns:
            return
        state, unlucky = self.state, where(lucky, NOBODY, who)
        state.known[where(lucky, who, NOBODY), bit] += 1
        state.lacks[who] &= where(lucky, ~bit, 0)
        if self.counts:
            state.hidden[unlucky] += 1
            drew, not_it = unlucky.to(BYTE), where(self.rules.lucky_draw, rank, NOBODY).to(BYTE)
            with state.each_rank() as n:
                for seat, place in enumerate(state.could_be(n).places):
                    left = place.get()
                    place.set(left + ((drew == seat) & ((not_it != n.to(BYTE)) | (left != 0))))

    def booked(self, who: Value, bit: Value, rank: Value, just_drew: Value) -> None:
        if not self.learns:
            return
        state, size = self.state, self.rules.book_size
        known, seats = state.known[who, bit], range(state.players)
        if self.counts:
            self._reveal([1] * state.players, [((who == seat) & just_drew).to(SHORT) for seat in seats])
            rest = maximum(size - known - just_drew, 0)
            self._reveal(self._could_be(rank), [where(who == seat, rest, 0) for seat in seats])
        state.known[who, bit] = maximum(known - size, 0)

    def dealt(self, who: Value) -> None:
        """An empty hand has been filled, and its books laid. So nothing is known of what is left."""
        state = self.state
        if self.learns:
            state.lacks[who] = 0
        if self.counts:
            size = state.hidden[who] = state.hand_sizes[who]
            with state.each_rank() as n:
                state.could_be(n)[who.to(BYTE)] = size.to(BYTE)

    def _could_be(self, rank: Value) -> list[Number]:
        """For each seat."""
        found = [cell(0, BYTE) for _ in range(self.state.players)]
        with self.state.each_rank() as n:
            for each, places in zip(found, self.state.could_be(n).all(), strict=True):
                each.set(each.get() | where(rank.to(BYTE) == n.to(BYTE), places, 0))
        return [each.get() for each in found]

    def _reveal(
        self,
        newest: list[Number],
        cards: list[Value],
        then: Callable[[int, Value, Value], Value] = lambda seat, rank, left: left,
    ) -> None:
        """Some of each seat's `newest` hidden cards are shown."""
        for hidden, shown in zip(self.state.hidden.places, cards, strict=True):
            hidden.set(hidden.get() - shown)
        cards = [shown.to(BYTE) for shown in cards]
        floors = [among - shown for among, shown in zip(newest, cards, strict=True)]
        with self.state.each_rank() as n:
            for seat, place in enumerate(self.state.could_be(n).places):
                left = place.get()
                place.set(then(seat, n, minimum(left, maximum(left - cards[seat], floors[seat]))))


def _none_at(on: Value, rank: Value, n: Value, left: Value) -> Value:
    return where(where(on, rank, NOBODY).to(BYTE) == n.to(BYTE), 0, left)
