"""Find the lines that the failing Python tests ran, and that the others did not.

`suspects.py` runs a check once more with `probe/` inside it, and ranks the lines that the probe recorded.
"""
