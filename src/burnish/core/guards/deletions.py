"""Guards against edits that pass a check by deleting what it looks at."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import PurePosixPath

from burnish.core.edits.edit import Edit
from burnish.core.findings.defect import Defect
from burnish.core.offer import Offer, Piece
from burnish.text import code as syntax
from burnish.text.draft import File, Span, split_lines
from burnish.text.formats.widening import units_around
from burnish.text.prose.sentences import split_sentences

# Below this many characters, losing half of a text is no sign of anything.
SHRINK_FLOOR = 60
FEW_LETTERS, FEW_WORDS = 20, 8
SAME_FILE = 80
# Keywords, constants, and the words that spell a literal the long way. None of them is content.
_KEYWORD = re.compile(
    r"if|else|elif|for|while|try|except|catch|finally|do|then|end|return|yield|break|continue|pass|not|and|or|in|is"
    r"|true|false|none|null|nil|undefined|as|with|dict|list|tuple|set"
)
_BINDING = re.compile(r"^[ \t]*+(?:(?:async )?for\b.*?\b(?:in|of)\b|[^=(<>!\n]*+=(?!=))", re.M)
_DIRECTIVE = re.compile(r"\W*(?:type:|noqa|pylint:|pyright:|eslint|@ts-|nolint|fmt:|pragma|-\*-)")
_SLASHED_COMMENT = re.compile(r"\s*(?://|/\*|\*(?:\s|/|$))")
_HASH_IS_CODE = re.compile(r"\.(?:[ch](?:pp|xx)?|cc|cs|mm?|rs|swift|[cm]?[jt]sx?|s?css)$")


def wants_less(defect: Defect) -> bool:
    return defect.finding.intent in ("remove", "shorten")


def protected(offer: Offer, piece: Piece, *, for_facts: bool = False) -> list[Span]:
    """The parts of the old text that no finding allows to go. A wordy phrase frees its sentence, but not the facts."""
    if any(map(wants_less, offer.unplaced_condensed)):
        return []
    extents = sorted(
        defect.span if for_facts and defect.finding.intent == "shorten" else _extent(piece, defect, defect.span)
        for defect in piece.touched
        if defect.span and wants_less(defect)
    )
    parts, (at, end) = [], piece.hunk.span
    for extent in extents:
        parts.append(Span(at, min(end, max(at, extent.start))))
        at = max(at, extent.end)
    parts.append(Span(min(at, end), end))
    return [part for part in parts if part.start < part.end]


def protected_text(offer: Offer, piece: Piece, *, for_facts: bool = False) -> str:
    return "".join(part.of(piece.file.text) for part in protected(offer, piece, for_facts=for_facts))


def _extent(piece: Piece, defect: Defect, span: Span) -> Span:
    """The span that may be deleted for a finding that asks to remove or shorten text."""
    file, path = piece.file, piece.hunk.path
    if piece.in_record:
        return piece.hunk.span
    if defect.finding.end_line:
        span = Span(span.start, max(span.end, file.lines(defect.finding.end_line).end))
    if piece.document:
        return units_around(path, file.text, span)
    first, last = (syntax.statement_around(path, file, Span(at, at + 1), None) for at in (span.start, span.end - 1))
    others = _lines_not_comments(path, file)
    line = others[bisect_left(others, file.line_at(first.start)) - 1] + 1
    return Span(file.lines(line).start, max(first.end, last.end))


@lru_cache(maxsize=4)
def _lines_not_comments(path: str, file: File) -> list[int]:
    """The numbers of the lines that are not comments, preceded by a 0."""
    return [0, *(number for number, line in enumerate(split_lines(file.text), 1) if not _is_comment(path, line))]


def deletion(offer: Offer, edit: Edit) -> str | None:
    """Give the reason if an edit deletes flagged text or a comment instead of fixing it. Moved text is not deleted."""
    pieces = [piece for piece in offer.pieces[edit] if not piece.hunk.removes and piece.hunk not in edit.tidying]
    if not any(piece.touched for piece in pieces):
        return None
    prose, code = [p for p in pieces if p.document], [p for p in pieces if not p.document and not p.in_record]
    fields = [piece for piece in pieces if piece.in_record]
    emptied = any(_words(protected_text(offer, piece)) and not _words(piece.new) for piece in fields)
    if emptied or _guts_prose(offer, prose) or _guts_code(offer, code):
        return "it deletes the text instead of fixing it"
    comment = _lost_comment(offer, code)
    return f'it deletes the comment "{comment[:80]}"' if comment else None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _quotes(pieces: Iterable[Piece]) -> str:
    """The flagged words that are still protected. Any fix may drop them."""
    return " ".join(d.finding.quote or "" for piece in pieces for d in piece.touched if not wants_less(d))


def _content(piece: Piece, text: str) -> str:
    """The part of a piece's old or new text that matters to a reader. Tags do not, and a row of figures does."""
    if piece.document is None or piece.is_prose:
        return text
    if piece.document.has_records and not piece.document.prose(piece.old):
        return text
    return piece.document.prose(text)


