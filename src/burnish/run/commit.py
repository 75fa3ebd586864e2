"""`--commit`: commit what a run wrote, and nothing of the user's own."""

import os
import shutil
import subprocess
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from burnish.core.errors import CommitError, UsageError, refuse_first
from burnish.core.findings.finding import Failure, Finding
from burnish.result import Result
from burnish.run.options.config import RunConfig
from burnish.text.draft import Draft
from burnish.workspace.files.writing import Changes, Target
from burnish.workspace.project import environment, git, git_root

LONGEST_SUBJECT, MOST_LISTED = 72, 30
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
"""The entries in `.git` that mark an unfinished operation, each with that operation's name."""


class Committer:
    """Commits a run's result. The constructor raises `UsageError` if the result could not be committed by itself."""

    def __init__(self, config: RunConfig, start: Draft | None) -> None:
        root = git_root(Path.cwd())
        if root is None:
            raise UsageError("--commit needs a git repository, and this folder is not in one")
        if not shutil.which("git"):
            raise UsageError("--commit cannot commit, since git is not installed")
        status = git(root, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        if status is None:
            raise UsageError(f"git cannot read the repository in {root}; `git status` there says why")
        operation = _operation_in_progress(root)
        refuse_first(
            (
                not config.paths or config.output,
                "--commit needs files that are refined in place: name them, without --output",
            ),
            (config.no_write, "--commit cannot be combined with --no-write"),
            (operation, f"--commit cannot commit in the middle of a {operation}"),
            (
                any(git(root, "var", f"GIT_{role}_IDENT") is None for role in ("AUTHOR", "COMMITTER")),
                "--commit needs git's user.name and user.email to be set",
            ),
        )
        self._root, self._cwd, self._head = root, Path.cwd(), _head_of(root)
        self._modified = {root / entry[3:] for entry in status.split("\0") if entry}
        index = [entry for entry in (git(root, "ls-files", "-v", "-z") or "").split("\0") if entry]
        self._tracked = {root / entry[2:] for entry in index}
        self._overlooked = {root / entry[2:] for entry in index if entry[0] == "S" or entry[0].islower()}
        for name in start.files if start else ():
            if self._path(name) in self._overlooked:
                raise UsageError(
                    f"--commit cannot commit {name}, since git is told to overlook its changes "
                    "(assume-unchanged or skip-worktree)"
                )
            if self._holds_work(name, existed=True):
                raise UsageError(
                    f"{name} holds work that is not committed here, and --commit would mix that with the run's; "
                    "commit or stash it first"
                )
        self.made: str | None = None
        """The hash of the commit, once it has been made."""

    def attach(self, result: Result) -> Result:
        """Return a copy of the result whose `apply()` also commits the files that it writes."""

        def applying(changes: Changes, untouched: Sequence[Target]) -> None:
            result._applying(changes, untouched)
            self._commit(result)

        return replace(result, _applying=applying)

    def _path(self, name: str) -> Path:
        return (self._cwd / name).resolve()

    def _holds_work(self, name: str, *, existed: bool) -> bool:
        """Whether the file differed from the last commit before the run, or may have."""
        path = self._path(name)
        return path in self._modified or path in self._overlooked or (existed and path not in self._tracked)

    def _commit(self, result: Result) -> None:
        if result.changed and _head_of(self._root) != self._head:
            raise CommitError("the result was written but not committed, since the branch has changed meanwhile")
        files = result._best.files
        for name in result.changed:
            if self._holds_work(name, existed=name in files and bool(files[name].old_tests)):
                raise CommitError(f"the result was written but not committed, since {name} held uncommitted work")
        paths = [self._path(name) for name in result.changed]
        new = [path for path in paths if path not in self._tracked]
        try:
            self._git("add", "--intent-to-add", paths=new)
            if paths and git(self._root, "--literal-pathspecs", "status", "--porcelain", "--", *map(str, paths)):
                self._git("commit", "--only", "--quiet", "--message", message_for(result), paths=paths)
                self.made = (git(self._root, "rev-parse", "HEAD") or "").strip()
        except CommitError:
            with suppress(CommitError):
                self._git("reset", "--quiet", paths=new)
            raise

    def _git(self, *arguments: str, paths: Sequence[Path]) -> None:
        if not paths:
            return
        command = ["git", "--literal-pathspecs", *arguments, "--pathspec-from-file=-", "--pathspec-file-nul"]
        listing = b"\0".join(map(os.fsencode, paths))
        done = subprocess.run(command, cwd=self._root, env=environment(), input=listing, capture_output=True)
        if done.returncode:
            said = " ".join(os.fsdecode(done.stdout + done.stderr).split())[-300:] or "a hook refused it"
            raise CommitError(f"the result was written but not committed: {said}")


def _head_of(root: Path) -> tuple[str | None, str | None]:
    """The current branch and its commit."""
    return git(root, "symbolic-ref", "--quiet", "HEAD"), git(root, "rev-parse", "--verify", "--quiet", "HEAD")


def _operation_in_progress(root: Path) -> str | None:
    folder = Path((git(root, "rev-parse", "--absolute-git-dir") or "").removesuffix("\n"))
    return next((name for sign, name in _OPERATIONS.items() if (folder / sign).exists()), None)


def message_for(result: Result) -> str:
    """Make a commit message from what was fixed."""
    changed = result.changed
    where = _printable(changed[0]) if len(changed) == 1 else f"{len(changed):,} files"
    fixed = list(dict.fromkeys(map(_in_a_line, result.fixed)))
    subject = (
        f"Fix {len(result.fixed):,} finding{'s' * (len(result.fixed) > 1)} in {where}" if fixed else f"Refine {where}"
    )
    if len(result.fixed) == 1 and len(alone := f"Fix {_headline(result.fixed[0])}") <= LONGEST_SUBJECT:
        subject = alone
    lines = [f"- {line}" for line in fixed[:MOST_LISTED]]
    if len(fixed) > MOST_LISTED:
        lines.append(f"- and {len(fixed) - MOST_LISTED:,} more")
    lines += [f"- {check}: from {each.start} to {each.best}" for check, each in result.scores.items()]
    remaining = f"Findings that remain: {len(result.findings):,}." if result.findings else ""
    parts = textwrap.shorten(subject, LONGEST_SUBJECT, placeholder=" …"), "\n".join(map(_printable, lines)), remaining
    return "\n\n".join(filter(None, parts))


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _headline(finding: Finding) -> str:
    text = finding.rule if type(finding) is Failure and finding.rule else finding.message.partition("\n")[0]
    return _printable(text)[:200]


def _in_a_line(finding: Finding) -> str:
    place = f" ({finding.path})" if finding.path and not isinstance(finding, Failure) else ""
    return f"{finding.check}: {_headline(finding)}{place}"
