"""The numbered clauses in a Word file's text, and the references to them that are typed, such as "clause 4.2(a)"."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from burnish.text.draft import Span
from burnish.text.packaged.word.markers import Markers
from burnish.text.patterns import regex

_CLAUSE = (
    r"(?:sub-?)?(?:clause|section)s?|(?:cl|sec)s?\."
    r"|abschnitt(?:e?s|en?)?|ziffern?|klauseln?|cláusulas?|secci(?:ón|ones)"
)
_CITED = r"articles?|arts?\.|chapters?|§§?|artikels?|artículos?|articol[oi]"
"""Words that name the parts of laws and books as often as a document's own."""
_ITEM = r"(?:sub-?)?paragraphe?s?|paras?\.?|items?|(?<!\d )(?:steps?|points?)|absatz|punkt"
_ATTACHMENT = r"schedule|annex|appendix|exhibit|anlage|anhang"
_WORD = rf"(?i:{_CLAUSE}|see(?=\s\d+\.\d)|(?P<cited>{_CITED})|(?P<item>{_ITEM})|(?P<attachment>{_ATTACHMENT})s?)"
_LETTER = r"\((?:[a-z]{1,2}|[ivx]{1,5}|[A-Z]|\d{1,2})\)"
_NUMBER = rf"(?:(?:\d{{1,3}}|[IVX]{{1,6}}\b|[A-Z]\b)(?:\.\d{{1,3}})*+|{_LETTER})(?: ?{_LETTER})*+(?![\w%]|-[^\W\d])"
_TITLE = r"(?:\s\((?:[^()\n]|\([^()\n]*\)){3,80}\))?"
_FIRST = regex(rf"(?<!\w)(?P<word>{_WORD})\s?\u200e?(?P<number>{_NUMBER}){_TITLE}")
_FURTHER = regex(
    r"(?:[,;/]|[,;]? (?:and/or|and|or|und|et|y|&)|(?P<to> (?:to|through|bis)| ?[–-]))\s?"
    rf"(?P<word>{_WORD}\s?)?\u200e?(?=[\d(]|(?<=\w\s)[A-Z])(?P<number>{_NUMBER})(?!\s(?:day|week|month|year)){_TITLE}"
)
_WORK_AFTER = regex(
    r" (?:there(?:of|to)|of (?:that|such|said)\b|(?:Abs\. \d+ )?[A-Z][a-z]?[A-Z]\w*"
    r"|(?:of|in|des|der) (?:the )?(?P<name>[A-Z\d][\w-]*(?: [A-Z][\w-]*)*))"
)
_WORK_AFTER_CAPITALS = regex(r" OF THE (?P<name>\w+)")
_WORK_BEFORE = regex(r"(?:[A-Z]\.[A-Z]\.|\b(?:[A-Z]{3,5}|Code|Act(?: \d{4},?)?|Regulations?|Stat\.))\s?\Z")
_NAMED = regex(_WORD)
_TYPED = regex(r"(?:\d{1,3}(?:\.\d{1,3})*\.|\(\w{1,4}\))\s+|\d{1,3}(?:\.\d{1,3})+\s+(?![a-z\d])|\d{1,3}\t")
_TYPED_IN_HEADING = regex(rf"(?:{_WORD}\s(?:[IVX]+|[A-Z])\b|(?:\w+\s)??\d{{1,3}}(?:\.\d{{1,3}})*)[.:]?(?:\s+|$)")
_PART = regex(r"(?<=\| )[^|¶\n]+(?= [|¶])|(?<=¶ )[^|¶\n]+(?= [|¶])|^[^|\n].*", re.M)
_IN_CONTENTS = regex(r"\t\d+$")
COUNT = regex(r"\d+|[A-Za-z]+")
LETTERED = 9
"""The depth of an item such as (a) whose indent does not say it."""

Address = tuple[str, ...]
"""The counts that lead to a clause, such as 4, 2 and a."""


