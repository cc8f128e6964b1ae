"""What the table knows about each hand. It is fed by public events alone and never reads a hand, so it cannot leak.

`known[seat][rank]` is the least that a seat holds, and `lacks[seat][rank]` says that it was asked and has none.
The rest of a hand is its `hidden[seat]` cards. A denial rules out only the cards held at the time, so those that might
be a given rank are always the newest ones: `could_be[seat][rank]` says how many.
"""

from gofish_sim.game.events import ASK, BOOK, DRAW, LUCKY, packed
from gofish_sim.game.state import COUNTS, KNOWLEDGE, LOG, Game
from gofish_sim.native.jit import aside, inlined
from gofish_sim.native.structs import clear, take_above


@inlined
def announce(game: Game, kind: int, seat: int, target: int, rank: int, cards: int) -> None:
    """Let the table see an event."""
    if game.tracks:
        aside()
        if game.tracks & LOG:
            game.log[game.event_count] = packed(kind, seat, target, rank, cards)
            game.event_count += 1
        if game.tracks & COUNTS:
            _count(game, kind, seat, target, rank, cards)
        if game.tracks & KNOWLEDGE:
            learn(game, kind, seat, target, rank, cards)


@inlined
def forget(game: Game) -> None:
    clear(game.known_asks)
    clear(game.lacked_asks)
    for seat in range(game.players):
        clear(game.known[seat])
        clear(game.lacks[seat])
        clear(game.could_be[seat])
        game.hidden[seat] = 0


@inlined
def learn(game: Game, kind: int, seat: int, target: int, rank: int, cards: int) -> None:
    """Bring `known` and `lacks` up to date with one event."""
    if kind == ASK:
        if cards or game.must_hold:
            _seen_holding(game, seat, rank, max(game.known[seat][rank], int(game.must_hold)) + cards)
        if cards:
            _seen_losing(game, target, rank, cards)
        if _has_none_left(game, cards):
            game.lacks[target][rank] = True
            game.lacked_asks[target >> 2] |= _bit(target, rank)
    elif kind == LUCKY:
        _seen_holding(game, seat, rank, game.known[seat][rank] + 1)
    elif kind == BOOK:
        _seen_losing(game, seat, rank, cards)
    else:
        clear(game.lacks[seat])
        game.lacked_asks[seat >> 2] &= ~(0xFFFF * _bit(seat, 0))


@inlined
def _bit(seat: int, rank: int) -> int:
    return 1 << (16 * (seat & 3) + rank)


@inlined
def _has_none_left(game: Game, cards_given: int) -> bool:
    return bool(game.hand_over_all or cards_given == 0 or game.book_size == 2)


@inlined
def _seen_holding(game: Game, seat: int, rank: int, cards: int) -> None:
    game.known[seat][rank] = cards
    game.lacks[seat][rank] = False
    game.known_asks[seat >> 2] |= _bit(seat, rank)
    game.lacked_asks[seat >> 2] &= ~_bit(seat, rank)


@inlined
def _seen_losing(game: Game, seat: int, rank: int, cards: int) -> None:
    left = max(game.known[seat][rank] - cards, 0)
    game.known[seat][rank] = left
    game.known_asks[seat >> 2] &= ~(_bit(seat, rank) * (left == 0))


@inlined
def _count(game: Game, kind: int, seat: int, target: int, rank: int, cards: int) -> None:
    """Bring `hidden` and `could_be` up to date with one event, before `learn` has seen it."""
    if kind == ASK:
        _reveal(game, seat, game.could_be[seat][rank], game.must_hold - game.known[seat][rank])
        if cards:
            _reveal(game, target, game.could_be[target][rank], cards - game.known[target][rank])
        if _has_none_left(game, cards):
            game.could_be[target][rank] = 0
    elif kind == BOOK:
        _reveal(game, seat, 1, int(game.just_drew))
        _reveal(game, seat, game.could_be[seat][rank], cards - game.known[seat][rank] - game.just_drew)
    elif kind != LUCKY:
        game.hidden[seat] += cards
        take_above(game.could_be[seat], 0, -cards)
        if kind == DRAW and game.lucky_draw:  # had the card been the rank asked for, it would have been shown
            game.could_be[seat][rank] -= game.could_be[seat][rank] == 1
    game.just_drew = kind == DRAW


@inlined
def _reveal(game: Game, seat: int, newest: int, cards: int) -> None:
    """Some of a seat's `newest` hidden cards are shown. Taking them to be the oldest of those assumes the least."""
    cards = max(cards, 0)
    game.hidden[seat] -= cards
    take_above(game.could_be[seat], newest - cards, cards)
