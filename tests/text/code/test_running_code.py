"""Which changes can alter what a program does, what it defines, and how a function is emptied."""

import random

import pytest

from burnish.text.code.definitions import defined_names, emptied, functions_within
from burnish.text.code.running_code import changed_lines
from burnish.text.code.tree import tree_of
from burnish.text.draft import File, Span


def changed(path, old, new):
    return changed_lines(path, File(old), Span(0, len(old)), File(new), Span(0, len(new)))


def hollow(path, text):
    return emptied(path, text, functions_within(path, text, Span(0, len(text))))


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("m.py", "f(a,b)\n", "f(\n    a,\n    b,\n)  # why\n"),
        ("m.py", "x = 'a'\n", 'x = ("a")\n'),
        ("m.py", "def f():\n    'Old.'\n    return 1\n", 'def f():\n    """New."""\n\n    return 1\n'),
        ("m.js", "f('a')", '/* why */ f("a");'),
    ],
)
def test_layout_and_comments_change_nothing(path, old, new):
    assert changed(path, old, new) is None


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("m.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("m.py", "x = (1,)\n", "x = (1)\n"),
        ("m.py", "x = f\n", "x = f()\n"),
        ("m.py", "x = a[1,]\n", "x = a[1]\n"),
        ("m.py", "x = 'a b'\n", "x = 'a  b'\n"),
        ("m.py", "if a:\n    b\n    c\n", "if a:\n    b\nc\n"),
        ("m.js", "x = [a,,b]", "x = [a,b]"),
        ("m.js", "f(a)", "f(a)()"),
        ("m.js", "a;", "'use strict'; a;"),
        ("m.sh", "echo '$a'\n", 'echo "$a"\n'),
        ("m.lua", "a  = 1\n", "a = 1\n"),
    ],
)
def test_what_looks_like_layout_may_not_be(path, old, new):
    assert changed(path, old, new)


def test_only_lines_with_code_are_changed_and_a_deletion_has_none():
    assert (changed("m.py", "", "a\n\n# b\nc\n"), changed("m.py", "a\n", "")) == ([1, 4], [])


@pytest.mark.parametrize(
    ("path", "text", "now"),
    [
        ("m.py", 'def f():\n    """Doc."""\n    if a:\n        b\n', '"""\n    return\n    if a'),
        ("m.py", "def f(): a\n", "return; a"),
        ("m.js", "export const f = (a) => ({a});", "=> { if (true) return; return (({a})); }"),
        ("m.ts", "class A { f(): number { return 1; } }", "{ if (true as boolean) return undefined as never;"),
        ("m.go", "package m\nfunc F() (int, error) {\n\treturn 1, nil\n}\n", "return *new(int), *new(error)"),
        ("m.go", "package m\nfunc F() (n int) {\n\treturn 1\n}\n", "if true { return  }"),
        ("m.rs", "fn f() -> u8 { 1 }", "{ if true { return Default::default(); }"),
        ("M.java", "class M { boolean f() { return true; } }", "if (true) return false;"),
        ("m.rb", "def f\n  1\nend\n", "  return\n  1"),
    ],
)
def test_an_emptied_function_returns_at_once_and_still_parses(path, text, now):
    assert (now in hollow(path, text), tree_of(path, hollow(path, text)).errors) == (True, [])


def test_a_constructor_is_emptied_only_where_it_is_all_there_is():
    text = "class A:\n    def __init__(self):\n        a\n"
    assert (
        hollow("m.py", text).count("return"),
        hollow("m.py", text + "    def f(self):\n        b\n").count("return"),
    ) == (1, 1)


def test_any_emptied_python_function_gives_nothing():
    bodies = [
        "return 1",
        "'Doc.'\n    return 1",
        "# why\n    if a:\n        return 1",
        "global g\n    g = 1\n    return g",
    ]
    heads = ["def f{}(a=1):\n    ", "@staticmethod\ndef f{}(\n    a=1,\n):  # é\n    "]
    chance = random.Random(0)
    for _ in range(30):
        names = {}
        exec(hollow("m.py", "\n".join(chance.choice(heads).format(n) + chance.choice(bodies) for n in range(3))), names)
        assert not any(names[f"f{n}"]() for n in range(3))


def test_what_an_emptied_python_function_gives_can_be_used_and_fails_any_comparison():
    names = {}
    exec(hollow("m.py", "def f(type, iter):\n    return [1]\n\n\ndef g():\n    yield 1\n"), names)
    blank = names["f"](1, 2)
    assert (list(blank), list(blank.rows[0]()), list(names["g"]()), blank == [], bool(blank.ok)) == (
        [],
        [],
        [],
        False,
        False,
    )


def test_an_emptied_python_function_gives_as_many_values_as_it_did():
    names = {}
    exec(hollow("m.py", "def f():\n    return 1, 2\n"), names)
    assert [bool(each) for each in names["f"]()] == [False, False]


def test_the_names_that_others_can_use_are_counted_and_locals_are_not():
    text = (
        "import os\nLIMIT = 1\n\n\nclass A:\n    size: int = 1\n\n    def f(self, a: int = 1, *b):\n        local = 1\n"
    )
    assert set(map(".".join, defined_names("m.py", text))) == {"LIMIT", "A", "size", "f", "f.self", "f.a", "f.b"}
