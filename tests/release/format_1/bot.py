from taste import liking

from gofish_sim import best_ask, strategy


@strategy(greed=2.0)
def hoarder(view, mind, rng):
    return best_ask(liking, view, mind, rng)
