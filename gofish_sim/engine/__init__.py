"""Games in one process: who sits where, playing them, and counting them."""
