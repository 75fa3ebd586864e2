"""`Document`, the base class of every format, and the faults and losses it reports. Defaults suit plain prose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

from burnish.text.draft import Span
from burnish.text.formats.outline import Outline, blanked, overlapping, without_blocks
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts, slots, without_code_spans
from burnish.text.prose.sentences import REACH, sentence_starts

_NO_WORDS = regex(r"`[^`\n]+`|<!--.*?-->|(?<=\])\([^\s)]+\)|https?://[^\s<>)]+|^[ \t#]*\d+(?:\.\d+)*[.)](?=\s)", re.M)


@dataclass(frozen=True)
class Fault:
    """One way in which a file is malformed. Two faults with the same key count as the same."""

    key: str
    reason: str = field(compare=False)
    """What is wrong, and how to do it right."""
    hides: bool = field(default=False, compare=False)
    """The text after the fault cannot be read properly, so fixing it may uncover other faults."""
    may_be_custom: bool = field(default=False, compare=False)
    """Some projects write this way on purpose. A file that already has this fault may gain more of it."""


@dataclass(frozen=True)
class Loss:
    """Something that had to survive a change, and did not."""

    reason: str
    place: Span | None = None
    """Where it stood. A check's finding there, or a finding that wants text removed, permits the loss."""
    is_markup: bool = False
    """A check's finding about the file's markup permits the loss, and no opinion does."""


class Document:
    """One version of a file, read by its format. This base class reads plain prose."""

    has_records: ClassVar[bool] = False
    """Its units are rows, entries or cues, and not sentences."""
    escaped_quote: ClassVar[str] = ""
    """A pattern for a straight quote within one of its strings, and for the quote that opens a string."""
    markup: ClassVar[re.Pattern[str] | None] = None
    """Matches what is not prose, such as a formula or a tag. No unit ends within it, unless its group is `code`."""
    unit_start: ClassVar[re.Pattern[str] | None] = None
    """Matches up to each place where a unit starts though no sentence has ended."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def outline(self) -> Outline:
        return Outline()

    def code_in(self, part: str) -> list[Span]:
        """The blocks of code in this file's text, or in some units of it."""
        return []

    def title(self, heading: Span) -> str:
        return heading.of(self.text).strip("#=~^*- \n")

    @cached_property
    def faults(self) -> list[Fault]:
        return list(self.find_faults())

    def find_faults(self) -> Iterator[Fault]:
        return iter(())

    def faults_beside(self, new: Self) -> tuple[list[Fault], list[Fault]]:
        """The faults of this version and of a later one. Those in parts that the two share may be left out."""
        return self.faults, new.faults

    def losses(self, new: Self) -> Iterator[Loss]:
        return iter(())

    @cached_property
    def starts(self) -> list[int]:
        """Where each unit starts."""
        return self.unit_starts(self.text)

    @cached_property
    def unbroken(self) -> list[Span]:
        """The stretches of markup that a passage must hold whole."""
        return self._markup_in(self.text)

    def split(self, part: str) -> list[str]:
        """The units of this file's text or of a revision, so that joining them gives it back."""
        return [part[start:end] for start, end in pairwise([*self.unit_starts(part), len(part)]) if end > start]

    def unit_starts(self, part: str) -> list[int]:
        cuts = set(sentence_starts(part))
        if self.unit_start:
            cuts.update(found.end() for found in self.unit_start.finditer(part))
        for span in self._markup_in(part):
            cuts.difference_update(range(span.start + 1, span.end))
        return sorted(cuts | {0})

    def _markup_in(self, part: str) -> list[Span]:
        found = self.markup.finditer(part) if self.markup else ()
        return [Span(*each.span()) for each in found if len(each[0]) <= REACH and each.lastgroup != "code"]

    def key(self, record: str) -> str:
        """A key that identifies a row, entry or cue, and stays the same when it is reworded."""
        return record

    @property
    def legend(self) -> Span:
        """The part that says how to read all the others, such as the names of the columns."""
        return Span(0, 0)

    def reshaping(self, changes: Sequence[tuple[Span, str]]) -> list[int]:
        """The indexes of those changes that give the file another shape together, such as a new column."""
        return []

    def prose(self, part: str) -> str:
        """The words of some units, without their markup and data."""
        return self.markup.sub(" ", part) if self.markup else part

    @cached_property
    def prose_in_place(self) -> str:
        """The text with spaces for all that is not prose: code, markup, addresses and a record's data."""
        text = without_blocks(self.text, self.programs)
        for pattern in filter(None, (self.markup, _NO_WORDS)):
            text = pattern.sub(lambda found: blanked(found[0]), text)
        return "".join(map(self._prose_of_record, self.split(self.text))) if self.has_records else text

    def _prose_of_record(self, record: str) -> str:
        kept, end = list(blanked(record)), len(record)
        for word in reversed(self.prose(record).split()):
            if (start := record.rfind(word, 0, end)) >= 0:
                kept[start : start + len(word)], end = word, start
        return "".join(kept)

    def facts(self, part: str) -> list[str]:
        """What a rewording of some units must carry over."""
        found = self.markup.finditer(part) if self.markup else ()
        return [*(fact for each in found for fact in self.facts_of_markup(each)), *facts(self.prose(part))]

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        return [" ".join(markup[0].split())]

    def slots(self, part: str) -> list[str]:
        return slots(self.without_code(part))

    def without_code(self, part: str) -> str:
        return without_code_spans(without_blocks(part, self.code_in(part)))

    def is_code(self, span: Span) -> bool:
        """Whether the span lies in a program's source, where braces and percent signs are no slots."""
        return any(span.start >= block.start for block in overlapping(self.programs, span))

    @cached_property
    def programs(self) -> list[Span]:
        return self.code_in(self.text)


def shown(text: str) -> str:
    """The start of a text, on one line and in quotes."""
    line = " ".join(text[:200].split())
    return f'"{line[:50]}…"' if len(line) > 50 else f'"{line}"'
