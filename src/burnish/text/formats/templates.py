"""The tags of site generators, in Markdown and HTML: Hugo's shortcodes, and Liquid's and Jinja's statements."""

from collections import Counter
from collections.abc import Iterator

from burnish.text.formats.base import Fault, Loss, shown
from burnish.text.patterns import regex

TAG = r"\{\{[<%](?:(?!\{\{[<%])[\s\S]){0,2000}?[>%]\}\}|\{%(?:(?!\{%)[\s\S]){0,2000}?%\}"
"""A pattern for one whole tag."""
_TAG_OR_START = regex(rf"(?P<whole>{TAG})|\{{\{{[<%]|\{{%-? *[a-z]")
_NAME = regex(r"\{\{?[<%]-?\s*(?P<closes>/ ?|end_?)?(?P<name>[A-Za-z][\w./-]*)")


def faults(text: str) -> Iterator[Fault]:
    for tag in _TAG_OR_START.finditer(text):
        if not tag["whole"]:
            start = shown(text[tag.start() : tag.start() + 30])
            yield Fault("template tag", f"the tag {start} is not closed; copy it exactly", hides=True)


def losses(old: str, new: str) -> Iterator[Loss]:
    """Yield a loss for each tag that no longer pairs up. Only a tag that the old text closes is known to need it."""
    (opened, closed), (opens, closes) = _counts(old), _counts(new)
    for name in closed:
        if opened[name] == closed[name] and opens[name] != closes[name]:
            yield Loss(f"its {name} tags no longer pair up; keep both the opening and the closing one")


def _counts(text: str) -> tuple[Counter[str], Counter[str]]:
    opens, closes = Counter[str](), Counter[str]()
    for tag in _TAG_OR_START.finditer(text):
        named = _NAME.match(tag[0])
        if named and not tag[0].endswith(("/>}}", "/%}}", "/%}")):
            (closes if named["closes"] else opens)[named["name"]] += 1
    return opens, closes
