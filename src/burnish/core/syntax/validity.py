"""Whether a file parses. To call valid code broken loses a good edit, so a doubt gives no answer."""

import ast
import re
import warnings
from functools import lru_cache

from burnish.core.syntax import grammar
from burnish.core.syntax.tree import Tree, readable, tree_of

# The other grammars fail on much valid code: macros, above all.
_RELIABLE = {"javascript", "typescript", "tsx", "go", "rust", "java"}
_BRACKETED = {"c", "cpp", "csharp", "kotlin", "swift", "php"}
_CONDITIONAL = re.compile(r"^[ \t]*#[ \t]*(?:el|define[^\n]*(?:[{}]|\\$))", re.M)

_BRACKETS = r"\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\]"
_NEWER_PYTHON = [
    (re.compile(rf"\b((?:def|class|type) +\w+) *{_BRACKETS}"), r"\1"),
    (re.compile(r"(^|[:;])([ \t]*)(?:type +(?=\w+ *=)|lazy +(?=import |from ))", re.M), r"\1\2"),
    (re.compile(r"^([ \t]*except\*? +)([\w.]+(?: *, *[\w.]+)+)(?= *:)", re.M), r"\1(\2)"),
]
_TEMPLATE_PREFIX = re.compile(r"(?i)r?[ft]r?['\"]")


@lru_cache(maxsize=16)
def parses(path: str, text: str) -> bool | None:
    """None where there is no parser, the text is too large, or the parser cannot be trusted with it."""
    tree = tree_of(path, text)
    if tree is None:
        return None
    if tree.language == "python":
        return _python_parses(readable(text).removeprefix("\ufeff")) or _python_parses(_in_older_python(tree, text))
    if not tree.errors:
        return True
    if tree.language in _RELIABLE:
        return False
    if tree.language in _BRACKETED and not _CONDITIONAL.search(text) and not _balanced(tree, text):
        return False
    return None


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
    text = readable("".join(pieces) + text[reached:]).removeprefix("\ufeff")
    for pattern, older in _NEWER_PYTHON:
        text = pattern.sub(older, text)
    return text


def _balanced(tree: Tree, text: str) -> bool:
    pieces: list[str] = []
    reached = 0
    for span in tree.spans_of(grammar.COMMENTS | grammar.STRINGS | {"preproc_arg"}):
        pieces.append(text[reached : span.start])
        reached = max(reached, span.end)
    code = "".join(pieces) + text[reached:]
    return all(code.count(opening) == code.count(closing) for opening, closing in ("()", "[]", "{}"))
