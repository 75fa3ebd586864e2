"""What an agent's work is compared with: the files as its session found them, plus the commits that others made."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.workspace.files.snapshots import Snapshots
from burnish.workspace.project import git


@dataclass(frozen=True)
class Start:
    """One repository as a session found it."""

    tree: str
    """Its own files, committed or not."""
    head: str | None = None
    branch: str | None = None
    earlier: Collection[str] = ()
    """The tips of the history that was there already."""
    fetched: Collection[str] = ()
    """The tips of the history that has come from other repositories."""


def start_of(snapshots: Snapshots) -> Start:
    root = snapshots.root
    return Start(snapshots.working_tree(), head_of(root), _branch(root), _lines(root, "rev-list", "--no-walk", "--all"))


def head_of(root: Path) -> str | None:
    return next(iter(_lines(root, "rev-parse", "--verify", "--quiet", "HEAD")), None)


def with_fetched(start: Start, root: Path) -> Start:
    """Note what has been fetched by now. A commit that was only pushed is still one's own."""
    log = [line.partition(" ") for line in _lines(root, "log", "--walk-reflogs", "--format=%H %gs", "--remotes")]
    pushed = {commit for commit, _, action in log if action == "update by push"}
    fetched = {commit for commit, _, action in log if action != "update by push"}
    tips = {*_lines(root, "rev-parse", "--remotes"), *_lines(root, "rev-parse", "--verify", "--quiet", "FETCH_HEAD")}
    return replace(start, fetched=sorted({*start.fetched, *fetched, *(tips - pushed)}))


def baseline(snapshots: Snapshots, start: Start) -> str:
    """The tree that this repository would have without the agent's work."""
    root = snapshots.root
    heads = [head for name in ("HEAD", "MERGE_HEAD") for head in _lines(root, "rev-parse", "--verify", "--quiet", name)]
    if start.head is None or heads == [start.head]:
        return start.tree
    inherited = _newest_inherited(root, heads, [*start.earlier, *start.fetched])
    if not inherited:
        return start.tree
    on_the_same_line = (start.branch and _branch(root) == start.branch) or _fork(
        root, start.head, heads[0]
    ) == start.head
    origin = tree = start.head if on_the_same_line else inherited[0]
    for commit in inherited:
        if fork := _fork(root, origin, commit):
            tree = snapshots.carried(snapshots.changes(fork, commit), fork, tree)
    for commit in _pulled_back(root, inherited, start.earlier):
        tree = snapshots.carried(snapshots.changes(commit, f"{commit}^"), commit, tree)
    uncommitted = list(snapshots.changes(start.head, start.tree))
    if not on_the_same_line:  # what was stashed or committed before the switch did not come along
        differing = {change.path for change in snapshots.changes(tree, snapshots.working_tree())}
        uncommitted = [change for change in uncommitted if change.path in differing]
    return snapshots.carried(uncommitted, start.head, tree)


def _newest_inherited(root: Path, heads: Collection[str], known: Collection[str]) -> list[str]:
    """The newest commits in the history of these heads that the agent did not make."""
    listed = _history(root, heads, known, "--boundary")
    commits = [line[1:] for line in listed if line.startswith("-")] + [head for head in heads if head not in listed]
    return _lines(root, "merge-base", "--independent", *commits) if commits else []


def _pulled_back(root: Path, inherited: Collection[str], earlier: Collection[str]) -> list[str]:
    """The commits that were made here, pushed, and pulled again beneath somebody else's. The newest is first."""
    made_here = set(_lines(root, "log", "--walk-reflogs", "--format=%H", "--grep-reflog=^commit", "HEAD"))
    return [commit for commit in _history(root, inherited, earlier, "--no-merges") if commit in made_here]


def _history(root: Path, heads: Collection[str], without: Collection[str], *options: str) -> list[str]:
    given = "".join([*(f"{head}\n" for head in heads), *(f"^{commit}\n" for commit in without)])
    return (git(root, "rev-list", "--ignore-missing", *options, "--stdin", given=given) or "").split()


def _fork(root: Path, one: str, other: str) -> str | None:
    return next(iter(_lines(root, "merge-base", one, other)), None)


def _branch(root: Path) -> str | None:
    return next(iter(_lines(root, "symbolic-ref", "--quiet", "HEAD")), None)


def _lines(root: Path, *arguments: str) -> list[str]:
    return (git(root, *arguments) or "").splitlines()
