"""A right fix stays whole, a harmful edit goes, and the result says which was which. Through real checkers."""

import pytest

from burnish import BurnishError, refine

from support.code import writing
from support.offers import comparisons, offer, ruff
from support.project import PYTEST, SPELL
from support.server import by_kind, editing, judging

LIBRARY = {
    "loans/__init__.py": "",
    "NEWS.md": "# News\n\n- Loans can be renewed.\n",
    "loans/term.py": 'def term(renewals):\n    """In weeks."""\n    days = 14 + 7 * renewals\n    return days / 7\n',
    "loans/notice.py": "from loans.term import term\n\n\ndef due_in(renewals):\n    return round(term(renewals) * 7)\n",
    "test_term.py": "from loans.term import term\n\n\ndef test_days():\n    assert term(1) == 21\n",
}
IN_DAYS = {
    "NEWS.md": LIBRARY["NEWS.md"] + "- A term is counted in days.\n",
    "loans/term.py": LIBRARY["loans/term.py"].replace("weeks", "days").replace("days / 7", "days"),
    "loans/notice.py": LIBRARY["loans/notice.py"].replace("round(term(renewals) * 7)", "term(renewals)"),
}


def texts(project, files):
    return {name: project.read(name) for name in files}


def verdicts(ran):
    return [(edit["path"], edit["line"], edit["kept"], edit["verdict"]) for edit in ran.json["edits"]]


def test_a_fix_for_a_test_keeps_its_caller_its_docstring_and_its_changelog(project, tmp_path):
    counted = f"printf x >> {tmp_path}/starts; {PYTEST}"
    ran = offer(project, LIBRARY, IN_DAYS, ".", "--check", counted, "--no-sandbox")
    assert (ran.status, ran.outcomes, texts(project, IN_DAYS)) == (0, ["kept"], IN_DAYS)
    assert {edit["path"]: edit["verdict"] for edit in ran.json["edits"]}["NEWS.md"] == "companion"
    assert "fixes" in [edit["verdict"] for edit in ran.json["edits"]]
    assert len((tmp_path / "starts").read_text()) <= 6


def test_a_pass_says_that_some_kept_edits_are_unmeasured(project):
    ran = offer(project, LIBRARY, IN_DAYS, ".", "--check", PYTEST, json=False)
    [passed] = [line for line in ran.out.splitlines() if line.startswith("Passed")]
    assert "unmeasured" in passed
    assert "NEWS.md:4: it is part of a change that fixes pytest: test_term.py::test_days" in ran.out


def test_each_of_two_fixes_is_credited_with_its_own_test_and_can_be_taken_back(project):
    code = "def one():\n    return {}\n\n\ndef two():\n    return {}\n"
    tests = "import m\n\n\ndef test_a():\n    assert m.one() == 1\n\n\ndef test_b():\n    assert m.two() == 2\n"
    before = {"m.py": code.format(0, 0), "test_m.py": tests}
    ran = offer(project, before, {"m.py": code.format(1, 2)}, "m.py", "--check", PYTEST)
    reasons = [f"it is part of the fix for pytest: test_m.py::test_{name}" for name in "ab"]
    assert [edit["reason"] for edit in ran.json["edits"]] == reasons
    project.run("undo", "--edit", "2")
    shown = project.run("show", "--json").json
    assert [each["rule"] for each in shown["fixed"]] == ["test_m.py::test_a"]
    assert [each["rule"] for each in shown["findings"]] == ["test_m.py::test_b"]
    resumed = project.run("resume", "--json")
    assert (resumed.status, resumed.json["stop"], project.read("m.py")) == (1, "declined", code.format(1, 0))


def test_never_keeps_a_needless_edit_and_rejects_a_candidate_with_a_harmful_one(project):
    before, candidate = comparisons(3, wrong=1)
    ran = offer(project, before, candidate, "m.py", *ruff("E711"), "--check", PYTEST, "--trim", "never")
    assert (ran.status, project.read("m.py")) == (1, before["m.py"])
    assert all("test_1" in edit["reason"] for edit in ran.json["edits"])
    whole = comparisons(3)[1]["m.py"] + "\n\nUNUSED = 1\n"
    project.run("refine", "m.py", *ruff("E711"), "--trim", "never", *writing({"m.py": whole}))
    assert project.read("m.py") == whole


def test_a_lint_fix_keeps_the_rest_of_its_function_and_drops_an_edit_elsewhere(project):
    shape = (
        "def tag(name, tags={}):\n    name = name.strip()\n{}    return [*tags, name]\n\n\ndef size():\n    return {}\n"
    )
    guard = "    if tags is None:\n        tags = []\n"
    ran = offer(project, {"m.py": shape.format("[]", "", 1)}, {"m.py": shape.format(None, guard, 2)}, ".", *ruff("B"))
    assert project.read("m.py") == shape.format(None, guard, 1)
    assert verdicts(ran) == [("m.py", 1, True, "fixes"), ("m.py", 7, False, "unmeasured")]


def test_an_edit_that_a_sideways_round_carried_into_the_result_is_not_called_dropped():
    def check(text):
        return [f"{word} is absent" for word in ("one", "two") if word not in text][:1]

    versions = iter(["x one", "x one two"])
    result = refine(text="x", checks=[check], reviser=lambda brief: next(versions))
    assert ([each.outcome for each in result.rounds], [edit.kept for edit in result.edits]) == (
        ["sideways", "kept"],
        [True],
    )


def test_a_rename_reaches_a_caller_that_no_check_sees(project):
    before = {
        "shelf.py": "class Shelf:\n    def findAll(self):\n        return []\n",
        "desk.py": "def books(shelf):\n    return shelf.findAll()\n",
    }
    renamed = {name: text.replace("findAll", "find_all") for name, text in before.items()}
    offer(project, before, renamed, ".", *ruff("N"))
    assert texts(project, renamed) == renamed


