import pytest

from support.code import snapshot, writing
from support.project import SPELL, is_running, wait_until

TEXT = "See teh cat.\r\n\r\nFine.\r\n"


@pytest.fixture(autouse=True)
def _draft(project):
    project.write("a.md", TEXT)


def run(project, agent, *more):
    return project.run("refine", "a.md", "--check", SPELL, "--agent", agent, "--json", *more)


def test_it_reads_the_task_the_gradient_and_what_was_rejected(project, tmp_path):
    run(project, f"cat > {tmp_path}/request; echo 'See ten cat.' > a.md", "--task", "A $(note).")
    request = (tmp_path / "request").read_text()
    assert all(part in request for part in ("A $(note).", "a.md:1: teh ==> the [codespell]", "did not replace 'teh'"))


def test_its_line_ends_litter_and_commits_stay_in_the_copy(project):
    project.commit()
    commit = "git -c user.name=a -c user.email=a@b commit -qam done"
    ran = run(project, f"printf 'See the cat.\\n\\nFine.\\n' > a.md; touch .history; {commit}")
    assert (ran.status, ran.json["dropped"], snapshot(project)) == (
        0,
        [],
        {"a.md": TEXT.replace("teh", "the").encode()},
    )
    assert project.git("log", "--format=%s") == "start\n"


@pytest.mark.parametrize(
    ("agent", "status", "said"),
    [
        ("true", 1, "the agent changed nothing"),
        ("echo 'See the' > a.md; echo no credit >&2; exit 7", 3, "failed with exit status 7: no credit"),
        ("no-such-agent", 3, "no-such-agent"),
        ("rm a.md", 1, "cannot be deleted"),
        ("printf '\\377' > a.md", 1, "no longer text"),
    ],
)
def test_every_ending_is_clear_and_leaves_the_draft(project, agent, status, said):
    ran = run(project, agent)
    assert (ran.status, said in ran.err, project.read("a.md")) == (status, True, TEXT)


def test_one_that_hangs_is_ended_with_its_children(project, tmp_path):
    ran = run(project, f"sleep 600 & echo $! > {tmp_path}/child; wait", "--agent-timeout", "1")
    assert (ran.status, "timed out" in ran.json["error"]) == (3, True)
    wait_until(lambda: not is_running(int((tmp_path / "child").read_text())))


def test_it_can_write_the_first_draft(project):
    ran = project.run(
        "refine", "--task", "Greet.", "--output", "b.md", "--check", SPELL, *writing({"b.md": "Hello.\n"})
    )
    assert (ran.status, project.read("b.md")) == (0, "Hello.\n")
