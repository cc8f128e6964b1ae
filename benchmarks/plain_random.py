from gofish_sim import Mind, Rng, View, legal_asks, strategy


@strategy(compiled=False)
def plain_random(view: View, mind: Mind, rng: Rng) -> tuple[int, int]:
    """`random`, as ordinary Python."""
    return rng.choice(legal_asks(view))
