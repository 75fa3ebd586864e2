"""A search that the package has never heard of needs only its class and a row among the strategies."""

import pytest

from burnish.core.decision import Decision
from burnish.core.measuring import Question
from burnish.core.search.base import Search
from burnish.core.stopping import Ending
from burnish.strategies import STRATEGIES, Strategy

from support.server import replacing

NO_TEH = "--check", "! grep -Hn teh {files}"


class Walk(Search):
    """Keeps every candidate, helpful or not, and tires after as many rounds as the seed says."""

    takes_seed = True
    takes_fixer = False

    def decide(self, history, limits, revision):
        trial = yield Question(revision.draft)
        return Decision("kept", trial, trial)

    def ending(self, attempt, limits, *, from_task):
        return Ending("plateau", "the walk is over") if len(attempt.rounds) >= limits.seed else None

    def diagnose(self, attempt, ending):
        yield f"It walked {len(attempt.rounds)} rounds."


@pytest.fixture
def walk(project, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "walk", Strategy(search=Walk()))
    project.write("a.md", "It is teh cat.\n")

    def walk(*flags, script=None, json=True):
        script = script or replacing("cat", "big cat")
        return project.refine("a.md", "--strategy", "walk", *NO_TEH, *flags, script=script, json=json)

    return walk


def test_a_new_search_decides_stops_and_diagnoses_in_the_real_loop(walk, project):
    ran = walk("--seed", "2")
    assert project.read("a.md") == "It is teh big big cat.\n"
    assert (ran.outcomes, ran.json["stop"], ran.json["reason"]) == (["kept", "kept"], "plateau", "the walk is over")
    assert "It walked 2 rounds." in ran.json["diagnosis"]


def test_a_pass_and_the_limit_on_rounds_end_any_search(walk):
    assert walk("--seed", "9", "--rounds", "1").json["stop"] == "rounds"
    assert walk("--seed", "1", script=replacing("teh", "the")).json["stop"] == "passed"


def test_a_new_search_is_refused_the_options_that_it_does_not_take(walk):
    assert "walk takes no --fixer" in walk("--fixer", "true", json=False).err
