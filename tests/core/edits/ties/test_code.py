"""Hunks of code are grouped into edits that stand or fall together."""

import ast
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.core.edits.edit import edits_of, with_needs
from burnish.core.edits.hunks import apply, split
from burnish.core.edits.ties.code import ties
from burnish.core.findings.gradient import Measurement
from burnish.text.code import tree
from burnish.text.draft import Draft, File

CHOICE = re.compile(r"«(\w)\|(.*?)¦(.*?)»", re.S)


def cut(old, new):
    before, after = (Draft({path: File(text) for path, text in side.items()}) for side in (old, new))
    hunks = split(Measurement(before, ()), after)
    assert apply(before, hunks) == after
    return before, hunks, edits_of(hunks, ties(before, hunks))


def version(files, chosen):
    """Each «label|old¦new» becomes its new text if the label is chosen. A file of "absent" is left out."""
    texts = {path: CHOICE.sub(lambda m: m[3] if m[1] in chosen else m[2], text) for path, text in files.items()}
    return {path: text for path, text in texts.items() if text != "absent"}


def check(files, **needs):
    """Each label is one edit, which needs just the labels that are given for it."""
    labels = {found[1] for text in files.values() for found in CHOICE.finditer(text)}
    before, _, edits = cut(version(files, ""), version(files, labels))

    def tokens(texts):
        return sorted((path, [line for line in text.splitlines() if line.strip()]) for path, text in texts.items())

    results = []
    for edit in edits:
        kept = apply(before, [hunk for each in with_needs([edit]) for hunk in each.hunks])
        results.append(tokens({path: file.text for path, file in kept.files.items()}))
    assert sorted(results) == sorted(tokens(version(files, label + needs.get(label, ""))) for label in labels)
    return edits


FUNCTIONS = {
    "m.py": "def NAME(x):\n    a = ONE\n    keep(a)\n    return TWO\n",
    "m.js": "const NAME = (x) => {\n  const a = ONE;\n  keep(a);\n  return TWO;\n};\n",
    "m.ts": "export function NAME(x: number) {\n  const a = ONE;\n  keep(a);\n  return TWO;\n}\n",
    "m.tsx": "function NAME(x: P) {\n  const a = ONE;\n  keep(a);\n  return <b>{TWO}</b>;\n}\n",
    "m.go": "func NAME(x int) int {\n\ta := ONE\n\tkeep(a)\n\treturn TWO\n}\n",
    "m.rs": "fn NAME(x: i32) -> i32 {\n    let a = ONE;\n    keep(a);\n    TWO\n}\n",
    "M.java": "int NAME(int x) {\n  int a = ONE;\n  keep(a);\n  return TWO;\n}\n",
    "m.c": "static int\nNAME(int x)\n{\n  int a = ONE;\n  keep(a);\n  return TWO;\n}\n",
    "m.cpp": "int NAME(int x) {\n  auto a = ONE;\n  keep(a);\n  return TWO;\n}\n",
    "M.cs": "int NAME(int x)\n{\n  var a = ONE;\n  Keep(a);\n  return TWO;\n}\n",
    "m.kt": "fun NAME(x: Int): Int {\n  val a = ONE\n  keep(a)\n  return TWO\n}\n",
    "m.swift": "func NAME(x: Int) -> Int {\n  let a = ONE\n  keep(a)\n  return TWO\n}\n",
    "m.rb": "def NAME(x)\n  a = ONE\n  keep(a)\n  TWO\nend\n",
    "m.lua": "function NAME(x)\n  local a = ONE\n  keep(a)\n  return TWO\nend\n",
}


def program(path, *functions):
    template = FUNCTIONS[path]
    text = "\n".join(template.replace("NAME", a).replace("ONE", b).replace("TWO", c) for a, b, c in functions)
    return f"class M {{\n{text}}}\n" if path.startswith("M.") else text


@pytest.mark.parametrize("path", FUNCTIONS)
def test_hunks_are_tied_within_a_function_and_not_beyond(path):
    check({path: program(path, ("f", "«a|1¦2»", "«a|3¦4»"), ("g", "«b|1¦2»", "«b|3¦4»"))})


@pytest.mark.parametrize("path", FUNCTIONS)
def test_each_rename_takes_its_callers_and_nothing_else(path):
    names = {label: f"«{label}|Old{label}¦new_{label}»" for label in "abc"}
    defined = [(name, "1", "2") for name in names.values()]
    callers = [(f"use_{label}", f"{name}(1)", "2") for label, name in names.items()]
    edits = check({path: program(path, *defined, *callers, ("other", "«d|1¦2»", "2"))})
    assert not any(edit.tidying or edit.supports for edit in edits)