@dataclass(eq=False)
class Part:
    """A paragraph, on its line or in a cell."""

    marker: Span
    """What Word puts before it. A typed number is no part of that."""
    is_counted: bool
    """Whether Word gives it a number."""
    label: str
    """Its number, counted or typed."""
    words: Span
    address: Address = ()
    depth: int = 0
    series: tuple[bool, int] = (False, 0)
    """The run of clauses from 1 that it is in: whether they are headings, and which of the document's runs it is."""

    @property
    def number(self) -> str:
        """Its full number, such as 4.2(a)."""
        return written(self.address, "") if self.address else self.label


class Reference(NamedTuple):
    span: Span
    """That of its number."""
    address: Address
    kind: str
    """What it calls its target: a clause, an item, or a kind of attachment."""
    ends_a_range: bool = False
    is_own: bool = True
    """Whether it seems to lead into this document, which "section 5 of the Companies Act" does not."""


class Clauses:
    """One version of the text."""

    def __init__(self, text: str, markers: Markers) -> None:
        self.text = text
        found = (each for each in _PART.finditer(text) if not _IN_CONTENTS.search(each[0]))
        self.parts = [_part(each, markers) for each in found]
        self.numbered = [part for part in self.parts if part.label]
        above: list[Part] = []
        runs = Counter[bool]()
        for part in self.numbered:
            counts = tuple(COUNT.findall(_NAMED.sub("", part.label, count=1) if len(part.label) > 5 else part.label))
            above = [each for each in above if each.depth < part.depth]
            part.address = above[-1].address + counts if above and len(counts) == 1 else counts
            is_heading = part.marker.of(text).startswith("#")
            runs[is_heading] += part.address in (("1",), ("I",))
            part.series = above[-1].series if above else (is_heading, runs[is_heading])
            above.append(part)

    def references_in(self, part: Part) -> Iterator[Reference]:
        at, end = part.words
        while first := _FIRST.search(self.text, at, end):
            listed = [first]
            while (further := _FURTHER.match(self.text, listed[-1].end(), end)) and _goes_on(first, further):
                listed.append(further)
            at = listed[-1].end()
            address, is_own = Address(), not self._names_a_work(first, Span(at, end))
            for found in listed:
                counts = tuple(COUNT.findall(found["number"]))
                address = self._completed(counts, address, part) if found["number"].startswith("(") else counts
                is_called_so = not first["cited"] or "." in found["number"] or self._calls_parts(first["cited"])
                ends_a_range = bool(found.groupdict().get("to"))
                yield Reference(
                    Span(*found.span("number")), address, _kind(first), ends_a_range, is_own and is_called_so
                )

    def _completed(self, letters: Address, previous: Address, part: Part) -> Address:
        """The whole address of such as "(b)": beside the reference before it, or else in the clause around it."""
        if previous:
            return previous[: -len(letters)] + letters
        own = self._clause_around(part).address
        near = (own[:length] + letters for length in range(len(own), 0, -1))
        return next(filter(self._at.__contains__, near), ("", *letters))

    def _names_a_work(self, first: re.Match[str], after: Span) -> bool:
        if first["word"].isupper():  # among capitals, names do not stand out
            named = _WORK_AFTER_CAPITALS.match(self.text, *after)
        elif _WORK_BEFORE.search(self.text[max(0, first.start() - 16) : first.start()]):
            return True
        else:
            named = _WORK_AFTER.match(self.text, *after)
        return named is not None and not (named["name"] and self._calls_itself(named["name"]))

    def _calls_parts(self, word: str) -> bool:
        """Whether the document has this word for parts of its own: in their numbers, or as in "this Article"."""
        stem = word.rstrip("s.")[:7].lower()
        return any(part.label.lower().startswith(stem[:1] if "§" in stem else stem) for part in self.numbered) or bool(
            re.search(rf"\b(?:this|présent|presente|diese[rms]) {stem}", self.text, re.I)
        )

    def _calls_itself(self, name: str) -> bool:
        """Whether a name is that of this document or of a part of it: it stands after "this", or opens a title."""
        name = re.escape(name)
        this = r"\b(?:this|these|diese[rms]?) (?:(?-i:[A-Z]{2,}) )?"  # also as in "these NDA Terms"
        return re.search(rf"{this}{name}|^(?:#+ )?[\w ]{{0,40}}{name}$", self.text, re.I | re.M) is not None

    def target(self, reference: Reference, within: Part) -> Part | None:
        """The clause that a reference leads to. "4.2(a)" leads to 4.2 where (a) stands within its text."""
        for length in range(len(reference.address), 0, -1):
            fitting = [each for each in self._at.get(reference.address[:length], ()) if _may_be(each, reference)]
            if rest := reference.address[length:]:
                fitting = [each for each in fitting if f"({rest[0]})" in self._text_of(each)]
            if fitting and reference.kind == "item":
                return min(fitting, key=lambda each: (each.series[0], abs(each.words.start - within.words.start)))
            if fitting:
                own = self._clause_around(within)
                return max(fitting, key=lambda each: self._rank(each, own))
            if reference.address[length - 1].isdigit():
                break
        return None

    def _clause_around(self, part: Part) -> Part:
        return next((each for each in reversed(self.numbered) if each.words.start <= part.words.start), part)

    def _text_of(self, clause: Part) -> str:
        later = (each for each in self.numbered if each.words.start > clause.words.start and each.depth <= clause.depth)
        return self.text[clause.words.start : next((each.marker.start for each in later), len(self.text))]

    def _rank(self, part: Part, own: Part) -> tuple[bool, bool, bool, int]:
        """Of clauses with one number, the likeliest is in the same terms as the reference, or else in the main ones."""
        size = self._subclauses[part.series]
        return part.series == own.series and size > 0, part.series[0], size > 0 or part.is_counted, size

    @cached_property
    def _at(self) -> dict[Address, list[Part]]:
        found: dict[Address, list[Part]] = {}
        for part in self.numbered:
            found.setdefault(part.address, []).append(part)
        return found

    @cached_property
    def _subclauses(self) -> Counter[tuple[bool, int]]:
        return Counter(part.series for part in self.numbered if len(part.address) > 1)


