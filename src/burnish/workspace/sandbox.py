"""Confine a check with bubblewrap. It sees the system's programs, its own tools and the work copy, and no more."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from burnish.core.errors import UsageError
from burnish.text.patterns import regex

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_ETC = ("alternatives", "ld.so.cache", "passwd", "group", "hosts", "nsswitch.conf", "localtime", "ssl/certs", "fonts")
# Distributions move these settings out of the installation, and leave links to them.
_ETC_OF_JAVA = ("java*", "maven/m2.conf", "maven/logging", "crypto-policies", "pki/java")
# What a folder of programs keeps beside it, in a virtual environment, pyenv, nvm, conda, Go or cargo.
_BESIDE = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "versions", "version", "pyenv.d", "registry")
# Go, a JDK and Maven need their whole installation, which these mark.
_WHOLE_ROOTS = ("pkg/tool", "lib/jvm.cfg", "bin/m2.conf")
_VARIABLES = regex(
    r"PATH|HOME|USER|LANG|LANGUAGE|LC_\w+|TZ|TERM|CI|NO_COLOR|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|PYTHONHASHSEED"
    r"|PYTEST_ADDOPTS|PYENV_(?:ROOT|VERSION)|NODE_PATH|GO(?:FLAGS|ROOT|PATH)|(?:CARGO|RUSTUP|JAVA)_HOME"
    r"|RUSTUP_TOOLCHAIN|CC|CXX|LD_LIBRARY_PATH|CLASSPATH|UV_NO_SYNC"
)
_BEHIND_WRAPPERS = ("python3", "pytest", "ruff", "mypy", "node", "go", "cargo", "cc", "java")
_CONFINED = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


class Sandbox:
    """Making one proves that it works here."""

    def __init__(self, exposed: Iterable[str | os.PathLike[str]] = ()) -> None:
        program = shutil.which("bwrap")
        if program is None:
            raise UsageError("--sandbox needs bubblewrap, on Linux, and `bwrap` is not on the PATH; nothing was run")
        self._program = program
        self._exposed = [Path(path).expanduser().absolute() for path in exposed]
        for path in self._exposed:
            if not path.exists():
                raise UsageError(f"--expose names {path}, which does not exist")
        trial = subprocess.run(
            [*self.around(["/bin/sh", "-c", ":"], [], self.readable(":", {}))], capture_output=True, text=True
        )
        if trial.returncode:
            cause = " ".join(trial.stderr.split())[:200]
            raise UsageError(f"--sandbox cannot be had on this machine, so nothing was run: {cause}")

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        """By a list of what may pass, since no list of secrets is complete."""
        return {name: value for name, value in given.items() if _VARIABLES.fullmatch(name)}

    def readable(self, line: str, env: Mapping[str, str]) -> set[Path]:
        """The system's programs, the tools that this command line may need, and what the user exposed."""
        home = Path.home()
        system = [*map(Path, _SYSTEM), *(Path("/etc", name) for name in _ETC)]
        system += (path for pattern in _ETC_OF_JAVA for path in Path("/etc").glob(pattern))
        tools = [path for path in _tools(line, env) if not home.is_relative_to(path)]
        return set(filter(os.path.exists, (*system, *tools, *self._exposed)))

    def around(self, command: Sequence[str], writable: Sequence[Path], readable: Iterable[Path]) -> list[str]:
        home = Path.home()
        arguments = [self._program, *_CONFINED, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        arguments += ["--tmpfs", str(home)] if home != home.parent else []
        shown = list(writable)
        for path in sorted(readable):
            if not any(path.is_relative_to(above) for above in shown):
                shown.append(path)
                arguments += "--ro-bind-try", str(path), str(path)
        for path in writable:
            arguments += "--bind", str(path), str(path)
        return [*arguments, "--remount-ro", "/", "--", *command]


def _tools(line: str, env: Mapping[str, str]) -> Iterator[Path]:
    """The folders on the PATH, and the installations that they and the command's programs belong to."""
    folders = [Path(entry) for entry in env.get("PATH", "").split(os.pathsep) if entry.startswith("/")]
    for word in {*re.findall(r"[\w./+-]+", line[:2000]), *_BEHIND_WRAPPERS}:
        if program := shutil.which(word, path=env.get("PATH", "")):
            folders += Path(program).absolute().parent, Path(program).resolve().parent
    if env.get("JAVA_HOME", "").startswith("/"):
        folders.append(Path(env["JAVA_HOME"], "bin"))
    for folder in dict.fromkeys(folders):
        if folder.name in ("bin", "sbin", "shims", ".bin"):
            yield folder
            yield from (folder.parent / name for name in _BESIDE)
        if any(map(os.path.exists, (folder.parent / mark for mark in _WHOLE_ROOTS))):
            yield folder.parent
        with suppress(OSError):
            if base := re.search(r"^home *= *(/.+)$", (folder.parent / "pyvenv.cfg").read_text(errors="replace"), re.M):
                yield from (Path(base[1]).parent / name for name in _BESIDE)
        yield from (above for above in (folder, *folder.parents) if above.name == "node_modules")
    yield Path(env.get("RUSTUP_HOME") or Path.home() / ".rustup")
    yield Path(env.get("GOPATH") or Path.home() / "go", "pkg", "mod")
