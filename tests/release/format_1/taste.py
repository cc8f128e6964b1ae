from gofish_sim import chance


def liking(view, mind, target, rank):
    return chance(view, target, rank) * view.hand[rank] ** mind.greed
