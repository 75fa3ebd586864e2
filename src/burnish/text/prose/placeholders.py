"""Words that a model writes in place of text that it did not copy, such as "rest unchanged"."""

import re
from collections import Counter

from burnish.text.patterns import regex

_WORDS = (
    r"\b(?:rest|remainder|remaining|everything else|other \w+)\b[^.\n]{0,40}?"
    r"\b(?:unchanged|the same|as before|as is|omitted|goes here)"
)
# Those words are also ordinary English. They count where they open a bracket or a comment line, or text was lost.
_PLAIN = regex(_WORDS, re.I)
_MARKED = regex(
    rf"(?:\.\.\.|…|[(\[]|^[ \t]*(?:#|//|/\*|<!--)) ?(?:(?:all|the) ){{0,2}}{_WORDS}"
    r"|(?:\.\.\.|…|[(\[<#]|//|/\*) ?(?:(?:the )?rest of (?:the |your )?(?:code|file|text|document|function)"
    r"|existing (?:code|content|text)|unchanged\b|same as (?:before|above)|omitted for brevity|truncated\])",
    re.I | re.M,
)
_ELLIPSIS_LINE = regex(r"^[ \t]*((?:#|//) ?|[(\[])?(?:\.\.\.|…)[)\]]?[ \t]*$", re.M)
FEW_WORDS = 8


def placeholder(old: str, new: str) -> str | None:
    stands_in = _gains(_MARKED, old, new) or (_gains(_PLAIN, old, new) and _loses_text(old, new))
    # Three bare dots are also Python, so they count only where text was lost.
    dots = Counter(_ELLIPSIS_LINE.findall(new)) - Counter(_ELLIPSIS_LINE.findall(old))
    trails_off = any(marked or len(new) < len(old) for marked in dots)
    return "it put a placeholder where the text should be" if stands_in or trails_off else None


def _gains(pattern: re.Pattern[str], old: str, new: str) -> bool:
    return len(pattern.findall(new)) > len(pattern.findall(old))


def _loses_text(old: str, new: str) -> bool:
    """Whether several lines, or the whole text, are gone. Lines with placeholder words count as gone."""
    before = [line for line in old.splitlines() if line.strip()]
    after = [line for line in new.splitlines() if line.strip() and not _PLAIN.search(line)]
    if after:
        return len(before) - len(after) > 1
    return bool(before) and (len(new) < len(old) or len(new.split()) <= FEW_WORDS)
