"""Line ends and the byte-order mark: taken out where a text is read, and put back where it is given out.

A *saved* text is as the user has it, with CRLF, CR or LF in any mixture. Its *plain* text has only LF, and no
byte-order mark. All that judges, cuts or shows a draft works on plain text, and offsets count its characters.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from burnish.text.patterns import regex

BYTE_ORDER_MARK = "\ufeff"
_LINE_END = regex(r"\r\n|\n|\r")
_LEFT_OUT = regex(r"\r(?=\n)")


def plain(saved: str) -> str:
    """The text with LF for every line end, and without a byte-order mark."""
    return with_line_feeds(saved.lstrip(BYTE_ORDER_MARK))


def with_line_feeds(text: str) -> str:
    """The text with LF for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def saved_like(model: str, text: str) -> str:
    """Give a plain text the byte-order mark and line ends of the saved text `model`, of which it is a version."""
    ends = ends_of(model) or ["\n"]
    if len(set(ends)) == 1:
        return mark_of(model) + text.replace("\n", ends[0])
    sources = _sources(plain(model).split("\n"), text.split("\n"))
    return mark_of(model) + with_ends(text, (ends[min(source, len(ends) - 1)] for source in sources))


def ends_of(saved: str) -> list[str]:
    """List the line ends of a saved text, in order."""
    return _LINE_END.findall(saved)


def with_ends(text: str, ends: Iterable[str]) -> str:
    """Give the lines of a plain text these ends, in order."""
    *lines, last = text.split("\n")
    pieces = [""]
    for line, end in zip(lines, ends, strict=False):
        would_merge = not line and end == "\n" and pieces[-1].endswith("\r")  # the two ends would read as one
        pieces.append(line + ("\r\n" if would_merge else end))
    return "".join(pieces) + last


def saved_change(saved: str, start: int, end: int, new: str) -> tuple[str, str]:
    """Give the saved text between two plain offsets, and the plain text `new` with the line ends used there."""
    in_plain_text, offsets = plain_offsets(saved), range(len(saved) + 1)
    start, end = (bisect_left(offsets, at, lo=len(mark_of(saved)), key=in_plain_text) for at in (start, end))
    old = saved[start:end]
    nearest = _LINE_END.search(saved, start) or _LINE_END.search(saved)
    return old, saved_like(old if _LINE_END.search(old) or not nearest else nearest[0], new)


@lru_cache(maxsize=8)
def plain_offsets(saved: str) -> Callable[[int], int]:
    """Make a function that turns an offset in a saved text into the offset in its plain text."""
    left_out = array("q", range(len(mark_of(saved))))
    left_out.extend(found.start() for found in _LEFT_OUT.finditer(saved))
    return lambda offset: offset - bisect_left(left_out, offset)


def mark_of(saved: str) -> str:
    """The byte-order mark with which a saved text starts, if any."""
    return saved[: len(saved) - len(saved.lstrip(BYTE_ORDER_MARK))]


def _sources(old: list[str], new: list[str]) -> Iterator[int]:
    """For each new line, the index of the old line whose end it takes. An added line takes that of the one above."""
    from rapidfuzz.distance import Levenshtein

    old_at = new_at = 0
    for same in Levenshtein.opcodes(old, new, score_hint=32).as_matching_blocks():
        if same.b > new_at:
            last = max(same.a - 1, 0)
            yield from (min(old_at + step, last) for step in range(same.b - new_at - 1))
            yield last
        old_at, new_at = same.a + same.size, same.b + same.size
        yield from range(same.a, old_at)
