import pytest

from support.project import SPELL
from support.server import replacing

FIX = replacing("teh", "the")
MANY = "".join(f"See teh cat {n}.\n\n" for n in range(40))


def test_check_estimates_a_round_without_a_call(project, server):
    project.write("a.md", MANY)
    guess = project.run("check", "a.md", "--check", SPELL, *project.model, "--price", "2,10", "--json").json["estimate"]
    assert not server.calls
    usage = project.refine("a.md", "--check", SPELL, "--price", "2,10", script=FIX).json["usage"]
    assert (guess["calls"], guess["cost"]) == (usage["calls"], pytest.approx(usage["cost"], rel=0.7))
