"""Playing many games: who meets whom, the workers, the totals and the store."""
