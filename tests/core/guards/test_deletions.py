"""A finding is not fixed by deleting what it flags, unless it asks for less."""

from dataclasses import replace

import pytest

from burnish.core.findings.finding import Failure, Finding, Verdict, Violation
from burnish.core.guards.deletions import deletion, emptied_files, gutted_files, protected_text

from support.guarding import offered

DELETES = "it deletes the text instead of fixing it"
HERE, REMOVE = Finding("odd", line=1), Finding("odd", line=1, intent="remove")
BODY = "".join(f"value_{number} = load({number})\n" for number in range(8))


def doubt(old, new, *findings, path="m.py"):
    offer = offered({path: old}, {path: new}, *findings)
    [edit] = offer.edits
    return deletion(offer, edit)


def on_files(guard, old, new, *findings, **keywords):
    offer = offered(old, new, *findings, **keywords)
    return list(guard(offer, offer.edits).values())


def words(count, letter="w"):
    return " ".join(f"{letter}{number}" for number in range(count))


@pytest.mark.parametrize(
    ("findings", "reason"),
    [
        ([HERE], DELETES),
        ([REMOVE], None),
        ([replace(HERE, intent="shorten")], None),
        ([HERE, Finding("too long", intent="shorten")], None),
        ([replace(HERE, line=3)], None),
    ],
)
@pytest.mark.parametrize(("path", "line"), [("m.py", "verify(x)\n"), ("a.md", "Go.\n")])
def test_flagged_text_may_go_only_for_a_finding_that_wants_less(path, line, findings, reason):
    assert doubt(f"{line}\nEnd = 1\n", "\nEnd = 1\n", *findings, path=path) == reason


@pytest.mark.parametrize(
    ("old", "finding", "protected"),
    [
        ("  a()\n  b()\n  c()\n", replace(REMOVE, line=2), "a() c()"),
        ("  a()\n  # why\n  # so\n  b()\n  c()\n", replace(REMOVE, line=4), "a() c()"),
        ("  # why\n  a()\n  b()\n", replace(REMOVE, line=3), "# why a()"),
        ("  a(\n  1)\n  c()\n", replace(REMOVE, line=2), "c()"),
        ("  a()\n  b()\n  c()\n", replace(REMOVE, intent="shorten", end_line=2), "c()"),
        ("  a()\n  b()\n", replace(REMOVE, line=2), "a()"),
    ],
)
def test_a_finding_that_wants_less_frees_its_statement_and_the_comment_above_it(old, finding, protected):
    finding = replace(finding, line=finding.line + 1, end_line=finding.end_line and finding.end_line + 1)
    offer = offered(f"def f():\n{old}  end()\n", "def f():\n  end()\n", finding)
    [[piece]] = offer.pieces.values()
    assert " ".join(protected_text(offer, piece).split()) == protected


def test_a_finding_that_wants_less_of_prose_frees_its_sentence_and_not_the_next():
    finding, old = Finding("odd", quote="very", intent="remove"), "It is very dull. We left early. The end came.\n"
    assert doubt(old, "We left early. The end came.\n", finding, path="a.md") is None
    assert doubt(old, "The end came.\n", finding, path="a.md") == DELETES


@pytest.mark.parametrize(
    ("before", "after", "quote", "reason"),
    [(20, 1, None, None), (21, 1, None, DELETES), (40, 20, None, None), (41, 20, None, DELETES), (24, 1, "zzzz", None)],
)
def test_a_sentence_may_lose_half_of_its_letters_besides_those_flagged(before, after, quote, reason):
    old, new = f"{'A' * (before - 4)} zzzz.\n", f"{'B' * after}.\n"
    assert doubt(old, new, replace(HERE, quote=quote), path="a.md") == reason


@pytest.mark.parametrize(("left", "reason"), [("red", DELETES), ("red fox", None)])
def test_a_sentence_has_gone_where_three_quarters_of_its_words_have(left, reason):
    old, new = "One red fox ran. We all sat down.\n", f"We all sat down beside that {left} then.\n"
    assert doubt(old, new, HERE, path="a.md") == reason


def test_tags_may_go_and_a_row_of_figures_may_not():
    tagged = '<p><span class="a very long list of classes">Hello there</span></p>\n'
    assert doubt(tagged, "<p>Hello there</p>\n", HERE, path="a.html") is None
    assert doubt("a,b\n1,2\n3,4\n", "a,b\n1,2\n", replace(HERE, line=3), path="a.csv") == DELETES


