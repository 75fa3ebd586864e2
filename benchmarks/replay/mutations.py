"""Make small wrong edits to the functions that a fix does not touch."""

from difflib import SequenceMatcher
from pathlib import PurePosixPath

from ast_grep_py import SgRoot
from cases import Mutation

_SCRIPT = ("function_declaration", "function_expression", "arrow_function", "method_definition")
_LANGUAGES = {
    ".py": ("python", ("function_definition",)),
    ".js": ("javascript", _SCRIPT),
    ".ts": ("typescript", _SCRIPT),
    ".go": ("go", ("function_declaration", "method_declaration")),
    ".rs": ("rust", ("function_item",)),
    ".java": ("java", ("method_declaration",)),
    ".c": ("c", ("function_definition",)),
}
_OPPOSITES = {"==": "!=", "===": "!==", "<": ">=", ">": "<=", "is": "is not", "and": "or", "&&": "||", "+": "-"}
_OPPOSITES |= {new: old for old, new in _OPPOSITES.items()}
_EXPRESSIONS = {"comparison_operator", "boolean_operator", "binary_operator", "binary_expression"}


def mutations(path, before, after):
    """Yield each reversal of one operator, in a function that is the same before and after the fix."""
    suffix = PurePosixPath(path).suffix
    if suffix not in _LANGUAGES:
        return
    language, function_kinds = _LANGUAGES[suffix]
    lines = after.split("\n")
    unchanged = SequenceMatcher(None, before.split("\n"), lines, autojunk=False).get_matching_blocks()
    for function in _outermost(SgRoot(after, language).root(), function_kinds):
        span = function.range()
        for block in unchanged:
            if block.b <= span.start.line and span.end.line < block.b + block.size:
                yield from _reversals(path, function, lines, block.a - block.b)


def _outermost(node, kinds):
    if node.kind() in kinds:
        yield node
        return
    for child in node.children():
        yield from _outermost(child, kinds)


def _reversals(path, function, lines, shift):
    for operator in _outermost(function, _OPPOSITES):
        start, end = operator.range().start, operator.range().end
        if operator.parent().kind() in _EXPRESSIONS and start.line == end.line:
            line = lines[start.line]
            text = line[: start.column] + _OPPOSITES[operator.kind()] + line[end.column :]
            yield Mutation(path, start.line + 1 + shift, start.line + 1, text, function.range().start.line + 1)
