"""Gather the evidence on a diff, step by step. It can be read at any point, so a vet that is cut short has a result."""

import math
from dataclasses import dataclass, field, replace

from burnish.core.deciding import Deciding
from burnish.core.decision import ProbeTally, Rules
from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import landings
from burnish.core.findings.defect import Defect
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.harm import Harm, gains
from burnish.core.judge.probing.examination import Differences, Examination
from burnish.core.judge.trials import Trials
from burnish.core.judge.vet.absence import Absences, allowance
from burnish.core.judge.vet.altered_tests import added_tests, is_named
from burnish.core.judge.vet.harm_kinds import Blame, fitted_tests, trace_harm
from burnish.core.judge.vet.old_tests import OldTests, run_old_tests
from burnish.core.judge.vet.sides import Roles, Sides
from burnish.core.judge.vet.weakening import heeded_suppressions, weakenings
from burnish.core.judge.wording import listed
from burnish.core.measuring import Measuring, timed
from burnish.core.offer import offer_of
from burnish.core.side_effects import PROBES
from burnish.text.draft import Draft


@dataclass
class Evidence:
    """All that has been found out about a diff so far."""

    sides: Sides
    trials: Trials
    old_tests: OldTests = field(default_factory=OldTests)
    blamed: Blame = field(default_factory=Blame)
    weakening: dict[Edit, str] = field(default_factory=dict)
    """Each edit that weakens the checks in another way than `old_tests` and `blamed` show, with the reason."""
    cleared: dict[Edit, list[Defect]] = field(default_factory=dict)
    """Each edit with the findings at its own place that are gone."""
    new_tests: dict[Edit, list[str]] = field(default_factory=dict)
    """Each edit to tests alone with those that it adds or changes, and that pass."""
    differences: Differences = field(default_factory=dict)
    """What probes showed of each edit that the checks find harmless."""
    probes: ProbeTally = field(default_factory=ProbeTally)
    absences: Absences | None = None
    harm_is_known: bool = False
    """All harm and weakening has been looked for. What remains is only to see what the other edits are good for."""

    @property
    def harmless(self) -> frozenset[Edit]:
        blamed = self.blamed
        return frozenset(self.sides.offer.edits) - blamed.harmful.keys() - blamed.dependent - blamed.unjudged.keys()

    def only_adds_to_tests(self, edit: Edit) -> bool:
        """Whether it changes only tests, in a diff that has more of them pass and mends none. It can fix nothing."""
        absences, base = self.absences, self.trials.base
        if absences is None or self.sides.code_of(edit) or absences.mends_a_test:
            return False
        return any(absences.standard.reached(check) > base.reached(check) for check in absences.standard.cases)

    def is_settled(self, edit: Edit) -> bool:
        """Whether its verdict is known without taking it out."""
        old = self.old_tests
        known = self.weakening, self.blamed.silencing, old.hiding, old.changes, self.cleared, self.new_tests
        return any(edit in each for each in known)


def evidence_on(base: Measurement, candidate: Draft, rules: Rules, roles: Roles) -> Evidence:
    """Cut the diff into edits, of which nothing is known yet."""
    offer = offer_of(base, candidate, rules)
    return Evidence(Sides(offer, roles), Trials(offer))


def look_for_harm(found: Evidence) -> Deciding[None]:
    """Find the edits that do harm, change behaviour or weaken the checks."""
    sides, trials, old = found.sides, found.trials, found.old_tests
    edits = frozenset(sides.offer.edits)
    whole = yield from trials.verify(edits, trials.checks)
    spent = yield from timed(run_old_tests(sides, trials.base, whole, old))
    lost = [each for each in sides.altered if not old.excuses_declared(each.old.name)]
    found.weakening |= weakenings(sides.offer, lost)
    found.weakening |= yield from heeded_suppressions(sides, whole)
    yield from trace_harm(trials, sides.altered, found.weakening, old.excuses, found.blamed)
    if sides.offer.rules.probe:
        yield from _probe(found)
    for edit, tests in (yield from fitted_tests(trials, found.harmless, sides.altered)).items():
        found.weakening.setdefault(edit, f"it makes {listed(tests)} pass by changing the test, and not the code")

    found.absences = absences = Absences(
        sides, trials, found.harmless, allowance(trials.base, whole, len(edits)) - spent
    )
    _note_what_passes(found, absences.standard)
    yield from absences.try_each([edit for edit in _unsettled(found) if sides.sets_up_checks(edit)], is_due=True)
    found.harm_is_known = True


def _probe(found: Evidence) -> Deciding[None]:
    """Probe the edits that the checks find harmless. One that changes what the task did not ask for is harmful."""
    trials, examination = found.trials, Examination(found.trials.base)
    offer = replace(trials.offer, edits=trials.offer.in_order(found.harmless))
    mended = [defect for defect in gains(trials.base, trials.result(offer.edits)) if defect.span is None]
    yield from examination.write(offer, mended)
    found.differences = yield from examination.differences(offer, ())
    found.probes = examination.tally()
    if unasked := [edit for edit, its in found.differences.items() if any(each.asked is False for each in its)]:
        found.blamed.harmful |= {edit: [Harm(PROBES)] for edit in unasked}
        yield from trace_harm(trials, found.sides.altered, found.weakening, found.old_tests.excuses, found.blamed)


def take_as_harmless(found: Evidence) -> Measuring[None]:
    """Measure the diff whole, and look no further. This is for one that fails nothing new, and can hide nothing."""
    yield from found.trials.measure(found.sides.offer.edits, found.trials.checks)
    found.harm_is_known = found.blamed.is_whole = True


def look_for_fixes(found: Evidence, *, thorough: bool) -> Measuring[None]:
    """See what the harmless edits are good for. Unless `thorough`, that stops once its share of the time is spent."""
    absences = found.absences
    assert absences
    if thorough:
        absences.seconds = math.inf
    # An import or a constant is as needed as the edits that use it.
    edits = [edit for edit in _unsettled(found) if edit not in absences.found]
    edits = [edit for edit in edits if not edit.supports or absences.emptied(edit)]
    edits = [edit for edit in edits if not found.only_adds_to_tests(edit)]
    edits.sort(key=lambda edit: not found.sides.code_of(edit))  # in case the time runs out
    yield from absences.try_each(edits)


def _unsettled(found: Evidence) -> list[Edit]:
    return [edit for edit in found.sides.offer.in_order(found.harmless) if not found.is_settled(edit)]


def _note_what_passes(found: Evidence, harmless: Measurement) -> None:
    sides, offer = found.sides, found.sides.offer
    gained, added, landed = set(gains(found.trials.base, harmless)), added_tests(offer), dict(landings(offer.hunks))
    passed = [name for cases in harmless.cases.values() for name in cases.passed]
    for edit in found.harmless:
        cleared = [defect for defect in offer.touched(edit) if defect in gained]
        if cleared and not any(hunk.removes for hunk in edit.hunks):  # those of a deleted file may only have moved
            found.cleared[edit] = cleared
        if not sides.code_of(edit):
            names = [each.new.name for each in sides.altered if each.new and edit in each.edits]
            for hunk in edit.hunks:
                names += [test.name for test in added if test.path == hunk.path and test.span.touches(landed[hunk])]
            ran = [name for name in dict.fromkeys(names) if any(is_named(test, name) for test in passed)]
            if ran:
                found.new_tests[edit] = ran
