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

from burnish.core.decision import Decision, Rejection, Rules
from burnish.core.gradient import Measurement
from burnish.core.history import Attempt
from burnish.core.measuring import Measuring, Question
from burnish.core.ratchet.decide import contest, ratchet, screened
from burnish.text.draft import Draft


def weight(merit: float, children: int) -> float:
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
    """With tests, the share that passes."""
    passing = [sum(len(cases.passed) + cases.unnamed for cases in member.cases.values()) for member in members]
    sound = passing if any(passing) else [len(members[0].blockers) or 1] * len(members)
    return [good / (good + len(member.blockers) or 1) for good, member in zip(sound, members, strict=True)]


def draw(members: Sequence[Measurement], children: Mapping[str, int], seed: object) -> Measurement:
    """The same seed gives the same parent, so a resumed run goes on as it would have."""
    weights = [weight(m, children.get(each.draft.digest, 0)) for m, each in zip(merits(members), members, strict=True)]
    chance = int.from_bytes(hashlib.sha256(repr(seed).encode()).digest()[:6]) / 2**48
    return members[bisect_right(list(accumulate(weights))[:-1], chance * sum(weights))]


def breed(
    attempt: Attempt, candidate: Draft, rules: Rules, seed: int, *, from_task: bool, afresh: bool
) -> Measuring[Decision]:
    """The decision's working draft is the parent of the next round."""
    best, parent, members = attempt.best, attempt.working, attempt.members
    candidate, refused = (candidate, []) if afresh else screened(parent, candidate, rules)
    child = members.get(candidate.digest) or (yield Question(candidate)).without(best.flaky)
    decision = Decision("sideways", best, parent, refused, parent=parent.draft.digest, child=child)
    if child.draft.digest in members:
        repeat = [Rejection("it is in the archive already", kind="no_gain")] if child is not parent else []
        decision = replace(decision, outcome="rejected", rejections=[*refused, *repeat])
    elif child.rank.incomplete:
        broken = Rejection(
            f"its checks did not run to the end: {child.gradient[0] if child.gradient else 'excused'}", kind="harmful"
        )
        decision = replace(decision, outcome="rejected", rejections=[*refused, broken], child=None)
    else:
        members[child.draft.digest] = child
        if child.rank < best.rank:
            # Against the start: it may lose what an earlier best had gained, and nothing that the user had.
            start = attempt.start.without(best.flaky)
            won = (
                yield from contest(best, best, child.draft) if from_task else ratchet(start, start, child.draft, rules)
            )
            better = won.best.rank < best.rank
            decision = replace(decision, rejections=[*refused, *won.rejections])
            decision = replace(decision, outcome=won.outcome, best=won.best, edits=won.edits) if better else decision
    children = attempt.children
    children[parent.draft.digest] += 1
    return replace(decision, working=draw([*members.values()], children, (seed, attempt.number, len(attempt.rounds))))
