"""SubRip and WebVTT. A cue's lines of text are prose. Cues keep their form, their tags and some text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Self

from burnish.text.draft import Span
from burnish.text.formats import elements
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts

_TIME = r"(?:(\d{1,3}):)?([0-5]\d):([0-5]\d)([,.])(\d{3})"
_TIMING = regex(rf"{_TIME} +--> +{_TIME}(?: +[A-Za-z]\w*:\S+)*")
_TIMING_LINE = r"(?P<timing>[\d:,. ]{5,20}[-–—]+ ?>[^\n]*)"
_NEW_BLOCK = r"(?:\A|(?<=\n\n))"
_TAG = regex(r"\{\\[^{}\n]*\}|<[A-Za-z\d][^<>\n]*>")
_STYLE = regex(r"<(/?)(i|b|u|font)\b[^<>]*>", re.I)


class Srt(Document):
    has_records = True
    head = regex(rf"(?<![^\n])(?:(?P<number>\d{{1,9}})[ \t]*\n)?{_TIMING_LINE}")
    decimal_mark = ","

    def unit_starts(self, part: str) -> list[int]:
        return sorted({0, *(head.start() for head in self.head.finditer(part))})

    def key(self, record: str) -> str:
        head = self.head.match(record)
        return (head and head["timing"]) or record

    def reshaping(self, changes: Sequence[tuple[Span, str]]) -> list[int]:
        """The indexes of the changes that add, remove or renumber cues."""
        return [at for at, (span, new) in enumerate(changes) if self._numbers(span.of(self.text)) != self._numbers(new)]

    def _numbers(self, part: str) -> list[str]:
        return [head["number"] for head in self.head.finditer(part) if head["number"]]

    def prose(self, part: str) -> str:
        return self.head.sub("", part).strip()

    def facts(self, part: str) -> list[str]:
        timings = (time for head in self.head.finditer(part) for time in (head["timing"] or "").split() if ":" in time)
        return [*dict.fromkeys(timings), *facts(self.prose(part))]

    def find_faults(self) -> Iterator[Fault]:
        cues = [cue for cue in self.split(self.text) if cue.strip()]
        yield from self._order_faults(cues)
        for index, cue in enumerate(cues):
            if (head := self.head.match(cue)) and head["timing"]:
                name = head["number"] or head["timing"].split()[0]
                yield from self._timing_faults(name, head["timing"].strip())
                yield from _text_faults(name, cue[head.end() :], is_last=index == len(cues) - 1)

    def _order_faults(self, cues: Sequence[str]) -> Iterator[Fault]:
        expected = None
        for cue in cues:
            head = self.head.match(cue)
            if head is None or head["number"] is None:
                yield Fault("cue", f"{shown(cue)} must start with its number, and then its timing", hides=True)
                continue
            if expected not in (None, number := int(head["number"])):
                yield Fault("number", f"cue {number} should be cue {expected}; number the cues in order")
            expected = number + 1

    def _timing_faults(self, name: str, timing: str) -> Iterator[Fault]:
        found, mark = _TIMING.fullmatch(timing), self.decimal_mark
        form = f"the timing of cue {name} must have the form 00:00:01{mark}000 --> 00:00:02{mark}500"
        if found is None:
            yield Fault("timing", form, hides=True)
            return
        if {found[4], found[9]} != {mark} or (mark == "," and None in (found[1], found[6])):
            yield Fault("form", form, may_be_custom=True)
        start, end = ([int(found[group + step] or 0) for step in (0, 1, 2, 4)] for group in (1, 6))
        if end < start:
            yield Fault("order", f"cue {name} ends before it starts; keep its timing")

    def losses(self, new: Self) -> Iterator[Loss]:
        staying = set(map(self.key, new.split(new.text)))
        had = Counter(tag for cue in self.split(self.text) if self.key(cue) in staying for tag in _TAG.findall(cue))
        for tag in had - Counter(_TAG.findall(new.text)):
            yield Loss(f"a cue loses its tag {tag}; keep it as it is", is_markup=True)


class Vtt(Srt):
    head = regex(
        rf"(?<![^\n])(?:{_NEW_BLOCK}(?P<number>(?:(?!-->).)+)\n)?{_TIMING_LINE}|{_NEW_BLOCK}(?:NOTE|STYLE|REGION)\b"
    )
    decimal_mark = "."

    def _order_faults(self, cues: Sequence[str]) -> Iterator[Fault]:
        if not self.text.startswith("WEBVTT"):
            yield Fault("header", "its first line must stay WEBVTT")


def _text_faults(name: str, text: str, *, is_last: bool) -> Iterator[Fault]:
    if re.search(r"\n[ \t]*\n", text.rstrip()):
        reason = f"text follows a blank line in cue {name}; a blank line ends a cue, and the next needs its timing"
        yield Fault("blank line", reason, hides=True)
    if not text.strip():
        yield Fault("empty", f"cue {name} has no text; give it some, or remove the whole cue")
    if not is_last and not re.search(r"\n[ \t]*\n[ \t]*\Z", text):
        yield Fault("gap", f"cue {name} must end with a blank line")
    yield from elements.faults((name.lower(), bool(closes)) for closes, name in _STYLE.findall(text))
