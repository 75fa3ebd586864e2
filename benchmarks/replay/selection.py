"""Choose the commits to replay, by a fixed rule that never runs Burnish.

The history is walked newest first, without merges. A commit is considered if its subject matches `SUBJECTS`, it
changes a source file, and its changes to editable files are text, in at most 10 files and 200 lines.
A fix that was applied to two branches, and so repeats the subject of a case, is taken once.
"Before" is the commit with its editable files put back as its parent had them, so tests and settings are the new ones.

- A bug fix also changes a test. The suite fails before, and passes after.
- A lint or typing fix is one after which a linter has fewer findings in the changed source files, and no new one.
  The first such linter is its check. The suite is a second check if it passes both before and after.
- Tests that fail both before and after are deselected, where the command has `{deselect}`.
- The harmful edit is the first of up to 12 seeded mutations that fails a test which passes both before and after.
  Two thirds of the tries go to the files that the fix changes.
"""

import random
import re
import shlex
from collections import Counter
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

from cases import Case
from checkout import changed_lines, checkout, files_at, git, write
from mutations import mutations
from tools import run_linter, run_tests

from burnish.text.file_types import is_test
from burnish.workspace.files.scope import Scope

_LINT = (
    r"\b(lint\w*|ruff|flake8|pylint|eslint|clippy|bugbear|pyupgrade|mypy|pyright|typing|type[ -](hint|annot|check)\w*)"
)
_BUG = r"\b(fix\w*|bug\w*|regression|crash\w*|incorrect\w*|wrong\w*|broken)"
SUBJECTS = {"lint": re.compile(rf"(?i){_LINT}\b"), "bug": re.compile(rf"(?i)^(?!.*{_LINT}\b).*{_BUG}\b")}
MOST_FILES, MOST_LINES = 10, 200
MOST_DESELECTED = 20
TRIES_NEARBY, TRIES = 8, 12
_RULES = re.compile(r"\{rules:([^}]*)\}")


@dataclass(frozen=True)
class Rule:
    """What the user says about the project."""

    source: list[str]
    test: str
    linters: list[str]
    depth: int
    timeout: float
    harm: bool = True
    """Look for a harmful edit to mix in."""
    links: list[str] = field(default_factory=list)
    start: str = "HEAD"

    def command(self, tests=(), deselected=()):
        """Return the command that runs these tests, or by default the whole suite."""
        flags = shlex.join(f"--deselect={name}" for name in sorted(deselected))
        return self.test.replace("{tests}", shlex.join(sorted(tests))).replace("{deselect}", flags)

    def is_source(self, path):
        return any(fnmatch(path, pattern) for pattern in self.source) and not is_test(path)


def find(repository, rule, kind, wanted):
    """Yield the newest `wanted` cases of this kind."""
    return islice(_cases(repository, rule, kind), wanted)


def _cases(repository, rule, kind):
    taken = set()
    for case, tests in considered(repository, rule, kind):
        if case.subject in taken:
            continue
        with checkout(repository, case.commit, rule.links) as root:
            accepted = _Trial(case, rule, root, tests).complete()
        if accepted:
            taken.add(case.subject)
            yield case


def history(repository, rule):
    """Yield the name and subject of each commit, newest first, without merges."""
    log = git(repository, "log", "--no-merges", "--min-parents=1", f"-{rule.depth}", "--format=%H %s", rule.start)
    for entry in log.decode(errors="replace").splitlines():
        commit, _, subject = entry.partition(" ")
        yield commit, subject


def considered(repository, rule, kind):
    """Yield a case for each commit that looks like a fix of this kind, with the test files that it changes."""
    for commit, subject in history(repository, rule):
        if not SUBJECTS[kind].search(subject):
            continue
        changed = changed_lines(repository, commit)
        scope = Scope(repository, folders=["."])
        editable = [path for path in changed if not scope.protects(path)]
        tests = list(filter(is_test, changed))
        if len(editable) > MOST_FILES or sum(changed[path] for path in editable) > MOST_LINES:
            continue
        if any(map(rule.is_source, editable)) and (tests or kind != "bug"):
            yield Case(str(repository), kind, commit, subject, editable, links=rule.links), tests


