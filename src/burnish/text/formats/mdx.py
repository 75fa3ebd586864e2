"""MDX: Markdown in which every < and { is syntax, and components are imported."""

import re
from collections.abc import Iterator
from typing import Self

from burnish.text.formats import elements, templates
from burnish.text.formats.base import Fault, Loss, shown
from burnish.text.formats.markdown import CODE_SPAN, MATHS, TAG, Markdown
from burnish.text.patterns import regex

_IMPORT = regex(r"^import\s+(?P<names>[\w$\s,{}*]{1,1000}?)\s+from\s+['\"][^'\"\n]+['\"];?", re.M)
_EXPORT = regex(r"^export (?:const|let|default|function|async|\{).*(?:\n(?![ \t]*\n).*)*", re.M)
_ATTRIBUTE_VALUE = regex(r"(?<=\w)=\{+[^{}]*\}+")
_BRACE = regex(r"[{}]")
_JSX = regex(
    r"<(?P<closes>/?)(?P<name>[A-Za-z][\w.:-]*+|(?=>))"
    r"(?:\s*+[A-Za-z_:@][\w:.@-]*+(?:\s*=\s*(?:\"[^\"]*+\"|'[^']*+'|\0))?|\s*+\0)*+\s*+(?P<empty>/?)>"
    r"|(?P<stray><(?=\S))"
)


class Mdx(Markdown):
    markup = regex(rf"{CODE_SPAN}|{MATHS}|{templates.TAG}|{TAG}|{_IMPORT.pattern}", re.M)

    def tag_faults(self, body: str) -> Iterator[Fault]:
        body, unpaired = _without_expressions(_EXPORT.sub("", body))
        if unpaired:
            yield Fault("brace", "a brace has no partner; write \\{ or \\} for one that is text", hides=True)
        tags = []
        for tag in _JSX.finditer(body):
            if tag["stray"]:
                start = shown(body[tag.start() : tag.start() + 30].replace("\0", "{…}"))
                reason = f"{start} is no well-formed tag; close its quotes, or write &lt; for a < that is text"
                yield Fault("tag", reason, hides=True)
            elif not tag["empty"]:
                tags.append((tag["name"], bool(tag["closes"])))
        yield from elements.faults(tags)

    def slots(self, part: str) -> list[str]:
        """The template slots outside attribute values. An attribute's value counts as a fact instead."""
        return super().slots(_ATTRIBUTE_VALUE.sub(" ", part))

    def losses(self, new: Self) -> Iterator[Loss]:
        yield from super().losses(new)
        for name in sorted(_imported(self.body) - _imported(new.body)):
            is_defined = re.search(rf"^export (?:const|function) {name}\b", new.body, re.M)
            if not is_defined and re.search(rf"(?:<|=\{{){name}\b", new.body):
                yield Loss(f"{name} is used and no longer imported; keep its import line as it was")


def _imported(body: str) -> set[str]:
    return {name for line in _IMPORT.finditer(body) for name in re.findall(r"\w+", line["names"])}


def _without_expressions(body: str) -> tuple[str, bool]:
    """The text with a NUL for each outermost pair of braces, and whether a brace lacks its partner."""
    pieces: list[str] = []
    depth = at = 0
    unpaired = False
    for brace in _BRACE.finditer(body):
        if brace[0] == "{":
            if not depth:
                pieces += body[at : brace.start()], "\0"
                at = brace.start()
            depth += 1
        elif depth:
            depth, at = depth - 1, brace.end()
        else:
            unpaired = True
    return "".join(pieces) + body[at:], unpaired or depth > 0
