"""Read a Word document's XML as blocks. Earlier tracked changes are read as if they were accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import nsmap, qn

from burnish.text.packaged.word.archive import Archive, Element, damaged, name_of
from burnish.text.packaged.word.blocks import LINE_BREAK, NEXT_IN_CELL, Block, Paragraph, Piece, Row, Wrapper
from burnish.text.packaged.word.markers import Markers
from burnish.text.packaged.word.runs import as_field
from burnish.text.packaged.word.styles import Styles, value_of

_NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": LINE_BREAK, "noBreakHyphen": "‑"}
_OBJECTS = dict.fromkeys(["drawing", "pict", "object", "AlternateContent"], "[figure]") | {"sym": "[symbol]"}
_WRAPPERS = {"hyperlink", "fldSimple", "sdt", "smartTag", "customXml", "dir", "bdo"}
_FILLED_BY_WORD = {"dataBinding", "showingPlcHdr", "dropDownList", "date", "checkbox"}
_SPACES = str.maketrans("\r\n", "  ")
_IN_A_CELL = str.maketrans(f"|{NEXT_IN_CELL}", "¦⁋")
_MARGINS = {qn("w:headerReference"): "[header]: ", qn("w:footerReference"): "[footer]: "}
_NUMBER_FIELD = re.compile(r"\s*REF\s+\S+.*\\[rwn]\b")
_CITING = re.compile(r'\s*(?:REF|NOTEREF|PAGEREF|HYPERLINK\s+\\l)\s+"?([^\s"]+)')


class Document:
    def __init__(self, data: bytes, stored_text: str | None = None) -> None:
        """With a `stored_text`, which has only the body and its notes, each line gets the marker that it has there."""
        self.is_whole = stored_text is None
        self.archive = archive = Archive(data)
        self.styles = Styles(archive)
        self.parts = [archive.main]
        """The parts of the archive that hold the document's blocks."""
        self.note_marks: dict[Element, Element] = {}
        """For each note or text box that is shown, its mark in the body."""
        self._notes: dict[tuple[str, str], Element] = {}
        for kind, relationship in _NOTES.items():
            if part := archive.related(archive.main, relationship):
                self.parts.append(part)
                self._notes |= {(kind, note.get(qn("w:id"))): note for note in archive.xml(part)}
        if comments := archive.related(archive.main, RELATIONSHIP_TYPE.COMMENTS):
            archive.xml(comments)  # damage must show now, and not when the result is written
        body = archive.xml(archive.main).find(qn("w:body"))
        if body is None:
            raise damaged("it holds no document")
        if self.is_whole:
            _lengthen_number_fields(body)
        self.blocks = list(self._blocks(body))
        if stored_text is None:
            self.markers = self.styles.markers
            self.blocks += self._margins(body)
            self._note_citations()
        else:
            self.markers = Markers()
            for block, line in zip(self.blocks, filter(None, stored_text.split("\n")), strict=False):
                if isinstance(block, Paragraph):
                    block.marker = line.removesuffix(block.whole.strip())
        for paragraph in self.paragraphs:
            paragraph.role = self.markers.split(paragraph.marker)[0]
        self.text = _laid_out(self.blocks)

    @property
    def paragraphs(self) -> Iterator[Paragraph]:
        for block in self.blocks:
            if isinstance(block, Row):
                yield from (paragraph for cell in block.cells for paragraph in cell)
            else:
                yield block

    @cached_property
    def bookmarks(self) -> dict[str, Paragraph]:
        return {
            mark.get(qn("w:name")): each
            for each in self.paragraphs
            for mark in each.element.iter(qn("w:bookmarkStart"))
        }

    @cached_property
    def cited_numbers(self) -> set[tuple[str, str]]:
        """Each cross-reference to a clause's number, as its bookmark and what it shows."""
        fields = (group for each in self.paragraphs for group in groupby(each.pieces, lambda piece: piece.wrapper))
        return {
            (wrapper.instruction.split()[1], "".join(piece.text for piece in pieces))
            for wrapper, pieces in fields
            if wrapper and wrapper.is_number
        }

    def _note_citations(self) -> None:
        for wrapper in {piece.wrapper for each in self.paragraphs for piece in each.pieces if piece.wrapper}:
            field = _CITING.match(wrapper.instruction)
            name = field[1] if field else wrapper.first.get(qn("w:anchor"), "")
            if name in self.bookmarks and not name.startswith("_Toc"):
                self.bookmarks[name].is_cited = True

    def _blocks(self, body: Element) -> Iterator[Block]:
        """Yield the body's blocks in order, with each note and text box after the paragraph or table that has it."""
        story, count = _Story(self._notes, is_whole=self.is_whole), 0
        for element in _within(body, "p", "tbl"):
            if name_of(element) == "tbl":
                yield from self._rows(element, story)
            elif paragraph := story.paragraph(element):
                if not paragraph.pieces and element.find("w:pPr/w:sectPr", nsmap) is not None:
                    continue  # a section break alone gets no number
                paragraph.marker = self.styles.next_marker(element)
                paragraph.is_title = self.styles.is_title(paragraph.style)
                if paragraph.whole.strip():
                    yield paragraph
            for number, (note, mark) in enumerate(story.notes[count:], count + 1):
                self.note_marks[note] = mark
                yield from self._apart(note, f"[^{number}]: ")
            count = len(story.notes)
            yield from self._boxes(story)

    def _apart(self, container: Element, marker: str) -> Iterator[Paragraph]:
        """Yield the paragraphs of a note, a text box, a header or a footer. A page's number alone is not shown."""
        story = _Story({}, is_whole=self.is_whole)
        for paragraph in _paragraphs(container, story):
            paragraph.marker = marker
            if any(piece.text.strip() and (marker[1] == "^" or not piece.is_fixed) for piece in paragraph.pieces):
                yield paragraph
        yield from self._boxes(story)

    def _boxes(self, story: "_Story") -> Iterator[Paragraph]:
        while story.figures and self.is_whole:
            figure = story.figures.pop(0)
            for box in boxes_in(figure[0] if name_of(figure) == "AlternateContent" and len(figure) else figure):
                self.note_marks[box] = figure
                yield from self._apart(box, "[text box]: ")

    def _margins(self, body: Element) -> Iterator[Paragraph]:
        archive = self.archive
        for reference in sorted(body.iter(*_MARGINS), key=lambda each: name_of(each) == "footerReference"):
            target = archive.target(archive.main, reference.get(qn("r:id")))
            if target and (part := PackURI.from_rel_ref(archive.main.baseURI, target)) not in self.parts:
                self.parts.append(part)
                yield from self._apart(archive.xml(part), _MARGINS[reference.tag])

    def _rows(self, table: Element, story: "_Story") -> Iterator[Row]:
        rows = []
        for element in _within(table, "tr"):
            cells = [list(_paragraphs(cell, story)) for cell in _within(element, "tc")]
            for paragraph in (paragraph for cell in cells for paragraph in cell):
                for piece in paragraph.pieces:
                    piece.text = piece.text.translate(_IN_A_CELL)
                marker = self.styles.next_marker(paragraph.element, in_cell=True)
                paragraph.marker = marker if self.is_whole and paragraph.whole.strip() else ""
            if shown := [[each for each in cell if each.line] or cell[:1] for cell in cells if cell]:
                rows.append(Row(table, shown))
        if rows:
            yield from (rows[0], Row(table, columns=len(rows[0].cells)), *rows[1:])


