"""One run: its configuration, the parts that it is made of, and its record."""
