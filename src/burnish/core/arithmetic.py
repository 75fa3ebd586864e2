"""Recompute the equations in a line of text, in exact fractions. Nothing is executed.

What cannot be read for certain, such as algebra or a change of units, is passed over: a false alarm would
block a sound step.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from burnish.core.finding import Finding

MOST_TOKENS, MOST_BITS, MOST_UNIT_WORDS = 120, 4000, 3
_OPERATORS = {
    "+": r"\+|\bplus\b",
    "-": r"[-−]|\bminus\b",
    "^": r"\^|(?<=[\d)])\*\*(?=[\d(])|(?<=[\d)] )\*\*(?= [\d(])",
    "*": r"(?<!\*)\*(?!\*)|[×·]|\\times|\\cdot|\btimes\b|(?<=%) of\b|(?<=\d)x(?=\d)|(?<= )x(?= [$€£(]?\d)",
    "/": r"[/÷]|\\div|\bdivided by\b",
}
_KINDS = {
    "bullet": r"^\s*(?:[-*+]|\d+[.)])\s",
    "unclear": r"[<>!=~]=|=>|\d+(?::\d+)+|0\d+|\d+(?:\.\d+){2,}|\d+(?:,\d{1,2}|,\d{4,})\b|\d{41,}",
    "number": r"(?:(?:\d{1,3}(?:,\d{3}){1,12}|\d{1,40})(?:\.\d{1,40})?|(?<!\w)\.\d{1,40})%?",
    **_OPERATORS,
    "(": r"\(",
    ")": r"\)",
    "=": "=",
    "word": r"[^\W\d_]{2,}(?:[/'’-][^\W\d_]+)*",
    "blank": r"[\s$€£`]|\*\*",
    "stop": r"[.,;:?\"“”]|!(?<!\d!)|(?<= )a(?= [a-z]{2})",
    "other": ".",
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()), re.I | re.S)
_NO_UNIT = re.compile(r"the|and|is|are|was|so|then|to|has|have|gives|which|but|or|if|in|for", re.I)
_RECASTS = re.compile(r"of|by|from|than|mod|modulo|root|sqrt|log|ln|sin|cos|tan|half|twice|double|squared|cubed", re.I)
_SCALES = re.compile(r"\b(?:hundred|thousand|million|billion|dozen|percent|mod|base|binary|squared|cubed)", re.I)
_MEASURES = [
    re.compile(rf"(?<![a-z])({units})(?:e?s)?(?![a-z])", re.I)
    for units in (
        "sec|second|min|minute|hr|hour|day|week|month|year",
        "mm|cm|km|metre|meter|inch|foot|feet|yard|mile",
        "kg|gram|ton|tonne|pound|ounce",
        "ml|litre|liter|cup|pint|gallon",
        r"cent|pence|dollar|euro|[$€£]",
    )
]
_LEFT_OVER = re.compile(r"[^=.]{0,30}?\b(?:remainder|r ?\d|left ?over|round|full|whole)", re.I)


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def slips(line: str) -> Iterator[Finding]:
    kinds = list(_KINDS)
    matches = _TOKEN.finditer(line) if "=" in line else ()
    tokens = [_Token(kinds[(found.lastindex or 0) - 1], found[0], *found.span()) for found in matches]
    tokens = [token for token in tokens if token.kind not in ("blank", "bullet")]
    for at in (at for at, token in enumerate(tokens) if token.kind == "="):
        left = _side(tokens[max(0, at - MOST_TOKENS) : at][::-1], backwards=True)[::-1]
        right = _side(tokens[at + 1 : at + MOST_TOKENS], backwards=False)
        if left and right and any(token.kind in _OPERATORS for token in (*left[1:], *right[1:])):
            start, end = left[0].start, right[-1].end
            if problem := _problem(line, left, right):
                yield Finding(problem, rule="sum", quote=line[start:end], column=start + 1)


def _side(tokens: Sequence[_Token], *, backwards: bool) -> list[_Token]:
    """The expression beside an equals sign, without its units; nothing where more may belong to it."""
    opens, closes = ")(" if backwards else "()"
    side: list[_Token] = []
    depth, wanted, at = 0, True, 0
    while at < len(tokens):
        words = _units(tokens[at:]) if wanted == backwards else 0
        if at + words == len(tokens):
            break
        token = tokens[at + words]
        if wanted and (token.kind in ("number", opens) or (token.kind == "-" and not backwards)):
            depth, wanted = depth + (token.kind == opens), token.kind != "number"
        elif not wanted and (token.kind in _OPERATORS or (token.kind == closes and depth)):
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
    remainder = beyond and not backwards and beyond.text.lower() in ("of", "r")
    return [] if glued or (unclear and not aside and not remainder) else side


def _units(tokens: Sequence[_Token]) -> int:
    count = 0
    for token in tokens[:MOST_UNIT_WORDS]:
        if token.kind != "word" or _NO_UNIT.fullmatch(token.text) or _RECASTS.fullmatch(token.text):
            break
        count += 1
    return count


def _ends(backwards: Sequence[_Token]) -> bool:
    """Whether an operand ends here, so that a minus after it is no sign."""
    return any(token.kind in ("number", ")", "other") for token in backwards[_units(backwards) :][:1])


def _problem(line: str, left: Sequence[_Token], right: Sequence[_Token]) -> str | None:
    stated, after = line[left[0].start : left[-1].end], line[right[-1].end :]
    claimed = line[right[0].start : right[-1].end]
    try:
        value, claim = _value(list(left)), _value(list(right))
    except ZeroDivisionError:
        return f"{stated} = {claimed} divides by zero"
    except OverflowError:
        return None
    whole = line[max(0, left[0].start - 1) : right[-1].end + len(re.split(r"[.,;]", after)[0][:24])]
    if _SCALES.search(whole) or any(len(set(kind.findall(whole.lower()))) > 1 for kind in _MEASURES):
        return None
    if "%" in stated + claimed and (value == 100 * claim or any(token.kind in "+-" for token in left)):
        return None
    running = "=" in after and right[0].kind == "number" and value == _number(right[0].text)  # 3 + 4 = 7 + 2 = 9
    if value == claim or running or _is_rounded(value, claim, right, after) or _is_rounded(claim, value, left, ""):
        return None
    if not any(token.kind in _OPERATORS for token in left[1:]):
        return f"{claimed} is {_shown(claim)}, not {stated}"
    return f"{stated} is {_shown(value)}, not {claimed}"


def _is_rounded(value: Fraction, claim: Fraction, written: Sequence[_Token], after: str) -> bool:
    if sum(token.kind == "number" for token in written) > 1:
        return False
    figure = written[-1].text
    places = len(figure.rstrip("%").partition(".")[2]) + 2 * figure.endswith("%")
    near = abs(value - claim) < Fraction(1, 10**places)
    return near and bool(places or _LEFT_OVER.match(after))


def _number(text: str) -> Fraction:
    return Fraction(text.rstrip("%").replace(",", "")) / (100 if text.endswith("%") else 1)


def _value(tokens: list[_Token], least: int = 0) -> Fraction:
    """By precedence climbing. It uses up the tokens that it reads."""
    first = tokens.pop(0)
    if first.kind == "number":
        value = _number(first.text)
    elif first.kind == "-":
        value = -_value(tokens, 2)
    else:
        value = _value(tokens)
        tokens.pop(0)
    while tokens and (level := {"+": 0, "-": 0, "*": 1, "/": 1, "^": 2}.get(tokens[0].kind, -1)) >= least:
        operator = tokens.pop(0).kind
        value = _applied(operator, value, _value(tokens, min(level + 1, 2)))
    return value


def _applied(operator: str, one: Fraction, other: Fraction) -> Fraction:
    bits = max(one.numerator.bit_length(), one.denominator.bit_length())
    if bits > MOST_BITS or (operator == "^" and (other.denominator != 1 or bits * abs(other) > MOST_BITS)):
        raise OverflowError
    if operator in "+-":
        return one + other if operator == "+" else one - other
    return one ** int(other) if operator == "^" else one * other if operator == "*" else one / other


def _shown(value: Fraction) -> str:
    return str(value.numerator) if value.denominator == 1 else f"{Decimal(value.numerator) / value.denominator:.6g}"
