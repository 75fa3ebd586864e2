"""Points: the things that people asked for, one by one, and the reviser's answers to them."""

from dataclasses import dataclass
from typing import Literal

from burnish.text.draft import Span
from burnish.text.patterns import regex
from burnish.text.prose.lists import Entry, entries_in

Status = Literal["done", "already", "declined", "question", "open"]
_GREETING = regex(r"[^\n.]{1,30},(?:\n[^\n]{1,40}){0,2}")
PASSING: tuple[Status, ...] = ("done", "already")


@dataclass(frozen=True)
class Point:
    """One thing that was asked for. Its number is its place among the run's points, from 1."""

    text: str
    lead: str = ""
    """What it must be read with, such as the heading of its list."""
    path: str | None = None
    span: Span | None = None
    """Its place in the starting draft."""
    is_comment: bool = False
    """It came from a file, and so may be anyone's words."""
    thread: str | None = None
    """The id of its comment, where that is in the Word file at `path`."""
    obstacle: str = ""
    """Why no reviser can work on it."""
    given_on: str | None = None
    """The digest of the draft that it is about, where that is not the starting one."""

    @property
    def in_full(self) -> str:
        return f"{self.lead}: {self.text}" if self.lead else self.text


@dataclass(frozen=True)
class Answer:
    """Why the reviser changed nothing for a point."""

    point: int
    status: Literal["already", "declined", "question"]
    text: str


def points_in_feedback(text: str) -> list[Point]:
    """Make one point of the text, or if it is a list one of each item, and of each paragraph before those."""
    entries = entries_in(text)
    if sum(each.kind in ("item", "row") for each in entries) < 2:
        return [Point(text)]
    return [Point(each.text, each.lead) for each in _with_what_follows(entries)]


def points_in_review(text: str) -> tuple[list[Point], list[str]]:
    """Make a point of each item, and of each paragraph but those that open a review with items. Also give those."""
    entries = [each for each in _with_what_follows(entries_in(text)) if not _GREETING.fullmatch(each.text)]
    first = next((each for each in entries if each.kind in ("item", "row")), None)
    chosen = [each for each in entries if not first or each.line >= first.line or each.lead not in ("", first.lead)]
    passed_over = [each.text for each in entries if each not in chosen]
    return [Point(each.text, each.lead, is_comment=True) for each in chosen], passed_over


def _with_what_follows(entries: list[Entry]) -> list[Entry]:
    """Join to a numbered item the paragraphs after it, and to a paragraph its code and the remark on what it quotes."""
    joined: list[Entry] = []
    for entry in entries:
        last = joined[-1] if joined and joined[-1].lead == entry.lead else None
        ends_in_a_quote = last is not None and last.text.rpartition("\n")[2].startswith(">")
        if last and (entry.kind == "code" or (entry.kind == "paragraph" and (last.is_numbered or ends_in_a_quote))):
            last.text += f"\n\n{entry.text}"
        else:
            joined.append(entry)
    return [entry for entry in joined if entry.text.strip()]
