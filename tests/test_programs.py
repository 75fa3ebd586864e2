"""The library inside a program: typed records, keys, batches, and one's own reviser and critic."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import pytest
from pydantic import BaseModel, Field, field_validator, model_validator

from burnish import BurnishError, Finding, checks, refine, refine_batch
from burnish.models.hosted import model as hosted

from support.server import Raw, editing, replacing

RULES = {"one night": {"nights": 1}, "family room": {"room": "family"}, "a deposit": {"deposit": 9}}
WRONG = {"nights": 0, "guests": 4, "room": "double", "deposit": 0}


class Stay(BaseModel):
    nights: int
    guests: int
    room: str
    deposit: int

    @model_validator(mode="after")
    def rules(self):
        assert self.nights > 0, "a stay is at least one night"
        assert self.guests < 3 or self.room == "family", "that needs the family room"
        assert self.deposit, "there must be a deposit"
        return self


class Place(BaseModel):
    country: str

    @field_validator("country")
    @classmethod
    def code(cls, name):
        return {"France": "FR"}[name]


def obeying(request):
    """Meets each rule that a finding names."""
    said = str([finding.message for finding in request.gradient])
    fixes = {key: value for rule, fix in RULES.items() if rule in said for key, value in fix.items()}
    return json.dumps(json.loads(request.text) | fixes)


def test_a_validators_rules_are_met_one_at_a_time():
    result = refine(text=json.dumps(WRONG), schema=Stay, reviser=obeying)
    assert (result.value, len(result.rounds)) == (Stay(nights=1, guests=4, room="family", deposit=9), 3)


def test_a_field_that_an_edit_breaks_is_not_taken_for_uncovered():
    result = refine(text=json.dumps(WRONG), schema=Stay, reviser=lambda request: json.dumps(WRONG | {"nights": "a"}))
    assert (json.loads(result.text), result.rounds[0].outcome) == (WRONG, "rejected")


def test_text_that_is_no_record_comes_with_the_schema_and_with_advice():
    hints = []

    def reviser(request):
        hints.extend(finding.hint for finding in request.gradient)
        return request.text

    result = refine(text="Two of us would like one night", schema=Stay, reviser=reviser)
    assert ('"deposit"' in hints[0], "give that prose in the task" in result.diagnosis[0]) == (True, True)


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(le=9)


class Dog(BaseModel):
    kind: Literal["dog"]


class Home(BaseModel):
    pet: Cat | Dog = Field(discriminator="kind")


class Bill(BaseModel):
    rows: list[int]
    email: str = "a@b.c"

    @field_validator("rows")
    @classmethod
    def paid(cls, rows):
        for number, row in enumerate(rows):
            assert row, f"row {number} is empty"
        return rows

    @field_validator("email")
    @classmethod
    def address(cls, email):
        assert "@" in email
        return email


@pytest.mark.parametrize(
    ("schema", "texts"),
    [
        (Home, [json.dumps({"pet": {"kind": kind, "lives": n}}) for kind, n in [("Cat", 12), ("cat", 12), ("cat", 9)]]),
        (Cat, [json.dumps({"kind": "cat", "lives": lives}) for lives in ["ten", 10, 9]]),
        ({"items": {"type": "integer", "maximum": 9}}, ['["ten"]', "[10]", "[9]"]),
        (Bill, [json.dumps({"rows": [1] * done + [0] * (3 - done)}) for done in range(4)]),
    ],
    ids=["tag", "type", "JSON Schema", "rows"],
)
def test_an_error_that_another_hid_is_built_on(schema, texts):
    result = refine(text=texts[0], schema=schema, task="Mend.", reviser=lambda r: texts[texts.index(r.text) + 1])
    assert (result.passed, result.text) == (True, texts[-1])


def test_a_validator_that_a_stray_edit_trips_is_not_taken_for_uncovered():
    revised = '{"email": "ab.c", "rows": [1]}'
    result = refine(text='{"email": "a@b.c", "rows": [0]}', schema=Bill, reviser=lambda request: revised)
    assert result.value == Bill(rows=[1])


def test_the_value_is_none_where_a_validator_crashes():
    result = refine(task="A place.", schema=Place, reviser=lambda request: '{"country": "Fr"}')
    assert (result.stop, result.value) == ("error", None)


def test_a_union_is_a_schema():
    assert refine(text='{"country": "France"}', schema=Stay | Place).value.country == "FR"


@pytest.mark.slow
def test_a_type_checker_knows_the_values_type(project):
    lines = "reveal_type(refine(schema=list[int]).value)", "reveal_type(refine_batch([], schema=int).values())"
    project.write("use.py", "\n".join(["from burnish import refine, refine_batch", *lines]))
    told = subprocess.run([sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True).stdout
    assert ('"list[int] | None"' in told, "Iterator[int | None]" in told, "error" in told) == (True, True, False)


def test_a_given_key_is_sent_and_neither_shown_nor_stored(project, server):
    key = "a-key-of-this-tenant"
    result = project.library(
        Raw(401, {"error": {"message": f"bad {key}"}}), task="Go.", schema=Place, api_key=key, store=True
    )
    stored = b"".join(path.read_bytes() for path in project.folder.glob(".burnish/store*"))
    assert (key in server.calls[0].headers["authorization"], key in result.error, key.encode() in stored) == (
        True,
        False,
        False,
    )


def test_a_key_is_never_sent_to_two_providers():
    with pytest.raises(BurnishError, match="both anthropic and openai"):
        refine(text="a", rubric="general", model="openai:a", critic="anthropic:b", api_key="the-key")


def test_runs_in_many_threads_share_one_client(project, server, monkeypatch):
    made, connect = [], hosted.connect
    monkeypatch.setattr(hosted, "connect", lambda *given: made.append(given) or connect(*given))

    def place(_):
        return project.library('{"country": "France"}', task="Go.", schema=Place).value.country

    with ThreadPoolExecutor(4) as pool:
        assert (list(pool.map(place, range(8))), len(made)) == (["FR"] * 8, 1)


def test_a_batch_takes_the_keywords_of_refine_and_gives_typed_values(project):
    items = [{"id": "a", "text": json.dumps(WRONG)}, {"id": "b", "text": "[]"}, {"id": "c"}]
    events, proposals = [], []
    hooks = {"on_event": events.append, "review": proposals.append, "store": True}
    batch = refine_batch(items, output="o.jsonl", schema=Stay, reviser=obeying, **hooks)
    assert [value and value.room for value in batch.values()] == ["family", None, None]
    assert {each.item: each.result.passed for each in events if each.kind == "run_ended"} == {"a": True, "b": False}
    assert project.run("show", next(batch.rows())["run"], "--json").json["passed"]
    assert proposals


@pytest.mark.parametrize("stray", ["Hi there.", "Hello, 2 there.", "Hello, fool."])
@pytest.mark.parametrize("placed", [True, False])
def test_a_stray_edit_does_not_sink_a_right_fix_under_a_function_critic(stray, placed):
    def critic(text):
        found = [rude for rude in ("Go away.", "fool") if rude in text]
        return [Finding("rude", quote=rude) if placed else Finding(f"{rude} is rude") for rude in found]

    text = "Hello there.\n\nWe are shut.\n\nGo away.\n"
    revised = text.replace("Hello there.", stray).replace("Go away.", "Please come back.")
    result = refine(text=text, critic=critic, reviser=lambda request: revised)
    assert (result.passed, "Please come back." in result.text) == (True, True)


def test_the_request_in_words_is_a_whole_prompt_and_a_fenced_record_is_taken(project):
    project.write("notes.txt", "We sell in France.")
    asked, replies = [], ['```json\n{"land": "<note>"}\n```', '```json\n{"country": "France"}\n```']

    def reviser(request):
        asked.append(str(request))
        return replies[len(asked) - 1]

    assert refine(task="Name a place.", schema=Place, source="notes.txt", reviser=reviser).passed
    assert all(part in each for each in asked for part in ("Name a place.", '"country"', "We sell in France."))
    assert ('{"land": "<note>"}' in asked[1], "required property" in asked[1]) == (True, True)


def test_for_several_files_the_prompt_asks_for_json_and_that_is_read(project):
    project.write("a.md", "We recieve it.\n")
    project.write("b.md", "Fine.\n")

    def reviser(request):
        assert "JSON object" in str(request)
        return '```json\n{"a.md": "We receive it.\\n"}\n```'

    result = refine(paths=["a.md", "b.md"], checks=[checks.command("codespell {files}")], reviser=reviser)
    assert (result.passed, result.changed) == (True, ["a.md"])


def test_with_ones_own_reviser_and_no_model_a_lesson_is_the_findings_words(monkeypatch):
    monkeypatch.delenv("BURNISH_MODEL", raising=False)
    keywords = {"checks": [lambda text: ["It is dull."]], "strategy": "reflexion"}
    result = refine(text="One two.", reviser=lambda request: request.text + " Three.", **keywords)
    assert (result.usage.calls, "It is dull." in result.lessons[0]) == (0, True)


def test_evolve_shows_the_best_score_what_was_tried_and_other_versions(project, server):
    values = iter([90, *range(20, 40)])
    project.library(editing(lambda text: str(next(values))), text="50\n", maximize=float, strategy="evolve", rounds=6)
    asked = [call.prompt for call in server.calls]
    assert all("best version so far has a score of 90" in each and "bold" in each for each in asked[1:])
    assert (len(set(asked)), "Try 1 from it" in str(asked), "Another version" in str(asked)) == (6, True, True)


@pytest.mark.parametrize("protect", [[], ["--protect", "bench.py"]])
def test_the_model_may_read_a_scores_script_unless_it_is_protected(project, server, protect):
    project.write("src/a.txt", "2\n")
    project.write("bench.py", "print(open('src/a.txt').read())  # the method\n")
    project.refine("src", "--minimize", "python bench.py", "--rounds", "1", *protect, script='<read path="bench.py"/>')
    assert ("the method" in server.calls[-1].prompt) == (not protect)


@pytest.mark.parametrize(("step", "strategy", "rounds"), [(0.001, None, 2), (100, None, 5), (0.001, "evolve", 5)])
def test_marginal_gains_end_the_run_but_not_under_evolve(step, strategy, rounds):
    def reviser(request):
        return request.text + "y"

    result = refine(
        text="x",
        maximize=lambda text: 1000 + step * len(text),
        reviser=reviser,
        rounds=5,
        target=2000,
        strategy=strategy,
    )
    assert (len(result.rounds), result.stop == "plateau") == (rounds, rounds == 2)
    assert ("more --rounds" in str(result.diagnosis)) == (step == 100)


def test_a_marginal_plateau_is_explained_where_there_is_no_target():
    result = refine(text="x", maximize=lambda text: 1000 + len(text) / 1000, reviser=lambda r: r.text + "y", rounds=5)
    assert "Change the feedback" in result.diagnosis[0]


def test_a_critic_that_raises_as_many_points_as_were_fixed_ends_the_run():
    def critic(text):
        word = next(each for each in text.split() if each.startswith("bad"))
        return [Finding("It is vague.", rule="clear", quote=word)]

    def reviser(request):
        return request.text.replace("bad", "good", 1)

    text = "\n\n".join(f"It is bad{letter} here." for letter in "abcdefgh")
    result = refine(text=text, critic=critic, reviser=reviser, rounds=6)
    assert (result.stop, len(result.rounds), "Change the feedback" in str(result.diagnosis)) == ("plateau", 2, True)


def test_with_no_cap_gradient_halves_what_its_first_round_used(project, server):
    text = "".join(f"See teh cat {n}.\n\n" for n in range(60))

    def typos(text):
        return [Finding("A typo.", line=n, quote="teh") for n, line in enumerate(text.split("\n"), 1) if "teh" in line]

    def script(call):
        is_retry = len(server.calls) > 8
        return editing(lambda text: text.replace("teh", "the") if is_retry or "1" in text else text)(call)

    result = project.library(script, text=text, checks=[typos], strategy="gradient", rounds=5)
    used = [each.usage.input_tokens + each.usage.output_tokens for each in result.rounds]
    assert (len(used) > 1, all(tokens <= used[0] / 2**n for n, tokens in enumerate(used))) == (True, True)


def test_gradient_names_a_draft_beyond_its_scope_and_with_no_rounds_only_measures(project, server):
    result = project.library(replacing("a", "b"), text='{"a": ', schema=Place, strategy="gradient", rounds=0)
    assert ("outside this strategy's scope" in result.notes[0], server.calls) == (True, [])
