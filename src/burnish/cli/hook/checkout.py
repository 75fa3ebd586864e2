"""One folder in which an agent works, the project's own or a worktree: its baseline, and the vetting of the rest."""

import os
from contextlib import aclosing, chdir
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from burnish.cli.hook.state import HookState, session_folder
from burnish.cli.settings import Settings, load_settings, settings_in
from burnish.core.errors import UsageError
from burnish.workspace.files.baseline import Start, baseline, head_of, start_of, with_fetched
from burnish.workspace.files.snapshots import Snapshot, Snapshots
from burnish.workspace.project import git


class Checkout:
    def __init__(self, root: Path, session: str, state: HookState) -> None:
        self.root, self.state = root, state
        self._folder = session_folder(root, session)
        self._snapshots = Snapshots(root, self._folder)

    @classmethod
    def recorded(cls, root: Path, session: str) -> Self | None:
        state = HookState.read(session_folder(root, session)) if (root / ".git").exists() else None
        return cls(root, session, state) if state else None

    @classmethod
    def with_no_checks(cls, root: Path, session: str, cwd: Path) -> Self:
        return cls(root, session, HookState("", str(cwd), {}, str(cwd / "burnish.toml"), vetted=""))

    @classmethod
    def as_it_stands(cls, root: Path, session: str, cwd: Path) -> Self:
        checkout = cls.with_no_checks(root, session, cwd)
        with chdir(cwd):
            checkout._use(load_settings(cwd))
        checkout._start_here()
        return checkout

    @classmethod
    def at_head(cls, root: Path, session: str, cwd: Path) -> Self:
        """Where no start was recorded, compare with the last commit, as `burnish vet` does."""
        checkout, head = cls.with_no_checks(root, session, cwd), head_of(root)
        if head is None:
            raise UsageError("the session's start was not recorded, and the repository has no commit to compare with")
        with chdir(cwd):
            checkout._use(settings_in(checkout._snapshots, head, cwd))
        checkout.state.starts = {".": replace(start_of(checkout._snapshots), tree=head)}
        return checkout

    def worktree_around(self, cwd: Path) -> Path | None:
        """The checkout of this same repository that holds a folder, if one does."""
        listing = git(self.root, "worktree", "list", "--porcelain") or ""
        roots = {Path(line.removeprefix("worktree ")) for line in listing.splitlines() if line.startswith("worktree ")}
        folder = cwd.resolve() if cwd.is_dir() else self.root
        return next(
            (above for above in (folder, *folder.parents) if above in roots and (above / ".git").exists()), None
        )

    def for_worktree(self, root: Path, session: str) -> "Checkout":
        """Another checkout in the same session. It has these settings, and none of the uncommitted work here."""

        def there(path: str) -> str:
            return str(root / os.path.relpath(path, self.root))

        own, head = self.state.starts.get(".", Start("")), head_of(root) or ""
        start = Start(own.head or head, own.head or head, None, own.earlier or [head], own.fetched)
        state = HookState("", there(self.state.cwd), self.state.settings, there(self.state.settings_file), vetted="")
        return Checkout(root, session, replace(state, starts={".": start}, notes=list(self.state.notes)))

    @property
    def has_checks(self) -> bool:
        return bool(self.state.settings.get("check"))

    def save(self) -> None:
        self.state.write(self._folder)

    def resume(self) -> None:
        """Keep the baseline. What was committed since a stop that passed is not the agent's."""
        for path, start in self.state.starts.items():
            if self.state.is_at_rest and (head := head_of(self.root / path)):
                self.state.starts[path] = replace(start, earlier=[*start.earlier, head])
        self.state.is_at_rest = False
        self.save()

    def accept_all(self) -> None:
        """Take the files as they stand for the baseline, so that no later stop is blocked for what they hold."""
        state = self.state
        state.harm, state.doubts, state.blocks, state.old_failures = [], [], 0, []
        self._start_here()

    def vet(self) -> None:
        """Note in the state what should block, and what the user should know."""
        state, now, tree = self.state, self._snapshots.take(), self._baseline()
        state.first_tree = state.first_tree or state.tree or tree
        if tree != state.tree:
            state.tree, state.vetted, state.old_failures = tree, "", []
        if now.tree == tree:
            state.harm, state.doubts = [], []
        elif now.tree != state.vetted:
            self._run_the_checks(now)
        state.vetted = now.tree

    def _use(self, settings: Settings) -> None:
        self.state.settings = settings.values
        self.state.settings_file = str(settings.file or self.state.settings_file)

    def _start_here(self) -> None:
        starts = self.state.starts = {}

        def start(snapshots: Snapshots, pin: str = "") -> str:
            starts[os.path.relpath(snapshots.root, self.root)] = found = start_of(snapshots)
            return found.tree

        self.state.tree = self.state.vetted = self._snapshots.with_submodules(start(self._snapshots), start)

    def _baseline(self) -> str:
        starts = self.state.starts

        def without_the_agent(snapshots: Snapshots, pin: str) -> str | None:
            path = os.path.relpath(snapshots.root, self.root)
            if path not in starts and not snapshots.held(pin):
                return None
            starts[path] = with_fetched(starts.get(path, Start(pin, pin, None, [pin])), snapshots.root)
            return baseline(snapshots, starts[path])

        if "." not in starts:
            return self._snapshots.tree_of(self.state.tree)
        tree = self._snapshots.with_submodules(without_the_agent(self._snapshots, "") or "", without_the_agent)
        return self._snapshots.tree_of(tree)

    def _run_the_checks(self, now: Snapshot) -> None:
        from burnish.cli import session  # these are slow to load, and a stop with no change needs none of them
        from burnish.cli.commands.vet import config_for
        from burnish.cli.hook.messages import doubts_in, harm_in
        from burnish.run.vet.diff import read_diff
        from burnish.run.vet.runner import VetRunner, code_at

        state = self.state

        async def find() -> None:
            config = config_for((), {}, Settings(state.settings, Path(state.settings_file)))
            diff = read_diff(self._snapshots, state.tree, now, encoding=config.encoding)
            own_code = partial(code_at, self._snapshots, state.first_tree or state.tree, config)
            async with aclosing(VetRunner(config, diff, state.tree, lambda event: None, own_code)) as runner:
                vetting = await runner.screen(state.old_failures)
            state.notes = list(dict.fromkeys([*state.notes, *runner.confinement_notes]))
            if runner.old_failures is not None:
                state.old_failures = runner.old_failures
            state.harm, state.doubts = harm_in(vetting, config), doubts_in(vetting)

        with chdir(state.cwd if Path(state.cwd).is_dir() else self.root):
            session.run(find(), None)
