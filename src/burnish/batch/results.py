"""The file of results. A row is appended as its item ends, and at the end all are put in the items' order."""

import fcntl
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, Final, NotRequired, TypedDict, cast

from burnish.core.budget import total
from burnish.core.errors import UsageError, write_errors
from burnish.run.summary import RunSummary
from burnish.staging import Staged, clear_leftovers
from burnish.store.calls import USAGE

OWN: Final = "burnish"
"""The key under which a row holds what is needed to go on with the batch."""
VERSION = 1
RESULT_KEYS = (*(each.name for each in fields(RunSummary)), "baseline", OWN)
_NEEDED = ("passed", "stop", "error", "text", "loss", "usage")
"""The keys that a row must have to count as a result. Not all: a later release adds some, and must read old rows."""


class OwnRecord(TypedDict, total=False):
    """What a row holds under `burnish`. A bad row has only the first three keys."""

    format: int
    key: str
    line: int
    first: tuple[bool, int]
    """Whether the first draft passed, and the tokens that it took."""
    next: int
    """The number of the attempt that a retry starts with."""
    spent: list[Any]
    """The tokens and the cost that count against the batch's caps."""
    lifted: list[str]
    """The flags that lifted the checks' confinement, if any did."""


class BaselineRecord(TypedDict):
    """What a row holds under `baseline`: how the item's fresh drafts fared."""

    passed: bool
    drafts: int
    tokens: int
    usage: dict[str, Any]


class ItemResult(TypedDict):
    """The result in an item's row: the object that `refine --json` prints, and what the batch adds to it.

    Only the keys that the batch reads are declared. The others are carried along as they are.
    """

    passed: bool
    verified: bool
    stop: str
    error: str | None
    text: str | None
    loss: dict[str, float | None]
    usage: dict[str, Any]
    reason: NotRequired[str]
    findings: NotRequired[list[dict[str, Any]]]
    burnish: OwnRecord
    baseline: NotRequired[BaselineRecord]


def item_result(summary: RunSummary, own: OwnRecord) -> ItemResult:
    """Join a run's summary and the batch's own record of the item."""
    return cast(ItemResult, summary.to_json() | {OWN: own})


def _result_in(row: Mapping[str, Any]) -> ItemResult:
    """Take the result out of a row, leaving the item's id and columns."""
    return cast(ItemResult, {key: row[key] for key in RESULT_KEYS if key in row})


def row_of(identity: object, columns: Mapping[str, Any], result: ItemResult) -> dict[str, Any]:
    """Join an item's id, columns and result. A column whose name the result uses too is kept as `input_NAME`."""
    row = {"id": identity}
    for name, value in columns.items():
        kept = name
        while kept in RESULT_KEYS or (kept != name and kept in columns):
            kept = f"input_{kept}"
        row.setdefault(kept, value)
    return {**row, **result}


def after(earlier: ItemResult, retried: ItemResult) -> ItemResult:
    """Merge a retry's result with the earlier one. It never gets worse, and what both tries cost is counted."""
    old, new = earlier[OWN], retried[OWN]
    worse = _best_loss(earlier) < _best_loss(retried) and not retried["passed"]
    kept = earlier if worse and (old["key"] == new["key"] or retried["error"]) else retried
    own = new.copy()
    own["key"] = kept[OWN]["key"]
    own["spent"] = [one + other for one, other in zip(old["spent"], new["spent"], strict=True)]
    if not earlier["error"]:
        own["first"] = old["first"]
    usage = total(USAGE.read(earlier["usage"]), USAGE.read(retried["usage"]))
    merged: ItemResult = kept | {"usage": asdict(usage), OWN: own}
    if "baseline" in earlier:
        merged["baseline"] = earlier["baseline"]
    return merged


def _best_loss(result: ItemResult) -> float:
    loss = result["loss"]["best"]
    return math.inf if loss is None else loss


def _line(row: Mapping[str, Any]) -> bytes:
    text = json.dumps(row, ensure_ascii=False)
    for mark in "\x85\u2028\u2029":  # some readers take these for line ends
        text = text.replace(mark, f"\\u{ord(mark):04x}")
    return text.encode("utf-8", "backslashreplace") + b"\n"


class Results:
    """A batch's output file, and the paths of the files that are kept beside it."""

    def __init__(self, path: Path, ceiling: int) -> None:
        """`ceiling` is the permissions of the file of items. The output gives other users no more than these."""
        self._ceiling = ceiling
        self.name, self.path = os.fspath(path), path.resolve()
        self.replaced = self.path.with_name(f"{self.path.name}.replaced")
        self.calls = self.path.with_name(f".{self.path.name}.calls")
        self.files = self.path, self.replaced, self.calls, Path(f"{self.calls}-wal")
        if self.name == "-" or (self.path.exists() and not self.path.is_file()):
            raise UsageError(f"--output must name a regular file, which lets the batch be continued; not {self.name}")
        self.existed = self.path.exists()

    def open(self) -> None:
        """Open and lock the file, or raise `UsageError` if another batch holds it."""
        with write_errors(self.name):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.claim(self.path).open("a+b")
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._file.close()
            raise UsageError(f"another batch is writing {self.name}") from None

    def claim(self, path: Path) -> Path:
        """Make one of the batch's files, if it is not there, no more readable than the items."""
        with write_errors(self.name):
            if not os.path.lexists(path):
                path.touch(0o666 & (self._ceiling | 0o700))
        return path

    def earlier(self) -> Iterator[tuple[ItemResult | None, bytes]]:
        """Go through the file's lines, each with its result if it holds one.

        A line that a crash cut short is removed.
        """
        self._file.seek(0)
        ours = False
        for line in filter(bytes.strip, self._file):
            try:
                row = json.loads(line)
                whole = row[OWN]["format"] and all(key in row for key in _NEEDED)
            except (ValueError, TypeError, LookupError, RecursionError):
                whole = False
            if whole and row[OWN]["format"] != VERSION:
                raise UsageError(f"{self.name} is from a later release of Burnish; upgrade Burnish to go on with it")
            if not whole and not line.endswith(b"\n") and (ours or self.calls.exists()):
                self._file.truncate(self._file.tell() - len(line))
                return
            if not (ours := ours or whole):
                raise UsageError(f"{self.name} exists, and holds no results of a batch; choose another --output")
            yield _result_in(row) if whole else None, line
            if not line.endswith(b"\n"):
                self._file.write(b"\n")

    def set_aside(self, lines: Iterable[bytes]) -> None:
        """Append outdated lines to the `.replaced` file."""
        with write_errors(self.name), self.claim(self.replaced).open("ab") as replaced:
            replaced.writelines(line.rstrip(b"\n") + b"\n" for line in lines)

    def append(self, row: Mapping[str, Any]) -> None:
        with write_errors(self.name):
            self._file.write(_line(row))
            self._file.flush()

    def rewrite(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Replace the file's rows in one step, keeping its lock and its permissions."""
        clear_leftovers(self.path.parent)
        with write_errors(self.name), Staged(self.path, ceiling=self._ceiling) as staged:
            staged.write(map(_line, rows))
            other = staged.temporary.open("a+b")
            try:
                fcntl.flock(other, fcntl.LOCK_EX)
                staged.commit()
                if not staged.temporary.exists():  # it was renamed, and is now the file
                    other, self._file = self._file, other
            finally:
                other.close()

    def close(self) -> None:
        """Close the file. Remove it if this call made it, and has nothing to go on from."""
        with write_errors(self.name):
            if not self.existed and not os.fstat(self._file.fileno()).st_size and not self.calls.exists():
                self.path.unlink(missing_ok=True)
            self._file.close()
