"""Past a stated limit, a message names it, within a cap on memory and processor time."""

import resource

import pytest

from support.plain import spelling


def confined():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def said(project, *arguments, **options):
    with project.spawn("check", *arguments, preexec_fn=confined, **options) as child:
        out, err = child.communicate()
    assert "Traceback" not in err
    return child.returncode, out + err


def test_a_huge_file_or_an_endless_input(project):
    with project.write("a.md", "").open("r+b") as sparse:
        sparse.truncate(8 << 30)
    with open("/dev/zero", "rb") as endless:  # noqa: PTH123
        for status, message in (
            said(project, "a.md", "--check", "true"),
            said(project, "-", "--check", "true", stdin=endless),
        ):
            assert (status, "limit for one file, 50 MB" in message) == (2, True)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.json", "[" * 100_000), ("a.yaml", "[" * 100_000), ("a.toml", "a=" + "[" * 100_000), ("a.yaml", ALIASES)],
    ids=range(4),
)
def test_deep_nesting(project, name, text):
    project.write(name, text)
    project.write("s.json", "{}")
    for status, message in (said(project, name, "--schema", "s.json"), said(project, "s.json", "--rubric", name)):
        assert (status, "limit" in message) == (2, True), message


def test_too_many_files(project, monkeypatch):
    monkeypatch.setattr("burnish.workspace.files.reading.MOST_FILES", 1)
    for name in "ab":
        project.write(f"src/{name}.md", "")
    assert "the limit is 1" in project.run("check", "src", "--check", "true").err


def test_a_huge_reply(project):
    assert "more than the limit" in project.library("x" * 6_000_000, text="teh", checks=[spelling]).error


def test_running_out_of_memory_ends_in_one_message(project):
    project.write("a.md", "\n" * 50_000_000)
    status, message = said(project, "a.md", "--check", "sh -c 'echo a.md:1: teh; exit 1'")
    assert (status, message.count("\n"), "ran out of memory" in message) == (3, 1, True)
