"""Say what became of each edit and why: to the user as a verdict, and to the reviser as a rejection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from burnish.core.decision import EditVerdict, JudgedEdit, Rejection
from burnish.core.edits.edit import Edit, with_needs
from burnish.core.findings.defect import Defect, once_for_each, point_of
from burnish.core.findings.finding import Gap
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.harm import failures_naming, gains
from burnish.core.judge.ratchet.selection import Selection, trimming_for
from burnish.core.judge.wording import MOST_NAMED, NOT_TRIED, in_brief, listed, what_it_breaks
from burnish.core.offer import Piece

LONGEST_DROPPED = 2000


@dataclass(frozen=True)
class Explanation:
    """Puts a selection into words."""

    selection: Selection
    whole: Measurement
    """What the checks said of the harmless edits, before the needless were dropped."""

    def edits(self) -> list[JudgedEdit]:
        """Give every edit its verdict and reason."""
        offer, judged = self.selection.offer, []
        for edit in offer.edits:
            kept = edit in self.selection.kept
            verdict, reason = self._why_kept(edit) if kept else self._why_dropped(edit)
            places = tuple((hunk.path, *hunk.span) for hunk in edit.hunks)
            each = JudgedEdit(
                edit.hunks[0].path,
                self._line(edit),
                kept,
                verdict,
                reason,
                self._causes(edit),
                places,
                offer.base.draft,
            )
            if not kept or self._has_points:
                old, new = texts_of(offer.pieces[edit])
                each = replace(each, old=old, new=new)
            judged.append(each)
        return judged

    def rejections(self) -> Iterator[Rejection]:
        """Yield the rejections that tell the reviser what was dropped and why, but for needless edits beside a fix."""
        selection, offer = self.selection, self.selection.offer
        for edit in offer.edits:
            if edit in selection.kept:
                continue
            verdict, reason = self._why_dropped(edit)
            touched, text = offer.touched(edit), "".join(hunk.text for hunk in edit.hunks)
            if edit in selection.harmful:
                placed = f"the edit at {self._place(edit)} {reason.removeprefix('it ')}"
                yield Rejection(placed, touched or offer.unplaced, text, kind="harmful")
            elif edit in selection.screening.refused or (verdict == "refused" and touched):
                yield Rejection(reason, touched or offer.unplaced, text, kind="refused")
            elif verdict == "unmeasured" and (touched or (offer.unplaced and not selection.kept)):
                yield Rejection(reason, touched or offer.unplaced, text, kind="no_gain")

    @cached_property
    def _has_points(self) -> bool:
        return any(map(point_of, self.selection.offer.base.defects))

    @cached_property
    def _gained(self) -> dict[Defect, None]:
        return dict.fromkeys(gains(self.selection.offer.base, self.selection.measurement))

    @cached_property
    def _gained_among(self) -> Callable[[Sequence[Defect]], list[Defect]]:
        return once_for_each(lambda defects: [defect for defect in defects if defect in self._gained])

    @cached_property
    def _far_gains(self) -> list[Defect]:
        return [defect for defect in self._gained if defect.span is None]

    @cached_property
    def _far_fixers(self) -> list[Edit]:
        """The kept edits that can have fixed a finding with no place."""
        offer, kept = self.selection.offer, self.selection.kept
        own = [edit for edit in kept if not edit.supports and not (edit.tidying and edit.needs)]
        return [edit for edit in own if offer.changes_code(edit)] if self.selection.reaches_far else own

    @cached_property
    def _failures_naming(self) -> dict[Edit, list[Defect]]:
        return failures_naming(self.selection.offer, self._far_fixers, self._far_gains)

    def _causes(self, edit: Edit) -> tuple[Defect, ...]:
        """The findings that the edit was made for. Of several with no place, none is guessed at."""
        touched = self.selection.offer.touched(edit)
        causes = self._gained_among(touched)
        if edit in self.selection.offer.review:
            opinion = self.selection.offer.review[edit]
            if opinion.cause is None or opinion.cause in self._gained or edit not in self.selection.kept or not causes:
                causes = list(opinion.causes)
        elif edit not in self.selection.kept:
            causes = list(touched[:1])
        elif not causes and len(self._far_gains) == 1:
            causes = self._far_gains
        return tuple(causes[:MOST_NAMED])

    def _why_kept(self, edit: Edit) -> tuple[EditVerdict, str]:
        selection = self.selection
        if not selection.measurement.reports:
            return "unmeasured", "there is no check to measure it"
        if cleared := self._gained_among(selection.offer.touched(edit)):
            return "fixes", f"it fixes {listed(cleared)}"
        if selection.offer.passed_review(edit):
            return "companion", f"it is a step towards {in_brief(selection.offer.touched(edit)[0])}"
        if self._far_gains and self._far_fixers == [edit]:
            return "fixes", f"it fixes {_first_of(self._far_gains)}"
        if failures := self._failures_naming.get(edit):
            return "fixes", f"it is part of the fix for {_first_of(failures)}"
        if selection.offer.rules.takes_harmless and not self._gained:
            return "unmeasured", "the checks pass with it, as they did without it"
        if edit in selection.needed.missed:
            return "fixes", "the checks do worse without it"
        if edit in selection.needed.untested:
            return "companion", NOT_TRIED
        if self._far_gains:
            return "companion", f"it is part of a change that fixes {_first_of(self._far_gains)}"
        return "companion", "it belongs with an edit that fixes a finding"

    def _why_dropped(self, edit: Edit) -> tuple[EditVerdict, str]:
        selection = self.selection
        whole_only = not trimming_for(selection.offer.rules).in_parts
        if edit in selection.screening.refused:
            return "refused", selection.screening.refused[edit]
        if harms := selection.harmful.get(edit):
            who = "it is part of a candidate that" if whole_only else "it"
            return "harmful", f"{who} {what_it_breaks(harms, selection.offer.base)}"
        if edit in selection.harmful:
            return "refused", "it was among edits that do harm when the limit on check runs was reached"
        lacking = (
            need for need in with_needs([edit]) if need in selection.harmful or need in selection.screening.refused
        )
        if places := sorted(map(self._place, lacking)):
            return "refused", f"it needs the edit at {places[0]}, which was dropped"
        if whole_only and selection.screening.refused:
            return "refused", "another edit was refused, and --trim never keeps a candidate whole or not at all"
        if edit.supports and edit not in selection.harmless:
            return "refused", "the edits that use it were dropped"
        return "unmeasured", self._why_no_gain(edit)

    def _why_no_gain(self, edit: Edit) -> str:
        offer = self.selection.offer
        aims = offer.touched(edit) or (() if self.selection.kept else offer.unplaced)
        if not aims and self._lowered_a_score:
            return "a score is better without it"
        if not aims:
            return "no finding asked for it, and no check does worse without it"
        blind = [check for check, done in self.whole.complete.items() if not done]
        if blind and self._cleared_by_whole.intersection(aims):
            return f"it cannot be verified while {blind[0]} does not run to the end"
        if all(isinstance(defect.finding, Gap) for defect in aims):
            return "the score did not improve beyond its noise"
        return "it did not clear the finding"

    @cached_property
    def _lowered_a_score(self) -> bool:
        """Whether a needless edit was dropped for lowering a score: the only ground in a fix that reaches far."""
        return self.selection.reaches_far and self.selection.offer.rules.trim == "auto"

    @cached_property
    def _cleared_by_whole(self) -> set[Defect]:
        return set(gains(self.selection.offer.base, self.whole))

    def _line(self, edit: Edit) -> int:
        first = self.selection.offer.pieces[edit][0]
        return first.file.line_at(first.hunk.span.start)

    def _place(self, edit: Edit) -> str:
        return f"{edit.hunks[0].path}:{self._line(edit)}"


def texts_of(pieces: Sequence[Piece]) -> tuple[str, str]:
    """The text that an edit replaces, and its own."""
    return _joined(piece.old for piece in pieces), _joined(piece.new for piece in pieces)


def _first_of(defects: Sequence[Defect]) -> str:
    named, others = in_brief(defects[0]), len(defects) - 1
    return f"{named}, and {others:,} more" if others else named


def _joined(texts: Iterable[str]) -> str:
    return " […] ".join(text.strip() for text in texts if text.strip())[:LONGEST_DROPPED]
