"""The ways of asking that only a small model needs."""
