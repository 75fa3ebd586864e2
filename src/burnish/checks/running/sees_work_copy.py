"""Find out whether the tests read the work copy at all. A daemon such as Docker's sees the user's own folder."""

import os
from dataclasses import replace

from burnish.checks.commands.check import CommandCheck
from burnish.checks.running.scheduler import Scheduler
from burnish.core.findings.gradient import Measurement
from burnish.core.measuring import changed_tests
from burnish.text.code.declared_tests import declared_tests
from burnish.text.code.grammar import language_of
from burnish.text.draft import Draft, File
from burnish.text.file_types import is_prose, is_test
from burnish.workspace.command_files import judges_named

BROKEN = '}) ] "Burnish broke this copy on purpose, to see whether the tests notice\n'


def in_doubt(scheduler: Scheduler, start: Measurement, best: Measurement) -> list[str]:
    """The test runners that have not yet shown, by their coverage or their results, that they read the changed code."""
    suites = [name for name in best.cases if best.reached(name) and isinstance(scheduler.checks[name], CommandCheck)]
    doubted = [name for name in suites if not _ran_changed_code(best, name) and not _differ(start, best, name)]
    return doubted if doubted and _changed(start.draft, best.draft) else []


async def blind_to_the_copy(scheduler: Scheduler, start: Measurement, best: Measurement) -> list[str]:
    """Give a cause, with its remedy, for each test runner that notices nothing when the copy is broken on purpose.

    The tests are broken along with the changed files, since a file that they never load is only untested.
    """
    draft, causes = best.draft, []
    for name in in_doubt(scheduler, start, best):
        check = scheduler.checks[name]
        assert isinstance(check, CommandCheck)
        lane = [*(each for each in scheduler.preparers(name) if each not in best.cases), name]
        with scheduler.aside(*lane) as context:
            copy = context.copy
            scripts = {os.path.relpath(path, copy.cwd) for path in judges_named(check.line, check.folder or copy.cwd)}
            scripts = {path for path in scripts if not declared_tests(path, File(copy.read(path) or ""))}
            code = {path for path in (*draft.files, *copy.outside_the_draft) if language_of(path, "")}
            # The command's own script may only hand the tests to a daemon, so it is broken as a last resort.
            tests = set(filter(is_test, code - scripts)) or code
            paths = tests | code.intersection(_changed(start.draft, draft)) - scripts
            copy.overwrite(paths - draft.files.keys(), BROKEN)
            broken = draft.with_texts(dict.fromkeys(paths & draft.files.keys(), BROKEN))
            scheduler.runs += len(lane)
            reports = {
                each: await scheduler.checks[each].measure(broken, replace(context, first=False)) for each in lane
            }
        # Where a build fails, the tests run what it left the last time.
        is_unbuilt = any(reports[each].findings and not best.reports[each].findings for each in lane[:-1])
        if paths and not is_unbuilt and not _differ(best, Measurement(broken, reports), name):
            causes.append(
                f"{name} did not notice when the code and its tests were broken on purpose in the work copy, so it "
                "reads your own folder, as a Docker or Gradle daemon does. Have it run the tests itself"
            )
    return causes


def _changed(old: Draft, new: Draft) -> list[str]:
    return [path for path in new.changed_from(old) if not is_prose(path, new.text(path) or old.text(path))]


def _ran_changed_code(measured: Measurement, check: str) -> bool:
    coverage = measured.reports[check].coverage
    return coverage is not None and any(each.ran for statements in coverage.files.values() for each in statements)


def _differ(one: Measurement, other: Measurement, check: str) -> bool:
    if changed_tests(one.of([check]), other.of([check])) - one.flaky - other.flaky:
        return True
    return one.complete[check] != other.complete[check] or one.reached(check) != other.reached(check)
