"""Public events: everything that the whole table sees happen."""

from typing import NamedTuple

from gofish_sim.native.jit import inlined

DEAL, ASK, DRAW, LUCKY, BOOK, REFILL = range(6)


class Event(NamedTuple):
    """One thing that `seat` did. A field that does not apply is -1.

    DEAL and REFILL: it took `cards` cards, unseen. ASK: it asked `target` for `rank` and won `cards`.
    DRAW: it went fishing for `rank` and took a card, unseen. LUCKY: it went fishing, drew `rank` and showed it.
    BOOK: it laid down `cards` cards of `rank`.
    """

    kind: int
    seat: int
    target: int
    rank: int
    cards: int


@inlined
def packed(kind: int, seat: int, target: int, rank: int, cards: int, suit: int) -> int:
    return kind | seat << 8 | (target + 1) << 16 | (rank + 1) << 24 | cards << 32 | (suit + 1) << 40


@inlined
def unpacked(word: int) -> Event:
    return Event(word & 255, word >> 8 & 255, (word >> 16 & 255) - 1, (word >> 24 & 255) - 1, word >> 32 & 255)


@inlined
def suit_asked(word: int) -> int:
    """The suit that was asked for in a packed ASK, DRAW or LUCKY event under ask_for=card, and otherwise -1."""
    return (word >> 40) - 1 if ASK <= word & 255 <= LUCKY else -1
