"""What a respelling needs in code: the other uses of a name, and the quotes of a string."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict

from burnish.core.edits.hunks import Hunk
from burnish.core.edits.respelling.pieces import Pieces
from burnish.core.edits.respelling.rewrite import WORD
from burnish.text import code as syntax
from burnish.text.diff import Change
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_prose

LONGEST_NAME = 200
_QUOTES = re.compile(r"(?:\\*+[\"'`])+")
_KEY = re.compile(r"\w{0,2}[\"'`]+[\w.:-]+[\"'`]+")
_COMPOUND = re.compile(r"[^\W_]_+[^\W_]|[a-z][A-Z]")
_PAGES = (".html", ".htm", ".xhtml", ".xml", ".svg")


def take_other_uses(pieces: Pieces) -> None:
    """Tie each respelt name to its other uses that the candidate respelt too, in any file."""
    names = _Names(pieces.draft)
    respelt: dict[str, list[Hunk]] = defaultdict(list)
    parts: dict[str, dict[Span, str]] = defaultdict(dict)
    for hunk in pieces.words:
        text = pieces.draft.text(hunk.path)
        span = _name_around(text, hunk.span)
        if not is_prose(hunk.path, text) and names.is_name(hunk.path, span):
            respelt[span.of(text)].append(hunk)
            part = Span(hunk.span.start - span.start, hunk.span.end - span.start)
            parts[span.of(text)].setdefault(part, hunk.text)
    if not respelt:
        return
    changed = _ChangedWords(pieces)
    for name, hunks in respelt.items():
        uses = [(path, span) for path, span in changed.places_of(name) if names.is_name(path, span)]
        pieces.tie(hunks)
        for part, word in parts[name].items():
            places = [(path, Span(span.start + part.start, span.start + part.end)) for path, span in uses]
            taken = [pieces.take_likewise(path, span, [word]) for path, span in places]
            if changed.all_became(name, name[: part.start] + word + name[part.end :]):
                taken += [pieces.take(path, span, word) for path, span in places]  # the uses that also moved
            pieces.tie([hunks[0], *taken])


def take_quotes(pieces: Pieces) -> None:
    """Where a word in a string gains or loses a quote mark, take the string's changed quotes and escapes."""
    seen = set()
    for hunk, landing in list(pieces.words.items()):
        path, old, new = hunk.path, pieces.draft.text(hunk.path), pieces.candidate.text(hunk.path)
        if is_prose(path, old) or not _QUOTES.search(hunk.span.of(old) + hunk.text):
            continue
        was = syntax.string_around(path, old, hunk.span)
        if was is None or (path, was) in seen:
            continue
        seen.add((path, was))
        now = syntax.string_around(path, new, Span(landing.start, landing.start + 1))
        before, after = pieces.marks(path, _QUOTES, Change(was, now or Span(0, 0)))
        if len(before) < 2 or len(after) < 2:
            continue
        if len(before) != len(after):
            before, after = [before[0], before[-1]], [after[0], after[-1]]
        quoting = [each for each in pieces.within(path, was) if _QUOTES.search(each.span.of(old) + each.text)]
        pieces.attach(quoting, pieces.differing(path, before, after))


class _ChangedWords:
    """The words that the candidate removed and wrote, in all files."""

    def __init__(self, pieces: Pieces) -> None:
        self._removed: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._written: Counter[str] = Counter()
        for path, rewrites in pieces.rewrites.items():
            for rewrite in rewrites:
                for change in rewrite.changes:
                    self._written.update(WORD.findall(rewrite.new, *change.new))
                    for word in WORD.finditer(rewrite.old, *change.old):
                        self._removed[word[0]].append((path, word.start()))

    def all_became(self, name: str, new_name: str) -> bool:
        """Whether the new name is written at least as often as the old one is removed."""
        return self._written[new_name] >= len(self._removed[name])

    def places_of(self, name: str) -> list[tuple[str, Span]]:
        return [(path, Span(start, start + len(name))) for path, start in self._removed[name]]


class _Names:
    """Tells identifiers and string keys from the words of comments, messages and documents."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def is_name(self, path: str, span: Span) -> bool:
        text = self._draft.text(path)
        marked = text.endswith(("`", "{", "$", ".", "%("), 0, span.start) or text.startswith(("(", "`"), span.end)
        if marked or _COMPOUND.search(span.of(text)):
            return True
        if is_prose(path, text) or self._in_comment(path, span):
            return False
        if string := syntax.string_around(path, text, span):
            return _KEY.fullmatch(text, *string) is not None
        return not path.lower().endswith(_PAGES)

    def _in_comment(self, path: str, span: Span) -> bool:
        comments = syntax.comments(path, self._draft.text(path))
        index = bisect_right(comments, span.start, key=lambda comment: comment.start)
        return index > 0 and span.end <= comments[index - 1].end


def _name_around(text: str, span: Span) -> Span:
    before = WORD.match(text[max(0, span.start - LONGEST_NAME) : span.start][::-1])
    after = WORD.match(text, span.end, span.end + LONGEST_NAME)
    return Span(span.start - (before.end() if before else 0), after.end() if after else span.end)