def _guts_prose(offer: Offer, pieces: Sequence[Piece]) -> bool:
    old = [_content(piece, protected_text(offer, piece)) for piece in pieces]
    new = [_content(piece, piece.new) for piece in pieces]
    # Counted in letters, since some scripts put no spaces between words.
    before, after, quoted = (len("".join(_words(" ".join(texts)))) for texts in (old, new, [_quotes(pieces)]))
    if before and not after:
        return True
    if before - quoted > max(FEW_LETTERS, 2 * after):
        return True
    sentences = ([_words(each) for text in texts for each in split_sentences(text)] for texts in (old, new))
    return bool(_gone(*sentences, share=0.75))


def _guts_code(offer: Offer, pieces: Sequence[Piece]) -> bool:
    old = [line for piece in pieces for line in _names_by_line(piece, protected_text(offer, piece))]
    new = [line for piece in pieces for line in _names_by_line(piece, piece.new)]
    before, after = sum(map(len, old)) - len(_words(_quotes(pieces))), sum(map(len, new))
    if before > max(FEW_WORDS, 2 * after):
        return True
    # A line was merged into another if each of its names lives on, or is a variable that the old lines bind.
    # One that other words replace was rewritten, unless it is the flagged line itself.
    living = set(chain(*new, *(_words(bound) for piece in pieces for bound in _BINDING.findall(piece.old))))
    gone = [line for line in _gone(old, new, share=1) if not living.issuperset(line)]
    if not gone:
        return False
    written = (Counter(chain(*new)) - Counter(chain(*old))).total()
    flagged = {line for piece in pieces for line in _flagged_lines(piece)}
    return any(len(line) > written or tuple(line) in flagged for line in gone)


def _flagged_lines(piece: Piece) -> set[tuple[str, ...]]:
    spans = {piece.file.lines_around(defect.span) for defect in piece.touched if defect.span}
    return {tuple(line) for span in spans for line in _names_by_line(piece, span.of(piece.file.text))}


def _is_comment(path: str, line: str) -> bool:
    return bool(_SLASHED_COMMENT.match(line)) or (line.lstrip().startswith("#") and not _HASH_IS_CODE.search(path))


def _names_by_line(piece: Piece, code: str) -> list[list[str]]:
    lines = (line.partition(" # ")[0] for line in split_lines(code) if not _is_comment(piece.hunk.path, line))
    return [[word for word in _words(line) if not _KEYWORD.fullmatch(word)] for line in lines]


def _gone(old: Sequence[list[str]], new: Sequence[list[str]], *, share: float) -> list[list[str]]:
    """Where there are fewer sentences or lines than before: those of which this share of the words has gone."""
    old, new = [words for words in old if words], [words for words in new if words]
    if len(new) >= len(old):
        return []
    lost = Counter(chain(*old)) - Counter(chain(*new))
    return [words for words in old if (Counter(words) & lost).total() >= share * len(words)]


def _lost_comment(offer: Offer, pieces: Sequence[Piece]) -> str | None:
    """A comment of which most words are nowhere in the edit, with no other comment written in its place."""
    written = Counter(_words(" ".join(piece.new for piece in pieces)))
    marks_before = sum(len(re.findall(r"#|//|/\*", protected_text(offer, piece))) for piece in pieces)
    if marks_before <= sum(len(re.findall(r"#|//|/\*", piece.new)) for piece in pieces):
        return None
    for piece in pieces:
        parts = protected(offer, piece)
        for span in _comments_in(piece) if parts else ():
            comment = span.of(piece.file.text)
            if any(part.start <= span.start < part.end for part in parts) and not _DIRECTIVE.match(comment):
                words = Counter(_words(comment))
                if 2 * (words - written).total() > words.total():
                    return " ".join(comment.split())
    return None


