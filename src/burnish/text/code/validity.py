"""Tell whether a file parses. In doubt the answer is None, since calling valid code broken loses a good edit."""

import ast
import json
import re
import tomllib
import warnings
from functools import lru_cache

from burnish.text.code import grammar
from burnish.text.code.tree import LARGEST, Tree, readable, tree_of
from burnish.text.draft import File
from burnish.text.patterns import regex

LARGEST_YAML = 200_000
# Valid code that a grammar is known to fail on. The grammars that are not listed fail on too much: macros, above all.
_JAVASCRIPT_GAPS = r"^\s*[\[(`]|&[\w#]*[^\w#&;=\s]|&\w+=|\w&\w|\b(?:using|defer|assert|accessor)\b"
_TYPESCRIPT_GAPS = rf"{_JAVASCRIPT_GAPS}|\bexport type \*|[<,] *(?:in|out) |\bimport\(|\b(?:abstract|declare|unique)\b"
_GAPS = {
    "javascript": _JAVASCRIPT_GAPS,
    "typescript": _TYPESCRIPT_GAPS,
    "tsx": _TYPESCRIPT_GAPS,
    "go": r"\bnew\(|^func \([^()]*\) \w+\[",
    "rust": r"\b(?:unsafe extern|safe|macro|macro_rules|auto|default|box|try|gen|become)\b|[$~]|#!?\["
    r"|\[const\]|\bconst (?:unsafe )?(?:trait|impl|[\w:]+(?:<.*>)? for)\b",
    "java": r"\bimport module\b|\b_\b|\bcase .*\w\.[A-Z]\w*\(|\b(?:super|this)\(|@\w+ *\.\.\.",
}
_BRACKETED = {"c", "cpp", "csharp", "kotlin", "swift", "php"}
_CONDITIONAL = regex(r"^[ \t]*#[ \t]*(?:el|define[^\n]*(?:[{}]|\\$))", re.M)

_BRACKETS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\]"
_NEWER_PYTHON = [
    (regex(rf"\b((?:def|class|type) +\w+) *{_BRACKETS}"), r"\1"),
    (regex(r"(^|[:;])([ \t]*)(?:type +(?=\w+ *=)|lazy +(?=import |from ))", re.M), r"\1\2"),
    (regex(r"^([ \t]*except\*? +)([\w.]+(?: *, *[\w.]+)+)(?= *:)", re.M), r"\1(\2)"),
]
_TEMPLATE_PREFIX = regex(r"(?i)r?[ft]r?['\"]")


@lru_cache(maxsize=16)
def parses(path: str, text: str) -> bool | None:
    """Whether the file parses. None if it has no parser, is too large, or the parser cannot be trusted with it."""
    tree = tree_of(path, text)
    if tree is None:
        return _data_parses(path.lower(), text) if len(text) <= LARGEST else None
    if tree.language == "python":
        return _python_parses(readable(text)) or _python_parses(_in_older_python(tree, text))
    if tree.errors and not text.endswith("\n"):
        return parses(path, text + "\n")
    if not tree.errors:
        return True
    return False if _is_surely_broken(tree, File(text)) else None


def _data_parses(path: str, text: str) -> bool | None:
    if path.endswith((".yaml", ".yml")):
        return _yaml_parses(text)
    if not path.endswith((".json", ".toml")):
        return None
    try:
        json.loads(text) if path.endswith(".json") else tomllib.loads(text)
    except ValueError:
        return False
    except RecursionError:
        return None
    return True


def _yaml_parses(text: str) -> bool | None:
    """Whether the text parses as YAML, or None if unknown. Only its syntax is read, so tags of any kind pass."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    if len(text) > LARGEST_YAML:
        return None
    try:
        list(YAML(typ="safe", pure=True).parse(text))
    except YAMLError:
        return False
    except (RecursionError, ValueError, AssertionError):
        return None
    return True


def _is_surely_broken(tree: Tree, file: File) -> bool:
    if tree.language in _GAPS:
        gap = re.compile(_GAPS[tree.language], re.M)
        lines = dict.fromkeys(map(file.lines_around, tree.errors))
        return not any(gap.search(file.text, *span) for span in lines) or not _pairs_up(tree, file.text)
    return tree.language in _BRACKETED and not _CONDITIONAL.search(file.text) and not _pairs_up(tree, file.text)


def _python_parses(text: str) -> bool | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(text)
        except (SyntaxError, ValueError):
            return False
        except (RecursionError, MemoryError):
            return None
    return True


def _in_older_python(tree: Tree, text: str) -> str:
    """The text without the syntax that came after Python 3.11, which this interpreter may not know."""
    pieces: list[str] = []
    reached = 0
    for span in tree.spans_of(["string"]):
        if span.start >= reached and _TEMPLATE_PREFIX.match(text, span.start) and not tree.has_error(span):
            pieces += text[reached : span.start], '""\t'
            reached = span.end
    text = readable("".join(pieces) + text[reached:])
    for pattern, older in _NEWER_PYTHON:
        text = pattern.sub(older, text)
    return text


def _pairs_up(tree: Tree, text: str) -> bool:
    """Whether each bracket and double quote outside the strings and comments has its partner."""
    pieces: list[str] = []
    reached = 0
    for span in tree.spans_of(grammar.COMMENTS | grammar.STRINGS | {"preproc_arg", "regex", "jsx_text"}):
        pieces.append(text[reached : span.start])
        reached = max(reached, span.end)
    code = "".join(pieces) + text[reached:]
    brackets = all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))
    return brackets and code.count('"') % 2 == 0
