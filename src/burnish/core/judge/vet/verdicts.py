"""From a diff to a verdict on each of its edits."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from burnish.core.decision import EditVerdict, Rules
from burnish.core.edits.edit import Edit, with_needs
from burnish.core.edits.hunks import Hunk, landings
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.credit import Credit, credit
from burnish.core.judge.harm import Harm, gains
from burnish.core.judge.trials import Trials
from burnish.core.judge.vet.altered_tests import Alteration, added_tests, alterations
from burnish.core.judge.vet.harm_kinds import Blame, fitted_tests, is_named, new_harms, trace_harm
from burnish.core.judge.vet.weakening import weakenings
from burnish.core.judge.wording import NOT_TRIED, in_brief, listed, names_of, what_it_breaks
from burnish.core.measuring import Measuring
from burnish.core.offer import Offer, changes_only_tests, offer_of
from burnish.text.code.added_tests import weakening as test_weakening
from burnish.text.code.declared_tests import DeclaredTest
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_settings_file, is_test

SLOW_RUNS = 12


@dataclass(frozen=True)
class VettedEdit:
    """One edit of a diff, with its verdict and the evidence."""

    path: str
    line: int
    """Its first changed line, in the base."""
    current_line: int
    """The same place in the working tree."""
    verdict: EditVerdict
    reason: str
    fixes: list[str] = field(default_factory=list)
    """The tests and findings that it fixes."""
    breaks: list[str] = field(default_factory=list)
    """The tests that it breaks or silences, and the findings that it brings."""
    kept: bool = True
    """False where it was dropped from the working tree."""
    round: int = 1


@dataclass(frozen=True)
class Verdicts:
    """All that vetting found out about a diff."""

    edits: list[VettedEdit]
    """Each edit's verdict. Its `kept` says whether it would stay if the harmful edits were dropped."""
    harmless: Draft
    """The diff without its harmful edits, and without those that cannot stand alone."""
    base: Measurement
    whole: Measurement
    harms: list[Harm]
    """What the whole diff does worse than the base."""
    unjudged: bool
    """Some harm could not be traced to an edit."""
    notes: list[str]


def vet(
    base: Measurement, candidate: Draft, rules: Rules, *, judges: Collection[str], fixes: bool
) -> Measuring[Verdicts]:
    """Judge each edit. `judges` are the checks' own scripts. Without `fixes`, look only for harm and weakening."""
    offer = offer_of(base, candidate, rules)
    trials, altered = Trials(offer), alterations(offer)
    weakening = weakenings(offer, altered)
    blamed = yield from trace_harm(trials, altered, weakening)
    harmless = frozenset(offer.edits) - blamed.harmful.keys() - blamed.dependent - blamed.unjudged.keys()
    for edit, tests in (yield from fitted_tests(trials, harmless, altered)).items():
        weakening.setdefault(edit, f"it makes {listed(tests)} pass by changing the test, and not the code")
    judged = _Judging(offer, trials.base, trials.result(harmless), altered, weakening, blamed, judges)

    settled = {edit for edit in harmless if judged.is_settled(edit) or not (fixes or judged.sets_up_checks(edit))}
    unsettled = harmless - settled
    helpers = frozenset(need for edit in harmless for need in edit.needs if need.supports) & unsettled
    credited = yield from credit(trials, harmless, unsettled - helpers, slow_runs=SLOW_RUNS, following=helpers)
    if not fixes:
        credited = replace(credited, untested=credited.untested | settled)
    judged = replace(judged, credited=credited)
    whole = trials.result(offer.edits)
    return Verdicts(
        edits=[judged.verdict_on(edit) for edit in offer.edits],
        harmless=offer.draft_with(harmless | blamed.unjudged.keys()),
        base=trials.base,
        whole=whole,
        harms=new_harms(trials, whole, altered),
        unjudged=bool(blamed.unjudged),
        notes=list(judged.notes(limited=fixes)),
    )


