from gofish_sim import legal_asks, strategy, sure_asks

CARE = 0.75


@strategy
def careful(view, mind, rng):
    if sure_asks(view) and rng.random() < CARE:
        return rng.choice(sure_asks(view))
    return rng.choice(legal_asks(view))
