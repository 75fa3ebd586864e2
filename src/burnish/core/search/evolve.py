"""Search with an archive, after the Darwin Gödel Machine: a worse candidate may be the parent of a better one.

Only where the next round starts is left to chance. The best draft still moves by the ratchet.
"""

import hashlib
import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import fmean

from burnish.core.deciding import Deciding
from burnish.core.decision import Decision, Rejection, Rules
from burnish.core.findings.gradient import Measurement
from burnish.core.history import ArchiveView, Attempt, History, Request, Revision
from burnish.core.measuring import Question
from burnish.core.search.base import Search
from burnish.core.stopping import Limits

MOST_OTHERS = 3


class Evolve(Search):
    """Keeps every sound candidate in an archive, and draws each round's parent from it. It never gives up early."""

    takes_seed = True

    def informed(self, request: Request, attempt: Attempt) -> Request:
        """Show the reviser the best so far, what was tried from this parent, and a few other good members."""
        parent, members = attempt.working, attempt.members
        tried: list[Measurement | str] = []
        for record in attempt.rounds:
            if record.birth and record.birth.parent == parent.draft.digest:
                reasons = "; ".join(each.reason for each in record.rejections)
                tried.append(members.get(record.birth.child or "") or reasons or "it could not be measured")
        others = (each for each in members.values() if each.draft != parent.draft and each not in tried)
        best_others = sorted(others, key=lambda each: each.rank)[:MOST_OTHERS]
        return replace(request, archive=ArchiveView(attempt.best, parent, tried, best_others))

    def decide(self, history: History, limits: Limits, revision: Revision) -> Deciding[Decision]:
        """Archive the candidate, see if it beats the best draft, and draw the next round's parent as `working`."""
        from burnish.core.judge.ratchet.decide import screened, untested_in  # slow to load

        attempt = history.attempts[-1]
        best, parent, members = attempt.best, attempt.working, attempt.members
        candidate, rules = revision.draft, limits.rules
        refused: list[Rejection] = []
        if not revision.afresh:
            candidate, refused = screened(parent, candidate, limits.rules)
        child = members.get(candidate.digest) or (yield Question(candidate, traced=rules.only_tested)).without(
            best.flaky
        )

        decision = Decision("rejected", best, parent, refused, parent=parent.draft.digest, child=child)
        if child.draft.digest in members:
            if child is not parent:
                repeat = Rejection("it is in the archive already", kind="no_gain")
                decision = replace(decision, rejections=[*refused, repeat])
        elif rules.only_tested and (untested := untested_in(parent, child, rules)):
            decision = replace(decision, rejections=[*refused, *untested], child=None)
        elif child.rank.incomplete:
            cause = child.gradient[0] if child.gradient else "excused"
            broken = Rejection(f"its checks did not run to the end: {cause}", kind="harmful")
            decision = replace(decision, rejections=[*refused, broken], child=None)
        else:
            members[child.draft.digest] = child
            decision = replace(decision, outcome="sideways")
            if child.rank < best.rank:
                decision = yield from _challenge_best(decision, child, history, limits.rules)

        children = attempt.children
        children[parent.draft.digest] += 1
        seed = (limits.seed, attempt.number, len(attempt.rounds))
        return replace(decision, working=draw([*members.values()], children, seed))


def _challenge_best(decision: Decision, child: Measurement, history: History, rules: Rules) -> Deciding[Decision]:
    """Make the child the best draft, if what the ratchet keeps of it is still better.

    It is judged against the start, so it may lose what an earlier best had gained, and nothing that the user had.
    """
    from burnish.core.judge.ratchet.decide import contest
    from burnish.core.judge.ratchet.probed import probed_ratchet

    best = decision.best
    if history.from_task:
        judged = yield from contest(best, best, child.draft)
    else:
        start = history.attempts[-1].start.without(best.flaky)
        judged = yield from probed_ratchet(history.attempts[-1], start, start, child.draft, rules)
    decision = replace(decision, rejections=[*decision.rejections, *judged.rejections], probes=judged.probes)
    if judged.best.rank < best.rank:
        return replace(decision, outcome=judged.outcome, best=judged.best, edits=judged.edits)
    return decision


def weight(merit: float, children: int) -> float:
    """How likely a member is to be drawn: more for its merit, and less for each child that it has had."""
    return 1 / (1 + math.exp(-10 * (merit - 0.5))) / (1 + children)


def merits(members: Sequence[Measurement]) -> list[float]:
    """Each member's standing between 0 and 1: the mean over its scores and its blockers. The start comes first."""
    scales = [_by_score(members, check) for check in members[0].scores]
    if not scales or any(member.blockers for member in members):
        scales.append(_by_blockers(members))
    return [fmean(each) for each in zip(*scales, strict=True)]


def _by_score(members: Sequence[Measurement], check: str) -> list[float]:
    goal = members[0].scores[check].goal
    values = [member.scores[check].value if check in member.scores else None for member in members]
    known = [value for value in values if value is not None] or [0.0]
    aim = (max if goal.maximize else min)(known) if goal.target is None else goal.target
    if goal.maximize:
        span = max(map(abs, (aim, *known))) or 1
        return [0 if value is None else min(1, max(0, 1 - (aim - value) / span)) for value in values]
    span = max(abs(aim), abs(known[0])) or 1
    return [0 if value is None else span / (span + max(0, value - aim)) for value in values]


def _by_blockers(members: Sequence[Measurement]) -> list[float]:
    """The share of tests that pass. Without tests, the fewer blockers beside the start's, the higher."""
    passing = [sum(len(cases.passed) + cases.unnamed for cases in member.cases.values()) for member in members]
    sound = passing if any(passing) else [len(members[0].blockers) or 1] * len(members)
    return [good / (good + len(member.blockers) or 1) for good, member in zip(sound, members, strict=True)]


def draw(members: Sequence[Measurement], children: Mapping[str, int], seed: object) -> Measurement:
    """Draw a parent by weight. The same seed gives the same one, so a resumed run goes on as it would have."""
    weights = [weight(m, children.get(each.draft.digest, 0)) for m, each in zip(merits(members), members, strict=True)]
    chance = int.from_bytes(hashlib.sha256(repr(seed).encode()).digest()[:6]) / 2**48
    return members[bisect_right(list(accumulate(weights))[:-1], chance * sum(weights))]
