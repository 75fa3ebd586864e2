"""Drive the pure core with plain functions: no files, no clock, no mocks."""

import re
from dataclasses import replace

from burnish.checks.classify import defects_of
from burnish.core.decision import Rules
from burnish.core.findings.finding import Finding, Report
from burnish.core.findings.gradient import Cost, Measurement
from burnish.core.judge.ratchet.decide import ratchet
from burnish.text.draft import Draft, File

TYPOS = {"teh": "the", "wich": "which", "recieve": "receive"}


def spelling(text):
    return [
        Finding(f"{word} ==> {TYPOS[word]}", line=number)
        for number, line in enumerate(re.split(r"\r\n|\n|\r", text), 1)
        for word in re.findall(r"\w+", line)
        if word in TYPOS
    ]


def flagging(word, message="this will not do"):
    """A check that faults each line which holds `word`, and says no more than that."""

    def check(text):
        return [Finding(message, line=number) for number, line in enumerate(text.split("\n"), 1) if word in line]

    return check


def draft_of(text, path="a.md"):
    return Draft({path: File(text)})


def measure(draft, checks):
    """Each check is a function of one file's text."""
    reports, findings = {}, []
    for index, check in enumerate(checks):
        name = f"check{index}"
        each = {path: check(file.saved_text) for path, file in draft.files.items()}
        each = {path: report if isinstance(report, Report) else Report(report) for path, report in each.items()}
        own = [replace(f, check=name, path=path) for path, report in each.items() for f in report.findings]
        reports[name] = replace(next(iter(each.values()), Report()), findings=own)
        findings += own
    return Measurement(draft, reports, tuple(defects_of(findings, draft)))


def decide(old, new, *checks, path="a.md", slow=False, **rules):
    """The ratchet's decision, and every text that it had measured."""
    costs = {f"check{index}": Cost(100 if slow else 0) for index in range(len(checks))}
    start = replace(measure(draft_of(old, path), checks), costs=costs)
    deciding, measured = ratchet(start, start, draft_of(new, path), Rules(**rules)), []
    try:
        draft = next(deciding).draft
        while True:
            text = draft.saved_texts().get(path, "")
            measured += [text] * (measured[-1:] != [text])
            draft = deciding.send(replace(measure(draft, checks), costs=costs)).draft
    except StopIteration as decided:
        return decided.value, measured


def kept(old, new, *checks, path="a.md", **rules):
    return decide(old, new, *checks, path=path, **rules)[0].best.draft.files[path].saved_text
