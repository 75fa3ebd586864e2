"""Search-and-replace edits: read them from a reply, find the one place that each means, and apply them in scope."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from burnish.core.decision import Rejection
from burnish.core.findings.defect import Defect
from burnish.core.history import Request, Revision
from burnish.models.lookups import resolve, undecorated
from burnish.prompts.tags import unescape, without_thoughts
from burnish.revisers.candidate import admit
from burnish.revisers.typography import with_typography
from burnish.text.draft import Draft, File, Span, indent_of, loosely
from burnish.text.formats import is_readable
from burnish.text.line_ends import with_line_feeds
from burnish.text.prose.placeholders import placeholder
from burnish.text.prose.typography import straightened
from burnish.workspace.files.reading import read_tests
from burnish.workspace.files.scope import Scope

_OPENING = re.compile(r"<(edit|create|delete)\s+path\s*=\s*(?:\"([^\"\n]{1,500})\"|'([^'\n]{1,500})')\s*/?>")
_BLOCK = re.compile(r"<(find|replace)>(?:[ \t]*\n)?")


@dataclass(frozen=True)
class Replacement:
    path: str
    find: str | None
    """The text to replace, or None for the whole file."""
    text: str | None
    """The new text, or None to delete the file."""


def read_edits(reply: str) -> list[Replacement]:
    """Read the edits in a reply. One that is not closed is left out: it may have been cut short."""
    reply = without_thoughts(with_line_feeds(reply), "")
    openings = list(_OPENING.finditer(reply))
    edits = []
    for opening, end in zip(openings, [*(each.start() for each in openings[1:]), len(reply)], strict=False):
        kind, path, body = opening[1], opening[2] or opening[3], reply[opening.end() : end]
        if kind == "delete":
            edits.append(Replacement(path, None, None))
        elif kind == "create" and "</create>" in body:
            edits.append(Replacement(path, None, unescape(body.partition("</create>")[0].removeprefix("\n"))))
        elif kind == "edit":
            parts = _BLOCK.split(body)[1:]
            blocks = [(tag, _closed(tag, text)) for tag, text in zip(parts[::2], parts[1::2], strict=True)]
            for (first, find), (second, text) in zip(blocks[::2], blocks[1::2], strict=False):
                if (first, second) == ("find", "replace") and find is not None and text is not None:
                    edits.append(Replacement(path, find, text))
    return edits


def _closed(tag: str, text: str) -> str | None:
    body, closed, _ = text.partition(f"</{tag}>")
    head, line_end, last = body.rpartition("\n")
    return unescape(head if line_end and not last.strip() else body) if closed else None


def replace_in(file: File, find: str, text: str, retype: Callable[[str, str], str] | None = None) -> File | str:
    """Return the file with `find` replaced by `text`, or why that fails. The match may differ only in white space.

    With `retype`, straight quotes also match curly ones. It is called with the matched text and the new text, and
    returns what to write.
    """
    if not find.strip():
        return "its text to find is empty"
    places = _exactly(file.text, find) or _loosely(file.text, find)
    if retype and not places:
        places = _loosely(straightened(file.text), straightened(find))
    # Sent again after it was applied, an edit that only adds would still match, and add twice.
    done = (
        _loosely(file.text, text)
        if text.strip() and (not places or "".join(find.split()) in "".join(text.split()))
        else []
    )
    if done and "".join(find.split()) != "".join(text.split()) and all(any(p.touches(d) for d in done) for p in places):
        return file if places or len(text.strip()) > 20 else _missing(file, find)
    if len(places) > 1:
        lines = ", ".join(str(file.line_at(place.start)) for place in places[:5])
        return f"its text to find is ambiguous: it stands at lines {lines}; quote more around it"
    if not places:
        return _missing(file, find)
    [span] = places
    return _replaced(file, span, find, retype(span.of(file.text), text) if retype else text)


def _replaced(file: File, span: Span, find: str, text: str) -> File:
    line = file.lines_around(span)
    margin = file.text[line.start : span.start]
    if not margin.strip():  # it starts a line, so the file's own indentation holds
        span = Span(line.start, span.end)
        text = _indented_like(span.of(file.text), find, text)
        if not text and not file.text[span.end : line.end].strip():
            span = Span(span.start, min(line.end + 1, len(file.text)))
    elif span.of(file.text) != find:
        text = text.strip()
    return file.with_text(file.text[: span.start] + text + file.text[span.end :])


def _exactly(text: str, find: str) -> list[Span]:
    return _places(re.escape(find), text)


def _loosely(text: str, find: str) -> list[Span]:
    return _places(loosely(find), text)


def _places(pattern: str, text: str) -> list[Span]:
    """The first few matches, overlapping ones too: enough to tell that there are several."""
    compiled, places, at = re.compile(pattern), list[Span](), 0
    while len(places) < 5 and (found := compiled.search(text, at)):
        places.append(Span(*found.span()))
        at = found.start() + 1
    return places


def _indented_like(real: str, find: str, text: str) -> str:
    """Re-indent `text`, mapping each indentation in `find` to the one that the file has in the `real` lines."""
    quoted, found = ([line for line in side.split("\n") if line.strip()] for side in (find, real))
    depths = {indent_of(a): indent_of(b) for a, b in reversed(list(zip(quoted, found, strict=False)))}
    if not indent_of(quoted[0]) and quoted[1:] == found[1:] and found[1:]:  # only the first line's was left off
        return indent_of(found[0]) + text if text and not indent_of(text) else text

    def moved(line: str) -> str:
        depth = max((known for known in depths if line.startswith(known)), key=len, default=None)
        if depth is None:
            shift = len(depths[indent_of(quoted[0])]) - len(indent_of(quoted[0]))
            return " " * max(0, len(indent_of(line)) + shift) + line.lstrip(" \t")
        rest = line[len(depth) :]
        deeper = indent_of(rest).replace("    ", "\t") if "\t" in depths[depth] else indent_of(rest)
        return depths[depth] + deeper + rest.lstrip(" \t")

    return "\n".join(moved(line) if line.strip() else line for line in text.split("\n"))


def _missing(file: File, find: str) -> str:
    """Say that `find` is not in the file, and quote the most similar lines. A near match is never edited."""
    from rapidfuzz import fuzz, process

    quoted = [line.strip()[:300] for line in find.split("\n") if line.strip()]
    longest = max(quoted, key=lambda line: (line in file.text, len(line)))
    nearest = process.extractOne(longest, [line.strip()[:300] for line in file.text.split("\n")], scorer=fuzz.ratio)
    first = (nearest[2] if nearest else 0) + 1 - quoted.index(longest)
    real = file.lines(first - 1, first + min(len(quoted), 20)).of(file.text)[:1500]
    return f"its text to find is not in the file. The real lines are:\n{real}\n"


def with_edits(request: Request, scope: Scope, edits: Sequence[Replacement], defects: Sequence[Defect]) -> Revision:
    """Apply search-and-replace edits to make a candidate. One that does not apply is a rejection for `defects`."""
    draft, reasons = request.draft, []
    for edit in edits:
        outcome = _applied(draft, scope, edit, defects)
        if isinstance(outcome, str):
            reasons.append(outcome)
        else:
            draft = outcome
    revision = admit(request, scope, draft.saved_changes(request.draft))
    refused = [replace(each, defects=defects) for each in revision.rejections]
    return replace(revision, rejections=[*refused, *(Rejection(reason, defects) for reason in reasons)])


def _applied(draft: Draft, scope: Scope, edit: Replacement, defects: Sequence[Defect]) -> Draft | str:
    """The draft with one edit, or why it does not apply."""
    name = undecorated(edit.path)
    if name not in draft.files and (tests := read_tests(scope, name)) and tests.text:
        draft = Draft({**draft.files, name: tests})
    paths = resolve(edit.path, draft.files)
    creates = edit.find is None and edit.text is not None
    # A new file may well share its name with one in another folder, but not take a shortened name of it.
    if creates and (not paths or (name not in paths and scope.holds(name) and "/" in name)):
        return draft.with_texts({name: edit.text})
    if not paths:
        return scope.refusal(name) or f"there is no file {name}"
    if len(paths) > 1:
        return f"{name} is ambiguous: it may be {' or '.join(paths[:3])}"
    [path] = paths
    if edit.text is not None and (reason := placeholder(edit.find or draft.text(path), edit.text)):
        return reason
    if edit.text is None and draft.files[path].old_tests:
        return f"{path} is protected, and cannot be deleted"
    if edit.find is None or edit.text is None:
        return draft.with_saved_texts({path: edit.text})
    retype = partial(with_typography, path, defects=defects) if is_readable(path, draft.text(path)) else None
    file = replace_in(draft.files[path], edit.find, edit.text, retype)
    if isinstance(file, str):
        return f"an edit to {path} did not apply: {file}"
    return draft.with_texts({path: file.text})
