"""A defect is a finding pinned to the exact characters of the draft it was found in."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from burnish.core import wording
from burnish.core.draft import Draft, File, Span, loosely
from burnish.core.finding import Failure, Feedback, Finding, Verdict, Violation
from burnish.core.kinds import is_prose
from burnish.core.prose import sentences_around

_NUMBER = re.compile(r"0x[0-9a-f]+|\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Defect:
    finding: Finding
    span: Span | None = None
    """What is flagged: the quote where there is one, else its sentence or line. None: the whole draft."""
    choices: tuple[str, ...] = ()
    """The replacements that the finding names for its one word."""

    @property
    def path(self) -> str | None:
        return self.finding.path

    @property
    def blocks(self) -> bool:
        return self.finding.severity == "blocker"

    @property
    def revisable(self) -> bool:
        return not isinstance(self.finding, Verdict) or self.finding.verified

    @property
    def is_opinion(self) -> bool:
        """A critic's own, and not a person's."""
        return isinstance(self.finding, Verdict) and not isinstance(self.finding, Feedback)

    @property
    def is_word(self) -> bool:
        quote = self.finding.quote
        if self.span is None or quote is None or isinstance(self.finding, Violation):
            return False
        return bool(self.choices) or wording.is_word(quote)

    @cached_property
    def gist(self) -> str:
        """The message without its numbers, which change as a draft gets closer."""
        return _NUMBER.sub("#", self.finding.message)

    @cached_property
    def key(self) -> Hashable:
        """All of its identity but its place."""
        finding = self.finding
        if isinstance(finding, Violation):
            return finding.check, finding.rule, finding.path, finding.pointer
        if isinstance(finding, Failure | Verdict):  # a critic words the same fault differently each time
            return finding.check, finding.rule or self.gist
        return finding.check, finding.rule, finding.path, self.gist, finding.quote if self.is_word else None

    def touches(self, path: str, span: Span) -> bool:
        return self.span is not None and self.path == path and self.span.touches(span)

    def __str__(self) -> str:
        finding = self.finding
        place = f" ({finding.path}:{finding.line})" if finding.path and finding.line else ""
        headline = finding.message.partition("\n")[0][:160]
        return f"{finding.check}: {headline}{place}"


def locate(findings: Iterable[Finding], draft: Draft) -> list[Defect]:
    """Pin each finding down. The same finding given twice is the word's first and second occurrence."""
    seen: Counter[Finding] = Counter()
    defects = []
    for finding in findings:
        defects.append(_pin(finding, draft, seen[finding]))
        seen[finding] += 1
    return defects


def _pin(finding: Finding, draft: Draft, occurrence: int) -> Defect:
    if isinstance(finding, Violation):
        return Defect(finding, Span(*finding.span))
    if isinstance(finding, Failure) or finding.path is None or finding.path not in draft.files:
        return Defect(finding)
    file, path = draft.files[finding.path], finding.path
    swap = wording.named_swap(finding)
    stated = swap[0] if swap else finding.quote
    quotes = [stated] if stated else wording.quoted(finding.message) if finding.line else []
    for quote in quotes:
        if span := _find(file, quote, finding, occurrence):
            line = file.line_at(span.start)
            column = span.start - file.line_starts[line - 1] + 1
            pinned = replace(finding, line=line, column=column, quote=span.of(file.text))
            return Defect(pinned, span, swap[1] if swap else ())
    if not finding.line:
        return Defect(finding)
    span = file.lines(finding.line)
    column = finding.column or 1
    if finding.column and is_prose(path, file.text):
        start = span.start + column - 1
        if near := wording.respelling(finding.message, file.text[max(0, start - 1) : start + 80], first=not start):
            return Defect(replace(finding, quote=near[0]), Span(start, start + len(near[0])), (near[1],))
    # Many checkers print column 1 when they know none.
    if 1 < column <= span.end - span.start and is_prose(path, file.text) and not wording.about_layout(finding):
        span = sentences_around(file.text, Span(span.start + column - 1, span.start + column))
    return Defect(replace(finding, quote=None), span)


def _find(file: File, quote: str, finding: Finding, occurrence: int) -> Span | None:
    if not quote.strip():
        return None
    loose, whole = loosely(quote), loosely(quote, whole_words=True)
    # Part of a word will do only where the checker itself quoted it, as a name inside an identifier.
    patterns = [whole, f"(?i){whole}", *([loose] if finding.quote or wording.named_swap(finding) else [])]
    for line in _lines_meant(file, finding.line):
        for pattern in patterns:
            found = re.compile(pattern).finditer(file.text, line.start, line.end + 2 * len(quote) + 80)
            spans = [Span(*match.span()) for match in found if match.start() < line.end]
            if spans and finding.column:
                return min(spans, key=lambda span: abs(span.start - line.start + 1 - (finding.column or 1)))
            if spans:
                return spans[min(occurrence, len(spans) - 1)]
    return None


def _lines_meant(file: File, number: int | None) -> Iterable[Span]:
    """The numbered line, by each way that checkers count lines."""
    if not number:
        yield Span(0, len(file.text))
        return
    yield file.lines(number)
    if re.search(r"\r(?!\n)|[\v\f\x1c-\x1e\x85\u2028\u2029]", file.text):
        for lines in (file.text.splitlines(keepends=True), [f"{line}\n" for line in file.text.split("\n")]):
            yield Span(sum(map(len, lines[: number - 1])), sum(map(len, lines[:number])))
