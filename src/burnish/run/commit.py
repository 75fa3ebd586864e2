"""`--commit`: commit what a run wrote, and nothing of the user's own."""

import os
import subprocess
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from burnish.core.errors import CommitError, UsageError, refuse_first
from burnish.core.finding import Failure, Finding
from burnish.result import Result
from burnish.run.config import RunConfig
from burnish.text.draft import Draft
from burnish.workspace.project import environment, git, git_root
from burnish.workspace.snapshots import is_merging

LONGEST_SUBJECT, MOST_LISTED = 72, 30


class Committer:
    """Making one refuses a run whose result could not be committed alone."""

    def __init__(self, config: RunConfig, start: Draft | None) -> None:
        root = git_root(Path.cwd())
        if root is None:
            raise UsageError("--commit needs a git repository, and this folder is not in one")
        refuse_first(
            (
                not config.paths or config.output,
                "--commit needs files that are refined in place: name them, without --output",
            ),
            (config.no_write, "--commit cannot be combined with --no-write"),
            (is_merging(root), "--commit cannot commit in the middle of a merge"),
            (
                git(root, "var", "GIT_COMMITTER_IDENT") is None,
                "--commit needs git's user.name and user.email to be set",
            ),
        )
        self._root, self._cwd = root, Path.cwd()
        status = git(root, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        self._modified = {root / entry[3:] for entry in (status or "").split("\0") if entry}
        self._tracked = {root / name for name in (git(root, "ls-files", "-z") or "").split("\0") if name}
        for name in start.files if start else ():
            if self._holds_work(name):
                raise UsageError(
                    f"{name} holds work that is not committed here, and --commit would mix that with the run's; "
                    "commit or stash it first"
                )
        self.made: str | None = None
        """The commit, once there is one."""

    def attach(self, result: Result) -> Result:
        """Give the result again, so that applying it also commits it."""

        def applying(write: Callable[[], None]) -> None:
            result._applying(write)
            self._commit(result)

        return replace(result, _applying=applying)

    def _holds_work(self, name: str) -> bool:
        path = (self._cwd / name).resolve()
        return path in self._modified or path not in self._tracked

    def _commit(self, result: Result) -> None:
        files = result._best.files
        for name in result.changed:
            if name in files and files[name].old_tests and self._holds_work(name):
                raise CommitError(f"the result was written but not committed, since {name} held uncommitted work")
        paths = [(self._cwd / name).resolve() for name in result.changed]
        self._git("add", "--intent-to-add", paths=[path for path in paths if path not in self._tracked])
        if paths and git(self._root, "--literal-pathspecs", "status", "--porcelain", "--", *map(str, paths)):
            self._git("commit", "--only", "--quiet", "--message", message_for(result), paths=paths)
            self.made = (git(self._root, "rev-parse", "HEAD") or "").strip()

    def _git(self, *arguments: str, paths: Sequence[Path]) -> None:
        if not paths:
            return
        command = ["git", "--literal-pathspecs", *arguments, "--pathspec-from-file=-", "--pathspec-file-nul"]
        listing = b"\0".join(map(os.fsencode, paths))
        done = subprocess.run(command, cwd=self._root, env=environment(), input=listing, capture_output=True)
        if done.returncode:
            said = " ".join(os.fsdecode(done.stdout + done.stderr).split())[-300:] or "a hook refused it"
            raise CommitError(f"the result was written but not committed: {said}")


def message_for(result: Result) -> str:
    """Make a commit message from what was fixed."""
    changed = result.changed
    where = changed[0] if len(changed) == 1 else f"{len(changed):,} files"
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
    parts = textwrap.shorten(subject, LONGEST_SUBJECT, placeholder=" …"), "\n".join(lines), remaining
    return "\n\n".join(filter(None, parts))


def _headline(finding: Finding) -> str:
    text = finding.rule if type(finding) is Failure and finding.rule else finding.message.partition("\n")[0]
    return "".join(character if character.isprintable() else " " for character in text)[:200]


def _in_a_line(finding: Finding) -> str:
    place = f" ({finding.path})" if finding.path and not isinstance(finding, Failure) else ""
    return f"{finding.check}: {_headline(finding)}{place}"
