"""No wording of feedback or of a criterion clears a guard's doubt."""

import pytest

from burnish.checks.classify import defects_of
from burnish.core.decision import Rules
from burnish.core.findings.finding import Failure, Feedback, Verdict
from burnish.core.findings.gradient import Measurement
from burnish.core.guards.screening import Guards
from burnish.core.offer import offer_of

from support.plain import draft_of
from support.project import SPELL
from support.server import by_kind, judging, replacing, reviewing

PRICE = "It is noted that the **plan** for {name} costs 49 euros for 12 months.\n"
LONG = "This sentence is one of many. " * 10


def refusals(old, new, finding):
    draft = draft_of(old)
    base = Measurement(draft, {}, tuple(defects_of([finding], draft)))
    return list(Guards(offer_of(base, draft_of(new), Rules())).screen(doubts=True).refused.values())


@pytest.mark.parametrize(
    "finding",
    [
        Feedback("Do not change any numbers."),
        Feedback("Keep the price at 49."),
        Feedback("Update the price.", hint="Write 94."),
        Verdict("The figure is wrong (criterion: every number is right)"),
        Verdict("Too formal", path="a.md", quote=PRICE.strip(), intent="replace"),
    ],
)
def test_words_about_a_figure_do_not_let_it_change(finding):
    assert "loses or alters 49" in refusals(PRICE, PRICE.replace("49", "94"), finding)[0]


def test_a_value_in_feedback_replaces_one_figure_and_no_more():
    feedback = Feedback("Der Preis ist jetzt 59.")
    assert not refusals(PRICE, PRICE.replace("49", "59"), feedback)
    assert refusals(PRICE, PRICE.replace("49", "59").replace("12", "6"), feedback)


def test_a_critic_that_quotes_a_figure_alone_lets_it_change():
    assert not refusals(PRICE, PRICE.replace("49", "59"), Verdict("Not so", path="a.md", quote="49 euros"))


@pytest.mark.parametrize("kind", [Feedback, Verdict, Failure])
@pytest.mark.parametrize("words", ["Do not shorten it.", "Never remove a sentence.", "It is too long."])
def test_only_a_stated_intent_lets_most_of_a_text_go(kind, words):
    assert refusals(LONG, "Done.", kind(words))
    assert not refusals(LONG, "Done.", kind(words, intent="shorten"))


def test_naming_markup_or_a_slot_does_not_let_it_go():
    assert refusals(PRICE, PRICE.replace("**", ""), Feedback("Keep the bold formatting."))
    assert refusals(PRICE, PRICE.replace("{name}", "you"), Feedback("Keep {name}."))
    assert not refusals(PRICE, PRICE.replace("{name}", "{user}"), Feedback("Call {name} {user}."))


def test_the_critics_review_lets_a_slot_go_that_feedback_names(project):
    project.write("a.md", PRICE)
    script = by_kind(revise=replacing("{name}", "you"), critic=judging(), review=reviewing())
    assert project.refine("a.md", "--feedback", "Drop {name}.", script=script).status == 0


@pytest.mark.parametrize("flags", [("--rubric", "general"), ("--feedback", "Shorter."), ("--strategy", "self-refine")])
def test_the_embedded_model_is_no_critic_unless_it_is_named(project, flags):
    project.write("a.md", PRICE)
    ran = project.run("refine", "a.md", "--check", SPELL, "--agent", "true", *flags)
    assert (ran.status, "--model local" in ran.err) == (2, True)
