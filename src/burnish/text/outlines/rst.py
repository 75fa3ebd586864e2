"""Read the outline of reStructuredText, by its layout."""

import re
from collections.abc import Iterator, Sequence

from burnish.text.draft import File, Span, indent_of
from burnish.text.outlines.outline import Link, LinkTarget, Outline, Pair, Table, blanked, normal_name, slug, trimmed
from burnish.text.patterns import regex

RULE = regex(r"(?<![^\n])([!-/:-@\[-`{-~])\1++(?= *(?:\n|\Z))")
"""An underline or an overline."""

_OPENS_CODE = regex(r" *(?:\.\. (?:code|code-block|sourcecode|doctest|math|raw)::.*|(?!\.\. ).*::)")
GRID_TABLE = regex(r"^ *\+[-=+]{3,} *(?:\n *[+|].*)+", re.M)
SIMPLE_TABLE = regex(r"^( *=+(?: +=+)+) *\n(?:.*\n){1,500}?\1(?= *(?:\n *\n|\s*\Z))", re.M)
_NAME = r"[^\W_]++(?:[-_.:+][^\W_]++)*+"
_WRAPPED = r"(?:[^`\n]|\n(?![ ]*\n))"
_INLINE = regex(
    rf"""
    ^\ *\.\.\ +_(?P<target>`[^`\n]+`|(?:\\.|[^:\\\n])+):(?:\ +|\ *\n\ +(?=\S+\ *$)|$)(?P<address>.*)
    | ^\ *\.\.\ +\[(?P<note>[^\]\s]+)\]
    | ^\ *\.\.\ +(?:\|[^|\n]+\|\ +)?(?P<directive>image|figure|include|literalinclude)::\ +(?P<file>\S+)
    | (?<![\w`\\])(?P<literal>``(?=\S)(?:.|\n(?!\ *\n)){{1,1000}}?``)
    | (?<![\w`\\])(?P<role>:[\w:.+-]{{1,40}}:|_)?`(?P<phrase>(?=\S){_WRAPPED}{{1,1000}}+)`(?P<tail>_{{0,2}})
    | (?<![\w*\\])(?P<stars>\*\*?)(?=[^\s*])(?:[^*\n]|\n(?!\ *\n)){{1,1000}}+(?<=\S)(?P=stars)
    | (?<![\w\]])\[(?P<cited>[^\[\]\s]{{1,100}})\]_
    | \|(?P<substituted>[^|\s][^|\n]{{0,100}})\|_(?!\w)
    | (?<![^\s(\[<"'])(?P<word>{_NAME})_(?![^\s.,;:!?)\]>"'/-])
    """,
    re.M | re.X,
)
_EMBEDDED = regex(r"([^<]*)<([^<>]+)>")


def outline(text: str) -> Outline:
    found = Outline()
    found.code += code_blocks(text)
    source = without_blocks(text, found.code)
    _read_headings(File(source), found)
    for pattern in (GRID_TABLE, SIMPLE_TABLE):
        # Every line of these tables has to line up with the others, so all of it counts as the head.
        spans = [trimmed(source, Span(*table.span())) for table in pattern.finditer(source)]
        found.tables += [Table(span, span, ()) for span in spans]
    found.tables.sort()
    for markup in _INLINE.finditer(source):
        _read_inline(markup, found)
    return found


def without_blocks(text: str, blocks: Sequence[Span]) -> str:
    """The text with spaces in place of these blocks, which are in order."""
    pieces: list[str] = []
    at = 0
    for block in blocks:
        pieces += text[at : block.start], blanked(block.of(text))
        at = block.end
    return "".join(pieces) + text[at:]


def code_blocks(text: str) -> Iterator[Span]:
    """The indented lines after `::` or a directive for code."""
    file = File(text)
    lines = file.text.split("\n")
    index = 0
    while index < len(lines):
        opening = lines[index].rstrip()
        index += 1
        if not _OPENS_CODE.fullmatch(opening):
            continue
        depth, first = len(opening) - len(re.sub(r"^\s*(?:(?:[-*+]|[\d#]+\.) +)?", "", opening)), index
        while index < len(lines) and (not lines[index].strip() or len(indent_of(lines[index])) > depth):
            index += 1
        if index > first:
            yield trimmed(file.text, file.lines(first + 1, index))


