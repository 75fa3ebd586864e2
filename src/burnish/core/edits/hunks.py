"""A candidate as hunks: the smallest changes that are kept or dropped.

The unit is a sentence in prose, a row, entry or cue in a document made of those, a field in a
record that a schema faults, and otherwise an unbroken run of changed lines, cut where it passes
from one top-level statement or member of code to the next. Cutting finer can satisfy a checker
and break the text.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Violation
from burnish.core.findings.gradient import Measurement
from burnish.text.diff import Change, in_characters, line_changes, piece_changes, runs, sentence_runs, shifted
from burnish.text.draft import Draft, File, Span
from burnish.text.file_types import data_format, is_data, is_generated
from burnish.text.formats import document, is_readable
from burnish.text.formats.base import Document
from burnish.text.line_ends import ends_of, mark_of, saved_like, with_ends


@dataclass(frozen=True, eq=False)
class Hunk:
    """One replacement of text in one file."""

    path: str
    span: Span
    """What it replaces, in the draft that it was cut against."""
    text: str
    removes: bool = False
    """The hunk deletes the whole file."""
    mode: int | None = None
    """The permissions to give the file, where the hunk makes it executable."""
    rank: int = 0
    """Orders the hunks that insert at one place."""
    into: File | None = None
    """The file that it adds to, where that is not yet part of the draft: old tests, or a new file's byte format."""
    line_ends_of: str | None = None
    """Where the hunk converts the file's line ends: the saved text whose line ends it takes."""
    ends: Sequence[str] = ()
    """The line ends that its text was written with. Without them, it gets those of the lines around it."""
    becomes: File | None = None
    """The file's whole new version, where either version is a link or a large file."""


def split(base: Measurement, candidate: Draft) -> list[Hunk]:
    """Cut the difference between the base and the candidate into hunks."""
    records = {defect.path for defect in base.defects if isinstance(defect.finding, Violation)}
    hunks: list[Hunk] = []
    for path in candidate.changed_from(base.draft):
        old, new = base.draft.text(path), candidate.text(path)
        mode = candidate.files[path].given_mode if path in candidate.files else None
        was, now = base.draft.files.get(path), candidate.files.get(path)
        if now and (now.stands_for or (was and was.stands_for)):
            hunks.append(Hunk(path, Span(0, len(old)), new, becomes=now))
            continue
        if path not in base.draft.files and candidate.files[path].old_tests is not None:
            hunks += _added_tests(path, candidate.files[path])
            continue
        if path not in base.draft.files:
            hunks.append(_new_file(path, candidate.files[path]))
            continue
        if path not in candidate.files:
            hunks.append(Hunk(path, Span(0, len(old)), "", removes=True))
            continue
        if is_indivisible(path, old, new):
            converted = converted_text(base.draft.files[path], candidate.files[path])
            hunks.append(Hunk(path, Span(0, len(old)), new, mode=mode, line_ends_of=converted))
            continue
        if mode and mode != base.draft.files[path].given_mode:
            hunks.append(Hunk(path, Span(0, 0), "", mode=mode))
        if path in records:
            from burnish.text.data.field_changes import field_edits

            edits = field_edits(old, new, data_format(path, old))
        else:
            edits = [(change.old, change.new.of(new)) for change in _changes(path, old, new)]
        of_text = [Hunk(path, span, text, rank=rank) for rank, (span, text) in enumerate(edits)]
        hunks += _with_line_ends(path, of_text, base.draft.files[path], candidate.files[path])
    return hunks


def is_indivisible(path: str, *texts: str) -> bool:
    """Whether the file is binary or generated, so that a change to it is one hunk with no ties."""
    return is_generated(path) or any("\0" in text for text in texts)


