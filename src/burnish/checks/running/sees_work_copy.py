"""Find out whether the tests read the work copy at all. A daemon such as Docker's sees the user's own folder."""

from collections.abc import Sequence

from burnish.checks.commands.check import CommandCheck
from burnish.checks.running.runner import CheckRunner
from burnish.core.findings.gradient import Measurement
from burnish.core.measuring import Question, changed_tests, narrowed
from burnish.text.file_types import is_prose, is_test

BROKEN = '}) ] "Burnish broke this copy on purpose, to see whether the tests notice\n'


async def unread_by_the_tests(check_runner: CheckRunner, start: Measurement, best: Measurement) -> list[str]:
    """Return the changed code files if no test's result depends on them, even when all are broken on purpose."""
    suites = [name for name in best.cases if isinstance(check_runner.checks[name], CommandCheck)]
    changed = [path for path in best.draft.changed_from(start.draft) if path in best.draft.files]
    changed = [path for path in changed if not is_prose(path, best.draft.text(path)) and not is_test(path)]
    if not suites or not changed or _differ(start.of(suites), best.of(suites)):
        return []
    broken = best.draft.with_texts(dict.fromkeys(changed, BROKEN))
    trial = await check_runner.measure(Question(broken, best, narrowed((), best.reports.keys() - suites)))
    return [] if _differ(best.of(suites), trial.of(suites)) else changed


def _differ(one: Measurement, other: Measurement) -> bool:
    if changed_tests(one, other) - one.flaky - other.flaky:
        return True
    return one.complete != other.complete or any(one.reached(check) != other.reached(check) for check in one.reports)


def unread_in_words(paths: Sequence[str]) -> str:
    names = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if paths[3:] else "")
    return (
        f"The change is not verified by the tests: they did not notice when {names} was broken on purpose in the "
        "work copy. Either they never load it, or they read your own folder, as a Docker or Gradle daemon does."
    )
