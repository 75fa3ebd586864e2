"""Read a model's reply about passages into hunks, edits elsewhere, notes and rejections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from burnish.core.chat import Reply
from burnish.core.decision import Rejection
from burnish.core.edits.hunks import Hunk
from burnish.core.findings.defect import Defect
from burnish.core.points import Answer
from burnish.revisers.passages.choosing import Passage
from burnish.revisers.passages.splice import splice
from burnish.revisers.prompting import disputed, unchanged, unfinished
from burnish.revisers.replies.parts import Note, ReplyParts, split_reply
from burnish.revisers.replies.replacing import Replacement
from burnish.revisers.replies.wire import read_passages
from burnish.text.draft import occurrences
from burnish.text.prose.placeholders import placeholder

_FRAMING = re.compile(r"</?(?:before|after|original|passage|task|test|excerpt)(?:>| id=| path=)")


@dataclass
class Answers:
    """The hunks, further edits, rejections and notes from one or more replies about passages."""

    hunks: list[Hunk] = field(default_factory=list)
    edits: list[tuple[Sequence[Replacement], Sequence[Defect]]] = field(default_factory=list)
    """The edits of each reply that had any, with the defects that it was asked about."""
    rejections: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    to_points: list[Answer] = field(default_factory=list)

    @property
    def has_changes(self) -> bool:
        return bool(self.hunks or self.edits)

    def add(self, other: "Answers") -> None:
        self.hunks += other.hunks
        self.edits += other.edits
        self.rejections += other.rejections
        self.notes += other.notes
        self.to_points += other.to_points


def read_answers(reply: Reply, group: Sequence[Passage]) -> Answers:
    """Read the reply to a request for these passages."""
    if reply.cut_off:
        rejections = [unfinished(reply, passage.defects) for passage in group]
        if reply.refusal and len(group) > 1:  # any one of them may be the cause, so each goes alone next time
            rejections = [replace(each, kind="unusable") for each in rejections]
        return Answers(rejections=rejections)
    sent = {number: passage.text for number, passage in enumerate(group, 1)}
    parts = split_reply(reply.text, "\n".join(sent.values()))
    is_none = parts.rest.strip(" .\n`").lower() == "none" and len(group[0].text.split()) > 1
    texts = dict(sent) if is_none else read_passages(parts.rest, sent)
    answers = Answers(notes=[note.text for note in parts.notes], to_points=parts.answers)
    if elsewhere := _made_within(parts.edits, group, texts):
        answers.edits.append((elsewhere, [defect for passage in group for defect in passage.defects]))
    for number, passage in enumerate(group, 1):
        outcome = _judged(passage, texts[number]) if number in texts else without_answer(reply, parts, passage.defects)
        notes = [note for note in parts.notes if note.passage == number or note.passage not in sent]
        if isinstance(outcome, Hunk):
            answers.hunks.append(outcome)
            if defended := _defended(passage, outcome, notes):
                answers.rejections.append(disputed(defended))
        elif outcome.kind == "refused":
            answers.rejections.append(outcome)
        elif not parts.edits:
            answers.rejections.append(disputed(passage.defects) if notes and not parts.asks else outcome)
        elif any(note.passage == number for note in notes):  # else one of the edits may be its fix
            answers.rejections.append(disputed(passage.defects))
    return answers


def _made_within(edits: Sequence[Replacement], group: Sequence[Passage], texts: dict[int, str]) -> list[Replacement]:
    """Make in `texts` each edit whose text stands once in the passages of prose, though maybe often in its file.

    Give the other edits.
    """
    others, given = [], {number for number, text in texts.items() if text != group[number - 1].text}
    for edit in edits:
        now = {n: texts.get(n, each.text) for n, each in enumerate(group, 1) if each.path.endswith(edit.path)}
        holding = [n for n, text in now.items() for _ in range(text.count(edit.find or "\0"))]
        if len(holding) == 1 and edit.find and edit.text and holding[0] not in given and group[holding[0] - 1].prose:
            texts[holding[0]] = now[holding[0]].replace(edit.find, edit.text)
        else:
            others.append(edit)
    return others


def without_answer(
    reply: Reply, parts: ReplyParts, defects: Sequence[Defect], otherwise: str = "the reply left this passage out"
) -> Rejection:
    """Say why a reply holds nothing for these defects."""
    if parts.only_asks:
        return Rejection("the model only asked to read, and never answered", defects, kind="unusable")
    return Rejection(otherwise if reply.text.strip() else "the reply was empty", defects, kind="unusable")


def _judged(passage: Passage, text: str) -> Hunk | Rejection:
    """Turn the model's text for a passage into a hunk, or say why it is of no use."""
    hunk = splice(passage, text)
    if hunk.text == passage.text:
        return unchanged(passage.defects)
    if len(_FRAMING.findall(text)) > len(_FRAMING.findall(passage.text)):
        return Rejection("it holds the tags of the request", passage.defects)
    if reason := placeholder(passage.text, text):
        return Rejection(reason, passage.defects)
    return hunk


def _defended(passage: Passage, hunk: Hunk, notes: Sequence[Note]) -> list[Defect]:
    """Return the defects that the model disputes: it kept their flagged word, and named that word in a note."""
    defended = []
    for defect in passage.defects:
        word = defect.finding.quote or ""
        if defect.is_word and occurrences(word, hunk.text) and any(occurrences(word, note.text) for note in notes):
            defended.append(defect)
    return defended
