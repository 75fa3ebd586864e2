"""Compare what a probe printed, without the parts that differ by chance."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from glob import escape

VARIES = "<varies>"
"""Stands in a result for what one version did not repeat. It matches any text."""
LONGEST_RESULT = 2000
ADDRESS = r"(?<= at )0x[0-9a-fA-F]+"
"""Where addresses are not randomised, each version would repeat its own."""
_WORD = re.compile(r"[\w:./+-]+|\W")


def result_of(output: str) -> str:
    """The part of a probe's output that is compared."""
    return re.sub(ADDRESS, "0x", output.strip()[:LONGEST_RESULT])


def repeated(results: Sequence[str]) -> str:
    """What all these results of one version have in common, with `VARIES` in place of the rest."""
    by_line = [result.split("\n") for result in results]
    if len(set(map(len, by_line))) > 1:
        return VARIES
    return "\n".join(map(_repeated_in_line, zip(*by_line, strict=True)))


def _repeated_in_line(lines: Sequence[str]) -> str:
    by_word = [_WORD.findall(line) for line in lines]
    if len(set(map(len, by_word))) > 1:
        return VARIES
    return "".join(words[0] if len(set(words)) == 1 else VARIES for words in zip(*by_word, strict=True))


def matches(result: str, expected: str) -> bool:
    return result == expected or fnmatchcase(result, "*".join(map(escape, expected.split(VARIES))))


def differ(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether no result of either version is one that the other might have given. A steady old one must stay so."""
    before, after = repeated(old), repeated(new)
    if any(matches(each, before) for each in new):
        return False
    return VARIES not in before or not any(matches(each, after) for each in old)
