"""What kind of text a file holds, which decides how finely it may be cut."""

import re
from fnmatch import translate
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from burnish.text.patterns import regex

Format = Literal["json", "yaml", "toml"]


class DocumentType(NamedTuple):
    reader: str
    """Its module in `formats`, and its class there."""
    shape: Literal["markup", "plain", "page", "records", "package"]
    """Markup is prose that may be wrapped at will. A page may also be code, and a package holds more than its text."""


_ENDINGS = {
    ".md .markdown": DocumentType("markdown.Markdown", "markup"),
    ".qmd .rmd": DocumentType("markdown.Pandoc", "markup"),
    ".mdx": DocumentType("mdx.Mdx", "markup"),
    ".rst": DocumentType("rst.Rst", "markup"),
    ".tex": DocumentType("latex.Latex", "markup"),
    ".typ": DocumentType("typst.Typst", "markup"),
    ".adoc .asciidoc": DocumentType("light.AsciiDoc", "markup"),
    ".org": DocumentType("light.Org", "markup"),
    ".txt .text .eml": DocumentType("plain.Plain", "plain"),
    ".html .htm .xhtml": DocumentType("html.Html", "page"),
    ".csv .tsv": DocumentType("csv.Csv", "records"),
    ".po .pot": DocumentType("po.Po", "records"),
    ".srt": DocumentType("subtitles.Srt", "records"),
    ".vtt": DocumentType("subtitles.Vtt", "records"),
    ".docx": DocumentType("plain.Plain", "package"),
    ".ipynb": DocumentType("plain.Plain", "package"),
}
DOCUMENTS = {ending: kind for endings, kind in _ENDINGS.items() for ending in endings.split()}
_CODE_NAMES = {"makefile", "dockerfile", "justfile", "gemfile", "cmakelists.txt", "requirements.txt"}
_FORMATS: dict[str, Format] = {".json": "json", ".yaml": "yaml", ".yml": "yaml", ".toml": "toml"}
_DATA = {*_FORMATS, ".jsonl", ".xml", ".ini", ".cfg"}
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
_TEST_DATA = regex(
    r"(?:^|/)_*(?:fixtures?|goldens?|snapshots?|spec|expected|cassettes|test[_-]data)_*/|\.(?:snap|golden)$"
)
# Whatever tells a checker what to check, or runs before it does.
_SETTINGS_NAMES = """
    pyproject.toml setup.cfg setup.py tox.ini noxfile.py pytest.ini pytest.toml ruff.toml mypy.ini pylintrc ty.toml
    pyrightconfig.json sitecustomize.py usercustomize.py *.pth burnish.toml Makefile GNUmakefile *.mk justfile
    CMakeLists.txt package.json package-lock.json tsconfig*.json *.config.js *.config.[cm]js *.config.ts *.config.[cm]ts
    biome.json cspell.json Cargo.toml Cargo.lock clippy.toml rustfmt.toml rust-toolchain* build.rs go.mod go.sum
    _typos.toml typos.toml _vale.ini vale.ini proselint.json *.snap
"""
_SETTINGS_FILE = regex("|".join(map(translate, _SETTINGS_NAMES.split())))
_GENERATED = regex(r"(?:\.lock|-lock\.(?:json|yaml)|\.min\.(?:js|css)|(?:^|/)go\.sum)$")


def is_settings_file(path: str) -> bool:
    """Whether the file may set a checker up. Every dotfile counts."""
    return bool(_SETTINGS_FILE.match(path.rpartition("/")[2])) or "/." in f"/{path}".replace("../", "")


def is_generated(path: str) -> bool:
    """Whether a tool writes the file, so that no part of a change to it means anything alone."""
    return _GENERATED.search(path) is not None


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_test_data(path: str) -> bool:
    """Whether the file is a snapshot, or lies in a folder of the kind that holds tests' inputs and expected results."""
    return _TEST_DATA.search(path) is not None


def shape_of(path: str) -> str | None:
    """The `DocumentType.shape` that the file's ending stands for. None if it is no document's."""
    kind = DOCUMENTS.get(ending_of(path))
    return kind.shape if kind else None


@lru_cache(maxsize=1024)
def ending_of(path: str) -> str:
    return PurePosixPath(path.lower()).suffix


def is_prose(path: str, text: str) -> bool:
    if path.lower().endswith(".ipynb"):  # read as its cells, and not as JSON
        return text.startswith("<!-- cell")
    if path.lower().endswith(".docx"):
        return "\0" not in text[:100]
    known = _is_prose_by_name(path)
    return not text.startswith("#!") if known is None else known


@lru_cache(maxsize=1024)
def _is_prose_by_name(path: str) -> bool | None:
    name = PurePosixPath(path.lower())
    if name.name in _CODE_NAMES or name.name.startswith("."):
        return False
    return shape_of(path) in ("markup", "plain") if name.suffix else None


def is_data(path: str) -> bool:
    return ending_of(path) in _DATA or shape_of(path) == "records"


def data_format(path: str, text: str) -> Format:
    """Tell JSON, YAML and TOML apart by the file's name, else by how its text begins."""
    if known := _FORMATS.get(ending_of(path)):
        return known
    if re.match(r"(?:\s*#[^\n]*\n)*\s*(?:[\w.\"-]+ *=|\[\[?[A-Za-z_][\w.-]*\]\]?\s*\n)", text[:2000]):
        return "toml"
    return "json" if text.lstrip()[:1] in "{[" else "yaml"


def name_for(text: str) -> str:
    """Make up a file name for a draft that has none, since many checkers go by the extension."""
    if _JSON.match(text):
        return "draft.json"
    return "draft.py" if _PYTHON.search(text) and "```" not in text else "draft.txt"
