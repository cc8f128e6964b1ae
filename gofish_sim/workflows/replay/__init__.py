"""`replay`: one stored game, told again."""
