"""A draft: immutable text files by relative path, each with the byte format it came in."""

import hashlib
import json
import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from burnish.text.line_ends import plain, saved_like
from burnish.text.patterns import regex

# Not str.splitlines: most checkers do not count a form feed or U+2028 as a line end.
_LINE = regex(r".+\n?|\n")


def split_lines(text: str) -> list[str]:
    """The lines with their ends, so that joining them gives the text back."""
    return _LINE.findall(text)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def loosely(phrase: str, *, whole_words: bool = False) -> str:
    """A pattern for the phrase, however it is spaced or wrapped."""
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    return rf"(?:(?<!\w)|(?!\w)){pattern}(?:(?!\w)|(?<!\w))" if whole_words else pattern


def if_executable(mode: int) -> int | None:
    """The permission bits of a file's mode, or None where nobody may run the file."""
    if mode & 0o111:
        return mode & 0o777
    return None


def occurrences(phrase: str, text: str) -> int:
    return len(re.findall(loosely(phrase, whole_words=True), text))


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def touches(self, other: "Span") -> bool:
        """Whether the spans share a character. An empty span touches a span that it is in or next to."""
        if self.start == self.end or other.start == other.end:
            return self.start <= other.end and other.start <= self.end
        return self.start < other.end and other.start < self.end


Cause = tuple[Span, str]
"""A place that was changed, and the message of the finding behind that. It is empty where a thread says why."""
Replies = tuple[tuple[str, str], ...]
"""The id of each comment in a Word file that is answered, with the answer."""


class PackageError(Exception):
    """A package cannot be read, or a text cannot be put into it. The message follows the file's name."""


@dataclass(frozen=True)
class Package(ABC):
    """A file that wraps its text in a container, such as a Word file, as it was read. The kinds are in `packaged/`."""

    kind: ClassVar[str]
    data: bytes = field(repr=False)
    text: str = field(repr=False)

    @classmethod
    @abstractmethod
    def read(cls, data: bytes) -> "Package": ...

    @abstractmethod
    def require_writable(self, text: str) -> None:
        """Raise `PackageError` where `pack` would, or would make a file that does not read as this text."""

    def without_renumbering(self, old: str, new: str) -> str:
        """Take out of a revised text the changes that `renumbered` would make by itself."""
        return new

    def renumbered(self, old: str, new: str) -> str:
        """Give an edited text the numbers that the file would show, and make its references follow them."""
        return new

    def lost_reference(self, old: str, new: str) -> str | None:
        """Give the reason if an edited text refers to a part that it no longer has."""
        return None

    @abstractmethod
    def pack(self, text: str, causes: Sequence[Cause], author: str | None = None, replies: Replies = ()) -> bytes:
        """Make the file with this text in place of its own. The same arguments give the same bytes."""

    @abstractmethod
    def for_commands(self, text: str) -> bytes:
        """Make the bytes that a check, a fixer or an agent sees for this file in the work copy."""

    @abstractmethod
    def from_commands(self, data: bytes, before: str) -> str:
        """Read the text back from the bytes that a command left in the work copy. It was given the text `before`."""


@dataclass(frozen=True)
class Link:
    """A symbolic link."""

    target: str


@dataclass(frozen=True)
class LargeFile:
    """A version of a file that is too large to hold in memory."""

    version: str
    """A name that no other version of the file has."""
    copy_to: Callable[[Path], object] = field(compare=False, repr=False)


