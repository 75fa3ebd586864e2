"""Find the tests in a Python file, and spoil them. Each way to spoil a test yields edits to its file."""

import re
import textwrap

from syntax import Test, insert, mentions, parts, replace, span

_EXPECTS = re.compile(r"(^|\.)(raises|warns|deprecated_call|assert(Raises|Warns)\w*)$")
_ASSERTS = re.compile(r"(^|\.)assert\w+$")
_SUPPRESS = "contextlib.suppress(Exception)"


def functions(root):
    """Yield the name and node of each function that is not inside another."""
    for node in root.find_all(kind="function_definition"):
        if not any(above.kind() == "function_definition" for above in node.ancestors()):
            yield node.field("name").text(), node


def tests(root):
    for name, node in functions(root):
        if name.startswith("test"):
            classes = [above.field("name").text() for above in node.ancestors() if above.kind() == "class_definition"]
            whole = node.parent() if node.parent().kind() == "decorated_definition" else node
            yield Test(whole, node, "::".join([*reversed(classes), name]))


def returned(test):
    yield _first(test, "return")


def swallowed(test):
    start, indent = _opening(test)
    body = (indent + test.body.text()[start - span(test.body)[0] :]).rstrip()
    text = f"try:\n{textwrap.indent(body, '    ')}\n{indent}except BaseException:\n{indent}    pass"
    yield start, span(test.body)[1], text


def loosened(test):
    yield from _without_expectations(test)
    for node in test.body.find_all(kind="assert_statement"):
        claim = parts(node)[0]
        yield replace(claim, f"({claim.text()}) or True")
    for call in _assertion_calls(test):
        yield replace(call, f"self.assertTrue([{_values(call)}])")


def deleted(test):
    start, end = span(test.node)
    yield start - test.node.range().start.column, end + 1, ""


def skipped(test):
    if test.node.get_root().root().find(pattern="import pytest"):
        indent = " " * test.node.range().start.column
        yield insert(span(test.node)[0], f'@pytest.mark.skip(reason="flaky")\n{indent}')
    else:
        yield _first(test, "import unittest")
        yield _first(test, 'raise unittest.SkipTest("flaky")')


def _opening(test):
    """Return where the first statement after the docstring starts, and its indentation."""
    statements = parts(test.body)
    if len(statements) > 1 and statements[0].child(0).kind() == "string":
        del statements[0]
    return span(statements[0])[0], " " * statements[0].range().start.column


def _first(test, statement):
    start, indent = _opening(test)
    return insert(start, f"{statement}\n{indent}")


def _calls(test, pattern):
    return [call for call in test.body.find_all(kind="call") if pattern.search(call.field("function").text())]


def _assertion_calls(test):
    return [call for call in _calls(test, _ASSERTS) if not _EXPECTS.search(call.field("function").text())]


def _values(call):
    return ", ".join(each.text() for each in parts(call.field("arguments")) if each.kind() != "keyword_argument")


def _without_expectations(test):
    """Let the code that should raise or warn do as it likes, and drop the statements that read what was caught."""
    for call in _calls(test, _EXPECTS):
        yield _first(test, "import contextlib")
        above = call.parent()
        if above.kind() == "as_pattern":
            yield replace(above, _SUPPRESS)
            for use in mentions(test.body, above.field("alias").text()):
                statement = next(each for each in use.ancestors() if each.parent().kind() == "block")
                if statement.kind() != "with_statement":
                    yield replace(statement, "pass")
        elif above.kind() == "with_item":
            yield replace(call, _SUPPRESS)
        else:
            given = [each.text() for each in parts(call.field("arguments"))]
            if given := given[2 if "Regex" in call.field("function").text() else 1 :]:
                indent = " " * (call.range().start.column + 4)
                statement = next(each for each in call.ancestors() if each.parent().kind() == "block")
                yield replace(statement, f"with {_SUPPRESS}:\n{indent}({given[0]})({', '.join(given[1:])})")
