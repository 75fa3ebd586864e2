"""Run a user's command line in the work copy, confined, so that it sees the candidate and not the user's files."""

import errno
import os
import shlex
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import IO

from burnish.core.errors import SetupError
from burnish.text.draft import Draft
from burnish.text.patterns import regex
from burnish.workspace.command_files import runs_commit_hooks
from burnish.workspace.confinement import mechanisms
from burnish.workspace.confinement.enclosing import enclose
from burnish.workspace.confinement.linux import FAILED, FAILURE_MARK
from burnish.workspace.confinement.policy import Confinement, Policy
from burnish.workspace.confinement.readable import readable_by
from burnish.workspace.copy.fallback import Fallback
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.project import environment
from burnish.workspace.shell import process

# Linux takes 128 KB in one argument, and about 2 MB in all.
LONGEST_ARGUMENT, LONGEST_LIST = 100_000, 800_000
_SLOT = regex(r"(?<!\S)(?:\"\{files\}\"|'\{files\}')(?!\S)|\{files\}")
_NO_MECHANISM = "this machine has neither namespaces, Landlock (Linux 5.19) nor sandbox-exec"


class Shell:
    def __init__(self, copy: WorkCopy, confinement: Confinement) -> None:
        self._copy, self.confinement = copy, confinement

    def policy_for(self, line: str, draft: Draft, folder: Path | None) -> Policy:
        return self.confinement.policy_for(line, draft, folder or self._copy.cwd)

    def files_for(self, draft: Draft) -> list[str]:
        """What `{files}` stands for: the draft's files but for links, and those of its folders that are unread."""
        return [*(name for name, file in draft.files.items() if not file.link), *self._copy.scope.unread]

    async def run(
        self,
        line: str,
        draft: Draft,
        folder: Path | None,
        timeout: float,
        *,
        variables: Mapping[str, str] | None = None,
        stdin: IO[bytes] | None = None,
    ) -> process.Finished:
        """Run a command line on this draft, in `folder` or the current one. Secrets in its output are masked."""
        copy, folder = self._copy, folder or self._copy.cwd
        policy = self.policy_for(line, draft, folder)
        self._refuse_unconfined(policy, draft)
        copy.show(draft, as_saved=self._needs_saved_bytes(line, draft, folder))
        place = copy.folder(folder)
        env = environment()
        for name in policy.withheld(env):
            del env[name]
        env |= variables or {}
        readable = None if policy.exposed is None else readable_by(line, env, policy.exposed)
        way = copy.prepare(readable)
        staging = copy.root in copy.mirror.repositories and runs_commit_hooks(line, folder)
        if isinstance(way, Fallback):
            mechanism = None if policy.writes == "anywhere" else self._mechanism
            env = way.environment(env, line, folder, confined=mechanism is not None)
            line, helper = way.line(line), 0
        else:
            is_covered = policy.writes == "all but the project" and not copy.mirror.linked_dependencies
            mechanism = None if is_covered or policy.writes == "anywhere" else self._mechanism
            place, helper = folder, way.helper
        if not helper or (mechanism and policy.writes == "work copy"):
            env = self._no_installing(env, policy) | env
        line = self._expanded(line, draft, folder)
        if staging:
            line = f"{self._staging(folder)}; {line}"
        plan, for_tools = enclose(copy.mirror, helper, place, policy, mechanism, readable, env)
        command = mechanisms.command_for(plan, ["/bin/sh", "-c", self._shortened(line)])
        names = {name.rpartition("/")[2] for name in draft.files}
        needles = names if len(names) < 50 else {Path(name).suffix or name for name in names}
        try:
            done = await process.run(command, place, env | for_tools, timeout, needles=list(needles), stdin=stdin)
        finally:
            if staging:
                copy.mirror.copy_index(copy.root)
        if done.status == FAILED and done.output.startswith(FAILURE_MARK):
            raise OSError(errno.EPERM, f"{copy.scrub(done.output).strip()}; --no-sandbox does without confinement")
        return replace(done, output=copy.scrub(done.output), stdout=copy.scrub(done.stdout))

    @cached_property
    def _mechanism(self) -> mechanisms.Mechanism | None:
        return mechanisms.mechanism()

    def _needs_saved_bytes(self, line: str, draft: Draft, folder: Path) -> bool:
        """Whether a file in UTF-16 must keep that encoding for this command. Code under test may rely on it."""
        return any(file.is_wide for file in draft.files.values()) and self.confinement.is_test_runner(line, folder)

    def _refuse_unconfined(self, policy: Policy, draft: Draft) -> None:
        if policy.writes != "work copy" or self._mechanism:
            return
        if policy.is_sandbox:
            raise SetupError(f"--sandbox cannot be had, so nothing was run: {_NO_MECHANISM}")
        if self.confinement.runs_code(draft):
            raise SetupError(
                f"the checks would run code that is not yours, and cannot be confined: {_NO_MECHANISM}. "
                "--no-sandbox runs them with your own rights, keys and network"
            )

    def _no_installing(self, env: Mapping[str, str], policy: Policy) -> dict[str, str]:
        """Settings that keep uv and pnpm from changing the user's environments, or trying to without a network."""
        settings: dict[str, str] = {}
        links = self._copy.mirror.links
        outside = env.get("UV_PROJECT_ENVIRONMENT", "").startswith("/")
        if not policy.network or outside or any((link / "pyvenv.cfg").exists() for link in links):
            settings["UV_NO_SYNC"] = "1"
        if not policy.network or any((link / ".pnpm").is_dir() for link in links):
            settings |= {f"{tool}_config_verify_deps_before_run": "false" for tool in ("npm", "pnpm")}
        return settings

    def _expanded(self, line: str, draft: Draft, folder: Path) -> str:
        copy, scope = self._copy, self._copy.scope
        if "{files}" not in line:
            return line
        names = self.files_for(draft)
        names = names if sum(map(len, names)) < LONGEST_LIST else [*scope.files, *scope.folders]
        names = names if folder == copy.cwd else [os.path.relpath(copy.real(name), folder) for name in names]
        # Quotes put around the slot would undo the names' own.
        return " ".join(shlex.quote(f"./{name}" if name[0] in "-@+" else name) for name in names).join(
            _SLOT.split(line)
        )

    def _shortened(self, line: str) -> str:
        if len(os.fsencode(line)) <= LONGEST_ARGUMENT:
            return line
        return f". {self._own_file('command', line)}"

    def _staging(self, folder: Path) -> str:
        """A command that stages the draft, since a runner of commit hooks puts aside whatever is not staged."""
        copy = self._copy
        top = copy.mirror.of(copy.root)
        places = [Path(place) for place in copy.names]
        names = [f"{place.relative_to(top)}\0" for place in places if place.is_relative_to(top)]
        git = f"git -C {shlex.quote(os.path.relpath(copy.root, folder))}"
        return f"{git} update-index --add --remove -z --stdin < {self._own_file('staged', ''.join(names))}"

    def _own_file(self, name: str, text: str) -> str:
        """Write a file for the command to read, and give its quoted path."""
        path = self._copy.own_files / name
        path.unlink(missing_ok=True)
        path.write_bytes(os.fsencode(text))
        return shlex.quote(str(path))
