"""Give one model the same real work twice: alone in one pass, and through Burnish with its defaults.

Each job is a git repository NAME, with a file NAME.json beside it:

    {"paths": ["src"], "shown": ["src/a.py"], "test": "pytest -q", "linters": ["ruff check"], "comments": "review.md"}

All but `paths` are optional. Alone, the model gets the `shown` files (by default the `paths`) whole, with the output of
the checks and the comments, and every edit that it gives is made. Tests and linters are counted without Burnish. Each
arm's diff and answers are saved, for the unasked changes and the points to be labelled.
"""

import argparse
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
from replay.tools import run_linter, run_tests, shell

from burnish.text.draft import Draft, File
from burnish.text.patch import unified_diff
from burnish.workspace.files.reading import read_file

from common import CACHE

ORDERS = """Do the work that is set out below, and change nothing else. Reply with edits in this form, where the text to
find stands once in its file. Then say what you left undone, and why.

<edit path="PATH"><find>the text as it is</find><replace>the text as it should be</replace></edit>"""
EDIT = re.compile(r'<edit path="(.*?)">\s*<find>\n?(.*?)\n?</find>\s*<replace>\n?(.*?)\n?</replace>\s*</edit>', re.S)
LONGEST_OUTPUT = 12_000


def checks_of(job):
    return [*job.get("linters", ()), *filter(None, [job.get("test")])]


def comments_in(path):
    if path.suffix != ".docx":
        return path.read_text()
    file = read_file(path, flag=None)
    threads = file.package.threads
    return "\n".join(f'- On "{each.span.of(file.text)}": {each.said[0][1]}' for each in threads)


def alone(job, folder, options):
    """Give the tokens, the reply, and the new texts. A Word file is edited as text."""
    texts = {name: read_file(folder / name, flag=None).text for name in job.get("shown", job["paths"])}
    parts = [ORDERS, *(f"File {name}:\n{text}" for name, text in texts.items())]
    for check in checks_of(job):
        status, output = shell(check, folder, 300, subprocess.STDOUT)
        parts.append(f"This must pass: {check}\n{output[-LONGEST_OUTPUT:] if status else 'It does now.'}")
    if "comments" in job:
        parts.append(f"Work through this review:\n{comments_in(folder / job['comments'])}")
    body = {"model": options.model.partition(":")[2], "messages": [{"role": "user", "content": "\n\n".join(parts)}]}
    reply = httpx2.post(f"{options.base_url}/chat/completions", json=body, timeout=None).json()
    said = reply["choices"][0]["message"]["content"]
    for name, old, new in EDIT.findall(said):
        texts[name] = texts[name].replace(old, new, 1)
        if not name.endswith(".docx"):
            (folder / name).write_text(texts[name])
    return reply["usage"]["total_tokens"], said, texts


def through_burnish(job, folder, options):
    flags = [word for check in checks_of(job) for word in ("--check", check)]
    flags += ["--comments", job["comments"]] if "comments" in job else []
    command = ["burnish", "refine", *job["paths"], *flags, "--model", options.model, "--base-url", options.base_url]
    account = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    result = json.loads(subprocess.run(["burnish", "show", "--json"], cwd=folder, capture_output=True).stdout)
    texts = {name: read_file(folder / name, flag=None).text for name in result["changed"]}
    return result["usage"]["input_tokens"] + result["usage"]["output_tokens"], account, texts


def measured(job, folder):
    """The number of lint findings, the tests that pass, and those that fail."""
    findings = sum(run_linter(linter, folder).total() for linter in job.get("linters", ()))
    tests = run_tests(job["test"], folder) if "test" in job else None
    return findings, *((tests.passed, tests.failed) if tests else (set(), set()))


def run(path, options):
    job, source, folder = json.loads(path.read_text()), path.with_suffix(""), options.cache / options.arm / path.stem
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(source, folder, symlinks=True)
    findings, passed, failed = measured(job, folder)
    tokens, said, texts = (alone if options.arm == "alone" else through_burnish)(job, folder, options)
    left, passing, _ = measured(job, folder)
    old = Draft({name: File(read_file(source / name, flag=None).text) for name in texts if (source / name).exists()})
    diff = unified_diff(old, Draft({name: File(text) for name, text in texts.items()}))
    folder.with_suffix(".txt").write_text(f"{diff}\n\n{said}")
    done = f"lint from {findings} to {left}, {len(failed & passing)} of {len(failed)} failing tests mended"
    print(f"{path.stem}: {done}, {len(passed - passing)} broken, {tokens:,} tokens", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("arm", choices=("alone", "burnish"))
    parser.add_argument("jobs", nargs="+", type=lambda path: Path(path).resolve(), metavar="NAME.json")
    parser.add_argument("--model", required=True, metavar="openai:NAME")
    parser.add_argument("--base-url", required=True, metavar="URL")
    parser.add_argument("--cache", type=lambda path: Path(path).resolve(), default=CACHE / "with-and-without")
    options = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda path: run(path, options), options.jobs))


if __name__ == "__main__":
    main()
