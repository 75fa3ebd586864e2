"""Reworded prose keeps its facts and its emphasis, unless a finding is about them."""

from dataclasses import replace

import pytest

from burnish.core.findings.finding import Failure, Feedback, Finding, Verdict
from burnish.core.guards.faithfulness import facts_written, unfaithfulness

from support.guarding import offered

PRICE = "The plan costs 49 euros for 12 months.\n"
ALTERED, ALTERS = PRICE.replace("49", "59"), ["it loses or alters 49"]
HERE = Finding("odd", line=1)


def doubts_of(offer):
    return [reason for edit in offer.edits if (reason := unfaithfulness(offer, edit, facts_written(offer)))]


def doubts(old, new, *findings, path="a.md", **keywords):
    return doubts_of(offered({path: old}, {path: new}, *findings, **keywords))


@pytest.mark.parametrize(
    ("findings", "reasons"),
    [
        ([HERE], ALTERS),
        ([Verdict("odd")], ALTERS),
        ([Failure("no")], []),
        ([Verdict("odd"), Failure("no")], []),
        ([], []),
    ],
)
def test_facts_are_guarded_at_a_findings_place_and_under_opinions_alone(findings, reasons):
    assert doubts(PRICE, ALTERED, *findings) == reasons


def test_facts_are_guarded_where_there_is_no_check():
    offer = offered({"a.md": PRICE}, {"a.md": ALTERED})
    assert doubts_of(replace(offer, base=replace(offer.base, reports={}))) == ALTERS


def test_code_and_deleted_files_hold_no_facts():
    assert not doubts("x = 49\n", "x = 59\n", HERE, path="m.py")
    assert not doubts_of(offered({"a.md": PRICE}, {}, HERE))


@pytest.mark.parametrize(
    ("finding", "keywords", "reasons"),
    [
        (HERE, {"topics": ["facts"]}, []),
        (HERE, {"mentions": ["49"]}, []),
        (HERE, {"mentions": ["12"]}, ALTERS),
        (replace(HERE, quote="plan costs 49 euros"), {}, []),
        (replace(HERE, quote="for 12 months"), {}, ALTERS),
        (replace(HERE, intent="remove"), {"mentions": ["59"]}, []),
        (Verdict("odd", line=1), {"topics": ["facts"], "mentions": ["49"]}, ALTERS),
        (Verdict("odd", quote="49"), {}, []),
        (Verdict("odd", quote="49 euros"), {}, []),
        (Verdict("odd", quote="costs 49 euros"), {}, ALTERS),
        (Verdict("odd", quote="49 euros for 12"), {}, ALTERS),
        (Feedback("odd"), {"mentions": ["59"]}, []),
        (Feedback("odd"), {"mentions": ["12"]}, ALTERS),
        (Verdict("odd"), {"mentions": ["59"]}, ALTERS),
    ],
)
def test_a_figure_may_change_for_a_finding_that_singles_it_out(finding, keywords, reasons):
    assert doubts(PRICE, ALTERED, finding, **keywords) == reasons


@pytest.mark.parametrize(
    ("finding", "mentions"), [(HERE, ["run teh"]), (HERE, ["`run teh`"]), (replace(HERE, quote="teh"), [])]
)
def test_a_code_span_may_change_for_a_finding_that_names_it_or_flags_a_word_in_it(finding, mentions):
    assert not doubts("Type `run teh` now.\n", "Type `run the` now.\n", finding, mentions=mentions)


def test_a_figure_is_not_quoted_by_a_longer_one_but_is_however_it_is_written():
    assert doubts("It is 49 of 149 now.\n", "It is 59 of 149 now.\n", replace(HERE, quote="of 149")) == ALTERS
    assert not doubts("It is 1,000 of them.\n", "It is most of them.\n", replace(HERE, quote="is 1,000 of"))


def test_a_fact_that_stood_twice_must_stay_twice():
    assert doubts("It is 49 here and 49 there.\n", "It is 49 here and so there.\n", HERE) == ALTERS


def test_a_long_fact_is_cut_short_in_the_reason():
    link = "https://example.org/" + "a" * 300
    assert doubts(f"See {link} now.\n", "See it now.\n", HERE) == [f"it loses or alters {link[:200]}"]
    assert doubts("See it now.\n", f"See 7 {link} now.\n", HERE) == [
        f"it adds {link[:200]}, which the draft does not hold"
    ]


