"""Find the reasons why checks that show no harm could not have shown any. Each names its cause and its remedy."""

from collections.abc import Collection, Iterator

from burnish.core.findings.finding import Failure, Finding, Suite, headline
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.text.data.dependencies import changes_dependencies

LONGEST_QUOTE = 160


def blind_spots(base: Measurement, after: Measurement, with_steps: Collection[str] = ()) -> Iterator[str]:
    """Yield each cause. The checks `with_steps` may build or lint first, and end at the step that fails."""
    for check in after.reports:
        blockers = [[d.finding for d in each.blockers if d.finding.check == check] for each in (base, after)]
        said = f" ({_gist(blockers[1][0])})" if blockers[1] else ""
        if not base.complete[check] and not after.complete[check]:
            if not after.saw_as_much(base, check):
                yield _stops_early(after, check, said)
        elif all(any(not finding.rule and not finding.line for finding in each) for each in blockers):
            remedy = "Mend that first, or have it name what fails"
            yield f"{check} fails before the change too, and names no test or place{said}. {remedy}"
        elif all(blockers) and check in with_steps and check not in after.cases:
            remedy = "Mend that first, or give each step as a --check of its own"
            yield f"{check} fails before the change too{said}, so its tests or later steps may never run. {remedy}"
    yield from idle_suites(after)
    yield from _new_dependencies(base, after)


def _gist(finding: Finding) -> str:
    """One line of a finding. Of output that could not be read it is the last, where most programs give the cause."""
    line = headline(finding) if finding.rule or finding.line else finding.message.strip().rpartition("\n")[2]
    return line[:LONGEST_QUOTE].strip()


def _stops_early(measured: Measurement, check: str, said: str) -> str:
    cases = measured.cases.get(check)
    if cases is None:
        remedy = "Mend that first, or raise --check-timeout if it needs longer"
        return f"{check} does not run to the end, before the change either{said}. {remedy}"
    if not cases.ran:
        return f"{check} finds no test, before the change either. Tell it where they are"
    if not (cases.passed or cases.unnamed):
        return f"{check} passes no test, before the change either{said}. Mend that first"
    return f"{check} stops early, before the change too{said}. Mend that first, or have it go on past a failure"


def idle_suites(measured: Measurement) -> Iterator[str]:
    """Yield a cause for each test runner that passes by skipping its tests, where no other ran any."""
    suites = {check: report for check, report in measured.reports.items() if isinstance(report, Suite)}
    if not any(map(measured.reached, suites)):
        for check, report in suites.items():
            if report.complete and report.skips and not report.findings:
                yield f"{check} passes, but skipped every test. Give it what they need"


def rewriting_checks(measured: Measurement, changed: Collection[str]) -> Iterator[str]:
    """Yield a cause for each check that rewrote a `changed` file, or any file where none has changed.

    Beside a change, the other files that it writes are taken for its products.
    """
    for check, report in measured.reports.items():
        if paths := report.rewrote.intersection(changed) if changed else report.rewrote:
            remedy = "Use its flag that only reports, or give it to `refine` as a --fixer"
            yield f"{check} rewrites {min(paths)}, so it did not judge that file as it stands. {remedy}"


def _new_dependencies(base: Measurement, after: Measurement) -> Iterator[str]:
    old, new = base.draft, after.draft
    changed = [path for path in new.changed_from(old) if changes_dependencies(path, old.text(path), new.text(path))]
    standing = (now.finding for _, now in compare(base, after).standing)
    failing = [each.rule for each in standing if isinstance(each, Failure) and each.check in after.cases and each.rule]
    if changed and failing:
        yield (
            f"{changed[0]} changes the dependencies, and {failing[0]} fails on both sides, which share what is "
            "installed. Run it on the base with the old dependencies, to see whether it failed then"
        )
