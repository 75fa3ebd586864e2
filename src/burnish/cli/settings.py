"""Read settings from `burnish.toml` or `[tool.burnish]`. Flags override them."""

import difflib
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from burnish.checks.critic.rubrics import AUTO, SHIPPED
from burnish.cli.flags import OPTIONS, Flags
from burnish.core.errors import UsageError
from burnish.run.options.declaring import Declared, Group
from burnish.workspace.files.reading import decode, holds_keys
from burnish.workspace.files.references import is_private
from burnish.workspace.files.snapshots import Snapshots
from burnish.workspace.project import project_root

_KINDS: dict[object, tuple[tuple[type, ...], str]] = {
    str: ((str,), "a string"),
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    list[str]: ((list,), "a string or a list of strings"),
}
_EXCLUDES = {
    "maximize": "minimize",
    "minimize": "maximize",
    "model": "agent",
    "strategy": "seed",
    "no_write": "commit",
    "output": "commit",
    "sandbox": "no_sandbox",
    "no_sandbox": "sandbox",
}
"""For each flag, the conflicting setting that it also overrides."""
_FROM_THE_BASE_ONLY = "no_sandbox", "env", "allow"


@dataclass(frozen=True)
class Settings:
    """The values in a settings file, by the names of their options."""

    values: dict[str, Any] = field(default_factory=dict)
    file: Path | None = None

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    def left_by(self, flags: Flags, group: Group) -> dict[str, Any]:
        """Return the settings that a command of this group takes, and that no flag or variable replaces."""
        replaced = {*flags, *(other for name, other in _EXCLUDES.items() if flags.get(name))}
        if os.environ.get("BURNISH_MODEL"):
            replaced.add("model")
        return {
            name: value
            for name, value in self.values.items()
            if OPTIONS[name].option.group <= group and name not in replaced
        }


def _on_disk(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() else None
    except OSError as error:
        raise UsageError(f"cannot read {os.path.relpath(path)}: {error.strerror}") from None


def load_settings(cwd: Path, read: Callable[[Path], bytes | None] = _on_disk) -> Settings:
    """Read the nearest settings file, from the current folder up to the project's root."""
    root = project_root(cwd)
    for folder in (cwd, *cwd.parents):
        if not folder.is_relative_to(root):
            break
        for path in (folder / "burnish.toml", folder / "pyproject.toml"):
            data = read(path)
            table = None if data is None else _table(path, data)
            if table is not None:
                return Settings(dict(_entry(path, key, value) for key, value in table.items()), path)
    return Settings()


def settings_in(snapshots: Snapshots, base: str, cwd: Path) -> Settings:
    """Read the settings as the commit `base` has them, so that a diff cannot choose its own checks.

    If the base has none, the working tree's are used, without those that would lift a confinement or a verdict.
    """
    settings = load_settings(cwd, lambda path: snapshots.file_in(base, path))
    if settings.file:
        return settings
    own = load_settings(cwd)
    return Settings({name: value for name, value in own.values.items() if name not in _FROM_THE_BASE_ONLY}, own.file)


def _table(path: Path, data: bytes) -> dict[str, Any] | None:
    """Read Burnish's table from a TOML file, or None where it has none."""
    name, own = os.path.relpath(path), path.name == "burnish.toml"
    try:
        document = tomllib.loads(decode(data, name).text)
    except (ValueError, RecursionError) as error:
        if not own and b"burnish" not in data:
            return None  # broken, but not ours; it may be the very file to repair
        cause = "it must be saved as UTF-8" if isinstance(error, UsageError) else error
        raise UsageError(f"{name} cannot be read as TOML: {cause}") from None
    tool = document.get("tool")
    table = tool.get("burnish") if isinstance(tool, dict) else None
    if table is not None and not isinstance(table, dict):
        raise UsageError(f"{name}: tool.burnish must be a table")
    return document if own and (table is None or len(document) > 1) else table


def _entry(path: Path, key: str, value: Any) -> tuple[str, Any]:
    """Check one setting, and return its option's name with the value that the flag would have."""
    where = os.path.relpath(path)
    each = _option(where, key)
    value = _typed(where, key, each, value)
    if each.option.is_path:
        for name in value if each.repeats else [value]:
            if why := _out_of_bounds(each, path.parent, name):
                raise UsageError(f"{where} cannot set {each.flag} to {name}, which {why}; use the flag")
    return each.name, _from_folder(path.parent, each, value)


def _out_of_bounds(each: Declared, folder: Path, name: str) -> str | None:
    """Why a repository's settings may not name this path. It could be sent to a model, or overwritten."""
    real = (folder / name).resolve()
    if not real.is_relative_to(project_root(folder).resolve()):
        return "is outside the project"
    if holds_keys(real):
        return "holds keys"
    if each.name == "source" and is_private(real, folder):
        return "is ignored or a dotfile"
    return None


def _option(where: str, key: str) -> Declared:
    name = key.strip().lower().replace("-", "_")
    if name not in OPTIONS:
        near = difflib.get_close_matches(name, OPTIONS, n=1)
        advice = f"did you mean {OPTIONS[near[0]].flag}?" if near else "the keys are the flags' names"
        raise UsageError(f"{where}: unknown setting {key!r}; {advice}")
    each = OPTIONS[name]
    if each.option.unsafe_setting:
        raise UsageError(f"{where} cannot set {each.flag}, since it could {each.option.unsafe_setting}; use the flag")
    return each


def _typed(where: str, key: str, each: Declared, value: Any) -> Any:
    if each.name == "price" and isinstance(value, list):
        value = ",".join(map(str, value))
    if each.repeats and isinstance(value, str):
        value = [value]
    types, wanted = _KINDS[each.kind]
    if type(value) not in types or (each.repeats and not all(isinstance(item, str) for item in value)):
        raise UsageError(f"{where}: {key} must be {wanted}, not {value!r}")
    return value


def _from_folder(folder: Path, each: Declared, value: Any) -> Any:
    """Make the paths in a setting, which start from the file's folder, usable from the current one."""
    if each.name == "protect":  # as in .gitignore, only a pattern with a slash in it starts from that folder
        return [str(folder / glob.lstrip("/")) if "/" in glob.rstrip("/") else glob for glob in value]
    if each.name == "rubric" and value in (AUTO, *SHIPPED) and not (folder / value).is_file():
        return value
    if not each.option.is_path:
        return value
    return [os.path.relpath(folder / name) for name in value] if each.repeats else os.path.relpath(folder / value)
