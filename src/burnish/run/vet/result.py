"""What `vet` gives back, and its summary."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Literal

from burnish.core.budget import Usage
from burnish.core.findings.finding import Failure, Finding
from burnish.core.findings.identity import compare
from burnish.core.judge.reach import Lines, coverage_note
from burnish.core.judge.vet.verdicts import Verdicts, VettedEdit
from burnish.core.judge.wording import listed
from burnish.run.options.config import RunConfig
from burnish.run.options.resolve import rules_of
from burnish.run.summary import VetSummary, summarised
from burnish.text.code.grammar import language_of


@dataclass(frozen=True, kw_only=True)
class Vetting:
    passed: bool
    """No edit is harmful, and none weakens the checks unless that is allowed. The checks could have seen harm."""
    stop: Literal["vetted", "unverified", "interrupted"] = "vetted"
    reason: str
    """The outcome, in words."""
    base: str
    """The commit that the working tree was compared with."""
    edits: list[VettedEdit] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """What the diff breaks or brings. Old failures are not among them."""
    fixed: list[Finding] = field(default_factory=list)
    old_findings: int = 0
    """How many failures and findings stand both before and after the diff."""
    never_ran: Lines = field(default_factory=dict)
    """By path, the lines of the changed statements that no check ran."""
    unverified: list[str] = field(default_factory=list)
    """Each reason why the checks could not have seen harm, with its remedy."""
    flaky: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """The files that were written, to drop harmful edits."""
    check_runs: int = 0
    """How many times a check was started."""
    usage: Usage = field(default_factory=Usage)
    """The time that it took, and what its probes cost."""
    run: str | None = None
    """The vetting's name in the store, or None if it was not stored."""
    _verdicts: Verdicts | None = field(default=None, repr=False)

    @property
    def seconds(self) -> float:
        return self.usage.seconds


def vetting_of(
    verdicts: Verdicts, unverified: list[str], notes: list[str], config: RunConfig, *, base: str, interrupted: bool
) -> Vetting:
    """Decide the outcome. Harm that was seen outranks the reasons why more may have gone unseen."""
    counts = Counter(edit.verdict for edit in verdicts.edits)
    weakens = counts["weakens"] and "weakening" not in rules_of(config).allow
    untested = sum(map(len, verdicts.never_ran.values())) if config.strict else 0
    is_blocked = bool(counts["harmful"] or weakens or verdicts.untraced or untested)
    change = compare(verdicts.base.of(verdicts.whole.reports), verdicts.whole)
    vetting = Vetting(
        passed=not (is_blocked or unverified or interrupted),
        reason=_outcome(verdicts, untested, allowed=not weakens),
        base=base,
        edits=[replace(edit, kept=True) for edit in verdicts.edits],
        findings=[harm.defect.finding if harm.defect else Failure(harm.description) for harm in verdicts.harms],
        fixed=[defect.finding for defect in change.fixed],
        old_findings=len(change.standing),
        never_ran=verdicts.never_ran,
        unverified=unverified,
        flaky=sorted(name for _, name in verdicts.base.flaky),
        _verdicts=verdicts,
    )
    if interrupted:
        reason = f"so far, {vetting.reason}" if is_blocked else "no harm had been found so far"
        vetting = replace(vetting, stop="interrupted", reason=reason)
    elif unverified and not is_blocked:
        vetting = replace(vetting, stop="unverified", reason=unverified[0])
    elif any(not edit.judged and language_of(edit.path, "") for edit in verdicts.edits):
        notes = [*notes, "There was no time to judge every edit. With --max-seconds, it takes as long as you allow."]
    if verdicts.rewritten:
        notes = [f"The diff rewrites an assertion of {listed(verdicts.rewritten)}. Read whether it is looser.", *notes]
    others = [f"Unverified: {cause}." for cause in unverified if cause != vetting.reason]
    return replace(vetting, notes=[*others, *notes, *coverage_note(verdicts.whole)])


def _outcome(verdicts: Verdicts, untested: int, *, allowed: bool) -> str:
    counts, parts = Counter(edit.verdict for edit in verdicts.edits), []
    if harmful := counts["harmful"]:
        parts.append(f"{harmful:,} harmful edit{'s' * (harmful > 1)}")
    if verdicts.untraced:
        parts.append("harm that was not traced to one edit")
    if weakening := counts["weakens"]:
        edits = "1 edit that weakens" if weakening == 1 else f"{weakening:,} edits that weaken"
        parts.append(f"{edits} the checks{', which is allowed' if allowed else ''}")
    if untested:
        parts.append(f"{untested:,} line{'s' * (untested > 1)} that never ran, which --strict refuses")
    if parts:
        return f"the diff has {' and '.join(parts)}"
    if not verdicts.edits:
        return "nothing has changed"
    changing = f", and {counts['changes']:,} {'changes' if counts['changes'] == 1 else 'change'} behaviour"
    return f"no edit does harm that the checks can see{changing if counts['changes'] else ''}"


def vet_summary(vetting: Vetting) -> VetSummary:
    return VetSummary(
        run=vetting.run,
        passed=vetting.passed,
        stop=vetting.stop,
        reason=vetting.reason,
        verified=vetting.check_runs > 0 and not vetting.unverified and vetting.stop == "vetted",
        never_ran=vetting.never_ran,
        base=vetting.base,
        edits=vetting.edits,
        findings=summarised(vetting.findings),
        fixed=summarised(vetting.fixed),
        old_findings=vetting.old_findings,
        flaky=vetting.flaky,
        notes=vetting.notes,
        changed=vetting.changed,
        written=bool(vetting.changed),
        check_runs=vetting.check_runs,
        usage=vetting.usage,
    )
