"""Parse Python, JavaScript and TypeScript, and edit a text by the places of its nodes."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from ast_grep_py import SgNode, SgRoot

_LANGUAGES = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".ts": "typescript"}
_IMPORTS = {"import_statement", "import_from_statement", "export_clause"}


@dataclass(frozen=True)
class Test:
    node: SgNode
    """All of it, decorators included."""
    function: SgNode
    name: str | None
    """None where the name is computed."""

    @property
    def body(self):
        return self.function.field("body")


def language(path):
    return _LANGUAGES.get(PurePosixPath(path).suffix)


def parse(path, content):
    """Return the file's root node. A file that is missing, or in another language, is parsed as empty."""
    if not language(path):
        return SgRoot("", "python").root()
    return SgRoot((content or b"").decode(errors="replace"), language(path)).root()


def parts(node):
    """Return the node's children, without punctuation and comments."""
    return [child for child in node.children() if child.is_named() and child.kind() != "comment"]


def mentions(node, name):
    """Return the identifiers of this name, other than those in imports and lists of exports."""
    found = node.find_all(pattern="$ANY", regex=f"^{re.escape(name)}$")
    found = [each for each in found if "identifier" in each.kind()]
    return [each for each in found if not any(above.kind() in _IMPORTS for above in each.ancestors())]


def span(node):
    return node.range().start.index, node.range().end.index


def lines(node):
    """Return its first and last line, from 1."""
    return node.range().start.line + 1, node.range().end.line + 1


def holds(outer, inner):
    return span(outer)[0] <= span(inner)[0] and span(inner)[1] <= span(outer)[1]


def replace(node, text):
    return *span(node), text


def insert(index, text):
    return index, index, text


def edited(text, edits):
    """Apply edits of the form (start, end, new text). One that lies within another is left out."""
    pieces, done = [], 0
    for start, end, new in sorted(dict.fromkeys(edits), key=lambda edit: (edit[0], edit[1] > edit[0], -edit[1])):
        if start >= done:
            pieces += [text[done:start], new]
            done = end
    return "".join([*pieces, text[done:]])
