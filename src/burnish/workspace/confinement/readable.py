"""What a command may read under `--sandbox`, besides the work copy: the system's programs and its own tools."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# The last line is Java's: distributions move its settings out of the installation, and leave links to them.
_ETC = """
    alternatives ld.so.cache passwd group hosts resolv.conf nsswitch.conf localtime timezone ssl/certs ssl/openssl.cnf
    fonts mime.types os-release gitconfig gitattributes python3*
    java* maven/m2.conf maven/logging crypto-policies pki/java
"""
# What a folder of programs keeps beside it, in a virtual environment, pyenv, nvm, conda, Go or cargo.
_BESIDE = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "versions", "version", "pyenv.d", "registry")
# Go, a JDK and Maven need their whole installation, which these mark.
_WHOLE_ROOTS = ("pkg/tool", "lib/jvm.cfg", "bin/m2.conf")
_BEHIND_WRAPPERS = ("python3", "pytest", "ruff", "mypy", "node", "go", "cargo", "cc", "java")


def readable_by(line: str, env: Mapping[str, str], exposed: Iterable[Path]) -> set[Path]:
    """The system's programs, the tools that this command line may need, and what the user exposed."""
    home = Path.home()
    system = [*map(Path, _SYSTEM), *(path for pattern in _ETC.split() for path in Path("/etc").glob(pattern))]
    tools = [path for path in _tools(line, env) if not home.is_relative_to(path)]
    return set(filter(os.path.exists, (*system, *tools, *exposed)))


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
