import pytest

from burnish.core.findings.finding import Finding, Report
from burnish.core.findings.identity import compare
from burnish.core.judge.ratchet.selection import SLOW_RUNS

from support.plain import decide, draft_of, flagging, kept, measure, spelling


def spaced(*lines):
    return "\n\n".join(lines) + "\n"


def needing(word):
    return lambda text: [] if word in text else [Finding(f"{word} is absent")]


def test_three_findings_on_one_line_are_three_and_keep_their_own_identity():
    old, new = (measure(draft_of(text), [spelling]) for text in ("teh a teh b teh", "New.\nteh a the b teh"))
    change = compare(old, new)
    assert ([defect.span.start for defect in change.fixed], change.new) == ([6], ())


def test_the_same_typo_in_another_place_is_new():
    texts = spaced("teh cat", "a", "b dog"), spaced("the cat", "a", "teh dog")
    change = compare(*(measure(draft_of(text), [spelling]) for text in texts))
    assert (len(change.fixed), len(change.introduced)) == (1, 1)


def test_a_number_in_the_message_changes_nothing():
    def long(text):
        return [Finding(f"{len(text)} characters", line=1)]

    change = compare(*(measure(draft_of(text), [long]) for text in ("one two three", "one two")))
    assert (change.fixed, change.new) == ((), ())


def test_a_harmful_hunk_is_found_by_its_place():
    old, new = spaced("bad = 1", "x = 2", "bad = 3"), spaced("good = 1", "x = teh", "good = 3")
    decision, measured = decide(old, new, flagging("bad"), spelling, path="a.py")
    assert (decision.outcome, decision.best.draft.text("a.py")) == ("trimmed", spaced("good = 1", "x = 2", "good = 3"))
    assert len(measured) == 2


def test_a_harmful_hunk_with_no_place_is_found_by_bisection():
    old = spaced(*(f"bad{n}" for n in range(16)))
    decision, measured = decide(old, old.replace("bad", "good"), flagging("bad"), needing("bad11"), path="a.py")
    assert decision.best.draft.text("a.py") == old.replace("bad", "good").replace("good11", "bad11")
    assert len(measured) <= 10


def test_a_slow_check_is_bisected_for_harm_but_run_only_a_few_times_for_needless_edits():
    old = spaced(*(f"bad{n}" for n in range(16)))
    new = old.replace("bad", "good")
    assert kept(old, new, flagging("bad"), needing("bad11"), slow=True) == new.replace("good11", "bad11")
    decision, measured = decide(old, new, lambda text: needing("good3")(text) or needing("good12")(text), slow=True)
    assert "limit on check runs" in decision.edits[-1].reason
    assert decision.best.passed
    assert len(measured) <= SLOW_RUNS + 2


def test_the_import_that_a_fix_needs_stays_and_a_passing_rewording_goes():
    def names(text):
        return [Finding("undefined", line=5)] if "sqrt" in text and "import" not in text else []

    old, new = spaced("a = 'note'", "bad(4)"), spaced("import sqrt", "a = 'remark'", "sqrt(4)")
    assert kept(old, new, flagging("bad"), names, path="a.py") == spaced("import sqrt", "a = 'note'", "sqrt(4)")


def test_hunks_that_only_work_together_stay_together():
    def paired(text):
        return [Finding("unbalanced")] if text.count("open") != text.count("close") else []

    old, new = spaced("bad one", "keep me", "bad two"), spaced("open one", "lost me", "close two")
    checks = flagging("bad"), paired, needing("keep")
    assert kept(old, new, *checks, path="a.py") == spaced("open one", "keep me", "close two")


def test_an_edit_that_leaves_its_finding_standing_goes():
    old, new = spaced("A bad cat.", "A bad dog."), spaced("A good cat.", "One bad dog.")
    assert kept(old, new, flagging("bad")) == spaced("A good cat.", "A bad dog.")


def test_the_unit_of_prose_is_the_sentence():
    def passive(text):
        return [Finding("passive", quote="was eaten")] if "was eaten" in text else []

    old = "The day was long. The cake was eaten by the dog. We went home early.\n"
    new = "The day was very long. The dog ate the cake. We went home soon.\n"
    assert kept(old, new, passive) == "The day was long. The dog ate the cake. We went home early.\n"


