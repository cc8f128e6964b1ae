"""`explain`: why a strategy loses, in points of win rate."""