@pytest.mark.parametrize("path", [path for path in FUNCTIONS if path != "m.lua"])
def test_users_need_a_new_helper_and_a_removed_one_needs_its_users(path):
    helper = FUNCTIONS[path].replace("NAME", "helper")
    users = program(path, ("f", "«a|OLD¦NEW»", "2"), ("g", "«b|OLD¦NEW»", "2"))
    first = users.index(FUNCTIONS[path][:3])
    added = users[:first] + f"«h|¦{helper}\n»" + users[first:]
    edits = check({path: added.replace("OLD", "1").replace("NEW", "helper(1)")}, a="h", b="h")
    assert [edit.supports for edit in edits] == [True, False, False]
    removed = users[:first] + f"«h|{helper}\n¦»" + users[first:]
    edits = check({path: removed.replace("OLD", "helper(1)").replace("NEW", "1")}, h="ab")
    assert edits[0].tidying


@pytest.mark.parametrize("path", [path for path in FUNCTIONS if path != "m.lua"])
def test_a_new_parameter_takes_the_calls_that_change(path):
    text = program(path, ("f", "1", "2"), ("g", "f(\n    «a|1¦1, 2»\n  )", "2"), ("h", "f(1)", "«b|2¦3»"))
    check({path: re.sub(r"\((.*x.*?)\)", lambda m: f"({m[1]}«a|¦, {m[1].replace('x', 'y')}»)", text, count=1)})


@pytest.mark.parametrize("path", FUNCTIONS)
@pytest.mark.parametrize("damage", ["keep(", '"open', "{"])
def test_a_broken_function_does_not_swallow_its_neighbours(path, damage):
    text = program(path, ("f", "«a|1¦2»", "2"), ("g", f"«b|1¦{damage}»", "2"), ("h", "«c|1¦2»", "2"))
    if text.startswith("class"):
        text = re.sub(r"(?m)^(?!class|\}\n\Z)(?=.)", "  ", text)
    check({path: text})


def users(old, new, labels="ab"):
    return "".join(f"\n\ndef {label}(x):\n    return «{label}|{old}¦{new}»\n" for label in labels)


