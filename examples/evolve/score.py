"""Give the agent its orders, and print how many it carries out."""

import runpy
from contextlib import suppress

TASKS = {
    "count owl hen rook": "3",
    "count wren": "1",
    "first owl hen rook": "owl",
    "first lark tern": "lark",
    "last owl hen rook": "rook",
    "last swift": "swift",
    "sum 4 15 6": "25",
    "sum 70 2": "72",
    "largest 9 41 12": "41",
    "largest 100 99": "100",
    "longest owl heron hen": "heron",
    "longest jay kite": "kite",
}

act, solved = runpy.run_path("agent.py")["act"], 0
for order, answer in TASKS.items():
    with suppress(Exception):
        solved += str(act(order)) == answer
print(solved)
