"""What a model may read besides the draft: the user's sources, and the project's tests."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from burnish.core.errors import UsageError
from burnish.text.code.grammar import language_of
from burnish.text.draft import File
from burnish.text.file_types import is_test
from burnish.text.formats.links import has_links
from burnish.workspace.files.listing import files_in, is_ignored
from burnish.workspace.files.reading import file_of, file_of_text, plain_bytes
from burnish.workspace.files.secret_files import is_secret_file
from burnish.workspace.project import ignored, project_root

LARGEST_SOURCES = 200 << 20
StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class References:
    """The files that may be read and not edited, by their names from the current folder."""

    sources: Mapping[str, File] = field(default_factory=dict)
    tests_in: Path | None = None
    """The folder whose tests may be read. They are listed only when a model first asks."""
    companions: Mapping[str, str] = field(default_factory=dict)
    withheld: Sequence[StrPath] = ()
    """Files of cases, which hold the expected answers, and scripts that the user protects."""
    encoding: str | None = None
    with_code: bool = False
    """The other code in that folder may be read too."""
    scripts: Sequence[Path] = ()
    """Those of the command that gives a score."""

    @cached_property
    def files(self) -> dict[str, File]:
        tests = {name: file_of_text(text) for name, text in self.companions.items() if is_test(name)}
        if self.tests_in:
            names = (
                name
                for name in visible_files(self.tests_in)
                if is_test(name) or (self.with_code and language_of(name, ""))
            )
            tests |= _texts([self.tests_in / name for name in names], self.withheld, self.encoding)
        scripts = [path for path in self.scripts if not is_private(path, Path.cwd())]
        return {**tests, **_texts(scripts, self.withheld, self.encoding), **self.sources}


def linking_pages(folder: Path) -> dict[str, File]:
    """Read the project's documents that can hold links."""
    root = project_root(folder)
    return _texts([root / name for name in visible_files(root) if has_links(name)], (), None)


def is_private(path: Path, folder: Path) -> bool:
    """Whether a path, with its links resolved, is a dotfile, ignored, or outside the project that holds `folder`."""
    root, real = project_root(folder).resolve(), path.resolve()
    if not real.is_relative_to(root):
        return True
    return _is_dotted(real.relative_to(root).as_posix()) or (real != root and is_ignored(real, root))


def visible_files(top: Path) -> Iterator[str]:
    """The names of a folder's files, without dotfiles, ignored files and whatever lies behind a link."""
    hidden = set() if is_ignored(top, Path.cwd()) else ignored(top)
    real_top = top.resolve()
    for name in files_in(top, Path.cwd()):
        path = top / name
        if not _is_dotted(name) and hidden.isdisjoint((path, *path.parents)) and path.resolve() == real_top / name:
            yield name


def _texts(paths: Sequence[Path], withheld: Sequence[StrPath], encoding: str | None) -> dict[str, File]:
    """Read those of the files that are text, and hold no keys."""
    files, size = {}, 0
    for path in paths:
        name = os.path.relpath(path)
        data = None if is_among(path, withheld) else plain_bytes(name)
        if data is None:
            continue
        with suppress(UsageError):
            if not is_secret_file(name, (file := file_of(data, name, encoding)).text):
                files[name] = file
                size += len(data)
        if size > LARGEST_SOURCES:
            raise UsageError(f"the files for the model to read are over the limit, {LARGEST_SOURCES >> 20} MB")
    return files


def _is_dotted(name: str) -> bool:
    return name != "." and "/." in f"/{name}"


def is_among(path: Path, others: Sequence[StrPath]) -> bool:
    return path.exists() and any(Path(other).exists() and path.samefile(other) for other in others)
