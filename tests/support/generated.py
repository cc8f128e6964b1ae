"""Hypothesis strategies that reach every valid combination of rules, for 2 to 10 players."""

from typing import NamedTuple

from hypothesis import strategies as st


class Variant(NamedTuple):
    """A number of players, and switches that are valid for that many."""

    switches: dict
    players: int

    def toml(self):
        """The text of a rules file for this variant."""
        return "".join(f"{key} = {value!r}\n".lower().replace(":", " =") for key, value in self.switches.items())


def deck_of(switches):
    """The sorted deck that these switches play with."""
    return sorted(list(range(switches.get("ranks", 13))) * switches.get("copies", 4))


def decks(switches):
    return st.permutations(deck_of(switches))


@st.composite
def variants(draw, max_asks=200):
    """Any valid rules. Small hands and refills are favoured, since those make the longer and stranger games."""
    ranks, copies = draw(st.integers(2, 16)), draw(st.integers(2, 8))
    cards = ranks * copies
    players = draw(st.integers(2, min(10, cards)))
    switches = {
        "ranks": ranks,
        "copies": copies,
        "book_size": draw(st.sampled_from([size for size in range(copies, 1, -1) if copies % size == 0])),
        "hand_size": draw(st.integers(1, min(7, cards // players)) | st.integers(1, cards // players)),
        "must_hold": draw(st.booleans()),
        "hand_over": draw(st.sampled_from(["all", "one"])),
        "hit_continues": draw(st.booleans()),
        "lucky_draw": draw(st.booleans()),
        "next_player": draw(st.sampled_from(["left", "asked"])),
        "max_asks": draw(st.just(max_asks) | st.integers(1, max_asks)),
    }
    if draw(st.booleans()):
        switches["ends"] = "no-asks"
        switches["refill"] = draw(st.integers(0, 5) | st.integers(0, cards + 1))
        switches["refill_when"] = draw(st.sampled_from(["at-once", "on-turn"]))
    else:
        switches["ends"] = draw(st.sampled_from(["empty-hand", "empty-hand-or-pond"]))
        switches["winner"] = draw(st.sampled_from(["most-books", "first-out"]))
    if draw(st.booleans()):
        switches |= draw(_house_rules(switches, players))
    return Variant(switches, players)


@st.composite
def _house_rules(draw, switches, players):
    size = draw(st.sampled_from([switches["hand_size"]] * 2 + ["all"]))
    others = st.dictionaries(st.integers(2, 10), st.integers(1, 9), max_size=3)
    table = {each: cards for each, cards in draw(others).items() if each != players and each not in range(3, players)}
    house = {
        "hand_size": draw(st.sampled_from([size, table | {draw(st.integers(min(3, players), players)): size}])),
        "ask_whom": draw(st.sampled_from(["anyone", "left"])),
        "book_continues": draw(st.booleans()),
        "head_start": draw(st.lists(st.integers(0, 3), max_size=players)),
    }
    return house | ({"ask_for": "card", "book_size": switches["copies"]} if draw(st.booleans()) else {})


seeds = st.integers(0, 2**32)
