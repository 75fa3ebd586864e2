"""What the guards refuse for certain, what they doubt, and what clears a doubt."""

import pytest

from burnish.core.findings.finding import Finding, Report
from burnish.text.formats.links import Outside

from support.plain import decide, flagging, kept, spelling


def at(word, message="this will not do", **fields):
    def check(text):
        lines = enumerate(text.split("\n"), 1)
        return [Finding(message, line=number, **fields) for number, line in lines if word in line]

    return check


def failing_unless(word):
    return lambda text: Report([] if word in text else [Finding("it fails", rule="t")], cases=["t"] * (word in text))


def reason(*arguments, **keywords):
    [dropped] = [edit for edit in decide(*arguments, **keywords)[0].edits if not edit.kept]
    assert dropped.verdict == "refused"
    return dropped.reason


PAY = "def pay(account, amount):\n    account.verify(amount, limit)\n    return account.send(amount)\n"
UNVERIFIED = "def pay(account, amount):\n    return account.send(amount)\n"
TEST = "The test was repeated by the team. It then passed.\n"


@pytest.mark.parametrize("message", ["Undefined name `limit`", "undefined: limit", "'limit' is not defined"])
@pytest.mark.parametrize("new", [UNVERIFIED, PAY.replace("account.verify(amount, limit)", "pass")])
def test_a_name_in_a_message_allows_no_deletion(message, new):
    assert "--allow deletions" in reason(PAY, new, at("limit", message), path="a.py")


@pytest.mark.parametrize("clearing", [{"intent": "remove"}, {"intent": "shorten"}, {"rule": "B018"}])
def test_an_intent_or_a_rule_clears_a_deletion_in_any_language(clearing):
    assert kept(PAY, UNVERIFIED, at("limit", "Das gehört nicht hierher", **clearing), path="a.py") == UNVERIFIED


def test_a_stated_intent_outranks_the_message():
    assert kept(PAY, UNVERIFIED, at("limit", "unused, remove it", intent="replace"), path="a.py") == PAY


def test_allowing_deletions_clears_that_doubt_and_no_other():
    assert kept(PAY, UNVERIFIED, at("limit"), path="a.py", allow={"deletions"}) == UNVERIFIED
    old = "It is bad to wait for 30 days here.\n"
    assert kept(old, "It is good to wait for 14 days here.\n", flagging("bad"), allow={"deletions"}) == old


def test_a_quoted_word_in_a_message_allows_no_deletion_of_its_sentence():
    assert kept(TEST, "It then passed.\n", at("repeated", "Passive voice: 'was repeated'")) == TEST


def test_a_whole_sentence_cannot_go_under_cover_of_its_reworded_neighbour():
    new = "In the end it then passed with room to spare, and all were glad.\n"
    assert kept(TEST, new, at("repeated", quote="was repeated")) == TEST


def test_an_import_that_is_never_read_may_go():
    old = "import { a } from './a';\n\nexport const b = 1;\n"
    check = at("import", "'a' is declared but its value is never read.")
    assert kept(old, "export const b = 1;\n", check, path="a.ts") == "export const b = 1;\n"


def test_dead_code_may_go_to_the_end_of_its_block_and_no_further():
    live, dead, after = (
        "def f(x):\n    if x:\n        return 1\n",
        "        log(x)\n        save(x)\n",
        "    close(x)\n",
    )
    check = at("log(", "Statement is unreachable")
    assert kept(live + dead + after, live + after, check, path="a.py") == live + after
    assert kept(live + dead + after, live, check, path="a.py") == live + dead + after


def test_an_end_line_says_how_much_may_go():
    old = "One is here.\nTwo is here.\nThree is here.\nFour stays.\n"
    assert kept(old, "Four stays.\n", at("One", intent="remove", end_line=3)) == "Four stays.\n"


def test_text_that_moves_within_an_edit_is_not_deleted():
    old = "def f(x):\n    y = g(x, 25) + h(x) + k(x)\n    z = 1\n    w = 2\n    return y + z + w\n"
    new = "def f(x):\n    z = 1\n    w = 2\n    return g(x, N) + h(x) + k(x) + z + w\n"
    assert kept(old, new, at("25"), path="a.py") == new


@pytest.mark.parametrize(("path", "mark", "end"), [("a.py", "#", ":"), ("a.js", "//", "")])
def test_a_comment_beside_a_lint_fix_may_be_reworded_but_not_lost(path, mark, end):
    old = f"if (x == None){end}  {mark} billing needs zero\n    f()\n"
    assert "billing needs zero" in reason(old, f"if (x == 0){end}\n    f()\n", at("None"), path=path)
    reworded = f"if (x == 0){end}  {mark} as the invoice expects\n    f()\n"
    assert kept(old, reworded, at("None"), path=path) == reworded


