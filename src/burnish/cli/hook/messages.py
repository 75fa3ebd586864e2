"""What the hook says of a vetting: to the agent, what it must mend, and to the user, what a pass leaves in doubt."""

from burnish.core.findings.finding import headline
from burnish.report.never_ran import by_file
from burnish.report.vet_views import new_results, place
from burnish.run.options.config import RunConfig
from burnish.run.vet.result import Vetting

MOST_HARMFUL, MOST_CHANGES = 10, 3


def harm_in(vetting: Vetting, config: RunConfig) -> list[str]:
    """A line for each edit that should block."""
    blocking = ("harmful",) if "weakening" in config.allow else ("harmful", "weakens")
    lines = [f"{place(edit)}: {edit.reason}" for edit in vetting.edits if edit.verdict in blocking]
    if not lines and vetting._verdicts and vetting._verdicts.untraced:
        lines = [headline(finding) for finding in vetting.findings]
    return _at_most(MOST_HARMFUL, lines)


def doubts_in(vetting: Vetting) -> list[str]:
    """A few lines on what is unverified, what changed and what never ran."""
    changing = [edit for edit in vetting.edits if edit.differences]
    changes = [f"{place(edit)} changes behaviour: {', '.join(new_results(edit, 1))}" for edit in changing]
    return [
        *(f"Unverified: {cause}." for cause in vetting.unverified),
        *_at_most(MOST_CHANGES, changes),
        *(f"Never ran: {line}" for line in by_file(vetting.never_ran)),
    ]


def _at_most(most: int, lines: list[str]) -> list[str]:
    return [*lines[:most], f"and {len(lines) - most:,} more"] if lines[most:] else lines
