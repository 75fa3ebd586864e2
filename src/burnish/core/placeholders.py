"""Words that a model writes in place of text that it did not copy, such as "rest unchanged"."""

import re
from collections import Counter

_PLACEHOLDER = re.compile(
    r"\b(?:rest|remainder|remaining|everything else|other \w+)\b[^.\n]{0,40}?"
    r"\b(?:unchanged|the same|as before|as is|omitted|goes here)"
    r"|(?:\.\.\.|…|[(\[<#]|//|/\*) ?(?:(?:the )?rest of (?:the |your )?(?:code|file|text|document|function)"
    r"|existing (?:code|content|text)|unchanged\b|same as (?:before|above)|omitted for brevity|truncated\])",
    re.I,
)
# After code on its line, "other values are unchanged" is an ordinary comment.
_REMARK = re.compile(r"(\S[ \t]{1,40}(?:#|//) )other\b", re.I)
_ELLIPSIS_LINE = re.compile(r"^[ \t]*((?:#|//) ?|[(\[])?(?:\.\.\.|…)[)\]]?[ \t]*\r?$", re.M)


def placeholder(old: str, new: str) -> str | None:
    before, after = (_PLACEHOLDER.findall(_REMARK.sub(r"\1", text)) for text in (old, new))
    stands_in = len(after) > len(before)
    # Three bare dots are also Python, so they count only where text was lost.
    dots = Counter(_ELLIPSIS_LINE.findall(new)) - Counter(_ELLIPSIS_LINE.findall(old))
    trails_off = any(marked or len(new) < len(old) for marked in dots)
    return "it put a placeholder where the text should be" if stands_in or trails_off else None
