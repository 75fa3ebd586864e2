"""Parts of files that are shown to a model for reading, and the choice of those that concern a topic."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from burnish.text.draft import File, Span
from burnish.text.sections import sections

# Chinese, Japanese and Thai put no spaces between words, so there each character counts as one.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")


@dataclass(frozen=True)
class Excerpt:
    """A span of a file."""

    path: str
    file: File
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.file.text)

    @property
    def size(self) -> int:
        return self.span.end - self.span.start

    @property
    def lines(self) -> str:
        """Its lines, such as `3-10 of 52`."""
        line_at = self.file.line_at
        last = line_at(max(self.span.start, self.span.end - 1))
        return f"{line_at(self.span.start)}-{last} of {line_at(self.file.body.end)}"

    def shortened(self, size: int) -> "Excerpt":
        """Its first `size` characters or fewer, cut at a line's end where it has one."""
        if self.size <= size:
            return self
        start = self.span.start
        last_whole = self.file.lines(self.file.line_at(start + size) - 1)
        end = last_whole.end if start < last_whole.end <= start + size else start + size
        return Excerpt(self.path, self.file, Span(start, end))


def about(topic: str, files: Mapping[str, File], budget: int) -> list[Excerpt]:
    """The files whole if they fit in `budget` characters, else the sections that share the topic's rarest words."""
    whole = [Excerpt(path, file, file.body) for path, file in files.items()]
    if sum(each.size for each in whole) <= budget:
        return whole
    parts = [part for path, file in files.items() for part in _sections(path, file)]
    weights = _weights(_words(topic), [words for _, words in parts])
    chosen = []
    for index in sorted(range(len(parts)), key=lambda index: -weights[index]):
        excerpt, _ = parts[index]
        if weights[index] and excerpt.size <= budget:
            budget -= excerpt.size
            chosen.append(index)
    return [parts[index][0] for index in sorted(chosen)]


def relevance(topic: str, texts: Sequence[str]) -> list[float]:
    """Weigh each text by the words that it shares with the topic. A word that few of the texts hold weighs more."""
    return _weights(_words(topic), [_words(text) for text in texts])


def _weights(wanted: frozenset[str], texts: Sequence[frozenset[str]]) -> list[float]:
    shared = [words & wanted for words in texts]
    counts = Counter(word for words in shared for word in words)
    return [sum(math.log(1 + len(texts) / counts[word]) for word in sorted(words)) for words in shared]


@lru_cache(maxsize=4096)
def _sections(path: str, file: File) -> list[tuple[Excerpt, frozenset[str]]]:
    spans = sections(path, file.text)
    return [(Excerpt(path, file, span), _words(span.of(file.text))) for span in spans]


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))
