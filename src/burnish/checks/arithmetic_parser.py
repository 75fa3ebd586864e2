"""A line of text as tokens, and the exact value of an expression among them. Nothing is executed."""

import re
from fractions import Fraction
from typing import NamedTuple

from burnish.text.patterns import regex

MOST_BITS = 4000
OPERATORS = {
    "+": r"\+|\bplus\b",
    "-": r"[-−]|(?<=\d )–(?= \d)|\bminus\b",
    "^": r"\^|(?<=[\d)])\*\*(?=[\d(])|(?<=[\d)] )\*\*(?= [\d(])",
    "*": r"(?<!\*)\*(?!\*)|[×·]|\\times|\\cdot|\btimes\b|(?<=%) of\b|(?<=\d)x(?=\d)|(?<= )x(?= [$€£(]?\d)",
    "fraction": r"(?<=\d)/(?=\d)|\}\{",
    "/": r"[/÷]|\\div|\bdivided by\b",
}
_KINDS = {
    "blank": r"^[\s*#]*(?:(?:[-*+]|\d+[.)])\s)+|\b(?:step|day|week|part|case) \d+ [-–](?= )"
    r"|\\(?:text\w*|mathrm|boxed|left|right)\b\{?|\\[$,;! ]|\([a-z][a-z ]{1,30}\)",
    "unclear": r"[<>!=~]=|=>|\d+(?::\d+)+|0\d+|\d+(?:\.\d+){2,}|\d+(?:,\d{1,2}|,\d{4,})\b|\d{41,}"
    r"|\\[dt]?frac(?!\{[\d.]+\}\{[\d.]+\})",
    "number": r"(?:(?:\d{1,3}(?:,\d{3}){1,12}|\d{1,40})(?:\.\d{1,40})?|(?<!\w)\.\d{1,40})%?",
    **OPERATORS,
    "(": r"\(",
    ")": r"\)",
    "=": "=",
    "word": r"[^\W\d_]{2,}(?:[/'’-][^\W\d_]+|\^[23]\b|[²³])*",
    "space": r"[\s$€£`}]|\*\*|\\[dt]?frac\{",
    "stop": r"[.,;:?\"“”|→—]|!(?<!\d!)|(?<= )a(?= [a-z]{2})|\\[()\[\]]|<<|>>",
    "other": ".",
}
_TOKEN = regex("|".join(f"({pattern})" for pattern in _KINDS.values()), re.I | re.S)
_LEVELS = {"+": 0, "-": 0, "*": 1, "/": 1, "fraction": 2, "^": 3}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def tokens_of(line: str) -> list[Token]:
    kinds = list(_KINDS)
    tokens = (Token(kinds[(found.lastindex or 0) - 1], found[0], *found.span()) for found in _TOKEN.finditer(line))
    return [token for token in tokens if token.kind not in ("blank", "space")]


def number(text: str) -> Fraction:
    return Fraction(text.rstrip("%").replace(",", "")) / (100 if text.endswith("%") else 1)


def value_of(tokens: list[Token], least: int = 0) -> Fraction:
    """By precedence climbing. It uses up the tokens that it reads."""
    first = tokens.pop(0)
    if first.kind == "number":
        value = number(first.text)
    elif first.kind == "-":
        value = -value_of(tokens, 3)
    else:
        value = value_of(tokens)
        tokens.pop(0)
    while tokens and (level := _LEVELS.get(tokens[0].kind, -1)) >= least:
        operator = tokens.pop(0).kind
        value = _applied(operator, value, value_of(tokens, min(level + 1, 3)))
    return value


def _applied(operator: str, one: Fraction, other: Fraction) -> Fraction:
    bits = max(one.numerator.bit_length(), one.denominator.bit_length())
    if bits > MOST_BITS or (operator == "^" and (other.denominator != 1 or bits * abs(other) > MOST_BITS)):
        raise OverflowError
    if operator in "+-":
        return one + other if operator == "+" else one - other
    return one ** int(other) if operator == "^" else one * other if operator == "*" else one / other
