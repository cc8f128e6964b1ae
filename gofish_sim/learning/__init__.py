"""A small network that chooses asks, and how it is trained. The files that `train` writes import these three names."""

from gofish_sim.learning.policy import NOTES, learned_ask
from gofish_sim.learning.weights import load_weights

__all__ = ["NOTES", "learned_ask", "load_weights"]