def _lengthen_number_fields(body: Element) -> None:
    """Write each cross-reference to a number in the long form of a field, since only that can be tracked."""
    for field in list(body.iter(qn("w:fldSimple"))):
        if _NUMBER_FIELD.match(instruction := field.get(qn("w:instr"), "")):
            at = field.getparent().index(field)
            field.getparent()[at : at + 1] = as_field(instruction, list(field))


def boxes_in(figure: Element) -> list[Element]:
    """The contents of a figure's text boxes, without the boxes that lie within those."""
    boxes = list(figure.iter(qn("w:txbxContent")))
    return [box for box in boxes if next(box.iterancestors(qn("w:txbxContent")), None) not in boxes]


def neighbour(paragraph: Element, *, after: bool) -> Element | None:
    """The paragraph directly before or after this one. None if there is none, or a table or control comes first."""
    blocks = (each for each in paragraph.itersiblings(preceding=not after) if name_of(each) in ("p", "tbl", "sdt"))
    found = next(blocks, None)
    return found if found is not None and name_of(found) == "p" else None


def _within(container: Element, *names: str) -> Iterator[Element]:
    """Its children of these names, looking into content controls."""
    for child in container:
        name = name_of(child)
        if name in names and child.find("w:trPr/w:del", nsmap) is None:
            yield child
        elif name in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, *names)