def test_a_row_may_lose_its_data_but_not_its_words():
    old = "id,text\n123456789012345678901234567890123456789012345678901234567890,We sent it to you\n"
    assert doubt(old, "id,text\n1,We sent it to you\n", replace(HERE, line=2), path="a.csv") is None


@pytest.mark.parametrize(
    ("before", "after", "quote", "reason"),
    [(8, 1, None, None), (9, 1, None, DELETES), (12, 6, None, None), (13, 6, None, DELETES), (9, 1, "w3", None)],
)
def test_a_line_of_code_may_lose_half_of_its_names_besides_those_flagged(before, after, quote, reason):
    old, new = (words(count).replace(" ", " + ") + "\n" for count in (before, after))
    assert doubt(old, new, replace(HERE, quote=quote)) == reason


@pytest.mark.parametrize(
    ("new", "line", "reason"),
    [
        ("  one(x, p, q)\n", 2, None),
        ("  one(x, p)\n", 2, DELETES),
        ("  one(x, p, q)\n", 3, DELETES),
        ("  one(two(x, y))\n", 3, None),
        ("  one(x, y)\n", 3, None),
        ("  one(x, p)  # two y\n", 2, DELETES),
        ("  one(x, not None)\n", 2, DELETES),
    ],
)
def test_a_line_may_be_merged_or_rewritten_but_the_flagged_one_must_live_on(new, line, reason):
    old = "def f():\n  one(x)\n  two(y)\n"
    assert doubt(old, "def f():\n" + new, replace(HERE, line=line)) == reason


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        ("rows = load(path)\n  return rows", "return load(path)", 3, None),
        ("rows = load(path)\n  verify(rows)", "load(path)", 3, DELETES),
        ("rows = load(path)\n  return rows", "return", 2, DELETES),
        ("return dict(\n    a=b,\n  )", 'return {\n    "a": b,\n  }', 2, None),
        ("verify(a)\n  return pay(verify(a))", "return pay(a)", 2, DELETES),
        ("done.set()\n  worker.join(done)", "worker.join()", 2, DELETES),
        ("rows=load(path)\n  return rows", "return load(path)", 3, None),
        ("for key, value in x.items():\n    yield key, value", "yield from x.items()", 2, None),
        ("return list()", "return []", 2, None),
        ("return load()", "return []", 2, DELETES),
    ],
)
def test_an_inlined_variable_or_a_literal_in_its_short_form_is_no_loss(old, new, line, reason):
    assert doubt(f"def f():\n  {old}\n", f"def f():\n  {new}\n", replace(HERE, line=line)) == reason


def test_a_line_whose_names_all_stand_in_another_is_no_loss():
    assert doubt("def f():\n  go(x, y)\n  go(x)\n", "def f():\n  go(y, x)\n", replace(HERE, line=3)) is None


@pytest.mark.parametrize(("path", "line"), [("a.c", "#include <a>\n"), ("a.cpp", "#define A\n")])
def test_a_hash_starts_no_comment_where_it_is_code(path, line):
    assert doubt(f"{line}\nb;\n", "\nb;\n", HERE, path=path) == DELETES


@pytest.mark.parametrize(
    ("comment", "new", "reason"),
    [
        ("# billing  needs zero", "x = 2", 'it deletes the comment "# billing needs zero"'),
        ("# " + "a" * 90, "x = 2", f'it deletes the comment "# {"a" * 78}"'),
        ("# billing needs zero", "x = 2  # as agreed", None),
        ("# billing needs zero", "x = zero", 'it deletes the comment "# billing needs zero"'),
        ("# needs zero", "x = zero", None),
        ("# type: ignore", "x = 2", None),
    ],
)
def test_a_comment_is_lost_where_most_of_its_words_are_and_no_other_takes_its_place(comment, new, reason):
    assert doubt(f"# top\n\nx = 1  {comment}\n\n# end\n", f"# top\n\n{new}\n\n# end\n", replace(HERE, line=3)) == reason


def test_a_comment_goes_with_a_statement_that_may_go_and_the_next_one_stays():
    old = "def f():\n  # about it\n  a()\n  b(1)  # about billing\n"
    finding = replace(REMOVE, line=3)
    assert doubt(old, "def f():\n  b(2)  # about billing\n", finding) is None
    assert doubt(old, "def f():\n  b(2)\n", finding) == 'it deletes the comment "# about billing"'


@pytest.mark.parametrize(
    ("new", "intent", "reason"), [('""', None, DELETES), ('"x"', None, None), ('""', "shorten", None)]
)
def test_a_field_of_a_record_may_shrink_but_not_be_emptied(new, intent, reason):
    value = f'"{words(12)}"'
    finding = Violation("odd", pointer=("a",), span=(6, 6 + len(value)), intent=intent)
    assert doubt(f'{{"a": {value}}}', f'{{"a": {new}}}', finding, path="a.json") == reason


