"""The one game loop. Tournaments, plain-Python strategies, rollouts, replays and people all play through it."""

from collections.abc import Callable
from typing import Any

from gofish_sim.game.cards import draw, give_up, lay_book, lay_books, receive
from gofish_sim.game.events import ASK, DEAL, DRAW, LUCKY, REFILL
from gofish_sim.game.knowledge import announce, forget
from gofish_sim.game.rules import MAX_RANKS
from gofish_sim.game.state import EMPTY_HAND, EMPTY_POND, KNOWLEDGE, MEASURES, NO_ASKS, PLAYING, STALLED, Game
from gofish_sim.native.bits import count, either, has
from gofish_sim.native.jit import aside, inlined, outlined
from gofish_sim.native.structs import clear

Ask = tuple[int, int]


@outlined
def deal(game: Game) -> None:
    """Start a game from its deck, and play up to the first ask."""
    _clear_table(game)
    any_book = False
    for _ in range(game.hand_size):
        for seat in range(game.players):
            any_book |= receive(game, seat, draw(game), 1)
    for seat in range(game.players):
        announce(game, DEAL, seat, -1, -1, game.hand_size)
    if any_book:
        for seat in range(game.players):
            lay_books(game, seat)
        if game.refill_at_once:
            for seat in range(game.players):
                _refill(game, seat)
    _end_or_find_asker(game)


@inlined
def play(game: Game, choose: Callable[[Game, Any], Ask], table: Any) -> Ask:
    """Play on until the game ends, or `choose` gives something that is not a legal ask. Return the last choice."""
    target = rank = -1
    while game.ending == PLAYING:
        target, rank = choose(game, table)
        if not is_legal(game, target, rank):
            break
        _ask(game, target, rank)
        _end_or_find_asker(game)
    return target, rank


@inlined
def askable_seats(game: Game) -> int:
    return int(game.holders & ~(1 << game.asker))


@inlined
def askable_ranks(game: Game) -> int:
    return int(game.held[game.asker] if game.must_hold else game.in_play)


@inlined
def is_legal(game: Game, target: int, rank: int) -> bool:
    return 0 <= target | rank < MAX_RANKS and has(askable_seats(game), target) and has(askable_ranks(game), rank)


@inlined
def winners(game: Game) -> int:
    """The set of seats that win the game as it stands."""
    if game.first_out_wins and game.holders != game.everyone:
        return int(game.everyone & ~game.holders)
    leaders = 0
    for seat in range(game.players):
        leaders |= (game.books[seat] == game.most_books) << seat
    return leaders


@inlined
def _ask(game: Game, target: int, rank: int) -> None:
    asker = game.asker
    _count_ask(game)
    held = game.hands[target][rank]
    if held:
        _hand_over(game, asker, target, rank, held if game.hand_over_all else 1)
        game.again = game.hit_continues
    else:
        game.again = _go_fish(game, asker, target, rank)
    game.asker = either(game.again, asker, target if game.asked_goes_next else _left_of(game, asker))
    if game.holders != game.everyone and game.refill_at_once:
        _refill_both(game, asker, target)


@inlined
def _refill_both(game: Game, asker: int, target: int) -> None:
    """Numba prepares a function's calls as it starts, so in `_ask` these would cost every ask something."""
    aside()
    _refill(game, asker)
    _refill(game, target)


@inlined
def _hand_over(game: Game, asker: int, target: int, rank: int, cards: int) -> None:
    announce(game, ASK, asker, target, rank, cards)
    give_up(game, target, rank, cards)
    if receive(game, asker, rank, cards):
        lay_book(game, asker, rank)


@inlined
def _go_fish(game: Game, asker: int, target: int, rank: int) -> bool:
    """Draw after a miss, and say whether the draw was lucky."""
    announce(game, ASK, asker, target, rank, 0)
    if game.pond_size == 0:
        return False
    card = draw(game)
    lucky: bool = game.lucky_draw & (card == rank)
    announce(game, LUCKY if lucky else DRAW, asker, -1, rank, 1)
    if receive(game, asker, card, 1):
        lay_book(game, asker, card)
    return lucky


@inlined
def _can_refill(game: Game) -> bool:
    return bool(game.refill > 0 and game.pond_size > 0)


@outlined
def _refill(game: Game, seat: int) -> None:
    while game.hand_sizes[seat] == 0 and _can_refill(game):
        cards = min(game.refill, game.pond_size)
        for _ in range(cards):
            receive(game, seat, draw(game), 1)
        announce(game, REFILL, seat, -1, -1, cards)
        lay_books(game, seat)


@inlined
def _end_or_find_asker(game: Game) -> None:
    if game.holders != game.everyone:
        aside()
        _play_on_short_handed(game)
    elif game.ends_on_empty_pond and game.pond_size == 0:
        game.ending = EMPTY_POND
    elif game.asks == game.max_asks:
        aside()
        game.ending = STALLED


@outlined
def _play_on_short_handed(game: Game) -> None:
    """With a hand empty: end the game, or pass the turn to the left until somebody can ask."""
    while game.ending == PLAYING:
        if game.ends_on_empty_hand:
            game.ending = EMPTY_HAND
        elif count(game.holders) < 2 and not _can_refill(game):
            game.ending = NO_ASKS
        elif game.asks == game.max_asks:
            game.ending = STALLED
        else:
            _refill(game, game.asker)
            if has(game.holders, game.asker) and askable_seats(game):
                return
            game.asker, game.again = _left_of(game, game.asker), False


@inlined
def _left_of(game: Game, seat: int) -> int:
    return seat + 1 if seat + 1 < game.players else 0


@inlined
def _count_ask(game: Game) -> None:
    game.asks += 1
    game.turns += not game.again
    if game.tracks & MEASURES:
        aside()
        game.choices += count(askable_seats(game)) * count(askable_ranks(game))


@inlined
def _clear_table(game: Game) -> None:
    game.asker = game.asks = game.turns = game.choices = game.holders = game.most_books = game.event_count = 0
    game.ending, game.again = PLAYING, False
    game.pond_size, game.in_play = game.deck_size, (1 << game.ranks) - 1
    clear(game.booked)
    for seat in range(game.players):
        clear(game.hands[seat])
        game.held[seat] = game.hand_sizes[seat] = game.books[seat] = game.deficits[seat] = 0
    if game.tracks & KNOWLEDGE:
        forget(game)
