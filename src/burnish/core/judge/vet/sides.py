"""Part a diff into what it does to the tests and what it does to the code, and say what each check is."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import Hunk, apply, landings
from burnish.core.findings.gradient import Measurement
from burnish.core.guards.cheats import doctests, inline_tests
from burnish.core.judge.vet.altered_tests import Alteration, alterations, is_named
from burnish.core.offer import Offer
from burnish.text.code.declared_tests import declared_tests
from burnish.text.code.grammar import language_of
from burnish.text.draft import Draft, File, Span
from burnish.text.file_types import is_settings_file, is_test, is_test_data


@dataclass(frozen=True)
class Roles:
    """What is known of the checks from their command lines."""

    scripts: Collection[str] = ()
    """The files that the commands run to judge the project."""
    linters: Collection[str] = ()
    """The checks that only read the code, and never run it."""


@dataclass(frozen=True)
class Sides:
    offer: Offer
    roles: Roles

    @cached_property
    def candidate(self) -> Draft:
        return self.offer.draft_with(self.offer.edits)

    @cached_property
    def altered(self) -> Sequence[Alteration]:
        return alterations(self.offer)

    @cached_property
    def of_tests(self) -> frozenset[Hunk]:
        """The hunks to tests, their data and their snapshots, and to the tests that stand beside their code."""
        return frozenset(hunk for hunk, landing in landings(self.offer.hunks) if self._is_of_tests(hunk, landing))

    def code_of(self, edit: Edit) -> tuple[Hunk, ...]:
        return tuple(hunk for hunk in edit.hunks if hunk not in self.of_tests)

    def sets_up_checks(self, edit: Edit) -> bool:
        return all(is_settings_file(hunk.path) or hunk.path in self.roles.scripts for hunk in edit.hunks)

    def draft_of(self, hunks: Iterable[Hunk]) -> Draft:
        return apply(self.offer.base.draft, list(dict.fromkeys(hunks)))

    def is_altered(self, test: str) -> bool:
        names = (each.name for change in self.altered for each in (change.old, change.new) if each)
        return any(is_named(test, name) for name in names)

    def tests_touched(self, measured: Measurement, check: str) -> frozenset[str]:
        """The check's tests in the files whose tests the diff changes. All of them, if it changes what they share."""
        tests, touched = measured.cases[check].tests, set[str]()
        for path in {hunk.path for hunk in self.of_tests}:
            stem = re.compile(rf"(?<![\w-]){re.escape(PurePosixPath(path).stem)}(?![\w-])")
            names = {test.name for test in declared_tests(path, measured.draft.files.get(path, File("")))}
            its = set(filter(stem.search, tests)) if names else set()
            its = its or {test for test in tests if any(is_named(test, name) for name in names)}
            is_new_module = path not in measured.draft.files and declared_tests(
                path, self.candidate.files.get(path, File(""))
            )
            if not its and not is_new_module:
                return tests
            touched |= its
        return frozenset(touched)

    def _is_of_tests(self, hunk: Hunk, landing: Span) -> bool:
        if is_test(hunk.path) or hunk.path in self.roles.scripts:
            return True
        if is_test_data(hunk.path) and not language_of(hunk.path, ""):
            return True
        versions = (self.offer.base.draft, hunk.span), (self.candidate, landing)
        return all(_lies_in_tests(hunk.path, draft.files.get(hunk.path, File("")), span) for draft, span in versions)


def _lies_in_tests(path: str, file: File, span: Span) -> bool:
    """Whether the span holds nothing but white space and parts of the file's own tests."""
    rest, at = "", span.start
    for test in sorted([*inline_tests(path, file), *doctests(path, file)]) if span.of(file.text).strip() else ():
        if test.touches(span):
            rest, at = rest + file.text[at : test.start], max(at, test.end)
    return not (rest + file.text[at : span.end]).strip()
