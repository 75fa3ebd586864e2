"""The user's project: where its root is, and what git says of it."""

import os
import shutil
import subprocess
from pathlib import Path

INSIDE_BURNISH = "BURNISH_AGENT"
"""The environment variable that is set for an agent that Burnish itself runs, whose edits the ratchet judges."""
# A hook runs with these set. They would lead git from the work copy back to the user's repository.
_GIT_PLACES = ("DIR", "WORK_TREE", "INDEX_FILE", "COMMON_DIR", "OBJECT_DIRECTORY", "PREFIX")


def environment() -> dict[str, str]:
    """The user's own variables, without what git and pre-commit set for a hook."""
    env = {name: value for name, value in os.environ.items() if name not in {f"GIT_{n}" for n in _GIT_PLACES}}
    if "PRE_COMMIT" in env and Path(env.get("VIRTUAL_ENV", "")).name.startswith("py_env-"):
        _leave_hook_environment(env)
    return env


def _leave_hook_environment(env: dict[str, str]) -> None:
    """Undo pre-commit's virtual environment in `env`. Its programs go last on PATH, for `additional_dependencies`."""
    hook = str(Path(env.pop("VIRTUAL_ENV"), "bin"))
    folders = [folder for folder in env.get("PATH", "").split(os.pathsep) if folder != hook]
    env["PATH"] = os.pathsep.join([*folders, hook])
    python = shutil.which("python", path=os.pathsep.join(folders))
    if python and (Path(python).parent.parent / "pyvenv.cfg").exists():
        env["VIRTUAL_ENV"] = str(Path(python).parent.parent)


def git_root(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)


def project_root(folder: Path) -> Path:
    return git_root(folder) or folder


def import_root(module: Path) -> Path:
    """The folder from which a file of Python is imported: the nearest above it that is no package."""
    return next(above for above in module.parents if not (above / "__init__.py").exists() or above == above.parent)


def store_folder() -> Path:
    return project_root(Path.cwd()) / ".burnish"


def git(folder: Path, *arguments: str, given: str = "") -> str | None:
    """Run git in a folder and return its standard output, or None if git is missing or fails."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment(), input=given.encode(), capture_output=True
        )
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout)


def ignored(root: Path) -> set[Path]:
    """What git ignores; a folder that is ignored whole is named once."""
    listing = git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {root / name for name in (listing or "").split("\0") if name}
