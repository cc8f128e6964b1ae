"""Opponents that champion never met in training, each playing as some people do."""

from gofish_sim import Mind, Rng, View, best_ask, chance, strategy


def pile(view: View, mind: Mind, target: int, rank: int) -> float:
    return float(100 * (view.known[target, rank] > 0) + view.hand[rank] - 10 * view.lacks[target, rank])


@strategy
def collector(view: View, mind: Mind, rng: Rng) -> tuple[int, int]:
    """Take what has been seen, and otherwise chase the biggest pile."""
    return best_ask(pile, view, mind, rng)


def quiet_odds(view: View, mind: Mind, target: int, rank: int) -> float:
    return float(chance(view, target, rank) * (2 if view.known[view.me, rank] else 1))


@strategy
def secretive(view: View, mind: Mind, rng: Rng) -> tuple[int, int]:
    """Make the likeliest ask, but count a rank that it has already shown double."""
    return best_ask(quiet_odds, view, mind, rng)
