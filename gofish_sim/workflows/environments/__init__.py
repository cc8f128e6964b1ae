"""For researchers: PettingZoo and Gymnasium environments, and a run's asks as a table."""
