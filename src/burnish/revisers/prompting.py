"""What a reviser's prompts say of the findings."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from burnish.core.chat import Message
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.finding import Failure, Gap, Violation
from burnish.core.history import Request
from burnish.prompts import render, source

MOST_FINDINGS, MOST_TESTS = 30, 5


TITLES = ("Defects:", "Gate rejections:", "Score gaps:")


@dataclass(frozen=True)
class Instructions:
    """What holds for every request of a run."""

    task: str | None = None
    keep: Sequence[str] = ()
    in_parts: bool = False
    """List defects, gate rejections and score gaps apart."""
    feedback: Sequence[str] = ()

    @property
    def for_first_draft(self) -> str:
        """For a first draft: the task, and all else that the person has asked for."""
        return "\n".join(
            [self.task or "", *self.feedback, *(f'Include, word for word: "{each}"' for each in self.keep)]
        )

    def listed(self, described: Sequence[tuple[Defect, str]]) -> list[str]:
        described = list({line: (defect, line) for defect, line in described}.values())[:MOST_FINDINGS]
        if not self.in_parts:
            return [line for _, line in described]
        parts: tuple[list[str], ...] = [], [], []
        for defect, line in described:
            parts[isinstance(defect.finding, Failure | Violation) + isinstance(defect.finding, Gap)].append(line)
        return [line for title, part in zip(TITLES, parts, strict=True) for line in (title, *(part or ["none"]))]


@dataclass(frozen=True)
class ListedFinding:
    """One passage as the model sees it."""

    text: str
    findings: Sequence[str]
    before: str = ""
    after: str = ""
    path: str = ""
    rejected: str = ""
    tests: Sequence[str] = ()
    keep: Sequence[str] = ()
    original: str = ""
    replace: Sequence[tuple[str, Sequence[str]]] = ()
    avoid: Sequence[str] = ()
    """With `replace`, the findings once more as plain orders, which a small model needs."""


def describe(defect: Defect, flagged: str = "") -> str:
    """The checker's own words, with what the message leaves out."""
    finding, words = defect.finding, defect.finding.message
    if flagged and flagged.lower() not in words.lower():
        words += f' (at "{flagged}")' if len(flagged) <= 100 else f' (from "{flagged[:80]}")'
    return f"{words} Hint: {finding.hint}" if finding.hint and finding.hint not in words else words


def sample(request: Request, defects: Sequence[Defect]) -> int:
    """A request that was answered is never sent again; one whose reply was of no use is, as a new sample."""
    failed = any(each.kind in ("cut_off", "unusable") for each in request.rejections_of(defects))
    return request.round if request.siblings or failed else 0


def cut_off(defects: Sequence[Defect] = ()) -> Rejection:
    return Rejection("the reply was cut off", defects, kind="cut_off")


def unchanged(defects: Sequence[Defect] = ()) -> Rejection:
    return Rejection("the text came back unchanged", defects, kind="unchanged")


def tests_of(defects: Sequence[Defect]) -> list[str]:
    sources = (defect.finding.source for defect in defects if isinstance(defect.finding, Failure))
    return list(dict.fromkeys(filter(None, sources)))[:MOST_TESTS]


@cache
def _examples(kind: str) -> tuple[Message, ...]:
    messages = []
    for example in tomllib.loads(source("examples.toml"))[kind]:
        answer = example.pop("answer")
        messages.append(
            Message("user", render("passages.j2", task=None, lessons=(), titles=(), items=[ListedFinding(**example)]))
        )
        messages.append(Message("assistant", f'<passage id="1">\n{answer}\n</passage>'))
    return tuple(messages)


def revision_messages(
    items: Sequence[ListedFinding], task: str | None, lessons: Sequence[str], examples: str | None
) -> tuple[Message, ...]:
    """Everything but the last message is the same from one request to the next, for prompt caches."""
    return (
        Message("system", render("revise.j2")),
        *(_examples(examples) if examples else ()),
        Message("user", render("passages.j2", task=task, lessons=lessons, titles=TITLES, items=items)),
    )
