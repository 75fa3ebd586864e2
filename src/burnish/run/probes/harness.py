"""Run the probe on standard input, and print how it ended. This runs in the user's own Python, of any version."""

import sys

try:
    exec(sys.stdin.buffer.read())
except SystemExit as ended:
    print("exits with", ended.code if isinstance(ended.code, int) else int(ended.code is not None))
except BaseException as error:
    print("raises", type(error).__name__)
    sys.exit(86)
