"""A measured draft, and what follows from its reports alone: the gradient, the loss and the rank."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Feedback, Gap, Report, Verdict, Violation
from burnish.core.findings.scores import Score
from burnish.core.findings.suite_results import NO_CASES, SuiteResults, cases_of
from burnish.text.draft import Draft

SUGGESTION_WEIGHT = 0.25
SLOW_SECONDS = 20
Test = tuple[str, str]
"""A check's name, and the name of one of its cases."""


class Rank(NamedTuple):
    """The sort key of a measured draft, compared field by field. Less is better."""

    incomplete: int
    feedback: int
    blockers: int
    amount: float
    unreached: int
    """Falls as a test run that stops at its first failure gets further."""
    scores: tuple[Score, ...]
    suggestions: int


@dataclass(frozen=True)
class Cost:
    """What it takes to run one check."""

    seconds: float = 0.0
    judge: bool = False
    """The check is a critic or a person, whose every verdict is paid for and is only an opinion."""

    @property
    def slow(self) -> bool:
        return self.seconds > SLOW_SECONDS


@dataclass(frozen=True, eq=False)
class Measurement:
    """A draft, with what each check said of it."""

    draft: Draft
    reports: Mapping[str, Report]
    """By check."""
    defects: tuple[Defect, ...] = ()
    scores: Mapping[str, Score] = field(default_factory=dict)
    ignored: int = 0
    outside: tuple[Defect, ...] = ()
    """Lint findings that already stood in files that are not part of the draft."""
    old: int = 0
    """How many lint findings `--since` set aside."""
    flaky: frozenset[Test] = frozenset()
    confirmed: frozenset[Test] = frozenset()
    """The tests that gave the same verdict on this draft again."""
    costs: Mapping[str, Cost] = field(default_factory=dict)
    """What each check takes to run, going by its latest run."""
    rejudged: bool = False

    def cost(self, check: str) -> Cost:
        return self.costs.get(check, Cost())

    @cached_property
    def judges(self) -> frozenset[str]:
        return frozenset(check for check in self.reports if self.cost(check).judge)

    def of(self, checks: Collection[str]) -> "Measurement":
        """This measurement, narrowed to what the given checks said."""
        if all(check in checks for check in self.reports):
            return self
        return replace(
            self,
            reports={check: report for check, report in self.reports.items() if check in checks},
            defects=tuple(defect for defect in self.defects if defect.finding.check in checks),
            scores={check: score for check, score in self.scores.items() if check in checks},
        )

    @cached_property
    def complete(self) -> Mapping[str, bool]:
        """For each check, whether its report ran to the end."""
        return {check: report.complete for check, report in self.reports.items()}

    @cached_property
    def cases(self) -> Mapping[str, SuiteResults]:
        return {check: cases for check, report in self.reports.items() if (cases := cases_of(report))}

    @cached_property
    def blockers(self) -> tuple[Defect, ...]:
        return tuple(defect for defect in self.defects if defect.blocks)

    @cached_property
    def gaps(self) -> tuple[Defect, ...]:
        return tuple(Defect(gap) for check, score in self.scores.items() if (gap := score.gap(check)))

    def reached(self, check: str) -> int:
        return self.cases[check].ran if check in self.cases else 0

    def saw_as_much(self, earlier: "Measurement", check: str) -> bool:
        """Whether the check ran its tests, but for modules that did not load in the earlier measurement either."""
        old, new = (each.cases.get(check, NO_CASES) for each in (earlier, self))
        return bool(new.gaps) and set(new.gaps) <= set(old.gaps) and new.ran > len(new.gaps)

    def can_select(self, check: str) -> bool:
        """Whether the check can run chosen tests alone, and reports nothing but their results."""
        report, cases = self.reports[check], self.cases.get(check, NO_CASES)
        only_tests = all(isinstance(finding, Failure) and finding.rule for finding in report.findings)
        return cases.selectable and (report.complete or bool(cases.gaps)) and only_tests and report.score is None

    @cached_property
    def rank(self) -> Rank:
        return Rank(
            incomplete=sum(not done for done in self.complete.values()),
            feedback=sum(isinstance(defect.finding, Feedback) for defect in self.defects),
            blockers=len(self.blockers),
            amount=sum(defect.finding.amount or 0 for defect in self.blockers),
            unreached=-sum(self.reached(check) for check, done in self.complete.items() if not done),
            scores=tuple(self.scores.values()),
            suggestions=len(self.defects) - len(self.blockers),
        )

    @property
    def passed(self) -> bool:
        short = any(score.shortfall for score in self.scores.values())
        return bool(self.complete) and not self.rank.incomplete and not self.blockers and not short

    @property
    def loss(self) -> float:
        """A weighted count of findings and score shortfalls, for display. An amount adds less than one more finding."""
        total = sum(score.loss for score in self.scores.values())
        for defect in self.defects:
            amount = defect.finding.amount or 0
            total += (1 if defect.blocks else SUGGESTION_WEIGHT) * (1 + amount / (amount + 100))
        return round(float(total), 4)

    @property
    def score(self) -> float | None:
        """The first of its scores, for people to watch."""
        return next((score.value for score in self.scores.values()), None)

    def without(self, flaky: frozenset[Test]) -> "Measurement":
        """This measurement without the failures of these flaky tests, which say nothing about a draft."""
        if flaky <= self.flaky:
            return self
        defects = tuple(d for d in self.defects if (d.finding.check, d.finding.rule) not in flaky)
        return replace(self, defects=defects, flaky=self.flaky | flaky)

    @cached_property
    def gradient(self) -> tuple[Defect, ...]:
        """The defects and the gaps to target scores, the most urgent first."""

        def urgency(defect: Defect) -> tuple[bool | str | int, ...]:
            return (
                not isinstance(defect.finding, Feedback),
                not defect.blocks,
                isinstance(defect.finding, Gap),
                self.complete.get(defect.finding.check or "", True),
                not isinstance(defect.finding, Failure | Violation),
                not (defect.is_opinion and defect.finding.intent in ("add", "move")),
                defect.finding.section is not None if isinstance(defect.finding, Verdict) else defect.span is not None,
                defect.finding.priority if isinstance(defect.finding, Verdict) else 0,
                defect.path or "",
                defect.span.start if defect.span else 0,
            )

        return tuple(sorted((*self.defects, *self.gaps), key=urgency))
