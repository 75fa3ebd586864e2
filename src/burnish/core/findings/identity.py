"""Match findings between two drafts, however their lines and numbers shift, to tell which are fixed or new."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from heapq import merge
from itertools import accumulate

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Feedback, Vanished, Verdict, Violation
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.suite_results import NO_CASES, uncovered, vanished
from burnish.text.data.structured import Pointer
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_prose
from burnish.text.prose.sentences import sentences_around


@dataclass(frozen=True)
class Comparison:
    """How the defects of one measurement relate to those of a later one."""

    fixed: tuple[Defect, ...]
    """As they stood in the old draft."""
    eased: tuple[Defect, ...]
    """Still there, with a smaller amount; as they stood in the old draft."""
    new: tuple[Defect, ...]
    introduced: tuple[Defect, ...]
    """The blockers that the change caused, as opposed to those that it only uncovered."""
    standing: tuple[tuple[Defect, Defect], ...]
    """Still there: each as it stood in the old draft, and as it stands in the new."""


def compare(old: Measurement, new: Measurement) -> Comparison:
    """Match the old defects with the new, to tell which were fixed, which still stand and which are new."""
    pairs, gone, appeared = _match(old, new)
    hardened = [after for before, after in pairs if after.blocks and not before.blocks]
    untried = set(map(id, _untried_before([*appeared, *hardened], gone, old.draft, new.draft)))

    def saw_all(measurement: Measurement, defect: Defect) -> bool:
        return measurement.complete.get(defect.finding.check or "", True)

    def passed_in(measurement: Measurement, defect: Defect) -> bool:
        return measurement.cases.get(defect.finding.check or "", NO_CASES).passes(defect.finding.rule or "")

    def was_hidden(defect: Defect) -> bool:
        before, after = (each.cases.get(defect.finding.check or "", NO_CASES) for each in (old, new))
        name = defect.finding.rule or ""
        if id(defect) in untried:
            return True
        return uncovered(name, before, after) or not (saw_all(old, defect) or before.covers(name))

    gone_silently = list(lost(old, new))
    keys = {defect.key for defect in gone_silently}
    # A finding that a report no longer reaches is hidden, not fixed.
    cleared = [d for d in gone if saw_all(new, d) or not saw_all(old, d) or passed_in(new, d)]
    caused = [d for d in (*appeared, *hardened) if d.blocks and not was_hidden(d)]
    # A criterion is introduced when it moves from pass to fail, and not even then where a person asked for the change.
    failing = {defect.key for defect in old.defects}
    obeyed = any(isinstance(defect.finding, Feedback) for defect in cleared)

    def failed_before(defect: Defect) -> bool:
        if _section(defect) is None:
            return defect.key in failing
        return any(d.key == defect.key and _succeeds(defect, d, old, new) for d in cleared)

    caused = [defect for defect in caused if not defect.is_opinion or not (obeyed or failed_before(defect))]
    return Comparison(
        fixed=tuple(defect for defect in cleared if defect.key not in keys),
        eased=tuple(a for a, b in pairs if (b.finding.amount or 0) < (a.finding.amount or 0)),
        new=tuple(appeared),
        introduced=(*caused, *gone_silently),
        standing=tuple(pairs),
    )


def _untried_before(later: Sequence[Defect], gone: Sequence[Defect], old: Draft, new: Draft) -> Iterator[Defect]:
    """Yield the errors in a record whose rule could not be tried before, because of an error that is now gone."""
    errors = [(each.path, each.finding) for each in gone if isinstance(each.finding, Violation)]
    mistyped = {(path, error.pointer) for path, error in errors if error.wrong_type}
    faulty = {(path, holder) for path, error in errors for holder in _holders(error.pointer)}
    carrier = cache(lambda path: carrier_between(new.text(path), old.text(path)))
    for defect in later:
        error, path = defect.finding, defect.path or ""
        if not (errors and isinstance(error, Violation)):
            continue
        holders = _holders(error.pointer)
        if any((defect.path, holder) in mistyped for holder in (holders[:-1] if error.wrong_type else holders)):
            yield defect
        elif error.by_validator:
            # A validator may read the fields beside its own. But where its own was changed, the change is to blame.
            span = Span(*error.span)
            is_untouched = carrier(path)(span).of(old.text(path)).strip() == span.of(new.text(path)).strip()
            holder = error.pointer[: max(1, len(error.pointer) - 1)] if is_untouched else error.pointer
            if (defect.path, holder) in faulty:
                yield defect


def _holders(pointer: Pointer) -> list[Pointer]:
    """The pointer to each value that holds this one, from the outermost, and then the pointer itself."""
    return [pointer[:length] for length in range(len(pointer) + 1)]


def _section(defect: Defect) -> Span | None:
    return Span(*defect.finding.section) if isinstance(defect.finding, Verdict) and defect.finding.section else None


def lost(old: Measurement, new: Measurement) -> Iterator[Defect]:
    """Yield a defect for each harm that no report states: a test that no longer runs, a target no longer met."""
    for check, cases in old.cases.items():
        now = new.cases.get(check, NO_CASES)
        saw_enough = check in new.reports and (new.complete[check] or new.saw_as_much(old, check))
        for name in vanished(cases, now, whole=old.complete[check]) if saw_enough else ():
            if (check, name) not in new.flaky:
                message = f"{name} no longer runs" if name else "fewer tests run than before"
                yield Defect(Vanished(message, check=check, rule=name or "count"))
    for gap in new.gaps:
        before = old.scores.get(gap.finding.check or "")
        if gap.blocks and before and not before.shortfall:
            yield gap


def _match(old: Measurement, new: Measurement) -> tuple[list[tuple[Defect, Defect]], list[Defect], list[Defect]]:
    @cache
    def carrier(path: str) -> Callable[[Span], Span]:
        before, after = old.draft.text(path), new.draft.text(path)
        return (lambda span: span) if before == after else carrier_between(before, after)

    def place(defect: Defect, *, carried: bool) -> Span | None:
        span = _section(defect) if isinstance(defect.finding, Verdict) else defect.span
        if span is None or isinstance(defect.finding, Violation):  # a pointer is its own place
            return None
        return carrier(defect.path or "")(span) if carried else span

    def source(defect: Defect) -> Hashable:
        return defect.finding.check, defect.finding.rule, defect.path

    # From the surest likeness to the loosest. None never matches.
    likenesses: tuple[Callable[[Defect, Span | None], Hashable], ...] = (
        lambda defect, at: (defect.key, defect.finding.quote) if isinstance(defect.finding, Verdict) else None,
        lambda defect, at: (defect.key, at.start if at else defect.finding.message),
        lambda defect, at: defect.key,
        lambda defect, at: (source(defect), defect.finding.quote) if at and defect.finding.quote else None,
        lambda defect, at: source(defect) if defect.finding.amount is not None else None,
    )
    left = [(defect, place(defect, carried=True)) for defect in old.defects]
    right = {index: (defect, place(defect, carried=False)) for index, defect in enumerate(new.defects)}
    pairs = []
    for likeness in likenesses:
        waiting: dict[Hashable, _Places] = defaultdict(_Places)
        for index, (defect, at) in right.items():
            waiting[likeness(defect, at)].indexes[at].append(index)
        waiting.pop(None, None)
        unmatched = []
        for defect, at in left:
            similar = waiting.get(likeness(defect, at))
            there = similar.touching(at) if similar else ()
            partner = next((i for i in there if not _succeeds(right[i][0], defect, old, new)), None)
            if similar is None or partner is None:
                unmatched.append((defect, at))
            else:
                later, later_at = right.pop(partner)
                similar.indexes[later_at].remove(partner)
                pairs.append((defect, later))
        left = unmatched
    gone, appeared = [defect for defect, _ in left], [defect for defect, _ in right.values()]
    if not (gone and appeared):
        return pairs, gone, appeared
    return _with_moved(pairs, gone, appeared, old.draft, new.draft, carrier)


def _with_moved(
    pairs: list[tuple[Defect, Defect]],
    gone: list[Defect],
    appeared: list[Defect],
    old: Draft,
    new: Draft,
    carrier: Callable[[str], Callable[[Span], Span]],
) -> tuple[list[tuple[Defect, Defect]], list[Defect], list[Defect]]:
    """Also pair the findings that moved with their sentence or line, even to another file."""

    def kind(defect: Defect) -> Hashable:
        return replace(defect, finding=replace(defect.finding, path=None)).key

    def setting(defect: Defect, draft: Draft) -> Hashable:
        path = defect.path or ""
        file = draft.files.get(path)
        if not (defect.span and file and kind(defect) in kinds) or isinstance(defect.finding, Violation):
            return object()
        around = (
            sentences_around(file.text, defect.span) if is_prose(path, file.text) else file.lines_around(defect.span)
        )
        words = " ".join(around.of(file.text).split())
        # Where its line stayed, it was cleared by an edit elsewhere, such as an import.
        has_stayed = draft is old and carrier(path)(around).of(new.text(path)).split() == words.split()
        return object() if has_stayed else (kind(defect), words)

    kinds = set(map(kind, gone)) & set(map(kind, appeared))
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for index, defect in enumerate(appeared):
        waiting[setting(defect, new)].append(index)
    unmatched, taken = [], set()
    for defect in gone:
        if alike := waiting.get(setting(defect, old)):
            taken.add(alike[-1])
            pairs.append((defect, appeared[alike.pop()]))
        else:
            unmatched.append(defect)
    return pairs, unmatched, [defect for index, defect in enumerate(appeared) if index not in taken]


def _succeeds(later: Defect, earlier: Defect, old: Measurement, new: Measurement) -> bool:
    """Whether a critic has moved on to another old problem: its earlier quote is gone, and its later one is not new."""
    was, now = earlier.finding.quote, later.finding.quote
    if not (later.is_opinion and was and now):
        return False
    return was not in new.draft.text(earlier.path or "") and now in old.draft.text(later.path or "")


class _Places:
    """The indexes of like defects, by their places. All are added before any is looked up."""

    def __init__(self) -> None:
        self.indexes: dict[Span | None, list[int]] = defaultdict(list)

    def touching(self, at: Span | None) -> Iterator[int]:
        """The indexes of the defects whose place touches `at`, lowest first. None matches only those with no place."""
        if at is None:
            return iter(self.indexes[None])
        near = self._spans[bisect_left(self._reach, at.start) : bisect_left(self._spans, (at.end + 1,))]
        return merge(*(self.indexes[span] for span in near if span.touches(at)))

    @cached_property
    def _spans(self) -> list[Span]:
        return sorted(filter(None, self.indexes))

    @cached_property
    def _reach(self) -> list[int]:
        """For each span, the furthest end so far."""
        return list(accumulate((span.end for span in self._spans), max))
