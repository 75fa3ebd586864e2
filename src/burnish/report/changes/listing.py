"""What a stored run changed, as whole sentences or lines, grouped by the finding that each change was made for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from burnish.core.decision import JudgedEdit
from burnish.core.edits.hunks import converted_text
from burnish.core.findings.finding import Finding, headline
from burnish.report.changes.alignment import Alignment, Pair, align
from burnish.report.changes.attribution import Origin, Origins, origins_by_path
from burnish.report.changes.layout import Reading
from burnish.report.changes.marking import Comparison, compared, compared_spacing
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft, File, Span
from burnish.text.packaged.word import WordFile
from burnish.text.prose.sentences import sentences_around

Kind = Literal["changed", "added", "removed", "moved", "spacing", "file"]
CONTEXT_LINES = 2
LONGEST_CONTEXT = 300


@dataclass(frozen=True)
class ChangedFile:
    """A file that differs between a run's start and its result."""

    path: str
    alignment: Alignment
    note: str
    """What happened to the file itself, such as "new file". Empty where only its text changed."""


@dataclass(frozen=True)
class ReportedChange:
    """One change that a person can approve or not."""

    file: ChangedFile
    kind: Kind
    old: Span
    new: Span
    is_code: bool
    origin: Origin

    @property
    def findings(self) -> Sequence[Finding]:
        return self.origin.findings

    @property
    def reasons(self) -> list[str]:
        """Why its edits were kept."""
        return list(dict.fromkeys(edit.reason for edit in self.origin.edits))

    @property
    def unmeasured(self) -> bool:
        """Whether the change was kept along with a fix, and no check was shown to notice it."""
        return {edit.verdict for edit in self.origin.edits} == {"companion"}

    @property
    def line(self) -> int:
        """The change's first line in the result. For a removed sentence, that is where the one before it ends."""
        offset = self.new.start
        if self.kind == "removed" and not self.is_code:
            before = self._now.text[max(0, offset - LONGEST_CONTEXT) : offset]
            offset -= len(before) - len(before.rstrip())
        return self._now.file.line_at(offset)

    @property
    def old_line(self) -> int:
        return self._was.file.line_at(self.old.start)

    @property
    def heading(self) -> str:
        """The title of its section."""
        if self.kind == "removed":
            return self._was.heading_at(self.old.start)
        return self._now.heading_at(self.new.start)

    @cached_property
    def comparison(self) -> Comparison:
        if self.kind == "spacing":
            return compared_spacing(self.old.of(self._was.text), self.new.of(self._now.text))
        old, new = self.old.of(self._was.flowing), self.new.of(self._now.flowing)
        if self.kind == "moved":
            return compared("", new.strip("\n").rstrip(), is_code=self.is_code)
        if self.is_code:
            return compared(old, new, is_code=True)
        return compared(old.strip(), new.strip(), is_code=False)

    @property
    def before(self) -> str:
        """The text just before the change in the result: some lines of code, or a sentence."""
        if self.is_code:
            starts = self._now.file.line_starts
            return self._now.text[starts[max(0, self.line - 1 - CONTEXT_LINES)] : self.new.start][-LONGEST_CONTEXT:]
        return _sentence_before(self._now, self.new.start)

    @property
    def after(self) -> str:
        """The lines that follow a change to code."""
        file = self._now.file
        last = file.lines(file.line_at(self.new.end) + CONTEXT_LINES - 1)
        return file.text[self.new.end : last.end][:LONGEST_CONTEXT].rstrip()

    @property
    def neighbours(self) -> tuple[str, str]:
        """What a moved text followed, and what it follows now: for a section a title, and otherwise a sentence."""
        if self.is_section:
            return self._was.heading_at(self.old.start - 1), self._now.heading_at(self.new.start - 1)
        return _sentence_before(self._was, self.old.start), _sentence_before(self._now, self.new.start)

    @property
    def is_section(self) -> bool:
        """Whether its text opens with a heading."""
        return self._now.heading_at(self.new.start) != self._now.heading_at(self.new.start - 1)

    @property
    def _was(self) -> Reading:
        return self.file.alignment.old

    @property
    def _now(self) -> Reading:
        return self.file.alignment.new


@dataclass
class Group:
    """The changes that were made for one finding, or for none that is known."""

    finding: Finding | None
    changes: list[ReportedChange] = field(default_factory=list)

    def others(self, change: ReportedChange) -> list[Finding]:
        """List the other findings that one of its changes was made for."""
        return [each for each in change.findings if self.finding and headline(each) != headline(self.finding)]


def starting_draft(run: StoredRun) -> Draft:
    """Give the draft that the result is compared with. For a run that began from a task, that is its first draft."""
    start = run.start
    if start is None:
        start = run.draft(run.winner.start) if run.winner else Draft({})
    return start.with_old_tests_of(run.best or start)