def _read_headings(file: File, into: Outline) -> None:
    def line(number: int) -> str:
        return file.lines(number).of(file.text).rstrip() if number >= 1 else ""

    for rule in RULE.finditer(file.text):
        number = file.line_at(rule.start())
        title, above = line(number - 1).strip(), line(number - 2)
        if not title or RULE.match(title) or len(rule[0]) < min(len(title), 4):
            continue
        if above and not RULE.match(above) and not above.startswith((".. ", " ")):
            continue
        first = file.lines(number - 1).start
        closes_another = into.headings and into.headings[-1].end > file.lines(number - 2).start
        if above[:1] == rule[1] and RULE.match(above) and not closes_another:
            first = file.lines(number - 2).start
        span = Span(first, rule.end())
        into.headings.append(span)
        plain = re.sub(r":[\w:]+:(?=`)|[`*]", "", title)
        into.targets.append(LinkTarget("file", normal_name(plain), span))
        for anchor in dict.fromkeys([slug(plain), "-".join(re.findall(r"[^\W_]+", plain.lower()))]):
            into.targets.append(LinkTarget("url", anchor, span))


def _read_inline(markup: re.Match[str], into: Outline) -> None:
    span = Span(*markup.span())
    if markup["target"]:
        _read_target(markup, into)
    elif markup["note"]:
        into.targets.append(LinkTarget("file", normal_name(markup["note"].lstrip("#") or "#"), span))
    elif markup["file"]:
        into.includes |= markup["directive"] == "include"
        into.links.append(Link("url", markup["file"], "", span))
    elif name := markup["cited"] or markup["substituted"] or markup["word"]:
        into.links.append(Link("file", name.lstrip("#") or "#", name, span))
    else:
        mark = markup["stars"] or ("``" if markup["literal"] else "`")
        into.pairs.append(Pair(mark, Span(span.start, span.start + 1), Span(span.end - 1, span.end)))
        if markup["phrase"]:
            _read_phrase(markup, span, into)


def _read_target(markup: re.Match[str], into: Outline) -> None:
    """Read `.. _name: address`. With no address, it names the place where it stands."""
    name, span = normal_name(markup["target"].strip("`").replace("\\", "")), Span(*markup.span("target"))
    into.targets.append(LinkTarget("file", name, span))
    if address := markup["address"].strip():
        into.links.append(_link_to(address, name, Span(*markup.span("address"))))
    else:
        into.targets += LinkTarget("project", name, span), LinkTarget("url", slug(name), span)


def _read_phrase(markup: re.Match[str], span: Span, into: Outline) -> None:
    """Read text in single backquotes."""
    text = address = markup["phrase"]
    if embedded := _EMBEDDED.fullmatch(text):
        text, address = embedded[1].strip(), embedded[2]
    if markup["role"] == "_":
        into.targets.append(LinkTarget("file", normal_name(text), span))
    elif markup["role"] == ":ref:":
        into.links.append(Link("project", address, text, span))
    elif markup["role"] in (":doc:", ":download:"):
        into.links.append(Link("url", address, text, span))
    elif embedded and markup["tail"]:
        into.links.append(_link_to(address, text, span))
        if markup["tail"] == "_":
            into.targets.append(LinkTarget("file", normal_name(text), Span(span.start, span.start + 1 + len(text))))
    elif markup["tail"] == "_":
        into.links.append(Link("file", text, text, span))


def _link_to(address: str, text: str, span: Span) -> Link:
    """Make a link to a reST address: a URL or, with a final underscore, the name of another target."""
    if address.endswith("_") and "/" not in address:
        return Link("file", address[:-1].strip("`"), text, span)
    return Link("url", "".join(address.split()), text, span)
