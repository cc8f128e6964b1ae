"""`train`: learn a player, and write it as a strategy file."""