def _with_line_ends(path: str, hunks: list[Hunk], old: File, new: File) -> list[Hunk]:
    """Give each hunk of a file its own line ends, and add a hunk for each other line end that differs.

    Where the whole file was converted, that is one hunk, so that the edits to its text can be kept without it.
    """
    if not (old.saved or new.saved):
        return hunks
    was, now = ends_of(old.saved_text), ends_of(new.saved_text)
    own, replaced, written = [], set[int](), set[int]()
    for hunk, landing in landings(hunks):
        lines = _ended_in(new, landing)
        own.append(replace(hunk, ends=now[lines.start : lines.stop]))
        replaced.update(_ended_in(old, hunk.span))
        written.update(lines)
    before = [index for index in range(len(was)) if index not in replaced]
    after = [end for index, end in enumerate(now) if index not in written]
    others = [
        Hunk(path, Span(old.line_starts[index + 1] - 1, old.line_starts[index + 1]), "\n", ends=[end])
        for index, end in zip(before, after, strict=False)
        if was[index] != end
    ]
    is_converted = mark_of(old.saved_text) != mark_of(new.saved_text) or (others and len(set(now)) == 1)
    # The hunks of a record's fields keep its old layout, so their lines are not those of the new file.
    if not is_converted and _edited(old.text, own) == new.text:
        return sorted([*own, *others], key=lambda hunk: (hunk.span, hunk.rank))
    converted = converted_text(old, new)
    return hunks if converted is None else [Hunk(path, Span(0, 0), "", line_ends_of=converted), *hunks]


def _ended_in(file: File, span: Span) -> range:
    """The indexes of the lines whose ends lie in the span."""
    return range(file.line_at(span.start) - 1, file.line_at(span.end) - 1)


def converted_text(old: File, new: File) -> str | None:
    """The new file's saved text, if its line ends are not those that editing the old file would give."""
    return None if old.with_text(new.text).saved_text == new.saved_text else new.saved_text


def _new_file(path: str, file: File) -> Hunk:
    is_plain = (file.encoding, file.bom) == ("utf-8", b"")
    into = None if is_plain else file.with_saved_text("")
    return Hunk(path, Span(0, 0), file.text, mode=file.given_mode, into=into, line_ends_of=file.saved)


def _added_tests(path: str, file: File) -> list[Hunk]:
    into = file.with_saved_text(file.old_tests or "")
    edits = [(change.old, change.new.of(file.text)) for change in _changes(path, into.text, file.text)]
    own_ends = None if file.old_tests else file.saved
    return [
        Hunk(path, span, text, rank=rank, into=into, line_ends_of=own_ends)
        for rank, (span, text) in enumerate(edits or [(Span(0, 0), "")])
    ]


def with_files_for(draft: Draft, hunks: Iterable[Hunk]) -> Draft:
    """The draft, with the files of tests that these hunks add to."""
    joining = {hunk.path: hunk.into for hunk in hunks if hunk.into and hunk.path not in draft.files}
    return Draft({**draft.files, **joining}) if joining else draft


def apply(draft: Draft, hunks: Sequence[Hunk]) -> Draft:
    """Make the changes in the draft that they were cut against."""
    draft = with_files_for(draft, hunks)
    by_path = defaultdict(list)
    for hunk, _ in landings(hunks):
        by_path[hunk.path].append(hunk)
    modes = {hunk.path: hunk.mode for hunk in hunks if hunk.mode}
    saved = {path: _saved(draft.files.get(path, File("")), its) for path, its in by_path.items()}
    edited = draft.with_saved_texts(saved).with_modes(modes)
    whole = {hunk.path: hunk.becomes for hunk in hunks if hunk.becomes}
    return Draft({**edited.files, **whole}) if whole else edited


def _edited(text: str, hunks: Iterable[Hunk]) -> str:
    """Make the changes of these hunks, which are in order, in a plain text."""
    pieces: list[str] = []
    reached = 0
    for hunk in hunks:
        pieces += text[reached : hunk.span.start], hunk.text
        reached = hunk.span.end
    return "".join(pieces) + text[reached:]


