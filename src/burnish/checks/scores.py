"""A number to raise or lower, from a command or a function."""

import math
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from burnish.checks.base import Check, CheckContext
from burnish.checks.commands import failure_context
from burnish.checks.commands.check import CommandCheck
from burnish.checks.output import excerpt
from burnish.core.errors import CheckError, UsageError
from burnish.core.findings.finding import Failure, Report, Scored
from burnish.core.findings.scores import Goal
from burnish.text.draft import Draft
from burnish.text.packaged import for_functions
from burnish.text.patterns import regex
from burnish.workspace.shell.user_functions import call

LONGEST_OUTPUT = 6000
Scorer = Callable[[str], float | Awaitable[float]]
_NUMBER = regex(
    r"(?<![\w.])[-+]?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?|[-+]?\b(?:nan|inf(?:inity)?)\b",
    re.I,
)


def read_score(output: str) -> float | str:
    """The one number on the last line, or why there is none."""
    line = output.strip().rpartition("\n")[2].strip()[:500]
    numbers = _NUMBER.findall(line)
    if len(numbers) != 1:
        return f"no score: its last line must hold one number, and is {line[:120]!r}"
    return float(numbers[0].replace(",", ""))


class ScoreCheck:
    name = "score"

    def __init__(self, source: CommandCheck | Scorer, *, maximize: bool, target: float | None) -> None:
        self.source = source
        self.goal = Goal(maximize, target, source.line if isinstance(source, CommandCheck) else "")

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        if not isinstance(self.source, CommandCheck):
            return Report(
                score=sum([await self._call(self.source, for_functions(file)) for file in draft.files.values()])
            )
        command = self.source
        done = await command.run(draft, context, {})
        if done.status is None:
            return command.timed_out(done, context)
        clues = failure_context.scripts(command.line, command.folder or context.copy.cwd, context.copy)
        self.goal = replace(self.goal, clues=clues)
        if done.status:
            command.refuse_misuse(done, draft, context)
            failed = f"no score: `{command.line}` ended with status {done.status}"
            return Report([Failure(failed, rule="score", hint=excerpt(done.output) or None, clues=clues)])
        score = read_score(done.stdout if done.stdout.strip() else done.output)
        if isinstance(score, str):
            return Report([Failure(score, rule="score", hint=excerpt(done.output) or None, clues=clues)])
        says_more = "\n" in done.output.strip()
        return Scored(score=score, output=excerpt(done.output, LONGEST_OUTPUT) if says_more else "")

    async def _call(self, function: Scorer, text: str) -> float:
        try:
            score = await call(function, text)
        except Exception as error:
            raise CheckError(f"the score function raised {type(error).__name__}: {error}") from error
        if isinstance(score, bool) or not isinstance(score, int | float):
            raise UsageError(f"the score function returned {score!r:.60}; it must return a number")
        return score


def usable(report: Report) -> Report:
    """Replace a score of NaN or infinity with a failure, since it would win or lose every comparison."""
    if report.score is None or math.isfinite(report.score):
        return report
    failure = Failure(f"no score: {report.score} is not a finite number", rule="score")
    return replace(report, findings=[*report.findings, failure], score=None)


def command_of(check: Check) -> CommandCheck | None:
    source = check.source if isinstance(check, ScoreCheck) else check
    return source if isinstance(source, CommandCheck) else None
