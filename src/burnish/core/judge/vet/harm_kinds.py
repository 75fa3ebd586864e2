"""Sort what a diff does worse than its base: tests that only moved, tests that were silenced, and real harm."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from burnish.core.bisection import bisect
from burnish.core.edits.edit import Edit, with_needs, without
from burnish.core.findings.gradient import Measurement, Test
from burnish.core.findings.suite_results import family
from burnish.core.judge.blame import blame
from burnish.core.judge.harm import Harm, harms_of, is_absence
from burnish.core.judge.trials import Trials
from burnish.core.judge.vet.altered_tests import Alteration, is_named
from burnish.core.measuring import Measuring, changed_tests
from burnish.core.offer import Offer, changes_only_tests
from burnish.text.file_types import is_settings_file, is_test
from burnish.text.patterns import regex

_IMPORT = regex(r"\s*(?:import|from|use|#include)\s|.*\brequire\(|\s*$")


@dataclass
class Blame:
    """Which edits do what harm. It is filled in as the search goes."""

    silencing: dict[Edit, list[Harm]] = field(default_factory=dict)
    """Edits to tests or settings, each with the tests that it keeps from running."""
    harmful: dict[Edit, list[Harm]] = field(default_factory=dict)
    dependent: set[Edit] = field(default_factory=set)
    """Edits that do no harm in the whole diff, but cannot stand without a harmful edit."""
    unjudged: dict[Edit, list[Harm]] = field(default_factory=dict)
    """Edits of which some cause the listed harms. The allowance of trials ran out before it could tell which."""
    is_whole: bool = False
    """The search has ended, and what is left of the diff was measured and found harmless."""


def trace_harm(
    trials: Trials,
    altered: Sequence[Alteration],
    weakening: Collection[Edit],
    is_outdated: Callable[[str], bool],
    found: Blame,
) -> Measuring[None]:
    """Fill in `found`, which may hold harmful edits already.

    `weakening` are the edits known to weaken the checks. A test that `is_outdated` may go.
    """
    offer = trials.offer
    edits = frozenset(offer.edits)
    whole = yield from trials.verify(edits, trials.checks)
    shown = new_harms(trials, whole, altered)
    deleted = {each.old.name for each in altered if each.new is None}
    sought = [harm for harm in shown if is_absence(harm) and not is_outdated(harm.rule)]
    sought = [harm for harm in sought if not any(is_named(harm.rule, name) for name in deleted)]
    excused = {harm.key for harm in shown if is_absence(harm)} - {harm.key for harm in sought}
    if sought:
        for edit, its in (yield from blame(trials, edits, whole, sought)).items():
            if its and (edit in weakening or any(is_test(h.path) or is_settings_file(h.path) for h in edit.hunks)):
                found.silencing[edit] = its
                excused.update(harm.key for harm in its)

    def unexcused(trial: Measurement) -> list[Harm]:
        return [harm for harm in new_harms(trials, trial, altered) if not (is_absence(harm) and harm.key in excused)]

    edits = without(edits, found.harmful)
    trial = yield from trials.verify(edits, trials.checks)
    while edits and (left := unexcused(trial)):
        culprits = yield from blame(trials, edits, trial, left)
        for edit, its in culprits.items():
            if not its:
                found.unjudged[edit] = left
            elif real := [harm for harm in its if harm in shown or not _disproved(harm, whole)]:
                found.harmful[edit] = real
        edits = without(edits, culprits)
        trial = yield from trials.verify(edits, trials.checks)
    found.dependent = set(offer.edits) - edits - found.harmful.keys() - found.unjudged.keys()
    found.is_whole = True


def new_harms(trials: Trials, trial: Measurement, altered: Sequence[Alteration]) -> list[Harm]:
    """List the trial's harms, less the tests that have only moved or been renamed."""
    base, found = trials.base_for(trial), harms_of(trials, trial)
    if not found:
        return []
    renamed = _renamed(altered)
    old_names = _tests(base) - _tests(trial)
    arrived = Counter((check, _own_name(name)) for check, name in _tests(trial) - _tests(base))
    failed_before = {(check, _own_name(name)) for check, name in old_names if name in base.cases[check].failed}
    deleted = [each.old.name for each in altered if each.new is None]

    def successor(check: str, name: str) -> Test:
        own = _own_name(name)
        return check, next((own.replace(old, new) for old, new in renamed if is_named(name, old)), own)

    still_failing = {successor(check, name) for check, name in failed_before}
    real = []
    for harm in found:
        if is_absence(harm) and arrived[successor(harm.check, harm.rule)] > 0:
            # One declaration may have run several times, as in a mixin. It is not gone while it runs once.
            arrived[successor(harm.check, harm.rule)] -= any(is_named(harm.rule, name) for name in deleted)
        elif is_absence(harm) or (harm.check, _own_name(harm.rule)) not in still_failing:
            real.append(harm)
    return real


