from gofish_sim import Mind, Rng, View, legal_asks, strategy


@strategy
def random(view: View, mind: Mind, rng: Rng) -> tuple[int, int]:
    """Make any legal ask, each as likely as any other."""
    return rng.choice(legal_asks(view))
