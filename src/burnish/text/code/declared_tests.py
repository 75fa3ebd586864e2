"""Find the tests that a file declares, and what each of them asserts."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from burnish.text.code.enclosing import statement_around
from burnish.text.draft import File, Span, split_lines
from burnish.text.file_types import is_test
from burnish.text.patterns import regex

_ANNOTATED = r"(?:#\[(?:\w+::)?test\b[^\n]*\]|@(?:Parameterized)?Test\b|\[(?:Test|Fact|Theory)\b)"
_MARKED_FUNCTION = regex(rf"{_ANNOTATED}[^{{;]{{0,400}}?\b(?:fn|void|fun|Task) (?P<name>\w+)")
_TITLED_CALL = regex(r"""(?<![\w.])[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(["'`])(?P<name>(?:(?!\1).){1,300})\1""")
_DECLARATIONS = {
    ".py": regex(r"^[ \t]*(?:async )?def (?P<name>test\w*)\(", re.M),
    ".go": regex(r"^func (?P<name>(?:Test|Example|Fuzz)\w*)\(", re.M),
    **dict.fromkeys((".rs", ".java", ".kt", ".cs"), _MARKED_FUNCTION),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".rb"), _TITLED_CALL),
}
_ASSERTION = regex(
    r"\b(?:assert|Assert|expect\b|raises\b|warns\b|should\b|require\.|(?:t|st)\.(?!end|test|Run|plan)\w+\()"
)
_COMMENT = regex(r"\s*(?:#(?!\[)|//)")
_IDLE = regex(r"\s*[\w.!]+[ (]+(?:[Tt]rue|1)[\s);]*$")
"""An assertion such as `assert True`."""


@dataclass(frozen=True)
class DeclaredTest:
    path: str
    name: str
    span: Span
    text: str

    @property
    def assertions(self) -> Counter[str]:
        """Its lines that assert something, without their white space."""
        lines = (line for line in split_lines(self.text) if _ASSERTION.search(line) and not _COMMENT.match(line))
        return Counter("".join(line.split()) for line in lines if not _IDLE.match(line))

    @property
    def body(self) -> str:
        """Its text without its name or any white space, for comparing with another test."""
        return "".join(self.text.replace(self.name, "", 1).split())


def declared_tests(path: str, file: File) -> list[DeclaredTest]:
    """List the tests in a file of tests. Rust keeps its tests beside its code, so any file of Rust may have some."""
    suffix = PurePosixPath(path).suffix
    if suffix not in _DECLARATIONS or not (is_test(path) or suffix == ".rs"):
        return []
    tests = []
    for found in _DECLARATIONS[suffix].finditer(file.text):
        name = Span(*found.span("name"))
        if _COMMENT.match(file.lines_around(name).of(file.text)):
            continue
        statement = statement_around(path, file, name, longest=None)
        span = Span(min(statement.start, found.start()), statement.end)
        tests.append(DeclaredTest(path, found["name"], span, span.of(file.text)))
    return tests
