"""Have drafts measured, and measure again to rule out flaky tests, noisy scores and inconsistent critics.

These are generators: each yields a question and is sent the measurement. So they stay pure.
"""

from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from burnish.core.findings.defect import Defect, locate
from burnish.core.findings.finding import Failure, Report, Verdict
from burnish.core.findings.gradient import Measurement, Test
from burnish.core.findings.identity import compare
from burnish.core.findings.suite_results import differing, wavering
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span

REPEATS, STEADY_RUNS = 2, 10
SAMPLES, MOST_SAMPLES = 5, 20
PROMISING = 1.5
"""A score that leads by this many standard errors is worth more samples."""


@dataclass(frozen=True)
class Question:
    """A request to measure a draft."""

    draft: Draft
    like: Measurement | None = None
    """An earlier measurement, which supplies the results for whatever `only` leaves out."""
    only: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For some checks, the only tests that need to run; with none, the check need not run at all."""
    doubting: Draft | None = None
    """Critics judge again, whatever they said before, the text that differs from this draft."""
    repeat: int = 0
    """Distinguishes repeats of the same question that must not share a cached answer."""
    traced: bool = False
    """Checks that run in full also record which of the changed files' statements ran."""
    terse: bool = False
    """Only the verdicts matter, so a runner need not spend time on explaining its failures."""
    ahead: Sequence["Question"] = ()
    """What may be asked next, the likeliest first. Idle work copies can start on it."""


T = TypeVar("T")
Measuring = Generator[Question, Measurement, T]


def baseline(draft: Draft, *, thorough: bool) -> Measuring[Measurement]:
    """Measure a starting draft. With `thorough`, also learn its noise and its flaky failures, for comparing later."""
    start = yield Question(draft)
    if not thorough:
        return start
    quick = [check for check, cases in start.cases.items() if cases.selectable and start.complete[check]]
    start = yield from confirm(start, frozenset((c, name) for c in quick for name in start.cases[c].failed))
    return (yield from rescore(start))


def timed(measuring: Measuring[None]) -> Measuring[float]:
    """Pass the questions on, and give the seconds that their checks took."""
    seconds = 0.0
    with suppress(StopIteration):
        question = next(measuring)
        while True:
            measured = yield question
            seconds += sum(measured.cost(check).seconds for check in measured.reports if question.only.get(check, True))
            question = measuring.send(measured)
    return seconds


def unmeasured(draft: Draft) -> Measurement:
    """Stand in for the measurement of a draft that the run ended too early to check."""
    failure = Failure("the run ended before this draft was measured", check="burnish", hint="resume the run")
    return Measurement(draft, {"burnish": Report([failure], complete=False)}, (Defect(failure),))


def changed_tests(old: Measurement, new: Measurement) -> frozenset[Test]:
    """The tests that fail in one measurement and not in the other."""
    return frozenset(
        (check, name)
        for check in old.cases.keys() & new.cases.keys()
        for name in differing(
            old.cases[check], new.cases[check], old_whole=old.complete[check], new_whole=new.complete[check]
        )
    )


def _wavering_tests(first: Measurement, again: Measurement) -> frozenset[Test]:
    checks = first.cases.keys() & again.cases.keys()
    return frozenset((check, name) for check in checks for name in wavering(first.cases[check], again.cases[check]))


def narrowed(tests: Iterable[Test], checks: Iterable[str]) -> dict[str, frozenset[str]]:
    """Group the tests by check, in the form of `Question.only`. A check with no tests will not run."""
    return {check: frozenset(name for owner, name in tests if owner == check) for check in checks}


def confirm(measured: Measurement, tests: frozenset[Test]) -> Measuring[Measurement]:
    """Run these tests again on the same draft, and set aside those that are seen both to pass and to fail."""
    tests -= measured.confirmed | measured.flaky
    if not tests:
        return measured

    repeats = 1 if any(measured.cost(check).slow for check, _ in tests) else REPEATS

    def dissent(only: Mapping[str, frozenset[str]]) -> Measuring[list[frozenset[Test]]]:
        runs = []
        questions = [Question(measured.draft, measured, only, repeat=repeat) for repeat in range(1, repeats + 1)]
        for index, question in enumerate(questions, 1):
            again = yield replace(question, ahead=questions[index:])
            runs.append(_wavering_tests(measured, again) & tests)
        return runs

    only = narrowed(tests, measured.reports)
    runs = yield from dissent(only)
    flaky = frozenset().union(*runs)
    # A test that always goes the other way when run alone may just depend on the ones before it.
    if lonely := {t for t in flaky if all(t in run for run in runs) and measured.cases[t[0]].selectable}:
        whole = yield from dissent({check: names for check, names in only.items() if not names})
        flaky = (flaky - lonely).union(*whole)
    return replace(measured.without(flaky), confirmed=measured.confirmed | tests)


def made_to_waver(base: Measurement, trial: Measurement, tests: Collection[Test]) -> Measuring[frozenset[Test]]:
    """Of these tests, which wavered on the trial, find those that do so again, and pass every time on the base."""
    passed_before = {(check, name) for check, name in tests if check in base.cases} - _failing(base)
    quick = {test for test in passed_before if base.can_select(test[0]) or not base.cost(test[0]).slow}
    known = {(check, name) for check, name in quick if base.cases[check].names(name) or base.cases[check].unnamed}
    again = yield from _failing_in_ten(trial, known)
    return frozenset(again - (yield from _failing_in_ten(base, again)))


