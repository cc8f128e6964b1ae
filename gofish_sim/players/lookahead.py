"""Looking ahead: guess the hidden cards, and play the game out on the guess. Both use the caller's view alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gofish_sim.game.cards import shuffle
from gofish_sim.game.loop import Ask, is_legal, play, winners
from gofish_sim.game.state import COUNTS, KNOWLEDGE, PLAYING, Game, scratch_copy
from gofish_sim.game.streams import Rng, derive, restart
from gofish_sim.game.view import View, game_of, view_of
from gofish_sim.native.bits import count, has
from gofish_sim.native.jit import inlined, outlined
from gofish_sim.players.helpers import needs, unseen

Hands = NDArray[np.int64]
Policy = Callable[[View, Any, Rng], Ask]
# The rows of a layout: whose place it is, how many of their cards are newer, and its card.
_SEAT, _AGE, _RANK = range(3)


@needs(KNOWLEDGE | COUNTS)
@outlined
def sample_hands(view: View, rng: Rng) -> Hands:
    """A guess at `hands[seat, rank]` that agrees with what has been seen. The cards left over are the pond.

    The unseen cards are laid out over the hidden places and the pond, then swapped at random: first until none is where
    it cannot be, and then on among such layouts, which evens out their chances.
    """
    game = game_of(view)
    hands, layout = _first_layout(view, rng)
    hidden, places = layout.shape[1] - game.pond_size, layout.shape[1]
    faults, swaps = _faults(game, hands, layout, hidden), 3 * hidden
    while faults or swaps > 0:
        a, b = rng.integers(hidden), rng.integers(places)
        change = _swap(game, hands, layout, a, b)
        if change > 0 and (faults == 0 or rng.random() > 0.02):  # now and then a step back, to get out of a dead end
            change += _swap(game, hands, layout, a, b)
        swaps -= faults == 0
        faults += change
    return hands[: game.players]


@inlined
def _first_layout(view: View, rng: Rng) -> tuple[Hands, NDArray[np.int64]]:
    """Fill the oldest places first, since the fewest ranks fit them. The pond counts as one more seat."""
    game = game_of(view)
    hands, layout = np.zeros((game.players + 1, game.ranks), np.int64), np.empty((3, game.deck_size), np.int64)
    places = cards = 0
    for rank in range(game.ranks):
        for seat in range(game.players):
            hands[seat, rank] = game.hands[seat][rank] if seat == game.asker else game.known[seat][rank]
        for _ in range(unseen(view, rank)):
            layout[_RANK, cards] = rank
            cards += 1
    for seat in range(game.players + 1):
        size = game.pond_size if seat == game.players else 0 if seat == game.asker else game.hidden[seat]
        for age in range(size - 1, -1, -1):
            layout[_SEAT, places], layout[_AGE, places] = seat, age
            for _ in range(8):
                other = rng.integers(places, cards)
                if not _misplaced(game, layout, places, layout[_RANK, other]):
                    break
            layout[_RANK, places], layout[_RANK, other] = layout[_RANK, other], layout[_RANK, places]
            hands[seat, layout[_RANK, places]] += 1
            places += 1
    return hands, layout[:, :places]


@inlined
def _misplaced(game: Game, layout: NDArray[np.int64], place: int, rank: int) -> int:
    seat = layout[_SEAT, place]
    return int(seat < game.players and layout[_AGE, place] >= game.could_be[seat][rank])


@inlined
def _faults(game: Game, hands: Hands, layout: NDArray[np.int64], hidden: int) -> int:
    """Cards in places that were ruled out for them, and cards that would have been laid down as a book."""
    faults = 0
    for place in range(hidden):
        faults += _misplaced(game, layout, place, layout[_RANK, place])
    for seat in range(game.players):
        for rank in range(game.ranks):
            faults += max(hands[seat, rank] - game.book_size + 1, 0)
    return faults


@inlined
def _swap(game: Game, hands: Hands, layout: NDArray[np.int64], a: int, b: int) -> int:
    """Swap the cards in two places, and return the change in faults."""
    card_a, card_b = layout[_RANK, a], layout[_RANK, b]
    return _replace(game, hands, layout, a, card_b) + _replace(game, hands, layout, b, card_a)


@inlined
def _replace(game: Game, hands: Hands, layout: NDArray[np.int64], place: int, new: int) -> int:
    seat, old = layout[_SEAT, place], layout[_RANK, place]
    books = -int(hands[seat, old] >= game.book_size)
    hands[seat, old] -= 1
    hands[seat, new] += 1
    books += hands[seat, new] >= game.book_size
    layout[_RANK, place] = new
    misplaced = _misplaced(game, layout, place, new) - _misplaced(game, layout, place, old)
    return int(misplaced + books * (seat < game.players))


@inlined
def rollout(view: View, hands: Hands, ask: Ask, policy: Policy, mind: Any, luck: int) -> tuple[float, int]:
    """Play out the game as if these were the hands: this ask, then `policy(view, mind, rng)` for every seat.

    Return our win share and our lead in books over the best other seat. The integer `luck` fixes the pond's order and
    the seats' random streams, so give the same one to asks that are being compared.
    """
    game = _imagined(game_of(view), hands, luck)
    me, asks = game.asker, game.asks
    if not is_legal(game, ask[0], ask[1]):
        raise ValueError("rollout was given an illegal ask")
    play(game, _imagined_choice, (asks, ask, policy, mind))
    if game.ending == PLAYING:
        raise ValueError("a rollout's policy asked illegally")
    best_other = 0
    for seat in range(game.players):
        best_other = max(best_other, game.books[seat] * (seat != me))
    won = winners(game)
    return has(won, me) / count(won), game.books[me] - best_other


@inlined
def _imagined_choice(game: Game, plan: tuple[int, Ask, Policy, Any]) -> Ask:
    first, ask, policy, mind = plan
    target, rank = ask if game.asks == first else policy(view_of(game), mind, game.rngs[game.asker])
    return int(target), int(rank)


@outlined
def _imagined(seen: Game, hands: Hands, luck: int) -> Game:
    if hands.shape != (seen.players, seen.ranks):
        raise ValueError("rollout needs hands[seat, rank] for every seat and rank")
    game = scratch_copy(seen, 2)  # the first scratch game may hold a view from `recall`
    for seat in range(game.players):
        _give_hand(game, seat, hands)
        restart(game.rngs[seat], derive(luck, 1 + seat))
    pond = 0
    for rank in range(game.ranks):
        left = game.copies - game.booked[rank]
        for seat in range(game.players):
            left -= hands[seat, rank]
        if left < 0 or pond + left > game.pond_size:
            raise ValueError("rollout was given more cards of a rank than there are")
        for _ in range(left):
            game.unshuffled[pond] = rank
            pond += 1
    shuffle(game, pond, derive(luck, 0))
    return game


@inlined
def _give_hand(game: Game, seat: int, hands: Hands) -> None:
    game.held[seat] = size = 0
    for rank in range(game.ranks):
        cards = hands[seat, rank]
        if not game.known[seat][rank] <= cards < game.book_size:
            raise ValueError("rollout was given a hand that holds a book, or less than it is known to")
        if game.tracks & COUNTS and cards - game.known[seat][rank] > game.could_be[seat][rank]:
            raise ValueError("rollout was given a hand that holds cards it is known to lack")
        game.hands[seat][rank] = cards
        game.held[seat] |= (cards > 0) << rank
        size += cards
    if size != game.hand_sizes[seat]:
        raise ValueError("rollout was given a hand of the wrong size")
