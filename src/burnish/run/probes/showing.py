"""Choose what a model is shown of an edit: its function, the callers that lead to it, and the tests of those."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from burnish.core.edits.edit import Edit, with_needs
from burnish.core.edits.hunks import Hunk, apply
from burnish.core.offer import Offer
from burnish.core.probes import LANGUAGES
from burnish.text.code import function_around
from burnish.text.code.enclosing import names_around
from burnish.text.code.grammar import CONSTRUCTORS, language_of
from burnish.text.draft import Draft, File, Span
from burnish.text.file_types import is_test

MOST_LINES, LINES_AROUND, LONGEST_DIFF, LONGEST_LINE = 150, 30, 8000, 140
MOST_STEPS, MOST_USES, MOST_TESTS = 3, 3, 2
_LOADS_OWN_CODE = re.compile(r"""(?:from |require\()["']\.\.?(?:/|["'])""")


@dataclass(frozen=True)
class Site:
    """A function, or a statement outside any, with the hunks that change it."""

    path: str
    file: File
    span: Span
    hunks: Sequence[Hunk]
    edits: frozenset[Edit]

    @property
    def language(self) -> str:
        return LANGUAGES[language_of(self.path, self.file.text) or ""]

    @property
    def names(self) -> list[str]:
        """The definitions that hold it, the outermost first."""
        return names_around(self.path, self.file, self.hunks[0].span)

    @property
    def diff(self) -> str:
        new = apply(Draft({self.path: self.file}), self.hunks).text(self.path)
        end = self.span.end + len(new) - len(self.file.text)
        old_lines, new_lines = self.span.of(self.file.text).splitlines(), new[self.span.start : end].splitlines()
        lines = difflib.unified_diff(old_lines, new_lines, n=len(old_lines), lineterm="")
        return "\n".join(islice(lines, 3, None))[:LONGEST_DIFF]


def sites_of(offer: Offer, edits: Sequence[Edit]) -> list[Site]:
    """The places of these edits and of those that they need, in order. Edits in one function share a site."""
    sites: list[Site] = []
    pieces = [(piece, edit) for edit in with_needs(edits) for piece in offer.pieces[edit]]
    for piece, edit in sorted(pieces, key=lambda each: (each[0].hunk.path, each[0].hunk.span, each[0].hunk.rank)):
        hunk, file = piece.hunk, piece.file
        if is_test(hunk.path) or language_of(hunk.path, file.text) not in LANGUAGES:
            continue
        span, own = _around(hunk, file), frozenset([edit]).intersection(edits)
        if sites and (last := sites[-1]).path == hunk.path and span.start < last.span.end:
            span = Span(min(last.span.start, span.start), max(last.span.end, span.end))
            sites[-1] = replace(last, span=span, hunks=[*last.hunks, hunk], edits=last.edits | own)
        else:
            sites.append(Site(hunk.path, file, span, [hunk], own))
    return sites


def _around(hunk: Hunk, file: File) -> Span:
    """The hunk's function. Of a very long one, only the lines near the hunk."""
    if hunk.removes or not file.text:
        return hunk.span
    function = function_around(hunk.path, file, hunk.span)
    if file.line_at(function.end) - file.line_at(function.start) > MOST_LINES:
        first, last = file.line_at(hunk.span.start) - LINES_AROUND, file.line_at(hunk.span.end) + LINES_AROUND
        near = file.lines(max(1, first), min(last, file.line_at(function.end)))
        function = Span(max(function.start, near.start), near.end)
    return Span(min(function.start, hunk.span.start), max(function.end, hunk.span.end))


def ways_in(site: Site, files: Mapping[str, File]) -> list[str]:
    """List lines that use the site's function, then lines that use its caller, and so on until a test uses one."""
    family = site.language == "Python"
    alike = {path: file for path, file in files.items() if (language_of(path, file.text) == "python") == family}
    tests = {path: file for path, file in alike.items() if is_test(path)}
    code = {
        path: alike[path] for path in sorted(alike.keys() - tests.keys(), key=lambda path: (path != site.path, path))
    }
    lines, names, seen = [], site.names, [site.names]
    for _ in range(MOST_STEPS if names else 0):
        tested = list(islice(_tests_that_use(names, tests), MOST_TESTS))
        uses = list(islice((use for use in _uses(_called_as(names), code) if use.names not in seen), MOST_USES))
        lines += [*map(str, uses), *map(str, tested)]
        if tested:
            lines += _loading(tested[0].path, tests[tested[0].path])
        if tested or not (names := next((use.names for use in uses if use.names), [])):
            break
        seen.append(names)
    return list(dict.fromkeys(lines))


@dataclass(frozen=True)
class _Use:
    path: str
    file: File
    span: Span

    @property
    def names(self) -> list[str]:
        return names_around(self.path, self.file, self.span)

    def __str__(self) -> str:
        within = f", in {'.'.join(self.names)}" if self.names and not is_test(self.path) else ""
        return f"{self.path}{within}: {self.file.lines_around(self.span).of(self.file.text).strip()[:LONGEST_LINE]}"


def _called_as(names: Sequence[str]) -> str:
    """The name by which other code reaches a definition. A constructor or an operator goes by its class's."""
    plain = [name for name in names[:2] if name not in CONSTRUCTORS and not name.endswith("__")]
    return plain[-1] if plain else names[0]


def _uses(name: str, files: Mapping[str, File]) -> Iterator[_Use]:
    """Yield the lines that call a name, and those at the top of a file that import or export it."""
    word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
    pattern = re.compile(rf"(?m)^(?:(?:from|export|module\.exports)\b.*?{word}|.*?{word}\()")
    for path, file in files.items():
        for found in pattern.finditer(file.text) if name in file.text else ():
            use = _Use(path, file, Span(found.end() - 1, found.end()))
            if use.names[-1:] != [name]:  # which would be a definition
                yield use


def _tests_that_use(names: Sequence[str], tests: Mapping[str, File]) -> Iterator[_Use]:
    """Yield the calls in files that also name the outermost definition, since a method's name may be common."""
    naming = {path: file for path, file in tests.items() if names[0] in file.text}
    for name in dict.fromkeys([_called_as(names), names[0]]):
        yield from (use for use in _uses(name, naming) if use.span.of(use.file.text) == "(")


def _loading(path: str, test: File) -> list[str]:
    """The line by which a test in JavaScript loads the project's code."""
    found = _LOADS_OWN_CODE.search(test.text)
    return [str(_Use(path, test, Span(*found.span())))] if found else []
