import random
import shutil

import pytest

from burnish import Report, refine

from support.code import writing
from support.project import ROOT
from support.server import editing, in_turn, tagged


def test_a_score_climbs_to_its_target(project, server):
    project.write("n.cfg", "1\n")
    ran = project.refine("n.cfg", "--maximize", "cat n.cfg", "--target", "3", script=editing(lambda n: int(n) + 1))
    assert (ran.status, ran.json["stop"], project.read("n.cfg")) == (0, "passed", "3\n")
    assert ran.json["scores"] == {"score": {"start": 1, "best": 3, "target": 3, "noise": 0}}
    assert "the target is 3, a gap of 2" in server.calls[0].prompt


def test_with_no_target_it_goes_on_to_a_plateau_and_passes(project):
    project.write("n.cfg", "9\n")
    ran = project.refine("n.cfg", "--minimize", "cat n.cfg", "--rounds", "9", script=in_turn(*map(tagged, "5755")))
    assert (ran.status, ran.json["stop"], ran.json["findings"], project.read("n.cfg")) == (0, "plateau", [], "5\n")


@pytest.mark.parametrize("bad", ["nan", "inf", "1e999", "none", "7 8"])
def test_what_is_no_number_is_never_the_best_and_is_named(project, server, bad):
    project.write("n.cfg", "1\n")
    ran = project.refine("n.cfg", "--maximize", "cat n.cfg", "--target", "5", script=tagged(bad))
    assert (ran.status, project.read("n.cfg"), "no score" in server.calls[1].prompt) == (1, "1\n", True)
    project.write("n.cfg", bad)
    assert "no score" in project.run("check", "n.cfg", "--maximize", "cat n.cfg").out


def test_noise_is_no_gain_and_a_real_gain_shows_through_it():
    def kept(seed, new):
        chance = random.Random(seed)
        return (
            refine(text="10", maximize=lambda n: chance.gauss(int(n), 1), reviser=lambda _: new, rounds=1).text == new
        )

    assert sum(kept(seed, "010") for seed in range(40)) <= 1
    assert all(kept(seed, "20") for seed in range(40))


def test_a_winner_is_measured_again():
    lucky = iter([99])
    assert refine(text="a", maximize=lambda t: next(lucky, 1) if t == "b" else 1, reviser=lambda _: "b").text == "a"


def test_the_hunk_that_lowers_the_score_is_trimmed():
    def total(text):
        return Report(score=sum(map(int, text.split()[::2])))

    result = refine(text="1\n-\n5\n", output="n.cfg", checks=[total], reviser=lambda _: "9\n-\n4\n", rounds=1)
    assert result.text == "9\n-\n5\n"


COMPARISONS = """
from tally import distinct

class Word(str):
    compared, __hash__ = 0, str.__hash__
    def __eq__(self, other):
        Word.compared += 1
        return str(self) == str(other)

distinct([Word(number) for number in range(50)])
print(Word.compared)
"""


def test_the_example_gets_faster_only_while_its_tests_stay_green(project):
    shutil.copytree(ROOT / "examples" / "faster", project.folder, dirs_exist_ok=True)
    assert project.run("check", "tally.py", "--json").json["scores"]["score"] > 0
    project.write("time_it.py", COMPARISONS)  # on a busy machine, the noise of a timing can exceed the gain
    head = project.read("tally.py").partition("    seen")[0]
    for body, changed in (("sorted(set(words))", []), ("list(dict.fromkeys(words))", ["tally.py"])):
        ran = project.run(
            "refine", "tally.py", *writing({"tally.py": f"{head}    return {body}\n"}), "--rounds", "1", "--json"
        )
        assert ran.json["changed"] == changed
