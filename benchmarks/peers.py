"""Burnish beside aider, GEPA and a plain whole-text loop, each with a scripted perfect model, on real documents.

Each tool is started once for each document. Its CPU time includes that of the spelling checker.
"""

import json
import os
import resource
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from common import SPELL, arguments, corrected, environment_of, misspellings, scratch
from support.server import Server, editing

DRIVERS = Path(__file__).with_name("drivers")
AIDER = (
    "--yes-always --no-git --no-stream --no-analytics --no-check-update --no-show-model-warnings --no-detect-urls "
    "--no-show-release-notes --no-auto-lint --no-suggest-shell-commands --no-pretty --map-tokens 0 --edit-format diff"
)


def arms(name, text, fixes, cache):
    """For each tool: its command, and what the perfect model says to it."""
    right = corrected(text, fixes)
    lines = (pair for pair in zip(text.splitlines(), right.splitlines(), strict=True) if pair[0] != pair[1])
    blocks = "".join(f"{name}\n```\n<<<<<<< SEARCH\n{a}\n=======\n{b}\n>>>>>>> REPLACE\n```\n" for a, b in lines)
    Path("model.json").write_text(json.dumps({"openai/perfect": {"max_input_tokens": 200_000}}))
    aider = f"{environment_of('aider', cache)}/aider {AIDER} --model openai/perfect --model-metadata-file model.json"
    return {
        "Burnish": (
            f'burnish refine {name} --check "{SPELL}" --model openai:perfect --base-url "$OPENAI_API_BASE"',
            editing(lambda passage: corrected(passage, fixes)),
        ),
        "aider": (f'{aider} --message "Fix these: $(codespell {name})" {name} && codespell {name}', blocks),
        "GEPA": (f"{environment_of('gepa', cache)}/python {DRIVERS}/gepa_spelling.py {name}", f"```\n{right}```"),
        "plain loop": (f"{sys.executable} {DRIVERS}/plain_loop.py {name}", right),
    }


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main():
    options = arguments(__doc__, model=True)
    cache, totals = options.cache.resolve(), defaultdict(lambda: defaultdict(float))
    documents = sorted(options.documents.iterdir())
    for number, document in enumerate([documents[0], *documents]):  # the first pass only fills the bytecode caches
        text = document.read_bytes().decode()
        fixes = {word: suggestions[0] for _, word, suggestions in misspellings(document)}
        with scratch():
            for tool, (command, script) in arms(document.name, text, fixes, cache).items():
                (copy := Path(document.name)).write_bytes(text.encode())
                with Server(script) as server:
                    keys = {
                        "OPENAI_API_BASE": server.url,
                        "OPENAI_API_KEY": "none",
                        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
                    }
                    began = processor_seconds()
                    subprocess.run(command, shell=True, env=os.environ | keys, capture_output=True, input=b"")
                    seconds = processor_seconds() - began
                figures = {"characters": server.characters, "calls": len(server.calls), "CPU seconds": seconds}
                figures["clean"] = not misspellings(copy)
                figures["byte-exact"] = copy.read_bytes() == corrected(text, fixes).encode()
                for what, figure in figures.items():
                    totals[tool][what] += figure * bool(number)
    for tool, figures in totals.items():
        print(
            f"{tool}: " + ", ".join(f"{figure:,.{what == 'CPU seconds':d}f} {what}" for what, figure in figures.items())
        )


if __name__ == "__main__":
    main()
