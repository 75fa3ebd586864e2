"""Split a reviser's reply into its parts: passages, edits, notes, answers, and what it asks to read."""

import re
from dataclasses import dataclass, field

from burnish.core.points import Answer
from burnish.models.lookups import ATTRIBUTES, Read, Search, asks_in, attributes_of
from burnish.prompts.tags import unescape, without_thoughts
from burnish.revisers.replies.replacing import Replacement, read_edits
from burnish.text.line_ends import with_line_feeds

MOST_NOTES, LONGEST_NOTE = 8, 1000
LIKENESS = 70
_OPENING = re.compile(
    r"<(?P<tag>passage|edit|create|delete|note|answer|read|search)"
    rf"{ATTRIBUTES}\s*(?P<empty>/)?>"
)


@dataclass(frozen=True)
class Note:
    """What the model wants the user to know."""

    text: str
    passage: int | None = None
    """The passage that it is about, where it names one."""


@dataclass
class ReplyParts:
    """One reply, taken apart."""

    rest: str = ""
    """The reply without the parts below: its passages, or a bare text."""
    edits: list[Replacement] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    asks: list[Read | Search] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    has_passages: bool = False

    @property
    def only_asks(self) -> bool:
        return bool(self.asks) and not (self.edits or self.answers or self.has_passages)


def split_reply(reply: str, sent: str) -> ReplyParts:
    """Split a reply into passages, edits, notes and requests to read. `sent` is the text that was to be rewritten.

    Tags inside a passage or an edit are treated as plain text. So are the tags of a reply with no `<passage>`, if
    `sent` contains them too.
    """
    reply = without_thoughts(with_line_feeds(reply), sent)
    parts, at = ReplyParts(), 0
    while opening := _OPENING.search(reply, at):
        end = _end(reply, opening, sent)
        parts.rest += reply[at : opening.start()]
        _take(parts, opening, reply[opening.start() : end])
        at = end
    parts.rest += reply[at:]
    if parts.has_passages or at == 0:
        return parts
    tags = {opening["tag"] for opening in _OPENING.finditer(reply)}
    has_text = bool(parts.rest.strip())
    if has_text and all(f"<{tag}" in sent for tag in tags):
        return ReplyParts(reply)
    parts.has_passages = has_text and _resembles(parts.rest, sent)
    parts.rest = parts.rest.strip("\n") if parts.has_passages else ""
    return parts


def asks_of_reviser(reply: str, sent: str = "") -> list[Read | Search]:
    """What a reply asks to read, unless it answers too."""
    parts = split_reply(reply, sent)
    return parts.asks if parts.only_asks else []


def _resembles(text: str, sent: str) -> bool:
    """Whether a bare text beside an edit or a note is the passage given back, and not talk about it."""
    from rapidfuzz.fuzz import ratio

    return ratio(text.strip(), sent.strip()) >= LIKENESS


def _end(reply: str, opening: re.Match[str], sent: str) -> int:
    """Where an element ends. One that is never closed runs to the next, or to the end of the reply."""
    tag = opening["tag"]
    closing = f"</{tag}>"
    if opening["empty"] or tag in ("delete", "read", "search"):
        return opening.end()
    # A model may have unescaped the closing tag where the text itself holds it.
    find = reply.rfind if tag == "passage" and closing in sent else reply.find
    at = find(closing, opening.end())
    if at >= 0:
        return at + len(closing)
    following = (each.start() for each in _OPENING.finditer(reply, opening.end()) if f"<{each['tag']}" not in sent)
    return next(following, len(reply))


def _take(parts: ReplyParts, opening: re.Match[str], element: str) -> None:
    match opening["tag"]:
        case "passage":
            parts.rest += element
            parts.has_passages = True
        case "read" | "search":
            parts.asks += asks_in(opening[0])
        case "note":
            text = " ".join(unescape(element[len(opening[0]) :].removesuffix("</note>")).split())
            number = attributes_of(opening).get("passage", "")
            if text and len(parts.notes) < MOST_NOTES:
                parts.notes.append(Note(_shortened(text), int(number) if number.isdecimal() else None))
        case "answer":
            text = " ".join(unescape(element[len(opening[0]) :].removesuffix("</answer>")).split())
            number, status = (attributes_of(opening).get(name, "").strip().lower() for name in ("point", "status"))
            for known in ("already", "declined", "question"):
                if status == known and number.isdecimal():
                    parts.answers.append(Answer(int(number), known, _shortened(text)))
        case _:
            parts.edits += read_edits(element)


def _shortened(text: str) -> str:
    text = text.encode("utf-8", "replace").decode()
    return text if len(text) <= LONGEST_NOTE else f"{text[:LONGEST_NOTE]}…"
