"""Diff two versions of JSON, YAML or TOML into one change for each field, whatever became of the layout."""

from collections.abc import Iterator
from typing import Any

from burnish.text.data.structured import MalformedError, Pointer, StructuredData, parse
from burnish.text.diff import Change, in_characters, runs
from burnish.text.draft import Span, split_lines
from burnish.text.file_types import Format
from burnish.text.patterns import regex

Edit = tuple[Span, str]
_KEY = regex(r"""[ \t-]*(?:"[^"\n]*"|'[^'\n]*'|[\w.$/-]+)[ \t]*[:=]""")


class _ReshapedError(Exception):
    """The structure changed in a way that the field diff cannot express, so the line diff is used instead."""


def field_edits(old: str, new: str, form: Format) -> list[Edit]:
    try:
        before, after = parse(old, form), parse(new, form)
        return list(_Walk(old, new, before, after, form).edits((), before.documents, after.documents))
    except (MalformedError, _ReshapedError):
        return [(change.old, change.new.of(new)) for change in _keyed_line_changes(old, new)]


class _Walk:
    def __init__(self, old: str, new: str, before: StructuredData, after: StructuredData, form: Format) -> None:
        self.old, self.new, self.before, self.after, self.form = old, new, before, after, form

    def edits(self, pointer: Pointer, was: Any, now: Any) -> Iterator[Edit]:
        if isinstance(was, dict) and isinstance(now, dict) and was.keys() & now.keys():
            for key in was:
                if key in now:
                    yield from self.edits((*pointer, key), was[key], now[key])
            if was.keys() != now.keys():
                yield from self._members(pointer, was, now)
        elif isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
            for index, items in enumerate(zip(was, now, strict=True)):
                yield from self.edits((*pointer, index), *items)
        elif repr(was) != repr(now):  # to Python, 1 equals True and 1.0
            yield self._value(pointer, nested=isinstance(was, dict | list) or isinstance(now, dict | list))

    def _value(self, pointer: Pointer, *, nested: bool) -> Edit:
        if (nested and self.form != "json") or not (pointer in self.before.places and pointer in self.after.places):
            raise _ReshapedError
        was, now = self.before.places[pointer], self.after.places[pointer]
        space = " " if was.start == was.end else ""
        return Span(was.start, was.end), space + self.new[now.start : now.end]

    def _members(self, pointer: Pointer, was: dict[str, Any], now: dict[str, Any]) -> Iterator[Edit]:
        """Yield an edit for each added or removed key. Each has its own comma, so any subset is valid JSON."""
        if self.form != "json":
            raise _ReshapedError
        members = sorted((self.before.places[(*pointer, key)], key) for key in was)
        first_kept = next(index for index, (_, key) in enumerate(members) if key in now)
        if first_kept:
            yield Span(members[0][0].lead, members[first_kept][0].lead), ""
        for index in range(first_kept + 1, len(members)):
            if members[index][1] not in now:
                yield Span(members[index - 1][0].end, members[index][0].end), ""
        last = members[-1][0]
        head = self.old[max(0, last.lead - 200) : last.lead]
        gap = head[len(head.rstrip()) :] if len(members) > 1 or head[-1:].isspace() else " "
        for key in now:
            if key not in was:
                added = self.after.places[(*pointer, key)]
                yield Span(last.end, last.end), f",{gap}{self.new[added.lead : added.end]}"


def _keyed_line_changes(old: str, new: str) -> list[Change]:
    """Diff lines by their keys, so that a changed field and an added one beside it are separate changes."""
    left, right = split_lines(old), split_lines(new)
    keys = ([found[0] if (found := _KEY.match(line)) else line for line in side] for side in (left, right))
    changes: list[Change] = []
    i = j = 0
    for run in [*runs(*keys), Change(Span(len(left), len(left)), Span(len(right), len(right)))]:
        for a, b in zip(range(i, run.old.start), range(j, run.new.start), strict=True):
            if left[a] != right[b]:
                changes.append(Change(Span(a, a + 1), Span(b, b + 1)))
        changes.extend(_by_entry(run, right))
        i, j = run.old.end, run.new.end
    return in_characters(changes, left, right)


def _by_entry(run: Change, lines: list[str]) -> Iterator[Change]:
    """Split a run of added lines into one change for each key, with what is nested under it."""
    if run.old.start < run.old.end:
        yield run
        return

    def depth(index: int) -> int:
        return len(lines[index]) - len(lines[index].lstrip(" -"))

    start = run.new.start
    for index in range(start + 1, run.new.end + 1):
        if index == run.new.end or (_KEY.match(lines[index]) and depth(index) <= depth(run.new.start)):
            yield Change(run.old, Span(start, index))
            start = index
