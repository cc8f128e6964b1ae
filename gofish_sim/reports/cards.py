"""Cards in words: `kings`, `an 8`, `two 7s`, `the queen of hearts`."""

from collections.abc import Iterable

from gofish_sim.game.rules import rank_names
from gofish_sim.game.state import NO_SUIT, rank_of, suit_of

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
SUITS = ("clubs", "diamonds", "hearts", "spades", "moons", "flowers", "waves", "bells")  # no two start alike
_SPOKEN = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


class CardNames:
    """What the cards of one deck are called. `faces` is what is printed on each rank.

    A deck has `suits` only under ask_for=card, and a card is then as `card_of` gives it. Otherwise it is its rank.
    """

    def __init__(self, ranks: int, suits: int = 0) -> None:
        self.faces, self.suits = rank_names(ranks), SUITS[:suits]

    def singular(self, rank: int) -> str:
        return _SPOKEN.get(self.faces[rank], self.faces[rank])

    def plural(self, rank: int) -> str:
        return f"{self.singular(rank)}s"

    def one(self, rank: int) -> str:
        name = self.singular(rank)
        return f"{'an' if name in ('ace', '8', '11') else 'a'} {name}"

    def some(self, count: int, rank: int) -> str:
        return f"{NUMBERS[count]} {self.singular(rank) if count == 1 else self.plural(rank)}"

    def card(self, rank: int, suit: int = NO_SUIT) -> str:
        """`a king`, or `the king of hearts`."""
        return f"the {self.singular(rank)} of {self.suits[suit]}" if self.suits and suit != NO_SUIT else self.one(rank)

    def asked(self, rank: int, suit: int = NO_SUIT) -> str:
        """`kings`, or `the king of hearts`."""
        return self.plural(rank) if suit == NO_SUIT else self.card(rank, suit)

    def ranks(self, ranks: Iterable[int]) -> str:
        """`A 3 3 10 K`."""
        return " ".join(self.faces[rank] for rank in sorted(ranks))

    def row(self, cards: Iterable[int]) -> str:
        """As `ranks`, or with suits, `AC 3D 3S`."""
        if not self.suits:
            return self.ranks(cards)
        in_order = sorted((rank_of(card), suit_of(card)) for card in cards)
        return " ".join(self.faces[rank] + self.suits[suit][0].upper() for rank, suit in in_order)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
