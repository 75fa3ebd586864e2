"""What kind of text a file holds, which decides how finely it may be cut."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

from burnish.text.patterns import regex

Format = Literal["json", "yaml", "toml"]

_PROSE = {".md", ".markdown", ".mdx", ".qmd", ".rst", ".txt", ".text", ".adoc", ".org", ".tex", ".eml"}
_CODE_NAMES = {"makefile", "dockerfile", "justfile", "gemfile", "cmakelists.txt", "requirements.txt"}
_FORMATS: dict[str, Format] = {".json": "json", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}
_DATA = {*_FORMATS, ".jsonl", ".csv", ".tsv", ".xml", ".ini", ".cfg", ".po", ".srt"}
_JSON = regex(r'\s*(\{\s*["}]|\[\s*[\[\]{"]|\[\s*-?[\d.]+\s*(,|\]\s*$))')
_PYTHON = regex(
    r"^(?:(?:async )?def \w+\(|class \w+[(:]|import [\w.]+(?: as \w+|(?:, ?[\w.]+)*)\s*$|from [\w.]+ import )",
    re.M,
)
_TEST = regex(
    r"(?:^|/)(?:tests?|__tests__|__snapshots__|__mocks__|testdata)/"
    r"|(?:^|/)(?:(?:test_[^/]*|[^/]*[_.-](?:test|spec)s?|tests?|conftest)\.(?!md$|rst$|txt$|adoc$)\w+"
    r"|[^/]*Tests?\.(?:java|kt|cs|php|swift))$"
)


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_prose(path: str, text: str) -> bool:
    known = _is_prose_by_name(path)
    return not text.startswith("#!") if known is None else known


@lru_cache(maxsize=1024)
def _is_prose_by_name(path: str) -> bool | None:
    name = PurePosixPath(path.lower())
    if name.name in _CODE_NAMES or name.name.startswith("."):
        return False
    return name.suffix in _PROSE if name.suffix else None


def is_data(path: str) -> bool:
    return PurePosixPath(path.lower()).suffix in _DATA


def data_format(path: str, text: str) -> Format:
    """By the file's name, else by how its text begins."""
    if known := _FORMATS.get(PurePosixPath(path.lower()).suffix):
        return known
    if re.match(r"(?:\s*#[^\n]*\n)*\s*(?:[\w.\"-]+ *=|\[\[?[A-Za-z_][\w.-]*\]\]?\s*\n)", text[:2000]):
        return "toml"
    return "json" if text.lstrip()[:1] in "{[" else "yaml"


def name_for(text: str) -> str:
    """A name for a draft that has no file, since many checkers go by the ending."""
    if _JSON.match(text):
        return "draft.json"
    return "draft.py" if _PYTHON.search(text) and "```" not in text else "draft.txt"
