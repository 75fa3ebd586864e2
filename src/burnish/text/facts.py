"""The parts of prose that a rewording must carry over exactly: facts, and the slots of a template."""

import re

from burnish.text.numbers import NUMBER, plain_number
from burnish.text.patterns import regex

_LIST_MARKER = regex(r"^[ \t>]*\d{1,9}[.)](?=[ \t])", re.M)
_FACT = regex(
    r"""`[^`]{1,200}`                                   # a code span
    |https?://[^\s<>)\]"`\u3000-\u303f\uff00-\uffef]*[^\s<>)\]"`\u3000-\u303f\uff00-\uffef.,;:!?]  # an address
    |(?<=\]\()[^)\s]+                                   # the target of a link
    |\[[@^][^\]\n]{1,100}\]|\[[\w-]{1,40}\]_            # a citation or a footnote
    |\\(?:cite\w*|\w*ref)\{[^}\n]{1,200}\}
    |&(?:[A-Za-z]\w{1,30}|\#\d{1,7}|\#x[\dA-Fa-f]{1,6});  # an entity
    """
    f"|(?P<number>{NUMBER})",
    re.X,
)
_CODE = regex(r"^[ \t]*(```+|~~~+).*?(?:^[ \t]*\1|\Z)|``[^`]{1,200}``|`[^`\n]{1,200}`", re.M | re.S)
_SLOT = regex(
    r"""\{\{\s*[\w.| -]{1,80}\}\}
    |\$\{[\w.]{1,80}\}
    |(?<![\w\\}\]^$])\{(?:[^\W\d][\w.]{0,80}|\d)(?:![rsa])?(?::[^{}\s]{1,20})?\}  # not LaTeX's \emph{word}
    |%\(\w{1,80}\)[sdfr]
    |(?<![\w%])%(?:\d\$)?[sd](?!\w)
    """,
    re.X,
)


def facts(text: str) -> list[str]:
    """The numbers, links, citations, entities and code spans, in their order."""
    found = _FACT.finditer(_LIST_MARKER.sub("", text))
    return [plain_number(fact[0]) if fact["number"] else " ".join(fact[0].split()) for fact in found]


def without_facts(text: str) -> str:
    return _FACT.sub("", text)


def without_code(text: str) -> str:
    """The prose, less its fenced blocks and code spans."""
    return _CODE.sub(" ", text)


def slots(text: str) -> list[str]:
    """The places where a program fills in a value, such as `{name}`, `{{ name }}` and `%(name)s`."""
    return ["".join(slot.split()) for slot in _SLOT.findall(without_code(text))]
