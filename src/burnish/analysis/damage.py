"""Ways to make a draft plainly worse, to see which checks notice."""

import re
from collections.abc import Callable
from itertools import count

from burnish.text.sections import sections

_MISSPELT = {"the": "teh", "and": "adn", "which": "wich", "with": "wiht", "that": "taht"}


def _cut_short(text: str) -> str:
    return text[: len(text) // 2].rstrip(" \t\n.!?")


def _without_a_section(text: str) -> str:
    spans = [tuple(span) for span in sections(text)]
    if len(spans) < 2:  # with no sections, take paragraphs
        spans = [found.span() for found in re.finditer(r"(?:[^\n]*\S[^\n]*\n?)+", text)]
    start, end = max(spans[1:], key=lambda span: span[1] - span[0], default=(0, 0))
    return text[:start] + text[end:].lstrip("\n") if end else text


def _other_numbers(text: str) -> str:
    return re.sub(r"(?<![\w.])\d{1,15}", lambda number: str(int(number[0]) * 3 + 7), text)


def _with_typos(text: str) -> str:
    turn = count()

    def misspelt(found: re.Match[str]) -> str:
        word = found[0]
        if word in _MISSPELT:
            return _MISSPELT[word]
        if next(turn) % 4 == 0:
            return word[0] + word[2] + word[1] + word[3:]
        return word

    return re.sub(r"\b(?:the|and|[a-z]{4,})\b", misspelt, text)


DAMAGES: dict[str, Callable[[str], str]] = {
    "emptied": lambda text: "",
    "cut short": _cut_short,
    "section dropped": _without_a_section,
    "numbers changed": _other_numbers,
    "typos added": _with_typos,
}
