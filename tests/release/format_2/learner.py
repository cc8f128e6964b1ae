# Written by: gofish-sim train learner.py --against memory --rules world-of-card-games --players 2 --games 300 --seed 0
# Keep the weights beside this file.
from pathlib import Path

from gofish_sim import strategy
from gofish_sim.learning import NOTES, learned_ask, load_weights

WEIGHTS = load_weights(Path(__file__).with_name("learner.npy"), checksum="eb8f266f0f34")


@strategy(compiled=True, notes=NOTES)
def learner(view, mind, rng):
    """A network that was trained for 300 games at a table of 2."""
    return learned_ask(view, mind.notes, rng, WEIGHTS)
