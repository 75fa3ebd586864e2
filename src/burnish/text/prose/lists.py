"""Read the lists that people type, such as a rubric or a review, with the headings and paragraphs around them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from burnish.text.draft import indent_of
from burnish.text.patterns import regex

_NUMBER = (
    r"(?:\*\*)?(?:\(?(?:\d{1,3}|[a-z])[.)]|\d{1,2}\.\d{1,2}\.?(?=[\s*]+[A-Z])|[A-Z]\w{0,9} ?#?\d{1,3}[:.])(?:\*\*)?"
)
_ITEM = regex(rf"(\s*)([-*+–—](?=\s|$)|[•◦▪‣●·]|(?:#+ )?{_NUMBER}(?=\s|$))\s*(?:\[[ xX]\]\s*)?(.*)")
_DIVIDER = regex(r"\s*(?:[-*_=] *){3,}")
_UNDERLINE = regex(r"(?:={3,}|-{3,}) *")
_TABLE_RULE = regex(r"(?=.*\|)[\s|:]*-[\s|:-]*")
_UNSEEN = regex(r"\x1b\[[\d;]*m|[\u200b\ufeff\u2060]")
LONGEST_LEAD = 200


@dataclass
class Entry:
    kind: Literal["item", "paragraph", "row", "code", "heading"]
    line: int
    text: str
    """An item's includes what is nested in it. A row's has each cell after the name of its column."""
    lead: str = ""
    """The heading above it, and a line such as "Avoid:" that introduces its list."""
    marker: str = ""
    """An item's indent, and its bullet or number."""

    @property
    def is_numbered(self) -> bool:
        return re.search(r"\w", self.marker) is not None


def entries_in(text: str) -> list[Entry]:
    """List the top-level items, the rows of tables, and the other paragraphs and blocks of code, in order."""
    entries, heading, introduction = [], "", ""
    blocks = _blocks(text)
    numbered = [block for block in blocks if block.marker.startswith("#")]
    for block, below in pairwise(blocks):  # a numbered heading over a list is no item
        if block in numbered and below.kind in ("item", "row") and below not in numbered:
            block.kind = "heading"
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        is_before_a_list = following is not None and following.kind in ("item", "row")
        is_title = block.text.rstrip("*_").endswith(":") or re.fullmatch(r"\*\*.+\*\*|[^.!?\n]{1,40}", block.text)
        if block.kind == "heading":
            heading, introduction = block.text, ""
        elif block.kind == "paragraph" and is_before_a_list and is_title and len(block.text) <= LONGEST_LEAD:
            introduction = " ".join(block.text.split()).strip("*_:")
        else:
            block.lead = ": ".join(filter(None, [heading, introduction]))
            entries.append(block)
    return entries


def _blocks(text: str) -> list[Entry]:
    blocks: list[Entry] = []
    goes_on, in_code, columns = False, False, list[str]()
    for number, line in enumerate(_UNSEEN.sub("", text).expandtabs(4).split("\n"), 1):
        item, is_fence = _ITEM.fullmatch(line), line.lstrip().startswith("```")
        last = blocks[-1] if goes_on else None
        is_nested = bool(blocks) and _is_nested(line, item, blocks[-1])
        columns, goes_on = columns if "|" in line else [], True
        if in_code or is_fence:
            blocks.append(Entry("code", number, f"{blocks.pop().text}\n{line}" if in_code else line))
            in_code, goes_on = in_code != is_fence, False
        elif last and last.kind == "paragraph" and _TABLE_RULE.fullmatch(line):
            last.text, _, header = last.text.rpartition("\n")
            columns = _cells(header)
        elif last and last.kind == "paragraph" and _UNDERLINE.fullmatch(line):
            last.kind, goes_on = "heading", False
        elif not line.strip() or _DIVIDER.fullmatch(line):
            goes_on = False
        elif item and not is_nested:
            blocks.append(Entry("item", number, item[3], marker=item[1] + item[2]))
        elif heading := re.match(r"\s*#+(?:\s+|$)(.*)", line):
            blocks.append(Entry("heading", number, heading[1].strip("# :")))
            goes_on = False
        elif columns:
            named = (f"{name}: {cell}" for name, cell in zip(columns, _cells(line), strict=False) if cell)
            blocks.append(Entry("row", number, "; ".join(named)))
        elif is_nested or (last and last.kind != "row" and not re.match(r"[-*+]\w[^*]*$|\|", line)):
            blocks[-1].text += f"\n{line}"
        else:
            blocks.append(Entry("paragraph", number, line.strip()))
    return [block for block in blocks if block.text or block.kind == "item"]


def _is_nested(line: str, item: re.Match[str] | None, last: Entry) -> bool:
    """Whether a line belongs to the item before it: by its indent, or as a bullet after a numbered item's colon."""
    is_announced = item and last.is_numbered and not re.search(r"\w", item[2]) and re.search(r":$", last.text, re.M)
    return last.kind == "item" and (bool(is_announced) or line.startswith(f"{indent_of(last.marker)}  "))


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]
