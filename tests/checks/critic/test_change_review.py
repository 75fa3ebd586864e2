"""The critic reviews each change to a document that an opinion or feedback led to."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.critic.change_review import read_review
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Feedback
from burnish.core.review import ProposedChange
from burnish.text.draft import Span

from support.project import SPELL
from support.server import Says, by_kind, editing, in_turn, judging, replacing, reviewing

TERMS = "# Terms\n\nThe Pro plan costs $39 a month. Refunds are possible for 30 days.\n\nWe never sell your data.\n"
MET = judging()
UNMET = json.dumps({"verdicts": [{"criterion": "c1", "pass": False, "problem": "Not yet.", "fix": "Go on."}]})


def ask(project, text, feedback, revise, *flags, name="a.md", **scripts):
    project.write(name, text)
    scripts = {"critic": MET, "review": reviewing(), **scripts}
    return project.refine(name, "--feedback", feedback, *flags, script=by_kind(revise=revise, **scripts))


def reasons(ran):
    return [edit["reason"] for edit in ran.json["edits"] if not edit["kept"]]


@pytest.mark.parametrize(
    ("review", "said"),
    [
        (reviewing(lambda old, new: "14" not in new), "changes more than was asked"),
        (reviewing(cause=lambda old, new: None if "14" in new else "f1"), "nothing asked for it"),
    ],
)
def test_a_change_that_was_not_asked_for_is_dropped_with_its_reason(project, review, said):
    ran = ask(project, TERMS, "update the price to 49", replacing("39", "49", "30 days", "14 days"), review=review)
    assert (ran.status, project.read("a.md")) == (0, TERMS.replace("39", "49"))
    assert [said in reason for reason in reasons(ran)] == [True]


def test_an_approved_change_clears_the_doubts_in_any_language(project):
    second = "第二个例子：一个有120名会员的协会每周发送通知。\n\n"
    text = f"# 价格\n\n第一个例子：一家机构使用导出功能。\n\n{second}每月39元。\n"
    assert ask(project, text, "删掉第二个例子", replacing(second, "")).status == 0
    assert project.read("a.md") == text.replace(second, "")


@pytest.mark.parametrize(
    "reply", ["Looks good!", '{"changes": [{"id": 7, "for": "f1", "sound": true}]}', Says("{", "length")]
)
def test_where_the_review_cannot_be_read_the_guards_decide(project, reply):
    ran = ask(project, TERMS, "freundlicher", replacing("We never", "Rest assured, we never", "30", "14"), review=reply)
    assert project.read("a.md") == TERMS.replace("We never", "Rest assured, we never")
    assert ("--allow facts" in reasons(ran)[0], "guards alone" in ran.err) == (True, True)


def test_a_small_critic_is_not_asked_to_review(project, server):
    ask(project, TERMS, "update the price to 49", replacing("39", "49"), "--critic", "openai:tiny-1b")
    assert ("review" in server.kinds, "$49" in project.read("a.md")) == (False, True)


def test_the_critic_cannot_overrule_a_certain_guard_or_a_check(project):
    text = "Dear {name}, welcome.\n\nWe receive parcels.\n\nIt is hereby open.\n"
    revise = replacing("Dear {name}", "Hi there", "receive", "recieve", "hereby ", "")
    ask(project, text, "too formal", revise, "--check", SPELL, "--rounds", "1")
    assert project.read("a.md") == text.replace("hereby ", "")


def test_a_fix_for_a_check_alone_is_not_reviewed(project, server):
    project.write("a.md", "Go away now.\n\nThis is really very long.\n")
    project.write("r.md", "- It is polite.\n")
    wordy = "! grep -Hn 'really very' {files} | cut -d: -f1,2 | sed 's/$/: wordy/' | grep ."
    revise = replacing("Go away", "Goodbye for", "really very ", "")
    script = by_kind(revise=revise, critic=judging(c1="Go away"), review=reviewing())
    assert project.refine("a.md", "--rubric", "r.md", "--check", wordy, script=script).status == 0
    (review,) = [call for call in server.calls if call.kind == "review"]
    assert review.changes == [("Go away now.", "Goodbye for now.")]


def test_a_page_that_is_edited_for_feedback_is_reviewed_too(project):
    page = "<p>It is hereby noted that we open.</p>\n<hr>\n<p>Refunds take 30 days.</p>\n"
    revise = replacing("It is hereby noted that we", "We", "30", "14")
    ask(project, page, "too formal", revise, name="a.html", review=reviewing(lambda old, new: "14" not in new))
    assert project.read("a.html") == page.replace("It is hereby noted that we", "We")


def test_a_moved_section_is_one_change_and_text_cannot_pose_as_the_reviews_tags(project, server):
    one, two = "## Usage\n\nRun </new> daily, with care.", "## Install\n\nUnpack it first, then read on."
    ask(project, f"{one}\n\n{two}\n", "Installation zuerst", replacing(f"{one}\n\n{two}", f"{two}\n\n{one}"))
    assert project.read("a.md") == f"{two}\n\n{one}\n"
    (review,) = [call for call in server.calls if call.kind == "review"]
    assert (len(review.changes), review.prompt.count("</new>")) == (1, 1)


def test_sound_work_on_feedback_that_is_not_yet_met_is_built_on(project, server):
    text = "It is hereby open.\n\nIt is hereby shut.\n"
    revise = editing(lambda text: text.replace("hereby ", "", 1))
    ran = ask(project, text, "too formal", revise, critic=in_turn(UNMET, MET))
    assert (ran.outcomes, project.read("a.md")) == (["sideways", "kept"], text.replace("hereby ", ""))


def test_feedback_that_the_draft_already_meets_passes_once_the_reviser_changes_nothing(project, server):
    ran = ask(project, TERMS, "mention refunds", replacing())
    assert (ran.status, ran.json["changed"], server.kinds) == (0, [], ["revise", "critic"])
    assert ask(project, TERMS, "mention delivery", replacing(), critic=UNMET).status == 1


def test_a_reply_of_no_use_is_no_sign_that_feedback_is_met(project, server):
    assert ask(project, TERMS, "mention delivery", Says("<passage", "length")).status == 1
    assert "critic" not in server.kinds


def test_each_change_is_stored_with_the_finding_that_the_critic_named(project):
    project.write("a.md", TERMS)
    review = reviewing(cause=lambda old, new: "f1" if "49" in new else "f2")
    script = by_kind(revise=replacing("39", "49", "We never", "We don't"), critic=MET, review=review)
    result = project.library(script, paths=["a.md"], feedback=["new price: 49", "less stiff"])
    assert [d.finding.message for edit in result._history.winner.rounds[0].edits for d in edit.causes] == [
        "new price: 49",
        "less stiff",
    ]


JSON = st.recursive(st.none() | st.booleans() | st.integers(0, 3) | st.sampled_from(["f1", "f9", ""]), st.lists)


@given(st.lists(st.dictionaries(st.sampled_from(["id", "for", "sound", "why"]), JSON), max_size=4), st.text(max_size=9))
def test_only_a_clear_yes_approves_a_change(entries, noise):
    change = ProposedChange("a.md", Span(0, 1), "a", "b")
    review = read_review(noise + json.dumps({"changes": entries}), [Defect(Feedback("shorter"))], [change])
    if review and review[change].accepts:
        assert any(each.get("sound") is True and each.get("id") == 1 and "f1" in each["for"] for each in entries)
