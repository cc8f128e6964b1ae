from gofish_sim import Mind, Rng, View, legal_asks, strategy, sure_asks


@strategy
def one_if(view: View, mind: Mind, rng: Rng) -> tuple[int, int]:
    """A strategy such as a user might start with."""
    if sure_asks(view) and rng.random() < 0.9:
        return rng.choice(sure_asks(view))
    return rng.choice(legal_asks(view))
