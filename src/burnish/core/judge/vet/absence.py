"""Take each edit out alone, or empty its new functions, and see which checks then do worse."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import Hunk
from burnish.core.findings.finding import Failure
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.credit import loss
from burnish.core.judge.harm import Harm, gains, harms
from burnish.core.judge.reach import Reach
from burnish.core.judge.trials import Trials
from burnish.core.judge.vet.sampling import Timings, run_check
from burnish.core.judge.vet.sides import Sides
from burnish.core.measuring import Measuring
from burnish.text.code.definitions import bodies_at, emptied, functions_within
from burnish.text.draft import Draft

PLAIN_RUNS, SECONDS_AN_EDIT, LEAST_SECONDS = 3.2, 1.0, 8.0
"""A vet may take this many plain runs of the checks, and this long for each edit. The least is for this step alone."""
QUICK_SECONDS = 0.5
"""Tests that take no longer than this are not worth a start of their own."""


@dataclass
class Absence:
    """What the checks made of the diff without one edit."""

    is_emptied: bool
    """The edit adds functions, which were emptied. A test that merely names one would miss it."""
    harms: list[Harm] = field(default_factory=list)
    untried: int = 0
    """How many tests could have been affected, but were not run for lack of time."""


def allowance(base: Measurement, whole: Measurement, edits: int) -> float:
    """The seconds that are left for taking edits out, after one run on each side."""
    runs = [(base.cost(check).seconds, whole.cost(check).seconds, base.complete[check]) for check in base.reports]
    left = sum(PLAIN_RUNS * (old if ran else new) - old - new for old, new, ran in runs)
    return max(LEAST_SECONDS, left + SECONDS_AN_EDIT * edits)


class Absences:
    def __init__(self, sides: Sides, trials: Trials, edits: Collection[Edit], seconds: float = math.inf) -> None:
        """`edits` are those that stay, which have been measured together."""
        self._sides, self._trials, self.seconds = sides, trials, seconds
        self._hunks = [hunk for edit in edits for hunk in edit.hunks]
        self.standard = trials.result(edits)
        self.reach = Reach(sides.offer.base.draft, self._hunks, self.standard)
        self.found: dict[Edit, Absence] = {}
        self._gained = {(defect.finding.check, defect.key) for defect in gains(trials.base, self.standard)}
        self._timings = cache(lambda check: Timings(self.standard, check))
        self._touched = cache(self._new_or_changed)
        self.emptied = cache(self._emptied)

    def any_missed(self, edits: Collection[Edit]) -> Measuring[bool]:
        """Whether some check does worse without all of these edits together."""
        hunks = [hunk for edit in edits for hunk in edit.hunks]
        for check in self._checks():
            if (yield from self._try(hunks, self._without(hunks), check, QUICK_SECONDS, Absence(is_emptied=False))):
                return True
        return False

    def try_each(self, edits: Sequence[Edit], *, whatever_it_takes: bool = False) -> Measuring[None]:
        """Fill in `found`, until the time is spent. The tests are asked of every edit before any other check is."""
        for check in self._checks():
            waiting = [edit for edit in edits if edit not in self.found or not self.found[edit].harms]
            for place, edit in enumerate(waiting):
                if self.seconds <= 0 and not whatever_it_takes:
                    return
                share = max(QUICK_SECONDS, self.seconds / (len(waiting) - place) - SECONDS_AN_EDIT)
                absence = self.found.get(edit) or Absence(is_emptied=self.emptied(edit) is not None)
                absence.harms = yield from self._without_one(edit, check, share, absence)
                self.found[edit] = absence

    def _checks(self) -> list[str]:
        standard, linters = self.standard, self._sides.roles.linters
        checks = (check for check in standard.reports if check not in standard.judges)
        return sorted(checks, key=lambda check: (check not in standard.cases, check in linters))

    def _without_one(self, edit: Edit, check: str, share: float, absence: Absence) -> Measuring[list[Harm]]:
        hunks, hollow = self._sides.code_of(edit) or edit.hunks, self.emptied(edit)
        if hollow is None:
            return (yield from self._try(hunks, self._without(hunks), check, share, absence))
        if check not in self._sides.roles.linters:
            found = yield from self._try(hunks, hollow, check, share, absence)
            if failures := [harm for harm in found if not harm.defect or isinstance(harm.defect.finding, Failure)]:
                return failures
        # To a linter, the mere presence of a function can be the fix.
        if check in self.standard.cases or all(owner != check for owner, _ in self._gained):
            return []
        found = yield from self._try(hunks, self._without(hunks), check, share, absence)
        return [harm for harm in found if harm.defect and (check, harm.defect.key) in self._gained]

    def _try(
        self, hunks: Sequence[Hunk], draft: Draft, check: str, share: float, absence: Absence
    ) -> Measuring[list[Harm]]:
        standard = self.standard
        for tests in self._batches(hunks, check, share, absence):
            trial = yield from run_check(check, draft, standard, tests)
            self.seconds -= trial.cost(check).seconds
            found = loss(self._trials, standard, trial)
            if tests and found and all(harm.rule in tests - self._touched(check) for harm in found):
                # An old test may fail only because the tests before it were left out.
                control = yield from run_check(check, standard.draft, standard, tests)
                self.seconds -= control.cost(check).seconds
                found = [harm for harm in found if harm not in harms(standard.of([check]), control)]
            if found:
                return found
        return []

    def _batches(
        self, hunks: Sequence[Hunk], check: str, share: float, absence: Absence
    ) -> Iterator[frozenset[str] | None]:
        """Yield the tests for each run of the check, the likeliest to fail first. None is all of the check."""
        if check not in self.standard.cases:
            yield None
            return
        reached = self.reach.tests(hunks, check, are_new=absence.is_emptied)
        mended = self._mended(check)
        if reached.is_all and not reached.tests and not mended:
            return
        if not self.standard.can_select(check):
            yield None
            return
        timings, touched = self._timings(check), self._touched(check)
        possible = (reached.tests | mended if reached.is_all else timings.tests) & timings.tests
        chosen = timings.within(share, mended, touched & reached.tests, touched & possible, reached.tests, possible)
        absence.untried += len(possible - chosen)
        first = chosen & touched
        if first and timings.of(chosen - first) > QUICK_SECONDS:
            yield from (first, chosen - first)
        elif chosen:
            yield None if chosen == timings.tests else chosen

    def _mended(self, check: str) -> frozenset[str]:
        old = self._trials.base.cases.get(check)
        return frozenset(old.failures.keys() & self.standard.cases[check].passed) if old else frozenset()

    def _new_or_changed(self, check: str) -> frozenset[str]:
        old = self._trials.base.cases.get(check)
        tests = self.standard.cases[check].passed
        return frozenset(test for test in tests if not (old and old.passes(test)) or self._sides.is_altered(test))

    def _without(self, hunks: Collection[Hunk]) -> Draft:
        return self._sides.draft_of(hunk for hunk in self._hunks if hunk not in hunks)

    def _emptied(self, edit: Edit) -> Draft | None:
        """The draft with the edit's functions emptied. None unless it adds some, and changes none that was there."""
        draft, old, texts = self.standard.draft, self._sides.offer.base.draft, {}
        for path in dict.fromkeys(hunk.path for hunk in self._sides.code_of(edit)):
            hunks = [hunk for hunk in self._sides.code_of(edit) if hunk.path == path]
            if any(bodies_at(path, old.text(path), hunk.span) for hunk in hunks):
                return None
            text = draft.text(path)
            if functions := [each for hunk in hunks for each in functions_within(path, text, self.reach.landed[hunk])]:
                texts[path] = emptied(path, text, functions)
        hollow = draft.with_texts(texts)
        return None if hollow == draft else hollow
