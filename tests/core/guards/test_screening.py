"""How the guards combine: which of them a far fix, a flag or the critic's review overrules."""

from dataclasses import replace

import pytest

from burnish.core.findings.finding import Failure, Feedback, Finding, Verdict
from burnish.core.findings.scores import Goal, Score
from burnish.core.guards.screening import Guards
from burnish.core.review import Opinion

from support.guarding import offered, refused
from support.suite import code

LONG = "This sentence is one of many. " * 10
PRICE = "The plan costs 49 euros for each of you.\n"
TYPO = Finding("misspelt", quote="teh", replacements=["the", "ten"])
GUTTED = code("value " * 10), "ok = 1\n"


def reviewed(old, new, *, asked, sound, why=""):
    offer = offered({"a.md": old}, {"a.md": new}, Feedback("Change it."))
    opinion = Opinion(offer.base.defects[0] if asked else None, sound, why)
    screening = Guards(replace(offer, review=dict.fromkeys(offer.edits, opinion))).screen(doubts=True)
    return list(screening.refused.values())


def test_an_edit_that_needs_a_refused_one_neither_passes_nor_is_refused():
    offer = offered(code("a b"), "import os  # noqa\n\n\n" + code("os.sep x"))
    added, _, other = offer.edits
    for screening in (Guards(offer).screen(doubts=True), Guards(offer).screen_certain()):
        assert (screening.passed, list(screening.refused)) == ({other}, [added])


def test_a_doubt_names_its_flag_and_is_waived_for_a_far_fix():
    change = PRICE, PRICE.replace("49", "94"), Finding("no", line=1)
    assert refused(*change, path="a.md") == ["it loses or alters 49 (--allow facts permits that)"]
    assert refused(*change, path="a.md", doubts=False) == []


def test_no_flag_is_offered_for_an_edit_that_is_also_refused_for_certain():
    change = PRICE, PRICE.replace("49 euros", "a lot"), Finding("no", line=1)
    assert refused(*change, path="a.md", keep=("euros",)) == ['it loses "euros", which is to be kept']


@pytest.mark.parametrize(
    ("asked", "sound", "why", "reasons"),
    [
        (True, True, "Fine.", []),
        (False, True, "", ["the critic finds that nothing asked for it"]),
        (True, False, "It drops a price.", ["the critic finds that it changes more than was asked: It drops a price"]),
        (False, False, "x" * 400, ["the critic finds that nothing asked for it: " + "x" * 300]),
    ],
    ids=["approved", "unasked", "unsound", "long reason"],
)
def test_the_critics_review_settles_an_edits_doubts(asked, sound, why, reasons):
    assert reviewed(PRICE, PRICE.replace("49", "94"), asked=asked, sound=sound, why=why) == reasons


def test_an_approved_edit_may_drop_most_of_a_file_but_not_all():
    assert reviewed(LONG, "Done.", asked=True, sound=True) == []
    assert reviewed(LONG, "", asked=True, sound=True) == ["it leaves the text empty"]


@pytest.mark.parametrize(
    ("others", "doubts", "count"), [({}, False, 1), ({"b.md": "B."}, False, 0), ({"b.md": "B."}, True, 1)]
)
def test_a_far_fix_may_empty_one_file_of_several_but_not_the_only_one(others, doubts, count):
    assert len(refused({"a.md": "Some text."} | others, {"a.md": ""} | others, doubts=doubts)) == count


@pytest.mark.parametrize(
    ("finding", "keywords", "count"),
    [
        (Failure("it fails"), {}, 1),
        (Failure("it fails"), {"allow": {"deletions"}}, 0),
        (Failure("it fails", rule="t"), {"cases": []}, 0),
        (Failure("it fails", rule="t"), {"cases": [], "doubts": True}, 1),
        (Verdict("it is unclear"), {}, 0),
    ],
)
def test_a_far_fix_may_gut_a_file_only_for_a_check_that_says_more_than_pass_or_fail(finding, keywords, count):
    assert len(refused(*GUTTED, finding, **{"doubts": False} | keywords)) == count


def test_a_far_fix_may_gut_a_file_for_a_score():
    offer = offered(*GUTTED)
    scored = replace(offer, base=replace(offer.base, scores={"check": Score(Goal(), (1,))}))
    assert not Guards(scored).screen(doubts=False).refused


@pytest.mark.parametrize(("word", "is_refused"), [("the", False), ("ten", False), ("our", True), ("all our", True)])
def test_a_word_with_named_replacements_takes_no_other(word, is_refused):
    reasons = refused("We saw teh cats.\n", f"We saw {word} cats.\n", TYPO, path="a.md")
    assert reasons == ["it did not replace 'teh' with 'the' or 'ten', word for word"] * is_refused


@pytest.mark.parametrize("other", [Finding("too plain", line=1), Finding("too plain")], ids=["placed", "unplaced"])
def test_a_sentence_that_is_rewritten_for_another_finding_may_do_without_the_word(other):
    assert not refused("We saw teh cats.\n", "We saw all our cats.\n", TYPO, other, path="a.md")
    assert refused("We saw teh cats.\n", "We saw our cats.\n", TYPO, other, path="a.md")


def test_an_edit_beside_a_flagged_word_need_not_mend_it():
    assert not refused("We saw teh big cats.\n", "We saw teh big dogs.\n", Finding("dull", quote="cats"), path="a.md")
