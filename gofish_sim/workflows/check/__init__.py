"""`new` and `check`: starting a strategy, and trying it before trusting it."""
