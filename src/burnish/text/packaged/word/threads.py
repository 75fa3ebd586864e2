"""The comments in a Word file: read those that are open, and reply in their threads."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree

from burnish.text.draft import Span
from burnish.text.packaged.word.archive import Element, name_of
from burnish.text.packaged.word.parsing import Document
from burnish.text.packaged.word.runs import is_own_comment, make

_W15 = "http://schemas.microsoft.com/office/word/2012/wordml"
_PARAGRAPH_ID = "{http://schemas.microsoft.com/office/word/2010/wordml}paraId"
_ENTRY, _ID, _PARENT, _DONE = (f"{{{_W15}}}{name}" for name in ("commentEx", "paraId", "paraIdParent", "done"))
_EXTENDED = "http://schemas.microsoft.com/office/2011/relationships/commentsExtended"
_EXTENDED_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.commentsExtended+xml"
_MARKS = tuple(qn(f"w:comment{name}") for name in ("RangeStart", "RangeEnd", "Reference"))


@dataclass(frozen=True)
class Thread:
    id: str
    said: list[tuple[str, str]]
    """The author and the words of its first comment, and of each reply."""
    span: Span | None
    """What it is on, in the document's text. None where that is deleted."""


def open_threads(document: Document) -> list[Thread]:
    """List in the order of the text those that are not resolved, and in which Burnish does not have the last word."""
    part = document.archive.related(document.archive.main, RELATIONSHIP_TYPE.COMMENTS)
    if part is None:
        return []
    spans, threads = _spans(document), []
    for first, (replies, is_resolved) in _threads(document, document.archive.xml(part)).items():
        said = [(each.get(qn("w:author"), ""), words) for each in (first, *replies) if (words := _words_of(each))]
        if said and not is_resolved and not is_own_comment([first, *replies][-1]):
            threads.append(Thread(first.get(qn("w:id")), said, spans.get(first.get(qn("w:id")))))
    return sorted(threads, key=lambda thread: thread.span or Span(len(document.text), 0))


def _words_of(comment: Element) -> str:
    paragraphs = comment.iter(qn("w:p"))
    lines = ("".join(node.text or " " for node in each.iter(qn("w:t"), qn("w:br"))) for each in paragraphs)
    return "\n".join(lines).strip()


def _last_paragraph(comment: Element) -> Element:
    """The paragraph by whose id Word knows a comment."""
    return [comment, *comment.iter(qn("w:p"))][-1]


def _threads(document: Document, comments: Element) -> dict[Element, tuple[list[Element], bool]]:
    """For the first comment of each thread: its replies, and whether it is resolved."""
    part = document.archive.related(document.archive.main, _EXTENDED)
    entries = {each.get(_ID): each for each in document.archive.xml(part).iter(_ENTRY)} if part else {}
    listed = {each: _last_paragraph(each).get(_PARAGRAPH_ID) for each in comments.iter(qn("w:comment"))}
    parents = {each: entries[key].get(_PARENT) for each, key in listed.items() if key in entries}
    replies = defaultdict(list)
    for each, parent in parents.items():
        replies[parent].append(each)
    return {
        each: (replies[key] if key else [], key in entries and entries[key].get(_DONE) in ("1", "true"))
        for each, key in listed.items()
        if not parents.get(each) or parents[each] not in listed.values()
    }


def _spans(document: Document) -> dict[str, Span]:
    """By comment, the text in its range. One whose range shows none has the paragraph with its mark."""
    places, whole = {}, {}
    for paragraph in document.paragraphs:
        line = whole[paragraph.element] = Span(paragraph.start, paragraph.start + len(paragraph.line))
        at = paragraph.start + len(paragraph.marker) - paragraph.body.start
        for piece in paragraph.pieces:
            places[piece.node] = Span(max(at, line.start), min(at + len(piece.text), line.end))
            at += len(piece.text)
    spans: dict[str, Span] = {}
    for part in document.parts:
        within: set[str] = set()
        for node in document.archive.xml(part).iter():
            name, identity = name_of(node), node.get(qn("w:id"), "")
            if name == "commentRangeStart":
                within.add(identity)
            elif name == "commentRangeEnd":
                within.discard(identity)
            elif name == "commentReference" and (holder := next(node.iterancestors(qn("w:p")), None)) in whole:
                spans.setdefault(identity, whole[holder])
            elif node in places and places[node].start < places[node].end:
                spans |= {each: Span(spans.get(each, places[node]).start, places[node].end) for each in within}
    return spans


def reply(document: Document, comments: Element, thread: str, comment: Element) -> None:
    """Add a comment to the end of a thread, on the same words."""
    archive = document.archive
    first, (replies, _) = next(
        each for each in _threads(document, comments).items() if each[0].get(qn("w:id")) == thread
    )
    last = [first, *replies][-1].get(qn("w:id"))
    empty = etree.Element(f"{{{_W15}}}commentsEx", nsmap={"w15": _W15})
    part = archive.related(archive.main, _EXTENDED) or archive.add("commentsExtended", empty, _EXTENDED, _EXTENDED_TYPE)
    entries = archive.changing(part)
    comments.append(comment)
    roots = [comments, *map(archive.xml, document.parts)]
    taken = {each.get(_PARAGRAPH_ID) for root in roots for each in root.iter(qn("w:p"))}
    free = (key for number in count(0x0B000001) if (key := f"{number:08X}") not in taken)
    for each in first, comment:
        paragraph = _last_paragraph(each)
        paragraph.set(_PARAGRAPH_ID, key := paragraph.get(_PARAGRAPH_ID) or next(free))
        if not any(entry.get(_ID) == key for entry in entries):
            parent = {_PARENT: _last_paragraph(first).get(_PARAGRAPH_ID)} if each is comment else {}
            etree.SubElement(entries, _ENTRY, {_ID: key, **parent, _DONE: "0"})
    for story in document.parts:
        marks = [each for each in archive.xml(story).iter(*_MARKS) if each.get(qn("w:id")) in (thread, last)]
        for name, mark in {name_of(each): each for each in marks}.items():
            archive.changing(story)
            own = make(name, id=comment.get(qn("w:id")))
            if name == "commentReference":
                mark.getparent().addnext(make("r", own))
            else:
                mark.addnext(own)
