import random

from gofish_sim import legal_asks, strategy


@strategy(compiled=False)
def dice(view, mind, rng):
    return random.choice(legal_asks(view))
