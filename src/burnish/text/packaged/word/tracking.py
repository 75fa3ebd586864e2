"""Make the planned changes in a Word document's XML, as tracked changes with comments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn

from burnish.text.draft import Cause, Replies, Span
from burnish.text.packaged.word.archive import Archive, Element, name_of
from burnish.text.packaged.word.blocks import Paragraph, Piece, Row
from burnish.text.packaged.word.cancelling import cancel_out
from burnish.text.packaged.word.parsing import Document, boxes_in, neighbour
from burnish.text.packaged.word.planning import Form, Reformed, Replaced, Reworded, Step
from burnish.text.packaged.word.rewording import Splice, Styled
from burnish.text.packaged.word.runs import (
    Marker,
    as_field,
    form_of,
    make,
    new_run,
    set_text,
    settings_of,
    text_in,
    text_node,
    untracked,
)
from burnish.text.packaged.word.threads import reply

_EARLIER_INSERTIONS = ("ins", "moveTo")

UNKNOWN_CAUSE = "Revised by Burnish."


def track(
    document: Document, steps: Sequence[Step], causes: Sequence[Cause], author: str | None, replies: Replies
) -> bytes:
    tracker = _Tracker(document, causes, author)
    # Whole paragraphs come first, while every other paragraph is still in one piece.
    for step in sorted(steps, key=lambda step: isinstance(step, Reworded)):
        match step:
            case Reworded():
                tracker.reword(step.splices)
            case Reformed():
                tracker.reform(step)
            case Replaced():
                tracker.replace(step)
    tracker.settle_last_marks()
    if document.is_whole:
        tracker.tidy()
    tracker.answer(replies)
    return document.archive.packed()


class _Tracker:
    def __init__(self, document: Document, causes: Sequence[Cause], author: str | None) -> None:
        self._forms = {each: form_of(each.element) for each in document.paragraphs}
        self._document, self._causes = document, causes
        self._comments = comments_in(document.archive)
        self._parts = {document.archive.xml(part): part for part in document.parts}
        self._marker = Marker([*self._parts, self._comments], author)
        self._whole: dict[Element, str] = {}
        """The paragraphs that are inserted or deleted whole, each with "ins" or "del"."""
        self._figures: dict[Element, None] = {}
        """Those whose text boxes have changed."""

    def reword(self, splices: Sequence[Splice]) -> None:
        for _, group in groupby(splices, lambda splice: splice.paragraph):
            own = list(group)
            pieces = _cut(own[0].paragraph, {offset for splice in own for offset in splice.span})
            made = [(self._splice(splice, pieces), cause_at(splice.place, self._causes)) for splice in own]
            for cause, alike in groupby(made, lambda each: each[1]):
                elements = [element for changes, _ in alike for element in changes]
                if elements:
                    self._comment(elements[0], elements[-1], cause)

    def reform(self, step: Reformed) -> None:
        paragraph = step.paragraph
        for element in paragraph.opening, _with_its_mark(paragraph.element):
            self._marker.reform(element, self._settings(step.form))
        content = [each for each in paragraph.opening if name_of(each) != "pPr"]
        place = Span(paragraph.start, paragraph.start + len(paragraph.marker))
        self._comment(content[0], content[-1], cause_at(place, self._causes))

    def replace(self, step: Replaced) -> None:
        changes = []
        for paragraph in step.deleted:
            changes += self._delete(paragraph.pieces)
            if paragraph.element.find("w:pPr/w:sectPr", nsmap) is None:
                self._whole[paragraph.element] = "del"
        made = [self._paragraph(form, text) for form, text in step.inserted]
        self._put_beside(step, made)
        for element in made:
            self._whole[element] = "ins"
            changes += element.iter(qn("w:ins"))
        if any(paragraph.is_note for paragraph in step.deleted):
            for change in changes:
                self._note_change(change)
        elif changes:
            # The comment is a point within the change. With a range over it, LibreOffice would give the paragraph's
            # style to the next one when the paragraph goes.
            self._note_change(changes[-1])
            if cause := cause_at(step.place, self._causes):
                changes[-1].append(add_comment(self._comments, self._marker, cause))

    def answer(self, replies: Replies) -> None:
        for thread, text in replies:
            reply(self._document, self._comments, thread, self._marker.comment(text))

    def settle_last_marks(self) -> None:
        """Track the marks of whole paragraphs.

        The last mark of a cell or of the body, or the one before a table, can never go. There the mark before the
        paragraph is tracked instead, as Word does.
        """
        marks = dict(self._whole)
        for last in [element for element in self._whole if neighbour(element, after=True) is None]:
            self._shift_marks(last, marks)
        for element, tag in marks.items():
            self._marker.mark(element, tag)

    def tidy(self) -> None:
        """Mark moves as such, cancel out what undoes an earlier run, and update the copy that a text box may have."""
        inserted = {_words(each): each for each, tag in self._whole.items() if tag == "ins" and _is_only(each, tag)}
        for deleted in (each for each, tag in self._whole.items() if tag == "del" and _is_only(each, tag)):
            if _words(deleted) in inserted:
                self._marker.as_move(deleted, inserted.pop(_words(deleted)))
        for root in self._parts:
            cancel_out(root, self._comments, self._marker.author)
        for figure in self._figures:
            for box, copy in zip(boxes_in(figure[0]), boxes_in(figure[-1]), strict=False):
                copy[:] = list(self._marker.copied(box))

    def _shift_marks(self, last: Element, marks: dict[Element, str]) -> None:
        tag, before = marks[last], last
        while before is not None and marks.get(before) == tag:
            before = neighbour(before, after=False)
        if before is None or before.find("w:pPr/w:sectPr", nsmap) is not None:
            if tag == "del":
                del marks[last]  # an empty paragraph stays
            return
        del marks[last]
        if tag == "del":
            if marks.get(before) != "ins":
                self._marker.reform(last, form_of(before))
                marks[before] = "del"
            return
        own = [untracked(each) for each in form_of(last)]
        settings_of(last)[:] = self._marker.copied(settings_of(before))  # it takes over that paragraph's mark
        self._marker.reform(last, own)
        if marks.get(before) != "del":
            marks[before] = "ins"
            return
        # One mark cannot serve both, so the last deleted paragraph takes in the first inserted one.
        first = next(before.itersiblings(qn("w:p")))
        self._marker.reform(before, form_of(first))
        before.extend([each for each in first if name_of(each) != "pPr"])
        first.getparent().remove(first)
        del marks[before]
        if marks.pop(first, None):
            marks[before] = "ins"

    def _delete(self, pieces: Sequence[Piece]) -> list[Element]:
        """Delete the pieces, and the fields of the cross-references among them. Give the deletions in order."""
        nodes: list[Element] = []
        for wrapper, own in groupby(pieces, lambda piece: piece.wrapper):
            marks = wrapper.nodes if wrapper and wrapper.is_number else []
            nodes += [*marks[:-1], *(piece.node for piece in own), *marks[-1:]]
        return [self._marker.delete(node) for node in nodes]

    def _splice(self, splice: Splice, pieces: Sequence[tuple[int, Piece]]) -> list[Element]:
        """Make one replacement, and give its deletions and insertions in order."""
        marker, (start, end) = self._marker, splice.span
        deleted = [piece for offset, piece in pieces if start <= offset < end]
        changes = self._delete(deleted)
        before = next((piece for offset, piece in reversed(pieces) if offset < end), None)
        after = next((piece for offset, piece in pieces if offset >= end), None)
        spot = make("spot")
        if splice.text:
            is_split = any("\n" in text for text, _ in splice.text)
            replaces_within = bool(deleted) and deleted[0].wrapper is deleted[-1].wrapper and not is_split
            replaces_within &= not any(piece.wrapper and piece.wrapper.is_number for piece in deleted)
            self._place(spot, splice.paragraph, before, after, stays_within=replaces_within)
            for text, like in splice.text:
                changes += self._insert(spot, text, like)
            spot.getparent().remove(spot)
        if splice.joins:
            marker.mark(splice.paragraph.element, "del")
            self._note_change(splice.paragraph.element)
        return changes

    def _place(
        self, spot: Element, paragraph: Paragraph, before: Piece | None, after: Piece | None, *, stays_within: bool
    ) -> None:
        """Put the spot between two pieces: outside every run and tracked change, and outside a link that ends there."""
        if before:
            wrapper = before.wrapper
            stays = stays_within or (after is not None and after.wrapper is wrapper)
            if wrapper and wrapper.last is not None and not stays:
                wrapper.last.addnext(spot)
            else:
                before.node.addnext(spot)
        elif after:
            (after.wrapper.first if after.wrapper else after.node).addprevious(spot)
        else:
            paragraph.element.append(spot)
        while name_of(parent := spot.getparent()) in ("r", "del", *_EARLIER_INSERTIONS):
            previous = spot.getprevious()
            if previous is None or name_of(previous) == "rPr":
                parent.addprevious(spot)
            else:
                self._marker.split_after(spot)
                parent.addnext(spot)

    def _insert(self, spot: Element, text: str, like: Piece | None) -> list[Element]:
        insertions = []
        for number, line in enumerate(text.split("\n")):
            if number:
                self._split_paragraph(spot)
            if line:
                of_mark = spot.getparent().find("w:pPr/w:rPr", nsmap)  # an empty paragraph's font is that of its mark
                runs = [new_run(line, like, of_mark)]
                if like and like.wrapper and like.wrapper.is_number:
                    runs = as_field(like.wrapper.instruction, runs)
                insertions.append(self._marker.change("ins", *runs))
                spot.addprevious(insertions[-1])
        if not insertions:  # something for the comment to hold on to
            insertions.append(make("r"))
            spot.addprevious(insertions[-1])
        return insertions

    def _split_paragraph(self, spot: Element) -> None:
        """Move what stands before the spot to a new paragraph, whose mark is an insertion."""
        paragraph, first = spot.getparent(), make("p")
        if (settings := paragraph.find(qn("w:pPr"))) is not None:
            first.append(untracked(settings))
        paragraph.addprevious(first)
        first.extend([each for each in reversed(list(spot.itersiblings(preceding=True))) if name_of(each) != "pPr"])
        self._marker.mark(first, "ins")

    def _paragraph(self, form: Form, text: Styled) -> Element:
        paragraph = make("p", make("pPr", *map(untracked, self._settings(form))))
        of_mark = form.like.element.find("w:pPr/w:rPr", nsmap) if form.like and self._document.is_whole else None
        if of_mark is not None:  # its number is set in this
            paragraph[0].append(untracked(of_mark))
        lacks_style = form.heading and not self._document.styles.heading_style(form.heading)
        for wrapper, stretches in groupby(text, lambda stretch: stretch[1].wrapper if stretch[1] else None):
            runs = [new_run(part, like) for part, like in stretches]
            for run in runs:
                if lacks_style and run.find(qn("w:rPr")) is None:
                    run.insert(0, make("rPr", make("b")))
            if wrapper and (wrapper.is_link or wrapper.is_number):
                runs = as_field(wrapper.instruction or self._instruction_for(wrapper.first), runs)
            paragraph.append(self._marker.change("ins", *runs))
        return paragraph

    def _instruction_for(self, element: Element) -> str:
        """Write a link as a field, since only that can be a tracked insertion."""
        link = next(element.iter(qn("w:hyperlink")), element)
        part = self._parts[element.getroottree().getroot()]
        address = self._document.archive.target(part, link.get(qn("r:id"))).replace('"', "%22")
        words = ["HYPERLINK", f'"{address}"'] if address else ["HYPERLINK"]
        if anchor := link.get(qn("w:anchor")):
            words.append(f'\\l "{anchor}"')
        return " ".join(words)

    def _settings(self, form: Form) -> list[Element]:
        if form.like:
            return self._forms[form.like]
        if not form.heading:
            return []
        if style := self._document.styles.heading_style(form.heading):
            return [make("pStyle", val=style)]
        return [make("keepNext"), make("outlineLvl", val=str(form.heading - 1))]

    def _put_beside(self, step: Replaced, made: Sequence[Element]) -> None:
        if step.beside is None:
            return
        element = step.beside.table if isinstance(step.beside, Row) else step.beside.element
        if not step.after:
            element = step.beside.opening if isinstance(step.beside, Paragraph) else element
            while name_of(element.getparent()) == "sdtContent" and element.getprevious() is None:
                element = element.getparent().getparent()
            for paragraph in made:
                element.addprevious(paragraph)
            return
        element = _with_its_mark(element)
        if isinstance(step.beside, Paragraph) and step.beside.ends_in_field:
            element = next(filter(_ends_a_field, element.itersiblings()), element)
        while name_of(element.getparent()) == "sdtContent" and not any(
            _shows_text(each) for each in element.itersiblings()
        ):
            element = element.getparent().getparent()
        for paragraph in reversed(made):
            element.addnext(paragraph)

    def _comment(self, first: Element, last: Element, message: str) -> None:
        self._note_change(first)
        marks = self._document.note_marks
        # Only the body can hold a comment. One on a note or a text box goes on its mark, and a header gets none.
        while note := [each for each in first.iterancestors() if each in marks]:
            first = last = marks[note[0]].getparent()
            self._note_change(first)
        if not message or name_of(first.getroottree().getroot()) in ("hdr", "ftr"):
            return
        first, last = _outside_insertions(first), _outside_insertions(last)
        attach(add_comment(self._comments, self._marker, message), first, last)

    def _note_change(self, element: Element) -> None:
        self._figures |= {each: None for each in element.iterancestors("{*}AlternateContent") if len(each) > 1}
        self._document.archive.changing(self._parts[element.getroottree().getroot()])


def _cut(paragraph: Paragraph, offsets: set[int]) -> list[tuple[int, Piece]]:
    """Cut the paragraph's text nodes at these offsets, and give each piece with its own offset."""
    pieces, start = [], 0
    for piece in paragraph.pieces:
        end = start + len(piece.text)
        pieces.append((start, piece))
        if name_of(piece.node) == "t":
            for offset in sorted(offset for offset in offsets if start < offset < end):
                at, last = pieces[-1]
                text = last.node.text
                set_text(last.node, text[: offset - at])
                last.node.addnext(text_node(text[offset - at :]))
                pieces.append((offset, replace(last, node=last.node.getnext())))
        start = end
    return pieces


