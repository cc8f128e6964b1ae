"""Cards in words: `kings`, `an 8`, `two 7s`."""

from collections.abc import Iterable

from gofish_sim.game.rules import rank_names

NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPOKEN = {"A": "ace", "J": "jack", "Q": "queen", "K": "king"}


class CardNames:
    """What the ranks of one deck are called. `faces` is what is printed on each."""

    def __init__(self, ranks: int) -> None:
        self.faces = rank_names(ranks)

    def singular(self, rank: int) -> str:
        return _SPOKEN.get(self.faces[rank], self.faces[rank])

    def plural(self, rank: int) -> str:
        return f"{self.singular(rank)}s"

    def one(self, rank: int) -> str:
        name = self.singular(rank)
        return f"{'an' if name in ('ace', '8', '11') else 'a'} {name}"

    def some(self, count: int, rank: int) -> str:
        return f"{NUMBERS[count]} {self.singular(rank) if count == 1 else self.plural(rank)}"

    def row(self, cards: Iterable[int]) -> str:
        """`A 3 3 10 K`."""
        return " ".join(self.faces[card] for card in sorted(cards))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