def _comments_in(piece: Piece) -> Sequence[Span]:
    comments, (start, end) = syntax.comments(piece.hunk.path, piece.file.text), piece.hunk.span
    return comments[bisect_left(comments, (start,)) : bisect_left(comments, (end,))]


def gutted_files(offer: Offer, edits: Collection[Edit]) -> dict[Edit, str]:
    """The edits that delete a file, or that between them take over half of one, with no finding asking for that."""
    reasons = _deleted_files(offer, edits)
    for path, some in _by_file(offer, edits).items():
        size = _size(offer.base.draft.text(path))
        losses = {edit: _unexplained_loss(offer, edit, path) for edit in some}
        if (lost := sum(losses.values())) > max(SHRINK_FLOOR, size / 2):
            # Where some edits mostly delete, the small fixes beside them are not to blame.
            deleting = [edit for edit in some if 2 * losses[edit] > sum(_size(p.old) for p in offer.pieces[edit])]
            reason = f"it drops {lost * 100 // size}% of the text, and no finding is about length"
            reasons.update(dict.fromkeys(deleting or some, reason))
    return reasons


def emptied_files(offer: Offer, edits: Collection[Edit]) -> dict[Edit, str]:
    """Find the edits that leave a file empty. That is allowed only for flagged code, such as a lone unused import."""
    reasons: dict[Edit, str] = {}
    for path, some in _by_file(offer, edits).items():
        pieces = [piece for edit in some for piece in offer.pieces[edit]]
        size = _size(offer.base.draft.text(path))
        emptied = size and sum(_size(piece.old) - _size(piece.new) for piece in pieces) >= size
        if emptied and not all(piece.is_code and any(map(wants_less, piece.touched)) for piece in pieces):
            reasons.update(dict.fromkeys(some, "it leaves the text empty"))
    return reasons


def _size(text: str) -> int:
    return len("".join(text.split()))


def _by_file(offer: Offer, edits: Collection[Edit]) -> dict[str, list[Edit]]:
    by_file = defaultdict(list)
    for edit in offer.in_order(edits):
        for path in dict.fromkeys(hunk.path for hunk in edit.hunks if not hunk.removes):
            by_file[path].append(edit)
    return by_file


def _unexplained_loss(offer: Offer, edit: Edit, path: str) -> int:
    """How much shorter the edit makes this file, less what it moves to others and what a finding lets go."""
    here = [piece for piece in offer.pieces[edit] if piece.hunk.path == path]
    elsewhere = [piece for piece in offer.pieces[edit] if piece.hunk.path != path]
    lost = sum(_size(protected_text(offer, piece)) - _size(piece.new) for piece in here)
    return lost - max(0, sum(_size(piece.new) - _size(piece.old) for piece in elsewhere))


def _deleted_files(offer: Offer, edits: Collection[Edit]) -> dict[Edit, str]:
    """Find the edits that delete a flagged file or over half the draft, unless the file moved or was asked to go."""
    doubtful = [
        (edit, piece)
        for edit in offer.in_order(edits)
        for piece in offer.pieces[edit]
        if piece.hunk.removes and not _asked_to_go(offer, piece) and not _moved(piece, offer.pieces[edit])
    ]
    lost = sum(len(piece.old) for _, piece in doubtful)
    size = sum(len(file.text) for file in offer.base.draft.files.values()) if doubtful else 0
    reasons = {}
    for edit, piece in doubtful:
        if piece.touched:
            reasons[edit] = f"it deletes {piece.hunk.path} instead of fixing it"
        elif lost > size / 2:
            reasons[edit] = f"it deletes {lost * 100 // size}% of the draft, and no finding asks for that"
    return reasons


def _asked_to_go(offer: Offer, piece: Piece) -> bool:
    if piece.touched:
        return all(wants_less(d) and "file" in d.topics and not d.finding.quote for d in piece.touched)
    return any(wants_less(d) or (d.path == piece.hunk.path and not d.is_judged) for d in offer.unplaced)


def _moved(deleted: Piece, pieces: Sequence[Piece]) -> bool:
    from rapidfuzz.fuzz import ratio

    # Under another ending, a file is hidden from its checker.
    suffix = PurePosixPath(deleted.hunk.path).suffix
    added = [piece for piece in pieces if not piece.file.text and PurePosixPath(piece.hunk.path).suffix == suffix]
    return any(ratio(deleted.old[:20_000], piece.new[:20_000]) > SAME_FILE for piece in added)
