"""Search by steps: a draft is a chain of lines, and only the last is ever open to change.

A round adds a step to a sound chain, or replaces the step that failed. A place in the chain gets a few tries. When
they are spent it is a dead end, and the step before it fails in turn.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from burnish.core.decision import Decision, Rejection
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt, History, Revision
from burnish.core.measuring import Measuring, Question
from burnish.core.search.base import Search
from burnish.core.stopping import Ending, Limits
from burnish.text.draft import Draft

UNFINISHED = Failure("the steps have not reached an answer", check="steps", rule="unfinished")
DEAD_END = Failure("no sound step could follow this one; take another way", check="steps", rule="dead end")
_ANSWER = re.compile(
    r"(?:\banswer[\s*_]*[:=]|\bthe final answer is|\bthe answer is(?=\W*\d)|^\W*\\boxed)(.*\w.*)", re.I
)
_FIGURE = re.compile(r"\d(?:,?\d)*(?:\.\d+)?")


class Steps(Search):
    """Answers a task one checked step at a time, and goes back from dead ends."""

    takes_fixer = False
    takes_draft = False
    stepwise = True
    default_rubric = "reasoning"
    progress_markers = (UNFINISHED,)

    def decide(self, history: History, limits: Limits, revision: Revision) -> Measuring[Decision]:
        return _gate(history.attempts[-1], revision.draft, limits.patience)

    def ending(self, attempt: Attempt, limits: Limits, *, from_task: bool) -> Ending | None:
        if is_answered(attempt.working.draft) and not step_blockers(attempt.working.gradient):
            return Ending("plateau", "the steps reached an answer, and nothing that remains can be revised")
        if _exhausted(attempt, limits.patience):
            return Ending("plateau", "every first step failed, or led to a dead end")
        return None


def steps_of(draft: Draft) -> list[str]:
    return [line for file in draft.files.values() for line in file.text.split("\n") if line.strip()]


def chained(like: Draft, steps: Sequence[str]) -> Draft:
    """A draft of these steps, with the file name of `like`."""
    return like.with_texts(dict.fromkeys(like.files, "".join(f"{step}\n" for step in steps)))


def is_answered(draft: Draft) -> bool:
    return any(map(_ANSWER.search, steps_of(draft)[-1:]))


def unfounded(draft: Draft) -> str | None:
    """The figure in the answer, where the steps calculated and none of them came to it."""

    def figures(text: str) -> list[Decimal]:
        return [Decimal(figure.replace(",", "")) for figure in _FIGURE.findall(text)]

    if not is_answered(draft):
        return None
    before, *answer = _ANSWER.split("\n".join(steps_of(draft)))
    given = figures("".join(answer))
    if "=" in before and len(given) == 1 and given[0] not in figures(before):
        return str(given[0])
    return None


def step_blockers(gradient: Sequence[Defect]) -> list[Defect]:
    """The blockers that keep the last step from being built on. Being unfinished is not one."""
    return [defect for defect in gradient if defect.blocks and defect.revisable and defect.finding != UNFINISHED]


def fixed_steps(draft: Draft, gradient: Sequence[Defect]) -> list[str]:
    """The steps that the next round builds on: all of them, less a last one that failed."""
    return steps_of(draft)[:-1] if step_blockers(gradient) else steps_of(draft)


def _tries(attempt: Attempt, fixed: Draft) -> int:
    """How many steps were tried after these. The first draft was a try at the first step."""
    return attempt.children[fixed.digest] + (not steps_of(fixed))


def _exhausted(attempt: Attempt, patience: int) -> bool:
    """Whether the first step has had all its tries, so that there is no step to go back to."""
    draft, gradient = attempt.working.draft, attempt.working.gradient
    return not fixed_steps(draft, gradient) and _tries(attempt, chained(draft, ())) > patience


def _gate(attempt: Attempt, candidate: Draft, patience: int) -> Measuring[Decision]:
    """Keep the candidate if its last step is sound. If not, go back past each step whose tries are spent."""
    best, working, members = attempt.best, attempt.working, attempt.members
    fixed = chained(working.draft, fixed_steps(working.draft, working.gradient))
    decision = Decision("rejected", best, working, parent=fixed.digest)
    if candidate == working.draft or candidate.digest in members:
        if candidate != working.draft or step_blockers(working.gradient):
            decision = replace(decision, rejections=[Rejection("that step was tried before", kind="no_gain")])
    else:
        trial = yield Question(candidate)
        if not (faults := step_blockers(trial.gradient)):
            return Decision("kept", trial, trial, parent=fixed.digest, child=trial)
        failed = Rejection(f"the step failed: {faults[0]}", text=steps_of(candidate)[-1], kind="failed_step")
        decision = replace(decision, working=trial, child=trial, rejections=[failed])
    tries = _tries(attempt, fixed) + 1
    while tries > patience and fixed.digest in members:
        dead = members[fixed.digest]
        back = Rejection("a dead end, so back one step", text=steps_of(fixed)[-1], kind="no_gain")
        decision = replace(decision, working=_with_dead_end(dead), rejections=[*decision.rejections, back])
        fixed = chained(fixed, steps_of(fixed)[:-1])
        tries = _tries(attempt, fixed)
    return decision


def _with_dead_end(chain: Measurement) -> Measurement:
    return replace(chain, defects=(Defect(DEAD_END), *chain.defects))
