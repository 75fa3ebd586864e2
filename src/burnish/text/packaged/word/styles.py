"""Which paragraphs of a Word document are headings and items of lists."""

import re
from collections import defaultdict
from collections.abc import Iterator

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn

from burnish.text.packaged.word.archive import Archive, Element

DEEPEST_HEADING = 6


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