@pytest.mark.parametrize(
    ("fact", "other"),
    [("39", "49"), ("价格39元", "价格49元"), ("٣٩", "٤٩"), ("&lt;", "<"), ("[@smith]", "Smith"), (r"\cite{ab}", "it")],
)
def test_a_fact_in_any_script_is_kept_unless_facts_are_allowed(fact, other):
    old, new = f"It is bad, and says {fact} to all of them.\n", f"It is good, and says {other} to all of them.\n"
    assert "--allow facts" in reason(old, new, flagging("bad"))
    assert kept(old, new, flagging("bad"), allow={"facts"}) == new


def test_a_fact_that_the_draft_does_not_hold_is_not_added():
    old = "It is a bad plan for the team.\n"
    assert "adds 12" in reason(old, "It is a plan for the team of 12.\n", flagging("bad"))


def test_a_quote_clears_only_the_facts_that_it_holds():
    old, check = "Errors rose to 41% in 3 days.\n", at("41", "Falsch", quote="rose to 41%")
    assert kept(old, old.replace("41", "14"), check) == old.replace("41", "14")
    assert kept(old, "Errors rose to 14% in 5 days.\n", check) == old


def test_list_markers_are_no_facts():
    assert kept("1. A bad step.\n", "- A good step.\n", flagging("bad")) == "- A good step.\n"


@pytest.mark.parametrize("slot", ["{name}", "{{ name }}", "${name}", "%(name)s", "%s"])
@pytest.mark.parametrize("instead", ["you", "{client}"])
def test_a_slot_is_neither_lost_nor_changed_whatever_is_allowed(slot, instead):
    old, new = f"It is bad to write to {slot} today.\n", f"It is good to write to {instead} today.\n"
    assert "slot" in reason(old, new, flagging("bad"), allow={"deletions", "facts"})


def test_a_row_keeps_its_slot_though_another_row_has_the_same():
    old = "key,text\nsent,We sent {n} bad files\nleft,There are {n} files left\n"
    new = old.replace("{n} bad", "good")
    assert "slot" in reason(old, new, flagging("bad"), path="a.csv", allow={"deletions", "facts"})


def test_a_row_may_be_deleted_with_its_slot():
    old = "key,text\nsent,We sent {n} bad files\nleft,There are {n} files left\n"
    new = "key,text\nleft,There are {n} files left\n"
    assert kept(old, new, flagging("bad"), path="a.csv", allow={"deletions", "facts"}) == new


def test_a_slot_may_change_where_a_finding_names_it():
    new = "Write to {name} today.\n"
    assert kept("Write to {nmae} today.\n", new, at("nmae", "{nmae} is never filled")) == new


def test_an_edit_that_breaks_the_syntax_is_refused_without_a_check_run():
    old = "def f():\n    return bad\n\n\ndef g():\n    return bad\n"
    decision, measured = decide(old, old.replace("bad", "good", 1).replace("bad", "(1 +"), at("bad"), path="a.py")
    assert measured == [old.replace("bad", "good", 1)]
    assert [(edit.verdict, edit.line) for edit in decision.edits] == [("fixes", 2), ("refused", 6)]


def test_a_fix_for_a_failing_test_may_delete_but_may_not_suppress():
    assert kept(PAY, UNVERIFIED + "ok = 1\n", at("limit"), failing_unless("ok"), path="a.py") == UNVERIFIED + "ok = 1\n"
    assert kept(PAY, PAY + "ok = 1  # noqa\n", failing_unless("ok"), path="a.py") == PAY


def test_a_linters_mark_passes_only_where_no_linter_runs_and_the_project_has_such_marks():
    old = "import a  # noqa: F401\n"
    new = old + "ok = 1  # noqa: E501\n"
    assert kept(old, new, failing_unless("ok"), path="a.py") == new
    assert kept(old, new, failing_unless("ok"), flagging("bad"), path="a.py") == old
    skipping = "pytest.skip()\n"
    assert kept(skipping, 2 * skipping + "ok = 1\n", failing_unless("ok"), path="a.py").count("skip") == 1


def test_beside_a_lint_fix_a_statement_may_be_rewritten_but_not_dropped():
    old = "def f(path):\n    if path == None:\n        return 0\n    file = open(path)\n    text = file.read()\n"
    fixed = old.replace("==", "is")
    rewritten = fixed.replace("file = open(path)\n    text = file.read()", "text = Path(path).read_text(encoding)")
    assert kept(old, rewritten, at("=="), path="a.py") == rewritten
    assert kept(old + "    audit(text)\n", fixed, at("=="), path="a.py") == old + "    audit(text)\n"


