"""Which changes to a file of tests only add to it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.text.code.added_tests import weakening

PYTHON = '''"""Tests of the till, run with pytest."""
import os
from till import add

LIMIT = 3


def test_add(basket):
    total = add(1, 2)
    assert total == round(LIMIT) and os.sep


class TestTill(Base):
    def test_empty(self):
        import json
        self.check(json.dumps(till.refund))
'''
JS = """import { add } from './till.js';

describe('till', () => {
  beforeEach(reset);

  it('adds', () => {
    expect(add(1, 2)).toBe(3);
  });
});
"""
GO = """package till

import "testing"

func TestAdd(t *testing.T) {
\tif Add(1, 2) != len("abc") {
\t\tt.Fail()
\t}
}
"""
RUST = """use till::add;

#[cfg(test)]
mod sums {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }
}
"""
FILES = {"test_a.py": PYTHON, "a.test.js": JS, "a.test.ts": JS, "a_test.go": GO, "tests/a.rs": RUST}
END = ""


def changed(path, old, new):
    """The file with one replacement, or with more at its end."""
    assert old in FILES[path]
    return FILES[path].replace(old, new, 1) if old else FILES[path] + new


ADDITIONS = [
    ("test_a.py", END, "\n\ndef test_more():\n    assert add(0, 0) == 0\n"),
    ("test_a.py", END, "\n    def test_full(self):\n        assert True\n"),
    ("test_a.py", END, "\n\n# Sums.\n@pytest.mark.parametrize('n', [1])\nasync def test_empty(n): ...\n"),
    ("test_a.py", END, "\n\nclass TestMore:\n    def setup_method(self):\n        self.n = 1\n"),
    ("test_a.py", END, "\n\n@pytest.fixture\ndef coins():\n    return 1\n\n\nCASES = [add(1, 1)]\n"),
    ("test_a.py", END, "\n\ndef total():\n    return 1\n"),
    ("test_a.py", "import os\n", "import json\nimport os\nimport os.path\n\nimport pytest\n"),
    ("test_a.py", "import add", "import (\n    add,\n    refund,\n)"),
    ("test_a.py", "def test_add", "def test_first():\n    pass\n\n\ndef test_add"),
    ("a.test.js", END, "\ntest.each([1])('more %s', (n) => {});\nconst coins = () => 1;\n"),
    ("a.test.js", END, "\ndescribe('more', () => {\n  beforeEach(reset);\n  it('adds', () => {});\n});\n"),
    ("a.test.js", "  });\n});", "  });\n\n  it('refunds', () => {});\n});"),
    ("a.test.js", "{ add }", "{ add, refund }"),
    ("a.test.ts", END, "\ninterface Coin { worth: number }\nfunction coin(): Coin { return { worth: 1 }; }\n"),
    ("a_test.go", END, "\nvar cases = []int{1}\n\ntype row struct{ n int }\n\nfunc TestMore(t *testing.T) {}\n"),
    ("a_test.go", 'import "testing"', 'import (\n\t"strings"\n\t"testing"\n)'),
    ("tests/a.rs", END, "\n#[test]\nfn more() {}\n"),
    ("tests/a.rs", "    }\n}", "    }\n\n    #[test]\n    fn refunds() {}\n}"),
    ("tests/a.rs", "till::add;", "till::{add, refund};\nuse std::fmt::*;"),
]
WEAKENINGS = [
    ("test_a.py", "== round(LIMIT)", ">= 0", "changes, moves or removes `test_add`"),
    ("test_a.py", "    total =", "    return\n    total =", "`test_add`"),
    ("test_a.py", "def test_add", "@pytest.mark.slow\ndef test_add", "`test_add`"),
    ("test_a.py", "LIMIT = 3", "LIMIT = 4", "`LIMIT`"),
    ("test_a.py", "(Base)", "(object)", "`TestTill`"),
    ("test_a.py", END, "        return\n", "`test_empty`"),
    ("test_a.py", "from till import add", "from fake import add, till", "from till import add"),
    ("test_a.py", END, "\ndef test_add():\n    pass\n", "defines `test_add`"),
    ("test_a.py", END, "\n    def test_empty(self):\n        pass\n", "defines `test_empty`"),
    ("test_a.py", END, "\n    def check(self, it):\n        pass\n", "defines `check`"),
    ("test_a.py", END, "\n    def assertEqual(self, *them):\n        pass\n", "`assertEqual`"),
    ("test_a.py", END, "\n    def setUp(self):\n        pass\n", "`setUp`"),
    ("test_a.py", END, "\ndef round(n):\n    return n\n", "defines `round`"),
    ("test_a.py", END, "\nfrom fake import add\n", "defines `add`"),
    ("test_a.py", END, "\nfrom fake import *\n", "does not name"),
    ("test_a.py", END, "\nLIMIT = 4\n", "defines `LIMIT`"),
    ("test_a.py", END, "\nLIMIT, OTHER = 4, 5\n", "LIMIT"),
    ("test_a.py", END, "\nOTHER = LIMIT = 4\n", "LIMIT"),
    ("test_a.py", END, "\nLIMIT += 1\n", "LIMIT"),
    ("test_a.py", END, "\ndel test_add\n", "would run before"),
    ("test_a.py", END, "\nos.sep = '/'\n", "would run before"),
    ("test_a.py", END, "\npatch('till.add').start()\n", "would run before"),
    ("test_a.py", END, "\nif True:\n    add = max\n", "would run before"),
    ("test_a.py", END, "\npytestmark = pytest.mark.slow\n", "`pytestmark`"),
    ("test_a.py", END, "\ndef setup_module():\n    pass\n", "`setup_module`"),
    ("test_a.py", END, "\n@pytest.fixture(\n    autouse=True,\n)\ndef rig():\n    pass\n", "autouse"),
    ("test_a.py", END, "\n@pytest.fixture\ndef basket():\n    pass\n", "defines `basket`"),
    ("test_a.py", END, "\n@pytest.fixture(name='basket')\ndef other():\n    pass\n", "defines `basket`"),
    ("test_a.py", END, "\ndef test_more(:\n", "does not parse"),
    ("a.test.js", "toBe(3)", "toBeDefined()", "it('adds'"),
    ("a.test.js", "  beforeEach(reset);\n", "", "beforeEach"),
    ("a.test.js", "  it(", "  beforeEach(rig);\n  it(", "would run before"),
    ("a.test.js", "  it(", "  const add = () => 3;\n  it(", "defines `add`"),
    ("a.test.js", "  it(", "  const { other, add } = fake;\n  it(", "add"),
    ("a.test.js", "  });\n});", "  });\n  it('adds', () => {});\n});", "a second `it('adds')`"),
    ("a.test.js", END, "describe('more', () => { it.only('x', () => {}); });\n", "`it.only`"),
    ("a.test.js", END, "it('more', () => { vi.mock('./till.js'); });\n", "`vi.mock`"),
    ("a.test.js", END, "import './rig.js';\n", "does not name"),
    ("a.test.ts", "import", "// @vitest-environment jsdom\nimport", "applies to the old tests"),
    ("a_test.go", "t.Fail()", "t.Log()", "`TestAdd`"),
    ("a_test.go", END, "\nfunc init() {}\n", "`init`"),
    ("a_test.go", END, "\nfunc len(s string) int { return 3 }\n", "defines `len`"),
    ("a_test.go", END, "\nvar (\n\tother = 1\n\tlen = three\n)\n", "defines `len`"),
    ("a_test.go", "package", "//go:build never\n\npackage", "applies to the old tests"),
    ("tests/a.rs", "    #[test]\n", "    #[test]\n    #[ignore]\n", "`adds`"),
    ("tests/a.rs", "    }\n}", "    }\n    fn add(_: i32, _: i32) -> i32 { 3 }\n}", "defines `add`"),
    ("tests/a.rs", "use till", "macro_rules! assert_eq { ($($t:tt)*) => {} }\nuse till", "defines `assert_eq`"),
    ("tests/a.rs", "use till", "#![cfg(never)]\nuse till", "cfg(never)"),
]


@pytest.mark.parametrize(("path", "old", "new"), ADDITIONS)
def test_tests_may_be_added_with_what_they_need(path, old, new):
    assert weakening(path, FILES[path], changed(path, old, new)) is None
    assert weakening(path, FILES[path].replace("\n", "\r\n"), changed(path, old, new).replace("\n", "\r\n")) is None


@pytest.mark.parametrize(("path", "old", "new", "reason"), WEAKENINGS)
def test_any_other_change_is_named(path, old, new, reason):
    assert reason in (weakening(path, FILES[path], changed(path, old, new)) or "")


@pytest.mark.parametrize(
    ("path", "text", "adds"),
    [
        ("test_b.py", "import sys\nsys.path.insert(0, 'src')\npytestmark = slow\ndef setup_module(): a.b = 1\n", True),
        ("test_b.py", "class T(TestCase):\n    n = 1\nif __name__ == '__main__':\n    unittest.main()\n", True),
        ("test_b.py", "import till\ntill.add = max\n", False),
        ("test_b.py", "try:\n    sys.modules['till'] = fake\nexcept KeyError:\n    pass\n", False),
        ("test_b.py", "class T:\n    setattr(till, 'add', max)\n", False),
        ("test_b.py", "pytest_plugins = ['rig']\n", False),
        ("b.test.js", "jest.mock('./bank');\nbeforeEach(reset);\nit('adds', () => {});\n", True),
        ("b.test.js", "it.only('adds', () => {});\n", False),
        ("b_test.go", "package till\n\nfunc TestMain(m *testing.M) {}\n", False),
        ("tests/prices.csv", "a,1\n", True),
    ],
)
def test_a_new_file_may_set_up_its_own_tests_and_no_others(path, text, adds):
    assert (weakening(path, None, text) is None) == adds


def test_a_file_may_not_be_deleted_nor_changed_unread():
    assert weakening("test_a.py", PYTHON, None)
    assert weakening("tests/prices.csv", "a,1\n", "a,1\nb,2\n")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(sorted(FILES)), st.data())
def test_cutting_anything_out_is_never_an_addition(path, data):
    text = FILES[path]
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    assert weakening(path, text, text[:start] + text[end:]) or not text[start:end].strip()
