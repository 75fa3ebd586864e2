"""Cut a text into sections that stay the same when another is edited, so that verdicts on them can be reused."""

import re
import zlib
from itertools import pairwise

from burnish.text.draft import Span
from burnish.text.formats import outline_of

USUAL, LONGEST = 1500, 4000
_GAPS = (r"\n(?:[ \t]*\n)+", r"\n", r"[.!?] +", r"(?s).{1500}")


def _blocks(text: str, span: Span, level: int = 0) -> list[Span]:
    """Paragraphs, and where one is too long its lines, then its sentences."""
    cuts = [span.start, *(gap.end() for gap in re.compile(_GAPS[level]).finditer(text, *span)), span.end]
    parts = (Span(start, end) for start, end in pairwise(cuts) if end > start)
    return [block for p in parts for block in (_blocks(text, p, level + 1) if p.end - p.start > LONGEST else [p])]


def sections(path: str, text: str) -> list[Span]:
    """Cut at headings, and in long stretches at blocks chosen by their own opening words, not by their offsets."""
    starts, reached = [0], 0
    for heading in outline_of(path, text).headings:
        if text[reached : heading.start].strip():  # a heading with no text below it goes with the next
            starts.append(heading.start)
        reached = heading.end
    cuts = []
    for blocks in filter(None, (_blocks(text, Span(*chapter)) for chapter in pairwise([*starts, len(text)]))):
        cuts.append(blocks[0].start)
        for block in blocks[1:] if blocks[-1].end - blocks[0].start > LONGEST else ():
            drawn = zlib.crc32(block.of(text)[:60].encode("utf-8", "replace")) % USUAL < block.end - block.start
            if drawn or block.end - cuts[-1] > LONGEST:
                cuts.append(block.start)
    spans = (Span(start, start + len(text[start:end].rstrip())) for start, end in pairwise([*cuts, len(text)]))
    return [span for span in spans if span.end > span.start]
