"""A defect is a finding pinned to the exact characters of the draft it was found in."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from burnish.core.draft import Draft, File, Span, loosely
from burnish.core.finding import Failure, Feedback, Finding, Verdict, Violation
from burnish.core.kinds import is_prose
from burnish.core.prose import is_word, sentences_around

Topic = Literal["facts", "markup", "line ends", "file", "dead code"]
_NUMBER = re.compile(r"0x[0-9a-f]+|\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Defect:
    finding: Finding
    span: Span | None = None
    """What is flagged: the quote where there is one, else its sentence or line. None: the whole draft."""
    choices: tuple[str, ...] = ()
    """The replacements that the finding names for its one word."""
    topics: frozenset[Topic] = field(default=frozenset(), compare=False)
    """The kinds of thing that it is about, which a fix may therefore change."""
    mentions: frozenset[str] = field(default=frozenset(), compare=False)
    """The facts, slots and names that it speaks of."""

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
        return bool(self.choices) or is_word(quote)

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

    @property
    def site(self) -> Hashable:
        """Its identity within one draft, where like findings in two places are two."""
        return self.key if isinstance(self.finding, Verdict | Violation) else (self.key, self.span)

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
    if finding.quote and (span := find_quote(file, finding.quote, finding, occurrence)):
        line = file.line_at(span.start)
        column = span.start - file.line_starts[line - 1] + 1
        pinned = replace(finding, line=line, column=column, quote=span.of(file.text))
        return Defect(pinned, span, tuple(finding.replacements))
    if not finding.line:
        return Defect(finding)
    span = file.lines(finding.line, finding.end_line if finding.intent == "remove" else None)
    column = finding.column or 1
    # Many checkers print column 1 when they know none.
    if 1 < column <= span.end - span.start and is_prose(path, file.text) and finding.intent != "layout":
        span = sentences_around(file.text, Span(span.start + column - 1, span.start + column))
    return Defect(replace(finding, quote=None), span)


def find_quote(
    file: File, quote: str, finding: Finding, occurrence: int = 0, *, whole_words: bool = False
) -> Span | None:
    """Where the quote stands, at the finding's line and nearest to its column. Whole words are tried first."""
    if not quote.strip():
        return None
    whole = loosely(quote, whole_words=True)
    patterns = [whole, f"(?i){whole}"]
    if not whole_words:
        patterns.append(loosely(quote))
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
