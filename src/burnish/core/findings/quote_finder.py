"""Find where findings' quotes stand in a file, without reading a long line again for each of them."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from burnish.core.findings.finding import Finding
from burnish.text.draft import Draft, File, Span, loosely
from burnish.text.line_ends import plain_offsets

MOST_SCANS = 20
"""A line that has been searched this often gets an index of its words."""
_WORD = re.compile(r"\w+")
_RARE_LINE_END = re.compile(r"\r(?!\n)|[\v\f\x1c-\x1e\x85\u2028\u2029]")


class QuoteFinder:
    """Finds quotes in one file."""

    def __init__(self, file: File) -> None:
        self.file = file
        self._found: dict[tuple[str, Span], list[Span]] = {}
        self._scans: Counter[Span] = Counter()
        self._indexes: dict[Span, dict[str, list[int]]] = {}

    def find(self, quote: str, finding: Finding, occurrence: int = 0, *, whole_words: bool = False) -> Span | None:
        """Where the quote stands, at the finding's line and nearest to its column. Whole words are tried first."""
        if not quote.strip():
            return None
        whole = loosely(quote, whole_words=True)
        patterns = [whole, f"(?i){whole}"]
        if not whole_words:
            patterns.append(loosely(quote))
        for line in self._lines_meant(finding.line):
            for pattern in patterns:
                if (pattern, line) not in self._found:
                    self._found[pattern, line] = self._search(pattern, quote, line, whole_words=whole in pattern)
                spans = self._found[pattern, line]
                if spans and finding.column:
                    return _nearest(spans, line.start + finding.column - 1)
                if spans:
                    return spans[min(occurrence, len(spans) - 1)]
        return None

    def _search(self, pattern: str, quote: str, line: Span, *, whole_words: bool) -> list[Span]:
        """The matches that start in the line."""
        compiled, limit = re.compile(pattern), line.end + 2 * len(quote) + 80
        self._scans[line] += 1
        first_word = _WORD.match(quote.lstrip())
        if not whole_words or not first_word or self._scans[line] <= MOST_SCANS:
            matches = compiled.finditer(self.file.text, line.start, limit)
            return [Span(*match.span()) for match in matches if match.start() < line.end]
        spans: list[Span] = []
        for start in self._index(line).get(_folded(first_word[0]), ()):
            match = compiled.match(self.file.text, start, limit)
            if match and (not spans or spans[-1].end <= start):
                spans.append(Span(*match.span()))
        return spans

    def _index(self, line: Span) -> dict[str, list[int]]:
        """Where each word of the line starts."""
        if line not in self._indexes:
            self._indexes[line] = defaultdict(list)
            for word in _WORD.finditer(self.file.text, *line):
                self._indexes[line][_folded(word[0])].append(word.start())
        return self._indexes[line]

    def _lines_meant(self, number: int | None) -> Iterator[Span]:
        """Yield the numbered line's span by each way that checkers count lines. With no number, the whole file."""
        if not number:
            yield Span(0, len(self.file.text))
            return
        yield self.file.lines(number)
        for ends in self._other_line_ends:
            if 0 < number < len(ends):
                yield Span(ends[number - 1], ends[number])

    @cached_property
    def _other_line_ends(self) -> list[list[int]]:
        text = self.file.saved_text
        if not _RARE_LINE_END.search(text):
            return []
        countings = text.splitlines(keepends=True), [f"{line}\n" for line in text.split("\n")]
        in_plain_text = plain_offsets(text)
        return [[0, *map(in_plain_text, accumulate(map(len, lines)))] for lines in countings]


def finders_for(findings: Iterable[Finding], draft: Draft) -> dict[str | None, QuoteFinder]:
    """Make a `QuoteFinder` for each file of the draft that a finding names, by path."""
    paths = {finding.path or "" for finding in findings}
    return {path: QuoteFinder(draft.files[path]) for path in paths if path in draft.files}


def _nearest(spans: list[Span], offset: int) -> Span:
    after = bisect_left(spans, offset, key=lambda span: span.start)
    return min(spans[max(0, after - 1) : after + 1], key=lambda span: abs(span.start - offset))


def _folded(word: str) -> str:
    """Case-fold a word, so that words that match when case is ignored are equal, the Turkish forms of I included."""
    return word.replace("İ", "I").upper().casefold()