def test_a_sentence_that_was_split_is_kept_whole():
    def long(text):
        return [Finding("too long", quote="at noon, and then we")] if ", and" in text else []

    old = "We met by the old mill on the river at noon, and then we ate. It rained all day.\n"
    new = "We met by the old mill on the river at noon. Then we ate. It rained all the day.\n"
    assert kept(old, new, long) == new.replace("all the", "all")


def test_a_word_is_taken_alone_only_where_it_was_swapped():
    def weasel(text):
        return [Finding("vague", quote="large")] if "large" in text else []

    assert kept("We saw a large dog today.", "We saw a tall dog this morning.", weasel) == "We saw a tall dog today."
    assert kept("We saw a large dog.", "We saw an enormous dog.", weasel) == "We saw an enormous dog."


@pytest.mark.parametrize(
    ("new", "result"),
    [("Put it in their rack, please.", "Put it in their rack."), ("Put it in there.", "Put it in ther rack.")],
)
def test_one_of_several_words_is_taken_only_if_chosen_for_the_same_sentence(new, result):
    def check(text):
        return [Finding("ther ==> there, their", line=1)] if "ther " in text else []

    assert kept("Put it in ther rack.", new, check) == result


@pytest.mark.parametrize(
    "finding",
    [
        Finding("misspelt", quote="Teh", hint="the"),
        Finding("`Teh` should be `The`", line=1),
        Finding("Teh -> the"),
        Finding("Unknown word 'Teh', did you mean 'the'?", line=1),
        Finding("Use 'the' instead of 'Teh'.", line=1),
        Finding("Prefer 'the'.", line=1, column=1),
    ],
)
def test_the_right_word_is_understood_however_a_checker_names_it(finding):
    def check(text):
        return [finding] if "Teh" in text else []

    assert kept("Teh cat sat.", "Now, the big cat sat.", check) == "The cat sat."
    assert kept("Teh cat sat.", "A cat sat.", check) == "Teh cat sat."


def compiler(text):
    if "(" in text:
        return Report([Finding("syntax")], complete=False)
    return [Finding(f"test {name} fails") for name in "abcde"]


def test_uncovered_findings_are_progress_and_hiding_them_is_a_regression():
    assert decide("f(", "f", compiler, path="a.py")[0].outcome == "kept"
    decision, _ = decide("f", "f(", compiler, path="a.lisp")
    assert (decision.outcome, decision.worse) == ("rejected", True)


def test_a_changed_failure_moves_the_working_draft_and_not_the_best():
    def first_failure(text):
        return [Finding(f"{word} is absent") for word in ("one", "two") if word not in text][:1]

    decision, _ = decide("x", "x one", first_failure)
    assert decision.outcome == "sideways"
    assert (decision.best.draft.text("a.md"), decision.working.draft.text("a.md")) == ("x", "x one")
    assert decide("x", "y", first_failure)[0].outcome == "rejected"


def test_a_sharp_shrink_needs_a_finding_about_length():
    old = "This sentence is one of many. " * 10
    assert kept(old, "Done.", needing("Done")) == old
    assert kept(old, "Done.", lambda text: [Finding("too long")] if len(text) > 9 else []) == "Done."
    assert kept(old, "", lambda text: [Finding("too long")] if len(text) > 9 else []) == old


@pytest.mark.parametrize("fact", ["30", "`run()`", "https://example.org/a"])
def test_prose_keeps_its_numbers_links_and_code_unless_the_finding_is_about_them(fact):
    old, new = f"It is bad, so see {fact} for more of it.", "It is good, so see that for more of it."
    assert kept(old, new, flagging("bad")) == old
    assert kept(old, new, flagging("bad", f"{fact} does not belong")) == new


def test_with_no_checks_whatever_passes_the_guards_is_kept():
    assert kept("One two.", "Three four.") == "Three four."
    assert kept("One two.", "[rest unchanged]") == "One two."


def test_emphasis_that_no_finding_is_about_survives():
    old, check = "1. **Risk:** very high\n", lambda text: [Finding("weak word", quote="very")] * ("very" in text)
    assert kept(old, "1. Risk: high\n", check) == old
    assert kept(old, "1. **Risk:** high\n", check) == "1. **Risk:** high\n"
