"""Run a user's command line in the work copy, so that it sees the candidate and not the user's files."""

import os
import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from burnish.text.draft import Draft
from burnish.text.patterns import regex
from burnish.workspace import process
from burnish.workspace.command_files import runs_commit_hooks
from burnish.workspace.copy import WorkCopy
from burnish.workspace.fallback import Fallback
from burnish.workspace.namespace import Namespace
from burnish.workspace.project import environment
from burnish.workspace.sandbox import Sandbox

# Linux takes 128 KB in one argument, and about 2 MB in all.
LONGEST_ARGUMENT, LONGEST_LIST = 100_000, 800_000
_SLOT = regex(r"(?<!\S)(?:\"\{files\}\"|'\{files\}')(?!\S)|\{files\}")


class Shell:
    def __init__(self, copy: WorkCopy, sandbox: Sandbox | None) -> None:
        self._copy, self._sandbox = copy, sandbox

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
        """`folder` is where it runs, if not in the current one."""
        copy, folder = self._copy, folder or self._copy.cwd
        copy.show(draft)
        place = copy.folder(folder)
        env = environment() | dict(variables or {})
        readable = self._sandbox.readable(line, env) if self._sandbox else None
        way = copy.prepare(readable)
        staging = copy.root in copy.mirror.repositories and runs_commit_hooks(line, folder)
        if isinstance(way, Fallback):
            env = way.environment(env, line, folder, confined=self._sandbox is not None)
            line = way.line(line)
        line = self._expanded(line, draft, folder)
        if staging:
            line = f"{self._staging(folder)}; {line}"
        command = ["/bin/sh", "-c", self._shortened(line)]
        if self._sandbox:
            # Its home folder is new each time, and Go would build its whole library again.
            env = self._sandbox.environment(env) | {"XDG_CACHE_HOME": str(copy.own_files / "cache")}
            writable, borrowed = self._reach(way)
            command = self._sandbox.around(command, writable, [*(readable or ()), *borrowed])
        if isinstance(way, Namespace):
            command, place = [*way.entering(folder), *command], folder
            env |= self._temporary_folder()
        names = {name.rpartition("/")[2] for name in draft.files}
        needles = names if len(names) < 50 else {Path(name).suffix or name for name in names}
        try:
            return await process.run(command, place, env, timeout, needles=list(needles), stdin=stdin)
        finally:
            if staging:
                copy.mirror.copy_index(copy.root)

    def _expanded(self, line: str, draft: Draft, folder: Path) -> str:
        copy, scope = self._copy, self._copy.scope
        if "{files}" not in line:
            return line
        names = list(draft.files) if sum(map(len, draft.files)) < LONGEST_LIST else [*scope.files, *scope.folders]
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

    def _temporary_folder(self) -> dict[str, str]:
        """Where the copy is mounted over the temporary folder, a command's own files would be taken for edits."""
        copy = self._copy
        if not any(map(Path(tempfile.gettempdir()).resolve().is_relative_to, copy.mirror.tops())):
            return {}
        copy.mirror.secure(copy.own_files / "tmp")
        return {"TMPDIR": str(copy.own_files / "tmp")}

    def _reach(self, way: Namespace | Fallback) -> tuple[list[Path], list[Path]]:
        """What a confined command may write to, and what it may only read, of the copy and what that borrows."""
        mirror = self._copy.mirror
        if isinstance(way, Namespace):
            return [*mirror.tops(), self._copy.own_files], [mirror.mounts / "objects"]
        for link in mirror.exposed():
            if link.name == "target":  # cargo cannot build in a folder that it may only read
                mirror.disown(link)
        return [mirror.scratch], [*mirror.exposed(), *mirror.objects.values()]
