"""What the rules of well-known checkers want done, by their ids, whatever language their messages are in."""

from burnish.core.findings.finding import Intent
from burnish.text.patterns import regex

_RULES: dict[Intent, tuple[str, ...]] = {
    # First come those whose messages say "unused" or "remove" of only a part of the statement.
    "replace": (
        r"ARG00\d|B007|F541|RUF059|RET50[5-8]|W0613",  # ruff, flake8, pylint
        r"F82[12]|E0602|no-undef|name-defined|TS2304|call-arg",  # an undefined name
        r"unused_must_use|unused_mut|-Wunused-(?:parameter|result)",  # rustc, gcc
        r"reportUndefinedVariable|lint/\w+/(?:noUndeclaredVariables|noDoubleEquals|noUnusedFunctionParameters)",
        r"SC2(?:006|046|086|164)|CP0\d|truthy",  # ShellCheck, sqlfluff, yamllint
    ),
    "remove": (
        r"F401|F811|F84[12]|B018|ERA001|PIE79[04]|RUF100|T100|T20[13]|UP0(?:09|10|36)",  # ruff, flake8
        r"W010[147]|W061[12]",  # pylint
        r"unreachable|unused-ignore|reportUnused\w+",  # mypy, pyright
        r"TS(?:6133|6138|619[2689]|7027|2578)",
        r"(?:.*/)?no-(?:unused-(?:vars|expressions|imports)|unreachable|console|debugger|dupe-keys)",  # ESLint
        r"dead_code|unreachable_code|unused_\w+|-Wunused[\w-]*|U1000",  # rustc, gcc, staticcheck
        r"lint/\w+/no(?:Unused(?:Variables|Imports|Labels)|Unreachable|Console|Debugger|DuplicateObjectKeys)",  # biome
        r"SC2034|SC2317|ST03|key-duplicates",  # ShellCheck, sqlfluff, yamllint
        r"additionalProperties|unevaluated(?:Properties|Items)|uniqueItems",  # JSON Schema
    ),
    "shorten": (r"C901|(?:PL)?R091[125]|complexity|max-(?:lines|statements)[\w-]*", r"max(?:Length|Items|Properties)"),
    "add": (r"(?:ANN\d|D10)\d+|C011[456]|no-untyped-def|document-start", r"required|min(?:Length|Items|Properties)"),
    "move": (r"E402|I001|TCH?00[1-4]|(?:PL)?C041[135]|import/(?:first|order)",),
    "layout": (
        r"E[123]\d\d|E501|W[123]9\d|MD0(?:09|10|12|13|22|31|32|47)|max-len|indent",
        r"C030[1345]|C0321|W0311|LT\d\d",  # pylint, sqlfluff
        r"braces|brackets|colons|commas|empty-lines|hyphens|indentation|line-length|trailing-spaces",  # yamllint
    ),
}
_PATTERNS = {intent: regex("|".join(rules)) for intent, rules in _RULES.items()}


def intent_of_rule(rule: str) -> Intent | None:
    return next((intent for intent, pattern in _PATTERNS.items() if pattern.fullmatch(rule)), None)