def _outside_insertions(element: Element) -> Element:
    """The earlier tracked insertion around the element, else the element. A comment must outlast its rejection."""
    parent = element.getparent()
    return parent if name_of(parent) in _EARLIER_INSERTIONS else element


def _with_its_mark(paragraph: Element) -> Element:
    """The paragraph whose mark will end this one. That is a later one where an earlier change deleted all up to it."""
    while paragraph.find("w:pPr/w:rPr/w:del", nsmap) is not None:
        following = neighbour(paragraph, after=True)
        if following is None or _shows_text(following):
            break
        paragraph = following
    return paragraph


def _words(paragraph: Element) -> str:
    """Its text without the numbers of its cross-references, which may change as it moves."""
    has_fields = paragraph.find(".//w:fldChar", nsmap) is not None
    return re.sub(r"\d+|\(\w+\)", "", text_in(paragraph)) if has_fields else text_in(paragraph)


def _is_only(paragraph: Element, tag: str) -> bool:
    """Whether the paragraph's mark has this change, and the paragraph has no other kind."""
    others = (qn(f"w:{name}") for name in ("ins", "del", "moveFrom", "moveTo", "pPrChange") if name != tag)
    return paragraph.find(f"w:pPr/w:rPr/w:{tag}", nsmap) is not None and next(paragraph.iter(*others), None) is None


