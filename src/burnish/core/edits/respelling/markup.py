"""What a respelling needs in a document: the links to its heading, the underline, and a table's padding."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from urllib.parse import quote

from burnish.core.edits.hunks import Hunk
from burnish.core.edits.respelling.pieces import Pieces
from burnish.text.diff import Change
from burnish.text.draft import Span
from burnish.text.formats import outline_of
from burnish.text.formats.links import LinkAddress, address_of, destination
from burnish.text.formats.outline import Link, slug
from burnish.text.formats.rst import RULE

_PADDING = re.compile(r" +\|?|\||-{2,}|={2,}")

_Place = tuple[str, Span]


def take_links(pieces: Pieces) -> None:
    """Tie the words of each heading or label to one another, and to the same words in the links to it."""
    targets: dict[LinkAddress, _Place] = {}
    links: dict[LinkAddress | None, list[_Place]] = defaultdict(list)
    for path in pieces.rewrites:
        text = pieces.draft.text(path)
        outline = outline_of(path, text)
        for target in outline.targets:
            targets.setdefault(address_of(path, target), (path, target.span))
        for link in outline.links:
            links[destination(path, link)] += [(path, span) for span in _without_path(text, link)]
    for address, place in targets.items():
        # A checker may flag the word in a link and not in the heading, which it may not read.
        _take_echoes(pieces, [word for link in links[address] for word in pieces.within(*link)], [place])
        words = pieces.within(*place)
        pieces.tie([*words, *_take_echoes(pieces, words, links[address])])


def _without_path(text: str, link: Link) -> list[Span]:
    """The parts of a link around the path of its file, which does not change with a heading."""
    path = link.target.partition("#")[0] if link.scope == "url" else ""
    start = text.rfind(f"{path}#", *link.span)
    if not path or start < 0:
        return [link.span]
    return [Span(link.span.start, start), Span(start + len(path), link.span.end)]


def _take_echoes(pieces: Pieces, words: Sequence[Hunk], places: Sequence[_Place]) -> list[Hunk | None]:
    """Take the same words in these places, wherever the candidate respelt them in the same way."""
    swaps = dict.fromkeys((word.span.of(pieces.draft.text(word.path)), word.text) for word in words)
    echoes = []
    for (wrong, right), (path, span) in product(swaps, places):
        pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, _forms(wrong)))})(?![^\W_])", re.I)
        for found in pattern.finditer(pieces.draft.text(path), *span):
            echoes.append(pieces.take_likewise(path, Span(*found.span()), _forms(right)))
    return echoes


def _forms(word: str) -> list[str]:
    """The word as it is written in text and in anchors."""
    forms = [word, slug(word), quote(slug(word), errors="replace"), re.sub(r"\W+", "-", word)]
    return [form for form in dict.fromkeys(forms) if form]


def take_layout(pieces: Pieces) -> None:
    """Take the underlines and the padding that the candidate fitted to the words' new lengths."""
    for path in dict.fromkeys(hunk.path for hunk in pieces.words):
        old, new = (outline_of(path, draft.text(path)) for draft in (pieces.draft, pieces.candidate))
        for heading in _resized(pieces, path, old.headings, new.headings):
            _take_underline(pieces, path, heading)
        tables = [table.span for table in old.tables], [table.span for table in new.tables]
        for table in _resized(pieces, path, *tables):
            _take_padding(pieces, path, table)


def _resized(pieces: Pieces, path: str, old: Sequence[Span], new: Sequence[Span]) -> Iterator[Change]:
    """Each old block in which a word changes its length, with the block that holds the word in the candidate."""
    for block in old:
        words = [word for word in pieces.within(path, block) if word in pieces.words and _growth(word)]
        if words:
            landing = pieces.words[words[0]]
            index = bisect_right(new, landing.start, key=lambda span: span.start)
            if index and landing.end <= new[index - 1].end:
                yield Change(block, new[index - 1])


def _take_underline(pieces: Pieces, path: str, heading: Change) -> None:
    old, new = pieces.draft.text(path), pieces.candidate.text(path)
    before, after = pieces.marks(path, RULE, heading)
    if not before or [old[rule.start] for rule in before] != [new[rule.start] for rule in after]:
        return
    words = pieces.within(path, heading.old)
    title, their_title = (
        RULE.sub("", text).strip() for text in (_applied(old, heading.old, words), heading.new.of(new))
    )
    # An underline that was fitted to another wording is taken only in place of one that is now too short.
    if len(title) == len(their_title) or len(before[-1].of(old)) < len(title) <= len(after[-1].of(new)):
        pieces.attach(words, pieces.differing(path, before, after))


def _take_padding(pieces: Pieces, path: str, table: Change) -> None:
    """Take the padding of each row that keeps its width, or else of the whole table."""
    old, new = pieces.draft.files[path], pieces.candidate.files[path]
    words = [word for word in pieces.within(path, table.old) if word in pieces.words and _growth(word)]
    rows = {old.lines_around(word.span): new.lines_around(pieces.words[word]) for word in words}
    keep_width = all(was.end - was.start == now.end - now.start for was, now in rows.items())
    for region in [Change(*row) for row in rows.items()] if keep_width else [table]:
        before, after = pieces.marks(path, _PADDING, region)
        if len(before) == len(after):
            taken, padding = pieces.within(path, region.old), pieces.differing(path, before, after)
            if _applied(old.text, region.old, [*taken, *padding]) == region.new.of(new.text):
                pieces.attach([word for word in taken if _growth(word)], padding)


def _growth(hunk: Hunk) -> int:
    return len(hunk.text) - (hunk.span.end - hunk.span.start)


def _applied(text: str, region: Span, hunks: Sequence[Hunk]) -> str:
    """The region with the hunks applied."""
    parts: list[str] = []
    at = region.start
    for hunk in sorted(hunks, key=lambda hunk: hunk.span):
        parts += text[at : hunk.span.start], hunk.text
        at = hunk.span.end
    return "".join(parts) + text[at : region.end]
