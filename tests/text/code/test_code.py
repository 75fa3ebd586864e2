"""Statements, functions, comments and strings are found, and valid code is never called broken."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.text import code as syntax
from burnish.text.draft import File, Span


def marked(text):
    """The file without its marks, the span of `HERE`, and the span between « and »."""
    file, text = File(text.replace("«", "").replace("»", "")), File(text).text
    start = file.text.index("HERE")
    return file, Span(start, start + 4), Span(text.index("«"), text.index("»") - 1)


STATEMENTS = [
    ("m.py", "a = 1\n«b = f(\nHERE,\n    2,\n)»\nc = 3\n"),
    ("m.py", "«if a:\n    b()\nelse:  # HERE\n    c()»\nd()\n"),
    ("m.py", "if a:\n«    # HERE»\n    b()\n"),
    ("m.py", "class A:\n«    @HERE\n    def f(self):\n        pass»\n\n    x = 1\n"),
    ("m.py", "«match a:\n    case HERE:\n        pass»\n"),
    ("m.py", "«a = [\n]; HERE = 1»\nb = 2\n"),
    ("m.py", "s = 'é😀\ud800'\n«t = '''\nHERE\n'''»\n"),
    ("m.py", "def f(:\n«    HERE = 1»\n    b = 2\n"),
    ("m.js", "function f() {\n«  a\n    .HERE()\n    .c();»\n}\n"),
    ("m.ts", "class A {\n«  @HERE()\n  m() {\n  }»\n  n() {}\n}\n"),
    ("m.tsx", "«const a = (\n  <b>\n    HERE\n  </b>\n);»\n"),
    ("m.go", "package m\nfunc f() {\n\tswitch a {\n\tcase 1:\n«\t\tg(\n\t\t\tHERE)»\n\t}\n}\n"),
    ("m.rs", "«#[test]\nfn HERE() {\n}»\nfn g() {}\n"),
    ("M.java", "class M {\n«  int a =\n    HERE;»\n  int b;\n}\n"),
    ("m.c", "void f() {\n«  if (a) {\n  } else if (HERE) {\n  }»\n}\n"),
    ("m.unknown", "a\n«HERE {\n  b\n}»\nc\n"),
]


@pytest.mark.parametrize(("path", "text"), STATEMENTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_statement_is_given_whole(path, text, line_end):
    file, span, expected = marked(text.replace("\n", line_end))
    assert syntax.statement_around(path, file, span) == expected


@pytest.mark.parametrize(
    "text",
    ["«def f(\n    HERE,\n):»\n" + "    a()\n" * 9, "a = {\n«    1: [\n        HERE],»\n" + "    2: 3,\n" * 9 + "}\n"],
)
def test_a_long_statement_gives_its_header_or_a_whole_part(text):
    file, span, expected = marked(text)
    assert syntax.statement_around("m.py", file, span, longest=5) == expected
    assert syntax.statement_around("m.py", file, span, longest=None) == file.body


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m.py", "def outer():\n«    @cache\n    def f():\n        key = lambda: HERE»\n    return f\n"),
        ("m.py", "«f = [\n    HERE,\n]»\n"),
        ("m.js", "«export const f = () => {\n  on('a', { done: () => {\n    HERE;\n  } });\n};»\n"),
        ("m.js", "«function f() {\n  HERE(\n}»\nfunction g() {\n}\n"),
        ("m.go", "package m\n«func (s S) f() {\n\tgo func() {\n\t\tHERE()\n\t}()\n}»\n"),
        ("m.rs", "impl A {\n«    #[inline]\n    fn f() {\n        HERE\n    }»\n}\n"),
        ("M.java", "class M {\n«  @Override\n  void f() {\n    HERE();\n  }»\n}\n"),
        ("m.c", "«static int *\nf(void)\n{\n  HERE();\n}»\n"),
        ("m.pl", "«sub f {\n  HERE;\n}»\n"),
        ("tool", "#!/usr/bin/env python3\n«@a\ndef f():\n    HERE»\n"),
    ],
)
def test_the_innermost_named_function_is_found_with_its_name(path, text):
    file, span, expected = marked(text)
    assert syntax.function_around(path, file, span) == expected
    assert syntax.function_name(path, file, span) == "f"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m.py", "\ufeffa = '\\d'\r\nb = 1\r"),
        ("m.py", "type A[T] = list[T]\nclass B[T = int]: ...\n"),
        ("m.py", 'a = f"{b["c"]}" + t"{d}"\ntry: a\nexcept A, B: pass\n'),
        ("m.py", "a = " + "1 + " * 5000 + "1"),
        ("m.go", "package m\nconst a = 1"),
        ("m.go", "package m\nvar a = new(1 + 2)\n"),
        ("m.ts", 'export type * from "a";\n'),
        ("m.jsx", '<a href="b&c=d">e & f</a>\n'),
        ("m.rs", 'unsafe extern "C" { safe fn f(); }\n'),
        ("M.java", "import module java.base;\n"),
        ("m.c", "void f() { each(a, b) { g(a, char *); } }\n"),
    ],
)
def test_valid_code_is_not_called_broken(path, text):
    assert syntax.parses(path, File(text).text) is not False


@pytest.mark.parametrize(
    ("path", "good", "bad"),
    [
        ("m.py", "def f():\n  a\n  b\n", "def f():\n  a\n   b\n"),
        ("m.py", "type A = int\nb = f'it is {a}'\n", "type A = int\nb = f'it isn't {a}'\n"),
        ("m.js", "a = 'is';\n", "a = 'isn't';\n"),
        ("m.ts", "let a: B = 1;\n", "let a: = 1;\n"),
        ("m.go", "package m\nfunc f() {}\n", "package m\nfunc f() {\n"),
        ("m.rs", "fn f() { let a = 1; g(); }\n", "fn f() { let a = 1 g(); }\n"),
        ("M.java", "class M { int a = 1; }\n", "class M { int a = 1 }\n"),
        ("m.c", "int f() { return (1); }\n", "int f() { return (1; }\n"),
    ],
)
def test_broken_code_is_told_from_sound_code(path, good, bad):
    assert syntax.parses(path, good) is True
    assert syntax.parses(path, bad) is False


@pytest.mark.parametrize(("path", "times"), [("m.unknown", 1), ("m.py", 400_000), ("m.js", 50_000)])
def test_an_unknown_language_a_huge_file_and_minified_code_get_no_verdict(path, times):
    assert syntax.parses(path, "f(a,(;" * times) is None


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("m.py", "é = '# no' // 2  # one\r\n# two", ["# one", "# two"]),
        ("m.rs", '/// one\nfn f() { "// no"; /* two */ }\n', ["/// one", "/* two */"]),
        ("m.conf", 'a = "b # no" # one\nurl = http://no // two\n', ["# one", "// two"]),
    ],
)
def test_comments_are_found_outside_strings(path, text, expected):
    text = File(text).text
    assert [span.of(text) for span in syntax.comments(path, text)] == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [("m.py", "a = 'é', «rb'''\nHERE'''»"), ("m.js", "f(«`a HERE`»)"), ("m.conf", 'a = "b", «"c \\" HERE"»')],
)
def test_a_string_is_given_with_its_prefix_and_quotes(path, text):
    file, span, expected = marked(text)
    assert syntax.string_around(path, file.text, span) == expected
    assert syntax.string_around(path, file.text, Span(0, 1)) is None


def test_deep_nesting_needs_no_recursion():
    file, span, expected = marked("«a = " + "[\n" * 5000 + "HERE" + "]" * 5000 + "»")
    assert syntax.statement_around("m.js", file, span, longest=None) == expected


PIECES = ["def f(", ")", ":", "{", "}", "\n", "\r\n", "\r", "  ", "é😀", "\ud800", "\0", '"', "//", "#", "a", ";", "@"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(["m.py", "m.tsx", "m.go", "m.rs", "M.java", "m.c", "m.rb", "m.php", "m.sh", "m.unknown"]),
    st.lists(st.sampled_from(PIECES), max_size=20).map("".join),
    st.data(),
)
def test_any_text_gives_whole_lines_around_the_span(path, text, data):
    file = File(text)
    text = file.text
    start = data.draw(st.integers(0, len(text)))
    span = Span(start, data.draw(st.integers(start, len(text))))
    lines = file.lines_around(span)
    for found in syntax.statement_around(path, file, span, 3), syntax.function_around(path, file, span):
        assert found.start in file.line_starts
        assert found.start <= lines.start <= lines.end <= found.end <= len(text)
    assert all(0 <= each.start <= each.end <= len(text) for each in syntax.comments(path, text))
    syntax.function_name(path, file, span), syntax.parses(path, text), syntax.string_around(path, text, span)
