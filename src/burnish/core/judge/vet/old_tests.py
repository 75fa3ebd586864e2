"""Run the base's tests on the diff's code, to see what a change to the tests would hide."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from burnish.core.bisection import bisect
from burnish.core.edits.edit import Edit, with_needs, without
from burnish.core.edits.hunks import Hunk
from burnish.core.findings.finding import Failure
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.blame import blame
from burnish.core.judge.harm import Harm, harms, is_absence
from burnish.core.judge.trials import Trials
from burnish.core.judge.vet.altered_tests import is_named
from burnish.core.judge.vet.removed import removed_by
from burnish.core.judge.vet.sampling import Timings, run_check
from burnish.core.judge.vet.sides import Sides
from burnish.core.measuring import Measuring
from burnish.text.code.grammar import language_of

OTHER_TESTS_SECONDS = 1.0
"""The time for old tests in files that the diff leaves alone, which a new test could still tamper with."""


@dataclass
class OldTests:
    """What the old tests showed. It is filled in as they run."""

    changes: dict[Edit, list[Harm]] = field(default_factory=dict)
    """Each edit with the old tests that it fails, though the diff's own tests do not show it."""
    hiding: dict[Edit, list[Harm]] = field(default_factory=dict)
    """Edits to tests, each with the failures that it hides and that no new test accounts for."""
    outdated: set[str] = field(default_factory=set)
    """The old tests that a change of behaviour made wrong. They may go."""
    outdated_names: set[str] = field(default_factory=set)
    """The same, for tests that could not even load, by the names that they are declared with."""

    def excuses(self, test: str) -> bool:
        return test in self.outdated or any(is_named(test, name) for name in self.outdated_names)

    def excuses_declared(self, name: str) -> bool:
        return name in self.outdated_names or any(is_named(test, name) for test in self.outdated)


def run_old_tests(sides: Sides, base: Measurement, whole: Measurement, found: OldTests) -> Measuring[None]:
    """Fill in `found`, for a diff that changes both tests and code."""
    coded = [edit for edit in sides.offer.edits if sides.code_of(edit)]
    if not sides.of_tests or not coded:
        return
    for check in base.reports:
        if check in sides.roles.linters or check in base.judges or check in base.scores:
            continue
        run = _Run(sides, base, whole, check, found)
        loaded = yield from run.on({edit: sides.code_of(edit) for edit in coded})
        # Where a name is gone, a whole file of old tests may not load. With the uses of that name mended, it can.
        tied = {edit: edit.hunks for edit in with_needs(coded)}
        if not loaded and any(sides.of_tests.intersection(hunks) for hunks in tied.values()):
            yield from run.on(tied)