def fitted_tests(
    trials: Trials, edits: Collection[Edit], altered: Sequence[Alteration]
) -> Measuring[dict[Edit, list[str]]]:
    """Find the edits to tests alone that make a failing test pass, each with those tests."""
    offer = trials.offer
    whole = trials.result(edits)
    inline = {edit for each in altered for edit in each.edits if len(edit.hunks) == 1}
    of_tests = [
        edit
        for edit in offer.in_order(edits)
        if all(changes_only_tests(each) or each in inline for each in with_needs([edit]))
    ]
    mended = _mended(trials.base, whole, altered)
    suspects = [edit for edit in of_tests if not _only_imports(offer, edit)]
    if not mended or not suspects:
        return {}
    renamed = any(is_named(name, old) for old, _ in _renamed(altered) for _, name in mended)
    can_be_named = not renamed and mended <= changed_tests(trials.base, whole)
    concerns = trials.concerns({check for check, _ in mended}, mended if can_be_named else (), whole)

    def mended_by(some: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[str] | None]:
        trial = yield from trials.try_out(with_needs(some), concerns, lambda trial: False, map(with_needs, ahead))
        return None if trial is None else sorted(name for _, name in _mended(trials.base, trial, altered) & mended)

    parting = yield from bisect(suspects, mended_by)
    return {edit: list(names) for edit, names in parting.left.items() if names}


def _renamed(altered: Sequence[Alteration]) -> list[tuple[str, str]]:
    return [(each.old.name, each.new.name) for each in altered if each.new and each.new.name != each.old.name]


def _mended(base: Measurement, trial: Measurement, altered: Sequence[Alteration]) -> set[Test]:
    """The tests that failed and now pass, under their old names or their new ones."""
    renamed, mended = _renamed(altered), set()
    for check in base.cases.keys() & trial.cases.keys():
        for name in base.cases[check].failed:
            names = [name, *(name.replace(old, new) for old, new in renamed if is_named(name, old))]
            if any(map(trial.cases[check].passes, names)) and (check, name) not in trial.flaky:
                mended.add((check, name))
    return mended


def _only_imports(offer: Offer, edit: Edit) -> bool:
    lines = [line for piece in offer.pieces[edit] for line in (piece.old + "\n" + piece.new).splitlines()]
    return all(map(_IMPORT.match, lines))


def _disproved(harm: Harm, whole: Measurement) -> bool:
    """Whether the measurement of the whole diff covers this harm, so that its absence there rules it out."""
    cases = whole.cases.get(harm.check)
    return whole.complete.get(harm.check, True) or (cases is not None and cases.covers(harm.rule))


def _tests(measurement: Measurement) -> set[Test]:
    return {(check, name) for check, cases in measurement.cases.items() for name in cases.passed | cases.failed}


def _own_name(test: str) -> str:
    """A test's name without its file, class or group."""
    return re.split(r"::| > | › |\.(?=[Tt]est\w*$)", family(test))[-1] + test[len(family(test)) :]
