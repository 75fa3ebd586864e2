"""Find out whether a check fails only because it is confined. Mistaken for an old failure, that would hide new harm.

What failed is run again with the network and the withheld variables. That is only ever done to the user's own code,
and in a new work copy, where no candidate has left anything.
"""

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from burnish.checks.base import Check, CheckContext
from burnish.checks.running.scheduler import Scheduler
from burnish.checks.scores import command_of
from burnish.core.errors import SetupError
from burnish.core.events import Emit, Progress
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Report, Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.measuring import Question, narrowed
from burnish.store.memory import recall, remember
from burnish.text.draft import Draft
from burnish.text.patterns import regex
from burnish.tracing import Tracer
from burnish.workspace.confinement.policy import Policy
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.shell.running import Shell

FLAGS_IN_WORDS = "--allow network, --env NAME or --no-sandbox"
Passes = Callable[[Policy], Awaitable[bool]]
_NO_WRITING = regex(r"(?i)read-only file system|permission denied|\bE(?:ROFS|ACCES)\b")
_REFUSED = regex(
    r"(?i)read-only file system|permission denied|operation not permitted|network is unreachable|connection refused"
    r"|name resolution|\bE(?:ROFS|ACCES|PERM|NETUNREACH|CONNREFUSED|AI_AGAIN)\b"
)


@dataclass(frozen=True)
class OwnCode:
    """A version of the project that no model or agent wrote."""

    draft: Draft
    new_copy: Callable[[], WorkCopy]
    version: str | None
    """An id for this version, such as its commit, under which the result of a rerun is remembered."""


async def refuse_if_confinement_fails(
    measured: Measurement,
    checks: Mapping[str, Check],
    context: CheckContext,
    own: Callable[[], OwnCode | None],
    emit: Emit,
) -> list[str]:
    """Raise `SetupError`, naming the flags, where something that failed in `measured` needs the network or a key.

    Return a note for each check that fails with those too, but in another way.
    """
    policy = context.shell.confinement.policy
    suspects = [] if policy.is_sandbox else list(_suspects(measured, checks, context))
    code = own() if suspects else None
    if code is None:
        return []
    commands = {name: check for name, check in checks.items() if command_of(check)}
    withheld, notes = policy.withheld(os.environ), []
    for name in suspects:
        command, report = command_of(checks[name]), measured.reports[name]
        assert command
        failing = sorted(map(str, _failures(report)))
        question = str(context.copy.root), code.version, command.line, policy.network, withheld, failing
        flags = recall("needs", question) if code.version else None
        if flags is None:
            emit(Progress(f"Seeing whether {name} fails only because it is confined"))
            rerun = _Rerun(name, measured, commands, context, code)
            flags = await flags_needed(rerun.passes, policy, withheld)
            if not flags and rerun.failed_otherwise:
                notes.append(f"{name} fails in another way when it is not confined, and may need {FLAGS_IN_WORDS}.")
            # A service that is down now may be up the next time.
            if code.version and (flags or not (rerun.failed_otherwise or _was_refused(report))):
                remember("needs", question, flags)
        if flags:
            raise SetupError(
                f"`{command.line}` fails only because checks run without the network and your secrets, so harm could "
                f"not be told from that. Give {flags}, as flags or in the settings; what a model or an agent wrote "
                "then gets that too"
            )
    return notes


def _suspects(measured: Measurement, checks: Mapping[str, Check], context: CheckContext) -> Iterator[str]:
    for name in dict.fromkeys(defect.finding.check or "" for defect in measured.blockers):
        command = command_of(checks[name])
        if command is None or command.is_known_linter:
            continue
        if context.shell.policy_for(command.line, measured.draft, command.folder).is_restricted:
            yield name


