"""Infer a finding's intent, topics and replacements from its message. No other module reads a finding's English."""

import re
from difflib import SequenceMatcher

from burnish.core.findings.defect import Topic
from burnish.core.findings.finding import Failure, Feedback, Finding, Intent, Miss
from burnish.text.patterns import regex
from burnish.text.prose.quotes import quoted, without_quoted
from burnish.text.prose.sentences import is_word

_WORD = r"\w(?:[\w'’-]*\w)?"
_NOT_WORD = r"[^\w'’-]"
_Q = "[`'\"‘’“”]"
_RESPELLINGS = (
    r"(?P<old>[\w'’-]{1,80}) ==> (?P<new>[^|\n]+)",
    rf"(?:^|: ){_Q}?(?P<old>{_WORD}){_Q}? (?:->|→|=>) (?P<new>{_Q}?{_WORD}{_Q}?(?:, {_Q}?{_WORD}{_Q}?)*)$",
    rf"{_Q}(?P<old>{_WORD}){_Q} (?:should be|is a misspelling of) (?P<new>{_Q}{_WORD}{_Q}(?:, {_Q}{_WORD}{_Q})*)",
)
# Of code, these are a compiler's guess or one of several right fixes.
_PREFERENCES = (
    rf"{_Q}(?P<old>{_WORD}){_Q}[^`'\"]{{0,40}}did you mean {_Q}(?P<new>{_WORD}){_Q}",
    rf"use {_Q}(?P<new>{_WORD}){_Q} instead of {_Q}(?P<old>{_WORD}){_Q}",
)
_HINTED = regex(rf"(?:(?:use|did you mean|should be|replace with):? )?{_Q}?({_WORD}){_Q}?[.?]?", re.I)

_LAYOUT = regex(
    r"indent|whitespace|\bspac(?:e|es|ing)\b|\btabs?\b|newline|blank line|line.(?:too.)?l[oe]ng|crlf|carriage", re.I
)
_LENGTH = regex(
    r"too (?:long|many|large|big|wordy|complex)|longer than|over-?long|length|\blimit|exceed|at most|shorten|concise"
    r"|wordy|verbose|\d+ (?:char|word|byte|line|token)",
    re.I,
)
_LACK = regex(r"too (?:short|few)|at least|missing|lacks", re.I)
_ABSENCE = regex(r"missing|lacks|(?:does not|doesn.t|never|must|should) (?:mention|include|contain|use)\b", re.I)
_SURPLUS = regex(r"duplicat|repeats|repeated|\btodo\b|\bfixme\b|placeholder|leftover|irrelevant", re.I)
_CODE_LENGTH = regex(
    r"too (?:long|large|big|complex)|too many (?:lines|statements|branches|return)|longer than|shorten|concise", re.I
)
_UNWANTED = regex(
    r"unused(?!.*must be used)|never (?:used|read|constructed)|not (?:used|accessed)|unreachable|dead.code"
    r"|redefin|not allowed|forbid|banned|non-unique|debug|commented.out|no effect|(?<!not )\bfound$",
    re.I,
)
# A linter says these of a bracket or a semicolon as often as of a statement.
_NEEDLESS = regex(r"unnecessary|useless|redundant|remov|delet|\bstray\b", re.I)
_TOPICS: dict[Topic, re.Pattern[str]] = {
    "facts": regex(
        r"number|numer|digit|figure|total|value|price|\bdates?\b|year|version|link|\burl|http|\bcode\b|backtick"
        r"|citation|footnote|entit(?:y|ies)|outdated|stale|mismatch",
        re.I,
    ),
    "markup": regex(r"emphas|bold|italic|strong|markup|markdown|format|asterisk|\bMD\d", re.I),
    "line ends": regex(r"crlf|carriage|line.?(?:end|break)|new.?line char", re.I),
    "typography": regex(
        r"\bquotes\b|quotation mark|apostroph|curly|(?:smart|straight) quot|typograph|n(?:o|on)-?break|nbsp|ascii"
        r"|unicode|U\+[0-9A-F]{4}|anführungszeichen|leerzeichen|guillemet|insécable|comillas|virgolette|引号|引用符",
        re.I,
    ),
    "file": regex(r"\b(?:file|module)\b", re.I),
    "dead code": regex(r"unreachable|never (?:be )?(?:executed|reached)", re.I),
}
_OF_FORM: tuple[Topic, ...] = "line ends", "typography"
"""The topics that a finding with no place may have. They only stop line ends and typography from being restored.

No guard reads them.
"""


