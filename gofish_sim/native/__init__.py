"""What lets one piece of code run both compiled and as plain Python. Nothing here knows the game."""
