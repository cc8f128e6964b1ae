"""Helpers for strategy authors. Each gives the same answer compiled and in plain Python."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from gofish_sim.game.asks import ask_set, legal_words
from gofish_sim.game.events import ASK, unpacked
from gofish_sim.game.knowledge import forget, learn
from gofish_sim.game.loop import Ask
from gofish_sim.game.state import COUNTS, KNOWLEDGE, LOG, Game, scratch_copy
from gofish_sim.game.streams import Rng
from gofish_sim.game.view import View, game_of, view_of
from gofish_sim.native.jit import F, inlined, outlined


def needs(tracks: int) -> Callable[[F], F]:
    """Say what a game must keep up to date for a helper to work."""

    def mark(function: F) -> F:
        function.needs = tracks  # type: ignore[attr-defined]
        return function

    return mark


@inlined
def legal_asks(view: View) -> Sequence[Ask]:
    """Every (target, rank) that may be asked for now. There is always at least one."""
    return ask_set(legal_words(game_of(view)))


@needs(KNOWLEDGE)
@inlined
def sure_asks(view: View) -> Sequence[Ask]:
    """The legal asks whose target is known to hold the rank."""
    game = game_of(view)
    a, b, c = legal_words(game)
    return ask_set((a & game.known_asks[0], b & game.known_asks[1], c & game.known_asks[2]))


@needs(KNOWLEDGE)
@inlined
def open_asks(view: View) -> Sequence[Ask]:
    """The legal asks whose target is not known to lack the rank."""
    game = game_of(view)
    a, b, c = legal_words(game)
    return ask_set((a & ~game.lacked_asks[0], b & ~game.lacked_asks[1], c & ~game.lacked_asks[2]))


@needs(KNOWLEDGE)
@inlined
def unseen(view: View, rank: int) -> int:
    """How many copies of a rank could be anywhere: not booked, not in our hand, and not known to be in another."""
    game = game_of(view)
    if not 0 <= rank < game.ranks:
        raise IndexError("there is no such rank")
    copies: int = game.copies - game.booked[rank] - game.hands[game.asker][rank] + game.known[game.asker][rank]
    for seat in range(game.players):
        copies -= game.known[seat][rank]
    return copies


@needs(KNOWLEDGE | COUNTS)
@inlined
def chance(view: View, target: int, rank: int) -> float:
    """The chance that a seat holds a rank, if each unseen card that could be that rank is equally likely to be it."""
    game, copies = game_of(view), unseen(view, rank)
    if not 0 <= target < game.players:
        raise IndexError("there is no such seat")
    if target == game.asker:
        return 1.0 if game.hands[target][rank] else 0.0
    if game.known[target][rank]:
        return 1.0
    places = game.pond_size - game.could_be[game.asker][rank]
    for seat in range(game.players):
        places += game.could_be[seat][rank]
    elsewhere = places - game.could_be[target][rank]
    missing = ways = 1
    for placed in range(copies):
        missing *= elsewhere - placed
        ways *= places - placed
    return 1.0 - float(missing) / float(ways)


@inlined
def best_ask(score: Callable[[View, Any, int, int], float], view: View, mind: Any, rng: Rng) -> Ask:
    """The legal ask with the highest `score(view, mind, target, rank)`. Ties are broken at random."""
    best, ties, choice = -math.inf, 0, (-1, -1)
    for target, rank in legal_asks(view):
        value = score(view, mind, target, rank)
        if value > best:
            best, ties, choice = value, 1, (target, rank)
        elif value == best:
            ties += 1
            if rng.integers(ties) == 0:
                choice = target, rank
    if ties == 0:
        raise ValueError("every ask was scored NaN")
    return choice


@needs(KNOWLEDGE | LOG)
@inlined
def recall(view: View, asks: int) -> View:
    """The view of a player who remembers only the last `asks` asks. It holds until the next call."""
    return view if asks >= view.asks else view_of(_recalled(game_of(view), asks))


@outlined
def _recalled(game: Game, asks: int) -> Game:
    start = game.event_count
    while asks > 0:
        start -= 1
        asks -= unpacked(game.log[start]).kind == ASK
    copy = scratch_copy(game, 1)
    forget(copy)
    for index in range(start, game.event_count):
        kind, seat, target, rank, cards = unpacked(game.log[index])
        learn(copy, kind, seat, target, rank, cards)
    if game.tracks & COUNTS:
        _count_afresh(copy)
    return copy


@inlined
def _count_afresh(game: Game) -> None:
    for seat in range(game.players):
        game.hidden[seat] = game.hand_sizes[seat]
        for rank in range(game.ranks):
            game.hidden[seat] -= game.known[seat][rank]
        for rank in range(game.ranks):
            game.could_be[seat][rank] = 0 if game.lacks[seat][rank] else game.hidden[seat]
