"""What `vet` gives back, and its summary."""

from dataclasses import dataclass, field

from burnish.core.budget import Usage
from burnish.core.findings.finding import Finding
from burnish.core.judge.vet.verdicts import Verdicts, VettedEdit
from burnish.run.summary import VetSummary, summarised


@dataclass(frozen=True, kw_only=True)
class Vetting:
    passed: bool
    """No edit is harmful, and none weakens the checks unless that is allowed."""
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
    flaky: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """The files that were written, to drop harmful edits."""
    check_runs: int = 0
    """How many times a check was started."""
    seconds: float = 0.0
    run: str | None = None
    """The vetting's name in the store, or None if it was not stored."""
    _verdicts: Verdicts | None = field(default=None, repr=False)


def vet_summary(vetting: Vetting) -> VetSummary:
    return VetSummary(
        run=vetting.run,
        passed=vetting.passed,
        stop="vetted",
        reason=vetting.reason,
        verified=vetting.check_runs > 0,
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
        usage=Usage(seconds=vetting.seconds),
    )