def _ends_a_field(element: Element) -> bool:
    return element.find(".//w:fldChar[@w:fldCharType='end']", nsmap) is not None


def _shows_text(element: Element) -> bool:
    return next(element.iter(qn("w:t")), None) is not None


def comments_in(archive: Archive) -> Element:
    """The document's comments, ready to be added to."""
    part = archive.related(archive.main, RELATIONSHIP_TYPE.COMMENTS)
    part = part or archive.add("comments", make("comments"), RELATIONSHIP_TYPE.COMMENTS, CONTENT_TYPE.WML_COMMENTS)
    return archive.changing(part)


def cause_at(place: Span, causes: Sequence[Cause]) -> str:
    """The message of the finding whose edit fits this place best."""

    def distance(cause: Cause) -> int:
        return abs(cause[0].start - place.start) + abs(cause[0].end - place.end)

    near = [cause for cause in causes if cause[0].start <= place.end and place.start <= cause[0].end]
    return min(near, key=distance)[1] if near else UNKNOWN_CAUSE


def add_comment(comments: Element, marker: Marker, message: str) -> Element:
    """Add a comment, and give a run that refers to it."""
    comments.append(marker.comment(message))
    return make("r", make("commentReference", id=comments[-1].get(qn("w:id"))))


def attach(reference: Element, first: Element, last: Element) -> None:
    """Put a comment on all from `first` to `last`."""
    identity = reference[0].get(qn("w:id"))
    first.addprevious(make("commentRangeStart", id=identity))
    last.addnext(reference)
    last.addnext(make("commentRangeEnd", id=identity))