def _paragraphs(container: Element, story: "_Story") -> Iterator[Paragraph]:
    """All its paragraphs, those of tables within it included."""
    for element in _within(container, "p", "tbl", "tr", "tc"):
        if name_of(element) != "p":
            yield from _paragraphs(element, story)
        elif paragraph := story.paragraph(element):
            yield paragraph


def _laid_out(blocks: list[Block]) -> str:
    """Join the blocks' lines, and note where each begins."""
    parts, size = [], 0
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        block.start = at = size
        if isinstance(block, Row):
            for paragraph in (paragraph for cell in block.cells for paragraph in cell):
                paragraph.start = at = size + block.line.index(paragraph.line, at - size)
                at += len(paragraph.line)
        in_table = isinstance(block, Row) and isinstance(following, Row) and block.table is following.table
        parts.append(block.line + ("\n" if in_table or following is None else "\n\n"))
        size += len(parts[-1])
    return "".join(parts)


def _is_filled_by_word(element: Element) -> bool:
    settings = element.find(qn("w:sdtPr"))
    if settings is None:
        return False
    is_locked = "ontentLocked" in (value_of(settings, "w:lock") or "")
    return is_locked or not _FILLED_BY_WORD.isdisjoint(map(name_of, settings))


def _is_link(instruction: str) -> bool:
    return instruction.lstrip().upper().startswith("HYPERLINK")


@dataclass
class _Field:
    instruction: str = ""
    shows: bool = False
    """Its instruction has ended, and its result follows."""


