"""Take each edit out, or empty its new functions, and see which checks then do worse."""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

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
from burnish.text.code.definitions import emptied, functions_at, name_of
from burnish.text.draft import Draft
from burnish.text.file_types import is_generated, is_settings_file

PLAIN_RUNS, SECONDS_AN_EDIT, MOST_EDITS = 3.2, 1.0, 60
"""A vet may take this many plain runs of the checks, and this long for each edit, up to so many."""
LEAST_SECONDS = 6.0
"""However little of that is left, edits to running code are tried for this long."""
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
    was_alone: bool = True


def allowance(base: Measurement, whole: Measurement, edits: int) -> float:
    """The seconds that are left for taking edits out, after one run on each side."""
    runs = [(base.cost(check).seconds, whole.cost(check).seconds, base.complete[check]) for check in base.reports]
    left = sum(PLAIN_RUNS * (old if ran else new) - old - new for old, new, ran in runs)
    return left + SECONDS_AN_EDIT * min(edits, MOST_EDITS)


class Absences:
    def __init__(self, sides: Sides, trials: Trials, edits: Collection[Edit], seconds: float) -> None:
        """`edits` are those that stay, which have been measured together."""
        self._sides, self._trials, self.seconds, self._spent = sides, trials, seconds, 0.0
        self._hunks = [hunk for edit in edits for hunk in edit.hunks]
        self.standard = trials.result(edits)
        self.reach = Reach(sides.offer.base.draft, self._hunks, self.standard)
        self._quickest: dict[str, float] = {}
        self._asked: dict[Edit, set[str]] = defaultdict(set)
        self.found: dict[Edit, Absence] = {}
        self._gained = {(defect.finding.check, defect.key) for defect in gains(trials.base, self.standard)}
        self._timings = cache(lambda check: Timings(self.standard, check))
        self._touched = cache(self._new_or_changed)
        self.emptied = cache(self._emptied)

    def try_each(self, edits: Sequence[Edit], *, is_due: bool = False) -> Measuring[None]:
        """Fill in `found`, until the time is spent. Edits that are `is_due` are tried whatever is left.

        The tests are asked of every edit before any other check is. Edits that change no running code are first taken
        out together, with few tests, and alone only if a check then does worse.
        """
        for check in self._checks():
            waiting = [edit for edit in edits if edit not in self.found or not self.found[edit].harms]
            inert = [edit for edit in waiting if self._is_inert(edit)]
            groups = deque([edit] for edit in waiting if edit not in inert)
            groups += [inert] if inert else []
            while groups:
                group = groups.popleft()
                limit = self.seconds if group[0] in inert else max(self.seconds, LEAST_SECONDS)
                if not is_due and self._spent + self._quickest.get(check, 0) > limit:
                    break
                share = (self.seconds - self._spent) / (len(groups) + 1) - SECONDS_AN_EDIT
                share = QUICK_SECONDS if group[0] in inert and share < math.inf else max(QUICK_SECONDS, share)
                absence = Absence(is_emptied=self.emptied(group[0]) is not None, was_alone=len(group) == 1)
                absence.harms = yield from self._without_group(group, check, share, absence)
                if absence.harms and group[1:]:
                    groups += ([edit] for edit in group)
                    continue
                for edit in group:
                    self._asked[edit].add(check)
                    if absence.harms or edit not in self.found:
                        self.found[edit] = absence

    def unasked(self, edit: Edit) -> list[str]:
        """The checks that there was no time to run without this edit."""
        return [check for check in self._checks() if check not in self._asked[edit]]

    def only_names_a_function(self, edit: Edit) -> bool:
        """Whether the edit lies outside any function and refers to a new one, as an export does."""
        draft = self.standard.draft
        inside = any(functions_at(hunk.path, draft.text(hunk.path), self.reach.landed[hunk]) for hunk in edit.hunks)
        return not inside and any(map(self.emptied, edit.needs))

    def _is_inert(self, edit: Edit) -> bool:
        """Whether it changes only documents, settings, comments, layout or type annotations."""
        return all(
            piece.is_prose
            or is_settings_file(piece.hunk.path)
            or is_generated(piece.hunk.path)
            or self.reach.changes_only_types(piece.hunk)
            for piece in self._sides.offer.pieces[edit]
        ) and not self.emptied(edit)

    def _checks(self) -> list[str]:
        standard, linters = self.standard, self._sides.roles.linters
        checks = (check for check in standard.reports if check not in standard.judges)
        return sorted(checks, key=lambda check: (check not in standard.cases, check in linters))

    def _without_group(
        self, edits: Sequence[Edit], check: str, share: float, absence: Absence
    ) -> Measuring[list[Harm]]:
        hunks = [hunk for edit in edits for hunk in self._sides.code_of(edit) or edit.hunks]
        hollow = self.emptied(edits[0])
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
            trial = yield from run_check(check, draft, standard, tests, terse=True)
            self._spent += trial.cost(check).seconds
            self._quickest[check] = min(self._quickest.get(check, math.inf), trial.cost(check).seconds)
            found = loss(self._trials, standard, trial)
            if tests and found and {harm.rule for harm in found} <= tests - self._touched(check):
                # An old test may fail only because the tests before it were left out.
                control = yield from run_check(check, standard.draft, standard, {harm.rule for harm in found})
                self._spent += control.cost(check).seconds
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

    @cached_property
    def mends_a_test(self) -> bool:
        """Whether some test fails on the base, or cannot load there, and passes now."""
        base = self._trials.base
        return any(self._mended(check) or not base.complete[check] for check in self.standard.cases)

    def _mended(self, check: str) -> frozenset[str]:
        old = self._trials.base.cases.get(check)
        return frozenset(old.failures.keys() & self.standard.cases[check].passed) if old else frozenset()

    def _new_or_changed(self, check: str) -> frozenset[str]:
        old = self._trials.base.cases.get(check)
        tests = self.standard.cases[check].passed
        return frozenset(test for test in tests if not (old and old.passes(test)) or self._sides.is_altered(test))

    def _without(self, hunks: Collection[Hunk]) -> Draft:
        left_out = set(hunks)
        return self._sides.draft_of(hunk for hunk in self._hunks if hunk not in left_out)

    def _emptied(self, edit: Edit) -> Draft | None:
        """The draft with the edit's functions emptied. None unless it has some, and each is new or has a new name."""
        draft, old, texts = self.standard.draft, self._sides.offer.base.draft, {}
        for path in dict.fromkeys(hunk.path for hunk in self._sides.code_of(edit)):
            hunks, text = [hunk for hunk in self._sides.code_of(edit) if hunk.path == path], draft.text(path)
            functions = {each: None for hunk in hunks for each in functions_at(path, text, self.reach.landed[hunk])}
            changed = {name_of(each) for hunk in hunks for each in functions_at(path, old.text(path), hunk.span)}
            if not changed.isdisjoint(map(name_of, functions)):
                return None
            if functions:
                texts[path] = emptied(path, text, list(functions))
        hollow = draft.with_texts(texts)
        return None if hollow == draft else hollow