def _saved(file: File, hunks: Sequence[Hunk]) -> str | None:
    """Give the saved text that these hunks, which are in order, make of the file. None if they delete it."""
    if any(hunk.removes for hunk in hunks):
        return None
    text = _edited(file.text, hunks)
    for hunk in hunks:
        if hunk.line_ends_of is not None:
            return saved_like(hunk.line_ends_of, text)
    if any(len(hunk.ends) != hunk.text.count("\n") for hunk in hunks) or not (file.saved or any(h.ends for h in hunks)):
        return file.with_text(text).saved_text
    ends = ends_of(file.saved_text)
    for hunk in reversed(hunks):
        lines = _ended_in(file, hunk.span)
        ends[lines.start : lines.stop] = hunk.ends
    return mark_of(file.saved_text) + with_ends(text, ends)


def landings(hunks: Iterable[Hunk]) -> Iterator[tuple[Hunk, Span]]:
    """Each hunk in order, with the span that its text fills once they are all applied."""
    shift: dict[str, int] = defaultdict(int)
    for hunk in sorted(hunks, key=lambda hunk: (hunk.span, hunk.rank)):
        start = hunk.span.start + shift[hunk.path]
        shift[hunk.path] += len(hunk.text) - (hunk.span.end - hunk.span.start)
        yield hunk, Span(start, start + len(hunk.text))


def touches(hunks: Sequence[Hunk], defects: Iterable[Defect]) -> Iterator[tuple[Defect, list[Hunk]]]:
    """Each defect with the hunks that touch it. Hunks never overlap, so a search finds them among thousands."""
    by_path = defaultdict(list)
    for hunk in sorted(hunks, key=lambda hunk: hunk.span):
        by_path[hunk.path].append(hunk)
    for defect in defects:
        near, (start, end) = by_path[defect.path or ""], defect.span or Span(-1, -1)
        first, last = (
            bisect_left(near, start, key=lambda h: h.span.end),
            bisect_right(near, end, key=lambda h: h.span.start),
        )
        yield defect, [hunk for hunk in near[first:last] if defect.touches(hunk.path, hunk.span)]


def _changes(path: str, old: str, new: str) -> list[Change]:
    if is_readable(path, old):
        reader = document(path, old or new)
        if reader.has_records:
            return _record_changes(reader, old, new)
        return piece_changes(old, new, reader.split, sentence_runs)
    if is_data(path):
        return line_changes(old, new)
    from burnish.text.code.changed_lines import code_changes  # slow to load, and a clean draft never needs it

    return code_changes(path, old, new)


def _record_changes(reader: Document, old: str, new: str) -> list[Change]:
    """A change for each record. One that comes or goes joins the changed record before it, which it may be part of."""
    left, right = reader.split(old), reader.split(new)
    changes: list[Change] = []
    for run in runs(left, right):
        (a, b), (c, d) = run
        keys = list(map(reader.key, left[a:b])), list(map(reader.key, right[c:d]))
        changes += shifted(_paired(runs(*keys), b - a), a, c)
    return in_characters([each for each in changes if left[slice(*each.old)] != right[slice(*each.new)]], left, right)


def _paired(unlike: list[Change], count: int) -> list[Change]:
    """Pair off `count` old records with the new ones, given the runs in which their keys differ."""
    pairs: list[Change] = []
    i = j = 0
    for (a, b), (c, d) in unlike:
        if b - a == d - c:
            continue
        pairs += [Change(Span(i + step, i + step + 1), Span(j + step, j + step + 1)) for step in range(a - i)]
        if pairs and (a == b or c == d):
            (a, _), (c, _) = pairs.pop()
        pairs.append(Change(Span(a, b), Span(c, d)))
        i, j = b, d
    return pairs + [Change(Span(i + step, i + step + 1), Span(j + step, j + step + 1)) for step in range(count - i)]