CASES = {
    "the same small fix in many functions": ({"m.py": users("x == None", "x is None", "abcdefgh")}, {}),
    "adjacent one-line functions": (
        {"m.py": "def f(x): return x «a|==¦is» None\ndef g(x): return x «b|==¦is» None\n"},
        {},
    ),
    "the end of one function and the start of the next": (
        {"m.py": "def f():\n    return «a|1¦2»\ndef g(«b|¦y=1»):\n    return 1\n"},
        {},
    ),
    "a new helper just above a changed function": (
        {"m.py": "«h|¦def helper(x):\n    return x\n\n\n»def f(«a|x¦x: int»):\n    return x\n"},
        {},
    ),
    "statements that are rewritten in their places": ({"m.py": "«a|up()¦start(1)»\n\n«b|down()¦stop(2)»\n"}, {}),
    "members of one class": (
        {"m.py": "class A:\n    x = «a|1¦2»\n    y = [\n        «b|1¦2»,\n        0,\n        «b|1¦2»,\n    ]\n"},
        {},
    ),
    "a comment, a decorator and a docstring": (
        {
            "m.py": "# «a|Old¦New».\n@same\n@«a|one¦two»\n"
            'def f():\n    """«a|Old¦New»."""\n    x()\n    return «a|1¦2»\n'
        },
        {},
    ),
    "several added imports": (
        {"m.py": "import io\n«i|¦import os\n»«j|¦import re\n»" + users("1", "os.sep", "a") + users("1", "re.I", "b")},
        {"a": "i", "b": "j"},
    ),
    "one import in place of another": (
        {"m.py": "«o|import os\n¦»«p|¦from pathlib import Path\n»" + users("os.path.exists(x)", "Path(x).exists()")},
        {"a": "p", "b": "p", "o": "abp"},
    ),
    "a name dropped from an import": (
        {"m.py": "from typing import Any«i|, List¦»\n" + users("List[int]", "list[int]")},
        {"i": "ab"},
    ),
    "an import under another name": (
        {"m.py": "import json«a|¦ as j»\n" + users("json.loads(x)", "j.loads(x)", "a") + users("1", "2", "b")},
        {},
    ),
    "a name imported from elsewhere": (
        {"m.py": "«i|¦from collections.abc import Set\n»import io\n«i|from typing import Set\n¦»" + users("1", "2")},
        {},
    ),
    "annotations on functions that call each other": (
        {
            "m.py": "«i|¦from typing import Any\n»\n\ndef f(x«a|¦: Any»)«a|¦ -> Any»:\n    return x\n\n\n"
            "def g(x«b|¦: Any»):\n    return f(x)\n\n\ndef h(x: «c|List¦list»[int]) -> «c|List¦list»[int]:\n"
            "    return x\n\n\ndef k(x):\n    y: «d|List¦list»[int] = h(x)\n"
        },
        {"a": "i", "b": "i"},
    ),
    "postponed annotations": (
        {"m.py": '«i|¦from __future__ import annotations\n»\ndef f(x: «a|"A"¦A»): ...\n' + users("1", "2", "b")},
        {"a": "i"},
    ),
    "a local import that moves to the top": (
        {"m.py": "«i|¦import os\n\n\n»def f():\n«a|    import os\n¦»    return os.sep\n"},
        {"a": "i"},
    ),
    "the same import in two files": (
        {
            name: f"«{i}|¦from re import sub\n»" + users("1", "sub", a)
            for name, i, a in (("m.py", *"ia"), ("n.py", *"jb"))
        },
        {"a": "i", "b": "j"},
    ),
    "a new file, its export and its user": (
        {
            "pkg/tool.py": "«n|absent¦def run():\n    return 1\n»",
            "pkg/__init__.py": "«e|¦from .tool import run\n»X = 1\n",
            "main.py": "import pkg\n" + users("1", "pkg.run()", "a"),
        },
        {"e": "n", "a": "en"},
    ),
    "an import that is split in two, on both sides of a package": (
        {
            "pkg/__init__.py": "from .tool import a«a|, ¦\nfrom .tool import »b\n",
            "main.py": "from pkg import a«b|, ¦\nfrom pkg import »b\n",
        },
        {},
    ),
    "a name that is read and then set anew": (
        {"m.py": "import io\n«a|¦n = 1\n»«b|¦if io:\n    n = n + 1\n»"},
        {"b": "a"},
    ),
    "a removed file": (
        {"tool.py": "«n|X = 1\n¦absent»", "main.py": "«i|import tool\n¦»" + users("tool.X", "1", "a")},
        {"n": "ia", "i": "a"},
    ),
    "an attribute's first value": (
        {
            "m.py": "class A:\n    def reset(self):\n        pass\n«a|¦        self.n = 0\n»\n"
            "    def __init__(self):\n        self.k = 1\n«i|¦        self.n = 0\n»\n"
            "    def get(self):\n        return «b|0¦self.n»\n"
        },
        {"a": "i", "b": "i"},
    ),
    "a method renamed across files, in a comment and in a doc": (
        {
            "store.py": "class Store:\n    def «r|loadAll¦load_all»(self):\n        return 1\n",
            "cli.py": "# See «r|loadAll¦load_all».\n" + users("x.loadAll()", "x.load_all()", "r"),
            "a.md": "Call `«d|loadAll¦load_all»`.\n",
        },
        {"d": "r"},
    ),
    "a library's method renamed": ({"m.py": users("x.warn(1)", "x.warning(1)")}, {}),
    "locals with one name": (
        {"m.py": "".join(f"def {n}(«{n}|l¦row»):\n    x()\n    return «{n}|l¦row»\n\n\n" for n in "ab")},
        {},
    ),
    "a local that hides a renamed global": (
        {"m.py": "«a|l¦row» = 1\n\n\ndef f(l, row):\n    return «b|l¦row»\n" + users("l", "row", "a")},
        {},
    ),
    "a parameter and its callers' keywords": (
        {"m.py": "def f(«a|n¦size»): ...\n" + users("f(n=1)", "f(size=1)", "a") + users("g(n=1)", "g(size=1)", "b")},
        {},
    ),
    "a constructor and its callers": (
        {
            "m.py": "class A:\n    def __init__(self«a|¦, n»): ...\n",
            "n.py": "from m import A\n" + users("A()", "A(1)", "a"),
        },
        {},
    ),
    "a new field and its class's callers": (
        {"m.py": "@dataclass\nclass P:\n    x: int\n«a|¦    y: int\n»" + users("P(1)", "P(1, 2)", "a")},
        {},
    ),
    "another return type": (
        {"m.py": "def total() -> «a|float¦int»: ...\n" + users("total() * 100", "total()", "a")},
        {},
    ),
    "a function made async": (
        {"m.js": "«a|¦async »function f() {}\n\n«a|¦async »function g() {\n  return «a|¦await »f();\n}\n"},
        {},
    ),
    "a string key, in code and in data": (
        {
            "m.py": users('x["colour"]', 'x["color"]', "a") + users("1", "2", "b"),
            "c.json": '{\n  "«a|colour¦color»": 1,\n  "k": 1,\n  "z": «c|1¦2»\n}\n',
            "c.yaml": "top:\n  «a|colour¦color»: 1\n  k: 1\n  z: «d|1¦2»\n",
            "c.toml": "«a|colour¦color» = 1\n",
        },
        {},
    ),
    "a key that is only looked up": (
        {"m.py": users('x.get("n")', 'x.get("m")', "a") + 'def g(x):\n    return x["«a|n¦m»"]\n'},
        {},
    ),
    "strings that are no keys": ({"m.py": users('x.encode("utf8")', 'x.encode("ascii")')}, {}),
    "a nested function and the variable that it uses": (
        {"m.py": "def f():\n    k = 1\n«a|¦    n = 1\n»\n    def g():\n        return «b|1¦n»\n\n    return g\n"},
        {"b": "a"},
    ),
    "a class that is indented anew": (
        {"m.py": "class A:\n«a|  ¦    »def f(self): ...\n\n«a|  ¦    »def g(self): ...\n"},
        {},
    ),
    "callbacks": (
        {
            "m.js": "describe('m', () => {\n  it('a', () => {\n    x(«a|1¦2»);\n"
            "    ys.forEach(() => {\n      y(«a|1¦2»);\n"
            "    });\n  });\n  it('b', () => {\n    x(«b|1¦2»);\n  });\n});\n"
            "function f() {\n  on('a', () => {\n    x(«c|1¦2»);\n  });\n  on('b', () => {\n    x(«c|1¦2»);\n  });\n}\n"
        },
        {},
    ),
    "a method and the comma before it": (
        {"m.js": "const o = {\n  f() {\n    return 1;\n  }«a|¦,\n\n  g() {\n    return 2;\n  }»\n};\n"},
        {},
    ),
    "a property, its shorthand and a constructor's parameter": (
        {
            "m.ts": "interface U {\n  «a|x_y¦xY»: 1;\n}\nfunction f({ «a|x_y¦xY» }: U) {}\n"
            "class S {\n  constructor(private «b|db_¦db»: D) {}\n  q() { return this.«b|db_¦db»; }\n}\n"
        },
        {},
    ),
    "one class of a package in place of another": (
        {
            "M.java": "«o|import java.util.Vector;\n¦»«n|¦import java.util.Stack;\n»"
            + program("M.java", ("f", "«a|new Vector()¦new Stack()»", "1"), ("g", "«b|new Vector()¦new Stack()»", "1"))
        },
        {"a": "n", "b": "n", "o": "abn"},
    ),
    "a variant and its arm": (
        {"m.rs": "enum K {\n    A,\n«a|¦    B,\n»}\nfn f() {\n    match k {\n«a|¦        K::B => 2,\n»    }\n}\n"},
        {},
    ),
    "a required name": (
        {"m.js": "«i|¦const { join } = require('path');\n»function f() {\n  return «a|1¦join()»;\n}\n"},
        {"a": "i"},
    ),
    "an interface and its implementation": (
        {
            "I.java": "interface I {\n  void a();\n  void run(«a|¦int n»);\n«b|¦  void stop();\n»}\n",
            "A.java": "class A implements I {\n  void run(«a|¦int n») {}\n«b|¦  void stop() {}\n»}\n",
        },
        {},
    ),
    "a prototype and its function": (
        {"m.h": "int f(«a|int¦long» x);\nint g(«b|void¦int y»);\n", "m.c": "int f(«a|int¦long» x) {\n  return x;\n}\n"},
        {},
    ),
    "a header": (
        {"m.c": "«i|¦#include <string.h>\n»" + program("m.c", ("f", "«a|1¦strlen(x)»", "1"), ("g", "«b|1¦x»", "1"))},
        {"a": "i"},
    ),
    "a trait's methods": (
        {"m.rs": "«i|¦use std::io::Write;\n»" + program("m.rs", ("f", "«a|1¦x.flush()»", "1"), ("g", "«b|1¦x»", "1"))},
        {"a": "i"},
    ),
    "a struct's field": (
        {
            "m.rs": "struct P {\n    «a|x¦left»: i32,\n    y: «b|i32¦i64»,\n}\n"
            + program("m.rs", ("f", "p.«a|x¦left»", "1"), ("g", "P { «a|x¦left»: 1 }", "1"))
        },
        {},
    ),
    "packages in a list, and a second result": (
        {
            "m.go": 'package m\n\nimport (\n\t"fmt"\n«i|¦\t"net/url"\n»«j|¦\t"os"\n»)\n\n'
            + program("m.go", ("f", "«a|1¦url.X»", "1"), ("g", "«b|1¦os.X»", "1")),
            "n.go": "package m\n\nfunc (s S) h() «c|int¦*int» {\n\treturn k\n}\n\n"
            + program("m.go", ("user", "s.h()", "«c|a¦*a»")),
        },
        {"a": "i", "b": "j"},
    ),
    "changed words, with no parser": (
        {
            "m.lua": program(
                "m.lua", ("f", "«a|t.old¦t.fresh»", "1"), ("g", "«a|t.old¦t.fresh»", "1"), ("h", "«b|1¦nil»", "1")
            )
        },
        {},
    ),
    "brackets in data": ({"c.json": '{\n"a": «a|¦[»{\n"k": 1\n}«a|¦]»,\n"k": 1,\n"b": «b|1¦2»\n}\n'}, {}),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_hunks_make_the_expected_edits(name, line_end):
    files, needs = CASES[name]
    check({path: text.replace("\n", line_end) for path, text in files.items()}, **needs)


def calling(path, *expressions):
    """One function for each expression."""
    return "\n" + program(path, *((f"use{n}", each, "1") for n, each in enumerate(expressions)))


def module(declaration, *uses, path="m.py"):
    if path == "m.py":
        return {path: declaration + "".join(f"\n\ndef use{n}(x):\n    return {use}\n" for n, use in enumerate(uses))}
    return {path: declaration + calling(path, *uses)}


def importing(exporter, importer):
    return {"parse.js": exporter, "b.js": f"{importer};\n"}


SIZE = "    def size(self):\n        return 1\n"
PARSE = "function parse(s) {\n  return s;\n}\n"
WHOLE_FIXES = {
    "a method becomes a property": module(f"class A:\n«a|¦    @property\n»{SIZE}", "x.size«a|()¦» + 1"),
    "a property becomes a method": module(f"class A:\n«a|    @property\n¦»{SIZE}", "x.size«a|¦()»"),
    "a class method": module(f"class A:\n«a|¦    @classmethod\n»{SIZE}", "«a|A()¦A».size()"),
    "a class becomes an enum": module("class K«a|¦(Enum)»:\n    A = 1\n", "K.A«a|¦.value»"),
    "a mapping becomes a tuple": module("class P(«a|TypedDict¦NamedTuple»):\n    n: int\n", "x«a|['n']¦.n»"),
    "a list becomes a set": module("SEEN = «a|[]¦set()»\n", "SEEN.«a|append¦add»(x)"),
    "an attribute becomes a set": module(
        "class A:\n    def __init__(self):\n        self.seen = «a|[]¦set()»\n", "x.seen.«a|append¦add»(1)"
    ),
    "a field in a pattern": {
        "m.py": "class P:\n    «a|xY¦x_y»: int\n\n\nmatch p:\n    case P(«a|xY¦x_y»=1): pass\n",
    },
    "a fixture": {
        "conftest.py": "@fixture\ndef «a|myDb¦my_db»(): ...\n",
        "test_m.py": "def test_it(«a|myDb¦my_db»): ...\n",
    },
    "a renamed function that its package passes on": {
        "p/tool.py": "def «a|doIt¦do_it»(): ...\n",
        "p/__init__.py": "from .tool import «a|doIt¦do_it»\n",
    },
    "a renamed function that its crate passes on": {
        "tool.rs": "pub fn «a|doIt¦do_it»() {}\n",
        "lib.rs": "pub use tool::«a|doIt¦do_it»;\n",
    },
    "an import gains an alias": module("import numpy«a|¦ as np»\n", "«a|numpy¦np».array(x)"),
    "an import loses its alias": module("from n import b«a| as C¦»\n", "«a|C¦b»(x)"),
    "a wildcard becomes its module": module("«a|from math import *¦import math»\n", "«a|¦math.»sqrt(x)", "«a|¦math.»e"),
    "a wildcard becomes a submodule": module("from os«a|.path import *¦ import path»\n", "«a|¦path.»join(x)"),
    "a wildcard becomes imports from elsewhere": module("«a|from n import *¦from o import f\nimport re»\n", "f(re)"),
    "a module's name passes to its class": module("«a|¦from time »import time\n", "«a|time.¦»time()"),
    "a getter": module("class A {\n  «a|¦get »size() {}\n}\n", "x.size«a|()¦»", path="m.js"),
    "a static field": module("class A {\n  «a|¦static »n = 1;\n}\n", "«a|new A()¦A».n", path="m.ts"),
    "a private field": {"m.js": "class A {\n  «a|¦#»n = 1;\n  f() {\n    return this.«a|¦#»n;\n  }\n}\n"},
    "a function becomes a class": module("«a|function P() {}¦class P {}»\n", "«a|¦new »P()", path="m.js"),
    "a destructured key": {
        "a.js": "export function get() {\n  return { «a|x_y¦xY»: 1 };\n}\n",
        "b.js": "import { get } from './a.js';\nfunction f() {\n  const { «a|x_y¦xY» } = get();\n}\n",
    },
    "a default export gets its name": importing(
        f"export «a|default ¦»{PARSE}", "import «a|parse¦{ parse }» from './parse.js'"
    ),
    "a default export under another name": importing(
        PARSE + "\nexport «a|default parse¦{ parse }»;\n", "import «a|p¦{ parse as p }» from './parse.js'"
    ),
    "a default export that had no name": importing(
        "export «a|default¦const parse =» 1;\n", "export { «a|default as ¦»parse } from './parse.js'"
    ),
    "an export joins its declaration": importing(
        f"«a|¦export »{PARSE}\nrun();\n«a|export default parse;\n¦»", "import «a|parse¦{ parse }» from './parse'"
    ),
    "what a module exports to require": importing(
        PARSE + "\nmodule.exports = «a|parse¦{ parse }»;\n", "const «a|parse¦{ parse }» = require('./parse')"
    ),
    "a member of a union": module("type K = '«a|Red¦red»' | 'b';\n", "paint('«a|Red¦red»')", path="m.ts"),
    "an optional member": module("interface A {\n  n«a|¦?»: number;\n}\n", "x.n«a|¦ ?? 0»", path="m.ts"),
    "a type loses its parameter": {"m.ts": "type A«a|<T>¦» = 1;\nlet x: A«a|<number>¦»;\n"},
    "a private field and its getter": {
        "A.java": "class A {\n  «a|public¦private» int n;\n  int k;\n«a|¦  int getN() { return n; }\n»}\n",
        "M.java": calling("M.java", "other.«a|n¦getN()»"),
    },
    "a final field": {
        "A.java": "class A {\n  «a|int n = 0¦final int n»;\n\n  A() {\n    f();\n«a|¦    n = 0;\n»  }\n}\n"
    },
    "a class's type parameter": {"A.java": "class A<«a|t¦T»> {\n  int k;\n  «a|t¦T» x;\n}\n"},
    "the second name in a list": module("type P struct {\n\tX, «a|Id¦ID» int\n}\n", "p.«a|Id¦ID»", path="m.go"),
    "a pointer receiver": module("func (s «a|¦*»S) Run() {}\n", "«a|S{}¦(&S{})».Run()", path="m.go"),
    "a dot import": module('package m\n\nimport «a|. ¦»"math"\n', "«a|¦math.»Sqrt(1)", path="m.go"),
    "a package": {
        "p/a.go": "package «a|my_p¦myp»\n",
        "p/b.go": "package «a|my_p¦myp»\n",
        "m.go": calling("m.go", "«a|my_p¦myp».F()"),
    },
    "a field in shorthand and in a pattern": {
        "a.rs": "pub struct U {\n    pub «a|xY¦x_y»: i32,\n}\n",
        "b.rs": "fn f() {\n    let U { «a|xY¦x_y» } = u;\n}\nfn g() {\n    let U { «a|xY¦x_y»: n } = u;\n}\n",
    },
    "a boxed variant": module("enum K {\n    A(«a|B¦Box<B>»),\n}\n", "K::A(«a|b¦Box::new(b)»)", path="m.rs"),
    "a lifetime": {"m.rs": "struct U«a|<'a>¦» {\n    n: i32,\n}\nimpl«a|<'a> U<'a>¦ U» {\n    fn f() {}\n}\n"},
    "a function leaves its header": {"m.h": "int g();\n«a|int f();\n¦»", "m.c": "«a|¦static »int f() {\n}\n"},
    "a constant and its header": {"m.h": "extern «a|¦const »int n;\n", "m.c": "«a|¦const »int n = 1;\n"},
    "a number becomes an array": module("int v«a|¦[2]»;\n", "v«a|¦[0]»", path="m.c"),
}

SEPARATE_FIXES = {
    "a decorator and a change near a use": module(f"class A:\n«a|¦    @cache\n»{SIZE}", "x.size() «b|==¦is» None"),
    "a body and a use": module("def f():\n    return «a|1¦2»\n", "«b|f¦g»()"),
    "a value and a comparison": module("LIMIT = «a|1¦2»\n", "LIMIT «b|==¦is» None"),
    "a value and a new use": module("LIMIT = «a|1¦2»\n", "«b|3¦LIMIT»"),
    "other quotes and a use": module("NAME = «a|'n'¦\"n\"»\n", "NAME.«b|lower¦casefold»()"),
    "an annotation and a use": module("SEEN«a|¦: list» = []\n", "«b|SEEN¦x»"),
    "a needless base and a use": module("class A«a|(object)¦»:\n    n = 1\n", "«b|A¦x».n"),
    "a base and an annotation": {"m.py": "class A«a|¦(B)»: ...\n\n\ndef f(x«b|¦: A»): ...\n"},
    "a constant and a use": module("«a|var¦const» n = 1;\n", "«b|n¦x»", path="m.js"),
    "a decorated function and a local with its name": {
        "m.py": "«a|¦@cache\n»def f(): ...\n\n\ndef g(f):\n    return f«b|¦()»\n"
    },
    "one decorator on two functions with one name": {f"{n}.py": f"«{n}|¦@cache\n»def main(): ...\n" for n in "ab"},
    "a wildcard and an unrelated import": {"m.py": "«a|from n import *\n¦»import io\n«b|¦import os\n»"},
    "a name that leaves an import and a use of another": module("from os import path«a|, sep¦»\n", "path.«b|f¦g»(x)"),
    "the default exports of two modules": {
        **{f"{n}.js": f"export «{n}|default ¦»function {n}() {{}}\n" for n in "ab"},
        "m.js": "".join(f"import «{n}|{n}¦{{ {n} }}» from './{n}.js';\n" for n in "ab"),
    },
}


@pytest.mark.parametrize("name", WHOLE_FIXES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_declaration_and_its_uses_change_together(name, line_end):
    check({path: text.replace("\n", line_end) for path, text in WHOLE_FIXES[name].items()})


@pytest.mark.parametrize("name", SEPARATE_FIXES)
def test_a_declaration_and_a_change_that_it_does_not_cause_come_apart(name):
    check(SEPARATE_FIXES[name])


@pytest.mark.parametrize(
    ("old", "new", "importer"),
    [
        ("m.js", "lib/m.js", "import { f } from './«a|¦lib/»m.js';\n"),
        ("m.js", "m.jsx", "import { f } from './m.«a|js¦jsx»';\n"),
        ("m.h", "inc/m.h", '#include "«a|¦inc/»m.h"\n'),
    ],
)
def test_a_file_that_moves_and_keeps_its_name_needs_its_importers(old, new, importer):
    check({old: "«o|f();\n¦absent»", new: "«n|absent¦f();\n»", old.replace("m", "user"): importer}, o="an", a="n")


def test_ties_grow_with_the_hunks_and_not_with_their_pairs():
    functions = "".join(f"def f{n}(«a|l¦row: Any»):\n    return «a|l.x¦row.y»\n" for n in range(300))
    files = {"m.py": f"«a|¦from typing import Any\n»{functions}"}
    before, hunks, edits = cut(version(files, ""), version(files, "a"))
    assert len(edits) == 301
    assert len(list(ties(before, hunks))) == 300


def test_neither_an_unchanged_file_nor_a_huge_one_is_parsed(monkeypatch):
    monkeypatch.setattr(tree, "_parse", None)
    padding = f"# {'x' * 1000}\n" * 2100
    check({"same.py": "x = 1\n", "m.py": f"def f():\n  «a|1¦2»\n  x\n  «a|1¦2»\n{padding}def g():\n  «b|1¦2»\n"})


def bodies(inner):
    def block(head, statements, indent):
        return [head, *(indent + line if line else "" for lines in statements for line in lines)]

    heads = ["def f():", "def g(a):", "class A:", "class B(A):", "if x:", "@d\ndef h():", "for a in b:"]
    return st.builds(
        block, st.sampled_from(heads), st.lists(inner, min_size=1, max_size=3), st.sampled_from(["  ", "\t"])
    )


SIMPLE = ["x = 1", "y = 2", "pass", "import os", "import re", "# note\nf()", "\nz = [\n1,\n]", '"""Doc\n\n."""', "a; b"]
PYTHON = st.lists(
    st.recursive(
        st.sampled_from(SIMPLE).map(lambda text: text.split("\n")),
        lambda inner: bodies(inner).map(lambda lines: "\n".join(lines).split("\n")),
        max_leaves=6,
    ).map(lambda lines: "\n".join(lines).replace("\t", "    ") + "\n"),
    max_size=4,
).map("".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(PYTHON, PYTHON, PYTHON, st.booleans(), st.data())
def test_any_edits_with_their_needs_parse(shared, old, new, unfinished, data):
    old, new = shared + old, new + shared + new
    before, _, edits = cut({"m.py": old.rstrip() if unfinished else old}, {"m.py": new})
    chosen = with_needs(edit for edit in edits if data.draw(st.booleans()))
    ast.parse(apply(before, [hunk for edit in chosen for hunk in edit.hunks]).text("m.py"))


BOXES = """«a|LIMIT = 1¦# NOTE
LIMIT = 2»


class Box:
    size = 1
«b|¦
    def NAME(self):
        return 0
»"""


@pytest.mark.parametrize("name", ["__len__", "is_full", "isFull"])
def test_an_edit_needs_the_added_name_that_its_comment_speaks_of(name):
    edits = check({"m.py": BOXES.replace("NOTE", f"Box.{name} allows for this.").replace("NAME", name)}, a="b")
    assert not any(edit.supports or edit.tidying for edit in edits)


def test_an_ordinary_word_in_a_comment_ties_nothing():
    check({"m.py": BOXES.replace("NOTE", "A box is full at two.").replace("NAME", "full")})


@pytest.mark.parametrize(
    "example", ["«b|¦    >>> from math import floor\n»    >>> floor(1.5)", "«b|    >>> floor(1.5)¦    >>> int(1.5)»"]
)
def test_an_import_goes_only_with_the_change_to_the_doctest_that_relied_on_it(example):
    text = f'import os\n«a|from math import floor\n¦»\n\ndef f():\n    """Round.\n\n{example}\n    1\n    """\n'
    check({"m.py": text}, a="b")


PIECES = [
    "def f(",
    ")",
    ":",
    "{",
    "}",
    "\n",
    "\r\n",
    "\r",
    "  ",
    "class A",
    "import x",
    "é😀",
    "\ud800",
    "'",
    "//",
    "#",
    "a.b",
]
NOISE = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.sampled_from([*FUNCTIONS, "c.yaml"]), NOISE, NOISE, NOISE)
def test_hunks_of_any_text_never_overlap_and_rebuild_the_candidate_in_any_order(path, shared, old, new):
    old, new = old + shared + new, new + shared
    before, hunks, _ = cut({path: old}, {path: new})
    assert all(one.span.end <= other.span.start for one, other in pairwise(hunks))
    assert apply(before, hunks[::-1]).saved_texts() == {path: new}


def test_an_added_call_needs_the_new_signature_and_a_moved_call_is_not_tied_to_it():
    moved = "    def test_free(self):\n        assert fee(100) == 0\n\n"
    added = "\n\ndef test_express():\n    assert fee(1, express=True) == 9\n"
    one, two = (f"class Test{name}:\n    a = 1\n    b = 2\n    c = 3\n\n«m|{{}}¦{{}}»    d = 4\n\n\n" for name in "AB")
    tests = "from shop import fee\n\n\n" + one.format(moved, "") + two.format("", moved) + f"LAST = 1\n«t|¦{added}»"
    check({"shop.py": "def fee(total«s|¦, express=False»):\n    return 5\n", "test_shop.py": tests}, t="s")
