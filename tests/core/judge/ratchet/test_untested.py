"""A small model's edit to running code is kept only if the checks ran all of it."""

import pytest

from support.executing import executing
from support.suite import FakeSuite, code, has, linter, runner

OLD = "def f(x):\n    if x:\n        return 'bad'\n    return 1  # bad\n\n\ndef g():\n    return 'bad'\n"
FILES = {"m.py": OLD, "test_m.py": "import m\n\n\ndef test_g():\n    assert m.g() and m.f(0)\n"}


def kept(old, new, *checks):
    return FakeSuite(linter(), *checks).refine(old, new, only_tested=True)


def test_the_edit_that_ran_is_kept_and_the_one_that_ran_in_part_is_refused():
    decision = kept(FILES, FILES | {"m.py": OLD.replace("bad", "good")}, executing())
    assert [(edit.kept, "--allow untested" in edit.reason) for edit in decision.edits] == [(False, True), (True, False)]


@pytest.mark.parametrize(("old", "new", "is_kept"), [("# bad", "# good", True), ("'bad'", "'good'", False)])
def test_with_no_tests_only_what_does_not_run_may_change(old, new, is_kept):
    assert (kept(OLD, OLD.replace(old, new)).outcome == "kept") is is_kept


def test_without_coverage_a_mended_test_shows_that_the_edit_ran():
    assert kept(code("a"), code("ok"), runner({"t": has("ok")})).outcome == "kept"
    assert kept(code("bad"), code("ok"), runner({"t": has()})).outcome == "rejected"


@pytest.mark.parametrize(("indent", "is_kept"), [("        ", False), ("    ", True)])
def test_a_deletion_ran_only_if_its_own_block_did(indent, is_kept):
    new = "def f(x):\n    if x:\n        print()\n    return 1\n\n\ndef g():\n    return 2\n"
    old = new.replace("    return 1", f"{indent}bad = 1\n    return 1")
    suite = FakeSuite(linter(intent="remove"), executing())
    assert (suite.refine(FILES | {"m.py": old}, FILES | {"m.py": new}, only_tested=True).outcome == "kept") is is_kept
