"""Which edits are probed."""

import pytest

from burnish.core.decision import Rules
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.probing.choosing import to_probe
from burnish.core.offer import offer_of

from support.suite import draft_of

F = "def f(x):\n    return x\n"


def chosen(path, old, new):
    before = {} if old is None else {path: old}
    edits, others = to_probe(offer_of(Measurement(draft_of(before), {}), draft_of({path: new}), Rules()))
    return len(edits), others


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("m.py", F, F.replace("return x", "return x  # itself")),
        ("m.py", F, F.replace("    return", '    """Itself."""\n    return')),
        ("m.py", F, "from typing import Any\n\n\n" + F.replace("(x)", "(x: Any) -> Any")),
        ("m.py", "from typing import List\n\n\n" + F.replace("(x)", "(x: List)"), F.replace("(x)", "(x: list)")),
        ("m.ts", "export const f = (x) => x;\n", "export const f = (x: number): number => x;\n"),
        ("m.py", None, F),
        ("test_m.py", F, F.replace("return x", "return 1")),
        ("README.md", "One.\n", "Two.\n"),
        ("pyproject.toml", "a = 1\n", "a = 2\n"),
        ("m.go", "package m\n", "// Package m.\npackage m\n"),
    ],
)
def test_an_edit_that_changes_nothing_that_ran_is_neither_probed_nor_named(path, old, new):
    assert chosen(path, old, new) == (0, [])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("m.py", F, F.replace("return x", "return -x")),
        ("m.py", "import os\n" + F, F),
        ("m.js", "exports.f = (x) => x == null;\n", "exports.f = (x) => x === null;\n"),
        ("m.tsx", "export const f = <b>a</b>;\n", "export const f = <i>a</i>;\n"),
    ],
)
def test_an_edit_to_running_code_is_probed(path, old, new):
    assert chosen(path, old, new) == (1, [])


@pytest.mark.parametrize("path", ["m.go", "m.lua"])
def test_another_language_is_named(path):
    assert chosen(path, "var x = 1\n", "var x = 2\n") == (0, [path[1:]])
