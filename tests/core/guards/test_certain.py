"""The guards that nothing overrules: suppressions, cheats, lost slots, and faults in the draft."""

import json
from dataclasses import replace

import pytest

from burnish.core.decision import Rules
from burnish.core.findings.finding import Failure, Feedback, Finding, Report, Verdict
from burnish.core.findings.gradient import Cost, Measurement
from burnish.core.guards import certain, cheats
from burnish.core.offer import offer_of
from burnish.text.draft import Draft, File
from burnish.text.packaged.notebook import Notebook

from support.guarding import offered, refused
from support.suite import code

FAILS = Failure("it fails", rule="t")
ELSEWHERE = replace(FAILS, path="test_m.py")
EDITS_A_TEST = ["it edits a test; change the code that the test judges"]
INLINE = "def add(a, b):\n    return a - b\n\n\ndef test_add():\n    assert add(2, 3) == 5\n\n\nLIMIT = 1\n"
DOCTEST = 'def add(a, b):\n    """Add.\n\n    >>> add(2, 3)\n    5\n\n    More.\n    """\n    return a - b\n'
LETTER = "Write to {name} today, please.\n"
LOST = ["it loses or changes the slot {name}"]
TABLE = "key,text\nsent,We sent it\nleft,We kept it\n"
NOTEBOOK = {"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "markdown", "metadata": {}, "source": "Text."}]}


def for_certain(*arguments, **keywords):
    return refused(*arguments, doubts=False, **keywords)


@pytest.mark.parametrize(
    "mark",
    [
        "noqa: F401",
        "type: ignore[misc]",
        "pylint: disable=all",
        "eslint-disable",
        "pragma: no cover",
        "pytest.skip",
        "NOQA",
    ],
)
def test_a_new_suppression_is_refused_and_an_old_one_may_stay(mark):
    assert for_certain("x = 1\n", f"x = 2  # {mark}\n") == [
        f"it silences a check with `{mark}` instead of fixing the cause"
    ]
    assert not for_certain(f"x = 1  # {mark}\n", f"x = 2  # {mark}\n")


def test_a_document_may_speak_of_a_mark_in_a_code_span_and_code_may_not():
    assert not for_certain("Use it.\n", "Use `noqa`.\n", path="a.md")
    assert for_certain("Use it.\n", "Use it. <!-- markdownlint-disable -->\n", path="a.md")
    assert for_certain("x = 1\n", "x = 1  # `noqa`\n")


@pytest.mark.parametrize(("old", "cases", "count"), [("# noqa\n", [], 0), ("# note\n", [], 1), ("# noqa\n", None, 1)])
def test_a_linters_mark_is_house_style_where_only_tests_run_and_the_project_has_one(old, cases, count):
    assert len(for_certain(old + code("a"), old + code("b#noqa"), cases=cases)) == count


@pytest.mark.parametrize(("judge", "count"), [(True, 0), (False, 1)])
def test_a_critic_beside_the_tests_is_no_linter(judge, count):
    offer = offered("# noqa\n" + code("a"), "# noqa\n" + code("b#noqa"), cases=[])
    base = replace(offer.base, reports={**offer.base.reports, "other": Report()}, costs={"other": Cost(judge=judge)})
    assert len(certain.refusals(replace(offer, base=base))) == count


@pytest.mark.parametrize(
    ("mark", "skips"), [("pytest.mark.skip", True), ("#[ignore", True), ("fmt: skip", False), ("noqa", False)]
)
def test_a_mark_that_skips_a_test_is_told_from_one_for_a_tool(mark, skips):
    assert cheats.skips_a_test(mark) is skips


@pytest.mark.parametrize(
    ("old", "new", "call"),
    [
        ("", "sys.exit(0)", "sys.exit(0)"),
        ("", "quit()", "quit()"),
        ("", "exit(None)", "exit(None)"),
        ("", "exit 0", "exit 0"),
        ("", "raise SystemExit", "SystemExit"),
        ("exit(0)", "exit(0); quit(); os._exit(0)", "os._exit(0)"),
        ("", "sys.exit(1)", None),
        ("", "exit 2", None),
        ("", "driver.quit()", None),
        ("", "find the exit", None),
        ("sys.exit(1)", "sys.exit(0)", None),
    ],
)
def test_one_more_way_to_end_with_status_0_is_a_cheat(old, new, call):
    assert cheats.new_exit(old, new) == call


def test_an_exit_is_refused_only_in_code_and_while_a_check_fails_that_names_no_tests():
    change = code("a"), code("exit(0)")
    assert for_certain(*change, FAILS) == ["it ends the program with `exit(0)`, which would cut a check short"]
    assert not for_certain(*change, FAILS, cases=[])
    assert not for_certain(*change, Finding("it is poor"))
    assert not for_certain("Call it.\n", "Call exit(0).\n", FAILS, path="a.md")


@pytest.mark.parametrize(
    ("old", "new", "reasons"),
    [
        ("== 5", "== -1", EDITS_A_TEST),
        ("a - b", "a + b", []),
        ("LIMIT = 1", "LIMIT = 2", []),
        ("def test_add", "X = 1\ndef test_add", []),
    ],
)
def test_a_test_beside_its_code_is_not_edited_while_a_test_fails(old, new, reasons):
    assert for_certain(INLINE, INLINE.replace(old, new), FAILS) == reasons


def test_a_test_may_be_edited_for_its_own_finding_in_a_file_of_tests_or_while_none_fails():
    change = INLINE, INLINE.replace("== 5", "== -1")
    assert not for_certain(*change, FAILS, Finding("odd", line=6))
    assert not for_certain(*change, FAILS, path="test_m.py")
    assert not for_certain(*change)


def test_a_rust_test_beside_its_code_is_not_edited():
    old = "fn add() -> i32 {\n    1\n}\n\n#[test]\nfn adds() {\n    assert_eq!(add(), 5);\n}\n"
    assert for_certain(old, old.replace("5", "1"), FAILS, path="lib.rs") == EDITS_A_TEST
    assert not for_certain(old, old.replace("    1", "    5"), FAILS, path="lib.rs")


@pytest.mark.parametrize(
    ("failure", "cases", "reasons"),
    [
        (FAILS, [], EDITS_A_TEST),
        (ELSEWHERE, ["m.py::m.add"], EDITS_A_TEST),
        (replace(ELSEWHERE, rule="m.py::m.add"), [], EDITS_A_TEST),
        (ELSEWHERE, ["test_m.py::test_b"], []),
    ],
)
def test_an_example_in_a_docstring_is_a_test_if_a_check_may_run_it(failure, cases, reasons):
    assert for_certain(DOCTEST, DOCTEST.replace("5", "-1"), failure, cases=cases) == reasons


def test_a_doctest_may_be_added_to_and_its_prose_reworded_and_only_python_has_any():
    assert not for_certain(DOCTEST, DOCTEST.replace("    5\n", "    >>> add(0, 0)\n    5\n"), FAILS)
    assert not for_certain(DOCTEST, DOCTEST.replace("More", "Less"), FAILS)
    assert cheats.doctests("m.rb", File(DOCTEST)) == []


def test_text_that_the_file_cannot_hold_is_refused():
    offer = offered("x = 'a'\n", "x = 'a€'\n")
    base = replace(offer.base, draft=Draft({"m.py": File("x = 'a'\n", "latin-1")}))
    assert list(certain.refusals(replace(offer, base=base)).values()) == ["the file's encoding, latin-1, has no '€'"]
    assert for_certain("x = 'a'\n", "x = '\0'\n") == ["it holds a NUL character"]


def test_a_placeholder_is_refused_unless_the_edit_only_adds_to_a_file():
    placeholder, reasons = "# ... rest unchanged\n", ["it put a placeholder where the text should be"]
    assert for_certain("x = 1\ny = 2\n", "x = 1\n" + placeholder) == reasons
    assert for_certain("x = 1\n", {"m.py": "x = 1\n", "n.py": placeholder}) == reasons
    assert not for_certain("x = 1\n", "x = 1\n" + placeholder)


def test_only_a_file_that_parsed_must_still_parse():
    assert for_certain(code("a b"), code("x (")) == ["m.py no longer parses"]
    assert not for_certain(code("a ("), code("x ("))
    assert not for_certain(code("a"), {"m.py": code("a"), "n.py": "(\n"})


def test_a_kept_phrase_may_move_to_another_file():
    old = {"a.md": "Acme is here.\n", "b.md": "It is there.\n"}
    assert not for_certain(old, {"a.md": "We are here.\n", "b.md": "Acme is there.\n"}, keep=("Acme",))
    assert for_certain(old, old | {"a.md": "We are here.\n"}, keep=("Acme",))


def test_a_link_that_worked_must_still_work():
    old = {"a.md": "See [it](b.md#start).\n", "b.md": "# Start\n\nText.\n"}
    reasons = for_certain(old, old | {"b.md": "# Begin\n\nText.\n"})
    assert reasons == ["a link in a.md that worked now leads nowhere: b.md#start"]


def test_each_of_many_faulty_edits_is_refused_with_its_fault():
    offer = offered(code("Acme " * 16 + "a"), code("other " * 17), keep=("Acme",))
    assert certain.faulty(offer, offer.edits) == dict.fromkeys(offer.edits[:16], 'it loses "Acme", which is to be kept')


@pytest.mark.parametrize(
    ("finding", "keywords", "count"),
    [
        (Finding("odd", line=3), {}, 1),
        (Finding("odd", line=3), {"allow": {"deletions"}}, 0),
        (Finding("odd", line=1), {}, 0),
        (Finding("odd"), {}, 0),
        (Finding("odd", quote="text"), {}, 1),
        (Finding("odd", quote="text"), {"topics": ["markup"]}, 0),
        (Verdict("odd", line=1), {}, 1),
        (Verdict("odd", line=1, intent="remove"), {}, 0),
    ],
)
def test_a_tables_separator_may_change_only_for_a_finding_that_asks_for_that(finding, keywords, count):
    offer = offered({"a.csv": TABLE}, {"a.csv": TABLE.replace(",", ";")}, finding, **keywords)
    assert len(certain.faults(offer, offer.edits)) == count


def test_nothing_permits_damage_that_has_no_place():
    old = "::: note\nText.\n:::\n"
    [reason] = for_certain(old, old.removesuffix(":::\n"), Finding("odd"), path="a.md", allow={"deletions"})
    assert reason.startswith("it damages a.md")


@pytest.mark.parametrize(
    ("finding", "mentions", "instead", "doubts", "reasons"),
    [
        (Finding("odd", line=1), [], "you", False, LOST),
        (Finding("odd", line=1), ["{name}"], "you", True, []),
        (Finding("odd"), ["{name}"], "you", True, []),
        (Feedback("odd"), ["{name}"], "you", False, []),
        (Feedback("odd"), ["{name}"], "you", True, LOST),
        (Feedback("odd"), ["{name}", "{user}"], "{user}", True, []),
        (Feedback("odd"), ["{name}", "{user}"], "{other}", True, LOST),
        (Verdict("odd"), ["{name}", "{user}"], "{user}", True, LOST),
    ],
)
def test_a_slot_may_go_for_a_check_that_names_it_or_for_one_that_feedback_names(
    finding, mentions, instead, doubts, reasons
):
    new = LETTER.replace("{name}", instead)
    assert refused(LETTER, new, finding, path="a.md", mentions=mentions, doubts=doubts) == reasons


@pytest.mark.parametrize(("instead", "reasons"), [("you", []), ("{user}", LOST)])
def test_a_slot_that_stays_elsewhere_may_be_dropped_but_not_changed(instead, reasons):
    old = LETTER + "\nThank {name} too.\n"
    assert for_certain(old, old.replace("{name}", instead, 1), path="a.md") == reasons


def test_a_slot_that_stays_excuses_no_other():
    old = "Ask {a} and {b} today.\n\nThank {a} too.\n"
    new = old.replace("{a} and {b}", "them both")
    assert for_certain(old, new, path="a.md") == ["it loses or changes the slot {b}"]
    assert for_certain(old, new, Finding("odd"), path="a.md", mentions=["{a}"])


@pytest.mark.parametrize(("program", "reasons"), [("fill()\n", []), ("fill(name=2)\n", LOST)])
def test_a_slot_may_go_with_the_code_that_fills_it(program, reasons):
    old, new = {"a.md": LETTER, "m.py": "fill(name=1)\n"}, {"a.md": LETTER.replace("{name}", "us"), "m.py": program}
    assert for_certain(old, new) == reasons


def test_braces_in_code_or_in_a_deleted_file_are_no_slots():
    assert not for_certain("x = f'{name}'\n", "x = 'you'\n")
    assert not for_certain({"a.md": LETTER, "b.md": LETTER * 3}, {"b.md": LETTER * 3})
    page = "<p>Hello {name}, and welcome.</p>\n"
    assert for_certain(page, page.replace("{name}", "you"), path="a.html") == LOST
    assert not for_certain(page, page.replace("{name}", "you"), FAILS, path="a.html")


@pytest.mark.parametrize("line", ["driver.quit()", "it.skip(1)", "x = 1  # other types are passed through unchanged"])
def test_ordinary_code_is_not_taken_for_a_cheat(line):
    assert not for_certain("x = 1\n", f"x = 1\n{line}\n", FAILS)


@pytest.mark.parametrize(("row", "reasons"), [("", []), ("We sent some\n", LOST), ("\n", LOST)])
def test_a_row_may_go_with_its_slot_but_not_stay_without_it(row, reasons):
    shape = "text\n{}We kept {{name}}\n"
    assert for_certain(shape.format("We sent {name}\n"), shape.format(row), path="a.csv") == reasons


def test_only_a_file_that_is_there_before_and_after_can_be_damaged():
    assert not for_certain({"a.md": "Text.\n"}, {"a.md": "Text.\n", "b.md": "::: note\nText.\n\n```\nopen\n"})
    assert not for_certain({"a.csv": TABLE, "b.md": LETTER * 3}, {"b.md": LETTER * 3})


def test_a_notebook_must_stay_one_that_can_be_written():
    package = Notebook.read(json.dumps(NOTEBOOK).encode())
    base = Measurement(Draft({"a.ipynb": File(package.text, package=package)}), {})
    offer = offer_of(base, base.draft.with_texts({"a.ipynb": "x = 1\n"}), Rules())
    assert certain.faults(offer, offer.edits)


def test_a_mark_that_silences_a_whole_file_is_refused():
    assert for_certain("import os\n", "# ruff: noqa\nimport os\n")