@dataclass(frozen=True)
class _Run:
    sides: Sides
    base: Measurement
    whole: Measurement
    check: str
    found: OldTests

    def on(self, code: Mapping[Edit, Sequence[Hunk]]) -> Measuring[bool]:
        """Run the old tests with these hunks of each edit, and say whether they all loaded."""
        parts = _parts(self.sides.offer.in_order(code), code)
        trials, tests = Trials(replace(self.sides.offer, base=self.base, edits=list(parts))), self._chosen(self.base)
        if tests == frozenset():
            return True
        trial = yield from trials.try_out(parts, {self.check: tests}, lambda trial: False, ())
        assert trial
        broken = self._hidden_failures(trial)
        if broken and (broken := (yield from self._confirmed(trial, broken))):
            for part, its in (yield from blame(trials, frozenset(parts), trial, broken)).items():
                if its and not self._only_sets_up(parts[part]):
                    rest = [hunk for each in without(parts, [part]) for hunk in each.hunks]
                    yield from self._judge(parts[part], rest, [harm for harm in broken if harm in its], trial)
        return trial.complete[self.check] or trial.saw_as_much(self.base, self.check)

    def _only_sets_up(self, edit: Edit) -> bool:
        """Whether it changes only the runner's settings, which the old tests were not written for."""
        return self.sides.sets_up_checks(edit) and not any(language_of(hunk.path, "") for hunk in edit.hunks)

    def _chosen(self, measured: Measurement) -> frozenset[str] | None:
        if not measured.can_select(self.check):
            return None
        timings = Timings(measured, self.check)
        touched = self.sides.tests_touched(measured, self.check) & timings.tests
        chosen = touched | timings.within(OTHER_TESTS_SECONDS, timings.tests - touched)
        return None if chosen == timings.tests else chosen

    def _failures(self, before: Measurement, after: Measurement) -> list[Harm]:
        """What this check finds worse, apart from tests that no longer run."""
        return [harm for harm in harms(before.of([self.check]), after) if not is_absence(harm)]

    def _hidden_failures(self, trial: Measurement) -> list[Harm]:
        """What fails with the old tests, and not with the diff's own."""
        open_harms = self._failures(self.base, self.whole.of([self.check]))
        if any(harm.key is None for harm in open_harms):  # that harm hides all else, and is reported as it is
            return []
        hidden = [harm for harm in self._failures(self.base, trial) if harm not in open_harms]
        return [harm for harm in hidden if harm.defect] or hidden

    def _confirmed(self, trial: Measurement, broken: list[Harm]) -> Measuring[list[Harm]]:
        """Keep the failures that repeat, and that the same tests do not show on the old code."""
        base, tests = self.base.of([self.check]), self._named(broken)
        again = harms(base, (yield from run_check(self.check, trial.draft, self.base, tests, repeat=1)))
        if not (broken := [harm for harm in broken if harm in again]) or tests is None:
            return broken
        control = harms(base, (yield from run_check(self.check, base.draft, self.base, tests, repeat=1)))
        return [harm for harm in broken if harm not in control]

    def _named(self, broken: Collection[Harm]) -> frozenset[str] | None:
        """The tests to run, to see these failures again."""
        if self.base.can_select(self.check) and all(self.base.cases[self.check].names(harm.rule) for harm in broken):
            return frozenset(harm.rule for harm in broken)
        return self._chosen(self.base)

    def _judge(self, edit: Edit, rest: Sequence[Hunk], broken: list[Harm], trial: Measurement) -> Measuring[None]:
        """Record an edit that fails old tests. `rest` is the new code without it."""
        found, gone = self.found, removed_by(self.sides, edit)
        found.changes[edit] = list(dict.fromkeys([*found.changes.get(edit, ()), *broken]))
        orphans = {each.old.name for each in self.sides.altered if each.new is None and gone.is_used_in(each.old.text)}
        old = self.base.cases.get(self.check)

        def lacks_its_subject(harm: Harm) -> bool:
            is_a_test = old is not None and old.names(harm.rule)
            said = gone.explains(_message(harm), is_a_test=is_a_test)
            return said or any(is_named(harm.rule, name) for name in orphans)

        others = [harm for harm in broken if not lacks_its_subject(harm)]
        if others and (yield from self._is_pinned([*rest, *self._under_new_names(edit)], broken)):
            others = []
        found.outdated.update(harm.rule for harm in broken if harm not in others)
        if not trial.complete[self.check]:
            found.outdated_names.update(each.old.name for each in self.sides.altered if gone.is_used_in(each.old.text))
        for hider, its in (yield from self._hiders(others)).items():
            found.hiding[hider] = list(dict.fromkeys([*found.hiding.get(hider, ()), *its]))

    def _under_new_names(self, edit: Edit) -> list[Hunk]:
        """Where the edit renames a file, the hunk that puts its old text under the new name, for new tests to load."""
        old, hunks = self.base.draft, self.sides.code_of(edit)
        gone, come = [hunk for hunk in hunks if hunk.removes], [hunk for hunk in hunks if hunk.path not in old.files]
        return [replace(come[0], text=old.text(gone[0].path))] if len(gone) == len(come) == 1 else []

    def _is_pinned(self, rest: Sequence[Hunk], broken: Collection[Harm]) -> Measuring[bool]:
        """Whether a test that is new, or whose code or data changed, fails on this code, which lacks the edit."""
        sides, check, whole = self.sides, self.check, self.whole
        old, failed = self.base.cases.get(check), {harm.rule for harm in broken}

        def is_new_or_changed(test: str) -> bool:
            return old is None or not old.names(test) or test in failed or sides.is_altered(test)

        tests = set(filter(is_new_or_changed, Timings(whole, check).tests)) if whole.can_select(check) else None
        if tests == set():
            return False
        trial = yield from run_check(check, sides.draft_of([*rest, *sides.of_tests]), whole, tests)
        return any(is_new_or_changed(harm.rule) for harm in self._failures(whole, trial))

    def _hiders(self, broken: Sequence[Harm]) -> Measuring[dict[Edit, list[Harm]]]:
        """Find the edits to tests that keep these failures from showing."""
        sides, hiders = self.sides, dict[Edit, list[Harm]]()
        edits = [edit for edit in sides.offer.edits if sides.of_tests.intersection(edit.hunks)]
        for harm in broken:
            namesakes = [each for each in sides.altered if is_named(harm.rule, each.old.name)]
            own = namesakes[0].edits if len(namesakes) == 1 else ()
            for edit in own or (edits if len(edits) == 1 else ()):
                hiders.setdefault(edit, []).append(harm)
        left = [harm for harm in broken if not any(harm in its for its in hiders.values())]
        code = [hunk for hunk in sides.offer.hunks if hunk not in sides.of_tests]

        beside, named = self._chosen(self.whole), self._named(left)
        tests = beside and named and beside | named  # a test may tamper with those that run after it

        def hidden_by(some: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[Harm]]:
            draft = sides.draft_of([*code, *(hunk for edit in with_needs(some) for hunk in edit.hunks)])
            trial = yield from run_check(self.check, draft, self.base, tests)
            shown = self._failures(self.base, trial)
            return [harm for harm in left if harm not in shown]

        if left:
            parting = yield from bisect(edits, hidden_by)
            for edit, its in (parting.left or dict.fromkeys(edits, left)).items():
                hiders.setdefault(edit, []).extend(its)
        return hiders


def new_result(harm: Harm) -> str:
    """What an old test now says, without its name."""
    finding = harm.defect.finding if harm.defect else None
    return f"{_message(harm)}\n{finding.values if isinstance(finding, Failure) else ''}".strip()


def _message(harm: Harm) -> str:
    return harm.defect.finding.message.removeprefix(f"{harm.rule}: ") if harm.defect else harm.description


def _parts(edits: Sequence[Edit], hunks: Mapping[Edit, Sequence[Hunk]]) -> dict[Edit, Edit]:
    """Cut each edit down to these of its hunks. Map each part to the edit that it came from."""
    parts: dict[Edit, Edit] = {}

    def part_of(edit: Edit) -> Edit:
        if edit not in parts:
            parts[edit] = Edit(tuple(hunks[edit]), tuple(part_of(need) for need in edit.needs if need in hunks))
        return parts[edit]

    return {part_of(edit): edit for edit in edits}
