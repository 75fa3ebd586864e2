"""Find and read the reports that a command writes."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from burnish.workspace.command_files import files_named

LARGEST_REPORT = 200 << 20


class Watched:
    """Tells which reports a command wrote, of those that its line names and those in the `usual` places.

    It is made before the command runs, so that a stale or a committed report does not count.
    """

    def __init__(
        self, line: str, folders: Collection[Path], suffixes: Collection[str], usual: Collection[str] = ()
    ) -> None:
        self._line, self._folders, self._suffixes, self._usual = line, folders, suffixes, usual
        self._before = self._stamps()

    def written(self) -> list[Path]:
        return [path for path, stamp in self._stamps().items() if stamp != self._before.get(path)]

    def _stamps(self) -> dict[Path, int]:
        paths = [path for at in self._folders for path in files_named(self._line, at) if path.suffix in self._suffixes]
        paths += (path for at in self._folders for pattern in self._usual for path in sorted(at.glob(pattern)))
        return {path: path.stat().st_ctime_ns for path in paths if path.is_file()}


def texts(*paths: Path, largest: int = LARGEST_REPORT) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):
            if path.is_file() and path.stat().st_size < largest:
                yield path.read_text("utf-8-sig", "replace")


def as_one_report(reports: Iterable[str]) -> list[str]:
    """Join the reports that are JUnit's, since each may hold only one class or module. The others follow."""
    reports = list(reports)
    parts = [text for text in reports if "<testsuite" in text[:1000]]
    return ["\n".join(parts)] * bool(parts) + [text for text in reports if "<testsuite" not in text[:1000]]
