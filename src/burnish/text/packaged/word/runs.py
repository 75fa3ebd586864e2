"""Cut and make runs in WordprocessingML, and mark them as tracked changes."""

import re
from collections.abc import Iterable
from copy import deepcopy
from itertools import count

from docx.oxml.ns import nsmap, qn
from lxml import etree

from burnish.text.packaged.word.archive import Element, name_of
from burnish.text.packaged.word.blocks import LINE_BREAK, Piece

AUTHOR = "Burnish"
FIRST_ID = 10_000
"""The lowest id to give out. LibreOffice 7.4 can mix up the footnotes where a comment's id is lower than theirs."""
DELETED_AS = {"t": "delText", "instrText": "delInstrText"}
_CHANGES = {"ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange", "numberingChange"}
_JOINERS = "\u200c\u200d"
_AFTER_THE_SETTINGS = ("rPr", "sectPr", "pPrChange")


def make(tag: str, *children: Element, **attributes: str) -> Element:
    element = etree.Element(
        qn(f"w:{tag}"), {qn(f"w:{key}"): value for key, value in attributes.items()}, {"w": nsmap["w"]}
    )
    element.extend(children)
    return element


def text_node(text: str) -> Element:
    node = make("t")
    set_text(node, text)
    return node


def set_text(node: Element, text: str) -> None:
    node.text = text
    node.set(qn("xml:space"), "preserve")


def untracked(settings: Element) -> Element:
    """Copy formatting, without the record of anyone's changes to it."""
    copy = deepcopy(settings)
    for each in [each for each in copy.iterdescendants() if name_of(each) in {*_CHANGES, "sectPr"}]:
        each.getparent().remove(each)
    return copy


def new_run(text: str, like: Piece | None, otherwise: Element | None = None) -> Element:
    """Make a run with the formatting of this piece or, where there is none, with the other settings."""
    run = make("r")
    settings = like.node.getparent().find(qn("w:rPr")) if like else otherwise
    if settings is not None:
        run.append(untracked(settings))
    for part in filter(None, re.split(f"({LINE_BREAK}|\t)", text)):
        run.append(make("br") if part == LINE_BREAK else make("tab") if part == "\t" else text_node(part))
    return run


def as_field(instruction: str, result: list[Element]) -> list[Element]:
    begin, separate, end = (make("r", make("fldChar", fldCharType=step)) for step in ("begin", "separate", "end"))
    code = make("instrText")
    set_text(code, instruction)
    return [begin, make("r", code), separate, *result, end]


def undelete(element: Element) -> None:
    """Turn the deleted text within an element into ordinary text."""
    for name, deleted in DELETED_AS.items():
        for node in element.iter(qn(f"w:{deleted}")):
            node.tag = qn(f"w:{name}")


def text_in(element: Element) -> str:
    """All of its text, deleted or not."""
    return "".join(each.text or "" for each in element.iter(qn("w:t"), qn("w:delText")))


def settings_of(paragraph: Element) -> Element:
    if paragraph.find(qn("w:pPr")) is None:
        paragraph.insert(0, make("pPr"))
    return paragraph.find(qn("w:pPr"))


def form_of(paragraph: Element) -> list[Element]:
    """The paragraph's own settings, without those of its mark and its section."""
    return [each for each in paragraph.iterfind("w:pPr/*", nsmap) if name_of(each) not in _AFTER_THE_SETTINGS]


def is_own_comment(comment: Element) -> bool:
    return AUTHOR in (comment.get(qn("w:author")), comment.get(qn("w:initials")))


