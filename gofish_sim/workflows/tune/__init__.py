"""`tune`: the parameters that win most."""
