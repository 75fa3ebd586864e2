"""Read reports of coverage: Istanbul's JSON, Go's profiles, LCOV and Cobertura. None says which test ran what."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from xml.etree import ElementTree

from burnish.checks.output.base import dig
from burnish.core.findings.coverage import Statement
from burnish.text.patterns import regex

Resolve = Callable[[str], str | None]
"""From a path in a report to the name of a file whose coverage is wanted; None for any other."""
Count = tuple[str, tuple[int, ...], bool]
"""A file; a statement's first and last line, and whatever else tells it from others; and whether it ran."""

_GO_BLOCK = regex(r"^(.+):(\d{1,9})\.(\d{1,9}),(\d{1,9})\.(\d{1,9}) [1-9]\d* (\d+)$", re.M)
_LCOV_LINE = regex(r"DA:(\d{1,9}),(-?[\d.e+]+)")


def read(text: str, resolve: Resolve, text_of: Callable[[str], str]) -> dict[str, list[Statement]]:
    """Return the statements of each wanted file in a report. One that is listed twice ran if either entry says so."""
    start = text[:2000].lstrip()
    if start.startswith("{"):
        counts = _istanbul(text, resolve)
    elif start.startswith("mode: "):
        counts = _go(text, resolve, text_of)
    elif start.startswith("<"):
        counts = _cobertura(text, resolve)
    else:
        counts = _lcov(text, resolve)
    files: dict[str, dict[tuple[int, ...], bool]] = defaultdict(dict)
    for name, place, ran in counts:
        if 0 < place[0] <= place[1]:
            files[name][place] = ran or files[name].get(place, False)
    return {
        name: [Statement(place[0], place[1], ran) for place, ran in sorted(found.items())]
        for name, found in files.items()
    }


def _istanbul(text: str, resolve: Resolve) -> Iterator[Count]:
    """Read a `coverage-final.json`, or the same within the results of jest or vitest."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return
    for path, file in (dig(document, dict, "coverageMap") or document).items():
        places = dig(file, dict, "statementMap")
        if places and (name := resolve(path)):
            for key, place in places.items():
                line, end = (dig(place, int, side, "line") or 0 for side in ("start", "end"))
                yield name, (line, end, dig(place, int, "start", "column") or 0), bool(dig(file, int, "s", key))


def _go(text: str, resolve: Resolve, text_of: Callable[[str], str]) -> Iterator[Count]:
    """Read a profile. Its blocks may reach to their braces, whose lines belong to the statement around them."""
    lines: dict[str, list[bytes]] = {}
    for block in _GO_BLOCK.finditer(text):
        if not (name := resolve(block[1])):
            continue
        if name not in lines:
            lines[name] = text_of(name).encode(errors="replace").split(b"\n")
        line, column, end, end_column = map(int, block.group(2, 3, 4, 5))
        if 0 < line < end <= len(lines[name]):
            opening = lines[name][line - 1][column - 1 :].partition(b"//")[0]
            closing = lines[name][end - 1][: end_column - 1]
            line += not opening.strip(b"{ \t")
            end -= line < end and not closing.strip(b"} \t")
        yield name, (line, end, column), bool(block[6].strip("0"))


def _lcov(text: str, resolve: Resolve) -> Iterator[Count]:
    name = None
    for line in text.splitlines():
        if line.startswith("SF:"):
            name = resolve(line[3:].strip())
        elif name and (found := _LCOV_LINE.match(line)):
            yield name, (int(found[1]), int(found[1])), bool(found[2].strip("0."))


def _cobertura(text: str, resolve: Resolve) -> Iterator[Count]:
    # Parsed from its root element on, it can declare no entities to expand.
    with suppress(ElementTree.ParseError, ValueError):
        root = ElementTree.fromstring(text[text.index("<coverage") :])
        folders = [source.text.strip() for source in root.iter("source") if source.text]
        for group in root.iter("class"):
            path = group.get("filename") or ""
            paths = [f"{folder}/{path}" for folder in folders if not path.startswith("/")] or [path]
            if name := next(filter(None, map(resolve, paths)), None):
                for line in group.iterfind("lines/line"):
                    number = int(line.get("number") or 0)
                    yield name, (number, number), bool((line.get("hits") or "").strip("0."))