def changed_files(start: Draft, best: Draft) -> list[ChangedFile]:
    """Align each file that differs between two drafts."""
    files = []
    for path in best.changed_from(start):
        old, new = start.text(path), best.text(path)
        note = _file_note(start.files.get(path), best.files.get(path))
        if "\0" in old or "\0" in new:
            old, new, note = "", "", note or "binary file changed"
        files.append(ChangedFile(path, align(Reading(path, old), Reading(path, new)), note))
    return files


def changes_in(run: StoredRun, files: Sequence[ChangedFile]) -> list[ReportedChange]:
    """List the changes to these files in the order of the result, each with the edits that made it."""
    origins = origins_by_path(run, starting_draft(run), [file.path for file in files])
    changes = []
    for file in files:
        changes += sorted(_changes(file, origins[file.path]), key=lambda change: change.new.start)
    return [change for change in changes if not _is_counted_by_word(change, run.best or Draft({}))]


def _is_counted_by_word(change: ReportedChange, best: Draft) -> bool:
    """Whether only the number that Word gives a clause has changed."""
    file = best.files.get(change.file.path)
    if not (file and isinstance(file.package, WordFile)) or change.kind != "changed":
        return False
    old, new = change.old.of(change.file.alignment.old.text), change.new.of(file.text)
    return old != new and file.package.without_numbers(old) == file.package.without_numbers(new)


def grouped(changes: Sequence[ReportedChange]) -> list[Group]:
    """Group changes by finding. One with several goes under that with the most changes, and those with none go last."""
    sizes = Counter(headline(finding) for change in changes for finding in change.findings)
    groups: dict[str, Group] = {}
    unexplained = Group(None)
    for change in changes:
        if not change.findings:
            unexplained.changes.append(change)
            continue
        finding = max(change.findings, key=lambda each: sizes[headline(each)])
        groups.setdefault(headline(finding), Group(finding)).changes.append(change)
    return [group for group in (*groups.values(), unexplained) if group.changes]


def _file_note(old: File | None, new: File | None) -> str:
    if old is None:
        return "new file"
    if new is None:
        return "file deleted"
    if new.given_mode and new.given_mode != old.given_mode:
        return "made executable"
    return "" if converted_text(old, new) is None else "line ends converted"


def _changes(file: ChangedFile, origins: Origins) -> Iterator[ReportedChange]:
    alignment = file.alignment
    if alignment.old.text == alignment.new.text:
        yield ReportedChange(file, "file", Span(0, 0), Span(0, 0), True, origins.of_change(Span(0, 0)))
    yield from _in_pairs(file, alignment.pairs, origins, moved_by=())
    for move in alignment.moves:
        origin = origins.of_move(move.old)
        yield ReportedChange(file, "moved", move.old, move.new, all(pair.is_code for pair in move.pairs), origin)
        yield from _in_pairs(file, move.pairs, origins, origin.edits)


def _in_pairs(
    file: ChangedFile, pairs: Sequence[Pair], origins: Origins, moved_by: Sequence[JudgedEdit]
) -> Iterator[ReportedChange]:
    for pair, following in zip_longest(pairs, pairs[1:]):
        if kind := _kind(pair, following, file.alignment):
            yield ReportedChange(file, kind, pair.old, pair.new, pair.is_code, origins.of_change(pair.old, moved_by))


def _kind(pair: Pair, following: Pair | None, alignment: Alignment) -> Kind | None:
    """Say what kind of change a pair is, or None if it is no change."""
    old, new = pair.old.of(alignment.old.text), pair.new.of(alignment.new.text)
    if old == new:
        return None
    if pair.differs and (pair.is_code or old.strip() or new.strip()):
        if not old:
            return "added"
        return "changed" if new else "removed"
    if old.rstrip() != new.rstrip():
        return "spacing"
    # The space after a sentence changes of itself when what follows it is added, cut or moved.
    if following is None:
        is_own = (pair.old.end, pair.new.end) == (len(alignment.old.text), len(alignment.new.text))
    else:
        adjoins = (following.old.start, following.new.start) == (pair.old.end, pair.new.end)
        is_own = adjoins and following.old.end > following.old.start and following.new.end > following.new.start
    return "spacing" if is_own else None


def _sentence_before(reading: Reading, offset: int) -> str:
    start = max(0, offset - LONGEST_CONTEXT)
    text = reading.flowing[start:offset].rstrip()
    if not text:
        return ""
    sentence = sentences_around(text, Span(len(text) - 1, len(text)))
    return ("…" if start and not sentence.start else "") + sentence.of(text)
