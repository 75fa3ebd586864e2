import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish import refine
from burnish.core.findings.finding import Report
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.scores import Goal, Score
from burnish.core.search.evolve import draw, merits
from burnish.text.draft import Draft, File

from support.hill import HEIGHTS, evolve
from support.project import LINT, ROOT
from support.server import editing, in_turn, tagged


def climb(reviser, **settings):
    return refine(text="0\n", maximize=lambda text: HEIGHTS[int(text)], target=9, reviser=reviser, **settings)


def onward(request):
    return f"{min(int(request.text) + 1, 3)}\n"


def test_it_crosses_a_valley_where_the_default_strategy_stays(project):
    assert all(climb(onward, strategy="evolve", rounds=60, seed=seed).passed for seed in range(10))
    assert climb(onward, rounds=60, patience=60).text == "0\n"


def test_the_seed_alone_decides_the_draws(project):
    def parents(seed):
        seen = []
        climb(lambda request: seen.append(request.text) or onward(request), strategy="evolve", seed=seed)
        return tuple(seen)

    assert parents(1) == parents(1)
    assert len(set(map(parents, range(6)))) > 1


def test_it_ends_at_the_cap_with_the_start_when_nothing_was_better(project):
    result = climb(lambda request: "1\n", strategy="evolve", rounds=9)
    assert (result.stop, result.text) == ("rounds", "0\n")
    assert [each.outcome for each in result.rounds] == ["sideways", *["rejected"] * 8]
    assert result._history.attempts[0].children.total() == 9


def test_a_candidate_whose_checks_stopped_early_is_never_a_parent(project):
    seen = []

    def check(text):
        return Report(["no"], complete=text == "a\n")

    refine(text="a\n", checks=[check], reviser=lambda r: seen.append(r.text) or "b\n", strategy="evolve", rounds=8)
    assert set(seen) == {"a\n"}


def test_a_higher_score_that_breaks_what_passed_is_not_returned(project):
    result = climb(onward, strategy="evolve", rounds=40, checks=[lambda text: text != "3\n"])
    assert (result.text, "3\n" in [m.draft.text("draft.txt") for m in result._history.attempts[0].archive]) == (
        "0\n",
        True,
    )


def test_the_best_is_trimmed_and_a_suppression_never_joins_the_archive(project):
    project.write("a.py", "import os\n\nx = 1\n\ny = 2\n")
    edits = "import os  # noqa\n\nx = 1\n\ny = 2\n", "\nx = 1\n\ny = 3\n"
    project.write("agent.py", f"import os\nopen('a.py', 'w').write({edits!r}['silences' in open(0).read()])\n")
    ran = project.run("refine", "a.py", "--check", LINT, "--agent", "python agent.py", "--strategy", "evolve", "--json")
    assert (ran.outcomes, project.read("a.py")) == (["rejected", "trimmed"], "\nx = 1\n\ny = 2\n")


def test_a_parent_that_is_drawn_again_is_a_new_sample(project, server):
    evolve(project, "--rounds", "5", script=editing(str))
    assert [call.body["temperature"] > 0 for call in server.calls] == [False, *[True] * 4]


def test_a_resumed_run_keeps_its_archive_and_draws_as_it_would_have(project):
    whole = evolve(project, "--rounds", "60").outcomes
    assert evolve(project, "--rounds", "2").status == 1
    assert (project.run("resume", "--rounds", "60", "--json").outcomes, project.read("n.txt")) == (whole, "3\n")


def test_the_example_scores_an_agents_source_in_the_sandbox(project):
    for path in (ROOT / "examples" / "evolve").glob("*.*"):
        project.write(path.name, path.read_text())
    source = project.read("agent.py").rstrip()
    better = source.replace('return ""', 'return words[0] if verb == "first" else ""')
    ran = project.refine(
        "agent.py", "--rounds", "2", script=in_turn(tagged(source.replace("len", "max")), tagged(better))
    )
    assert [(score["start"], score["best"]) for score in ran.json["scores"].values()] == [(2, 4)]


def scored(values, goal):
    return [
        Measurement(Draft({"a": File(str(number))}), {}, scores={"s": Score(goal, (value,))})
        for number, value in enumerate(values)
    ]


def test_parents_are_drawn_in_proportion_to_their_weight():
    members = scored([0.9, 0.5, 0.3], Goal(target=1))
    children = {members[0].draft.digest: 3}
    drawn = Counter(members.index(draw(members, children, seed)) for seed in range(3000))
    weights = [0.982 / 4, 0.5, 0.119]
    assert [drawn[n] / 3000 for n in range(3)] == pytest.approx([w / sum(weights) for w in weights], abs=0.03)


FIGURES = st.floats(-1e12, 1e12)


@given(st.lists(FIGURES, min_size=1, max_size=8), st.booleans(), st.none() | FIGURES)
def test_a_better_score_never_has_less_merit(values, maximize, target):
    members = scored(values, Goal(maximize, target))
    ordered = [merit for _, merit in sorted(zip(values, merits(members), strict=True), key=lambda p: p[0])]
    assert ordered == sorted(ordered, reverse=not maximize)
    assert 0 <= min(ordered) <= max(ordered) <= 1
    assert draw(members, {}, random.Random(0).random()) in members


@pytest.mark.parametrize("flags", [["--seed", "1"], ["--strategy", "evolve", "--seed=-1"]])
def test_a_seed_that_would_do_nothing_is_refused(project, flags):
    ran = project.refine("--task", "Go.", "--check", "true", *flags)
    assert (ran.status, "seed" in ran.err) == (2, True)