def test_branches_may_be_merged_into_one_expression():
    old, new = "if ready:\n    items = load(path)\nelse:\n    items = []\n", "items = load(path) if ready else []\n"
    assert kept(old, new, at("if ready:"), path="a.py") == new


@pytest.mark.parametrize(
    ("message", "rule"),
    [("Unnecessary `list()` call", "C411"), ("too many arguments to function 'verify'", None)],
)
def test_a_finding_about_a_part_of_a_statement_does_not_let_it_go(message, rule):
    assert kept(PAY, UNVERIFIED, at("limit", message, rule=rule), path="a.py") == PAY


def test_commenting_out_is_deleting_and_a_pointer_is_no_comment():
    assert kept(PAY, PAY.replace("account.verify", "#verify"), at("account.verify"), path="a.py") == PAY
    old = "void f(int *out) {\n  *out = total(limit);\n}\n"
    assert kept(old, "void f(int *out) {\n}\n", at("limit"), path="a.c") == old


def test_ordinary_english_is_no_placeholder_where_nothing_is_lost():
    old = 'def cap(s):\n    """Capitalise."""\n    return bad(s)\n'
    new = 'def cap(s):\n    """Raise the first letter and leave the rest unchanged."""\n    return good(s)\n'
    assert kept(old, new, at("bad"), path="a.py") == new
    assert "placeholder" in reason(
        PAY, "def pay(account, amount):\n    # and so the rest is the same\n", at("limit"), path="a.c"
    )


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("a.json", '["bad"]', '["good]'), ("a.toml", 'a = "bad"', 'a = "good'), ("a.yaml", "a: bad", "a: [good")],
)
def test_data_that_parsed_must_still_parse(path, old, new):
    assert "no longer parses" in reason(old, new, at("bad"), path=path)


def test_a_finding_about_grammar_frees_no_number():
    old = "Refunds is possible for 30 days.\n"
    assert kept(old, "Refunds are possible for 60 days.\n", at(" is ", "Incorrect verb agreement")) == old


def test_a_small_fix_outlives_a_large_deletion_elsewhere():
    fixed, report = "def f(x):\n    return x is None\n", "\n\ndef report(rows):\n" + "    print('a column', rows)\n" * 6
    assert kept(fixed.replace("is", "==") + report, fixed, at("=="), path="a.py") == fixed + report


def test_a_check_that_says_only_pass_or_fail_is_not_satisfied_by_gutting_the_file():
    old = "".join(f"def f{n}():\n    return value_{n}\n\n\n" for n in range(10))
    assert kept(old, "ok = 1\n", lambda text: [] if "ok" in text else [Finding("it fails")], path="a.py") == old
    assert kept(old, "ok = 1\n", failing_unless("ok"), path="a.py") == "ok = 1\n"


def test_a_kept_phrase_may_move_but_not_go():
    old = "A bad day at Acme Ltd for all.\n\nThe end is near.\n"
    moved = "A good day out there for all.\n\nThe end of Acme Ltd is near.\n"
    assert kept(old, moved, flagging("bad"), keep=("Acme Ltd",)) == moved
    assert kept(old, moved.replace(" of Acme Ltd", ""), flagging("bad"), keep=("Acme Ltd",)) == old


def test_a_link_that_works_is_not_respelt_and_a_dead_one_may_be():
    old = "We recieve it: see [the form](recieve.md).\n"
    new = old.replace("recieve", "receive")
    assert kept(old, new, spelling, outside=Outside("recieve.md".__eq__)) == old.replace("recieve", "receive", 1)
    assert kept(old, new, spelling, outside=Outside("receive.md".__eq__)) == new


@pytest.mark.parametrize("fields", [{"quote": "Haus"}, {"column": 5}])
def test_replacements_name_the_only_right_words(fields):
    check = at("Haus", "Falsches Wort", replacements=["Heim", "Hof"], **fields)
    assert kept("Das Haus ist alt.\n", "Das Heim ist alt, sehr alt.\n", check) == "Das Heim ist alt.\n"
    assert kept("Das Haus ist alt.\n", "Das Boot ist alt.\n", check) == "Das Haus ist alt.\n"


@pytest.mark.parametrize(
    ("fields", "error"), [({"intent": "delete"}, ValueError), ({"replacements": "the"}, TypeError)]
)
def test_a_wrong_intent_or_replacement_is_named(fields, error):
    with pytest.raises(error, match=next(iter(fields))):
        Finding("wrong", **fields)
