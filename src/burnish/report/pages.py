"""Fill in the templates of the reports, so that users' text stays text in HTML and in Markdown."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any

from burnish.report.screen import inert


def filled(template: str, values: Mapping[str, Any], **filters: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("burnish.report"),
        autoescape=".html" in template,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(code=code, fenced=fenced, direction=direction, **filters)
    return inert(environment.get_template(template).render(values)) + "\n"


def fence(text: str, least: int) -> str:
    """Make a row of backticks that is longer than any in the text."""
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def code(value: object, longest: int = 160) -> str:
    """Put users' text in a code span, where it can neither link, mention nor end a table's cell."""
    text = " ".join(str(value).split()).replace("|", "¦")
    if len(text) > longest:
        text = f"{text[:longest]}…"
    return f"{fence(text, 1)} {text} {fence(text, 1)}" if "`" in text else f"`{text or ' '}`"


def fenced(text: str, language: str = "") -> str:
    """Put users' text in a code block that it cannot end."""
    marks, body = fence(text, 3), text.rstrip("\r\n")
    return f"{marks}{language}\n{body}\n{marks}"


def direction(text: str) -> str:
    """Say which way most of a text's letters run. A browser goes by the first, which may belong to a foreign name."""
    kinds = Counter(map(unicodedata.bidirectional, text[:400]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"
