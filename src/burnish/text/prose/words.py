"""Count words as a word processor does."""

from burnish.text.patterns import regex

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = regex(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}][^\s{_UNSPACED}]*")


def words_in(text: str) -> list[str]:
    """List what stands between spaces and has a letter or a digit. Each Chinese or Japanese character is a word."""
    return _WORD.findall(text)