class Marker:
    """Makes tracked changes, each with an id that nothing in the document has."""

    def __init__(self, roots: Iterable[Element], author: str | None = None) -> None:
        self.author = author or AUTHOR
        taken = {each.get(qn("w:id")) for root in roots for each in root.iter(etree.Element)}
        self._ids = (str(number) for number in count(FIRST_ID) if str(number) not in taken)

    def next_id(self) -> str:
        return next(self._ids)

    def change(self, tag: str, *children: Element) -> Element:
        """Make a tracked-change element. It has no date, so that the same edit always gives the same bytes."""
        return make(tag, *children, id=self.next_id(), author=self.author)

    def comment(self, message: str) -> Element:
        """Make a comment. Under another name its initials are "Burnish", so that a later run knows it for its own."""
        text = "".join(character if character.isprintable() or character in _JOINERS else " " for character in message)
        paragraph = make("p", make("r", make("annotationRef")), new_run(text, None))
        initials = "B" if self.author == AUTHOR else AUTHOR
        return make("comment", paragraph, id=self.next_id(), author=self.author, initials=initials)

    def copied(self, settings: Element) -> Element:
        """Copy formatting together with earlier changes to it, which get ids of their own."""
        copy = deepcopy(settings)
        for each in copy.iter():
            if name_of(each) in _CHANGES:
                each.set(qn("w:id"), self.next_id())
        return copy

    def split_after(self, child: Element) -> None:
        """Make this the last child of its run or earlier insertion. What follows it goes to a new one."""
        parent, rest = child.getparent(), list(child.itersiblings())
        if not rest:
            return
        second = parent.makeelement(parent.tag, parent.attrib)
        if name_of(parent) in _CHANGES:
            second.set(qn("w:id"), self.next_id())
        elif (settings := parent.find(qn("w:rPr"))) is not None:
            second.append(self.copied(settings))
        parent.addnext(second)
        second.extend(rest)

    def split_before(self, child: Element) -> None:
        previous = child.getprevious()
        if previous is not None and name_of(previous) != "rPr":
            self.split_after(previous)

    def delete(self, node: Element) -> Element:
        """Mark one child of a run as deleted, and give the deletion."""
        self.split_before(node)
        self.split_after(node)
        run = node.getparent()
        if name_of(node) == "t":
            set_text(node, node.text)
        if name_of(node) in DELETED_AS:
            node.tag = qn(f"w:{DELETED_AS[name_of(node)]}")
        deletion = run.getprevious()
        if deletion is None or name_of(deletion) != "del" or deletion.get(qn("w:author")) != self.author:
            deletion = self.change("del")
            run.addprevious(deletion)
        deletion.append(run)
        return deletion

    def mark(self, paragraph: Element, tag: str) -> None:
        """Track the paragraph's mark as inserted or deleted."""
        settings = settings_of(paragraph)
        if settings.find(qn("w:rPr")) is None:
            settings.insert(len(form_of(paragraph)), make("rPr"))
        of_mark = settings.find(qn("w:rPr"))
        if of_mark.find(qn(f"w:{tag}")) is None:
            of_mark.insert(len(of_mark.findall(qn("w:ins"))), self.change(tag))

    def as_move(self, deleted: Element, inserted: Element) -> None:
        """Track a paragraph that was deleted whole, and one that was inserted whole, as a move."""
        name = f"move{self.next_id()}"
        undelete(deleted)
        for paragraph, old, new in (deleted, "del", "moveFrom"), (inserted, "ins", "moveTo"):
            for change in list(paragraph.iter(qn(f"w:{old}"))):
                change.tag = qn(f"w:{new}")
            start = make(f"{new}RangeStart", id=self.next_id(), author=self.author, name=name)
            settings_of(paragraph).addnext(start)
            paragraph.addnext(make(f"{new}RangeEnd", id=start.get(qn("w:id"))))

    def reform(self, paragraph: Element, form: list[Element]) -> None:
        """Give the paragraph these settings, as a tracked change."""
        old = form_of(paragraph)
        if _outline(old) == _outline(form):
            return
        settings = settings_of(paragraph)
        for each in old:
            settings.remove(each)
        settings[:0] = [untracked(each) for each in form]
        if settings.find(qn("w:pPrChange")) is None:
            settings.append(self.change("pPrChange", make("pPr", *old)))


def _outline(form: list[Element]) -> list[object]:
    return [(each.tag, dict(each.attrib)) for setting in form for each in setting.iter()]
