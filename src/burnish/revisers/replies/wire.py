"""Extract the rewritten passages, or a first draft, from a model's reply, without preambles or wrapping fences."""

import re
from collections.abc import Mapping

from burnish.prompts.tags import unescape, without_thoughts
from burnish.text.line_ends import with_line_feeds

_OPENING = re.compile(r"<passage(?:\s+id\s*=\s*[\"']?(\d{1,6})[\"']?)?[^<>\n]{0,80}>(?:[ \t]*\n)?")
_CLOSING = "</passage>"
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.M)
_PREAMBLE = re.compile(r"\A\s*(?:sure|certainly|of course|okay|here(?:'s|’s| is| are)|below is)\b[^\n]*:\s*\n", re.I)


def read_passages(reply: str, sent: Mapping[int, str]) -> dict[int, str]:
    """The passages that the reply gives back, by id. An empty one is a deletion, and must be closed."""
    source = "\n".join(sent.values())
    reply = without_thoughts(with_line_feeds(reply), source)
    only = next(iter(sent)) if len(sent) == 1 else None
    openings = list(_OPENING.finditer(reply))
    if "<passage" in source:  # the model may have unescaped the text's own tags
        openings = [o for o in openings if o is openings[0] or (only is None and _follows_a_closing(reply, o))]
    if not openings:
        bare = _unwrapped(reply if _CLOSING in source else reply.partition(_CLOSING)[0], source)
        return {only: unescape(bare)} if only is not None and bare.strip() else {}
    found: dict[int, str] = {}
    for opening, end in zip(openings, [*(o.start() for o in openings[1:]), len(reply)], strict=True):
        number = only if only is not None and (len(openings) == 1 or not opening[1]) else int(opening[1] or 0)
        if number not in sent:
            continue
        body = _body(reply[opening.end() : end], sent[number])
        # A model may repeat the passage before it revises it.
        if body is not None and found.get(number, sent[number]) == sent[number]:
            found[number] = body
    return found


def read_draft(reply: str, *, prose: bool | None) -> str:
    """Extract a first draft from a reply, without preamble or wrapping fence. `prose` is None if that is unknown."""
    reply = without_thoughts(with_line_feeds(reply), "")
    if _OPENING.match(reply.lstrip()):
        reply = read_passages(reply, {1: ""}).get(1, "")
    reply, introduced = _PREAMBLE.subn("", reply)
    reply = reply.strip("\n").rstrip()
    fences = list(_FENCE.finditer(reply))
    if len(fences) < 2:
        return reply
    first, last = fences[0], fences[-1]
    language = first[0].strip().lstrip("`~").strip().lower()
    wraps = first.start() == 0 and (last.end() == len(reply) or bool(introduced))
    if wraps and language in ("markdown", "md", "text", "") and prose is not False:
        return reply[first.end() : last.start()].strip("\n")
    if prose is False or (prose is None and wraps and len(fences) == 2):
        return reply[first.end() : fences[1].start()].strip("\n")
    return reply


def _follows_a_closing(reply: str, opening: re.Match[str]) -> bool:
    return reply[: opening.start()].rstrip().endswith(_CLOSING)


def _body(text: str, source: str) -> str | None:
    body, closed, _ = text.rpartition(_CLOSING) if _CLOSING in source else text.partition(_CLOSING)
    if not closed:
        body = text.rstrip()
        fences = list(_FENCE.finditer(body))
        if len(fences) == len(_FENCE.findall(source)) + 1:  # the end of a fence around the whole reply
            body = body[: fences[-1].start()]
        if not body.strip():
            return None
    return unescape(_unfenced(re.sub(r"\n[ \t]*\Z", "", body), source))


def _unwrapped(reply: str, source: str) -> str:
    return _unfenced(reply if _PREAMBLE.match(source + "\n") else _PREAMBLE.sub("", reply), source)


def _unfenced(text: str, source: str) -> str:
    """Strip a code fence that the model put around its text, detected as two more fence lines than `source` has."""
    fences = list(_FENCE.finditer(text))
    if len(fences) != len(_FENCE.findall(source)) + 2:
        return text
    lead, inner = (
        text[: fences[0].start()].strip(),
        text[fences[0].end() + 1 : fences[-1].start()].removesuffix("\n"),
    )
    if not lead and not text[fences[-1].end() :].strip():
        return inner
    from rapidfuzz.fuzz import ratio

    return inner if ratio(inner, source) > ratio(text, source) else text
