"""Plan the changes within paragraphs, word by word. A line end in the text stands for a paragraph's mark."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from burnish.text.diff import Change, in_characters, runs
from burnish.text.draft import PackageError, Span
from burnish.text.packaged.word.alignment import HEAVY, WORD, differences
from burnish.text.packaged.word.blocks import OBJECT, Paragraph, Piece, Wrapper
from burnish.text.patterns import regex

_NOT_XML = regex("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OBJECT = regex(OBJECT)
_MARKDOWN = regex(r"\*\*[^\s*][^*\n]*\*\*|\]\((?:https?|mailto):|```")

Styled = list[tuple[str, Piece | None]]
"""Stretches of new text, each with the piece whose formatting it takes."""


@dataclass(frozen=True)
class Splice:
    """One replacement in a paragraph, by offsets into its `whole`."""

    paragraph: Paragraph
    span: Span
    text: Styled
    joins: bool = False
    """It deletes the paragraph's mark too."""

    @property
    def place(self) -> Span:
        """Where it is in the document's text."""
        shift = self.paragraph.start + len(self.paragraph.marker) - self.paragraph.body.start
        return Span(self.span.start + shift, self.span.end + shift)


def refuse_unfit(old: str, new: str) -> None:
    """Refuse new text that a Word file cannot hold, or would not show as it was meant."""
    if found := _NOT_XML.search(new):
        raise PackageError(f"cannot hold the control character U+{ord(found[0]):04X}")
    if added := Counter(_OBJECT.findall(new)) - Counter(_OBJECT.findall(old)):
        raise PackageError(f"cannot have {min(added)} added or moved; leave it in its paragraph")
    if len(_MARKDOWN.findall(new)) > len(_MARKDOWN.findall(old)):
        raise PackageError("would show Markdown's emphasis, links and fences as typed; write plain words")