def _part(found: re.Match[str], markers: Markers) -> Part:
    line, (start, end) = found[0].rstrip(), found.span()
    end, rank = start + len(line), len(line) - len(line.lstrip("#"))
    lead = len(line) - len(line.lstrip("# "))
    if counted := markers.numbered(line):
        marker = words = len(line) - len(counted[1])
    else:
        typed = (_TYPED_IN_HEADING if rank else _TYPED).match(line, lead)
        marker, words = lead, typed.end() if typed else lead
    label = line[lead:words].strip()
    level = markers.level_of_heading(line)
    if level is None:
        level = rank - 1 if rank else lead // 2
    depth = max(level, len(re.findall(r"\.\d", label)))
    if not depth and re.match(r"\(|[a-z]", label):
        depth = LETTERED
    return Part(Span(start, start + marker), bool(counted), label, Span(start + words, end), depth=depth)


def _goes_on(first: re.Match[str], further: re.Match[str]) -> bool:
    """Whether a number belongs to a list of references, as the quantity in "clause 2.2 and 3 copies" does not."""
    is_plural = first["word"].lower().endswith(("s", "§§"))
    is_alike = "." in further["number"] or "." not in first["number"]
    if further["word"]:
        return further["word"].lower()[:4] == first["word"].lower()[:4]
    return first["number"].endswith(")") if further["number"].startswith("(") else is_plural or is_alike


def _kind(found: re.Match[str]) -> str:
    return (found["attachment"] or ("item" if found["item"] else "clause")).lower()


def _may_be(part: Part, reference: Reference) -> bool:
    named = _NAMED.match(part.label)
    kinds = {_kind(named)} if named and named["attachment"] else {"clause", "item"}
    return reference.kind in kinds


def written(address: Address, like: str) -> str:
    """Write an address with the marks of another reference, or else as 4.2(a) is written."""
    if like.startswith("("):
        address = address[-len(COUNT.findall(like)) :]
    if len(COUNT.findall(like)) == len(address):
        counts = iter(address)
        return COUNT.sub(lambda _: next(counts), like)
    return address[0] + "".join(f".{count}" if count.isdigit() else f"({count})" for count in address[1:])
