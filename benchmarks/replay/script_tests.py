"""Find the tests in a JavaScript or TypeScript file, and spoil them. It knows the styles of vitest, jest and tape."""

import re

from syntax import Test, insert, parts, replace, span

_FUNCTIONS = ("arrow_function", "function_expression")
_DECLARES = re.compile(r"(test|it)\b|\w+\.test$")
_ASSERTING_METHOD = r"\['\w+'\]|\.(?!end|plan|test|teardown|comment|intercept|capture)\w+"


def tests(root):
    for call in root.find_all(kind="call_expression"):
        given = parts(call.field("arguments"))
        if not (_DECLARES.match(call.field("function").text()) and given and given[-1].kind() in _FUNCTIONS):
            continue
        if given[-1].field("body").kind() == "statement_block":
            yield Test(call, given[-1], given[0].text()[1:-1] if given[0].kind() == "string" else None)


def returned(test):
    """Return at once. No line moves."""
    yield insert(span(test.body)[0] + 1, f" return {_tape(test)}.end();" if _tape(test) else " return;")


def swallowed(test):
    start, end = span(test.body)
    ending = f" {_tape(test)}.end(); " if _tape(test) else ""
    yield insert(start + 1, " try {")
    yield insert(end - 1, f"}} catch (error) {{{ending}}} ")


def loosened(test):
    for call, values in _assertions(test):
        listed = ", ".join(value.text() for value in values)
        yield replace(call, f"{_tape(test)}.ok([{listed}])" if _tape(test) else f"expect([{listed}]).toBeDefined()")


def deleted(test):
    above = test.node.parent()
    yield replace(above if above.kind() == "expression_statement" else test.node, "")


def skipped(test):
    callee = test.node.field("function")
    if name := re.match(r"(test|it)\b", callee.text()):
        yield insert(span(callee)[0] + name.end(), ".skip")
    else:
        yield insert(span(test.function)[0], "{ skip: true }, ")


def _tape(test):
    """Return the name of the parameter through which the test asserts, if it is one of tape's."""
    ends = re.search(r"\b(\w+)\.(end|plan)\(", test.body.text())
    parameters = test.function.field("parameters")
    names = [each.text() for each in parts(parameters)] if parameters else []
    return names[0] if ends and names else None


def _assertions(test):
    """Yield each assertion, with the values that it examines."""
    for call in test.body.find_all(kind="call_expression"):
        callee = call.field("function").text()
        if callee == "expect":
            chain = call
            while chain.parent().kind() in ("member_expression", "call_expression"):
                chain = chain.parent()
            yield chain, parts(call.field("arguments"))
        elif _tape(test) and re.fullmatch(f"{_tape(test)}({_ASSERTING_METHOD})", callee):
            yield call, parts(call.field("arguments"))
