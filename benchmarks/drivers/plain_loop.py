"""The loop that people write by hand: send the whole text with its findings, and take what comes back."""

import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

path = Path(sys.argv[1])
for _ in range(3):
    if not (findings := subprocess.run(["codespell", path], capture_output=True, text=True).stdout):
        break
    asked = f"Fix these, and reply with the whole text.\n{findings}\n{path.read_bytes().decode()}"
    body = json.dumps({"model": "perfect", "messages": [{"role": "user", "content": asked}]}).encode()
    with urllib.request.urlopen(f"{os.environ['OPENAI_API_BASE']}/chat/completions", body) as reply:
        path.write_bytes(json.load(reply)["choices"][0]["message"]["content"].encode())
