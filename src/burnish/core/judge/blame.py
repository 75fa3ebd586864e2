"""Trace harm to the edits that cause it, by trying some edits without the others."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from burnish.core.bisection import largest
from burnish.core.edits.edit import Edit, with_needs, without
from burnish.core.edits.hunks import landings, touches
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.harm import Faults, Harm, failures_naming, harms_of, no_faults
from burnish.core.judge.trials import Concerns, Trials
from burnish.core.measuring import Measuring
from burnish.core.offer import Offer, changes_only_tests

MANY_CULPRITS = 10
"""Where this many edits each hold a new finding, that is evidence enough, and none is tried alone."""
Culprits = dict[Edit, list[Harm]]
"""Each edit with the harm that it causes. With none, the allowance of trials ran out before it could be tried alone."""


def blame(
    trials: Trials, edits: frozenset[Edit], whole: Measurement, found: Sequence[Harm], faults: Faults = no_faults
) -> Measuring[Culprits]:
    """Find which of the edits cause the harms that were `found` in their `whole` measurement.

    Edits that together have `faults` are taken to cause them, and are not measured.
    """
    offer, search = trials.offer, _Search(trials, whole, faults)
    placed = _by_place(edits, found)
    if len(placed) >= MANY_CULPRITS:
        return placed
    # An added name comes in with its users, and tests come last, since one may need a fix that nothing ties to it.
    added_names = {need for edit in edits for need in edit.needs if need.supports} - placed.keys()
    items = sorted(offer.in_order(edits - added_names), key=lambda edit: (changes_only_tests(edit), bool(edit.needs)))
    likely = {*placed, *_suspects(offer, edits, found), *filter(changes_only_tests, edits)}
    culprits = yield from search.among(items, found, edits - without(edits, likely))

    # The harm may lie in a name that came in with the culprit, such as a new helper.
    for user in [edit for edit, its in culprits.items() if its]:
        if untried := offer.in_order(with_needs([user]) & added_names - culprits.keys()):
            culprits |= yield from search.among(untried, culprits[user], ())

    # A new test that passes on the old code is not at fault. It shows the harm of another edit.
    for test in [edit for edit in culprits if changes_only_tests(edit) and culprits[edit]]:
        others = [edit for edit in items if edit not in with_needs([test]) and edit not in culprits]
        if others and (yield from search.shown_by([test], culprits[test], iter(()))) == []:
            culprits |= yield from search.among(others, culprits.pop(test), likely, given=[test])
    causes = {edit: its for edit, its in culprits.items() if not _inherits(edit, its, culprits)}
    return causes or {edit: list(found) for edit in edits}


@dataclass(frozen=True)
class _Search:
    trials: Trials
    whole: Measurement
    faults: Faults

    def among(
        self, items: Sequence[Edit], sought: Sequence[Harm], suspects: Collection[Edit], given: Sequence[Edit] = ()
    ) -> Measuring[Culprits]:
        """Bisect the items. The `given` edits are in every trial."""

        def harms_with(some: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[Harm] | None]:
            return self.shown_by([*given, *some], sought, ([*given, *each] for each in ahead))

        parting = yield from largest(items, harms_with, suspects)
        return {edit: list(its) for edit, its in parting.left.items()}

    def shown_by(
        self, some: Sequence[Edit], sought: Sequence[Harm], ahead: Iterator[Sequence[Edit]]
    ) -> Measuring[list[Harm] | None]:
        """Which of the harms these edits show, or None where no more trials are allowed.

        Whatever else they break may come from parting edits that belong together. But a harm with no key counts,
        since it may hide the one that is sought.
        """
        trials, chosen, wanted = self.trials, with_needs(some), set(sought)
        if faults := self.faults(chosen):
            return [Harm("", None, faults[0]), *sought]

        def shown(trial: Measurement) -> list[Harm]:
            return [harm for harm in harms_of(trials, trial) if harm in wanted or harm.key is None]

        concerns = self._concerns(sought)
        trial = yield from trials.try_out(chosen, concerns, lambda trial: bool(shown(trial)), map(with_needs, ahead))
        return None if trial is None else shown(trial)

    def _concerns(self, sought: Sequence[Harm]) -> Concerns:
        """The checks that show these harms, each narrowed to its tests where those are all of its harms.

        A runner is asked only for tests that the base has, since a trial may lack any other.
        """
        base = self.trials.base
        tests = {(harm.check, harm.rule) for harm in sought}
        others = {check for check, name in tests if check not in base.cases or not base.cases[check].names(name)}
        checks = {check for check, _ in tests}
        return self.trials.concerns(checks, [test for test in tests if test[0] not in others], self.whole)


def _by_place(edits: frozenset[Edit], found: Sequence[Harm]) -> Culprits:
    """Blame each new finding that lies in the text of exactly one edit on that edit, its most likely cause."""
    owner = {hunk: edit for edit in edits for hunk in edit.hunks}
    landed = {replace(hunk, span=span): owner[hunk] for hunk, span in landings(owner)}
    placed = {harm.defect: harm for harm in found if harm.defect}
    culprits: Culprits = {}
    for defect, hunks in touches(list(landed), placed):
        if len(blamed := {landed[hunk] for hunk in hunks}) == 1:
            culprits.setdefault(blamed.pop(), []).append(placed[defect])
    return culprits


def _suspects(offer: Offer, edits: frozenset[Edit], found: Sequence[Harm]) -> set[Edit]:
    """Pick the likeliest culprits, to be tried last. For a critic's objection, they are the edits nothing asked for."""
    defects = [harm.defect for harm in found if harm.defect]
    if all(defect.is_opinion for defect in defects):
        return {edit for edit in edits if not offer.touched(edit)}
    return set(failures_naming(offer, edits, defects))


def _inherits(edit: Edit, its: Collection[Harm], culprits: Mapping[Edit, Collection[Harm]]) -> bool:
    """Whether all of the edit's harms are also caused by the edits that it depends on."""
    needs = with_needs([edit]) - {edit}
    return bool(its) and set(its) <= {harm for need in needs for harm in culprits.get(need, ())}
