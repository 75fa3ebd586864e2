"""Recompute the equations in a line of text.

What cannot be read for certain, such as algebra or a change of units, is passed over: a false alarm would
block a sound step.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from burnish.checks.base import CheckContext
from burnish.core.findings.finding import Finding, Report
from burnish.text.draft import Draft, split_lines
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

MOST_TOKENS, MOST_UNIT_WORDS = 120, 3
_NO_UNIT = regex(r"the|and|is|are|was|so|then|to|has|have|gives|which|but|or|if|in|for", re.I)
_RECASTS = regex(r"of|by|from|than|mod|modulo|root|sqrt|log|ln|sin|cos|tan|half|twice|double|squared|cubed", re.I)
_SHARE = regex(r"half|(?:third|quarter|\w+th)s?|\w+-\w+|percent|square|cube|root|power|mean|average|factorial", re.I)
_SCALES = regex(
    r"\b(?:hundred|thousand|million|billion|dozen|percent|dime|nickel|quarter|mod|base|binary|squared|cubed)", re.I
)
_MEASURES = [
    regex(rf"(?<![a-z])({units})(?:e?s)?(?![a-z])", re.I)
    for units in (
        "sec|second|min|minute|hr|hour|day|week|month|year",
        "mm|cm|km|metre|meter|inch|foot|feet|yard|mile",
        "kg|gram|ton|tonne|pound|ounce",
        "ml|litre|liter|cup|pint|gallon",
        r"cent|pence|dollar|euro|[$€£]",
    )
]
_LEFT_OVER = regex(r"[^=.]{0,30}?\b(?:remainder|r ?\d|left ?over|round|full|whole|and \d+/\d)", re.I)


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
    """Evaluate the expression at the start of `tokens` by precedence climbing, removing the tokens that it reads."""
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


class ArithmeticCheck:
    name = "arithmetic"

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        return Report(
            [
                replace(finding, path=path, line=number)
                for path, file in draft.files.items()
                for number, line in enumerate(split_lines(file.text), 1)
                for finding in slips(line)
            ]
        )


def slips(line: str) -> Iterator[Finding]:
    tokens = tokens_of(line) if "=" in line else []
    for at in (at for at, token in enumerate(tokens) if token.kind == "="):
        left = _side(tokens[max(0, at - MOST_TOKENS) : at][::-1], backwards=True)[::-1]
        right = _side(tokens[at + 1 : at + MOST_TOKENS], backwards=False)
        # "Week 1 = 5 + 3" names a sum, and claims nothing of the 1.
        named = len(left) == 1 and (tokens[at - 1].kind == "word" or (at > 1 and tokens[at - 2].kind == "word"))
        if left and right and not named and any(token.kind in OPERATORS for token in (*left[1:], *right[1:])):
            start, end = left[0].start, right[-1].end
            if problem := _problem(line, left, right):
                yield Finding(problem, rule="sum", quote=line[start:end], column=start + 1)


def _side(tokens: Sequence[Token], *, backwards: bool) -> list[Token]:
    """Return the expression on one side of an equals sign, without units, or [] if its extent is uncertain."""
    opens, closes = ")(" if backwards else "()"
    side: list[Token] = []
    depth, wanted, at = 0, True, 0
    while at < len(tokens):
        words = _units(tokens[at:]) if wanted == backwards else 0
        if at + words == len(tokens):
            break
        token = tokens[at + words]
        if wanted and (token.kind in ("number", opens) or (token.kind == "-" and not backwards)):
            depth, wanted = depth + (token.kind == opens), token.kind != "number"
        elif not wanted and (token.kind in OPERATORS or (token.kind == closes and depth)):
            signed = backwards and token.kind == "-" and token.end == side[-1].start and not _ends(tokens[at + 1 :])
            depth, wanted = depth - (token.kind == closes), token.kind != closes and not signed
        else:
            break
        side.append(token)
        at += words + 1
    beyond = tokens[at] if at < len(tokens) else None
    if not side or wanted or depth or at >= MOST_TOKENS - 1:
        return []
    glued = beyond and beyond.kind == "word" and (beyond.end == side[-1].start or beyond.start == side[-1].end)
    unclear = beyond and (beyond.kind in ("number", "unclear", "other", opens) or _RECASTS.fullmatch(beyond.text))
    aside = beyond and beyond.kind == opens and not backwards and beyond.start > side[-1].end
    # "a total of 6 * 14" is whole, and "half of 6 + 14" is not.
    share = any(each.kind in ("number", ")") or _SHARE.fullmatch(each.text) for each in tokens[at + 1 : at + 2])
    plain = beyond and beyond.text.lower() == "of" and not (backwards and share)
    return [] if glued or (unclear and not aside and not plain) else side


def _units(tokens: Sequence[Token]) -> int:
    count = 0
    for token in tokens[:MOST_UNIT_WORDS]:
        if token.kind != "word" or _NO_UNIT.fullmatch(token.text) or _RECASTS.fullmatch(token.text):
            break
        count += 1
    return count


def _ends(backwards: Sequence[Token]) -> bool:
    """Whether an operand ends here, so that a minus after it is no sign."""
    return any(token.kind in ("number", ")", "other") for token in backwards[_units(backwards) :][:1])


def _problem(line: str, left: Sequence[Token], right: Sequence[Token]) -> str | None:
    stated, after = line[left[0].start : left[-1].end], line[right[-1].end :]
    claimed = line[right[0].start : right[-1].end]
    try:
        value, claim = value_of(list(left)), value_of(list(right))
    except ZeroDivisionError:
        return f"{stated} = {claimed} divides by zero"
    except OverflowError:
        return None
    whole = line[max(0, left[0].start - 1) : right[-1].end + len(re.split(r"[.,;]", after)[0][:24])]
    whole = re.sub(r"(?i)(?:\bper |/)[a-z]+", "", whole)  # a rate changes no unit
    if _SCALES.search(whole) or any(len(set(kind.findall(whole.lower()))) > 1 for kind in _MEASURES):
        return None
    if "%" in stated + claimed and (value == 100 * claim or any(token.kind in "+-" for token in left)):
        return None
    running = "=" in after and right[0].kind == "number" and value == number(right[0].text)  # 3 + 4 = 7 + 2 = 9
    if value == claim or running or _is_rounded(value, claim, right, after) or _is_rounded(claim, value, left, ""):
        return None
    if any(re.search(r"\.\d*(?:33|67)$", token.text) for token in left) and abs(value - claim) <= abs(claim) / 100:
        return None  # a third that was rounded
    if not any(token.kind in OPERATORS for token in left[1:]):
        return f"{claimed} is {_shown(claim)}, not {stated}"
    return f"{stated} is {_shown(value)}, not {claimed}"


def _is_rounded(value: Fraction, claim: Fraction, written: Sequence[Token], after: str) -> bool:
    if sum(token.kind == "number" for token in written) > 1:
        return False
    figure = written[-1].text
    places = len(figure.rstrip("%").partition(".")[2]) + 2 * figure.endswith("%")
    near = abs(value - claim) < Fraction(1, 10**places)
    return near and bool(places or _LEFT_OVER.match(after))


def _shown(value: Fraction) -> str:
    return str(value.numerator) if value.denominator == 1 else f"{Decimal(value.numerator) / value.denominator:.6g}"
