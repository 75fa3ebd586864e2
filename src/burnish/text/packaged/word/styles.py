"""What a paragraph's style and list make of it: a heading, a bullet, or a number as Word prints it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn

from burnish.text.packaged.word.archive import Archive, Element
from burnish.text.packaged.word.markers import Markers

DEEPEST_HEADING, LEVELS = 6, 9
_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_PATTERNS = {
    "lowerLetter": "[a-z]{1,3}",
    "upperLetter": "[A-Z]{1,3}",
    "lowerRoman": "[ivxlcdm]+",
    "upperRoman": "[IVXLCDM]+",
    "none": "",
}
_SLOT = re.compile(r"%([1-9])")


def value_of(element: Element | None, path: str) -> str | None:
    found = None if element is None else element.find(path, nsmap)
    return None if found is None else str(found.get(qn("w:val"), ""))


def _number(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch("[0-9]{1,6}", text) else default


class _List(NamedTuple):
    """One use of a numbering definition. All the uses of a definition count on together, unless one starts again."""

    definition: Element
    use: Element

    def level(self, depth: int) -> Element | None:
        own = self.use.find(f"w:lvlOverride[@w:ilvl='{depth}']/w:lvl", nsmap)
        return self.definition.find(f"w:lvl[@w:ilvl='{depth}']", nsmap) if own is None else own

    def format(self, depth: int) -> str:
        return value_of(self.level(depth), "w:numFmt") or "decimal"

    def restart(self, depth: int) -> str | None:
        return value_of(self.use, f"w:lvlOverride[@w:ilvl='{depth}']/w:startOverride")

    def start(self, depth: int) -> int:
        return _number(self.restart(depth) or value_of(self.level(depth), "w:start"), 0)


class Styles:
    def __init__(self, archive: Archive) -> None:
        self._styles = _by_id(archive, RELATIONSHIP_TYPE.STYLES, "w:style", "w:styleId")
        self._uses = _by_id(archive, RELATIONSHIP_TYPE.NUMBERING, "w:num", "w:numId")
        self._definitions = _by_id(archive, RELATIONSHIP_TYPE.NUMBERING, "w:abstractNum", "w:abstractNumId")
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[Element, int]] = set()
        self.markers = Markers()
        """The forms of the numbers that have been given so far."""

    def heading_style(self, level: int) -> str | None:
        named = (key for key, style in self._styles.items() if _name_of(style) == f"heading {level}")
        return next(named, None)

    def is_title(self, style: str) -> bool:
        return style in self._styles and _name_of(self._styles[style]) == "title"

    def next_marker(self, paragraph: Element, *, in_cell: bool = False) -> str:
        """Give a paragraph's marker. Call it for each in order, since it counts them. A cell shows only numbers."""
        lineage = [paragraph, *self._lineage(value_of(paragraph, "w:pPr/w:pStyle"))]

        def setting(path: str) -> str | None:
            return next((value for each in lineage if (value := value_of(each, f"w:pPr/{path}")) is not None), None)

        rank = _number(setting("w:outlineLvl"), 9) + 1
        if named := re.fullmatch("heading ([1-9])|title", _name_of(lineage[1]) if lineage[1:] else ""):
            rank = int(named[1] or 1)
        heading = f"{'#' * min(rank, DEEPEST_HEADING)} " if rank <= 9 and not in_cell else ""
        items = self._list(setting("w:numPr/w:numId"))
        if items is None:
            return heading
        styles = [each.get(qn("w:styleId")) for each in lineage[1:]]
        linked = (at for style in styles for at in range(LEVELS) if value_of(items.level(at), "w:pStyle") == style)
        depth = min(_number(setting("w:numPr/w:ilvl"), next(linked, 0)), LEVELS - 1)
        lead = heading or ("" if in_cell else "  " * depth)
        self._count(items, depth)
        if items.format(depth) == "bullet":
            return heading if heading or in_cell else f"{lead}- "
        label = self._label(items, depth, lead)
        return f"{lead}{label} " if label else heading

    def _list(self, identity: str | None) -> _List | None:
        use = self._uses.get(identity or "")
        definition = self._definitions.get(value_of(use, "w:abstractNumId") or "")
        if style := value_of(definition, "w:numStyleLink"):
            linked = self._uses.get(value_of(self._styles.get(style), "w:pPr/w:numPr/w:numId") or "")
            named = (each for each in self._definitions.values() if value_of(each, "w:styleLink") == style)
            definition = next(named, self._definitions.get(value_of(linked, "w:abstractNumId") or ""))
        return None if definition is None else _List(definition, use)

    def _count(self, items: _List, depth: int) -> None:
        counts = self._counts[items.definition]
        if (items.use, depth) not in self._begun and items.restart(depth):
            counts.pop(depth, None)
        self._begun.add((items.use, depth))
        for above in range(depth):
            counts.setdefault(above, items.start(above))
        counts[depth] = counts[depth] + 1 if depth in counts else items.start(depth)
        for below in [at for at in counts if depth < _number(value_of(items.level(at), "w:lvlRestart"), at) <= at]:
            del counts[below]

    def _label(self, items: _List, depth: int, lead: str) -> str:
        """The number that was just counted. Its form is noted in `markers`."""
        template = " ".join((value_of(items.level(depth), "w:lvlText") or "").split())
        in_digits = value_of(items.level(depth), "w:isLgl") in ("", "1", "true", "on")
        label = pattern = ""
        for index, part in enumerate(_SLOT.split(template)):
            if index % 2 == 0:
                label, pattern = label + part, pattern + re.escape(part)
                continue
            form = items.format(int(part) - 1)
            form = "decimal" if in_digits and form != "decimalZero" else form
            label += _printed(self._counts[items.definition].get(int(part) - 1, 1), form)
            pattern += _PATTERNS.get(form, "[0-9]+")
        if label:
            self.markers.add(lead, _SLOT.sub("1", template), pattern, depth)
        return label

    def _lineage(self, name: str | None) -> Iterator[Element]:
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value_of(self._styles[name], "w:basedOn")


def _printed(count: int, form: str) -> str:
    """A number in one of Word's formats. Those that are not known here are shown in digits."""
    text = {"none": "", "decimalZero": f"{count:02}"}.get(form, str(count))
    if form.endswith("Letter") and count:
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif form.endswith("Roman") and count:
        text = ""
        for letters, value in _ROMAN.items():
            text, count = text + letters * (count // value), count % value
    return text.upper() if form.startswith("upper") else text


def _name_of(style: Element) -> str:
    return (value_of(style, "w:name") or "").lower()


def _by_id(archive: Archive, relationship: str, tag: str, key: str) -> dict[str, Element]:
    part = archive.related(archive.main, relationship)
    return {each.get(qn(key), ""): each for each in archive.xml(part).iterfind(qn(tag))} if part else {}
