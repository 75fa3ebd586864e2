"""Put back the curly quotes and no-break spaces that a model made plain while it fixed something else."""

import re
from collections.abc import Iterator

from burnish.text.diff import runs
from burnish.text.patterns import regex

DOUBLE, SINGLE, SPACES = "“”„«»", "‘’‚‹›", "\u00a0\u202f\u2009"
_MARK = regex(f"[{DOUBLE}{SINGLE}{SPACES}]")
_STRAIGHT = str.maketrans(DOUBLE + SINGLE + SPACES, '"' * len(DOUBLE) + "'" * len(SINGLE) + " " * len(SPACES))
# Code and tags are single tokens, since their quotes are syntax. A guillemet brings its space.
_TOKEN = (
    r"`[^`\n]{1,200}`|<[A-Za-z][^<>]{0,1000}>"
    rf"|«[ {SPACES}](?=\w)|(?<=\S)[ {SPACES}]»(?!\w)|[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|(?s:.)"
)
_SPACED_PUNCTUATION = frozenset(";:!?%€")


def has_marks(text: str) -> bool:
    return _MARK.search(text) is not None


def straightened(text: str) -> str:
    """The text with straight quotes and plain spaces. Every offset stays the same."""
    return text.translate(_STRAIGHT)


def restored(old: str, new: str, escaped_quote: str = "") -> str:
    """Return `new` with the curly quotes and no-break spaces of `old` put back where it made them plain.

    `escaped_quote` is a pattern for how the format writes a straight quote within a string.
    """
    if not has_marks(old):
        return new
    token = re.compile(f"{escaped_quote}|{_TOKEN}" if escaped_quote else _TOKEN)
    before, after = token.findall(old), token.findall(new)
    texts = _Texts(before, after)
    texts.restore_spaces()
    texts.restore_apostrophes()
    texts.restore_quotations('"')
    texts.restore_quotations("'")
    return "".join(texts.result)


def _plain(token: str) -> str:
    if token in ('\\"', '""') or token.strip() in ("«", "»"):
        return '"'
    return straightened(token)


class _Texts:
    """Two texts as tokens, lined up as if both were plain."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = ["", *old, ""], ["", *new, ""]
        self._old_plain, self._new_plain = list(map(_plain, self._old)), list(map(_plain, self._new))
        self.result = list(self._new)
        self._source: dict[int, int] = {}
        """For each new token that stayed, its index among the old ones."""
        i = j = 0
        for run in runs(self._old_plain, self._new_plain):
            self._source.update(zip(range(j, run.new.start), range(i, run.old.start), strict=True))
            i, j = run.old.end, run.new.end
        self._source.update(zip(range(j, len(self._new)), range(i, len(self._old)), strict=True))

    def _stayed(self, at: int, *sides: int) -> str | None:
        """The old form of a token that stayed, along with its neighbours on these sides."""
        source = self._source.get(at)
        if source is None or any(self._source.get(at + side) != source + side for side in sides):
            return None
        return self._old[source]

    def restore_spaces(self) -> None:
        usual = {
            _setting(self._old_plain, at): token for at, token in enumerate(self._old) if token and token in SPACES
        }
        for at, token in enumerate(self._new):
            if token == " ":
                self.result[at] = self._stayed(at, -1, 1) or usual.get(_setting(self._new_plain, at), token)
            elif token in _SPACED_PUNCTUATION and at in self._source and not self._new[at - 1].isspace():
                space = self._old[self._source[at] - 1]
                if space and space in SPACES:
                    self.result[at] = space + token
            elif len(token) > 2 and not has_marks(token):
                self.result[at] = self._stayed(at) or token

    def restore_apostrophes(self) -> None:
        used = {token for at, token in enumerate(self._old) if token in ("'", "’") and _is_in_word(self._old, at)}
        for at, token in enumerate(self._new):
            if token != "'":
                continue
            if was := self._stayed(at, -1, 1):
                self.result[at] = was
            elif used == {"’"} and _is_in_word(self._new, at):
                self.result[at] = "’"

    def restore_quotations(self, mark: str) -> None:
        """Restore both quote marks of each quotation, or neither. A quotation is matched by its first or last word."""
        styles: dict[object, tuple[str, str]] = {}
        for start, end in _quotations(self._old, self._old_plain, mark, curly=True):
            for key in (start, end, ("first", self._old[start + 1]), ("last", self._old[end - 1])):
                styles[key] = self._old[start], self._old[end]
        for at, token in enumerate(self._new):
            if self._new_plain[at] == mark and not has_marks(token) and has_marks(self._stayed(at, -1, 1) or ""):
                self.result[at] = self._old[self._source[at]]
        for start, end in _quotations(self._new, self._new_plain, mark, curly=False):
            ends = self._stayed(start, 1), self._stayed(end, -1)
            if any(was and not has_marks(was) for was in ends):
                continue
            keys = [self._source[at] for at, was in zip((start, end), ends, strict=True) if was]
            words = ("first", self._new[start + 1]), ("last", self._new[end - 1])
            if style := next(filter(None, map(styles.get, [*keys, *words])), None):
                self.result[start], self.result[end] = style


def _setting(tokens: list[str], at: int) -> tuple[str, str]:
    """What stands on either side of a space. All numbers are alike, and so is whatever precedes punctuation."""
    before, after = ("0" if token.isdecimal() else token for token in (tokens[at - 1], tokens[at + 1]))
    return "" if after in _SPACED_PUNCTUATION else before, after


def _is_in_word(tokens: list[str], at: int) -> bool:
    return tokens[at - 1].isalnum() and tokens[at + 1].isalpha()


def _quotations(tokens: list[str], plain: list[str], mark: str, *, curly: bool) -> Iterator[tuple[int, int]]:
    """The indexes of both ends of each curly, or each straight, quotation within a paragraph."""
    is_escaped = any(token in ('\\"', '""') for token in tokens)
    start = None
    for at, token in enumerate(tokens):
        if token == "\n" == tokens[at - 1]:
            start = None
        if plain[at] != mark or has_marks(token) != curly or (is_escaped and token == '"'):
            continue
        if mark == "'" and _is_in_word(tokens, at):
            continue
        if start is not None:
            yield start, at
            start = None
        elif not tokens[at + 1].isspace():
            start = at
