"""Go Fish itself: the rules, the one game loop, and what a seated player can see."""
