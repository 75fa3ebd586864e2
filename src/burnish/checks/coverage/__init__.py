"""Find out which statements a command ran, in the run that gives its verdict.

`tracing.py` asks for coverage and gathers it: from `probe/`, which `python.py` puts inside the user's Python; from the
runners of `runners.py`; and from any report in one of the `formats.py`.
"""
