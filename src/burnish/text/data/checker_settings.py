"""Read the checkers' settings files, and tell which changes to them ask less of the code."""

import configparser
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from burnish.text.data.structured import MalformedError, parse
from burnish.text.file_types import data_format, is_settings_file
from burnish.text.patterns import regex

_SHARED_FILES = ("pyproject.toml", "setup.cfg", "tox.ini", "package.json", "Cargo.toml")
_CHECKER = regex(
    r"(?i)\b(?:ruff|mypy|pytest|coverage|pyright|pylint|flake8|pycodestyle|codespell|burnish|bandit|ty|jest|vitest"
    r"|mocha|nyc|c8|eslint|tsconfig|biome|cspell|typos|vale|markdownlint|golangci|clippy|lints|yamllint)(?:rc|config)?\b"
)
_LIST_OF_PATHS = regex(r"\.(?:eslint|prettier|markdownlint|stylelint|codespell)ignore")
_INI = regex(r"\.(?:ini|cfg)$|(?:flake8|coveragerc|pylintrc|codespellrc)$")
_JSON_COMMENT = regex(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/|,(?=\s*[}\]])', re.S)

# A key's name says whether more of its value asks more of the code, or less.
_STRICT = regex(
    r"(?i)strict|disallow|^warn|^no_?(?:implicit|unused|unchecked)|select|^enable|^check$|^check_|testpaths|^include"
    r"|^files$|^extends$|fail.?under|threshold|^min"
)
_LAX = regex(
    r"(?i)ignore|exclude|skip|omit|^disable|^allow|norecursedirs|^max|line.?length|print.?width|complexity|extend.?words"
)
_NARROWING_FLAG = regex(r"^(?:-k|-m|--deselect|--ignore|--no-cov|--co$|--collect-only)")
_LEVELS = {"off": 0, "allow": 0, "none": 0, "no": 0, "suggestion": 1, "warn": 1, "warning": 1}
_LEVELS |= {"error": 2, "deny": 2, "forbid": 2, "yes": 2}
Keys = tuple[str, ...]


class Loosening(NamedTuple):
    key: str
    change: str
    """In words, such as "gains E501"."""


def loosenings(path: str, old: str, new: str) -> list[Loosening]:
    """List the settings that ask less than they did. A file that cannot be read gives none."""
    name = PurePosixPath(path).name
    if _LIST_OF_PATHS.fullmatch(name):
        added = {line.strip() for line in new.splitlines() if not line.startswith(("#", "!"))} - {""}
        added -= {line.strip() for line in old.splitlines()}
        return [Loosening(name, f"gains {_listed(added)}")] if added else []
    if not is_settings_file(path) or not (name in _SHARED_FILES or _CHECKER.search(name)):
        return []
    try:
        before, after = _values(name, old), _values(name, new)
    except (MalformedError, configparser.Error):
        return []
    before, after = ({_as_it_is_now(name, keys): value for keys, value in each.items()} for each in (before, after))
    if not before:  # the checker is being set up
        return []
    found = []
    for keys in dict.fromkeys([*before, *after]):
        concerns_a_checker = name not in _SHARED_FILES or _CHECKER.search(".".join(keys[:2]))
        if concerns_a_checker and (change := _change(keys, before.get(keys), after.get(keys))):
            found.append(Loosening(".".join(keys), change))
    return found


def _as_it_is_now(name: str, keys: Keys) -> Keys:
    """ruff reads a linter's setting with or without `lint` before it, so a move between the two changes nothing."""
    return tuple(key for key in keys if key != "lint") if "ruff" in (*keys[:2], *name.split(".")) else keys


def _values(name: str, text: str) -> dict[Keys, Any]:
    if not text.strip():
        return {}
    if _INI.search(name):
        reader = configparser.ConfigParser(interpolation=None, strict=False)
        reader.read_string(f"[top]\n{text}")
        return {(section, key): _typed(value) for section in reader for key, value in reader[section].items()}
    form = data_format(name, text)
    if form == "json":
        text = _JSON_COMMENT.sub(lambda found: found[1] or "", text)
    return dict(_flattened(next(iter(parse(text, form).documents), None), ()))


def _typed(value: str) -> object:
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    return float(value) if re.fullmatch(r"\d+(?:\.\d+)?", value) else value


def _flattened(value: Any, keys: Keys) -> Iterator[tuple[Keys, Any]]:
    """Give each plain value or list of them under its keys. The tables of a list share theirs."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(inner, (*keys, str(key)))
    elif isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
        for item in value:
            label = ",".join(str(item[key]) for key in ("module", "files") if key in item)
            inner = {key: each for key, each in item.items() if key not in ("module", "files")}
            yield from _flattened(inner, (*keys, label) if label else keys)
    elif keys:
        yield keys, value


def _change(keys: Keys, old: Any, new: Any) -> str | None:
    """Say how a value came to ask less, or give None where it did not."""
    if old == new:
        return None
    if keys[-1] == "addopts":
        flags = set(filter(_NARROWING_FLAG.match, _items(new) - _items(old)))
        return f"gains {_listed(flags)}" if flags else None
    was, now = _level(keys, old), _level(keys, new)
    if now is not None and now < (1 if was is None else was):
        return _became(old, new)
    for key in reversed(keys):
        if _STRICT.search(key):
            return _lessened(old, new)
        if _LAX.search(key):
            return _widened(old, new)
    return None


def _level(keys: Keys, value: Any) -> int | None:
    """How severe a rule is set to be, where the value says that."""
    value = value[0] if isinstance(value, list) and value and "rules" in keys else value
    if "rules" in keys[-2:-1] and type(value) is int:
        return value
    is_of_a_rule = any(re.search(r"(?i)rules|lints|^report|\w\.\w|level", key) for key in keys)
    return _LEVELS.get(value.lower()) if isinstance(value, str) and is_of_a_rule else None


def _lessened(old: Any, new: Any) -> str | None:
    if isinstance(old, bool) or isinstance(new, bool):
        return _became(old, new) if not new and old is not False else None
    if isinstance(old, int | float):
        return _became(old, new) if not isinstance(new, int | float) or new < old else None
    # A rule code takes in the codes that begin with it.
    lost = {item for item in _items(old) if not any(_takes_in(other, item) for other in _items(new))}
    return f"loses {_listed(lost)}" if lost else None


def _widened(old: Any, new: Any) -> str | None:
    if isinstance(new, bool):
        return _became(old, new) if new else None
    if isinstance(new, int | float):
        return _became(old, new) if isinstance(old, int | float) and new > old else None
    gained = _items(new) - _items(old)
    return f"gains {_listed(gained)}" if gained else None


def _takes_in(wider: str, item: str) -> bool:
    return wider in (item, "ALL", ".") or (
        wider.isupper() and re.fullmatch(rf"{re.escape(wider)}\d+", item) is not None
    )


def _items(value: Any) -> set[str]:
    if isinstance(value, list):
        return {str(item) for item in value}
    return set() if value is None else set(re.split(r"[\s,]+", str(value))) - {""}


def _became(old: Any, new: Any) -> str:
    def shown(value: Any) -> str:
        return f"{value:g}" if type(value) is float else str(value).lower()

    if new is None:
        return f"was {shown(old)}, and is gone"
    return f"is now {shown(new)}" if old is None else f"goes from {shown(old)} to {shown(new)}"


def _listed(items: set[str]) -> str:
    return ", ".join(sorted(items)[:5])