def refuse_fixed(pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        if piece.is_object:
            raise PackageError(f"cannot have {piece.text} deleted or moved; leave it in its paragraph")
        if piece.is_fixed:
            raise PackageError(f'has "{piece.text[:40]}" in a field that Word fills in, so it cannot be edited')


def splices(paragraphs: Sequence[Paragraph], new: str) -> list[Splice]:
    """Plan how these neighbouring paragraphs become the new lines."""
    old = "\n".join(paragraph.whole for paragraph in paragraphs)
    new = paragraphs[0].whole[: paragraphs[0].body.start] + new + paragraphs[-1].whole[paragraphs[-1].body.end :]
    refuse_unfit(old, new)
    owners = [owner for paragraph in paragraphs for owner in (*paragraph.owners, None)][:-1]
    planned = []
    for change in _changes(old, new, owners):
        _refuse_change(owners, change.old, change.new.of(new))
        text = _styled(old, owners, change.old, change.new.of(new))
        start = 0
        for paragraph in paragraphs:
            end = start + len(paragraph.whole)
            if change.old.start <= end and start <= change.old.end:
                span = Span(max(change.old.start, start) - start, min(change.old.end, end) - start)
                planned.append(Splice(paragraph, span, text, joins=change.old.end > end))
                text = []
            start = end + 1
    return [each for each in planned if each.text or each.joins or each.span.end > each.span.start]


def restyled(source: Paragraph, new: str) -> Styled:
    """Give a text the formatting that its words have in the paragraph that it was moved from."""
    old, owners = source.whole, source.owners
    styled: Styled = []
    reached = 0
    for change in [*_changes(old, new, owners), Change(Span(len(old), len(old)), Span(0, 0))]:
        styled += _stretches(old[reached : change.old.start], owners[reached : change.old.start])
        styled += _styled(old, owners, change.old, change.new.of(new))
        reached = change.old.end
    return styled


def _changes(old: str, new: str, owners: Sequence[Piece | None]) -> list[Change]:
    """The changed words. Two that only a space parts are one change, unless they differ in formatting."""
    left, right = WORD.findall(old), WORD.findall(new)
    weights = Counter[Hashable]({word: 3 for word in left if word.strip()})
    for found in WORD.finditer(old):
        if found[0].strip() and (owner := owners[found.start()]) and (owner.is_fixed or _number_field(owner)):
            weights[found[0]] = HEAVY
    changes: list[Change] = []
    for change in _with_whole_fields(in_characters(differences(left, right, weights), left, right), owners):
        if changes and old[changes[-1].old.end : change.old.start] == " ":
            joined = Change(Span(changes[-1].old.start, change.old.end), Span(changes[-1].new.start, change.new.end))
            pieces = owners[joined.old.start : joined.old.end]
            if len({piece and (piece.look, piece.wrapper) for piece in pieces}) == 1:
                changes[-1] = joined
                continue
        changes.append(change)
    return changes


def _number_field(piece: Piece | None) -> Wrapper | None:
    return piece.wrapper if piece and piece.wrapper and piece.wrapper.is_number else None


def _with_whole_fields(changes: Sequence[Change], owners: Sequence[Piece | None]) -> list[Change]:
    """Widen each change to all of any cross-reference that it cuts into."""

    def cuts_a_field(at: int) -> bool:
        field = _number_field(owners[at]) if 0 < at < len(owners) else None
        return field is not None and field is _number_field(owners[at - 1])

    widened: list[Change] = []
    for (a, b), (c, d) in changes:
        while cuts_a_field(a):
            a, c = a - 1, c - 1
        while cuts_a_field(b):
            b, d = b + 1, d + 1
        if widened and a < widened[-1].old.end:
            (a, _), (c, _) = widened.pop()
        widened.append(Change(Span(a, b), Span(c, d)))
    return widened


def _refuse_change(owners: Sequence[Piece | None], span: Span, text: str) -> None:
    deleted = [piece for piece in owners[span.start : span.end] if piece]
    refuse_fixed(deleted)
    if _OBJECT.search(text):
        refuse_unfit("", text)
    before, after = _beside(owners, span)
    if before and after and before.wrapper is after.wrapper and (before.wrapper or before is after):
        refuse_fixed([before] if before is after or (before.wrapper and before.wrapper.is_locked) else [])
    if not deleted:
        refuse_fixed([each for each in (before, after) if each and each.wrapper and each.wrapper.last is None])
    last = owners[span.end - 1] if deleted else before
    if "\n" in text and last and last.wrapper and after and after.wrapper is last.wrapper:
        raise PackageError("cannot have a paragraph split within a link")
    wrappers = {piece.wrapper for piece in deleted}
    if text.strip() and len(wrappers) > 1:
        for wrapper in wrappers - {piece.wrapper for piece in (before, after) if piece}:
            if wrapper and wrapper.is_link:
                words = "".join(piece.text for piece in dict.fromkeys(deleted) if piece.wrapper is wrapper)
                raise PackageError(f'would lose the link on "{words[:40]}"; keep those words')


def _beside(owners: Sequence[Piece | None], span: Span) -> tuple[Piece | None, Piece | None]:
    return owners[span.start - 1] if span.start else None, owners[span.end] if span.end < len(owners) else None


def _styled(old: str, owners: Sequence[Piece | None], span: Span, text: str) -> Styled:
    """Format new text like what it replaces, letter by letter within a word. An addition goes by its neighbours."""
    deleted = owners[span.start : span.end]
    if any(deleted):
        first = min(filter(None, deleted), key=lambda piece: _number_field(piece) is not None)
        likes: list[Piece | None] = [first] * len(text)
        if text.isalnum() and span.of(old).isalnum():
            likes = list(_letter_by_letter(span.of(old), deleted, text))
        return _stretches(text, likes)
    before, after = _beside(owners, span)
    if before and after and before.wrapper is after.wrapper and not before.is_object:
        return _stretches(
            text, [before if text[:1].isalnum() or len(before.look) <= len(after.look) else after] * len(text)
        )
    nearest = (*reversed(owners[: span.start]), *owners[span.end :])
    plain = next((piece for piece in nearest if piece and not piece.wrapper and not piece.is_object), None)
    return _stretches(text, [plain] * len(text))


def _letter_by_letter(old: str, owners: Sequence[Piece | None], new: str) -> Iterator[Piece | None]:
    reached = 0
    for run in runs(old, new):
        yield from owners[reached : run.old.start]
        yield from [owners[min(run.old.start, len(old) - 1)]] * (run.new.end - run.new.start)
        reached = run.old.end
    yield from owners[reached:]


def _stretches(text: str, likes: Sequence[Piece | None]) -> Styled:
    styled: Styled = []
    for _, group in groupby(zip(text, likes, strict=True), lambda pair: pair[1] and (pair[1].look, pair[1].wrapper)):
        letters, pieces = zip(*group, strict=True)
        styled.append(("".join(letters), pieces[0]))
    return styled