def test_an_import_that_a_fix_stops_using_is_no_deletion():
    offer = offered("import os\n\n\ndef f():\n    return os\n", "def f():\n    return 1\n", HERE, replace(HERE, line=5))
    assert [deletion(offer, edit) for edit in offer.edits] == [None, None]


@pytest.mark.parametrize(("size", "left", "percent"), [(61, 1, None), (62, 1, 98), (200, 100, None), (200, 99, 50)])
def test_a_file_may_lose_half_of_its_text_or_sixty_characters(size, left, percent):
    reasons = on_files(gutted_files, "a" * size + "\n", "a" * left + "\n")
    assert reasons == ([f"it drops {percent}% of the text, and no finding is about length"] if percent else [])


@pytest.mark.parametrize(("left", "blamed"), [(30, 1), (20, 2)])
def test_of_a_gutted_file_only_the_edits_that_mostly_delete_are_blamed(left, blamed):
    shape = "def f():\n  {}\n\n\ndef g():\n  {}\n"
    assert len(on_files(gutted_files, shape.format("a" * 200, "b" * 60), shape.format("a", "b" * left))) == blamed


def test_text_that_moves_to_another_file_is_not_lost():
    function = "def load_all():\n" + "".join(f"    {line}\n" for line in BODY.splitlines())
    old = {"m.py": f"x = 1\n\n\n{function}", "n.py": "y = 2\n"}
    assert not on_files(gutted_files, old, {"m.py": "x = 1\n", "n.py": f"y = 2\n\n\n{function}"})
    assert on_files(gutted_files, old, {"m.py": "x = 1\n", "n.py": "y = 2\n"})


@pytest.mark.parametrize(
    ("path", "old", "new", "finding", "count"),
    [
        ("m.py", "import os\n", "", REMOVE, 0),
        ("m.py", "import os\n", "\n", HERE, 1),
        ("m.py", "import os\n", "x\n", HERE, 0),
        ("a.md", "Text.\n", "", REMOVE, 1),
        ("m.py", "\n\n", "", HERE, 0),
    ],
)
def test_only_code_that_a_finding_wants_gone_may_leave_a_file_empty(path, old, new, finding, count):
    assert on_files(emptied_files, {path: old}, {path: new}, finding) == ["it leaves the text empty"] * count


@pytest.mark.parametrize(
    ("finding", "topics", "may_go"),
    [
        (HERE, ["file"], False),
        (REMOVE, [], False),
        (REMOVE, ["file"], True),
        (replace(REMOVE, quote="x"), ["file"], False),
    ],
)
def test_a_flagged_file_may_go_only_if_its_finding_wants_the_file_gone(finding, topics, may_go):
    reasons = on_files(gutted_files, {"m.py": "x = 1\n", "n.py": BODY}, {"n.py": BODY}, finding, topics=topics)
    assert reasons == ([] if may_go else ["it deletes m.py instead of fixing it"])


@pytest.mark.parametrize(
    ("other", "finding", "may_go"),
    [
        (10, Failure("no", path="n.py"), True),
        (9, Failure("no", path="n.py"), False),
        (9, Failure("no", path="n.py", intent="shorten"), True),
        (9, Failure("no", path="m.py"), True),
        (9, Verdict("no", path="m.py"), False),
    ],
)
def test_a_file_that_is_over_half_of_the_draft_may_go_only_if_a_finding_asks(other, finding, may_go):
    reasons = on_files(gutted_files, {"m.py": "a" * 10, "n.py": "b" * other}, {"n.py": "b" * other}, finding)
    assert reasons == ([] if may_go else ["it deletes 52% of the draft, and no finding asks for that"])


@pytest.mark.parametrize(("new", "count"), [({"n.py": BODY}, 0), ({"m.txt": BODY}, 1), ({"n.py": "x = 1\n"}, 1)])
def test_a_flagged_file_may_be_renamed_but_not_hidden_under_another_ending(new, count):
    assert len(on_files(gutted_files, BODY, new, HERE)) == count
    assert not on_files(emptied_files, BODY, new, HERE)


def test_a_formula_counts_as_part_of_its_sentence():
    old = "So $\\alpha + \\beta + \\gamma + \\delta + \\epsilon$ holds.\n"
    assert doubt(old, "So it holds.\n", HERE, path="a.tex") == DELETES
