"""Read a model's reply, and fit what it wrote back into the draft."""