@pytest.mark.parametrize(("finding", "reasons"), [(Verdict("odd"), []), (HERE, ALTERS)])
def test_a_fact_may_move_to_another_edit_unless_its_own_edit_is_for_a_placed_finding(finding, reasons):
    shape = "The plan costs {} each month.\n\nThis stays as it is.\n\nYou pay {} in cash.\n"
    assert doubts(shape.format(49, "that"), shape.format("little", 49), finding) == reasons


def test_figures_may_change_places_only_with_their_words_or_lines():
    assert doubts(PRICE, "The plan costs 12 euros for 49 months.\n", HERE) == ["it loses or alters 12"]
    assert not doubts(PRICE, "For 12 months the plan costs 49 euros.\n", HERE)
    assert not doubts("It is at 1\nIt is at 2\n", "It is at 2\nIt is at 1\n", Verdict("odd"))


def test_only_the_figures_that_changed_places_count_as_altered():
    assert doubts("Take 1, then 2, then 3.\n", "Take 1, then 3, then 2.\n", HERE) == ["it loses or alters 2"]


@pytest.mark.parametrize(
    ("finding", "rest", "is_doubted"),
    [
        (HERE, "", True),
        (HERE, "\nWe are 17.\n", True),
        (HERE, "\nWe are 7.\n", False),
        (replace(HERE, intent="add"), "", False),
        (replace(HERE, quote="big", replacements=["7"]), "", False),
        (Verdict("odd", line=1), "", False),
    ],
)
def test_a_checks_fix_adds_no_fact_that_the_draft_lacks(finding, rest, is_doubted):
    reasons = doubts("It is a big team.\n" + rest, "It is a team of 7.\n" + rest, finding)
    assert reasons == ["it adds 7, which the draft does not hold"] * is_doubted


@pytest.mark.parametrize(
    ("words", "finding", "is_doubted"),
    [
        ("Read the guide", HERE, False),
        ("Read our guide", HERE, True),
        ("Read our guide", replace(HERE, quote="old.html"), False),
        ("Read our guide", replace(HERE, quote="Read the"), True),
        ("Read the guide", replace(HERE, quote="Read the"), False),
        ("Read the guide", Verdict("odd", line=1), True),
    ],
)
def test_markup_may_change_for_a_check_that_quotes_it_or_whose_fix_leaves_the_prose(words, finding, is_doubted):
    old, new = '<p><a href="old.html">Read the guide</a></p>\n', f'<p><a href="new.html">{words}</a></p>\n'
    assert bool(doubts(old, new, finding, path="a.html")) is is_doubted


def test_a_finding_about_markup_frees_no_figure_in_the_prose():
    old, new = '<p><a href="old.html">Pay 49 now</a></p>\n', '<p><a href="new.html">Pay 59 now</a></p>\n'
    assert doubts(old, new, replace(HERE, quote="old.html"), path="a.html") == ALTERS


@pytest.mark.parametrize(
    ("new", "topics", "reasons"),
    [
        ("It is a risk here.\n", [], ["it loses the markup of **risk**"]),
        ("It is a *risk* here.\n", [], ["it loses the markup of **risk**"]),
        ("It is a risk here.\n", ["markup"], []),
        ("It is a danger here.\n", [], []),
        ("It is one **risk** here.\n", [], []),
    ],
)
def test_words_that_stay_keep_their_emphasis_unless_a_finding_is_about_markup(new, topics, reasons):
    assert doubts("It is a **risk** here.\n", new, HERE, topics=topics) == reasons


def test_asterisks_are_no_emphasis_in_a_page_of_html():
    assert not doubts("<p>It is a *risk* here.</p>\n", "<p>It is a risk here.</p>\n", HERE, path="a.html")


def test_a_flagged_word_frees_no_fact_that_it_is_not_in():
    assert doubts(PRICE, ALTERED.replace("plan", "deal"), replace(HERE, quote="plan")) == ALTERS


def test_a_figure_that_is_dropped_with_no_other_change_is_lost():
    assert doubts("It costs (49) euros.\n", "It costs () euros.\n", HERE) == ALTERS


def test_a_quote_frees_a_fact_as_the_files_own_format_reads_it():
    old, new = '<p><a  href = "old.html">Read the guide</a></p>\n', '<p><a href="new.html">Read our guide</a></p>\n'
    assert not doubts(old, new, replace(HERE, quote='<a  href = "old.html">Read'), path="a.html")