def test_a_critic_is_asked_once_about_what_the_other_checks_let_through(project, server):
    before, candidate = comparisons(8, wrong=2)
    server.script = by_kind(critic=judging())
    gates = *ruff("E711"), "--check", PYTEST, "--rubric", "r.md", *project.model
    offer(project, before | {"r.md": "- It is plain.\n"}, candidate, "m.py", *gates)
    assert (project.read("m.py").count("is None"), len(server.calls)) == (7, 2)


def test_a_retry_is_told_only_of_its_own_rejection(project, server):
    before, _ = comparisons(3)
    before["m.py"] += "\n\n" + "# A file this long is not sent whole.\n" * 100
    before["test_m.py"] += "    def test_last(self): assert not m.is_unset_2(1)\n"
    for name, text in before.items():
        project.write(name, text)
    fixes = iter(["(\n        x is None\n    )", "x is not None", "x is x"])
    server.script = editing(lambda text: text.replace("x == None", next(fixes, "x is None")))
    assert project.refine("m.py", *ruff("E711"), "--check", PYTEST).status == 0
    told = sorted(("test_1" in call.prompt, "test_last" in call.prompt) for call in server.calls[1:])
    assert told == [(False, True), (True, False)]


def test_a_candidate_that_is_offered_again_is_not_measured_again(project, tmp_path):
    before, candidate = comparisons(1, wrong=0)
    gates = "m.py", *ruff("E711"), "--check", f"printf x >> {tmp_path}/starts; {PYTEST}", "--no-sandbox"
    offer(project, before, candidate, *gates)
    once = (tmp_path / "starts").read_text()
    ran = project.run("refine", *gates, *writing(candidate), "--json")
    assert (len(ran.outcomes), (tmp_path / "starts").read_text()) == (2, 2 * once)
    assert project.run("show", "--dropped").err == ""


def test_a_check_that_builds_runs_before_every_trial_of_the_tests(project):
    before, candidate = comparisons(4, wrong=2)
    before["test_m.py"] = before["test_m.py"].replace("import m,", "import built as m,")
    ran = offer(project, before, candidate, "m.py", *ruff("E711"), "--check", "cp m.py built.py", "--check", PYTEST)
    assert (ran.json["flaky"], project.read("m.py").count("is None")) == ([], 3)


def test_a_suite_that_builds_runs_before_a_later_script_that_may_use_the_build(project):
    before, candidate = comparisons(3, wrong=0)
    before |= {"Makefile": f"test:\n\tcp m.py built.py\n\t{PYTEST}\n"}
    before |= {"smoke.sh": "grep -A1 unset_1 built.py | grep -q ==\n"}
    offer(project, before, candidate, "m.py", *ruff("E711"), "--check", "make test", "--check", "sh smoke.sh")
    assert project.read("m.py").count("== None") == 2
    assert project.read("m.py").endswith("is None\n")


def test_a_respelling_takes_its_case_its_article_and_its_quotes(project):
    before = {"a.md": "It is a eror in JavaSript.\n", "m.py": "TEXT = 'it doesnt open'\n"}
    fixed = {"a.md": "It is an error in JavaScript.\n", "m.py": 'TEXT = "it doesn\'t open"\n'}
    offer(project, before, fixed, ".", "--check", SPELL)
    assert texts(project, fixed) == fixed


def test_a_link_to_a_file_outside_the_draft_keeps_working(project):
    before = {"a.md": "We recieve it: [form](forms/recieve.md).\n", "forms/recieve.md": "Form.\n"}
    ran = offer(project, before, {"a.md": before["a.md"].replace("recieve", "receive")}, "a.md", "--check", SPELL)
    assert project.read("a.md") == before["a.md"].replace("recieve", "receive", 1)
    assert [edit["verdict"] for edit in ran.json["edits"]] == ["fixes", "refused"]


def test_trim_and_allow_come_from_the_settings_and_are_resumed(project):
    before = {"m.py": "print(1)\nprint(limit)\n", "burnish.toml": 'allow = "deletions"\ntrim = "minimal"\n'}
    for name, text in before.items():
        project.write(name, text)
    project.run("refine", "m.py", *ruff("F"), *writing({"m.py": "print(1)\n"}), "--rounds", "0")
    project.write("burnish.toml", "")
    assert (project.run("resume", "--rounds", "1").status, project.read("m.py")) == (0, "print(1)\n")


def test_the_library_gives_the_edits():
    def check(text):
        return ["it lacks b"] * ("b" not in text)

    [edit] = refine(text="a", checks=[check], reviser=lambda brief: "a b", trim="minimal", allow="facts").edits
    assert (edit.round, edit.line, edit.kept, edit.verdict) == (1, 1, True, "fixes")


@pytest.mark.parametrize(("keyword", "choice"), [("trim", "minimal"), ("allow", "deletions")])
def test_a_wrong_choice_names_the_right_ones(keyword, choice):
    with pytest.raises(BurnishError, match=f"--{keyword} must be .*{choice}.*'all'"):
        refine(text="a", checks=[bool], **{keyword: "all"})


def test_a_finding_that_is_fixed_in_one_file_and_caused_in_another_has_not_moved(project):
    uses = "def f(x):\n    return json.dumps(x)\n"
    before = {"a.py": uses, "b.py": f"import json\nimport os\n\n\n{uses}"}
    offer(project, before, {"a.py": f"import json\n\n\n{uses}", "b.py": uses}, "a.py", "b.py", *ruff("F"))
    assert ["import json" in text for text in texts(project, before).values()] == [True, True]
