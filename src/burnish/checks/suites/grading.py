"""Ways to grade the reply to one case. A comparison gives None for a pass, or else a reason, which may be empty."""

import asyncio
import json
import re
import tempfile
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import SupportsFloat

from burnish.checks.base import CheckContext
from burnish.checks.output import excerpt
from burnish.checks.suites.cases import Case
from burnish.core.errors import CheckError, UsageError
from burnish.text.draft import Draft
from burnish.workspace.shell.user_functions import call, required_parameters

LONGEST_REASON = 600
_FENCED = re.compile(r"\s*```\w*\s*\n(.*)```\s*", re.S)
_NOT_JSON = object()


Grade = tuple[float, str]
"""A reply's score, which is a bool where it only passes or fails, and a reason, which may be empty."""
Judge = Callable[..., float | Grade | Awaitable[float | Grade]]
Grader = Callable[[str, Case, Draft], Awaitable[Grade]]
"""Grades a reply, given its case and the prompt's draft."""


def exact(reply: str, expected: str) -> str | None:
    if reply.strip().casefold() == expected.strip().casefold():
        return None
    return "it must be that and nothing more" if contains(reply, expected) is None else ""


def contains(reply: str, expected: str) -> str | None:
    return (
        None if " ".join(expected.casefold().split()) in " ".join(reply.casefold().split()) else "it must contain that"
    )


def same_json(reply: str, expected: str) -> str | None:
    """Compare as JSON, ignoring key order, spacing and a code fence. Return None if equal, or else a reason.

    An expected value that is not JSON, such as a bare word, is taken as a string.
    """
    given, wanted = _parsed(reply), _parsed(expected)
    if given is _NOT_JSON:
        return "it is not JSON"
    return _difference(given, expected.strip() if wanted is _NOT_JSON else wanted, "")


def exact_or_json(reply: str, expected: str) -> str | None:
    reason = exact(reply, expected)
    return same_json(reply, expected) if reason is not None and isinstance(_parsed(expected), dict | list) else reason


COMPARISONS = {"exact": exact, "json": same_json, "contains": contains}


def is_command(grade: str | None) -> bool:
    return grade is not None and grade.strip().lower() not in COMPARISONS


def grader_for(grade: str | None, judge: Judge | None, folder: Path | None, context: CheckContext) -> Grader:
    """Make a grader from `judge`, else from `grade`: a comparison's name, or a command to run in `folder` if given."""
    one_at_a_time = asyncio.Lock()

    async def grader(reply: str, case: Case, draft: Draft) -> Grade:
        if judge:
            return await _by_function(judge, reply, case)
        if grade and is_command(grade):
            async with one_at_a_time:
                reason = await _by_command(grade, folder, case.columns | {"reply": reply}, draft, context)
        else:
            reason = (COMPARISONS[grade.strip().lower()] if grade else exact_or_json)(reply, case.expected)
        return reason is None, reason or ""

    return grader


async def _by_function(judge: Judge, reply: str, case: Case) -> Grade:
    whole = [case.columns] if len(required_parameters(judge)) > 2 else []
    try:
        verdict = await call(judge, reply, case.expected, *whole)
    except Exception as error:
        raise CheckError(f"on case {case.id} the judge raised {type(error).__name__}: {error}") from error
    match verdict if isinstance(verdict, tuple | list) else (verdict, None):
        case (SupportsFloat() as score, (str() | None) as reason) if 0 <= float(score) <= 1:
            return score if isinstance(score, bool) else float(score), (reason or "")[:LONGEST_REASON]
    raise UsageError(
        f"the judge returned {verdict!r:.60}; it must return True or False, or a score from 0 to 1, "
        "alone or with a reason"
    )


async def _by_command(
    line: str, folder: Path | None, case: Mapping[str, object], draft: Draft, context: CheckContext
) -> str | None:
    """Grade a reply with a command. The case and reply go to its stdin, so their text is never in a command line."""
    with tempfile.TemporaryFile() as given:
        given.write(json.dumps(case, default=str).encode() + b"\n")
        given.seek(0)
        done = await context.shell.run(line, draft, folder, context.timeout, stdin=given)
    said = excerpt(done.output, LONGEST_REASON)
    if done.status in (126, 127):
        raise UsageError(f"--grade takes exact, json, contains or a command, and `{line}` cannot be run: {said}")
    if done.status not in (0, 1):
        ending = "ran out of time" if done.status is None else f"ended with status {done.status}"
        raise CheckError(f"on case {case['id']} the grader `{line}` {ending}; 0 passes a reply, and 1 fails it. {said}")
    return said if done.status else None


def _parsed(text: str) -> object:
    fenced = _FENCED.fullmatch(text)
    try:
        return json.loads(fenced[1] if fenced else text)
    except (ValueError, RecursionError):
        return _NOT_JSON


def _difference(given: object, wanted: object, where: str) -> str | None:
    """Name the first place at which two JSON values differ. 1 equals 1.0, and does not equal true."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        if odd := sorted(given.keys() ^ wanted.keys()):
            return f"{where}/{odd[0]} is {'missing' if odd[0] in wanted else 'not expected'}"
        pairs = [(key, given[key], wanted[key]) for key in wanted]
    elif isinstance(given, list) and isinstance(wanted, list) and len(given) == len(wanted):
        pairs = list(zip(range(len(given)), given, wanted, strict=True))
    elif given == wanted and isinstance(given, bool) == isinstance(wanted, bool):
        return None
    else:
        return f"{where} differs" if where else ""
    differences = (_difference(one, other, f"{where}/{key}") for key, one, other in pairs)
    return next(filter(None, differences), None)