@dataclass(frozen=True)
class File:
    text: str
    """The file's text, or its package's, with LF line ends. Text given with other line ends is kept in `saved`."""
    encoding: str = "utf-8"
    bom: bytes = b""
    found_mode: int | None = field(default=None, compare=False)
    """The permissions of the user's file when it was read. They are no part of a draft's identity."""
    given_mode: int | None = None
    """The permissions of an executable file that a reviser added or moved here."""
    old_tests: str | None = field(default=None, compare=False)
    """For a test file that joined the draft when a reviser added to it: its earlier saved text. Empty if it is new."""
    package: Package | None = None
    causes: Sequence[Cause] = field(default=(), compare=False)
    """The findings behind the changes, by span of the package's text. A Word file shows them as comments."""
    saved: str | None = field(default=None, repr=False)
    """The text with its own line ends and any byte-order mark that `bom` does not hold. None where that is `text`."""
    stands_for: Link | LargeFile | None = None
    """In a diff: the link or large file that this is. Its text is then only a label, which reads as binary."""
    author: str | None = field(default=None, compare=False)
    """Who signs the changes and replies in a Word file, if not Burnish."""
    replies: Replies = ()

    @classmethod
    def standing_for(cls, entry: Link | LargeFile) -> "File":
        label = f"link {entry.target}" if isinstance(entry, Link) else f"large {entry.version}"
        return cls(f"\0{label}", stands_for=entry)

    @property
    def link(self) -> Link | None:
        return self.stands_for if isinstance(self.stands_for, Link) else None

    @property
    def is_wide(self) -> bool:
        """Whether it is saved as UTF-16 or UTF-32, which most checkers take for binary."""
        return self.encoding.startswith(("utf-16", "utf-32"))

    def __post_init__(self) -> None:
        if (text := plain(self.text)) != self.text:
            object.__setattr__(self, "saved", self.text)
            object.__setattr__(self, "text", text)

    @property
    def saved_text(self) -> str:
        """The text as the user has it. This is what is written, stored, and given to the user's code."""
        return self.saved or self.text

    @property
    def executable_mode(self) -> int | None:
        """Its permissions, where it is executable."""
        return self.given_mode or if_executable(self.found_mode or 0)

    def encode(self) -> bytes:
        if self.package is None:
            return self.bom + self.saved_text.encode(self.encoding)
        return self.package.data if self.saved_text == self.package.text and not self.replies else self._packed

    def for_commands(self) -> bytes:
        """The bytes that are written for this file in the work copy."""
        return self.package.for_commands(self.saved_text) if self.package else self.encode()

    def from_commands(self, data: bytes) -> str:
        """Decode what a command left in the work copy into saved text. Raises `UnicodeError` or `PackageError`."""
        if self.package is None:
            return data.removeprefix(self.bom).decode(self.encoding)
        return self.saved_text if data == self.for_commands() else self.package.from_commands(data, self.saved_text)

    @cached_property
    def _packed(self) -> bytes:
        assert self.package
        return self.package.pack(self.saved_text, self.causes, self.author, self.replies)

    def with_text(self, text: str) -> "File":
        """A copy with another text. Lines keep the ends that they had, and new lines get those of their neighbours."""
        text = plain(text)
        if text == self.text:
            return self
        return self.with_saved_text(saved_like(self.saved, text) if self.saved else text)

    def with_saved_text(self, text: str) -> "File":
        """A copy with exactly this text, line ends included."""
        return self if text == self.saved_text else replace(self, text=text, saved=None, stands_for=None)

    @cached_property
    def digest(self) -> bytes:
        return hashlib.sha256(self.saved_text.encode("utf-8", "surrogatepass")).digest()

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self.text))]

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def lines(self, first: int, last: int | None = None) -> Span:
        """From line `first` to line `last`, counted from 1 and clamped, without the final line end."""
        starts = self.line_starts
        first = min(max(first, 1), len(starts))
        last = min(max(last or first, first), len(starts))
        if last == len(starts):
            return Span(starts[first - 1], len(self.text))
        return Span(starts[first - 1], starts[last] - 1)

    @property
    def body(self) -> Span:
        """The span of the whole text, without its trailing line ends."""
        return Span(0, len(self.text.rstrip("\n")))

    def lines_around(self, span: Span) -> Span:
        return self.lines(self.line_at(span.start), self.line_at(max(span.start, span.end - 1)))


@dataclass(frozen=True, eq=False)
class Draft:
    files: Mapping[str, File]

    @cached_property
    def digest(self) -> str:
        total = hashlib.sha256()
        for path in sorted(self.files):
            total.update(path.encode("utf-8", "surrogatepass") + b"\0" + self.files[path].digest)
            if mode := self.files[path].given_mode:
                total.update(b"\0mode %o\0" % mode)
            if replies := self.files[path].replies:
                total.update(b"\0replies " + json.dumps(replies).encode())
        return total.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Draft) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def text(self, path: str) -> str:
        """The text of the file at `path`, or an empty string if the draft has no such file."""
        return self.files[path].text if path in self.files else ""

    def saved_texts(self) -> dict[str, str]:
        """Each file's text as the user has it, by path."""
        return {path: file.saved_text for path, file in self.files.items()}

    def with_texts(self, texts: Mapping[str, str | None]) -> "Draft":
        """Give these files these texts, keeping the files' line ends. None deletes a file."""
        return self._with(texts, File.with_text)

    def with_saved_texts(self, texts: Mapping[str, str | None]) -> "Draft":
        """Give these files exactly these texts, line ends included. None deletes a file."""
        return self._with(texts, File.with_saved_text)

    def saved_changes(self, earlier: "Draft") -> dict[str, str | None]:
        """The texts from which `earlier.with_saved_texts` makes this draft."""
        return {
            path: self.files[path].saved_text if path in self.files else None for path in self.changed_from(earlier)
        }

    def _with(self, texts: Mapping[str, str | None], change: Callable[[File, str], File]) -> "Draft":
        files = dict(self.files)
        for path, text in texts.items():
            if text is None:
                files.pop(path, None)
            else:
                files[path] = change(files.get(path, File("")), text)
        return Draft(files) if texts else self

    def with_modes(self, modes: Mapping[str, int]) -> "Draft":
        """Give these files these permissions. A file that is not in the draft is passed over."""
        given = {path: replace(self.files[path], given_mode=mode) for path, mode in modes.items() if path in self.files}
        return Draft({**self.files, **given}) if given else self

    def with_replies(self, replies: Mapping[str, Replies]) -> "Draft":
        """Give these files these replies, and the others none."""
        files = self.files.items()
        given = {path: replace(f, replies=replies.get(path, ())) for path, f in files if f.replies or path in replies}
        return Draft({**self.files, **given}) if given else self

    def without_added_tests(self) -> "Draft":
        return self.with_texts({path: None for path, file in self.files.items() if file.old_tests is not None})

    def with_old_tests_of(self, later: "Draft") -> "Draft":
        """This draft plus the test files that `later` added to, as they stood before, so that the two compare."""
        old = {
            path: file.with_saved_text(file.old_tests)
            for path, file in later.files.items()
            if file.old_tests and path not in self.files
        }
        return Draft({**self.files, **old}) if old else self

    def changed_from(self, other: "Draft") -> list[str]:
        paths = dict.fromkeys([*self.files, *other.files])
        return [
            path
            for path in paths
            if (file := self.files.get(path)) is not (was := other.files.get(path)) and file != was
        ]