class _Story:
    """Reads the paragraphs of the body or of one note, in order. A field may run over several."""

    def __init__(self, notes: dict[tuple[str, str], Element], *, is_whole: bool) -> None:
        self.notes: list[tuple[Element, Element]] = []
        """The notes that have been referred to so far, each with its mark."""
        self.figures: list[Element] = []
        self._unmet, self._is_whole = notes, is_whole
        self._unended: Paragraph | None = None
        """What has been read of a paragraph whose mark is deleted."""
        self._fields: list[_Field] = []
        self._field: Wrapper | None = None
        """The wrapper of the outermost field that is open."""

    def paragraph(self, element: Element) -> Paragraph | None:
        """Read a paragraph. Give None where its mark is deleted, so that it is part of the next."""
        self._field = Wrapper(element, None, is_locked=True) if self._fields else None
        control = None
        if any(map(_is_filled_by_word, element.iterancestors(qn("w:sdt")))):
            control = Wrapper(element, None, is_locked=True)
        pieces = list(self._pieces(element, control))
        if self._field:
            self._field.is_locked = True
        following = element.getnext()
        is_plain = element.find("w:pPr/w:sectPr", nsmap) is None and not self._fields
        joins_next = is_plain and following is not None and name_of(following) == "p"
        style = value_of(element, "w:pPr/w:pStyle") or ""
        paragraph = Paragraph(element, element, pieces, style, ends_in_field=bool(self._fields), joins_next=joins_next)
        if self._unended and self._unended.pieces:
            paragraph.opening, paragraph.pieces = self._unended.opening, self._unended.pieces + pieces
        marks = map(name_of, element.iterfind("w:pPr/w:rPr/*", nsmap))
        runs_on = (
            self._is_whole and not {"del", "moveFrom"}.isdisjoint(marks) and neighbour(element, after=True) is not None
        )
        self._unended = paragraph if runs_on else None
        return None if runs_on else paragraph

    def _pieces(self, container: Element, wrapper: Wrapper | None) -> Iterator[Piece]:
        for child in container:
            name = name_of(child)
            if child.tag == qn("w:r"):
                yield from self._run(child, wrapper)
            elif name in ("oMath", "oMathPara"):
                yield Piece("[equation]", child, (), self._field or wrapper, is_object=True)
            elif name in ("ins", "moveTo", "sdtContent"):
                yield from self._pieces(child, wrapper)
            elif name in _WRAPPERS:
                outer = wrapper or Wrapper(child, child)
                is_link = name == "hyperlink" or _is_link(child.get(qn("w:instr"), ""))
                outer.is_link |= is_link
                outer.instruction = outer.instruction or child.get(qn("w:instr"), "")
                outer.is_locked |= _is_filled_by_word(child) or (name == "fldSimple" and not is_link)
                yield from self._pieces(child, outer)

    def _run(self, run: Element, wrapper: Wrapper | None) -> Iterator[Piece]:
        settings = run.find(qn("w:rPr"))
        is_hidden = value_of(settings, "w:vanish") in ("", "1", "true", "on")
        look = () if settings is None else tuple((each.tag, *each.values()) for each in settings)
        for node in run:
            name = name_of(node)
            if name == "fldChar":
                self._note_field(node, wrapper)
            elif name == "instrText" and self._field:
                self._fields[-1].instruction += node.text or ""
                self._field.nodes.append(node)
            elif not is_hidden and all(field.shows for field in self._fields):
                text, is_object = self._shown(node, name)
                if text:
                    yield Piece(text, node, look, self._field or wrapper, is_object)

    def _shown(self, node: Element, name: str) -> tuple[str, bool]:
        """What stands for a child of a run in the text, and whether that is more than characters."""
        if name == "t":
            return (node.text or "").translate(_SPACES), False
        if name == "br":
            return ("" if node.get(qn("w:type")) in ("page", "column") else LINE_BREAK), False
        if name == "ruby":
            return "".join(each.text or "" for each in node.iterfind("w:rubyBase//w:t", nsmap)).translate(_SPACES), True
        note = self._unmet.pop((name.removesuffix("Reference"), node.get(qn("w:id"))), None) if name else None
        if note is not None:
            self.notes.append((note, node))
            return f"[^{len(self.notes)}]", True
        if _OBJECTS.get(name) == "[figure]":
            self.figures.append(node)
        return _CHARACTERS.get(name) or _OBJECTS.get(name, ""), name in _OBJECTS

    def _note_field(self, node: Element, wrapper: Wrapper | None) -> None:
        step = node.get(qn("w:fldCharType"))
        if step == "begin":
            self._fields.append(_Field())
            self._field = self._field or wrapper or Wrapper(node, None)
        if self._field:
            self._field.nodes.append(node)
        if step == "separate" and self._field:
            self._fields[-1].shows = True
            is_link = _is_link(self._fields[-1].instruction)
            self._field.is_link |= is_link
            self._field.instruction = self._fields[-1].instruction
            is_alone = len(self._fields) == 1 and name_of(self._field.first) == "fldChar" and self._is_whole
            self._field.is_number = is_alone and _NUMBER_FIELD.match(self._field.instruction) is not None
            self._field.is_locked |= not (is_link or self._field.is_number)
        elif step == "end" and self._field:
            self._fields.pop()
            if not self._fields:
                if name_of(self._field.first) == "fldChar":
                    self._field.last = node
                self._field = None
