"""From the evidence on a diff to a verdict on each of its edits."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from burnish.core.decision import Difference, EditVerdict, ProbeTally
from burnish.core.edits.edit import Edit, with_needs
from burnish.core.edits.hunks import Hunk
from burnish.core.findings.finding import Failure
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.harm import Harm, gains, is_absence
from burnish.core.judge.reach import Lines, Reach
from burnish.core.judge.vet.absence import Absence
from burnish.core.judge.vet.evidence import Evidence
from burnish.core.judge.vet.harm_kinds import new_harms
from burnish.core.judge.vet.old_tests import new_result
from burnish.core.judge.wording import in_brief, listed, names_of, what_it_breaks
from burnish.text.draft import Draft
from burnish.text.file_types import is_test

MOST_DIFFERENCES, LONGEST_RESULT = 50, 600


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
    id: int = 0
    """Its number, from 1."""
    lines: Sequence[tuple[str, int, int]] = ()
    """The path, first line and last line of each of its hunks, in the working tree."""
    never_ran: Sequence[int] | None = None
    """The lines of `path` with changed statements that no check ran. None where that is not known."""
    differences: Sequence[Difference] = ()
    judged: bool = True
    """False where the time or the check runs were spent before its verdict was known."""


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
    untraced: bool
    """Some harm could not be traced to an edit."""
    never_ran: Lines
    probes: ProbeTally
    rewritten: list[str]
    """The old tests with an assertion rewritten, by edits that do not block."""


def verdicts_from(found: Evidence) -> Verdicts:
    """Give each edit the verdict that the evidence so far supports."""
    offer, trials, blamed = found.sides.offer, found.trials, found.blamed
    whole = trials.result(offer.edits)
    reach = Reach(offer.base.draft, offer.hunks, replace(whole, draft=found.sides.candidate))
    harms = new_harms(trials, whole, found.sides.altered)
    harms = [harm for harm in harms if not (is_absence(harm) and found.old_tests.excuses(harm.rule))]
    wording = _Wording(found, reach)
    verdicts = {edit: replace(wording.verdict_on(edit), id=number) for number, edit in enumerate(offer.edits, 1)}
    rewritten = [
        each.old.name
        for each in found.sides.altered
        if each.rewrites_an_assertion
        and all(verdicts[edit].verdict not in ("harmful", "weakens") for edit in each.edits)
    ]
    return Verdicts(
        edits=list(verdicts.values()),
        harmless=offer.draft_with(found.harmless | blamed.unjudged.keys() if blamed.is_whole else offer.edits),
        base=trials.base,
        whole=whole,
        harms=harms,
        untraced=bool(blamed.unjudged) or not (blamed.is_whole or blamed.harmful or all(map(is_absence, harms))),
        never_ran={path: lines for path, lines in reach.never_ran(offer.hunks).items() if lines},
        probes=found.probes,
        rewritten=rewritten,
    )


@dataclass(frozen=True)
class _Wording:
    found: Evidence
    reach: Reach

    def verdict_on(self, edit: Edit) -> VettedEdit:
        verdict, probed = self._by_the_checks(edit), self.found.differences.get(edit, [])
        if not probed:
            return verdict
        verdict = replace(verdict, differences=[*verdict.differences, *probed], judged=True)
        if any(each.asked is False for each in probed):
            return replace(verdict, reason="it changes a result that the task did not ask to change", breaks=[])
        is_asked = all(each.asked for each in probed)
        if verdict.verdict in ("harmful", "weakens", "changes") or (is_asked and verdict.verdict == "fixes"):
            return verdict
        reason = f"it changes what {len(probed)} probe{'s print' if probed[1:] else ' prints'}"
        reason += ", as the task asks" if is_asked else ""
        return replace(verdict, verdict="changes", reason=reason + (f"; {verdict.reason}" if verdict.fixes else ""))

    def _by_the_checks(self, edit: Edit) -> VettedEdit:
        found, blamed, old = self.found, self.found.blamed, self.found.old_tests
        place = replace(self._place(edit), kept=edit not in blamed.dependent, differences=self._differences(edit))
        place = replace(place, never_ran=self.reach.never_ran(edit.hunks).get(place.path))
        if harms := blamed.harmful.get(edit):
            reason = f"it {what_it_breaks(harms, found.trials.base)}"
            return replace(place, verdict="harmful", reason=reason, breaks=names_of(harms), kept=False)
        if hidden := names_of(old.hiding.get(edit, ())):
            reason = f"it hides that the new code fails {listed(hidden)}, and no new test checks that change"
            return replace(place, verdict="weakens", reason=reason, breaks=hidden)
        if edit in found.weakening or edit in blamed.silencing:
            silenced = names_of(blamed.silencing.get(edit, ()))
            reason = found.weakening.get(edit) or f"it keeps {listed(silenced)} from running"
            return replace(place, verdict="weakens", reason=reason, breaks=silenced)
        if harms := old.changes.get(edit):
            return replace(place, verdict="changes", reason=f"it fails the old version of {listed(names_of(harms))}")
        if edit in blamed.dependent:
            return replace(place, reason="it does no harm, but cannot stand without a harmful edit")
        if harms := blamed.unjudged.get(edit):
            reason = f"not judged: the check runs were spent, and it may be what breaks {listed(names_of(harms))}"
            return replace(place, reason=reason, judged=False)
        return self._verdict_on_harmless(edit, place)

    def _verdict_on_harmless(self, edit: Edit, place: VettedEdit) -> VettedEdit:
        found = self.found
        if cleared := [in_brief(defect) for defect in found.cleared.get(edit, ())]:
            return replace(place, verdict="fixes", reason=f"it fixes {listed(cleared)}", fixes=cleared)
        if tests := found.new_tests.get(edit):
            return replace(place, reason=f"it adds or changes {listed(tests)}, which passes")
        absence = self._absences.get(edit)
        if absence and absence.harms:
            return self._verdict_on_missed(edit, place, absence)
        if found.only_adds_to_tests(edit):
            return replace(place, reason="it changes only tests, and more of them pass")
        if absence is None and edit.supports and found.absences and not found.absences.emptied(edit):
            users = self._users.get(edit, ())
            if needed := [self._place(user) for user in users if self._is_needed(user)]:
                return replace(place, reason=f"the edit at {needed[0].path}:{needed[0].current_line} needs it")
            if all(user in self._absences or user.supports for user in users):
                return replace(place, verdict="unmeasured", reason="no check notices the edits that use it")
        return self._verdict_on_unnoticed(edit, place, absence)

    def _verdict_on_unnoticed(self, edit: Edit, place: VettedEdit, absence: Absence | None) -> VettedEdit:
        found = self.found
        ran = self.reach.ran(found.sides.code_of(edit))
        if ran is False and (absence or found.harm_is_known):
            return replace(place, verdict="unmeasured", reason="it never ran under the checks")
        unasked = found.absences.unasked(edit) if found.absences else []
        if absence is None or not self._harmless.cases.keys().isdisjoint(unasked):
            return replace(place, reason="not judged: there was no time to run the checks without it", judged=False)
        reason = "no check notices it"
        if not absence.was_alone:
            reason = "no check notices it, or the other edits that change no running code"
        elif ran and any(hunk.text.strip() for hunk in edit.hunks):
            reason = f"it ran, but no check fails {'with its body emptied' if absence.is_emptied else 'without it'}"
        untried = [f"{absence.untried:,} of the tests"] if absence.untried else []
        if untried or unasked:
            reason += f" (to save time, it was not tried with {' or '.join([*untried, *unasked])}; see --max-seconds)"
        return replace(place, verdict="unmeasured", reason=reason)

    def _verdict_on_missed(self, edit: Edit, place: VettedEdit, absence: Absence) -> VettedEdit:
        harms = [harm for harm in absence.harms if harm.check]
        if not harms:
            return replace(place, reason="a check does worse without it")
        names = names_of(harms)
        if self.found.sides.sets_up_checks(edit) and not any(map(self._concerns_the_tests, harms)):
            reason = f"it changes the checks so that they no longer report {listed(names)}"
            return replace(place, verdict="weakens", reason=reason, breaks=names)
        if fixed := names_of([harm for harm in harms if self._is_fixed(edit, harm)]):
            return replace(place, verdict="fixes", reason=f"it fixes {listed(fixed)}", fixes=fixed)
        if all(map(is_absence, harms)):
            return replace(place, reason=f"it makes {listed(names)} run")
        if absence.is_emptied:
            return replace(place, reason=f"the checks need it: with its body emptied, they report {listed(names)}")
        return replace(place, reason=f"the other edits need it: without it, they bring {listed(names)}")

    def _concerns_the_tests(self, harm: Harm) -> bool:
        """Whether the harm is in a suite that names its tests. A setting that makes those run or pass is sound."""
        finding = harm.defect.finding if harm.defect else None
        return harm.check in self._harmless.cases and (finding is None or isinstance(finding, Failure))

    def _is_fixed(self, edit: Edit, harm: Harm) -> bool:
        """Whether this harm, which shows without the edit, was there on the base or is the failure of a new test."""
        base, now = self.found.trials.base, self._harmless.cases.get(harm.check)
        if harm.defect is None:
            return not base.complete[harm.check]
        if now is None or not isinstance(harm.defect.finding, Failure):
            if harm.key is None:
                return any(defect.finding.check == harm.check for defect in base.blockers)
            return harm.defect.key in self._gained
        before, test = base.cases.get(harm.check), harm.rule
        if is_absence(harm):
            return False
        if before is None or test in before.failed:
            return True
        is_new = now.names(test) and (not before.names(test) or self.found.sides.is_altered(test))
        # A test does not fix itself, and any test that names a function would miss its export.
        is_export = self.found.absences is not None and self.found.absences.only_names_a_function(edit)
        return is_new and bool(self.found.sides.code_of(edit)) and not is_export

    def _is_needed(self, edit: Edit) -> bool:
        return self.found.is_settled(edit) or (edit in self._absences and bool(self._absences[edit].harms))

    def _differences(self, edit: Edit) -> list[Difference]:
        harms = self.found.old_tests.changes.get(edit, [])[:MOST_DIFFERENCES]
        return [
            Difference("test", harm.rule or harm.check, "passes", new_result(harm)[:LONGEST_RESULT]) for harm in harms
        ]

    @property
    def _absences(self) -> Mapping[Edit, Absence]:
        return self.found.absences.found if self.found.absences else {}

    @cached_property
    def _harmless(self) -> Measurement:
        return self.found.trials.result(self.found.harmless)

    @cached_property
    def _gained(self) -> set[Hashable]:
        """The keys of the base's defects that are gone."""
        return {defect.key for defect in gains(self.found.trials.base, self._harmless)}

    @cached_property
    def _users(self) -> Mapping[Edit, Sequence[Edit]]:
        users: dict[Edit, list[Edit]] = {}
        for edit in self.found.sides.offer.edits:
            for need in with_needs([edit]) - {edit}:
                users.setdefault(need, []).append(edit)
        return users

    def _place(self, edit: Edit) -> VettedEdit:
        """Start a verdict at the edit's first change, preferring a file that is not a test and is not deleted."""
        pieces = self.found.sides.offer.pieces[edit]
        lines = {piece.hunk: self._lines(piece.hunk) for piece in pieces}
        piece = min(pieces, key=lambda piece: (is_test(piece.hunk.path), piece.hunk.removes))
        path, current, _ = lines[piece.hunk]
        line = piece.file.line_at(piece.hunk.span.start)
        return VettedEdit(path, line, current, "companion", "", lines=list(lines.values()))

    def _lines(self, hunk: Hunk) -> tuple[str, int, int]:
        file, (start, end) = self.found.sides.candidate.files.get(hunk.path), self.reach.landed[hunk]
        if file is None:
            return hunk.path, 1, 1
        first = min(start, max(0, len(file.text) - 1))
        return hunk.path, file.line_at(first), file.line_at(max(first, end - 1))
