"""Text in quotation marks or backticks."""

from burnish.text.patterns import regex

_QUOTED = regex(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|‘([^’]+)’|(?<!\w)'(.+?)'(?!\w)")
LONGEST = 1000


def quoted(text: str) -> list[str]:
    """The quoted fragments, longest first."""
    return sorted(("".join(groups) for groups in _QUOTED.findall(text[:LONGEST])), key=len, reverse=True)


def without_quoted(text: str) -> str:
    return _QUOTED.sub("…", text[:LONGEST])