def may_weaken(base: Draft, candidate: Draft, judges: Collection[str]) -> bool:
    """Whether the diff could pass by weakening the checks. If not, a pass needs no base to compare with."""
    offer = offer_of(Measurement(base, {}), candidate, Rules())
    altered = alterations(offer)
    if altered or weakenings(offer, altered):
        return True
    for path in candidate.changed_from(base):
        old, new = (draft.files[path].text if path in draft.files else None for draft in (base, candidate))
        if is_settings_file(path) or path in judges or path.endswith("conftest.py"):
            return True
        if is_test(path) and test_weakening(path, old, new):
            return True
    return False


@dataclass(frozen=True)
class _Judging:
    """Puts what was found into words."""

    offer: Offer
    base: Measurement
    harmless: Measurement
    """The measurement of the diff without its harmful edits."""
    altered: Sequence[Alteration]
    weakening: Mapping[Edit, str]
    blamed: Blame
    judges: Collection[str]
    credited: Credit = field(default_factory=Credit)

    def is_settled(self, edit: Edit) -> bool:
        """Whether its verdict is known without trying the draft without it."""
        known = edit in self.weakening or edit in self.blamed.silencing
        return known or bool(self._cleared(edit) or self._tests_that_pass(edit))

    def sets_up_checks(self, edit: Edit) -> bool:
        return all(is_settings_file(hunk.path) or hunk.path in self.judges for hunk in edit.hunks)

    def verdict_on(self, edit: Edit) -> VettedEdit:
        place = self._place(edit)
        blamed = self.blamed
        if harms := blamed.harmful.get(edit):
            return replace(
                place,
                verdict="harmful",
                reason=f"it {what_it_breaks(harms, self.base)}",
                breaks=names_of(harms),
                kept=False,
            )
        place = replace(place, kept=edit not in blamed.dependent)
        if edit in self.weakening or edit in blamed.silencing:
            silenced = names_of(blamed.silencing.get(edit, ()))
            reason = self.weakening.get(edit) or f"it keeps {listed(silenced)} from running"
            return replace(place, verdict="weakens", reason=reason, breaks=silenced)
        if edit in blamed.dependent:
            return replace(place, reason="it does no harm, but cannot stand without a harmful edit")
        if harms := blamed.unjudged.get(edit):
            why = (
                f"not judged: the limit on check runs was reached, and it may be what breaks {listed(names_of(harms))}"
            )
            return replace(place, reason=why)
        return self._verdict_on_harmless(edit, place)

    def notes(self, *, limited: bool) -> Iterator[str]:
        for each in self.altered:
            flagged = any(edit in self.weakening or edit in self.blamed.harmful for edit in each.edits)
            if each.changes_expectation and not flagged:
                beside = " together with the code" if not all(map(changes_only_tests, self.offer.edits)) else ""
                yield f"{each.old.name} in {each.old.path} was changed{beside}. Check what it now expects."
        unjudged = len(self.blamed.unjudged) + (len(self.credited.untested) if limited else 0)
        if unjudged:
            yield f"The limit on check runs left {unjudged:,} of the edits unjudged. Vet fewer paths at a time."

    def _verdict_on_harmless(self, edit: Edit, place: VettedEdit) -> VettedEdit:
        if cleared := [in_brief(defect) for defect in self._cleared(edit)]:
            return replace(place, verdict="fixes", reason=f"it fixes {listed(cleared)}", fixes=cleared)
        if tests := self._tests_that_pass(edit):
            return replace(place, reason=f"it adds or changes {listed(tests)}, which passes")
        if harms := self.credited.missed.get(edit):
            return self._verdict_on_missed(edit, place, harms)
        if edit in self.credited.missed:
            return replace(place, reason="a check does worse without it")
        if edit in self.credited.untested:
            return replace(place, reason=NOT_TRIED)
        users = [user for user in self._users.get(edit, ()) if user in self.credited.missed or self.is_settled(user)]
        if users:
            user = self._place(users[0])
            return replace(place, reason=f"the edit at {user.path}:{user.current_line} needs it")
        return replace(place, verdict="unmeasured", reason="no check notices it")

    def _verdict_on_missed(self, edit: Edit, place: VettedEdit, harms: Sequence[Harm]) -> VettedEdit:
        if self.sets_up_checks(edit) and not any(map(self._concerns_the_tests, harms)):
            names = names_of(harms)
            reason = f"it changes the checks so that they no longer report {listed(names)}"
            return replace(place, verdict="weakens", reason=reason, breaks=names)
        if fixed := names_of([harm for harm in harms if not self._held_before(harm)]):
            return replace(place, verdict="fixes", reason=f"it fixes {listed(fixed)}", fixes=fixed)
        return replace(place, reason=f"the other edits need it: without it, they bring {listed(names_of(harms))}")

    def _concerns_the_tests(self, harm: Harm) -> bool:
        """Whether the harm is in a suite that names its tests. A setting that makes those run or pass is sound."""
        finding = harm.defect.finding if harm.defect else None
        return harm.check in self.harmless.cases and (finding is None or isinstance(finding, Failure))

    def _held_before(self, harm: Harm) -> bool:
        """Whether the base was free of this harm, so that avoiding it is no fix."""
        if harm.defect is None:
            return self.base.complete[harm.check]
        if harm.check in self.harmless.cases and isinstance(harm.defect.finding, Failure):
            before, name = self.base.cases.get(harm.check), harm.rule
            changed = any(each.changes_expectation and is_named(name, each.old.name) for each in self.altered)
            return before is not None and before.passes(name) and not changed
        if harm.key is None:
            return not any(defect.finding.check == harm.check for defect in self.base.blockers)
        return harm.defect.key not in {defect.key for defect in self._gained}

    @cached_property
    def _gained(self) -> set[Defect]:
        return set(gains(self.base, self.harmless))

    def _cleared(self, edit: Edit) -> list[Defect]:
        """The findings at its own place that are gone. Those of a file that it deletes may only have moved."""
        if any(hunk.removes for hunk in edit.hunks):
            return []
        return [defect for defect in self.offer.touched(edit) if defect in self._gained]

    def _tests_that_pass(self, edit: Edit) -> list[str]:
        """The tests that an edit to tests alone adds or changes, and that the checks ran."""
        if not changes_only_tests(edit):
            return []
        names = [each.new.name for each in self.altered if each.new and edit in each.edits]
        for hunk in edit.hunks:
            span = self._landed[hunk]
            names += [test.name for test in self._added if test.path == hunk.path and test.span.touches(span)]
        passed = [name for cases in self.harmless.cases.values() for name in cases.passed]
        return [name for name in dict.fromkeys(names) if any(name in test and is_named(test, name) for test in passed)]

    @cached_property
    def _added(self) -> Sequence[DeclaredTest]:
        return added_tests(self.offer)

    @cached_property
    def _landed(self) -> Mapping[Hunk, Span]:
        return dict(landings(self.offer.hunks))

    @cached_property
    def _candidate(self) -> Draft:
        return self.offer.draft_with(self.offer.edits)

    @cached_property
    def _users(self) -> Mapping[Edit, Sequence[Edit]]:
        users: dict[Edit, list[Edit]] = {}
        for edit in self.offer.edits:
            for need in with_needs([edit]) - {edit}:
                users.setdefault(need, []).append(edit)
        return users

    def _place(self, edit: Edit) -> VettedEdit:
        """Start a verdict at the edit's first change, preferring a file that is not a test and is not deleted."""
        piece = min(self.offer.pieces[edit], key=lambda piece: (is_test(piece.hunk.path), piece.hunk.removes))
        path, now = piece.hunk.path, self._candidate.files.get(piece.hunk.path)
        current = now.line_at(min(self._landed[piece.hunk].start, max(0, len(now.text) - 1))) if now else 1
        return VettedEdit(path, piece.file.line_at(piece.hunk.span.start), current, "companion", "")
