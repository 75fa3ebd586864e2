"""What a reviser's prompts say of the findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish.core.chat import Message
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.finding import Failure, Gap, Violation
from burnish.core.history import Request
from burnish.prompts import render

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
        """The lines that list the findings, each once, under titles if `in_parts`."""
        described = list({line: (defect, line) for defect, line in described}.values())[:MOST_FINDINGS]
        if not self.in_parts:
            return [line for _, line in described]
        lines = []
        for title in TITLES:
            part = [line for defect, line in described if _title_of(defect) == title]
            lines += [title, *(part or ["none"])]
        return lines


def _title_of(defect: Defect) -> str:
    defects, gate_rejections, score_gaps = TITLES
    if isinstance(defect.finding, Gap):
        return score_gaps
    if isinstance(defect.finding, Failure | Violation):
        return gate_rejections
    return defects


@dataclass(frozen=True)
class ShownPassage:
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
    """With `replace`, the findings once more as plain commands, which a small model needs."""


def describe(defect: Defect, flagged: str = "") -> str:
    """The checker's own words, with what the message leaves out."""
    finding, words = defect.finding, defect.finding.message
    if flagged and flagged.lower() not in words.lower():
        words += f' (at "{flagged}")' if len(flagged) <= 100 else f' (from "{flagged[:80]}")'
    return f"{words} Hint: {finding.hint}" if finding.hint and finding.hint not in words else words


def sample(request: Request, defects: Sequence[Defect]) -> int:
    """The `Prompt.sample` for a request. One whose reply was of no use is sent again, as a new sample."""
    failed = any(each.kind in ("cut_off", "unusable") for each in request.rejections_of(defects))
    return request.round if request.siblings or failed else 0


def cut_off(defects: Sequence[Defect] = ()) -> Rejection:
    return Rejection("the reply was cut off", defects, kind="cut_off")


def unchanged(defects: Sequence[Defect] = ()) -> Rejection:
    return Rejection("the text came back unchanged", defects, kind="unchanged")


def tests_of(defects: Sequence[Defect]) -> list[str]:
    """The source of the first few failing tests."""
    sources = (defect.finding.source for defect in defects if isinstance(defect.finding, Failure))
    return list(dict.fromkeys(filter(None, sources)))[:MOST_TESTS]


def passages_message(shown: Sequence[ShownPassage], task: str | None, lessons: Sequence[str]) -> Message:
    """The message that asks for these passages to be revised."""
    return Message("user", render("passages.j2", task=task, lessons=lessons, titles=TITLES, items=shown))