def until_failing(measured: Measurement, tests: Collection[Test]) -> Measuring[Measurement]:
    """Run these wavering tests until one fails, up to ten times, and give that run."""
    for repeat in range(STEADY_RUNS if tests else 0):
        if not _failing(measured).isdisjoint(tests):
            break
        measured = yield Question(measured.draft, measured, narrowed(tests, measured.reports), repeat=repeat + 1)
    return measured


def _failing_in_ten(measured: Measurement, tests: Collection[Test]) -> Measuring[set[Test]]:
    left = set(tests)
    for repeat in range(REPEATS + 1, REPEATS + 1 + STEADY_RUNS):
        if left:
            left -= _failing(
                (yield Question(measured.draft, measured, narrowed(left, measured.reports), repeat=repeat))
            )
    return set(tests) - left


def _failing(measured: Measurement) -> set[Test]:
    return {(check, name) for check, cases in measured.cases.items() for name in cases.failed}


def rejudge(base: Measurement, trial: Measurement) -> Measuring[Measurement]:
    """Judge the base once more where the trial newly fails a criterion, since that may have failed all along."""
    if not base.judges:
        return base
    change = compare(base, trial)
    # A critic that quotes one fault at a time names the next once the first is fixed. That one was there before.
    mended = {d.key for d in change.fixed if type(d.finding) is Verdict}

    def in_base(verdict: Verdict) -> Verdict:
        now, was = trial.draft.text(verdict.path or ""), base.draft.text(verdict.path or "")
        section = verdict.section and carrier_between(now, was)(Span(*verdict.section))
        return replace(verdict, line=None, column=None, section=section)

    uncovered = [
        in_base(d.finding)
        for d in change.new
        if isinstance(d.finding, Verdict) and d.key in mended and d not in change.introduced and d.finding.quote
        if d.finding.quote in base.draft.text(d.path or "")
    ]
    base = replace(base, defects=(*base.defects, *locate(uncovered, base.draft))) if uncovered else base
    doubted = [defect for defect in change.introduced if defect.is_opinion]
    if not doubted or base.rejudged:
        return base
    others = base.reports.keys() - {defect.finding.check or "" for defect in doubted}
    again = yield Question(base.draft, base, narrowed((), others), doubting=trial.draft)
    overlooked = [defect for defect in compare(base, again).new if defect.key in {each.key for each in doubted}]
    return replace(base, defects=(*base.defects, *overlooked), rejudged=True)


def rescore(measured: Measurement) -> Measuring[Measurement]:
    """Measure the scores afresh. The first sample is dropped: it may be the luck that got the draft chosen."""
    others = narrowed((), measured.reports.keys() - measured.scores.keys())
    samples = {check: list(score.samples) for check, score in measured.scores.items() if score.samples}
    for turn in range(SAMPLES if samples else 0):
        again = yield Question(measured.draft, measured, others, repeat=turn + 1)
        if not all(check in again.scores and again.scores[check].samples for check in samples):
            return again.without(measured.flaky)
        for check, taken in samples.items():
            taken += again.scores[check].samples
        if turn and all(len(set(taken)) == 1 for taken in samples.values()):
            break
    fresh = {check: replace(measured.scores[check], samples=tuple(taken[1:])) for check, taken in samples.items()}
    return replace(measured, scores={**measured.scores, **fresh}) if fresh else measured


def looks_better(base: Measurement, trial: Measurement) -> bool:
    """Whether a trial's score is ahead, and so worth more samples. A slow check's must be ahead beyond the noise."""
    if trial.rank.scores < base.of(trial.reports).rank.scores:
        return True
    return bool(_undecided(base, trial, 0))


def settle(base: Measurement, trial: Measurement) -> Measuring[tuple[Measurement, Measurement]]:
    """Sample both drafts in turn, for as long as a score of the trial leads but is still within the noise."""
    for repeat in range(SAMPLES + 1, MOST_SAMPLES + 1):
        if not (checks := _undecided(base, trial, PROMISING)):
            break
        base = yield from _sampled_again(base, checks, repeat)
        trial = yield from _sampled_again(trial, checks, repeat)
    return base, trial


def _undecided(base: Measurement, trial: Measurement, lead: float) -> list[str]:
    pairs = [(check, base.scores[check], score) for check, score in trial.scores.items() if check in base.scores]
    leading = [check for check, old, new in pairs if new == old and new.lead_on(old) > lead]
    return [check for check in leading if trial.cost(check).judge or not trial.cost(check).slow]


def _sampled_again(measured: Measurement, checks: Sequence[str], repeat: int) -> Measuring[Measurement]:
    """Add a sample to each of these scores, unless an earlier round took it."""
    due = [check for check in checks if len(measured.scores[check].samples) < repeat]
    if not due:
        return measured
    again = yield Question(measured.draft, measured, narrowed((), measured.reports.keys() - due), repeat=repeat)
    scores = dict(measured.scores)
    for check in again.scores.keys() & due:
        scores[check] = replace(scores[check], samples=(*scores[check].samples, *again.scores[check].samples))
    return replace(measured, scores=scores)
