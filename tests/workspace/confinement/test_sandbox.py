"""`--sandbox`, against a home folder, a key and a server that the tests set up."""

import shutil

import pytest

from burnish.workspace import mirror

from support.code import FIXED, GATES, calculator, writing


def passes(project, check, *flags):
    project.write("a.md", "Fine.\n")
    return project.run("check", "a.md", "--check", check, *flags).status == 0


def test_what_a_check_can_do_outside_it_cannot_do_inside(project, server, tmp_path, monkeypatch, either_way):
    (home := tmp_path / "home").mkdir()
    (home / "secret").write_text("x")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SOME_TOKEN", "x")
    project.write("node_modules/x", "")
    passes(project, "echo x > node_modules/x", "--sandbox")
    assert project.read("node_modules/x") == ""
    port = server.root.rpartition(":")[2]
    for check in (
        f"python -c 'import socket; socket.create_connection((\"127.0.0.1\", {port}))'",
        'test -n "$SOME_TOKEN"',
        "cat ~/secret",
    ):
        assert (check, passes(project, check), passes(project, check, "--sandbox")) == (check, True, False)
    passes(project, f"touch {tmp_path}/escaped ~/escaped", "--sandbox")
    assert not list(tmp_path.rglob("escaped"))
    assert passes(project, "cat ~/secret node_modules/x && touch here", "--sandbox", "--expose", str(home / "secret"))


def test_real_checks_and_git_work_inside(project, either_way):
    calculator(project)
    project.commit()
    ran = project.run("refine", "src", *GATES, "--check", "git log -p", "--sandbox", *writing({"src/calc.py": FIXED}))
    assert (ran.status, project.read("src/calc.py")) == (0, FIXED)


def test_a_link_left_in_the_copy_does_not_lead_a_later_write_out(project, tmp_path, either_way):
    (outside := tmp_path / "outside").mkdir()
    project.write("src/a.py", "a = 1\n")
    project.write("src/test_a.py", "")
    project.run("check", "src", "--sandbox", "--check", f"rm -r src; ln -s {outside} src", "--check", "true")
    assert not list(outside.iterdir())


def test_inside_the_copy_is_at_the_projects_path_with_its_linked_folders(project, mounted):
    project.write("node_modules/x", "mine")
    checks = f'test "$(pwd -P)" = {project.folder} && echo new > node_modules/x', "grep new node_modules/x"
    assert passes(project, checks[0], "--check", checks[1], "--sandbox")
    assert project.read("node_modules/x") == "mine"


def test_of_a_large_home_folder_it_sees_the_tools_and_no_more(project, monkeypatch, mounted):
    monkeypatch.setattr(mirror, "LARGE_FILES", 2)
    monkeypatch.setenv("HOME", str(project.folder))
    monkeypatch.setenv("PATH", f"{project.folder}/.tools/bin", prepend=":")
    project.write(".tools/bin/tool", "#!/bin/sh\n").chmod(0o755)
    for name in (".keys/key", "letters/b.md", ".tools/token"):
        project.write(name, "")
    assert passes(project, "tool && test $(find . -type f | wc -l) = 2", "--sandbox")


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_runs_inside(project, either_way):
    digest = 'java.security.MessageDigest.getInstance("SHA-256");'
    project.write("A.java", f"class A {{ public static void main(String[] a) throws Exception {{ {digest} }} }}")
    assert passes(project, "javac A.java && java A", "--sandbox")
