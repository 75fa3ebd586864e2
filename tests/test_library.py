"""Burnish inside a program: typed records, listed rubrics, functions as critic and reviewer, and events."""

import asyncio
import inspect
import json

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

import burnish
from burnish import BurnishError, Finding, Review, checks, refine

from support.project import SPELL
from support.server import by_kind, judging, replacing, reviewing


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")
    sku: str = Field(alias="SKU", max_length=4)
    count: int | str

    @field_validator("count")
    @classmethod
    def positive(cls, count):
        if int(count) < 1:
            raise ValueError("must be positive")
        return count


class Order(BaseModel):
    lines: list[Line]
    total: int

    @model_validator(mode="after")
    def adds_up(self):
        if self.total != sum(line.count for line in self.lines):
            raise ValueError("the total must be the sum of the counts")
        return self


def order(count=2, total=5, **more):
    return json.dumps(
        {"lines": [{"SKU": "A", "count": 3}, {"SKU": "B", "count": count, **more}], "total": total}, indent=1
    )


def test_a_models_validators_are_checks_and_the_result_is_its_object(project):
    result = project.library(replacing("-2", "2", '"B"', '"Z"'), text=order(-2), schema=Order)
    assert (result.value, result.text) == (Order.model_validate_json(order()), order())
    assert [finding.message for finding in result.fixed] == ["lines[1].count: must be positive (it is -2)"]


def test_a_validator_that_runs_only_once_the_fields_are_valid_is_no_harm(project):
    fixes = iter([("-2", "2"), ("9", "5")])
    result = refine(text=order(-2, total=9), schema=Order, reviser=lambda request: request.text.replace(*next(fixes)))
    assert (result.passed, result.value.total) == (True, 5)


def test_missing_and_unwanted_fields_are_located_and_an_invalid_record_has_no_value(project):
    result = refine(text=order(colour="red").replace('"total"', '"sum"'), schema=Order, rounds=0)
    assert ([finding.rule for finding in result.findings], result.value) == (["required", "additionalProperties"], None)


def test_a_first_draft_is_shown_the_models_schema_and_any_type_will_do(project, server):
    result = project.library('[{"SKU": "A", "count": 1}]', task="One of A.", schema=list[Line])
    assert (result.value[0].sku, "maxLength" in server.calls[0].prompt) == ("A", True)
    assert refine(text="a: 1\n", schema={"type": "object"}).value == {"a": 1}
    assert refine(text="Fine.", checks=[lambda text: True]).value is None


def test_a_rubric_can_be_a_list(project, server):
    script = by_kind(critic=judging(c2="Go away"), revise=replacing("Go away", "Goodbye"), review=reviewing())
    rubric = [{"text": "It is short.", "severity": "suggestion"}, "It is polite."]
    assert project.library(script, text="Go away for now.", rubric=rubric, store=True).text == "Goodbye for now."
    assert project.run("resume", "--base-url", server.url).status == 0
    with pytest.raises(BurnishError, match=r"rubric\[1\]"):
        refine(text="a", rubric=["It is polite.", 3])


def test_a_function_can_be_the_critic_and_no_model_judges(project, server):
    def critic(text, criteria):
        return [Finding(f"Not so: {criteria[0]}", quote="Go away")] if "Go away" in text else None

    text = "It is Monday. Go away for now."
    result = project.library(replacing("Go away", "Goodbye"), text=text, critic=critic, rubric=["It is polite."])
    assert (result.text, server.kinds) == ("It is Monday. Goodbye for now.", ["revise"])
    assert server.calls[0].passages == ["Go away for now."]
    result = project.library(text=text, critic=lambda text: "Too rude." if "away" in text else "")
    assert (result.passed, result.fixed[0].message) == (True, "Too rude.")


def test_events_tell_the_run_in_order_and_a_failing_listener_loses_nothing(project, caplog):
    seen = []

    def listen(event):
        seen.append(event)
        raise RuntimeError("broken")

    spelling = [checks.command(SPELL)]
    result = project.library(replacing("teh", "the"), text="See teh cat.", checks=spelling, on_event=listen)
    assert [event.kind for event in seen] == ["attempt_started", "round_started", "round_ended", "run_ended"]
    assert isinstance(seen[2], burnish.events.RoundEnded)
    assert (seen[2].outcome, seen[2].fixed, seen[3].result) == ("kept", result.fixed, result)
    assert (result.text, "on_event failed" in caplog.text) == ("See the cat.", True)


def test_an_async_listener_is_awaited_in_order(project):
    seen = []

    async def listen(event):
        await asyncio.sleep(0.01 if not seen else 0)
        seen.append(event.kind)

    refine(text="Fine.", checks=[lambda text: True], on_event=listen)
    assert seen == ["attempt_started", "run_ended"]


TWO = "See teh cat.\n\nOne wich is here.\n"


def test_a_review_function_takes_some_changes_and_stops(project):
    def review(proposal):
        assert proposal.text == TWO.replace("teh", "the").replace("wich", "which")
        return Review(take=[change for change in proposal.changes if "which" in change.new], stop=True)

    result = project.library(
        replacing("teh", "the", "wich", "which"), text=TWO, checks=[checks.command(SPELL)], review=review
    )
    assert (result.stop, result.text) == ("declined", TWO.replace("wich", "which"))


def test_a_review_function_alone_can_be_the_judge(project, server):
    result = project.library(
        replacing("cat", "dog"), text="See the cat.", review=lambda proposal: "dog" in proposal.text or "Make it a dog."
    )
    assert (result.passed, result.text, server.kinds) == (True, "See the dog.", ["revise"])


def test_a_review_function_that_fails_ends_the_run_with_its_cause(project):
    result = project.library(replacing("teh", "the"), text=TWO, checks=[checks.command(SPELL)], review=lambda _: 1 / 0)
    assert (result.stop, "review raised ZeroDivisionError" in result.error) == ("error", True)


@pytest.mark.parametrize("value", [object(), 1j, b"x"], ids=["object", "complex", "bytes"])
def test_a_value_of_the_wrong_kind_is_refused_by_its_keywords_name(project, value):
    for name in inspect.signature(refine).parameters:
        with pytest.raises(BurnishError, match=name):
            refine(**{"text": "Fine.", "checks": [lambda text: True], name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [("rounds", "3"), ("max_cost", -1), ("max_total_tokens", 1.5), ("feedback", [3]), ("trim", "some"), ("round", 1)],
)
def test_a_wrong_argument_is_named(project, name, value):
    with pytest.raises(BurnishError, match=name):
        refine(text="Fine.", checks=[lambda text: True], **{name: value})


def test_only_the_faulty_field_of_a_larger_object_is_rewritten_and_the_rest_is_context(project, server):
    lines = [{"SKU": "A", "count": 1}] * 9
    result = project.library(replacing('"nine"', "9"), text=json.dumps({"lines": lines, "total": "nine"}), schema=Order)
    assert (result.value.total, server.calls[0].passages) == (9, ['"total": "nine"'])
    assert '"count": 1}],' in server.calls[0].prompt
