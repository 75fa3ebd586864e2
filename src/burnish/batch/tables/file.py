"""The file that a batch's table goes to. It is replaced in one step, and only while it is as Burnish left it.

Beside it, `.NAME.written` holds `{"format": 1, "sha256": [...]}`: the digests of the table that was last written and
of the one that it replaced. So a crash between writing that file and the table is not taken for an edit.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from burnish.core.errors import EditedError, UsageError, write_errors
from burnish.staging import Staged, replace_file

VERSION = 1
_EMPTY = hashlib.sha256().hexdigest()


def is_table(output: str | os.PathLike[str]) -> bool:
    """Say whether an output's name asks for a table."""
    return Path(output).suffix.lower() in (".csv", ".tsv")


def results_path(output: str | os.PathLike[str]) -> Path:
    """Name the JSON Lines file of a batch: the output itself, or a file beside a table."""
    return Path(f"{Path(output)}.jsonl") if is_table(output) else Path(output)


class TableFile:
    """A batch's table on disk. Use it only while holding the lock on the batch's results."""

    def __init__(self, path: Path, ceiling: int) -> None:
        self._ceiling = ceiling
        self.name = os.fspath(path)
        self._results_name = results_path(path)
        self._path = path.resolve()
        self._digests = self._path.with_name(f".{self._path.name}.written")
        self.files = self._path, self._digests
        self._found = _EMPTY

    def claim(self) -> None:
        """Raise `UsageError` if writing the table would overwrite anybody's work."""
        with write_errors(self.name):
            if self._path.exists() and not self._path.is_file():
                raise UsageError(f"--output must name a regular file, and {self.name} is not one")
            if self._path.exists() and not os.access(self._path, os.W_OK):
                raise UsageError(f"{self.name} is read-only; choose another --output")
            self._found = _digest(self._path)
            written = self._written()
        if self._found == _EMPTY or self._found in written:
            return
        if written:
            raise UsageError(f"{self.name} has been edited since Burnish wrote it. {self._advice}")
        raise UsageError(
            f"{self.name} exists, and no batch is known to have written it; move it or choose another --output"
        )

    def write(self, content: Iterable[bytes]) -> None:
        """Replace the table, or raise `EditedError` if it has changed since it was claimed."""
        with write_errors(self.name), Staged(self._path, ceiling=self._ceiling) as staged:
            staged.write(content)
            if _digest(self._path) not in (self._found, _EMPTY):
                raise EditedError(f"{self.name} was edited while the batch ran, and is left as it is. {self._advice}")
            digests = {"format": VERSION, "sha256": [_digest(staged.temporary), self._found]}
            replace_file(self._digests, [json.dumps(digests).encode()])
            staged.commit()

    @property
    def _advice(self) -> str:
        return f"Rename it and run the same command again; the results in {self._results_name} are used at no cost"

    def _written(self) -> list[str]:
        """Read the digests of the tables that Burnish wrote. A missing or damaged record vouches for none."""
        try:
            record = json.loads(self._digests.read_bytes())
            if record["format"] > VERSION:
                raise UsageError(f"{self.name} is from a later release of Burnish; upgrade Burnish to go on with it")
            return list(record["sha256"])
        except (FileNotFoundError, ValueError, TypeError, LookupError):
            return []


def _digest(path: Path) -> str:
    """Hash a file. A missing one counts as empty, since neither holds anything to lose."""
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except FileNotFoundError:
        return _EMPTY
