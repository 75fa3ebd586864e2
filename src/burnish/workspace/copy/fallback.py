"""Where the copy cannot be mounted, commands run at its own path. Redirect what would lead them back to the project.

Editable installs are redirected by a `sitecustomize` module, so not under `python -I` or a command's own `PYTHONPATH`.
A workspace's links in `node_modules` lead to the copy, except for imports by a third-party package.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from burnish.text.patterns import regex
from burnish.workspace.mirror import Mirror, entries_of

_HOME = regex(r"^(?:~|\$HOME|\$\{HOME\})")
_PATH = regex(r"(?<![\w/.}~$:-])(?:~|\$HOME|\$\{HOME\})?/[\w.@+/-]{1,1000}")
_WRITTEN_IN_MODULES = ".cache", ".vite", ".vite-temp", ".tmp"
MOST_NAMED = 4


class Fallback:
    def __init__(self, mirror: Mirror, reason: str) -> None:
        self._mirror, self._reason = mirror, reason
        self._poetry: dict[Path, str] = {}
        self._unconfined = False
        for link in list(mirror.links):
            if link.name == "node_modules":
                self._redirect_workspaces(link)
                mirror.own(link)
                for name in _WRITTEN_IN_MODULES:
                    mirror.disown(link / name)
            elif not (link / "pyvenv.cfg").exists():
                mirror.duplicate(link)
        for link in mirror.exposed():
            if link.name == "target":  # cargo cannot build in a folder that it may only read
                mirror.disown(link)

    @property
    def caveat(self) -> str:
        text = (
            f"The work copy could not be mounted at the project's path ({self._reason}), so a tool that has stored "
            "that path may have used your files in place of the candidate."
        )
        names = sorted(os.path.relpath(link, self._mirror.root) for link in self._mirror.exposed())
        if not names or not self._unconfined:
            return text
        if len(names) > MOST_NAMED:
            names[MOST_NAMED - 1 :] = [f"{len(names) - MOST_NAMED + 1} more"]
        return f"{text} Whatever a command wrote to these reached your own: {', '.join(names)}."

    def line(self, line: str) -> str:
        """Return the command line with its absolute paths to the project and the draft changed to the copy's."""
        tops = [str(top) for top in self._mirror.tops()]
        spellings = {re.escape(spelling) for top in tops for spelling in (top, top.replace(" ", "\\ "))}

        def redirected(found: re.Match[str]) -> str:
            if self._is_copied(Path(found[2].replace("\\ ", " "))):
                return f"{found[1]}{self._mirror.scratch}{found[2]}"
            return found[0]

        start = r"(?<![\w/.}~-])(-[A-Za-z]|)"
        return re.sub(
            rf"{start}((?:{'|'.join(spellings)})(?![\w.-])[^\s'\":;,|&<>()]*)",
            redirected,
            _PATH.sub(self._respelt, line),
        )

    def _respelt(self, found: re.Match[str]) -> str:
        """Rewrite a path that reaches the project through `~`, `$HOME` or a link to start with the project's root."""
        root = self._mirror.root
        path = Path(_HOME.sub(lambda _: os.environ.get("HOME", "~"), found[0]))
        if _PATH.fullmatch(str(root)) and not (path.is_relative_to(root) and found[0].startswith("/")):
            for above in (*reversed(path.parents), path):
                if os.path.realpath(above) == str(root):
                    return str(root) + str(path).removeprefix(str(above)) + "/" * found[0].endswith("/")
        return found[0]

    def environment(self, given: Mapping[str, str], line: str, folder: Path, *, confined: bool) -> dict[str, str]:
        env = dict(given)
        self._unconfined |= not confined
        for name, value in given.items():
            if name.endswith("PATH") or name == "PERL5LIB":
                env[name] = os.pathsep.join(map(self._moved, value.split(os.pathsep)))
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self._import_hook), env.get("PYTHONPATH")]))
        if re.search(r"\bpoetry\b", line) and "VIRTUAL_ENV" not in env and (found := self._poetry_env(folder, given)):
            env["VIRTUAL_ENV"] = found
        if any((link / "pyvenv.cfg").exists() for link in self._mirror.links):
            env.setdefault("PYTHONDONTWRITEBYTECODE", "1")
        return env

    def _poetry_env(self, folder: Path, env: Mapping[str, str]) -> str:
        """Return the project's Poetry environment, or "". Poetry goes by path, and would give the copy an empty one."""
        if folder not in self._poetry:
            self._poetry[folder] = ""
            with suppress(OSError, subprocess.SubprocessError):
                asked = ["poetry", "env", "info", "--path"]
                done = subprocess.run(asked, cwd=folder, env=env, capture_output=True, check=True, timeout=60)
                self._poetry[folder] = os.fsdecode(done.stdout).strip()
        return self._poetry[folder]

    @cached_property
    def _import_hook(self) -> Path:
        mirror = self._mirror
        folder = mirror.mounts / "python"
        mirror.secure(folder)
        shutil.copyfile(Path(__file__).with_name("imports.py"), folder / "sitecustomize.py")
        (folder / "places").write_bytes(b"\0".join(map(os.fsencode, [mirror.scratch, mirror.root, *mirror.links])))
        return folder

    def _moved(self, entry: str) -> str:
        if entry.startswith("/") and self._is_copied(Path(entry)):
            return f"{self._mirror.scratch}{entry}"
        return entry

    def _is_copied(self, path: Path) -> bool:
        mirror, path = self._mirror, Path(os.path.normpath(path))
        if path.is_relative_to(mirror.scratch):
            return False
        if any(map(path.is_relative_to, mirror.exposed())):
            return str(path) in mirror.drafted
        return path == mirror.root or mirror.holds(path)

    def _redirect_workspaces(self, modules: Path) -> None:
        """Point a workspace's links in `node_modules` at the copy, since they lead to the user's own files."""
        mirror = self._mirror
        for link in _package_links(modules):
            target = Path(os.path.realpath(link))
            if mirror.holds(target) and not any(map(target.is_relative_to, mirror.links)):
                mirror.redirect(link, target)


def _package_links(modules: Path) -> Iterator[Path]:
    for entry in entries_of(modules):
        if entry.is_symlink():
            yield entry
        elif entry.name.startswith("@") or entry.name == ".bin":
            yield from filter(Path.is_symlink, entries_of(entry))
