"""Count what model calls cost, and hold the caps on tokens, cost and time."""
