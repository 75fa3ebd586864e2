"""What a run may edit: the files that were named, and in the folders named all that is not protected."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from burnish.core.errors import UsageError
from burnish.text.file_types import is_settings_file, is_test
from burnish.text.patterns import regex
from burnish.workspace.files.listing import files_in, is_ignored, patterns_of
from burnish.workspace.mirror import LEFT_OUT, is_dependency

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# These act on tests that never ask for them.
_TEST_SET_UP = regex(
    r"(?i)(?:^|/)(?:conftest\.py$|__mocks__/|__snapshots__/|(?:jest\.|vitest\.|global[._-]?)?set_?up[^/]*$)"
)
# A new module of this name would be run by `python -m` in place of the tool.
_TOOLS = ("pytest", "unittest", "ruff", "mypy", "flake8", "pylint", "coverage")


@dataclass(frozen=True)
class Scope:
    """Which files a run may edit. Names are relative to `cwd`, as the draft's are."""

    cwd: Path
    files: Sequence[str] = ()
    folders: Sequence[str] = ()
    protect: Sequence[str] = ()
    judges: Sequence[str] = ()
    """The scripts, tests and settings that the checks name."""
    within: Sequence[str] = ()
    """If not empty, a file is in scope only if it also lies in one of these paths."""
    unread: Sequence[str] = ()
    """The folders' files that Burnish cannot read. They are not in the draft, and still go to the commands."""
    follows_links: bool = True
    """Whether a name that is a symbolic link means what it leads to. In a diff it means the link."""

    def protects(self, name: str) -> bool:
        if self.is_protected_by_user(name):
            return True
        if name in self.files:
            return False
        shadows = name.partition("/")[0].removesuffix(".py") in _TOOLS and not (self.cwd / name).exists()
        return name in self.judges or is_test(self._inner(name)) or self._is_setting(name) or shadows

    def takes_tests(self, name: str) -> bool:
        """Whether tests may be added to this file, or as this file. The tests that are there stay protected."""
        if name in self.files or self.is_protected_by_user(name) or self._is_setting(name):
            return False
        inner = self._inner(name)
        return self.holds(name) and is_test(inner) and not _TEST_SET_UP.search(inner)

    def holds(self, name: str) -> bool:
        named = name in self.files or next(self._inside(name), None) is not None
        return named and (not self.within or any(_under(name, place) for place in self.within))

    def refusal(self, name: str) -> str | None:
        """Say why this new file may not join the draft, or return None. A test file may exist on disk already."""
        plain = name == os.path.normpath(name) and not name.startswith("/") and name.isprintable()
        if plain and self.protects(name) and not self.takes_tests(name):
            return f"{name} is protected; change the code that the checks judge, not the checks"
        if not plain or not self.holds(name):
            return f"{name} is outside what may be edited"
        if name in self.files:
            return None
        path = Path(os.path.normpath(self.cwd / name))
        try:
            if path.resolve() != _unlinked(path, self):
                return f"{name} is behind a link, and so outside what may be edited"
            blocked = any(above.exists() and not above.is_dir() for above in path.parents)
            if blocked or (os.path.lexists(path) and not (self.takes_tests(name) and path.is_file())):
                return f"{name} is in the way of a file that is not part of the draft"
            tucked = any(above.name in LEFT_OUT or is_dependency(above) for above in Path(name).parents)
        except (OSError, RuntimeError):
            return f"{name} cannot be a file's name here"
        return f"{name} is ignored, so it is not part of the draft" if tucked or self._ignored(name) else None

    def listing(self) -> Iterator[str]:
        """Every file in the folders that is not ignored, protected ones included."""
        for folder in self.folders:
            yield from (os.path.normpath(f"{folder}/{name}") for name in files_in(self.cwd / folder, self.cwd))

    def _inner(self, name: str) -> str:
        return next(self._inside(name), None) or name.rpartition("../")[2]

    def is_protected_by_user(self, name: str) -> bool:
        return bool(self.protect) and any(
            map(self._patterns.match_file, filter(None, (name, next(self._inside(name), None))))
        )

    def _is_setting(self, name: str) -> bool:
        return is_settings_file(self._inner(name))

    def _inside(self, name: str) -> Iterator[str]:
        """Yield the file's path from each named folder that holds it, led by that folder's name unless it is dotted."""
        for folder in self.folders:
            if _under(name, folder) and name != folder:
                own = folder.rpartition("/")[2]
                rest = name if folder == "." else name[len(folder) + 1 :]
                yield rest if own.startswith(".") else f"{own}/{rest}"

    def _ignored(self, name: str) -> bool:
        named = (self.cwd / folder for folder in self.folders if folder != "." and _under(name, folder))
        return is_ignored(self.cwd / name, self.cwd) and not any(is_ignored(top, self.cwd) for top in named)

    @cached_property
    def _patterns(self) -> "GitIgnoreSpec":
        patterns = [os.path.relpath(p, self.cwd) if p.startswith(f"{self.cwd}/") else p for p in self.protect]
        try:
            return patterns_of([pattern.removeprefix("./") for pattern in patterns])
        except ValueError as error:
            raise UsageError(f"--protect cannot use this pattern: {error}") from None


def _under(name: str, folder: str) -> bool:
    if not folder.strip("./"):  # the current folder, or one above it
        return not name.removeprefix("" if folder == "." else f"{folder}/").startswith("../")
    return name == folder or name.startswith(f"{folder}/")


def _unlinked(path: Path, scope: Scope) -> Path:
    """Where the path would be if only the named folder itself could be a link."""
    name = os.path.relpath(path, scope.cwd)
    folder = next(folder for folder in scope.folders if _under(name, folder))
    return (scope.cwd / folder).resolve() / os.path.relpath(path, scope.cwd / folder)
