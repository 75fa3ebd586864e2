"""Read a Word document's XML as blocks. Earlier tracked changes are read as if they were accepted."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn

from burnish.text.packaged.word.archive import Archive, Element, damaged
from burnish.text.packaged.word.blocks import LINE_BREAK, NEXT_IN_CELL, Block, Paragraph, Piece, Row, Wrapper

_NOTES = {"footnote": RELATIONSHIP_TYPE.FOOTNOTES, "endnote": RELATIONSHIP_TYPE.ENDNOTES}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": LINE_BREAK, "noBreakHyphen": "‑"}
_OBJECTS = dict.fromkeys(["drawing", "pict", "object", "AlternateContent"], "[figure]") | {"sym": "[symbol]"}
_WRAPPERS = {"hyperlink", "fldSimple", "sdt", "smartTag", "customXml", "dir", "bdo"}
_FILLED_BY_WORD = {"dataBinding", "showingPlcHdr", "dropDownList", "date", "checkbox"}
_SPACES = str.maketrans("\r\n", "  ")
_IN_A_CELL = str.maketrans(f"|{NEXT_IN_CELL}", "¦⁋")

DEEPEST_HEADING = 6


def name_of(element: Element) -> str:
    """Its tag without the namespace. It is empty for an XML comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


class Document:
    def __init__(self, data: bytes) -> None:
        self.archive = archive = Archive(data)
        self.styles = Styles(archive)
        self.parts = [archive.main]
        """The parts of the archive that hold the document's blocks."""
        self.note_marks: dict[Element, Element] = {}
        """For each note that is shown, its mark in the body."""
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
        self.blocks = list(self._blocks(body))
        self.text = _laid_out(self.blocks)

    @property
    def paragraphs(self) -> Iterator[Paragraph]:
        for block in self.blocks:
            if isinstance(block, Row):
                yield from (paragraph for cell in block.cells for paragraph in cell)
            else:
                yield block

    def _blocks(self, body: Element) -> Iterator[Block]:
        """Yield the body's blocks in order, with each note after the paragraph or table that refers to it."""
        story, count = _Story(self._notes), 0
        for element in _within(body, "p", "tbl"):
            if name_of(element) == "tbl":
                yield from _rows(element, story)
            else:
                paragraph = story.paragraph(element)
                paragraph.marker = self.styles.next_marker(element)
                paragraph.is_title = self.styles.is_title(paragraph.style)
                if paragraph.whole.strip():
                    yield paragraph
            for number, (note, mark) in enumerate(story.notes[count:], count + 1):
                self.note_marks[note] = mark
                for paragraph in _paragraphs(note, _Story({})):
                    paragraph.marker = f"[^{number}]: "
                    if paragraph.whole.strip():
                        yield paragraph
            count = len(story.notes)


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
        if name_of(element) == "p":
            yield story.paragraph(element)
        else:
            yield from _paragraphs(element, story)


def _rows(table: Element, story: "_Story") -> Iterator[Row]:
    rows = []
    for element in _within(table, "tr"):
        cells = [list(_paragraphs(cell, story)) for cell in _within(element, "tc")]
        for piece in (piece for cell in cells for paragraph in cell for piece in paragraph.pieces):
            piece.text = piece.text.translate(_IN_A_CELL)
        if shown := [[each for each in cell if each.line] or cell[:1] for cell in cells if cell]:
            rows.append(Row(table, shown))
    if rows:
        yield from (rows[0], Row(table, columns=len(rows[0].cells)), *rows[1:])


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

    def __init__(self, notes: dict[tuple[str, str], Element]) -> None:
        self.notes: list[tuple[Element, Element]] = []
        """The notes that have been referred to so far, each with its mark."""
        self._unmet = notes
        self._fields: list[_Field] = []
        self._field: Wrapper | None = None
        """The wrapper of the outermost field that is open."""

    def paragraph(self, element: Element) -> Paragraph:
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
        return Paragraph(element, pieces, style, ends_in_field=bool(self._fields), joins_next=joins_next)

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
            elif name == "instrText" and self._fields:
                self._fields[-1].instruction += node.text or ""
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
        return _CHARACTERS.get(name) or _OBJECTS.get(name, ""), name in _OBJECTS

    def _note_field(self, node: Element, wrapper: Wrapper | None) -> None:
        step = node.get(qn("w:fldCharType"))
        if step == "begin":
            self._fields.append(_Field())
            self._field = self._field or wrapper or Wrapper(node, None)
        elif step == "separate" and self._field:
            self._fields[-1].shows = True
            is_link = _is_link(self._fields[-1].instruction)
            self._field.is_link |= is_link
            self._field.instruction = self._fields[-1].instruction
            self._field.is_locked |= not is_link
        elif step == "end" and self._field:
            self._fields.pop()
            if not self._fields:
                if name_of(self._field.first) == "fldChar":
                    self._field.last = node
                self._field = None


def value_of(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else str(found.get(qn("w:val"), ""))


def _number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else default


class Styles:
    def __init__(self, archive: Archive) -> None:
        self._styles = _by_id(archive, RELATIONSHIP_TYPE.STYLES, "w:style", "w:styleId")
        self._lists = _by_id(archive, RELATIONSHIP_TYPE.NUMBERING, "w:num", "w:numId")
        self._list_forms = _by_id(archive, RELATIONSHIP_TYPE.NUMBERING, "w:abstractNum", "w:abstractNumId")
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)

    def heading_style(self, level: int) -> str | None:
        named = (key for key, style in self._styles.items() if _name_of(style) == f"heading {level}")
        return next(named, None)

    def is_title(self, style: str) -> bool:
        return style in self._styles and _name_of(self._styles[style]) == "title"

    def next_marker(self, paragraph: Element) -> str:
        """Give a paragraph's marker. Call it for each in order, since it counts the items of lists."""
        lineage = [paragraph, *self._lineage(value_of(paragraph, "w:pPr/w:pStyle"))]

        def setting(path: str) -> str | None:
            return next((value for each in lineage if (value := value_of(each, f"w:pPr/{path}")) is not None), None)

        level = _number(setting("w:outlineLvl"), 9) + 1
        if named := re.fullmatch("heading ([1-9])|title", _name_of(lineage[1]) if lineage[1:] else ""):
            level = int(named[1] or 1)
        if level <= 9:
            return f"{'#' * min(level, DEEPEST_HEADING)} "
        return self._item(setting("w:numPr/w:numId") or "", min(_number(setting("w:numPr/w:ilvl"), 0), 8))

    def _item(self, identity: str, depth: int) -> str:
        form = self._list_forms.get(value_of(self._lists.get(identity), "w:abstractNumId") or "")
        level = f"w:lvl[@w:ilvl='{depth}']"
        numbering = value_of(form, f"{level}/w:numFmt")
        if numbering in (None, "none"):
            return ""
        if numbering == "bullet":
            return f"{'  ' * depth}- "
        counts = self._counts[identity] = {at: count for at, count in self._counts[identity].items() if at <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else _number(value_of(form, f"{level}/w:start"), 1)
        return f"{'  ' * depth}{counts[depth]}. "

    def _lineage(self, name: str | None) -> Iterator[Element]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value_of(self._styles[name], "w:basedOn")


def _name_of(style: Element) -> str:
    return (value_of(style, "w:name") or "").lower()


def _by_id(archive: Archive, relationship: str, tag: str, key: str) -> dict[str, Element]:
    part = archive.related(archive.main, relationship)
    return {each.get(qn(key), ""): each for each in archive.xml(part).iterfind(qn(tag))} if part else {}
