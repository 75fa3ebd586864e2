"""Burnish's own CPU for one stored round with its account, as the findings grow tenfold."""

import argparse
import cProfile
import inspect
import json
import multiprocessing
import os
import pstats
import re
import shlex
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import product
from pathlib import Path
from typing import NamedTuple

from burnish import Finding, refine
from burnish.cli.main import run

from common import scratch
from support.server import Server, editing


class Draft(NamedTuple):
    """Each `unit` matches the pattern `fault` once, and has its number in place of `@`."""

    name: str
    unit: str
    fault: str
    fix: str
    message: str
    head: str = ""
    tail: str = ""


TYPO = "teh", "the", "teh ==> the"
VAGUE = "very dry", "dry", "W1 this is vague"
QUOTED = "very dry", "dry", "W1 'very dry' is vague"
NONE = "== None", "is None", "E711 comparison to None"
RECORD = '"no"', "false", ""
DRAFTS = {
    "typo-lines": Draft("a.md", "Shelf @ holds teh pots.\n", *TYPO),
    "typo-one-line": Draft("a.md", "Shelf @ holds teh pots. ", *TYPO, tail="\n"),
    "typo-one-sentence": Draft("a.md", "shelf @ holds teh pots, ", *TYPO, tail="\n"),
    "typo-comments": Draft("a.py", "x@ = 1  # teh shelf @\n", *TYPO),
    "typo-strings": Draft("a.py", '"teh shelf @", ', *TYPO, head="x = [", tail="]\n"),
    "typo-unparsed": Draft("a.pl", 'print "teh shelf @";\n', *TYPO),
    "vague-lines": Draft("a.md", "Shelf @ holds very dry pots.\n", *VAGUE),
    "vague-one-line": Draft("a.md", "Shelf @ holds very dry pots. ", *VAGUE, tail="\n"),
    "quoted-list": Draft("a.md", "- Shelf @ holds very dry pots.\n", *QUOTED),
    "names-one-line": Draft("a.md", "Shelf @ holds very@ pots. ", r"very\d+", "dry", "W1 '{}' is vague", tail="\n"),
    "quoted-one-line": Draft("a.md", "Shelf @ holds very dry pots. ", *QUOTED, tail="\n"),
    "none-top-level": Draft("a.py", "x@ = y == None  # shelf @\n", *NONE),
    "none-one-function": Draft("a.py", "    x@ = y == None  # shelf @\n", *NONE, head="def f(y):\n"),
    "none-functions": Draft("a.py", "def f@(y):\n    return y == None  # shelf @\n\n\n", *NONE),
    "none-one-line": Draft("a.py", "y == None or shelf == @, ", *NONE, head="x = [", tail="]\n"),
    "dead-lines": Draft(
        "a.py", "    shelf(@)\n", r"    shelf.*\n?", "", "W2 unreachable", head="def f():\n    return\n"
    ),
    "dead-comments": Draft("a.py", "# shelf(@)\n", r"# shelf.*\n?", "", "ERA001 remove this comment", tail="x = 1\n"),
    "record-lines": Draft("a.json", '  "shelf@": "no",\n', *RECORD, head="{\n", tail='  "end": true\n}\n'),
    "record-one-line": Draft("a.json", '"shelf@": "no", ', *RECORD, head="{", tail='"end": true}\n'),
}
PLACES = ("line", "column")
REVISERS = ("function", "agent", "model")
CANDIDATES = ("all", "half", "none", "harm")
MAIN_SHAPES = """
typo-lines line function all
typo-lines line model half
typo-one-line column agent harm
typo-one-sentence line function none
typo-comments column function half
typo-strings line agent all
typo-unparsed column function all
vague-lines column model none
vague-one-line line function harm
quoted-list line agent half
quoted-one-line column model all
names-one-line column function half
none-top-level line function harm
none-one-function column agent half
none-functions line model all
none-one-line column function none
dead-lines line function all
dead-comments line function all
record-lines line model half
record-one-line line function harm
"""
SCHEMA = {"additionalProperties": {"type": "boolean"}}
HARM = "BROKEN"


class Shape(NamedTuple):
    """A function revises through the library. An agent or a model does so through the command."""

    draft: str
    place: str
    reviser: str
    candidate: str


def flagged(text, draft):
    """The line, column, text and message of each fault."""
    for number, line in enumerate(text.split("\n"), 1):
        for found in re.finditer(f"{draft.fault}|{HARM}", line):
            yield (
                number,
                found.start() + 1,
                found[0],
                "F1 broken" if found[0] == HARM else draft.message.format(found[0]),
            )


def revised(text, draft, candidate):
    if candidate == "none":
        return re.sub("(?i)shelf", r"\g<0>s", text)
    if candidate == "half":
        turns = iter(range(len(text)))
        return re.sub(draft.fault, lambda found: found[0] if next(turns) % 2 else draft.fix, text)
    if candidate == "harm":
        text = re.sub(r"(?i)shelf\W*7\b", rf"{HARM} + \g<0>", text)
    return re.sub(draft.fault, draft.fix, text)


