"""The rule switches, and which combinations can be played."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from gofish_sim.errors import InputError, quoted
from gofish_sim.inputs import LARGEST, choose, switch_values, truth, whole

MAX_PLAYERS = 10
MAX_RANKS = 16
MAX_COPIES = 8
MAX_ASKS = 10_000


@dataclass(frozen=True)
class Switch:
    """The values that one rule may take: a range of numbers, some words, or true and false."""

    default: Any  # how games were played before there was such a switch
    meaning: str
    bounds: tuple[int, int] | None = None
    words: tuple[str, ...] = ()

    def read(self, key: str, value: object) -> int | bool | str:
        if self.words:
            return choose(f"value for {key}:", value, self.words)
        return whole(key, value, *self.bounds) if self.bounds else truth(key, value)

    @property
    def values(self) -> str:
        if not self.bounds:
            return ", ".join(self.words or ("true", "false"))
        low, high = self.bounds
        return f"{low} or more" if high == LARGEST else f"{low} to {high:,}"


def _switch(default: Any, meaning: str, bounds: tuple[int, int] | None = None, words: tuple[str, ...] = ()) -> Any:
    return field(default=default, metadata={"switch": Switch(default, meaning, bounds, words)})


@dataclass(frozen=True)
class Rules:
    """A complete set of rules. A `hand_size` of 0 stands for the usual deal until `for_players` settles it."""

    name: str
    base: str  # the preset that these rules started from
    min_players: int = 2
    max_players: int = MAX_PLAYERS
    ranks: int = _switch(13, "Ranks in the deck", (2, MAX_RANKS))
    copies: int = _switch(4, "Cards of each rank", (2, MAX_COPIES))
    book_size: int = _switch(4, "Cards in a book; it must divide copies", (2, MAX_COPIES))
    hand_size: int = _switch(0, "Cards dealt to each player", (1, LARGEST))
    must_hold: bool = _switch(True, "A player may ask only for a rank they hold")
    hand_over: str = _switch("all", "What the target gives on a hit", words=("all", "one"))
    hit_continues: bool = _switch(True, "A hit earns another ask")
    lucky_draw: bool = _switch(True, "Drawing the rank just asked for earns another ask")
    next_player: str = _switch("left", "Who moves when a turn ends", words=("left", "asked"))
    ends: str = _switch("empty-hand", "What ends the game", words=("empty-hand", "empty-hand-or-pond", "no-asks"))
    refill: int = _switch(1, "Cards an empty hand draws when ends=no-asks; 0 puts the player out", (0, LARGEST))
    refill_when: str = _switch("at-once", "When an empty hand draws", words=("at-once", "on-turn"))
    winner: str = _switch("most-books", "Who wins", words=("most-books", "first-out"))
    max_asks: int = _switch(1000, "A game not over after this many asks is stalled", (1, MAX_ASKS))

    @property
    def deck_size(self) -> int:
        return self.ranks * self.copies

    @property
    def total_books(self) -> int:
        return self.deck_size // self.book_size

    def dealt(self, players: int) -> int:
        return self.hand_size or (7 if players == 2 else 5)

    def changed(self, switches: Mapping[str, object]) -> Self:
        """These rules with some switches set, their names and values as a user typed them."""
        values: dict[str, Any] = {}
        for typed, value in switch_values(switches).items():
            key = choose("rule switch", typed, SWITCHES)
            values[key] = SWITCHES[key].read(key, value)
        return replace(self, **values)

    def restored(self, stored: Mapping[str, Any]) -> Self:
        """These rules with the switches of stored ones."""
        values = stored_switches(stored)
        changed = {key: value for key, value in values.items() if value != SWITCHES[key].default}
        return replace(self, **stored_switches({})).changed(changed)

    def for_players(self, players: int) -> Self:
        """These rules with the hand size settled, or the reason why this many cannot play by them."""
        if not self.min_players <= players <= self.max_players:
            raise InputError(
                f"The rules {quoted(self.name)} are for {self.min_players} to {self.max_players} players, "
                f"not {players}. A rules file can set its own range, within 2 to {MAX_PLAYERS}."
            )
        hand_size = self.dealt(players)
        if self.copies % self.book_size:
            raise InputError(
                f"book_size={self.book_size} does not divide copies={self.copies}, so some cards could never be booked."
            )
        if hand_size * players > self.deck_size:
            raise InputError(
                f"The deal does not fit the deck: hand_size={hand_size} for {players} players takes "
                f"{hand_size * players} cards, and the deck has {self.deck_size}."
            )
        if self.winner == "first-out" and self.ends == "no-asks":
            raise InputError(
                "winner=first-out cannot go with ends=no-asks, under which play goes on past an empty hand."
            )
        return replace(self, hand_size=hand_size)

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name} | {key: getattr(self, key) for key in SWITCHES}


SWITCHES: dict[str, Switch] = {each.name: each.metadata["switch"] for each in fields(Rules) if each.metadata}


def stored_switches(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Every switch of some stored rules. One that was added since they were stored has its default."""
    return {key: stored.get(key, switch.default) for key, switch in SWITCHES.items()}


def spelled(value: object) -> str:
    """A switch's or a parameter's value as it is typed on the command line."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def rank_names(ranks: int) -> list[str]:
    """What to call each rank: A, 2 ... K in a deck of 13 ranks, and 1, 2 ... in any other."""
    return ["A", *map(str, range(2, 11)), "J", "Q", "K"] if ranks == 13 else [str(n + 1) for n in range(ranks)]


def read_players(players: object) -> int:
    return whole("The number of players", players, 2, MAX_PLAYERS)
