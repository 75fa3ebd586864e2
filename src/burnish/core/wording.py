"""What a finding's own words tell about the fix it wants. Checkers say this in English, not in fields."""

import re
from difflib import SequenceMatcher

from burnish.core.finding import Failure, Feedback, Finding, Gap, Miss, Verdict

_WORD = r"\w(?:[\w'’-]*\w)?"
_NOT_WORD = r"[^\w'’-]"
_Q = "[`'\"‘’“”]"
_SWAPS = tuple(
    re.compile(pattern, re.I)
    for pattern in (
        r"(?P<old>[\w'’-]{1,80}) ==> (?P<new>[^|\n]+)",
        rf"(?:^|: ){_Q}?(?P<old>{_WORD}){_Q}? (?:->|→|=>) (?P<new>{_Q}?{_WORD}{_Q}?(?:, {_Q}?{_WORD}{_Q}?)*)$",
        rf"{_Q}(?P<old>{_WORD}){_Q} (?:should be|is a misspelling of) (?P<new>{_Q}{_WORD}{_Q}(?:, {_Q}{_WORD}{_Q})*)",
        rf"{_Q}(?P<old>{_WORD}){_Q}[^`'\"]{{0,40}}did you mean {_Q}(?P<new>{_WORD}){_Q}",
        rf"use {_Q}(?P<new>{_WORD}){_Q} instead of {_Q}(?P<old>{_WORD}){_Q}",
    )
)
_HINTED = re.compile(rf"(?:(?:use|did you mean|should be|replace with):? )?{_Q}?({_WORD}){_Q}?[.?]?", re.I)
_QUOTED = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|‘([^’]+)’|(?<!\w)'(.+?)'(?!\w)")

_LENGTH = re.compile(
    r"too (?:long|many|large|big|wordy)|longer than|over-?long|length|\blimit|exceed|at most|shorten|concise"
    r"|wordy|verbose|\d+ (?:char|word|byte|line|token)",
    re.I,
)
_LACK = re.compile(r"too (?:short|few)|at least|missing|lacks", re.I)
_ABSENCE = re.compile(r"missing|lacks|(?:does not|doesn.t|never|must|should) (?:mention|include|contain|use)\b", re.I)
_SURPLUS = re.compile(r"duplicat|repeats|repeated|\btodo\b|\bfixme\b|placeholder|leftover|irrelevant", re.I)
_REMOVAL = re.compile(
    r"unused|never used|not used|unreachable|unnecessary|useless|redundant|redefin|remov|delet|not allowed"
    r"|forbid|banned|unexpected|non-unique|debug|commented.out|no effect|\bfound$|\bstray\b",
    re.I,
)
_LAYOUT = re.compile(r"indent|whitespace|\bspac(?:e|es|ing)\b|\btabs?\b|newline|blank line|line.(?:too.)?l[oe]ng", re.I)
_FACTS = re.compile(
    r"number|numer|digit|figure|total|value|price|\bdates?\b|year|version|link|\burl|http|\bcode\b|backtick"
    r"|wrong|incorrect|outdated|stale|mismatch",
    re.I,
)
_LESS = re.compile(
    r"remov|delet|omit|summar|condens|\b(?:cut|drop|trim|short|brief|strip|lose|only|rid of|without)"
    r"|(?:leave|take)\b.*\bout\b",
    re.I,
)
# A person's words for wanting a figure changed.
_RECKONING = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|hundred|half|double|hour|day|week|month|time|cost"
    r"|later|earlier|update|correct|convert|replace|instead)",
    re.I,
)


def _words(finding: Finding) -> str:
    if isinstance(finding, Miss):  # its words are the case's, and say nothing of the draft
        return ""
    # A failure quotes whole logs, in which any word turns up sooner or later.
    message = finding.message[:200] if isinstance(finding, Failure) else finding.message
    return " ".join(filter(None, (finding.rule, finding.hint, message)))


def is_word(text: str) -> bool:
    return re.fullmatch(_WORD, text) is not None


def named_swap(finding: Finding) -> tuple[str, tuple[str, ...]] | None:
    """The wrong word and its possible replacements, where the finding names both."""
    for pattern in _SWAPS:
        found = pattern.search(finding.message[:500])
        if found and finding.quote in (None, found["old"]):
            choices = (choice.strip().strip("`'\"‘’“”") for choice in found["new"].split(","))
            return found["old"], tuple(filter(None, choices))
    hinted = _HINTED.fullmatch(finding.hint or "")
    if hinted and finding.quote and is_word(finding.quote) and not _REMOVAL.match(hinted[1]):
        return finding.quote, (hinted[1],)
    return None


def respelling(message: str, text: str, *, first: bool) -> tuple[str, str] | None:
    """Where a message quotes only the right form of a word: the wrong one, which `text` holds, and the right.

    `text` starts one character before the finding's column, unless that is the `first` of the file.
    """
    words = re.match(rf"{'' if first else _NOT_WORD}({_WORD})(?:\s+({_WORD}))?", text)
    fragments = quoted(message)
    if not words or len(fragments) != 1 or not is_word(fragments[0]):
        return None
    one, two = (SequenceMatcher(None, w.lower(), fragments[0].lower()).ratio() for w in (words[1], words[0]))
    return (words[1], fragments[0]) if one >= 0.6 and one >= two else None


def quoted(message: str) -> list[str]:
    """The fragments that the message puts in quotation marks, longest first."""
    return sorted(("".join(groups) for groups in _QUOTED.findall(message[:1000])), key=len, reverse=True)


def about_length(finding: Finding) -> bool:
    if isinstance(finding, Gap):  # less time, memory or size may well take less text
        return not finding.maximize
    words = _words(finding)
    return bool(finding.amount or _LENGTH.search(words)) and not _LACK.search(words)


def about_lack(finding: Finding) -> bool:
    """It wants text added, and none changed."""
    return not isinstance(finding, Failure) and bool(_ABSENCE.search(finding.message)) and not allows_removal(finding)


def about_surplus(finding: Finding) -> bool:
    """It says that the text around its quote should not be there at all."""
    return about_length(finding) or bool(_SURPLUS.search(_words(finding)))


def allows_removal(finding: Finding) -> bool:
    return about_surplus(finding) or bool(_REMOVAL.search(_words(finding)))


def wants_less(finding: Finding) -> bool:
    """Of a finding with no place: text may go, anywhere."""
    return about_surplus(finding) or (isinstance(finding, Verdict) and bool(_LESS.search(_words(finding))))


def about_the_file(finding: Finding) -> bool:
    """It wants a whole file gone, and not something in it."""
    return (
        allows_removal(finding) and bool(re.search(r"(?i)\b(?:file|module)\b", _words(finding))) and not finding.quote
    )


def about_layout(finding: Finding) -> bool:
    return bool(_LAYOUT.search(_words(finding)))


def about_line_ends(finding: Finding) -> bool:
    return bool(re.search(r"(?i)crlf|carriage|line.?(?:end|break)|new.?line char", _words(finding)))


def about_markup(finding: Finding) -> bool:
    return bool(re.search(r"(?i)emphas|bold|italic|strong|markup|markdown|format|asterisk|\bMD\d", _words(finding)))


def about_fact(finding: Finding, fact: str) -> bool:
    """It concerns this number, link or code span, or such things in general."""
    if isinstance(finding, Feedback) and _RECKONING.search(finding.message):
        return True
    return fact.strip("`") in f"{finding.message} {finding.hint or ''}" or bool(_FACTS.search(_words(finding)))
