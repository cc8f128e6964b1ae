"""A naive second copy of the rules, to hold the engine to.

It was written from the description of the game and not from the engine, and it shares no code with it. Hands are lists
of cards, and nothing here is meant to be fast.

    game = Referee({"ends": "no-asks"}, players=3, deck=deck)
    while not game.over:
        got = game.ask(*game.legal_asks()[0])
"""

from types import SimpleNamespace

DEFAULTS = {
    "ranks": 13,
    "copies": 4,
    "book_size": 4,
    "hand_size": None,
    "must_hold": True,
    "hand_over": "all",
    "hit_continues": True,
    "lucky_draw": True,
    "next_player": "left",
    "ends": "empty-hand",
    "refill": 1,
    "refill_when": "at-once",
    "winner": "most-books",
    "max_asks": 1000,
}

PRESETS = {
    "world-of-card-games": {},
    "solitaire365": {"hand_size": 5, "lucky_draw": False, "ends": "no-asks"},
    "pagat": {"ends": "empty-hand-or-pond"},
    "openspiel": {"ends": "no-asks", "refill_when": "on-turn"},
    "pairs": {"book_size": 2, "ends": "no-asks", "refill": 5},
}


class Referee:
    """One game, dealt and waiting for `asker` to ask. `switches` holds whatever differs from the defaults."""

    def __init__(self, switches, players, deck):
        self.rules = SimpleNamespace(**DEFAULTS | switches)
        self.players = players
        self.seats = list(range(players))
        self.ranks = list(range(self.rules.ranks))
        self.pond = [int(card) for card in deck]
        assert sorted(self.pond) == sorted(self.ranks * self.rules.copies), "not a whole deck"

        self.hands = [[] for _ in self.seats]
        self.books = [[] for _ in self.seats]  # the rank of each book
        self.known = [[0 for _ in self.ranks] for _ in self.seats]
        self.lacks = [[False for _ in self.ranks] for _ in self.seats]
        self.asks = []  # (asker, target, rank, got)
        self.turns = 0
        self.asker = 0
        self.going_again = False
        self.ending = None  # "empty-hand", "empty-pond", "no-asks" or "stalled"
        self.deal()

    @property
    def over(self):
        return self.ending is not None

    @property
    def stalled(self):
        return self.ending == "stalled"

    def deal(self):
        hand_size = self.rules.hand_size or (7 if self.players == 2 else 5)
        for _ in range(hand_size):
            for seat in self.seats:
                self.hands[seat].append(self.pond.pop(0))
        for seat in self.seats:
            self.lay_books(seat)
        if self.rules.refill_when == "at-once":
            for seat in self.seats:
                self.refill(seat)
        self.move_on()

    def legal_asks(self):
        """Every (target, rank) that the asker may ask for."""
        if self.rules.must_hold:
            ranks = [rank for rank in self.ranks if rank in self.hands[self.asker]]
        else:
            ranks = [rank for rank in self.ranks if any(rank in cards for cards in [*self.hands, self.pond])]
        return [(target, rank) for target in self.targets() for rank in ranks]

    def targets(self):
        return [seat for seat in self.seats if seat != self.asker and self.hands[seat]]

    def ask(self, target, rank):
        """Play one ask and everything up to the next, and return how many cards it won."""
        assert not self.over, "the game is over"
        assert (target, rank) in self.legal_asks(), f"seat {self.asker} may not ask seat {target} for rank {rank}"
        asker = self.asker
        if not self.going_again:
            self.turns += 1
        if self.rules.must_hold:
            self.known[asker][rank] = max(self.known[asker][rank], 1)
            self.lacks[asker][rank] = False

        got = self.hand_over(target, rank)
        self.going_again = self.rules.hit_continues if got else self.go_fish(rank)
        self.asks.append((asker, target, rank, got))
        self.lay_books(asker)
        if self.rules.refill_when == "at-once":
            self.refill(asker)
            self.refill(target)

        if not self.going_again:
            self.asker = self.left_of(asker) if self.rules.next_player == "left" else target
        self.move_on()
        return got

    def hand_over(self, target, rank):
        held = self.hands[target].count(rank)
        got = held if self.rules.hand_over == "all" else min(held, 1)
        for _ in range(got):
            self.give_up(target, rank)
            self.take_shown(self.asker, rank)
        if got == 0 or self.rules.hand_over == "all" or self.rules.book_size == 2:  # two would have been a pair
            self.lacks[target][rank] = True
        return got

    def go_fish(self, rank):
        """Draw a card if there is one, and say whether it was a lucky draw."""
        if not self.pond:
            return False
        card = self.pond.pop(0)
        if self.rules.lucky_draw and card == rank:
            self.take_shown(self.asker, card)
            return True
        self.take_unseen(self.asker, card)
        return False

    def take_shown(self, seat, card):
        self.hands[seat].append(card)
        self.known[seat][card] += 1
        self.lacks[seat][card] = False

    def take_unseen(self, seat, card):
        self.hands[seat].append(card)
        self.lacks[seat] = [False for _ in self.ranks]

    def give_up(self, seat, card):
        self.hands[seat].remove(card)
        self.known[seat][card] = max(self.known[seat][card] - 1, 0)

    def lay_books(self, seat):
        for rank in self.ranks:
            while self.hands[seat].count(rank) >= self.rules.book_size:
                for _ in range(self.rules.book_size):
                    self.give_up(seat, rank)
                self.books[seat].append(rank)

    def can_refill(self, seat):
        return self.rules.ends == "no-asks" and self.rules.refill > 0 and bool(self.pond) and not self.hands[seat]

    def refill(self, seat):
        while self.can_refill(seat):
            for _ in range(min(self.rules.refill, len(self.pond))):
                self.take_unseen(seat, self.pond.pop(0))
            self.lay_books(seat)

    def left_of(self, seat):
        return (seat + 1) % self.players

    def move_on(self):
        """End the game, or find who asks next."""
        self.ending = self.reason_to_end()
        if not self.over and len(self.asks) == self.rules.max_asks:
            self.ending = "stalled"
        while not self.over:
            if self.rules.refill_when == "on-turn":
                self.refill(self.asker)
            if self.hands[self.asker] and self.targets():
                return
            self.asker = self.left_of(self.asker)
            self.going_again = False
            self.ending = self.reason_to_end()  # a refill may have laid down the last cards

    def reason_to_end(self):
        holding = [seat for seat in self.seats if self.hands[seat]]
        if self.rules.ends == "no-asks":
            return "no-asks" if len(holding) < 2 and not any(map(self.can_refill, self.seats)) else None
        if len(holding) < self.players:
            return "empty-hand"
        if self.rules.ends == "empty-hand-or-pond" and not self.pond:
            return "empty-pond"
        return None

    def book_counts(self):
        return [len(books) for books in self.books]

    def winners(self):
        out = [seat for seat in self.seats if not self.hands[seat]]
        if self.rules.winner == "first-out" and out:
            return out
        return [seat for seat in self.seats if len(self.books[seat]) == max(self.book_counts())]

    def win_shares(self):
        winners = self.winners()
        return [1 / len(winners) if seat in winners else 0 for seat in self.seats]
