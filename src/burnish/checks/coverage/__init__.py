"""Find the lines that the failing Python tests ran, and that the others did not.

`suspects.py` runs a check once more with `probe/` inside it, and `spectrum.py` ranks the lines that it recorded.
"""
