"""The parts that revisers' prompts share (instructions, sources, findings), and the rejections of useless replies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from burnish.core.chat import Message, Reply
from burnish.core.decision import Rejection
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Feedback, Finding, Gap, Miss, Verdict
from burnish.core.findings.suite_results import family
from burnish.core.history import Request
from burnish.prompts import render
from burnish.text.excerpts import Excerpt, about
from burnish.workspace.files.references import References

MOST_FINDINGS, MOST_TESTS = 30, 5
TRACEBACKS_BUDGET, CASES_BUDGET = 3000, 24_000
TITLES = ("Defects:", "Gate rejections:", "Score gaps:")
SOURCES_BUDGET, MOST_SOURCE_NAMES = 12_000, 40


@dataclass(frozen=True)
class ShownSources:
    """What a request shows of the user's sources."""

    excerpts: Sequence[Excerpt] = ()
    unshown: Sequence[str] = ()
    """The sources that are not shown whole."""


@dataclass(frozen=True)
class Instructions:
    """What the user gave that applies to every request of a run: the task, feedback, sources and so on."""

    task: str | None = None
    keep: Sequence[str] = ()
    in_parts: bool = False
    """List defects, gate rejections and score gaps apart."""
    feedback: Sequence[str] = ()
    schemas: Sequence[str] = ()
    criteria: Sequence[str] = ()
    """With `schemas`, what a first draft will be judged by."""
    references: References = field(default_factory=References)

    def sources_about(self, topic: str, budget: int = SOURCES_BUDGET) -> ShownSources:
        """The sources whole where they are short, else the parts that concern the topic."""
        sources = self.references.sources
        excerpts = about(topic, sources, budget)
        whole = {each.path for each in excerpts if each.span == each.file.body}
        return ShownSources(excerpts, [path for path in sources if path not in whole][:MOST_SOURCE_NAMES])

    def sources_for_task(self, budget: int = SOURCES_BUDGET) -> ShownSources:
        """Return the parts of the sources that concern the task, for a model that cannot ask to read more."""
        return ShownSources(self.sources_about(self.for_first_draft, budget).excerpts)

    @property
    def for_first_draft(self) -> str:
        """For a first draft: the task, and all else that the person has asked for."""
        return "\n".join(
            [self.task or "", *self.feedback, *(f'Include, word for word: "{each}"' for each in self.keep)]
        )

    def listed(self, described: Sequence[tuple[Defect, str]]) -> list[str]:
        """The lines that list the findings, each once, under titles if `in_parts`."""
        described = list({line: (defect, line) for defect, line in described}.values())
        fitting = set(as_many_as_fit([defect for defect, _ in described]))
        described = list(_with_few_tracebacks([each for each in described if each[0] in fitting]))
        if not self.in_parts:
            return [line for _, line in described]
        lines = []
        for title in TITLES:
            part = [line for defect, line in described if title_of(defect.finding) == title]
            lines += [title, *(part or ["none"])]
        return lines


def as_many_as_fit(defects: Sequence[Defect]) -> list[Defect]:
    """The first findings. A prompt's failing cases have room of their own, since a rule is found from many."""
    misses = [defect for defect in defects if isinstance(defect.finding, Miss)]
    sizes = accumulate(len(describe(defect)) for defect in misses)
    others = [defect for defect in defects if not isinstance(defect.finding, Miss)]
    return [*others[:MOST_FINDINGS], *(miss for miss, size in zip(misses, sizes, strict=True) if size <= CASES_BUDGET)]


def _with_few_tracebacks(described: Sequence[tuple[Defect, str]]) -> Iterator[tuple[Defect, str]]:
    """Shorten test failures to their first line once `TRACEBACKS_BUDGET` is used, since most share one cause.

    Further parameters of a test that was already shown in full are shortened too.
    """
    told: dict[str, int] = {}
    for defect, line in described:
        test = family(defect.finding.rule or line)
        if type(defect.finding) is not Failure:
            yield defect, line
        elif test in told or sum(told.values()) > TRACEBACKS_BUDGET:
            yield defect, defect.finding.message.partition("\n")[0][:200]
        else:
            told[test] = len(line)
            yield defect, line


def title_of(finding: Finding) -> str:
    """A critic or a person names defects, and a check is a gate."""
    defects, gate_rejections, score_gaps = TITLES
    if isinstance(finding, Gap):
        return score_gaps
    return defects if isinstance(finding, Verdict) else gate_rejections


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
    opens_file: str = ""
    """Its path, where no finding gives that and the passage before it is from another file."""
    replace: Sequence[tuple[str, Sequence[str]]] = ()
    avoid: Sequence[str] = ()
    """With `replace`, the findings once more as plain commands, which a small model needs."""


def describe(defect: Defect, flagged: str = "") -> str:
    """Describe a finding for a prompt: its message, plus the `flagged` text and the hint if the message lacks them."""
    finding, words = defect.finding, defect.finding.message
    if isinstance(finding, Feedback) and finding.priority:
        words = f"Point {finding.priority}{', a reviewer’s comment' * finding.is_comment}: {words}"
    if isinstance(finding, Verdict) and finding.source_quote:
        words += f' {finding.source_place} says: "{finding.source_quote[:500]}"'
    if flagged and flagged.lower() not in words.lower():
        words += f' (at "{flagged}")' if len(flagged) <= 100 else f' (from "{flagged[:80]}")'
    return f"{words} Hint: {finding.hint}" if finding.hint and finding.hint not in words else words


def sample(request: Request, defects: Sequence[Defect]) -> int:
    """Return the `Prompt.sample`: the round's number where a fresh reply is needed, and otherwise 0.

    A fresh reply is needed for a sibling candidate, and after a reply that was cut off or unusable.
    """
    failed = any(each.kind in ("cut_off", "unusable") for each in request.rejections_of(defects))
    return request.round if request.siblings or failed else 0


def unfinished(reply: Reply, defects: Sequence[Defect] = ()) -> Rejection:
    """Make the rejection for a reply that was cut off, or that the model refused to give."""
    if reply.refusal:
        return Rejection(f"the model refused ({reply.refusal})", defects, kind="filtered")
    return Rejection("the reply was cut off", defects, kind="cut_off")


def unchanged(defects: Sequence[Defect] = ()) -> Rejection:
    return Rejection("the text came back unchanged", defects, kind="unchanged")


def disputed(defects: Sequence[Defect]) -> Rejection:
    return Rejection("the reviser disputes it in a note", defects, kind="disputed")


def tests_of(defects: Sequence[Defect]) -> list[str]:
    """The source of the first few failing tests."""
    sources = (defect.finding.source for defect in defects if isinstance(defect.finding, Failure))
    return list(dict.fromkeys(filter(None, sources)))[:MOST_TESTS]


def passages_message(
    shown: Sequence[ShownPassage],
    task: str | None,
    lessons: Sequence[str],
    sources: ShownSources | None = None,
    heads: Sequence[Excerpt] = (),
    rest: Sequence[str] = (),
    general: ShownPassage | None = None,
    background: Sequence[str] = (),
) -> Message:
    """The message that asks for these passages to be revised.

    `heads` are the imports of their files, and `rest` sums up their document. `general` has the findings on all of it.
    """
    values: dict[str, object] = {"task": task, "lessons": lessons, "sources": sources or ShownSources(), "heads": heads}
    values |= {"rest": rest, "general": general, "background": background}
    return Message("user", render("passages.j2", titles=TITLES, items=shown, **values))
