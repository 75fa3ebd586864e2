"""Guess a word's role from its line alone, in data or in a language that has no parser."""

import re

from burnish.text.code.words import Word, qualifier
from burnish.text.draft import Span
from burnish.text.patterns import regex

REACH = 300
_KEYWORDS = regex(
    r"(?i)and|as|begin|break|case|catch|class|const|continue|def|defp|do|done|elif|else|elseif|elsif|end|eq|false|fi"
    r"|fn|for|from|fun|func|function|if|import|in|is|let|local|my|ne|new|nil|none|not|null|or|private|public|return"
    r"|select|self|static|sub|then|this|true|try|unless|use|val|var|when|where|while|with"
)
_COMMENT = regex(r"(?<!\S)(?:#|//|--|/\*)(?:\s|$)")
_DECLARED_AFTER = regex(r"\b(?:defp?|fn|fun|func|function|sub|class) +$")


def read_plain_word(text: str, span: Span, *, is_data: bool) -> Word | None:
    """Classify the word at `span` from its line. None for a word that is a keyword in many languages."""
    name = span.of(text)
    before = text[max(0, span.start - REACH) : span.start].rpartition("\n")[2]
    after = text[span.end : span.end + REACH]
    if _COMMENT.search(before):
        return Word(name, span.start, "remark")
    if is_data and re.match(r"""[\w.-]*["']?[ \t]*(?::(?:\s|$|["\d\[{])|=|\]+\s*$)""", after, re.M):
        return Word(name, span.start, "key", "key")
    if _KEYWORDS.fullmatch(name):
        return None
    if before.count('"') % 2:
        is_sentence = " " in before.rpartition('"')[2] + after.partition('"')[0]
        return Word(name, span.start, "remark" if is_sentence and not before.endswith(("$", "{")) else "string")
    if is_data:
        return Word(name, span.start, "string")
    if (owner := qualifier(text, span.start)) is not None:
        return Word(name, span.start, "dotted", None, (owner,))
    return Word(name, span.start, "bare", "name" if _DECLARED_AFTER.search(before) else None)
