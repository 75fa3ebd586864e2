"""Make probes one more check, so that whatever judges edits by their tests can judge them by probes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from burnish.core.deciding import Deciding
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.probing.results import matches
from burnish.core.measuring import Question, T
from burnish.core.probes import Outputs, Probe
from burnish.core.side_effects import PROBES
from burnish.text.draft import Draft


@dataclass(frozen=True)
class Expectation:
    """A probe as a test."""

    probe: Probe
    result: str
    failure: Failure
    """What is reported where it prints something else."""


@dataclass(frozen=True)
class ProbeCheck:
    tests: Mapping[str, Expectation]
    """By the `rule` of each one's failure."""
    run: Callable[[Draft, Sequence[Probe]], Deciding[Outputs]]

    def added_to(self, measured: Measurement, failing: Sequence[str]) -> Measurement:
        """Give a measurement this check's report, in which these tests fail."""
        failures = [self.tests[name].failure for name in failing]
        report = Suite(failures, cases=[name for name in self.tests if name not in failing], selectable=True)
        others = without_probes(measured)
        return replace(
            others, reports={**others.reports, PROBES: report}, defects=(*others.defects, *map(Defect, failures))
        )

    def beside(self, deciding: Deciding[T]) -> Deciding[T]:
        """Pass the questions on, and add this check's report to each measurement."""
        answer: Any = None
        while True:
            try:
                question = deciding.send(answer)
            except StopIteration as decided:
                outcome: T = decided.value
                return outcome
            answer = (yield from self._measure(question)) if isinstance(question, Question) else (yield question)

    def _measure(self, question: Question) -> Deciding[Measurement]:
        like, asked = question.like, question.only.get(PROBES, self.tests)
        is_alone = like is not None and like.reports.keys() == {PROBES}
        measured = Measurement(question.draft, {}) if is_alone else (yield question)
        outputs = yield from self.run(question.draft, [self.tests[name].probe for name in asked])

        def fails(name: str) -> bool:
            test = self.tests[name]
            if name in asked and test.probe in outputs:
                return not matches(outputs[test.probe].text, test.result)
            return like is None or name in like.cases[PROBES].failed

        return self.added_to(measured, list(filter(fails, self.tests)))


def without_probes(measured: Measurement) -> Measurement:
    return measured.of(measured.reports.keys() - {PROBES})
