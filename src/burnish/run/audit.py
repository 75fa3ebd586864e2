"""Damage a copy of the draft on purpose, and see which checks and criteria notice."""

import re
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from itertools import count

from burnish.core.errors import CheckError, UsageError
from burnish.core.findings.finding import Verdict
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.measuring import Question, baseline
from burnish.core.stopping import Halt
from burnish.loop import answer
from burnish.run.refine import Runner
from burnish.text.sections import sections

_MISSPELT = {"the": "teh", "and": "adn", "which": "wich", "with": "wiht", "that": "taht"}


@dataclass(frozen=True)
class Audit:
    """Which checks and criteria noticed which kinds of damage."""

    judges: list[str]
    """Each check, and for a rubric each criterion."""
    noticed: dict[str, list[str]]
    """For each damage that applies to this draft, the judges that noticed."""

    @property
    def blind(self) -> list[str]:
        """The checks and criteria that noticed no damage."""
        return [judge for judge in self.judges if not any(judge in judges for judges in self.noticed.values())]

    @property
    def unnoticed(self) -> list[str]:
        """The kinds of damage that nothing noticed."""
        return [damage for damage, judges in self.noticed.items() if not judges]


async def audit(runner: Runner) -> Audit:
    """Measure the runner's draft, and then each damaged copy of it."""
    noticed = {}
    async with aclosing(runner):
        try:
            assert runner.start
            start = await answer(baseline(runner.start, thorough=True), runner.backend.measure)
            criteria = {f"c{n}": each.label(f"c{n}") for n, each in enumerate(runner.criteria, 1)}
            for name, damage in DAMAGES.items():
                damaged = start.draft.with_texts({path: damage(file.text) for path, file in start.draft.files.items()})
                if damaged != start.draft:
                    measured = await runner.backend.measure(Question(damaged))
                    noticed[name] = _noticing(start, measured.without(start.flaky), criteria)
        except Halt as halt:
            if halt.ending.stop == "interrupted":
                raise KeyboardInterrupt from None
            raise CheckError(f"the audit could not finish: {halt}") from None
    if not noticed:
        raise UsageError("the draft is empty, so there is nothing to damage")
    judges = [check for check in start.reports if not criteria or check != "rubric"]
    return Audit(list(dict.fromkeys([*judges, *criteria.values()])), noticed)


def _noticing(start: Measurement, damaged: Measurement, criteria: dict[str, str]) -> list[str]:
    """Name the checks and criteria that find the damaged draft worse than the start."""
    change = compare(start, damaged)
    findings = [defect.finding for defect in (*change.new, *change.introduced) if defect.revisable]
    findings += [defect.finding for defect in compare(damaged, start).eased]
    judges = [criteria[f.rule or ""] if isinstance(f, Verdict) else f.check or "" for f in findings]
    judges += (
        check for check, score in damaged.scores.items() if check in start.scores and start.scores[check] < score
    )
    return sorted(set(judges))


def _cut_short(text: str) -> str:
    return text[: len(text) // 2].rstrip(" \t\n.!?")


def _without_a_section(text: str) -> str:
    spans = [tuple(span) for span in sections("a.txt", text)]
    if len(spans) < 2:  # with no sections, take paragraphs
        spans = [found.span() for found in re.finditer(r"(?:[^\n]*\S[^\n]*\n?)+", text)]
    start, end = max(spans[1:], key=lambda span: span[1] - span[0], default=(0, 0))
    return text[:start] + text[end:].lstrip("\n") if end else text


def _other_numbers(text: str) -> str:
    return re.sub(r"(?<![\w.])\d{1,15}", lambda number: str(int(number[0]) * 3 + 7), text)


def _with_typos(text: str) -> str:
    turn = count()

    def misspelt(found: re.Match[str]) -> str:
        word = found[0]
        if word in _MISSPELT:
            return _MISSPELT[word]
        if next(turn) % 4 == 0:
            return word[0] + word[2] + word[1] + word[3:]
        return word

    return re.sub(r"\b(?:the|and|[a-z]{4,})\b", misspelt, text)


DAMAGES: dict[str, Callable[[str], str]] = {
    "emptied": lambda text: "",
    "cut short": _cut_short,
    "section dropped": _without_a_section,
    "numbers changed": _other_numbers,
    "typos added": _with_typos,
}
