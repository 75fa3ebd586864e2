"""A long document in brief, for a model that is shown only a part of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from burnish.text.draft import Draft, File, Span
from burnish.text.excerpts import Excerpt, relevance
from burnish.text.formats import outline_of
from burnish.text.formats.outline import trimmed
from burnish.text.patterns import regex
from burnish.text.prose.sentences import split_sentences
from burnish.text.sections import sections

GIST = 160
_PARAGRAPH = regex(r"[^\s].*(?:\n[ \t]*\S.*)*")


@dataclass(frozen=True)
class _Entry:
    excerpt: Excerpt
    is_heading: bool


def chapters(path: str, file: File) -> list[Span]:
    """Cut a file at each heading. With none, cut it into sections of a usual length."""
    starts = [file.lines_around(heading).start for heading in outline_of(path, file.text).headings]
    if not starts:
        return sections(path, file.text)
    spans = (trimmed(file.text, Span(*cuts)) for cuts in pairwise([0, *starts, len(file.text)]))
    return [span for span in spans if span.end > span.start]


def overview(draft: Draft, shown: Sequence[Excerpt], topic: str, budget: int) -> list[str]:
    """List the headings, and a sentence from each paragraph that is not shown, in about `budget` characters.

    Headings get up to half of the room. Of the paragraphs, those that share the topic's rarest words come first.
    """
    entries = [entry for path, file in draft.files.items() for entry in _entries(path, file)]
    hidden = [entry for entry in entries if not any(_covers(each, entry.excerpt) for each in shown)]
    if not hidden:
        return []
    titles = [entry for entry in entries if entry.is_heading]
    paragraphs = [entry for entry in hidden if not entry.is_heading]
    named = len(draft.files) > 1
    lines: dict[int, str] = {}
    for some, room in ((titles, budget // 2), (paragraphs, budget)):
        room -= sum(map(len, lines.values()))
        weights = relevance(topic, [entry.excerpt.text for entry in some])
        for index in sorted(range(len(some)), key=lambda index: -weights[index]):
            line = _line(some[index].excerpt, topic, named=named)
            if (room := room - len(line)) < 0:
                break
            lines[id(some[index])] = line
    return [lines[id(entry)] for entry in entries if id(entry) in lines]


def _entries(path: str, file: File) -> Iterator[_Entry]:
    titles = outline_of(path, file.text).headings
    cuts = [0, *(at for title in titles for at in title), len(file.text)]
    for index, (start, end) in enumerate(pairwise(cuts)):
        if index % 2:
            yield _Entry(Excerpt(path, file, file.lines_around(Span(start, start + 1))), is_heading=True)
            continue
        for found in _PARAGRAPH.finditer(file.text, start, end):
            yield _Entry(Excerpt(path, file, Span(*found.span())), is_heading=False)


def _covers(outer: Excerpt, inner: Excerpt) -> bool:
    end = trimmed(inner.file.text, inner.span).end
    return outer.path == inner.path and outer.span.start <= inner.span.start and end <= outer.span.end


def _line(excerpt: Excerpt, topic: str, *, named: bool) -> str:
    """Format an excerpt as an overview line: its line number, and its sentence most relevant to the topic."""
    sentences = split_sentences(excerpt.text[:4000])
    weights = relevance(topic, sentences)
    gist = " ".join(sentences[weights.index(max(weights))].split())
    place = f"{excerpt.path}:" if named else ""
    return f"{place}{excerpt.file.line_at(excerpt.span.start)}: {gist[:GIST]}{'…' if gist[GIST:] else ''}"
