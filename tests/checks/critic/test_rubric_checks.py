"""Criteria with a target, and a critic that reads sources."""

import json
import random

import pytest

from burnish import refine

from support.server import by_kind, judging, replacing, reviewing

VAGUE, EXACT = "We ship at some point.\n", "We ship on Friday.\n"
SHARPEN = replacing("at some point", "on Friday")


def scoring(score_of):
    def script(call):
        fault = {"quote": "at some point", "problem": "It names no day."} if "some point" in call.judged else {}
        return json.dumps({"verdicts": [{"criterion": "c1", "score": score_of(call.judged), **fault}]})

    return script


def run(project, critic, rubric="- (target 4) It is specific.\n", name="r.md"):
    project.write("a.md", VAGUE)
    project.write(name, rubric)
    return project.refine("a.md", "--rubric", name, script=by_kind(revise=SHARPEN, critic=critic, review=reviewing()))


def test_a_scored_criterion_enters_the_gradient_as_target_actual_and_gap(project, server):
    rubric = '[[criteria]]\ntext = "It is specific."\ntarget = 4\n'
    ran = run(project, scoring(lambda text: 2 if "some" in text else "5/5"), rubric, "r.toml")
    assert (ran.status, project.read("a.md")) == (0, EXACT)
    assert ran.json["scores"] == {"c1 (It is specific.)": {"start": 2, "best": 5, "target": 4, "noise": 0}}
    asked = server.calls[server.kinds.index("revise")].prompt
    assert all(words in asked for words in ("score is 2", "target is 4", "gap of 2", "It names no day."))


@pytest.mark.parametrize("seed", range(3))
def test_a_gain_of_two_is_believed_through_a_noise_of_one(project, seed):
    chance = random.Random(seed)
    ran = run(
        project, scoring(lambda text: (2 if "some" in text else 4) + chance.randint(-1, 1)), "- (target 3.5) Exact."
    )
    assert (ran.outcomes[0], project.read("a.md")) == ("kept", EXACT)


@pytest.mark.parametrize("seed", range(3))
def test_noise_alone_is_no_gain(project, seed):
    chance = random.Random(seed)
    ran = run(project, scoring(lambda text: chance.randint(1, 3)))
    assert (ran.status, project.read("a.md")) == (1, VAGUE)


def test_any_noisy_score_gets_more_samples_where_it_leads():
    def gains(seed, lift):
        chance = random.Random(seed)
        result = refine(
            text=VAGUE,
            maximize=lambda text: 3 + lift * ("Friday" in text) + chance.randint(-1, 1),
            reviser=lambda request: EXACT,
            rounds=1,
        )
        return result.text == EXACT

    assert sum(gains(seed, 2) for seed in range(40)) >= 38
    assert sum(gains(seed, 0) for seed in range(40)) == 0


def test_a_reply_with_no_score_is_asked_for_again_and_then_named(project):
    ran = run(project, judging())
    assert (ran.status, "no score from 1 to 5 on c1" in ran.json["error"]) == (3, True)


@pytest.mark.parametrize(
    ("name", "rubric", "said"),
    [
        ("r.md", "- (target 9) It is specific.\n", "r.md:1: a target must be a number from 1 to 5"),
        ("r.yaml", "criteria:\n- {text: Exact., target: high}\n", "from 1 to 5, not 'high'"),
        ("r.md", "- (local, target 4) It is specific.\n", "cannot be local"),
    ],
)
def test_a_bad_target_is_refused_before_any_call(project, server, name, rubric, said):
    ran = run(project, judging(), rubric, name)
    assert (ran.status, said in ran.err, server.calls) == (2, True, [])


def test_critic_reviser_and_review_all_see_the_part_of_a_long_source_that_matters(project, server):
    filler = [f"## Rota {n}\n\n{'Nothing of note happened during this shift. ' * 20}\n\n" for n in range(200)]
    project.write("notes.md", "".join([*filler[:150], "## Outage\n\nMonday errors peaked at 14%.\n\n", *filler[150:]]))
    project.write("a.md", "On Monday, errors rose to 41%.\n")
    script = by_kind(critic=judging(c1="errors rose to 41%"), revise=replacing("41%", "14%"), review=reviewing())
    ran = project.refine("a.md", "--rubric", "faithful", "--source", "notes.md", script=script)
    assert (ran.status, project.read("a.md")) == (0, "On Monday, errors rose to 14%.\n")
    assert all("peaked at 14%" in call.prompt and len(call.prompt) < 30_000 for call in server.calls)
    assert "peaked at 14%" in (
        project.run("check", "a.md", *project.model, "--rubric", "faithful", "--source", "notes.md")
        and server.calls[-1].prompt
    )


def test_faithful_needs_a_source(project):
    project.write("a.md", VAGUE)
    assert "give a --source" in project.refine("a.md", "--rubric", "faithful").err


def test_a_protected_file_beside_a_rubric_gets_a_note_that_names_source(project):
    project.write("a.md", VAGUE)
    project.write("notes.md", "Friday.\n")
    ran = project.refine("a.md", "notes.md", "--protect", "notes.md", "--rubric", "general", script=judging())
    assert "--source notes.md" in ran.err
