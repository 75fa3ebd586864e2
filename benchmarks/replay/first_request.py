"""Whether the first request to a model shows every place in the source that a bug fix's author changed.

A place is a run of changed lines, and is shown if the request holds all of them. An insertion is shown if the request
holds the nearest line of code before it or after it. Changelogs and other documents do not count.
"""

import json
import re
import subprocess
import sys
from difflib import SequenceMatcher
from pathlib import Path

from checkout import checkout, files_at, git, write

from burnish.prompts.tags import unescape
from burnish.text.file_types import is_prose

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.server import Server

_PASSAGE = re.compile(r'^From ([^\s,:]+)[^\n]*:\n<passage id="\d+">\n(.*?)\n</passage>', re.S | re.M)


def measure(case, burnish):
    before = files_at(case.repository, f"{case.commit}^", case.editable)
    after = files_at(case.repository, case.commit, case.editable)
    with checkout(case.repository, case.commit, case.links) as root, Server("") as server:
        write(root, before)
        git(root, "init")
        model = ["--model", "openai:scripted", "--base-url", server.url]
        command = [burnish, "refine", ".", "--check", case.test, "--rounds", "1", "--json", *model]
        subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True)
    request = "\n".join(server.calls[0].messages) if server.calls else ""
    missed = []
    for path in case.editable:
        if before[path] and after[path] and not is_prose(path, ""):
            old, new = (files[path].decode(errors="replace").replace("\r\n", "\n") for files in (before, after))
            shown = _shown_lines(old, [unescape(text) for name, text in _PASSAGE.findall(request) if name == path])
            missed += [f"{path}:{line + 1}" for line in _missed(old.split("\n"), new.split("\n"), shown)]
    return {"name": case.name, "characters": len(request), "missed": missed, "request": request}


def _shown_lines(text, passages):
    shown = set()
    for passage in passages:
        if (at := text.find(passage)) >= 0:
            first = text.count("\n", 0, at)
            shown.update(range(first, first + passage.count("\n") + 1))
    return shown


def _missed(old, new, shown):
    code = [number for number, line in enumerate(old) if line.strip()]
    for kind, start, end, _, _ in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        changed = {number for number in code if start <= number < end}
        beside = [number for number in code if number < start][-1:] + [number for number in code if number >= end][:1]
        if kind != "equal" and not (changed <= shown if changed else shown.intersection(beside)):
            yield start


def run(cases, burnish, folder):
    """Print each case and the totals. Results are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    results = []
    for case in cases:
        path = folder / f"{case.name}.json"
        if not path.exists():
            path.write_text(json.dumps(measure(case, burnish)))
        results.append(result := json.loads(path.read_text()))
        print(f"{case.name:32} {result['characters']:7,} {' '.join(result['missed'])}", flush=True)
    whole = sum(not result["missed"] for result in results)
    mean = sum(result["characters"] for result in results) / len(results)
    print(f"every place shown: {whole} of {len(results)}; characters on average: {mean:,.0f}")
