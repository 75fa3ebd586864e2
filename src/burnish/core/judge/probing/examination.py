"""Have probes written and run, and find the differences that each edit makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from burnish.core.deciding import Deciding
from burnish.core.decision import Difference, ProbeTally
from burnish.core.edits.edit import Edit, with_needs
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Interpreter, Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.blame import blame
from burnish.core.judge.harm import harms_of
from burnish.core.judge.probing.as_check import Expectation, ProbeCheck
from burnish.core.judge.probing.choosing import to_probe
from burnish.core.judge.probing.results import differ, matches, repeated
from burnish.core.judge.trials import Trials
from burnish.core.measuring import Measuring
from burnish.core.offer import Offer
from burnish.core.probes import Outputs, Printed, Probe, ProbeRequest, ProbeRun, WrittenProbes
from burnish.core.review import DifferenceReview, Opinion, ProposedChange, Review
from burnish.core.side_effects import PROBES
from burnish.text.draft import Draft, Span

RUNS, RUNS_IF_STOPPED = 4, 2
"""How often each version must repeat its result. With the last run on the old one, a coin passes once in 256 times."""
MOST_NEIGHBOURS, LONGEST_EDIT = 3, 1200
Differences = dict[Edit, list[Difference]]


@dataclass
class _Pair:
    """The runs of one probe on the two versions."""

    old: list[Printed] = field(default_factory=list)
    new: list[Printed] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return bool(self.new) and differ([each.text for each in self.old], [each.text for each in self.new])

    @property
    def runs_wanted(self) -> int:
        return RUNS_IF_STOPPED if self.new[0].was_stopped else RUNS

    @property
    def agrees(self) -> bool:
        return len(self.new) == 1 and not self.differs

    def difference(self, probe: Probe) -> Difference:
        before, after = (repeated([each.text for each in runs]) for runs in (self.old, self.new))
        return Difference("probe", probe.code, before, after)


class Examination:
    """The probes for one candidate or diff, and all that they printed. No run or review is asked for twice."""

    def __init__(self, base: Measurement, probes: Iterable[Probe] = (), start: Draft | None = None) -> None:
        """`probes` are run along with those that will be written. `start` is the draft as the user gave it."""
        self._start = start or base.draft
        suites = (report for report in base.reports.values() if isinstance(report, Suite))
        self._interpreter: Interpreter | None = next((each.interpreter for each in suites if each.interpreter), None)
        self._probes, self._notes = list(probes), list[str]()
        self._printed: dict[tuple[Draft, Probe, int], Printed] = {}
        self._asked: dict[ProposedChange, Opinion | None] = {}
        self._pairs: dict[Probe, _Pair] = {}
        self._found: Differences = {}
        self._fixed: Sequence[Defect] = ()

    def write(self, offer: Offer, fixed: Sequence[Defect]) -> Deciding[None]:
        """Have probes written for the offer's edits. `fixed` are the failing tests and the feedback that they mend."""
        edits, other_kinds = to_probe(offer)
        self._fixed = fixed
        if other_kinds:
            self._notes.append(
                f"Not probed: the edits to {', '.join(other_kinds)} files. "
                "Probes are for Python, JavaScript and TypeScript."
            )
        if edits:
            written: WrittenProbes = yield ProbeRequest(offer, edits, fixed)
            self._probes = list(dict.fromkeys([*written.probes, *self._probes]))
            self._notes += written.notes

    def run(self, draft: Draft, probes: Sequence[Probe], turn: int = 0) -> Deciding[Outputs]:
        """Give what each probe prints on the draft. Each `turn` is a new run."""
        if due := [probe for probe in dict.fromkeys(probes) if (draft, probe, turn) not in self._printed]:
            outputs: Outputs = yield ProbeRun(draft, due, self._interpreter)
            self._printed |= {(draft, probe, turn): printed for probe, printed in outputs.items()}
            if len(outputs) < len(due):
                self._notes.append("The cap on time left no room to run every probe.")
        return {probe: self._printed[key] for probe in probes if (key := (draft, probe, turn)) in self._printed}

    def differences(self, offer: Offer, aims: Sequence[Defect]) -> Deciding[Differences]:
        """Find the differences that each edit makes, and whether one of the `aims`, or else the task, asked for it."""
        old, new = offer.base.draft, offer.draft_with(offer.edits)
        self._pairs = yield from self._compare(old, new)
        shown = {probe: pair.difference(probe) for probe, pair in self._pairs.items() if pair.differs}
        if self._start != old:  # to bring back the result that the user had is no change
            first = yield from self.run(self._start, list(shown))
            shown = {p: each for p, each in shown.items() if p not in first or not matches(first[p].text, each.after)}
        culprits = yield from self._trace(offer, shown)
        # Had the old result moved with the clock meanwhile, it would have been blamed on any edit.
        last = yield from self.run(old, list(shown), RUNS)
        steady = {probe for probe, printed in last.items() if matches(printed.text, shown[probe].before)}
        shared = Counter(probe for probes in culprits.values() for probe in probes)
        found: Differences = defaultdict(list)
        for edit, probe in ((edit, probe) for edit, probes in culprits.items() for probe in probes if probe in steady):
            own = (yield from self._alone(offer, edit, probe, shown[probe])) if shared[probe] > 1 else shown[probe]
            found[edit].append(own)
        self._found = yield from self._reviewed(offer, found, aims)
        return self._found

    def _alone(self, offer: Offer, edit: Edit, probe: Probe, joint: Difference) -> Deciding[Difference]:
        """Give the difference that this edit makes by itself, where others change the same result."""
        draft, results = offer.draft_with(with_needs([edit])), []
        for turn in range(RUNS_IF_STOPPED):
            results += [printed.text for printed in (yield from self.run(draft, [probe], turn)).values()]
        return replace(joint, after=repeated(results)) if results and not matches(results[0], joint.before) else joint

    def tally(self, also_differed: Iterable[Difference] = ()) -> ProbeTally:
        """Count what the probes showed in the last comparison. Those that `also_differed` did so in an earlier one."""
        differed = {each.input for its in (also_differed, *self._found.values()) for each in its}
        others = {probe: pair for probe, pair in self._pairs.items() if probe.code not in differed}
        alike = [pair.old[0] for pair in others.values() if pair.agrees]
        raised = [each.raised for each in alike if each.raised and "\n" not in each.text]
        notes = dict.fromkeys([*self._notes, *self._neighbours()])
        return ProbeTally(
            len(alike) - len(raised), len(differed), tuple(raised), len(others) - len(alike), tuple(notes)
        )

    def _compare(self, old: Draft, new: Draft) -> Deciding[dict[Probe, _Pair]]:
        """Run the probes on the versions in turn, so that a clock cannot repeat on each and differ between them."""
        pairs: dict[Probe, _Pair] = defaultdict(_Pair)
        due = self._probes
        for turn in range(RUNS):
            before = yield from self.run(old, due, turn)
            after = yield from self.run(new, [probe for probe in before if not before[probe].was_stopped], turn)
            for probe in due:
                if probe in after:
                    pairs[probe].old.append(before[probe])
                    pairs[probe].new.append(after[probe])
                else:
                    pairs[probe] = _Pair()
            due = [probe for probe in due if pairs[probe].differs and turn + 1 < pairs[probe].runs_wanted]
        return pairs

    def _trace(self, offer: Offer, shown: Mapping[Probe, Difference]) -> Deciding[dict[Edit, list[Probe]]]:
        if not shown:
            return {}
        tests = {}
        for number, (probe, difference) in enumerate(shown.items(), 1):
            failure = Failure("it prints something else", check=PROBES, rule=f"probe {number}", source=probe.code)
            tests[f"probe {number}"] = Expectation(probe, difference.before, failure)
        check = ProbeCheck(tests, partial(self.run, turn=0))
        trials = Trials(replace(offer, base=check.added_to(Measurement(offer.base.draft, {}), ())))

        def culprits() -> Measuring[dict[Edit, list[Probe]]]:
            whole = yield from trials.measure(offer.edits, [PROBES])
            blamed = yield from blame(trials, frozenset(offer.edits), whole, harms_of(trials, whole))
            return {edit: [tests[harm.rule].probe for harm in harms] for edit, harms in blamed.items()}

        return (yield from check.beside(culprits()))

    def _reviewed(self, offer: Offer, found: Differences, aims: Sequence[Defect]) -> Deciding[Differences]:
        changes = {(edit, each): _change(offer, edit, each) for edit in offer.in_order(found) for each in found[edit]}
        if due := [change for change in dict.fromkeys(changes.values()) if change not in self._asked]:
            review: Review = yield DifferenceReview(offer.base.draft, aims, due)
            self._asked |= {change: review.get(change) for change in due}
        return {
            edit: [_judged(each, self._asked[changes[edit, each]]) for each in found[edit]]
            for edit in offer.in_order(found)
        }

    def _neighbours(self) -> list[str]:
        """Ask about each probe that raises, on both versions, the kind of exception that the fix did away with."""
        wanted = {each.input for its in self._found.values() for each in its if each.asked}
        changed = (pair for probe, pair in self._pairs.items() if probe.code in wanted)
        mended = {pair.old[0].raised for pair in changed if pair.new[0].raised != pair.old[0].raised}
        left = [
            (probe, pair.old[0].raised)
            for probe, pair in self._pairs.items()
            if pair.agrees and pair.old[0].raised and (self._fixed or wanted)
            if pair.old[0].raised in mended or any(_ended_in(pair.old[0].raised, each) for each in self._fixed)
        ]
        return [
            f"The fix ended one {kind}, but this input still raises one. Should it?\n{probe.code}"
            for probe, kind in sorted(left, key=lambda each: len(each[0].code))[:MOST_NEIGHBOURS]
        ]


def _judged(difference: Difference, opinion: Opinion | None) -> Difference:
    if opinion is None:
        return difference
    is_wrong = opinion.cause is not None and not opinion.accepts
    return replace(difference, asked=opinion.accepts, fault=(opinion.why or "it is wrong") if is_wrong else "")


def _ended_in(kind: str, failure: Defect) -> bool:
    """Whether a test failed by raising this kind of exception. JavaScript's runners call any failure an Error."""
    return kind != "Error" and re.search(rf"\b{re.escape(kind)}: ", failure.finding.message) is not None


def _change(offer: Offer, edit: Edit, difference: Difference) -> ProposedChange:
    """A difference as the critic is shown it."""
    lines = []
    for piece in offer.pieces[edit]:
        lines.append(f"{piece.hunk.path}:{piece.file.line_at(piece.hunk.span.start)}")
        lines += [f"-{line}" for line in piece.old.splitlines()] + [f"+{line}" for line in piece.new.splitlines()]
    old, new = (f"{difference.input}\nIt prints:\n{result}" for result in (difference.before, difference.after))
    first = edit.hunks[0]
    return ProposedChange(first.path, Span(*first.span), old, new, made_by="\n".join(lines)[:LONGEST_EDIT])
