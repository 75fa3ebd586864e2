"""`Output`, which every parser of a command's output is given, and the helpers that those parsers share."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from burnish.checks.output.sources import Sources
from burnish.core.findings.finding import Failure, Finding, Report, Severity
from burnish.core.findings.suite_results import subtest
from burnish.text.file_types import is_test
from burnish.text.patterns import regex

T = TypeVar("T")
LONGEST_LINE = 2000
_SYNTAX = regex(r"invalid-syntax|E999|E0001|syntax(?:-error)?|TS1\d{3}|parse|PRS|LXR|TMP|SC107[23]")
_FRAME = regex(r'File "([^"\n]{1,500})", line (\d{1,9})|(?<![^\s(\'"])(?:file://)?([^\s()\'":]{1,500}):(\d{1,9})')
LONGEST_DETAIL = 1200
_FOREIGN = regex(r"site-packages|node_modules|/lib/python\d|\bnode:|/rustc/|/go/src/|<frozen ")
_MILD = {"warning", "warn", "note", "notice", "info", "information", "suggestion", "hint", "none"}
_BY_CHANCE = regex(r"(?<= at )0x[0-9a-f]+|/(?:tmp|var/folders)/[^\s'\"]+")
_VALUE = regex(
    r"^[ \t]*(?:[-+] +(?!Expected|Received|actual|expected|where |and )\S|At index |\{.*\} != "
    r"|Received:).*",
    re.M,
)
_DOCTEST_EXAMPLE = regex(r"^(?:\d{3,9}|\?\?\?) +>>> (.*)", re.M)
_NUMBERED_FRAME = regex(r"\s*(?:\d+: \S*::|at async )")


@dataclass(frozen=True)
class Output:
    command: str
    text: str
    status: int
    resolve: Callable[[str], str | None]
    """From a path as printed to the file's name in the project; None where there is no such file."""
    sources: Sources = field(default_factory=Sources)
    scripts: str = ""
    """The text of the scripts that the command runs."""
    printed: str = ""
    """What the command printed, where `text` is a report that it wrote."""

    @cached_property
    def commands(self) -> str:
        """The command line, and the lines that npm, pnpm and yarn say they run for it."""
        return "\n".join([self.command, *(line for line in self.lines if line.startswith(("> ", "$ ")))])

    def script(self, title: str) -> str | None:
        """Return the file that a test's title names, as in Node when a file fails to load or has no tests, or None."""
        return self.resolve(title) if re.search(r"\.[cm]?[jt]s$", title) else None

    @cached_property
    def lines(self) -> list[str]:
        """The lines of the output, each cut short enough that no regex can be slow on it."""
        return [line[:LONGEST_LINE].rstrip() for line in self.text.split("\n")]

    @cached_property
    def documents(self) -> list[Any]:
        """Each JSON object or array that begins a line."""
        found, at, failures = [], 0, 0
        while failures < 20 and (start := _JSON_START.search(self.text, at)):
            try:
                value, at = json.JSONDecoder().raw_decode(self.text, start.start())
                found.append(value)
            except (ValueError, RecursionError):
                at, failures = start.end(), failures + 1
        return found


_JSON_START = regex(r'^(?:\{\s{0,40}"|\[\s{0,40}\{)', re.M)


def dig(value: object, kind: type[T], *path: str | int) -> T | None:
    """The value at `path` in parsed JSON, if it is there and of that kind."""
    reached: Any = value
    with suppress(LookupError, TypeError):
        for step in path:
            reached = None if isinstance(reached, str) else reached[step]
        return reached if type(reached) is kind else None
    return None


def excerpt(text: str, limit: int = 1500) -> str:
    """Shorten a text to about `limit` characters. Its start and end are kept, where programs say what went wrong."""
    text = text.strip()
    return text if len(text) <= limit else f"{text[: limit // 3]}\n[…]\n{text[-(2 * limit // 3) :]}"


def counted(number: int | str | None) -> int | None:
    """Return a line or column number as an int, or None if it is missing or out of range. They count from 1."""
    return int(number) if number and 0 < int(number) < 10**9 else None


def duration(seconds: str | float | None) -> float:
    """Return the seconds that a runner gives for a test, or 0 if they make no sense."""
    with suppress(ValueError, OverflowError):
        if 0 <= (value := float(seconds or 0)) < math.inf:
            return value
    return 0.0


def severity_of(level: str | None) -> Severity:
    """Map a tool's level to a severity: warnings and milder are suggestions. Any other or unknown level blocks."""
    return "suggestion" if (level or "").lower() in _MILD else "blocker"


def lint_report(findings: Sequence[Finding], *, complete: bool = True) -> Report | None:
    """Make a report of a linter's findings, or None if there are none. A syntax error marks it as incomplete.

    A syntax error hides whatever else a linter would have found.
    """
    broken = any(
        _SYNTAX.fullmatch(f.rule or "") or "SyntaxError" in f.message or f.message.startswith("Parsing error")
        for f in findings
    )
    return Report(findings, complete=complete and not broken) if findings else None


def frames(text: str, resolve: Callable[[str], str | None]) -> Iterator[tuple[str, int]]:
    """The places in the project that a traceback passes through."""
    for found in _FRAME.finditer(text[:20_000]):
        printed = found[1] or found[3]
        if "." in printed and not _FOREIGN.search(printed) and (path := resolve(printed)):
            yield path, int(found[2] or found[4]) or 1


def failure(name: str | None, headline: str, detail: str, output: Output) -> Failure:
    """A failing test, placed where the traceback last stood in a file of tests."""
    if examples := _DOCTEST_EXAMPLE.findall(detail):  # pytest lists a doctest up to the example that failed
        headline = f"the example `{examples[-1]}` does not give what it shows"
    lines = [line for line in detail.split("\n") if not _FOREIGN.search(line) and not _NUMBERED_FRAME.match(line)]
    places = list(frames(excerpt("\n".join(lines), 50_000), output.resolve))
    if sum(map(len, lines)) > LONGEST_DETAIL and any(line.startswith(">   ") for line in lines):
        # pytest lists each function up to the line that failed, which it marks. Those lines say the most.
        lines = [line for line in lines if line.strip() and not line.startswith("    ")]
    detail = excerpt("\n".join(lines), LONGEST_DETAIL)
    path, line = next(iter([place for place in places if is_test(place[0])] + places), (None, None))
    headline = excerpt(headline, 300) or next((line.strip() for line in lines if line.strip()), "failed")
    hint = detail if detail != headline else ""
    shown = re.sub(r"(?m)^E ", "", hint) if "..." in headline else hint  # pytest abridges, and then explains
    values = [" ".join(found.split()) for found in _VALUE.findall(shown)]
    values = [value for value in values if value not in " ".join(headline.split())]
    message = f"{name}: {headline}" if name else headline
    return Failure(message, rule=name, path=path, line=line, hint=hint or None, values="\n".join(values))


def subtest_name(test: str, description: str, taken: dict[str, int]) -> str:
    """Names a subtest by its message and parameters, less the addresses and temporary paths that each run changes."""
    if description.startswith("("):
        description = description[1:-1]
    return subtest(test, distinct(_BY_CHANCE.sub("…", description), taken))


def distinct(name: str, taken: dict[str, int]) -> str:
    """Return the name, numbered if it is already `taken`, so that two tests of one name each keep their verdict."""
    taken[name] = taken.get(name, 0) + 1
    return name if taken[name] == 1 else f"{name} #{taken[name]}"
