from gofish_sim import Mind, Rng, View, best_suit, bounded, legal_asks, open_asks, recall, strategy, sure_asks


@strategy(denials=True, span=bounded(10_000, low=0))
def memory(view: View, mind: Mind, rng: Rng) -> tuple[int, int, int]:
    """Ask for a card known to be there; failing that, for one not known to be missing.

    `denials=false` forgets what was missing, and `span=N` remembers only the last N asks.
    """
    view = recall(view, mind.span)
    asks = sure_asks(view)
    if not asks and mind.denials:
        asks = open_asks(view)
    target, rank = rng.choice(asks if asks else legal_asks(view))
    return target, rank, best_suit(view, target, rank, rng) if asks else -1


memory_tracking = memory
