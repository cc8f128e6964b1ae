"""`run`: a tournament."""
