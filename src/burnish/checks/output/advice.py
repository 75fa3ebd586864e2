"""What to tell the user of a command that failed with output in no known format."""

import re

from burnish.checks.output.base import Output
from burnish.text.patterns import regex

_FLAGS = {
    "jest": "--json",
    "vitest": "--reporter=verbose",
    "mocha": "--reporter=spec",
    "ava": "--tap",
    "bats": "--tap",
    "node --test": "--test-reporter=tap",
    "deno test": "--reporter=tap",
    "playwright test": "--reporter=junit",
    "pytest": "--junitxml=report.xml",
    "phpunit": "--log-junit report.xml",
    "ctest": "--output-junit report.xml",
    "eslint": "--format json",
    "oxlint": "--format unix",
    "stylelint": "--formatter unix",
    "biome": "--reporter=github",
    "tsc": "--pretty false",
    "ruff check": "--output-format json",
    "flake8": "--format default",
    "pylint": "--output-format json",
    "mypy": "--output json",
    "pyright": "--outputjson",
    "bandit": "--format custom",
    "semgrep": "--sarif",
    "shellcheck": "--format gcc",
    "hadolint": "--format sarif",
    "yamllint": "--format parsable",
    "sqlfluff": "--format json",
    "rubocop": "--format emacs",
    "phpcs": "--report=emacs",
    "phpstan": "--error-format=raw",
    "tflint": "--format sarif",
    "vale": "--output JSON",
}
_TOOL = regex(rf"(?<![\w.-])({'|'.join(_FLAGS)})(?![\w./-])")
_CRASH = regex(r"^Traceback |^ +at .*:\d+:\d+\)?$", re.M)
_ECHO = regex(r"[>$] |npm (?:error|ERR!) |make(?:\[\d+\])?: ")
_GENERAL = "Have it print `path:line: message` for each finding, or JUnit, TAP or SARIF."
FEWEST_LINES = 4


def advice(output: Output) -> str | None:
    """Suggest how to make a command's output readable, or return None if it crashed or said only a few lines."""
    tools = set(_TOOL.findall(output.commands) or _TOOL.findall(output.scripts))
    said = [line for line in output.lines if line and not _ECHO.match(line)]
    if len(tools) == 1 and "Traceback " not in output.text:
        [tool] = tools
        if _FLAGS[tool] not in output.commands:
            return f"Give {tool} the flag `{_FLAGS[tool]}`, in place of any other format, and do not filter its output."
    lengthy = len(said) >= FEWEST_LINES or bool(output.documents) or output.text.startswith("<?xml")
    return _GENERAL if lengthy and not _CRASH.search("\n".join(said)) else None
