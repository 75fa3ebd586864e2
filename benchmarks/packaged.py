"""Word files and notebooks that others made: unchanged with no findings, and with one, changed only in that place.

Each file goes through `refine` twice. The one finding is a word, chosen by a seeded draw, and a function revises it.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter
from pathlib import Path

import nbformat

import burnish

from common import scratch
from support import word

NEW = "zqxword"
NOT_WORDS = r"<!-- cell.*|`{3,}.*|\[(?:figure|equation|symbol|header|footer|text box)\]"


def words_in(text):
    visible = re.sub(NOT_WORDS, lambda found: " " * len(found[0]), text)
    return list(re.finditer(r"(?<![\w'’])[^\W\d_]{3,20}(?![\w'’])", visible))


def refined(path, target):
    """Refine with a finding on the target word, or with none. Give the result and the file's bytes."""

    def check(text):
        if target is None or NEW in text:
            return []
        before = text[: target.start()]
        place = {"line": before.count("\n") + 1, "column": len(before.rpartition("\n")[2]) + 1}
        return [burnish.Finding("Use another word.", quote=target[0], replacements=(NEW,), **place)]

    def reviser(brief):
        return brief.text[: target.start()] + NEW + brief.text[target.end() :]

    with scratch():
        Path(path.name).write_bytes(path.read_bytes())
        result = burnish.refine(paths=[path.name], checks=[check], reviser=reviser, rounds=1, allow=["facts"])
        result.apply()
        return result, Path(path.name).read_bytes()


def word_fault(old, new, text):
    if word.text_of(word.settled(new, accept=True)) != text:
        return "accepting does not give the refined text"
    if word.content(word.settled(new, accept=False)) != word.content(old):
        return "rejecting does not give the original"
    in_margin = re.search(rf"\[(?:head|foot)er\].*{NEW}", text)
    if word.comments(new) != ([] if in_margin else ["Use another word."]):
        return "the comment does not name the finding"
    before, after = word.parts(old), word.parts(new)
    allowed = r"word/(?:document|footnotes|endnotes|comments|header|footer)\d*\.xml"
    allowed += r"|word/_rels/document.*|\[Content_Types].xml"
    changed = [name for name in before if before[name] != after.get(name) and not re.fullmatch(allowed, name)]
    return f"{changed[0]} changed" if changed else None


def notebook_fault(old, new, flagged):
    spellings = [json.dumps(flagged, ensure_ascii=escaped)[1:-1].encode() for escaped in (False, True)]
    if old not in [new.replace(NEW.encode(), spelling) for spelling in spellings]:
        return "other bytes changed"
    if nbformat.validator.isvalid(json.loads(old)) and not nbformat.validator.isvalid(json.loads(new)):
        return "it is no longer valid"
    return None


def measure(path, edited):
    """Give what became of the file, and the reason. A Word file that was edited is added to `edited`."""
    old = path.read_bytes()
    try:
        result, same = refined(path, None)
    except burnish.BurnishError as error:
        return "not read", str(error)
    if same != old:
        return "FAILED", "it changed with no findings"
    words = words_in(result.text)
    if not words:
        return "unchanged, and no word to flag", None
    target = random.Random(path.name).choice(words)
    result, new = refined(path, target)
    if not result.changed:
        reason = "; ".join(edit.reason for edit in result.edits) or result.reason
        return ("unchanged, and the edit refused" if new == old else "FAILED"), reason
    if path.suffix == ".docx":
        fault = word_fault(old, new, result.text)
        edited[path] = new
    else:
        fault = notebook_fault(old, new, target[0])
    return ("FAILED" if fault else "unchanged, and only that place changed"), fault


def in_libreoffice(edited):
    """Compare what it makes of the edited file with what it makes of the original, which may have changes too."""
    files = [data for path, new in edited.items() for data in (path.read_bytes(), new)]
    with tempfile.TemporaryDirectory() as folder:
        results = word.settled_in_libreoffice(files, Path(folder))
    for path, old, new in zip(edited, results[::2], results[1::2], strict=True):
        if None in old:
            yield path, "it cannot open the original"
        elif None in new:
            yield path, "FAILED to open"
        else:
            accepted, rejected, was_accepted, was_rejected = map(word.text_of, (*new, *old))
            pattern = re.escape(accepted).replace(NEW, r"\w+")
            holds = rejected == was_rejected and NEW in accepted and re.fullmatch(pattern, was_accepted)
            yield path, "holds" if holds else "FAILED"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--libreoffice", action="store_true", help="also accept and reject the changes there")
    options = parser.parse_args()
    counts, edited = Counter(), {}
    for folder in options.folders:
        for path in sorted(path for path in folder.rglob("*") if path.suffix in (".docx", ".ipynb")):
            outcome, reason = measure(path, edited)
            counts[path.suffix, outcome] += 1
            if reason:
                print(f"{folder.name}/{path.relative_to(folder)}: {outcome}: {reason}")
    for path, outcome in in_libreoffice(edited) if options.libreoffice else ():
        counts["LibreOffice", outcome] += 1
        if outcome != "holds":
            print(f"{path.name} in LibreOffice: {outcome}")
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind:12} {count:4}  {outcome}")


if __name__ == "__main__":
    main()
