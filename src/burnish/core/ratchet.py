"""The ratchet decides what of a candidate to keep. The best draft only ever moves up.

It takes the candidate in two passes, each measured against the best draft so far: first the
single words that findings asked to have swapped, then whatever else differs.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from burnish.core import guards
from burnish.core.defect import Defect
from burnish.core.draft import Draft, File
from burnish.core.finding import Gap, Verdict
from burnish.core.gradient import Measurement
from burnish.core.hunks import Hunk, apply, split, touches
from burnish.core.identity import compare
from burnish.core.measuring import Measuring, Question, rescore
from burnish.core.swaps import swaps
from burnish.core.trimming import Trimmed, improves, trim

Outcome = Literal["kept", "trimmed", "sideways", "rejected"]
UNCHANGED = "the text came back unchanged"
_VOLATILE = re.compile(r"\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*)\b|0x[0-9a-f]+|\d\d:\d\d:\d\d\S*")


@dataclass(frozen=True)
class Rejection:
    reason: str
    defects: Sequence[Defect] = ()
    """What the rejected edit was meant to fix."""
    text: str = ""
    dropped: str | None = None
    """The file, where the edit was to one that may not be edited."""


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    best: Measurement
    working: Measurement
    """What the next revision starts from: the best draft, or one that fails differently."""
    rejections: Sequence[Rejection] = ()
    worse: bool = False
    trades: Sequence[tuple[Defect, Defect]] = ()
    """Pairs of what the candidate fixed and what it broke by doing so."""
    heard: bool = False
    """A person gave new feedback, so there is something new to try."""
    parent: str | None = None
    """Where the search keeps an archive: the digest of what the candidate was built on."""
    child: Measurement | None = None
    """The candidate, where it belongs in that archive."""


def ratchet(best: Measurement, working: Measurement, candidate: Draft, keep: Sequence[str] = ()) -> Measuring[Decision]:
    if candidate == working.draft:
        return Decision("rejected", best, working)
    start = best
    rejections: list[Rejection] = []
    whole = None

    edits = _edits(best, split(best, candidate), keep)
    words = _edits(best, [swap for e in edits for swap in swaps(e.hunk, e.file.text, e.touched)], keep)
    if hunks := _screen(words, [guards.word_refusal(replace(edit, others="")) for edit in words], rejections):
        trimmed = yield from trim(best, hunks)
        rejections += _dropped(best, words, hunks, trimmed)
        best, whole = trimmed.measurement, trimmed.whole
        edits = _edits(best, split(best, candidate), keep)

    base, hunks = best, _screen(edits, _refusals(edits, best.draft), rejections)
    untrimmed = not edits
    if (
        hunks and not best.complete and _stands_alone(best.draft, edits, keep, hunks)
    ):  # no checks: the guards are all there is to go by
        best = yield Question(apply(best.draft, hunks))
        untrimmed = len(hunks) == len(edits)
    elif hunks and best.complete and _could_help(best, edits):
        trimmed = yield from trim(best, hunks, partial(_stands_alone, best.draft, edits, keep))
        rejections += _dropped(best, edits, hunks, trimmed)
        best, whole = trimmed.measurement, trimmed.whole
        untrimmed = len(trimmed.hunks) == len(edits)

    if best.draft != start.draft:
        return Decision("kept" if untrimmed else "trimmed", best, best, rejections)
    working = best if working.draft == best.draft else working.without(best.flaky)
    if whole is None:
        return Decision("rejected", best, working, rejections or [Rejection("it changed nothing flagged")])
    if _sideways(best, working, whole):
        return Decision("sideways", best, whole)
    change = compare(base.without(best.flaky), whole)
    trades = [(fixed, broken) for fixed in change.fixed[:5] for broken in change.introduced[:5]]
    worse = whole.rank > best.rank or bool(change.introduced)
    return Decision("rejected", best, working, rejections, worse, trades)


def contest(best: Measurement, working: Measurement, candidate: Draft) -> Measuring[Decision]:
    """Between two drafts from one task, which share no text worth keeping, rank alone decides."""
    if candidate == working.draft:
        return Decision("rejected", best, working)
    trial = (yield Question(candidate)).without(best.flaky)
    if trial.rank < best.rank and (trial := (yield from rescore(trial))).rank < best.rank:
        return Decision("kept", trial, trial)
    return Decision("rejected", best, working, [Rejection("a fresh draft did no better")])


def screened(parent: Measurement, candidate: Draft, keep: Sequence[str]) -> tuple[Draft, list[Rejection]]:
    """The candidate without the hunks that the guards refuse. Whether a named word was fixed is left to the checks."""
    edits = _edits(parent, split(parent, candidate), keep)
    edits = [replace(edit, touched=[defect for defect in edit.touched if not defect.choices]) for edit in edits]
    rejections: list[Rejection] = []
    return apply(parent.draft, _screen(edits, _refusals(edits, parent.draft), rejections)), rejections


def _edits(base: Measurement, hunks: Sequence[Hunk], keep: Sequence[str]) -> list[guards.Edit]:
    general = [defect for defect in (*base.defects, *base.gaps) if defect.span is None]
    touched, written = defaultdict(list), "\n".join(hunk.text for hunk in hunks)[:20_000]
    for defect, touching in touches(hunks, base.defects):
        for hunk in touching:
            touched[hunk].append(defect)
    return [
        guards.Edit(
            hunk,
            base.draft.files.get(hunk.path, File("")),
            touched[hunk],
            general,
            keep,
            written,
            unchecked=not base.reports,
        )
        for hunk in hunks
    ]


def _refusals(edits: Sequence[guards.Edit], draft: Draft) -> list[str | None]:
    reasons = [guards.refusal(edit) for edit in edits]
    allowed = defaultdict(list)
    for edit, reason in zip(edits, reasons, strict=True):
        if reason is None:
            allowed[edit.hunk.path].append(edit)
    shrunk = {path: guards.shrinkage(some) for path, some in allowed.items() if not some[0].hunk.removes}
    shrunk |= guards.removals([edit for some in allowed.values() for edit in some], draft)
    return [reason or shrunk.get(edit.hunk.path) for edit, reason in zip(edits, reasons, strict=True)]


def _stands_alone(draft: Draft, edits: Sequence[guards.Edit], keep: Sequence[str], hunks: Sequence[Hunk]) -> bool:
    """A file or a phrase may go because it comes back elsewhere. Then the one hunk cannot be kept without the other."""
    chosen = set(hunks)
    if any(hunk.removes for hunk in hunks) and guards.removals([edit for edit in edits if edit.hunk in chosen], draft):
        return False
    after, paths = apply(draft, hunks) if keep else draft, {hunk.path for hunk in hunks}
    return all(
        sum(guards.occurrences(phrase, after.text(p)) - guards.occurrences(phrase, draft.text(p)) for p in paths) >= 0
        for phrase in keep
    )


def _screen(edits: Sequence[guards.Edit], reasons: Sequence[str | None], into: list[Rejection]) -> list[Hunk]:
    judged = list(zip(edits, reasons, strict=True))
    into += (Rejection(reason, e.touched or e.general, e.hunk.text) for e, reason in judged if reason)
    return [edit.hunk for edit, reason in judged if reason is None]


def _could_help(base: Measurement, edits: Sequence[guards.Edit]) -> bool:
    """A named word is fixed where it stands, so with only those left, other edits are not worth a check run."""
    return any(not defect.choices for defect in base.gradient) or any(edit.touched for edit in edits)


def _dropped(
    base: Measurement, edits: Sequence[guards.Edit], tried: Sequence[Hunk], trimmed: Trimmed
) -> list[Rejection]:
    """Why each hunk that aimed at a finding was dropped."""
    change = compare(base.without(trimmed.whole.flaky), trimmed.whole)
    fixed, dropped = set(change.fixed), set(tried) - set(trimmed.hunks)
    blind = [check for check, done in trimmed.whole.complete.items() if not done]
    rejections = []
    for edit in edits:
        aims = edit.touched or edit.general
        if edit.hunk not in dropped or (not edit.touched and trimmed.hunks):
            continue
        if change.introduced and (not edit.touched or fixed.intersection(aims) or not trimmed.hunks):
            reason = f"it introduced {change.introduced[0]}"
        elif blind and fixed.intersection(aims):
            reason = f"it cannot be verified while {blind[0]} does not run to the end"
        else:
            scored = all(isinstance(defect.finding, Gap) for defect in aims) and base.scores
            reason = "the score did not improve beyond its noise" if scored else "it did not clear the finding"
        rejections.append(Rejection(reason, aims, edit.hunk.text))
    if trimmed.hunks and change.introduced and not any("introduced" in each.reason for each in rejections):
        rejections.append(Rejection(f"part of it was dropped: it introduced {change.introduced[0]}", edits[0].general))
    return rejections


def _sideways(best: Measurement, working: Measurement, trial: Measurement) -> bool:
    """No better and no worse, as far as a check that says only pass or fail can tell, but failing differently."""

    def failures(measurement: Measurement) -> set[Hashable]:
        return {
            (defect.key, defect.finding.quote)
            if isinstance(defect.finding, Verdict) and defect.finding.quote
            else (defect.finding.check, _VOLATILE.sub("", defect.finding.message), defect.finding.line)
            for defect in measurement.blockers
            if defect.span is None
            or isinstance(defect.finding, Verdict)
            or not measurement.complete.get(defect.finding.check or "", True)
        }

    failing = {defect.finding.check for defect in best.blockers}
    introduced = compare(best, trial).introduced
    broke_something = any(d.span is not None or d.finding.rule or d.finding.check not in failing for d in introduced)
    level = trial.rank <= best.rank and not improves(best, trial)
    return level and not broke_something and failures(trial) != failures(working)
