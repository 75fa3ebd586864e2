"""A defect is a finding pinned to the exact characters of the draft it was found in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, TypeVar

from burnish.core.findings.finding import Failure, Feedback, Finding, Gap, Verdict, Violation
from burnish.core.findings.quote_finder import QuoteFinder, finders_for
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_prose
from burnish.text.prose.sentences import is_word, sentences_around

Topic = Literal["facts", "markup", "line ends", "file", "dead code", "typography"]
T = TypeVar("T")
_NUMBER = re.compile(r"0x[0-9a-f]+|\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Defect:
    """A finding, with the characters of the draft that it concerns."""

    finding: Finding
    span: Span | None = None
    """What is flagged: the quote where there is one, else its sentence or line. None: the whole draft."""
    choices: tuple[str, ...] = ()
    """The replacements that the finding names for its one word."""
    topics: frozenset[Topic] = field(default=frozenset(), compare=False)
    """The kinds of thing that the finding is about, which a fix may therefore change."""
    mentions: frozenset[str] = field(default=frozenset(), compare=False)
    """The facts, template slots and names that the finding mentions."""
    in_unread_file: bool = field(default=False, compare=False)
    """It is in a file of the draft's folders that Burnish cannot read. It counts, and no reviser can fix it."""

    @property
    def path(self) -> str | None:
        return self.finding.path

    @property
    def blocks(self) -> bool:
        return self.finding.severity == "blocker"

    @property
    def revisable(self) -> bool:
        return self.finding.verified if isinstance(self.finding, Verdict) else not self.in_unread_file

    @property
    def is_opinion(self) -> bool:
        """Whether a critic's verdict raised it. A person's feedback does not count."""
        return isinstance(self.finding, Verdict) and not isinstance(self.finding, Feedback)

    @property
    def is_judged(self) -> bool:
        """Whether it comes from a critic or a person, and not from a check."""
        return isinstance(self.finding, Verdict) or (isinstance(self.finding, Gap) and self.finding.judged)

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
        """What identifies the finding from one draft to the next, leaving out its place in the file."""
        finding = self.finding
        if isinstance(finding, Violation):
            return finding.check, finding.rule, finding.path, finding.pointer, finding.by_validator and self.gist
        if isinstance(finding, Failure | Verdict):  # a critic words the same fault differently each time
            return finding.check, finding.rule or self.gist
        return finding.check, finding.rule, finding.path, self.gist, finding.quote if self.is_word else None

    @property
    def site(self) -> Hashable:
        """What identifies the finding within one draft, so that like findings in two places are distinct."""
        return self.key if isinstance(self.finding, Verdict | Violation) else (self.key, self.span)

    def touches(self, path: str, span: Span) -> bool:
        return self.span is not None and self.path == path and self.span.touches(span)

    def __str__(self) -> str:
        finding = self.finding
        place = f" ({finding.path}:{finding.line})" if finding.path and finding.line else ""
        headline = finding.message.partition("\n")[0][:160]
        return f"{finding.check}: {headline}{place}"


def point_of(defect: Defect) -> int:
    """The number of the point that the defect stands for, or 0."""
    return defect.finding.priority if isinstance(defect.finding, Feedback) else 0


def condensed(defects: Iterable[Defect]) -> list[Defect]:
    """Merge the defects that quote nothing and ask for the same fix at the same place, pooling their `mentions`.

    A guard cannot tell such defects apart, and so need not read thousands of them for each edit.
    """
    groups: dict[object, list[Defect]] = defaultdict(list)
    for number, defect in enumerate(defects):
        finding = defect.finding
        source = type(finding), finding.check, finding.path
        wish: object = source, defect.span, finding.end_line, finding.intent, defect.topics
        if finding.quote:
            wish = number
        groups[wish].append(defect)
    return [_with_all_mentions(group) for group in groups.values()]


def _with_all_mentions(group: Sequence[Defect]) -> Defect:
    if len(group) == 1:
        return group[0]
    return replace(group[0], mentions=frozenset().union(*(defect.mentions for defect in group)))


def once_for_each(function: Callable[[Sequence[Defect]], T]) -> Callable[[Sequence[Defect]], T]:
    """Cache a function by the identity of the sequence it is given. Thousands of edits may share one long sequence."""
    answers: dict[int, tuple[Sequence[Defect], T]] = {}

    def answer(defects: Sequence[Defect]) -> T:
        if id(defects) not in answers:
            answers[id(defects)] = defects, function(defects)  # while the sequence is held, no other has its id
        return answers[id(defects)][1]

    return answer


def locate(findings: Sequence[Finding], draft: Draft) -> list[Defect]:
    """Pin each finding to its characters. A finding given twice is pinned to its quote's first and second match."""
    seen: Counter[Finding] = Counter()
    finders = finders_for(findings, draft)
    defects = []
    for finding in findings:
        defects.append(_pin(finding, finders.get(finding.path), seen[finding]))
        seen[finding] += 1
    return defects


def _pin(finding: Finding, finder: QuoteFinder | None, occurrence: int) -> Defect:
    if isinstance(finding, Violation):
        return Defect(finding, Span(*finding.span))
    if isinstance(finding, Failure) or finding.path is None or finder is None:
        return Defect(finding)
    file, path = finder.file, finding.path
    if finding.quote and (span := finder.find(finding.quote, finding, occurrence)):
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
