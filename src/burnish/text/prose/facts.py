"""The parts of prose that a rewording must carry over exactly: facts, and the slots of a template.

Numbers are read in any script, so that 三十天 and 30天 hold the same fact. A comma and a point stay as they are, since
1,234 means one thing in English and another in German.
"""

import re
import unicodedata
from decimal import Decimal

from burnish.text.patterns import regex

_HAN_DIGITS = dict(zip("〇零一二两兩三四五六七八九", [0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9], strict=True))
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
_HAN = "".join([*_HAN_DIGITS, *_HAN_UNITS])
_MEASURE = "[天年元円岁歲歳倍秒]|[个個ヶか]月|小时|小時|時間|週間|分钟|分鐘|分間|美元|欧元|公里|公斤"
_COUNTER = "[个個人次件名位台条條页頁章项項种種张張回日月周週米%％]"
_GROUPING = " \u00a0\u202f\u2009'’"
_PLAIN_MARKS = str.maketrans("−٫٬．", "-.,.", _GROUPING)

NUMBER = (
    rf"(?<![A-Za-z\d_.])[-−]?(?:\d{{1,3}}(?:[{_GROUPING}]\d{{3}}(?!\d))+|\d+)(?:[.,:٫٬．]\d+)*[千万萬亿億]?"
    r"|[¼-¾⅐-⅞]"
    # Han numerals are also parts of words, so they count only before a unit. A lone 一 is often just "a".
    rf"|(?<![{_HAN}])(?:(?<=百分之)[{_HAN}]{{1,16}}+|(?![万萬]|千[万萬])[{_HAN}]{{1,16}}+(?={_MEASURE}|(?<!(?<![{_HAN}])一){_COUNTER}))"
)
"""A pattern for one number."""

_LIST_MARKER = regex(r"^[ \t>]*\d{1,9}[.)](?=[ \t])", re.M)
_FACT = regex(
    r"""`[^`]{1,200}`                                   # a code span
    |https?://[^\s<>)\]"`\u3000-\u303f\uff00-\uffef]*[^\s<>)\]"`\u3000-\u303f\uff00-\uffef.,;:!?]  # an address
    |(?<=\]\()[^)\s]+                                   # the target of a link
    # Markup, whatever the format, is a mark joined to a name:
    |(?:[\\@&]|\#\+?)[A-Za-z](?:[\w:.-]{0,80}\w)?;?|&\#\w{1,7};  # a command, a reference or an entity
    |(?<![\w:]):[A-Za-z][\w:.+-]{0,40}:                 # a role or an attribute
    |\{+[^\s{}]{1,200}\}+|<+[^\s<>]{1,200}>+            # a group in braces or angles
    |\[+[^\s\[\]]{1,200}+\]++(?![(\[])                  # a keyword in brackets, which is not the words of a link
    """
    f"|(?P<number>{NUMBER})",
    re.X,
)
_CODE_SPAN = regex(r"``[^`]{1,200}``|`[^`\n]{1,200}`")
_SLOT = regex(
    r"""\{\{\s*[\w.| -]{1,80}\}\}
    |\$\{[\w.]{1,80}\}
    |(?<![\w\\}\]^$])\{(?:[^\W\d][\w.]{0,80}|\d)(?:![rsa])?(?::[^{}\s]{1,20})?\}  # not LaTeX's \emph{word}
    |%\(\w{1,80}\)[sdfr]
    |(?<![\w%])%(?:\d\$)?[sd](?!\w)
    """,
    re.X,
)


def plain_number(written: str) -> str:
    """What `NUMBER` matched, in ASCII digits and without the spaces that group them."""
    if written[0] in _HAN:
        return _from_han(written)
    plain = "".join(str(unicodedata.decimal(char, char)) for char in written.translate(_PLAIN_MARKS))
    amount, unit = plain[:-1], _HAN_UNITS.get(plain[-1])
    if unit and len(amount) < 16 and amount.replace(".", "", 1).isdecimal():
        return f"{(Decimal(amount) * unit).normalize():f}"
    return plain


def _from_han(numeral: str) -> str:
    if not any(char in _HAN_UNITS for char in numeral):
        return "".join(str(_HAN_DIGITS[char]) for char in numeral)
    total = group = digit = 0
    for char in numeral:
        unit = _HAN_UNITS.get(char)
        if unit is None:
            digit = _HAN_DIGITS[char]
        elif unit < 10**4:
            group, digit = group + (digit or 1) * unit, 0
        elif unit > total:
            total, group, digit = (total + group + digit or 1) * unit, 0, 0
        else:
            total, group, digit = total + (group + digit) * unit, 0, 0
    return str(total + group + digit)


def facts(text: str) -> list[str]:
    """The numbers, links, code spans and markup, in their order."""
    found = _FACT.finditer(_LIST_MARKER.sub("", text))
    return [plain_number(fact[0]) if fact["number"] else " ".join(fact[0].split()) for fact in found]


def without_facts(text: str) -> str:
    return _FACT.sub("", text)


def without_code_spans(text: str) -> str:
    return _CODE_SPAN.sub(" ", text)


def slots(text: str) -> list[str]:
    """The places where a program fills in a value, such as `{name}`, `{{ name }}` and `%(name)s`."""
    return ["".join(slot.split()) for slot in _SLOT.findall(text)]
