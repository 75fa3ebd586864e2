"""For a failing test, a model is shown the functions that the test ran."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.suspects import ochiai

from support.code import snapshot
from support.project import PYTEST

PADDING = "".join(f"def other_{n}(x):\n    return x + {n}\n\n\n" for n in range(600))
BODY = "".join(f"    if code == {n}:\n        return 'region {n}'\n" for n in range(50))
# No name in the test or its traceback leads to `_fallback`.
GEO = f'''import os

DEFAULT = "nowhere"
UNUSED = "never shown"


{PADDING}def _fallback(code):
    """Give the region.

    {"Many words. " * 100}
    """
{BODY}    return DEFAULT


{PADDING.replace("other", "more")}HANDLERS = [_fallback]
'''
FRONT = "import geo\n\n\ndef ask(code):\n    return getattr(geo, 'HAND' + 'LERS')[0](code)\n"
TESTS = """import unittest

import front


class Regions(unittest.TestCase):
    def test_known(self):
        self.assertTrue(front.ask(1))

    def test_default(self):
        self.assertEqual(len(front.ask(999)), 0)
"""


def first_request(project, check):
    for name, text in {"geo.py": GEO, "front.py": FRONT, "test_front.py": TESTS}.items():
        project.write(name, text)
    before = snapshot(project)
    project.refine(".", "--check", check, "--rounds", "1", script="")
    assert snapshot(project) == before
    return project.server.calls[0].prompt


@pytest.mark.parametrize("check", [PYTEST, f"{PYTEST} -x", "python -m unittest", f"PYTHONPATH=. {PYTEST}"])
def test_the_whole_function_is_shown_with_its_constants_and_without_its_long_docstring(project, either_way, check):
    request = first_request(project, check)
    assert all(
        text in request for text in (BODY, "return DEFAULT", 'DEFAULT = "nowhere"', "import os", "goes on to line")
    )
    assert not any(text in request for text in ("Many words.", "never shown", "other_300"))


def test_the_users_python_needs_no_coverage(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    assert BODY in first_request(project, f"{tmp_path}/bare/bin/python -m unittest")


def test_a_long_function_in_another_language_is_found_by_its_name(project, server):
    cases = "".join(f"  if (code === {n}) {{\n    return 'region {n}';\n  }}\n" for n in range(50))
    padding = "".join(f"function other{n}(x) {{\n  return x + {n};\n}}\n" for n in range(600))
    project.write(
        "geo.js", f"{padding}function region(code) {{\n{cases}  return 'nowhere';\n}}\nmodule.exports = {{ region }};\n"
    )
    project.write(
        "geo.test.js",
        "const { region } = require('./geo.js');\n"
        "require('node:test')('default', () => require('node:assert').equal(region(999).length, 0));\n",
    )
    project.refine(".", "--check", "node --test", "--rounds", "1", script="")
    assert f"{cases}  return 'nowhere';" in server.calls[0].prompt


def test_a_scores_output_is_shown(project, server):
    project.write("m.py", "x = 1\n")
    project.refine("m.py", "--maximize", "printf 'MISS%s m.py:1\\n50\\n' ING", "--rounds", "1", script="")
    assert "MISSING m.py:1" in server.calls[0].prompt


LINES = st.sets(st.tuples(st.sampled_from("xy"), st.integers(1, 5)))


@given(st.dictionaries(st.sampled_from("abc"), LINES))
def test_a_line_scores_one_only_if_all_failing_tests_and_no_others_ran_it(ran):
    for path, lines in ochiai(ran, {"a"}).items():
        for number, score in lines.items():
            assert 0 < score <= 1
            assert (score == 1) == ([test for test in ran if (path, number) in ran[test]] == ["a"])
