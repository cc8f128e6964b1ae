"""`study`: what rules and parameters do to the game."""
