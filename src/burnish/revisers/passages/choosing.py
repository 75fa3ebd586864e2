"""Choose what to send: for each defect the smallest passage that its fix needs, wider after a failure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Failure, Violation
from burnish.core.history import Request
from burnish.text.code import function_around, statement_around
from burnish.text.draft import Draft, File, Span
from burnish.text.file_types import data_format, is_prose
from burnish.text.formats import document, is_readable
from burnish.text.formats.widening import paragraph_around, units_around, with_whole_blocks, with_whole_markup
from burnish.text.packaged import in_code_cell

SENTENCE = 300
SUBTREE, SMALL_OBJECT = 1200, 160
_OF_THE_OBJECT = ("required", "additionalProperties", "invented")
SHORT_FILE = 3000
SHORT_DRAFT = 8000
CONTEXT = 160


@dataclass(frozen=True)
class Passage:
    """A span of a file, and the defects to fix in it."""

    path: str
    file: File
    span: Span
    defects: tuple[Defect, ...]

    @property
    def text(self) -> str:
        return self.span.of(self.file.text)

    @property
    def prose(self) -> bool:
        record = any(isinstance(defect.finding, Violation) for defect in self.defects)
        return is_prose(self.path, self.file.text) and not record and not in_code_cell(self.file, self.span)

    @property
    def context(self) -> tuple[str, str]:
        """The text before and after the passage. Empty if every finding is a word with named replacements."""
        if all(defect.choices for defect in self.defects):
            return "", ""
        text, (start, end) = self.file.text, self.span
        if all(isinstance(defect.finding, Violation) for defect in self.defects):  # a record may be one long line
            return text[max(0, start - SUBTREE // 2) : start].strip(), text[end : end + SUBTREE // 2].strip()
        reach, gap = (CONTEXT, " ") if self.prose else (3 * CONTEXT, "\n")
        before, after = text[max(0, start - reach) : start], text[end : end + reach]
        before = before.partition(gap)[2] if start > reach else before
        after = after.rpartition(gap)[0] if end + reach < len(text) else after
        before = self._legend_before(start - len(before)) + before
        return before.strip("\n").rstrip(), after.strip("\n").rstrip()

    def _legend_before(self, position: int) -> str:
        """Return a table's header if it ends before `position`, and so would not be shown. Otherwise return ""."""
        text = self.file.text
        legend = document(self.path, text).legend if is_readable(self.path, text) else Span(0, 0)
        return legend.of(text)[:SHORT_FILE] if legend.end <= position else ""


def select(request: Request, defects: Sequence[Defect]) -> list[Passage]:
    """The passage around each defect, or whole files for one that has no place."""
    return [passage for defect in defects for passage in _passages(defect, request)]


def field_alone(request: Request, passage: Passage) -> Passage:
    """On a first try, narrow a record's passage to the value that breaks the schema. Its neighbours become context."""
    [defect] = passage.defects
    finding = defect.finding
    if not isinstance(finding, Violation) or finding.rule in _OF_THE_OBJECT or request.tries.get(defect.key):
        return passage
    return replace(passage, span=Span(*finding.span)) if len(passage.text) > SMALL_OBJECT else passage


def is_short(draft: Draft) -> bool:
    """Whether the draft can be sent whole."""
    return sum(len(file.text) for file in draft.files.values()) <= SHORT_DRAFT


def merge(passages: Sequence[Passage]) -> list[Passage]:
    """Join the passages that overlap. Each keeps its defects in the order that they came in."""
    order = {id(defect): None for passage in passages for defect in passage.defects}
    ranks = {key: index for index, key in enumerate(order)}
    paths = {path: index for index, path in enumerate(dict.fromkeys(passage.path for passage in passages))}
    merged: list[tuple[Passage, list[Defect]]] = []
    for passage in sorted(passages, key=lambda passage: (paths[passage.path], passage.span)):
        if merged and passage.path == merged[-1][0].path and passage.span.start <= merged[-1][0].span.end:
            last, defects = merged.pop()
            merged.append((replace(last, span=Span(last.span.start, max(last.span.end, passage.span.end))), defects))
        else:
            merged.append((passage, []))
        merged[-1][1].extend(passage.defects)
    return [replace(each, defects=tuple(sorted(defects, key=lambda d: ranks[id(d)]))) for each, defects in merged]


def _passages(defect: Defect, request: Request) -> list[Passage]:
    files = request.draft.files
    if defect.span and defect.path:
        file, tries = files[defect.path], request.tries.get(defect.key, 0)
        return [Passage(defect.path, file, span_around(defect, defect.span, file, tries), (defect,))]
    named = [path for path in files if path == defect.path and not isinstance(defect.finding, Failure)]
    return [Passage(path, files[path], files[path].body, (defect,)) for path in named or files]


def span_around(defect: Defect, span: Span, file: File, tries: int) -> Span:
    """Widen a defect's span to what its fix needs, and further after failed `tries`."""
    finding, path = defect.finding, defect.path or ""
    tries = max(tries, 1) if point_of(defect) else tries  # a comment is often on more than the words that it marks
    if isinstance(finding, Violation):
        return _subtree(finding, file, SUBTREE * (1 + tries))
    if is_readable(path, file.text) and not is_prose(path, file.text):
        return clipped(file, units_around(path, file.text, span, tries), span, SHORT_FILE)
    if not is_prose(path, file.text):
        if defect.choices:
            return clipped(file, file.lines_around(span), span)
        if (tries or finding.rule == "syntax") and len(file.text) <= SHORT_FILE:
            return file.body
        if finding.rule == "syntax":  # a parser notices a mistake only after it
            line = file.line_at(span.start)
            return file.lines(line - 3 * (1 + tries), line + 2)
        return function_around(path, file, span) if tries else statement_around(path, file, span)
    sentences = units_around(path, file.text, span)
    if defect.is_word and not tries:
        return clipped(file, sentences, span)
    pinned = finding.quote or span != file.lines_around(span)
    if not tries and (pinned or finding.intent == "remove"):
        return with_whole_blocks(path, file, sentences)
    paragraph = with_whole_markup(path, file.text, paragraph_around(path, file, sentences))
    return clipped(file, paragraph, sentences, SHORT_FILE)


def clipped(file: File, outer: Span, inner: Span, size: int = SENTENCE) -> Span:
    """Return `outer`, or if it is longer than `size`, the whole words of it that are nearest to `inner`."""
    if outer.end - outer.start <= size:
        return outer
    low, high = max(outer.start, inner.start - size // 3), min(outer.end, inner.end + size // 3)
    start = low if low == outer.start else file.text.find(" ", low, inner.start) + 1 or inner.start
    end = high if high == outer.end else max(file.text.rfind(" ", inner.end, high), inner.end)
    return Span(start, end)


def _subtree(violation: Violation, file: File, size: int) -> Span:
    """Return the span of the object around a field, since neighbours help to fix it; over `size`, just the field."""
    from burnish.text.data.structured import parse

    place = parse(file.text, data_format(violation.path or "", file.text)).place(violation.pointer[:-1])
    span = Span(place.lead, place.end) if place.end - place.lead <= size else Span(*violation.span)
    lines = file.lines_around(span)
    return lines if (lines.end - lines.start) - (span.end - span.start) < 100 else span
