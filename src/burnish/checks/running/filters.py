"""Filter out the findings that do not count against a draft: ignored ones, and lint that was there before."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from burnish.checks.wording import named_swap
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Feedback, Finding
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose, is_test
from burnish.workspace.files.since import Since

FilterReason = Literal["ignored", "outside", "old"]


class FindingFilters:
    def __init__(self, ignore: Sequence[str], since: Since | None, original: Draft | None) -> None:
        self._ignore, self._since = [pattern.casefold() for pattern in ignore], since
        # A first draft from a task may be what broke the other files.
        self._stood: Counter[Hashable] | None = None if original else Counter()

    def sort(self, defects: Sequence[Defect], draft: Draft, linters: Collection[str]) -> list[FilterReason | None]:
        """Return, for each defect, why it is filtered out, or None if it counts.

        Only findings from `linters`, the commands whose findings hide no others, can be old lint. The first draft that
        is passed in sets which lint is old.
        """
        filters: list[FilterReason | None] = ["ignored" if self._ignores(defect) else None for defect in defects]
        lint = [
            i for i, d in enumerate(defects) if not filters[i] and d.finding.check in linters and _is_lint(d.finding)
        ]
        if self._stood is None:
            self._stood = Counter(likeness(defects[i]) for i in lint if self._was_there(defects[i], draft))
        left = self._stood.copy()
        # Of several alike, the ones on untouched lines are the old ones.
        for index in sorted(lint, key=lambda index: not self._was_there(defects[index], draft)):
            if left[likeness(defects[index])] > 0:
                left[likeness(defects[index])] -= 1
                filters[index] = "outside" if _is_outside(defects[index], draft) else "old"
        return filters

    def _was_there(self, defect: Defect, draft: Draft) -> bool:
        if defect.in_unread_file:
            return False
        if defect.path is None or _is_outside(defect, draft):
            return True
        return bool(self._since and self._since.unchanged(defect.path, draft.files[defect.path], defect.finding.line))

    def _ignores(self, defect: Defect) -> bool:
        finding = defect.finding
        if isinstance(finding, Feedback):
            return False
        names = [finding.rule or "", " ".join((finding.quote or "").split())]
        if self._ignore and not isinstance(finding, Failure):
            names += re.findall(r"\w[\w'’-]*\w|\w", finding.quote or finding.message)
        return any(
            name.casefold() == pattern or fnmatchcase(name.casefold(), pattern)
            for name in filter(None, names)
            for pattern in self._ignore
        )


def likeness(defect: Defect) -> Hashable:
    """Return a key that identifies a finding across drafts, whether or not its file is part of the draft."""
    return defect.finding.check, defect.finding.rule, defect.path, defect.gist


def _is_outside(defect: Defect, draft: Draft) -> bool:
    """Whether a defect is in a file outside the draft. An old test file counts as outside, even with added tests."""
    file = draft.files.get(defect.path or "")
    return file is None or bool(file.old_tests)


def _is_lint(finding: Finding) -> bool:
    """Whether a finding is lint, and not a failure or a home-made test harness's `path:line: message`.

    Such a harness is recognised by a blocker with no rule in a file of tests.
    """
    path = finding.path or ""
    harness = is_test(path) and not is_prose(path, "") and not finding.rule and not named_swap(finding, prose=False)
    return not isinstance(finding, Failure) and not (harness and finding.severity == "blocker")
