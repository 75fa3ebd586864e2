"""Add, remove and move a clause in real Word contracts, and have LibreOffice say what came out.

Each edit goes through `refine`, from a function that renumbers nothing. The clause is chosen by a seeded draw. A file
is used if Word numbers at least ten of its lines. LibreOffice accepts all changes, or rejects them, and saves the
text with the numbers that it prints. References are traced in that text alone, without Burnish's reading of them.
"""

import argparse
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import burnish
from burnish.text.packaged.word.parsing import Document

from common import scratch
from support import word

FEWEST_CLAUSES = 10
NUMBER = r"\d+(?:\.\d+)*"


def edits(data, draw):
    """The text with a clause added, removed and moved, each with its subclauses. Empty if there are too few."""
    document = Document(data)
    lines = document.text.split("\n\n")
    roles = {at: found[0] for at, line in enumerate(lines) if (found := document.markers.numbered(line))}
    if len(roles) < FEWEST_CLAUSES:
        return {}

    def depth(at):
        return roles[at].count("#") or len(roles[at]) - len(roles[at].lstrip())

    def end(at):
        return next(after for after in range(at + 1, len(lines) + 1) if after not in roles or depth(after) <= depth(at))

    added, removed = draw.sample(sorted(roles), 2)
    marker = lines[added].removesuffix(document.markers.split(lines[added])[1])
    first = draw.choice([at for at in roles if roles.get(end(at)) == roles[at]])
    second, last = end(first), end(end(first))
    texts = {
        "added": [*lines[:added], f"{marker}Pets. No animal may be kept on the premises.", *lines[added:]],
        "removed": [*lines[:removed], *lines[end(removed) :]],
        "moved": [*lines[:first], *lines[second:last], *lines[first:second], *lines[last:]],
    }
    return {name: "\n\n".join(each) for name, each in texts.items()}


def refined(data, text):
    original = word.text_of(data)
    with scratch():
        Path("a.docx").write_bytes(data)
        checks = [lambda now: ["It needs the change."] if now == original else []]
        result = burnish.refine(
            paths=["a.docx"],
            checks=checks,
            reviser=lambda brief: text,
            rounds=1,
            allow=["deletions", "facts"],
            trim="never",
        )
        result.apply()
        return result, Path("a.docx").read_bytes()


def printed_lines(text):
    return [" ".join(line.split()) for line in text.decode("utf-8-sig").splitlines() if line.strip()]


def misprinted(data, lines):
    """The numbered lines, as Burnish shows them, that LibreOffice does not print so."""
    document, opening = Document(data), {"".join(line.split())[:25] for line in lines}
    numbered = (each for each in document.paragraphs if document.markers.numbered(each.marker))
    shown = (re.split(r"<br>|\[[\^fes]", each.line.lstrip("# "))[0] for each in numbered)
    return [line for line in shown if not any(each.startswith("".join(line.split())[:25]) for each in opening)]


def references(lines):
    """For each paragraph, without its figures: the words of the clauses that its references lead to."""
    clauses = {}
    for line in lines:
        if found := re.match(rf"({NUMBER})\.? (.*)", line):
            clauses.setdefault(found[1], []).append(re.sub(r"[\d.]|\(\w\)", "", found[2]))
    return {
        re.sub(r"^\(?\w+[.)]|[\d.]|\(\w\)", "", line).strip(): [
            clauses.get(number, [])
            for number in re.findall(
                rf"(?:[Ss]ection|[Cc]lause)s? ({NUMBER})(?![\d.]* of the [\w ]*(?:Act|Code))", line
            )
        ]
        for line in lines
    }


def misled(before, after):
    """How many references were traced, and the paragraphs in which one now leads to another clause."""
    old, new = references(before), references(after)
    pairs = [
        (key, was, now) for key in old.keys() & new.keys() for was, now in zip(old[key], new[key], strict=True) if was
    ]
    return len(pairs), [key for key, was, now in pairs if not set(was) & set(now)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    counts, written = Counter(), []
    for path in parser.parse_args().files:
        data = path.read_bytes()
        texts = edits(data, random.Random(path.name))
        counts["contracts"] += bool(texts)
        for name, text in texts.items():
            result, new = refined(data, text)
            if new == data:
                counts["refused"] += 1
                print(f"{path}, {name}: refused: {[edit.reason for edit in result.edits]}")
            else:
                written.append((f"{path}, {name}", data, new, result.text))
    files = list(dict.fromkeys(each for _, data, new, _ in written for each in (data, new)))
    with tempfile.TemporaryDirectory() as folder:
        settled = dict(zip(files, word.settled_in_libreoffice(files, Path(folder), "txt"), strict=True))
    for title, data, new, approved in written:
        (before, original), (accepted, rejected) = (map(printed_lines, settled[each]) for each in (data, new))
        traced, wrong = misled(before, accepted)
        faults = {
            "its text is not the approved one": word.text_of(new) != approved,
            "numbers": misprinted(new, accepted),
            "references": wrong,
            "rejecting": set(rejected) ^ set(original) or rejected != original,
        }
        counts["references traced"] += traced
        counts["WRONG" if any(faults.values()) else "right"] += 1
        for kind, fault in faults.items():
            if fault:
                print(f"{title}: {kind}: {str(fault)[:400]}")
    print(dict(counts))


if __name__ == "__main__":
    main()
