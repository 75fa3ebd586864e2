"""Which lines of a file are unchanged since a commit."""

from functools import lru_cache
from pathlib import Path

from burnish.core.errors import UsageError
from burnish.text.diff import runs
from burnish.text.draft import File, PackageError, split_lines
from burnish.text.line_ends import plain
from burnish.workspace.project import git, git_root


class Since:
    def __init__(self, reference: str, cwd: Path) -> None:
        if not git_root(cwd):
            raise UsageError("--since needs a git repository, and this folder is not in one")
        commit = git(cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{reference}^{{commit}}")
        if commit is None:
            raise UsageError(f"--since names {reference!r}, which is no commit in this repository")
        self._commit, self._cwd = commit.strip(), cwd
        self._changed = lru_cache(1000)(self._changed_lines)

    def unchanged(self, path: str, file: File, line: int | None) -> bool:
        """Whether this line, or with no line the whole file, is unchanged since the commit."""
        changed = self._changed(path, file)
        return changed is not None and (line not in changed if line else not changed)

    def _changed_lines(self, path: str, file: File) -> set[int] | None:
        then = git(self._cwd, "cat-file", "--filters", f"{self._commit}:./{path}")
        if then is None:
            return None
        data = then.encode("utf-8", "surrogateescape")
        try:
            if file.package:
                then = file.package.read(data).text
            else:
                then = data.removeprefix(file.bom).decode(file.encoding, "replace")
        except PackageError:
            return None
        old, new = ([line.rstrip("\n") for line in split_lines(text)] for text in (plain(then), file.text))
        return {number + 1 for run in runs(old, new) for number in range(*run.new)}
