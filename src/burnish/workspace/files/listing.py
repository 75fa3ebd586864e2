"""The files of a folder, without what git or a .gitignore leaves out."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from burnish.workspace.mirror import LEFT_OUT, is_dependency
from burnish.workspace.project import git, git_root

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Rules = list[tuple[str, "GitIgnoreSpec"]]
"""Each .gitignore that applies, with what to put before a name to make it relative to that file."""


def patterns_of(patterns: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns)


def files_in(top: Path, cwd: Path) -> list[str]:
    """List the files under `top` that are not ignored, relative to it.

    If git ignores all of `top`, it was named on purpose, and is listed all the same.
    """
    known = git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard") if git_root(top) else None
    if known is None:
        names = set(_walk(top, "", _rules_above(top, cwd)))
    elif not known and is_ignored(top, top):
        names = set(_walk(top, "", []))
    else:
        names = set(without_dependencies(top, known.split("\0")))
    # Git lists a submodule, or a repository within this one, as a single name.
    nested = [n.rstrip("/") for n in names if known and (n.endswith("/") or "." not in n.rpartition("/")[2])]
    for name in (name for name in nested if (top / name / ".git").exists() and not (top / name).is_symlink()):
        names |= {f"{name}/{inner}" for inner in files_in(top / name, cwd)}
    return sorted(names)


def is_ignored(path: Path, cwd: Path) -> bool:
    """Whether git ignores the path. Where git cannot say, as when it distrusts the owner, read its ignore files."""
    if git_root(cwd):
        if git(cwd, "check-ignore", "-q", "--", str(path)) is not None:
            return True
        if git(cwd, "rev-parse", "--git-dir") is not None:
            return False
    name = "" if path.is_dir() else path.name
    return any(spec.match_file(lead + name) for lead, spec in _rules_above(path, cwd))


def _rules(file: Path, lead: str) -> Rules:
    try:
        return [(lead, patterns_of(file.read_text("utf-8-sig", "replace").splitlines()))]
    except (OSError, ValueError):
        return []


def _rules_above(path: Path, cwd: Path) -> Rules:
    root = git_root(path)
    files = [(above, above / ".gitignore") for above in reversed(path.parents) if above.is_relative_to(root or cwd)]
    if root:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        users = (
            git(root, "config", "--global", "--path", "core.excludesFile") or ""
        ).strip() or settings / "git/ignore"
        files = [(root, Path(users)), (root, root / ".git/info/exclude"), *files]
    inner = path if path.is_dir() else path.parent
    return [rule for above, file in files for rule in _rules(file, f"{inner.relative_to(above)}/".removeprefix("./"))]


def _walk(folder: Path, prefix: str, rules: Rules) -> Iterator[str]:
    rules = [*rules, *_rules(folder / ".gitignore", "")]
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        nested = entry.is_dir(follow_symlinks=False)
        verdicts = (spec.check_file(lead + entry.name + "/" * nested).include for lead, spec in reversed(rules))
        if entry.name in LEFT_OUT or next((verdict for verdict in verdicts if verdict is not None), False):
            continue
        if not nested:
            yield prefix + entry.name
        elif not is_dependency(Path(entry)):
            yield from _walk(Path(entry), f"{prefix}{entry.name}/", [(f"{lead}{entry.name}/", s) for lead, s in rules])


def without_dependencies(top: Path, names: Sequence[str]) -> Iterator[str]:
    @cache
    def excluded(folder: str) -> bool:
        above, _, own = folder.rpartition("/")
        return bool(folder) and (own in LEFT_OUT or is_dependency(top / folder) or excluded(above))

    return (name for name in names if name and not excluded(name.rpartition("/")[0]))