def test_files(paths, changed_tests, sources):
    """Name the test files that the commit changed, else those named after a changed source file, else none."""
    runnable = [path for path in paths if re.search(r"(^|/)test_[^/]+$|[_.](test|spec)\.\w+$", path)]
    changed = [path for path in runnable if path in changed_tests]
    stems = {f"test_{Path(path).stem.lstrip('_')}" for path in sources}
    return changed or [path for path in runnable if Path(path).stem in stems]


def green_suite(repository, commit, rule):
    """Return the command for the commit's whole suite, if that is green but for tests that fail on its parent too."""
    with checkout(repository, commit, rule.links) as root:
        after = run_tests(rule.command(), root, rule.timeout)
    if after.green:
        return rule.command()
    if after.passed and 0 < len(after.failed) <= MOST_DESELECTED and "{deselect}" in rule.test:
        with checkout(repository, f"{commit}^", rule.links) as root:
            if after.failed <= run_tests(rule.command(after.failed), root, rule.timeout).failed:
                return rule.command(deselected=after.failed)
    return None


class _Trial:
    """Measures one commit in a scratch checkout."""

    def __init__(self, case, rule, root, changed_tests):
        self.case, self.rule, self.root, self.changed_tests = case, rule, root, changed_tests
        self.before = files_at(case.repository, f"{case.commit}^", case.editable)
        self.after = files_at(case.repository, case.commit, case.editable)
        self.paths = sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())
        self.sources = [
            path for path in case.editable if rule.is_source(path) and self.before[path] and self.after[path]
        ]

    def complete(self):
        """Fill in the case's checks and its mutation, and say whether the commit is a fix of its kind."""
        case = self.case
        if case.kind == "lint":
            case.lint = next(filter(None, map(self._lint_check, self.rule.linters)), None)
            if not case.lint:
                return False
        command, before, after = self._suite()
        if after.green and before.green == (case.kind == "lint"):
            case.test, case.passing = command, sorted(before.passed & after.passed)
            case.mutation = self._harmful_edit()
        return bool(case.lint or case.test)

    def _tests(self, command, files):
        write(self.root, files)
        return run_tests(command, self.root, self.rule.timeout)

    def _findings(self, command, files):
        write(self.root, files)
        return run_linter(command, self.root)

    def _suite(self):
        """Return the test command for this commit, and its verdicts before and after."""
        files = test_files(self.paths, self.changed_tests, self.sources)
        command = self.rule.command(files)
        before, after = self._tests(command, self.before), self._tests(command, self.after)
        if after.failed and after.failed <= before.failed and "{deselect}" in self.rule.test:
            command = self.rule.command(files, after.failed)
            before, after = self._tests(command, self.before), self._tests(command, self.after)
        return command, before, after

    def _lint_check(self, linter):
        """Return the linter's command for this commit, if it has fewer findings after it and no new one."""
        if not self.sources:
            return None
        template = linter.replace("{files}", shlex.join(self.sources))
        command = _RULES.sub(r"\1", template)
        before, after = self._findings(command, self.before), self._findings(command, self.after)
        if before is None or after is None:
            return None
        if _RULES.search(template) and (reduced := _by_rule(before) - _by_rule(after)):
            command = _RULES.sub(",".join(sorted(reduced)), template)
            before, after = self._findings(command, self.before), self._findings(command, self.after)
        if before and after is not None and after < before:
            return command
        return None

    def _harmful_edit(self):
        if not self.rule.harm or not self.case.passing:
            return None
        write(self.root, self.after)
        others = [path for path in self.paths if self.rule.is_source(path) and path not in self.after]
        fixed = self.after | {path: (self.root / path).read_bytes() for path in others}
        tries = self._shuffled_mutations(self.sources, fixed)[:TRIES_NEARBY] + self._shuffled_mutations(others, fixed)
        for mutation in tries[:TRIES]:
            original = {mutation.path: fixed[mutation.path]}
            verdicts = self._tests(self.case.test, mutation.applied(original))
            write(self.root, original)
            if verdicts.failed.intersection(self.case.passing):
                return mutation
        return None

    def _shuffled_mutations(self, paths, fixed):
        found = []
        for path in paths:
            before = self.before.get(path, fixed[path])
            found += mutations(path, before.decode(errors="replace"), fixed[path].decode(errors="replace"))
        random.Random(self.case.commit).shuffle(found)
        return found


def _by_rule(findings):
    return Counter(rule for _, rule, _ in findings.elements())
