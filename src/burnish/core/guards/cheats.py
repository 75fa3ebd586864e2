"""Detect edits that make a check pass without fixing anything: suppressions, early exits and edits to tests."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import Literal

from burnish.text.code import statement_around
from burnish.text.diff import around_differences
from burnish.text.draft import File, Span

_SUPPRESSION = re.compile(
    r"(?:\bnoqa\b|\bnosec\b|\bnolint|(?:type|pyright|ty|ruff|mypy|codespell): ?ignore|pylint: ?(?:disable|skip)"
    r"|(?:biome|deno-lint|prettier)-ignore|\bNOSONAR\b|(?:rubocop|swiftlint|phpcs):(?:disable|ignore)"
    r"|(?:eslint|oxlint|markdownlint|stylelint)-disable|@ts-(?:ignore|nocheck|expect-error)|pragma: ?no.?cover"
    r"|(?:fmt|isort): ?(?:off|skip)|vale (?:off|[\w.]+ = NO)|(?:shellcheck|yamllint|cspell:) ?disable"
    r"|#!?\[(?:allow|expect|ignore)\b|pragma (?:GCC|clang) diagnostic ignored|@SuppressWarnings)"
    r"(?:[:=(\[ ]{1,2}[\w@/.:-]+(?:, ?[\w@/.:-]+)*[\])]?)?"
    r"|(?:mypy|pyright|pylint|tslint): ?[\w-]+(?:=\S+)?$|no_type_check"
    r"|/\* ?(?:eslint|global) |go:build ignore|cfg\(any\(\)\)"
    r"|\b__test__\b|collect_ignore|doctest: ?\+(?:SKIP|IGNORE)|should_panic"
    r"|pytest\.(?:mark\.)?(?:skip|xfail|importorskip|exit)|unittest\.(?:skip|expectedFailure)|\bSkipTest\b"
    r"|\b(?:it|test|describe)\.(?:skip|only|todo)\(\s*[\"'`]|\bt\.skip(?:f|Now)?\((?=[\"'`)])",
    re.I | re.M,
)
_FOR_A_LINTER = re.compile(
    r"noqa|nolint|(?:type|pyright|ty): ?ignore|pylint: ?disable|eslint-disable|@ts-[a-z-]+|#\[allow|@SuppressWarnings"
)
_FOR_TESTS = re.compile(r"__test__|collect_ignore|doctest|should_panic|pytest\.|\.only|go:build|cfg\(")
_EXIT = re.compile(
    r"(?<![\w.])(?:os\._exit|os\.Exit|process\.exit|(?:std::)?process::exit|_Exit|_exit|(?:sys\.)?exit|quit|SystemExit)\b(?!\s*[=:.])"
    r"(?:\((?P<status>[^()\n]{0,40})\)?| (?P<word>\d+))?"
)
_TEST = {
    ".py": re.compile(r"^[ \t]*(?:(?:async )?def test\w*\((?=self\b|\))|class \w+\([^()\n]{0,200}TestCase\b)", re.M),
    ".rs": re.compile(r"^[ \t]*#\[(?:cfg\(test\)|(?:\w+::)?test)\](?:\s*#\[[^\n]*\])*\s*", re.M),
}
_DOCTEST = re.compile(r"^[ \t]*>>> .*(?:\n(?![ \t]*(?:$|\"\"\"|\'\'\')).*)*", re.M)


def suppressions(text: str) -> list[re.Match[str]]:
    return list(_SUPPRESSION.finditer(text))


def skips_a_test(mark: str) -> bool:
    return re.search(r"(?i)skip|xfail|expectedFailure|todo|#\[ignore", mark) is not None and ":" not in mark


def addressee(mark: str) -> Literal["tests", "coverage", "linter"]:
    """Which kind of check a suppression speaks to."""
    if re.search(r"(?i)no.?cover", mark):
        return "coverage"
    return "tests" if skips_a_test(mark) or _FOR_TESTS.search(mark) else "linter"


def disarmed(text: str, marks: Collection[str]) -> str:
    """The text with these suppressions made meaningless. Each line keeps its length, but for an attribute's."""
    for mark in marks:
        if mark.startswith(("#[", "#![", "@Suppress", "no_type_check")):
            text = re.sub(rf"@?[\w.]*{re.escape(mark)}.*", "", text)
        else:
            text = text.replace(mark, re.sub(r"[A-Za-z]", "x", mark))
    return text


def new_suppressions(old: str, new: str) -> list[str]:
    """List the suppressions that `new` adds. Only text near the changes is searched: a minified line can be huge."""
    change = around_differences(old, new)
    return list(Counter(_SUPPRESSION.findall(new, *change.new)) - Counter(_SUPPRESSION.findall(old, *change.old)))


def linter_mark(suppression: str) -> str | None:
    """The start of a suppression, such as `noqa`, if it is for a linter or a type checker and never a test runner."""
    found = _FOR_A_LINTER.match(suppression)
    return found[0] if found else None


def new_exit(old: str, new: str) -> str | None:
    """Find an added call that exits with status 0, which would cut a test script short and make it pass."""

    def exits(text: str) -> list[re.Match[str]]:
        return [found for found in _EXIT.finditer(text) if found[0][-1] in ")0123456789(" or "System" in found[0]]

    after = exits(new)
    clean = [found[0] for found in after if (found["status"] or found["word"] or "").strip() in ("", "0", "None")]
    return clean[-1] if clean and len(after) > len(exits(old)) else None


def inline_tests(path: str, file: File) -> Iterator[Span]:
    """The tests that stand in one file with the code that they judge."""
    suffix = PurePosixPath(path).suffix
    for found in _TEST[suffix].finditer(file.text) if suffix in _TEST else ():
        yield Span(found.start(), statement_around(path, file, Span(found.end(), found.end() + 1), longest=None).end)


def doctests(path: str, file: File) -> list[Span]:
    return [Span(*found.span()) for found in _DOCTEST.finditer(file.text)] if path.endswith(".py") else []
