"""SubRip subtitles. A cue's lines of text are prose. Cues stay numbered and well formed, and timings are facts."""

import re
from collections.abc import Iterator, Sequence

from burnish.text.draft import Span
from burnish.text.formats import elements
from burnish.text.formats.base import Document, Fault, shown
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts

_TIME = r"(\d{1,3}):([0-5]\d):([0-5]\d)([,.])(\d{3})"
_TIMING = regex(rf"{_TIME} +--> +{_TIME}(?: +[A-Za-z]\w*:\S+)*")
_HEAD = regex(r"(?<![^\n])(?:(?P<number>\d{1,9})[ \t]*\n)?(?P<timing>[\d:,. ]{5,20}[-–—]+ ?>[^\n]*)")
_STYLE = regex(r"<(/?)(i|b|u|font)\b[^<>]*>", re.I)


class Srt(Document):
    has_records = True

    def unit_starts(self, part: str) -> list[int]:
        return sorted({0, *(head.start() for head in _HEAD.finditer(part))})

    def key(self, record: str) -> str:
        head = _HEAD.match(record)
        return head["timing"] if head else record

    def reshaping(self, changes: Sequence[tuple[Span, str]]) -> list[int]:
        """The indexes of the changes that add, remove or renumber cues."""
        return [index for index, (span, new) in enumerate(changes) if _numbers(span.of(self.text)) != _numbers(new)]

    def prose(self, part: str) -> str:
        return _HEAD.sub("", part).strip()

    def facts(self, part: str) -> list[str]:
        timings = [time for head in _HEAD.finditer(part) for time in re.findall(r"\d[\d:,.]+", head["timing"])]
        return [*dict.fromkeys(timings), *facts(self.prose(part))]

    def find_faults(self) -> Iterator[Fault]:
        expected = None
        cues = [cue for cue in self.split(self.text) if cue.strip()]
        for index, cue in enumerate(cues):
            head = _HEAD.match(cue)
            if head is None or head["number"] is None:
                yield Fault("cue", f"{shown(cue)} must start with its number, and then its timing", hides=True)
                continue
            number = int(head["number"])
            if expected not in (None, number):
                yield Fault("number", f"cue {number} should be cue {expected}; number the cues in order")
            expected = number + 1
            yield from _timing_faults(number, head["timing"].strip())
            yield from _text_faults(number, cue[head.end() :], is_last=index == len(cues) - 1)


def _numbers(part: str) -> list[str]:
    return [head["number"] for head in _HEAD.finditer(part)]


def _timing_faults(number: int, timing: str) -> Iterator[Fault]:
    found = _TIMING.fullmatch(timing)
    form = f"the timing of cue {number} must have the form 00:00:01,000 --> 00:00:02,500"
    if found is None:
        yield Fault("timing", form, hides=True)
        return
    if "." in (found[4], found[9]):
        yield Fault("decimal point", form, may_be_custom=True)
    start, end = ([int(found[group + step]) for step in (0, 1, 2, 4)] for group in (1, 6))
    if end < start:
        yield Fault("order", f"cue {number} ends before it starts; keep its timing")


def _text_faults(number: int, text: str, *, is_last: bool) -> Iterator[Fault]:
    if re.search(r"\n[ \t]*\n", text.rstrip()):
        reason = f"text follows a blank line in cue {number}; a blank line ends a cue, and the next needs its timing"
        yield Fault("blank line", reason, hides=True)
    if not is_last and not re.search(r"\n[ \t]*\n[ \t]*\Z", text):
        yield Fault("gap", f"cue {number} must end with a blank line")
    yield from elements.faults((name.lower(), bool(closes)) for closes, name in _STYLE.findall(text))
