"""Greedy search: keep what helps of each candidate, build on that, and stop when rounds no longer help."""

from collections.abc import Iterator

from burnish.core.deciding import Deciding
from burnish.core.decision import Decision
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Violation
from burnish.core.history import Attempt, History, Revision, RoundRecord
from burnish.core.search.base import Search
from burnish.core.stopping import Ending, Limits, critic_keeps_pace, out_of_rounds


class Greedy(Search):
    """The default search: it builds on what the ratchet keeps of each candidate."""

    takes_review = True

    def decide(self, history: History, limits: Limits, revision: Revision) -> Deciding[Decision]:
        # The ratchet is slow to load, and a clean draft never needs it.
        from burnish.core.judge.ratchet.decide import already_met, contest
        from burnish.core.judge.ratchet.probed import probed_ratchet

        attempt = history.attempts[-1]
        if revision.afresh:
            return contest(attempt.best, attempt.working, revision.draft)
        by_choice = all(each.kind in ("unchanged", "disputed") for each in revision.rejections)
        if revision.draft == attempt.working.draft and by_choice:
            return already_met(attempt.best, attempt.working)
        return probed_ratchet(attempt, attempt.best, attempt.working, revision.draft, limits.rules)

    def ending(self, attempt: Attempt, limits: Limits, *, from_task: bool) -> Ending | None:
        """End an attempt that has settled, cycled, regressed or stalled. The first rule that applies wins."""
        if settled := _settled(attempt):
            return settled
        if _something_untried(attempt, limits):
            return None
        ending = (
            _cycle(attempt)
            or _regression(attempt, limits.patience)
            or _plateau(attempt, limits.patience)
            or out_of_rounds(attempt, limits)
        )
        if ending is None and from_task:
            return _stalled_repair(attempt)
        return ending

    def diagnose(self, attempt: Attempt, ending: Ending) -> Iterator[str]:
        """Name the latest fix of a standing finding that broke something else."""
        if ending.stop == "cycle" and _repeated_trade(attempt):
            return  # the reason for stopping names the pair already
        standing = {defect.key for defect in attempt.best.blockers}
        for record in reversed(attempt.rounds):
            for fixed, broken in reversed(record.trades):
                if fixed.key in standing:
                    yield f"Fixing [{fixed}] brought [{broken}]. If both cannot hold, drop or loosen one."
                    return


def _settled(attempt: Attempt) -> Ending | None:
    has_checks = bool(attempt.best.complete)
    if not has_checks and attempt.rounds and attempt.rounds[-1].unchanged:
        return Ending("settled", "the text no longer changes; with no checks, it is unverified")
    return None


def _something_untried(attempt: Attempt, limits: Limits) -> bool:
    """Whether new feedback, a stronger model or a finding that was out of focus still awaits its round."""
    if attempt.rounds and attempt.rounds[-1].heard:
        return True
    if limits.tiers == 1 and limits.focus is None:
        return False
    tries = attempt.tries
    return any(defect.revisable and tries[defect.key] < limits.tiers for defect in _standing(attempt))


def _cycle(attempt: Attempt) -> Ending | None:
    if not attempt.rounds:
        return None
    *earlier, last = attempt.rounds
    if last.gained and attempt.best.complete:
        return None
    if trade := _repeated_trade(attempt):
        fixed, broken = trade
        return Ending("cycle", f"two findings keep reopening each other: fixing [{fixed}] brings [{broken}]")
    seen: set[str | None] = {attempt.start.draft.digest}
    for record in earlier:
        seen.update((record.candidate, record.best))
    if last.candidate and last.candidate in seen:
        return Ending("cycle", "the reviser returned to an earlier version")
    return None


def _repeated_trade(attempt: Attempt) -> tuple[Defect, Defect] | None:
    """What the last round fixed and what it broke by doing so, where an earlier round traded the same two."""
    if not attempt.rounds:
        return None
    *earlier, last = attempt.rounds
    traded = {frozenset((fixed.key, broken.key)) for record in earlier for fixed, broken in record.trades}
    for fixed, broken in last.trades:
        if frozenset((fixed.key, broken.key)) in traded:
            return fixed, broken
    return None


def _regression(attempt: Attempt, patience: int) -> Ending | None:
    recent = attempt.rounds[-patience:]
    if len(recent) == patience and all(record.worse for record in recent):
        return Ending("regression", f"{_in_a_row(patience)} made it worse and had to be reverted")
    return None


def _plateau(attempt: Attempt, patience: int) -> Ending | None:
    standing = _standing(attempt)
    if standing and all(defect.in_unread_file for defect in standing):
        return Ending("plateau", "what remains is in files that Burnish cannot read")
    if standing and all(point_of(defect) and not defect.revisable for defect in standing):
        return Ending("plateau", "the points that remain are on files outside the draft")
    if standing and not any(defect.revisable for defect in standing):
        reason = "the critic's quotes are not in the draft, so what it failed is unverified and is not revised"
        return Ending("plateau", reason)
    recent = attempt.rounds[-patience:]
    if len(recent) < patience:
        return None
    if all(critic_keeps_pace([record]) and all(each.is_opinion for each in record.fixed) for record in recent):
        return Ending("plateau", f"in {_in_a_row(patience)} the critic raised as many points as were fixed")
    if not any(map(_made_headway, recent)):
        gain = "only a marginal gain" if any(record.marginal for record in recent) else "no gain"
        return Ending("plateau", f"{_in_a_row(patience)} brought {gain}")
    return None


def _made_headway(record: RoundRecord) -> bool:
    """Whether the round gained more than a little, or met one of a record's rules and so reached the next."""
    if record.outcome == "sideways":
        return any(isinstance(each.finding, Violation) for each in record.worked_on)
    return record.gained and not record.marginal


def _stalled_repair(attempt: Attempt) -> Ending | None:
    """End an attempt whose last round changed nothing. With a task to start again from, that beats waiting."""
    if attempt.rounds and attempt.rounds[-1].candidate is None and attempt.best.complete:
        return Ending("plateau", "the repair gave the same text back")
    return None


def _standing(attempt: Attempt) -> list[Defect]:
    return [*attempt.working.blockers, *attempt.working.gaps]


def _in_a_row(count: int) -> str:
    return "a round" if count == 1 else f"{count} rounds in a row"
