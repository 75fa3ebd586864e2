"""Settings from `burnish.toml` or `[tool.burnish]`, under the flags."""

import difflib
import os
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

from burnish.checks.rubrics import SHIPPED
from burnish.core.errors import UsageError
from burnish.ui.options import BatchOptions, CheckOptions
from burnish.workspace.project import project_root
from burnish.workspace.reading import read_file

T = TypeVar("T", bound=CheckOptions)
_PATHS = ("schema", "output", "rubric", "suite", "holdout")
_KINDS: dict[object, tuple[tuple[type, ...], str]] = {
    str: ((str,), "a string"),
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    list[str]: ((list,), "a string or a list of strings"),
}


@dataclass(frozen=True)
class Settings:
    values: dict[str, Any] = field(default_factory=dict)
    folder: Path | None = None

    def under(self, flags: T) -> T:
        unset = {flag.name for flag in fields(flags) if getattr(flags, flag.name) is None}
        # A flag also replaces the setting that it excludes.
        for one, other in (
            ("maximize", "minimize"),
            ("minimize", "maximize"),
            ("model", "agent"),
            ("strategy", "seed"),
        ):
            unset -= {other} if getattr(flags, one, None) else set()
        return replace(flags, **{name: value for name, value in self.values.items() if name in unset})


def load_settings(cwd: Path) -> Settings:
    """The nearest file, from the current folder up to the project's root."""
    root = project_root(cwd)
    for folder in (above for above in (cwd, *cwd.parents) if above.is_relative_to(root)):
        for path in (folder / "burnish.toml", folder / "pyproject.toml"):
            if path.is_file() and (table := _table(path)) is not None:
                return Settings(dict(_entry(path, key, value) for key, value in table.items()), folder)
    return Settings()


def _table(path: Path) -> dict[str, Any] | None:
    name, own = os.path.relpath(path), path.name == "burnish.toml"
    try:
        document = tomllib.loads(read_file(name).text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        if not own and b"burnish" not in path.read_bytes():
            return None  # broken, but not ours; it may be the very file to repair
        cause = "it must be saved as UTF-8" if isinstance(error, UsageError) else error
        raise UsageError(f"{name} cannot be read as TOML: {cause}") from None
    tool = document.get("tool")
    table = tool.get("burnish") if isinstance(tool, dict) else None
    if table is not None and not isinstance(table, dict):
        raise UsageError(f"{name}: tool.burnish must be a table")
    return document if own and (table is None or len(document) > 1) else table


def _entry(path: Path, key: str, value: Any) -> tuple[str, Any]:
    where, name = os.path.relpath(path), key.strip().lower().replace("-", "_")
    hints = get_type_hints(BatchOptions)
    if name == "base_url":
        raise UsageError(f"{where} cannot set base-url, since it could send your text and keys anywhere; use the flag")
    if name == "ray":
        raise UsageError(f"{where} cannot set ray, since it could send your project anywhere; use the flag")
    if name == "expose":
        raise UsageError(f"{where} cannot set expose, since it could open the sandbox to anything; use the flag")
    if name not in hints:
        near = difflib.get_close_matches(name, hints, n=1)
        advice = f"did you mean {near[0].replace('_', '-')}?" if near else "the keys are the flags' names"
        raise UsageError(f"{where}: unknown setting {key!r}; {advice}")
    types, wanted = _KINDS[get_args(hints[name])[0]]
    value = ",".join(map(str, value)) if name == "price" and isinstance(value, list) else value
    value = [value] if list in types and isinstance(value, str) else value
    if type(value) not in types or (list in types and not all(isinstance(item, str) for item in value)):
        raise UsageError(f"{where}: {key} must be {wanted}, not {value!r}")
    if name == "output" and not (path.parent / value).resolve().is_relative_to(project_root(path.parent)):
        raise UsageError(f"{where} cannot set an output outside the project; use the flag")
    if name in ("suite", "holdout") and not (path.parent / value).resolve().is_relative_to(project_root(path.parent)):
        raise UsageError(f"{where} cannot send a model cases from outside the project; use the flag")
    if name == "protect":  # as in .gitignore, a pattern with a slash in it starts from the file's own folder
        return name, [str(path.parent / each.lstrip("/")) if "/" in each.rstrip("/") else each for each in value]
    if name == "rubric" and value in SHIPPED and not (path.parent / value).is_file():
        return name, value
    return name, os.path.relpath(path.parent / value) if name in _PATHS else value