def write_programs(shape):
    """Write the check and the agent as programs, whose own time is not counted."""
    draft = DRAFTS[shape.draft]
    start = f"import re, pathlib, types\nHARM = {HARM!r}\ndraft = types.SimpleNamespace(**{draft._asdict()})\n"
    start += "path = pathlib.Path(draft.name)\n"
    place = "{line}:{column}" if shape.place == "column" else "{line}"
    check = f"found = [f'{{path}}:{place}: {{said}}' for line, column, _, said in flagged(path.read_text(), draft)]\n"
    check += "print(*found, sep='\\n')\nraise SystemExit(bool(found))\n"
    agent = f"path.write_text(revised(path.read_text(), draft, {shape.candidate!r}))\n"
    Path("check.py").write_text(start + inspect.getsource(flagged) + check)
    Path("agent.py").write_text(start + inspect.getsource(revised) + agent)
    Path("schema.json").write_text(json.dumps(SCHEMA))


def through_library(shape):
    draft = DRAFTS[shape.draft]

    def check(text):
        found = flagged(text, draft)
        if shape.place == "line":
            return [Finding(said, line=line) for line, *_, said in found]
        return [Finding(said, line=line, column=column, quote=quote) for line, column, quote, said in found]

    def reviser(request):
        return revised(request.text, draft, shape.candidate)

    checks = {"checks": [check]} if draft.message else {"schema": SCHEMA}
    result = refine(paths=draft.name, reviser=reviser, rounds=1, store=True, **checks)
    result.apply()
    print(result.diff())


def through_command(shape, url):
    draft, python = DRAFTS[shape.draft], f"{shlex.quote(sys.executable)} -S"
    flags = ["--check", f"{python} check.py"] if draft.message else ["--schema", "schema.json"]
    if shape.reviser == "agent":
        flags += ["--agent", f"{python} agent.py"]
    else:
        flags += ["--model", "openai:scripted", "--base-url", url, "--json"]
    assert run(["refine", draft.name, "--rounds", "1", *flags]) in (0, 1)
    assert run(["show"]) == run(["show", "--json"]) == run(["show", "--dropped"]) == 0


def one_round(shape, findings, url):
    """The seconds of CPU that it took."""
    draft = DRAFTS[shape.draft]
    with scratch(), Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        units = "".join(draft.unit.replace("@", str(number)) for number in range(findings))
        Path(draft.name).write_text(draft.head + units + draft.tail)
        write_programs(shape)
        began = time.process_time()
        if shape.reviser == "function":
            through_library(shape)
        else:
            through_command(shape, url)
        return time.process_time() - began


def in_a_child(shape, findings, profile):
    """Run it in a process of its own, which holds no cache of another round and is not charged for the server."""
    seconds = multiprocessing.Value("d", float("nan"))

    def work():
        one_round(shape, 2, server.url)  # a child's first round also pays for copying its parent's memory
        if not profile:
            seconds.value = one_round(shape, findings, server.url)
            return
        with cProfile.Profile() as profiler:
            seconds.value = one_round(shape, findings, server.url)
        pstats.Stats(profiler).sort_stats("cumulative").print_stats(80)

    with Server(editing(lambda text: revised(text, DRAFTS[shape.draft], shape.candidate))) as server:
        child = multiprocessing.get_context("fork").Process(target=work)
        child.start()
        child.join()
    return seconds.value


def load_modules():
    with Server() as server:
        for draft, reviser in product(("typo-lines", "none-functions", "record-lines"), REVISERS):
            one_round(Shape(draft, "line", reviser, "all"), 2, server.url)


def shapes(*, every):
    if every:
        return [Shape(*parts) for parts in product(DRAFTS, PLACES, REVISERS, CANDIDATES)]
    return [Shape(*line.split()) for line in MAIN_SHAPES.strip().splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run every shape that has all these words, such as: typo-lines agent")
    parser.add_argument("--findings", type=int, default=200, help="the smaller number of findings")
    parser.add_argument("--profile", action="store_true", help="profile the larger round")
    options = parser.parse_args()
    load_modules()
    few, many = options.findings, 10 * options.findings
    print(f"{'draft':<19}{'place':<8}{'reviser':<10}{'candidate':<10}{few:>8,}{many:>10,}  ratio")
    for shape in shapes(every=bool(options.words)):
        if set(options.words) <= set(shape):
            less, more = in_a_child(shape, few, profile=False), in_a_child(shape, many, options.profile)
            names = "{:<19}{:<8}{:<10}{:<10}".format(*shape)
            print(f"{names}{less:6.2f} s{more:8.2f} s{more / less:7.1f}", flush=True)


if __name__ == "__main__":
    main()
