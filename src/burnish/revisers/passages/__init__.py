"""Have a model rewrite the passages around findings."""