def own_words(finding: Finding, flagged: str) -> str:
    """What the finding says, with all that it cites from the draft masked.

    `flagged` is the draft's text at its place. A variable called `limit` says nothing about length.
    """
    if isinstance(finding, Miss):  # its words are the case's
        return ""
    if isinstance(finding, Feedback):
        return f"{finding.hint or ''} {finding.message}"
    if isinstance(finding, Failure):  # its rule is a test's name, and it quotes logs in which any word turns up
        return without_quoted(finding.message.removeprefix(finding.rule or "")[:200])
    said = " ".join(without_quoted(part) for part in (finding.hint, finding.message) if part)
    if not quoted(finding.message):
        names = set(re.findall(r"\w+", flagged))
        said = re.sub(r"\w+", lambda word: "…" if word[0] in names else word[0], said)
    return f"{finding.rule or ''} {said}"


def intent(finding: Finding, words: str, *, prose: bool) -> Intent | None:
    """What a checker's finding wants done at its own place."""
    if _LAYOUT.search(words):
        return "layout"
    if (finding.amount or (_LENGTH if prose else _CODE_LENGTH).search(words)) and not _LACK.search(words):
        return "shorten"
    if _SURPLUS.search(words):
        return "remove"
    if _UNWANTED.search(words) or (_NEEDLESS.search(words) and (prose or not finding.rule)):
        # A style checker that wants a phrase removed does not want its sentence removed.
        return None if prose and finding.quote else "remove"
    return "add" if _ABSENCE.search(words) else None


def intent_for_the_whole(finding: Finding, words: str) -> Intent | None:
    """Infer the intent of a checker's finding that has no place: "shorten", "add" or "layout", but never "remove"."""
    if (finding.amount or _LENGTH.search(words)) and not _LACK.search(words):
        return "shorten"
    if _ABSENCE.search(words):
        return "add"
    return "layout" if _LAYOUT.search(words) else None


def topics(words: str, *, has_own_place: bool) -> frozenset[Topic]:
    return frozenset(topic for topic in (_TOPICS if has_own_place else _OF_FORM) if _TOPICS[topic].search(words))


def named_swap(finding: Finding, *, prose: bool) -> tuple[str, tuple[str, ...]] | None:
    """The wrong word and its possible replacements, where the finding names both."""
    for pattern in _RESPELLINGS + _PREFERENCES if prose else _RESPELLINGS:
        found = re.search(pattern, finding.message[:500], re.I)
        if found and finding.quote in (None, found["old"]):
            choices = (choice.strip().strip("`'\"‘’“”") for choice in found["new"].split(","))
            return found["old"], tuple(filter(None, choices))
    hinted = _HINTED.fullmatch(finding.hint or "")
    if (
        hinted
        and finding.quote
        and is_word(finding.quote)
        and not (_UNWANTED.match(hinted[1]) or _NEEDLESS.match(hinted[1]))
    ):
        return finding.quote, (hinted[1],)
    return None


def respelling(message: str, text: str, *, first: bool) -> tuple[str, str] | None:
    """Return the misspelt word in `text` and its correction, for a message that quotes only the correction.

    `text` starts one character before the finding's column, unless that is the `first` of the file.
    """
    words = re.match(rf"{'' if first else _NOT_WORD}({_WORD})(?:\s+({_WORD}))?", text)
    fragments = quoted(message)
    if not words or len(fragments) != 1 or not is_word(fragments[0]):
        return None
    one, two = (SequenceMatcher(None, w.lower(), fragments[0].lower()).ratio() for w in (words[1], words[0]))
    return (words[1], fragments[0]) if one >= 0.6 and one >= two else None
