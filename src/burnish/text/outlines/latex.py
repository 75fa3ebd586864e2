"""Read LaTeX as tokens, and its outline: labels and references, and the two ends of each group and environment."""

import re
from collections import defaultdict
from collections.abc import Iterator

from burnish.text.draft import Span
from burnish.text.outlines.outline import Link, LinkTarget, Outline, Pair, normal_name
from burnish.text.patterns import regex

VERBATIM = (
    r"\\begin\{(?P<listing>[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?)\}"
    r"(?s:.*?)(?:(?P<listing_end>\\end\{(?P=listing)\})|\Z)"
    r"|\\(?:verb\*?|lstinline|mintinline\{\w+\})(?P<bar>[^\sA-Za-z{\[]).{0,500}?(?P=bar)"
    r"|\\(?:url|href|path|nolinkurl|lstinline)\{[^{}\n]{0,2000}\}"
)
"""A pattern for text in which no character is special."""
_TOKEN = regex(
    rf"""(?P<verbatim>{VERBATIM})
    | (?P<comment>%[^\n]*)
    | \\begin\s*\{{(?P<begin>[^{{}}\s]{{1,80}})\}} | \\end\s*\{{(?P<end>[^{{}}\s]{{1,80}})\}}
    | \\label\s*\{{(?P<label>[^{{}}\#]{{1,200}})\}}
    | \\(?:eq|page|auto|name|[cCv])?ref\*?\{{(?P<ref>[^{{}}\#]{{1,400}})\}}
    | (?P<maths>\\[\[\]()]|\$)
    | (?P<command>\\[A-Za-z@]+\*?(?:\[[^\[\]{{}}$%\n]{{0,200}}\]){{0,2}}|\\[^\n])
    | (?P<brace>[{{}}]) | (?P<special>[&_^\#]) | (?P<blank>\n[ \t]*\n)
    """,
    re.X,
)
OPENER_OF = {"}": "{", r"\]": r"\[", r"\)": r"\("}


def tokens(text: str) -> Iterator[re.Match[str]]:
    """Yield every LaTeX token other than plain text. A token's `lastgroup` says what kind it is."""
    return _TOKEN.finditer(text)


def outline(text: str) -> Outline:
    found = Outline()
    opened: dict[str, list[Span]] = defaultdict(list)
    for token in tokens(text):
        span = Span(*token.span())
        if token["label"]:
            found.targets.append(LinkTarget("project", normal_name(token["label"]), span))
        elif token["ref"]:
            found.links += [Link("project", name.strip(), "", span) for name in token["ref"].split(",")]
        elif token["listing"]:
            found.code.append(span)
        elif token["begin"] or token[0] in OPENER_OF.values():
            opened[token["begin"] or token[0]].append(span)
        elif (mark := token["end"] or OPENER_OF.get(token[0])) and opened[mark]:
            found.pairs.append(Pair(mark, opened[mark].pop(), span))
    return found