async def flags_needed(passes: Passes, policy: Policy, withheld: Sequence[str]) -> str:
    """Return the fewest flags that make a check pass that fails under `policy`, or "" if confinement is not why."""
    # A test that is flaky, or fails only after another, passes confined too.
    lifted = policy.lifted()
    if not await passes(lifted) or await passes(policy) or await passes(policy) or not await passes(lifted):
        return ""

    def given(network: bool, names: Sequence[str]) -> Policy:
        return replace(policy, network=network, variables=policy.variables.union(names))

    network = policy.network or not withheld or not await passes(given(False, withheld))
    needed = list(withheld)
    if needed and network and not policy.network and await passes(given(True, ())):
        needed = []
    size = len(needed) // 2
    while size:
        for part in [needed[start : start + size] for start in range(0, len(needed), size)]:
            rest = [name for name in needed if name not in part]
            if rest and await passes(given(network, rest)):
                needed = rest
        size //= 2
    flags = ["--allow network"] if network and not policy.network else []
    return " ".join([*flags, *(f"--env {name}" for name in needed)])


@dataclass
class _Rerun:
    """Runs what failed of one check again, on the user's own code."""

    name: str
    measured: Measurement
    commands: Mapping[str, Check]
    context: CheckContext
    code: OwnCode
    failed_otherwise: bool = False
    """Whether the check also failed with the network and the variables, but with different findings."""

    async def passes(self, policy: Policy) -> bool:
        """Whether, under this policy, some of the check's failures are gone."""
        name, measured, before = self.name, self.measured, self.measured.reports[self.name]
        only = narrowed((), self.commands.keys() - {name})
        if name in measured.cases and before.complete and all(rule for rule, _ in _failures(before)):
            only[name] = measured.cases[name].failed
        copy = self.code.new_copy()
        shell = Shell(copy, replace(self.context.shell.confinement, policy=policy, beside_code=True))
        fresh = replace(self.context, copy=copy, shell=shell)
        scheduler = Scheduler(self.commands, fresh, lambda: fresh, 1, lambda event: None, Tracer())
        scheduler.first = False
        try:
            report = (await scheduler.run(Question(self.code.draft, measured, only)))[name]
        finally:
            await scheduler.stop()
            copy.close()
        passes = report.complete and bool(_failures(before) - _failures(report))
        if not passes and not policy.is_restricted:
            self.failed_otherwise = _gists(report) != _gists(before)
        return passes


def _gists(report: Report) -> set[str]:
    return {Defect(finding).gist for finding in report.findings}


def _was_refused(report: Report) -> bool:
    return any(_REFUSED.search(f"{each.message} {each.hint}") for each in report.findings if isinstance(each, Failure))


def _failures(report: Report) -> Counter[tuple[str | None, Hashable]]:
    blockers = (finding for finding in report.findings if finding.severity == "blocker")
    return Counter((each.rule, None if isinstance(each, Failure) else each.path) for each in blockers)


def refused_writes(
    base: Measurement, after: Measurement, checks: Mapping[str, Check], context: CheckContext
) -> Iterator[str]:
    """Yield a cause, with its remedy, for each confined check with a test that may not write, on either side."""
    standing = [now.finding for _, now in compare(base, after).standing if isinstance(now.finding, Failure)]
    refused = {each.check or "": each.rule for each in standing if each.rule and _NO_WRITING.search(each.message)}
    for name, test in refused.items():
        command = command_of(checks[name])
        if command and context.shell.policy_for(command.line, after.draft, command.folder).writes == "work copy":
            yield (
                f"{test} is refused a write on both sides, so it can show no harm. Have it write in the project or "
                "the temporary folder, or give --no-sandbox"
            )


def confinement_notes(measured: Measurement, checks: Mapping[str, Check], context: CheckContext) -> Iterator[str]:
    """Tell of what a confined check skipped or could not finish, since confinement may be the cause."""
    for name, report in measured.reports.items():
        command = command_of(checks[name]) if name in checks else None
        policy = command and context.shell.policy_for(command.line, measured.draft, command.folder)
        if not policy or policy.writes != "work copy":
            continue
        failures = [finding for finding in report.findings if isinstance(finding, Failure)]
        if _was_refused(report):
            yield f"{name} was refused something, perhaps since it runs confined. {FLAGS_IN_WORDS} lifts that."
        elif policy.is_restricted and (not report.complete or any(not each.rule for each in failures)):
            yield f"{name} fails without naming a test, perhaps since it runs confined. {FLAGS_IN_WORDS} lifts that."
        elif policy.is_restricted and isinstance(report, Suite) and report.skips:
            yield (
                f"{name} skipped some tests. If it does not when you run it, they need the network or a secret: "
                "give --allow network or --env NAME."
            )
