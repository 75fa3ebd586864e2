"""Fit a model's version of a passage back into its file, with the layout that the model never saw or lost."""

import re
import textwrap
from difflib import SequenceMatcher

from burnish.core.edits.hunks import Hunk
from burnish.revisers.passages.choosing import Passage
from burnish.revisers.typography import with_typography
from burnish.text.draft import Span, indent_of

ECHO = 12
_GAP = re.compile(r"(\s*\n(?:[ \t]*>)*\s*|\s+)", re.ASCII)  # a no-break space is part of its word


def splice(passage: Passage, reply: str) -> Hunk:
    """The hunk that puts the model's text in the passage's place. An empty text deletes it."""
    if not reply.strip():
        return Hunk(passage.path, _with_its_gap(passage), "")
    old = passage.text
    reply = with_typography(passage.path, old, _without_echo(passage, old, reply), passage.defects)
    if not any(defect.finding.intent == "layout" for defect in passage.defects):
        reply = _rewrapped(old, reply) if passage.prose else reply
        reply = _reindented(old, reply.strip("\n")).rstrip() + old[len(old.rstrip()) :]
        reply = old[: len(old) - len(old.lstrip("\n"))] + reply
    elif passage.span.end < len(passage.file.text):
        reply = reply.removesuffix("\n") if not old.endswith("\n") and not reply.endswith("\n\n") else reply
    return Hunk(passage.path, passage.span, reply)


def _with_its_gap(passage: Passage) -> Span:
    """The span to delete: a line with its line end, a paragraph with its blank line, a sentence with its space."""
    text, (start, end) = passage.file.text, passage.span
    lines = passage.file.lines_around(passage.span)
    if text[lines.start : start].strip() or text[end : lines.end].strip():
        if end < lines.end:
            return Span(start, lines.end - len(text[end : lines.end].lstrip()))
        return Span(len(text[:start].rstrip(" \t")), end)
    after_blank = lines.start == 0 or text.endswith("\n\n", 0, lines.start)
    gap = re.compile(r"\n{0,2}" if after_blank and passage.prose else r"\n?")
    return Span(lines.start, found.end() if (found := gap.match(text, lines.end)) else lines.end)


def _without_echo(passage: Passage, old: str, reply: str) -> str:
    """Remove from a reply any context that the model copied from beside the passage, which would then appear twice."""
    text, (start, end) = passage.file.text, passage.span
    before = text[max(0, start - len(reply)) : start].rstrip()
    after = text[end : end + len(reply)].lstrip()
    edge = before[-ECHO:].lstrip()
    if len(edge) > 3 and (at := reply.find(edge) + len(edge)) >= len(edge):
        echo = reply[:at].strip()
        if before.endswith(echo) and echo not in old and reply[at:].strip():
            reply = reply[at:].lstrip(" ").lstrip("\n")
    edge = after[:ECHO].rstrip()
    if len(edge) > 3 and (at := reply.rfind(edge)) > 0:
        echo = reply[at:].strip()
        if after.startswith(echo) and echo not in old:
            reply = reply[:at].rstrip()
    return reply


def _reindented(old: str, new: str) -> str:
    before, after = old.lstrip("\n").split("\n"), new.split("\n")
    was, now = indent_of(before[0]), indent_of(after[0])
    if was == now:
        return new
    # Where the other lines kept theirs, the reply was only stripped.
    rest = {indent_of(line) for line in after[1:] if line.strip()}
    if rest and min(rest) == min((indent_of(line) for line in before[1:] if line.strip()), default=None):
        return was + new.lstrip(" \t")
    return "\n".join(was + line.removeprefix(now) if line.strip() else line for line in after)


def _rewrapped(old: str, new: str) -> str:
    """Put the line breaks back into a paragraph that came back on one line."""
    lines = old.strip().split("\n")
    if len(lines) == 1 or "\n" in new.strip() or "\n\n" in old.strip():
        return new
    before, after = _GAP.split(old.strip()), _GAP.split(new.strip())
    breaks = [gap for gap in before[1::2] if "\n" in gap]
    words = [after[0], *(word for word in after[2::2] if word != ">" or ">" not in breaks[0])]
    gaps = [" "] * len(words)
    for i, j, size in SequenceMatcher(None, before[::2], words, autojunk=False).get_matching_blocks():
        for step in range(size):
            if 2 * (i + step) + 1 < len(before):
                gaps[j + step] = before[2 * (i + step) + 1]
    joined = "".join(word + gap for word, gap in zip(words, [*gaps[:-1], ""], strict=True))
    width = max(72, *map(len, lines))
    margin = breaks[0].rpartition("\n")[2]
    wrapper = textwrap.TextWrapper(width, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False)
    return "\n".join(line if len(line) <= width + 8 else wrapper.fill(line) for line in joined.split("\n"))
