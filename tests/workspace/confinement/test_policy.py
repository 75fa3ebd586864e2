from pathlib import Path

import pytest

from burnish.workspace.confinement import seatbelt
from burnish.workspace.confinement.linux.plan import plan_for
from burnish.workspace.confinement.policy import Confinement, Policy

from support.copies import draft_of


@pytest.mark.parametrize(
    ("line", "name", "keeps_network"),
    [
        ("lychee {files}", "a.md", True),
        ("python grade.py {files}", "a.json", True),
        ("test -s a.md", "a.md", True),
        ("npm run links", "a.md", True),
        ("npm run all", "a.md", False),
        ("pytest --doctest-glob=*.md", "a.md", False),
        ("cd docs && make test", "a.md", False),
        ("python {files}", "draft.txt", False),
        ("true && sh < ./a.txt", "a.txt", False),
        ("lychee {files}", "a.py", False),
        ("lychee {files}", "a.ipynb", False),
        ("lychee {files}", "a.Rmd", False),
        ("lychee {files}", "a.qmd", False),
        ("lychee {files}", "package.json", False),
    ],
)
def test_only_a_command_that_merely_reads_prose_or_data_keeps_its_network(project, line, name, keeps_network):
    project.write("package.json", '{"scripts": {"links": "lychee docs", "all": "jest"}}')
    policy = Confinement(Policy()).policy_for(line, draft_of({name: "Text.\n"}), project.folder)
    assert (policy.network, policy.all_variables, policy.writes) == (keeps_network, keeps_network, "work copy")


def test_the_sandbox_and_code_beside_the_draft_leave_no_exception():
    for confinement in (Confinement(Policy(exposed=())), Confinement(Policy(), beside_code=True)):
        assert not confinement.policy_for("lychee {files}", draft_of({"a.md": "Text.\n"}), Path()).network


def test_a_command_that_is_seen_to_run_tests_loses_the_keys(project, monkeypatch):
    monkeypatch.setenv("DUMMY_TOKEN", "x")
    project.write("a.md", "Text.\n")
    check = 'echo 1..1; if test "$DUMMY_TOKEN"; then echo not ok 1 - a; else echo ok 1 - a; fi'
    assert project.run("refine", "a.md", "--check", check, "--rounds", "0").status == 0


def test_variables_are_withheld_by_their_name_or_their_value():
    secret = dict.fromkeys(
        ["OPENAI_API_KEY", "GH_TOKEN", "PGPASSWORD", "AWS_ACCESS_KEY_ID", "DB_PASS", "npm_token"], "x"
    )
    secret["DATABASE_URL"] = "postgres://ann:dummy@localhost/db"
    plain = dict.fromkeys(["PWD", "PATH", "TOKENIZERS_PARALLELISM", "GIT_CONFIG_KEY_0", "GIT_AUTHOR_NAME"], "x")
    assert Policy().withheld(secret | plain) == sorted(secret)
    assert Policy(variables=frozenset(secret)).withheld(secret | plain) == []
    assert Policy(exposed=(), variables=frozenset(["B"])).withheld({"PATH": "", "A": "", "B": ""}) == ["A"]


def profile_and_paths(**plan):
    _, _, profile, *rest = seatbelt.command_for(plan_for("/") | plan, ["/bin/sh"])
    assert rest.pop() == "/bin/sh"
    written = profile
    for definition in rest:
        name, _, path = definition.removeprefix("-D").partition("=")
        assert path not in written
        profile = profile.replace(f'(subpath (param "{name}"))', path)
    assert profile.count("(") == profile.count(")")
    return profile.splitlines()


def test_the_profile_for_macos_denies_writes_before_it_allows_the_copy():
    rules = profile_and_paths(writable=['/a "b"'], network=False)
    assert rules[:3] == ["(version 1)", "(allow default)", "(deny file-write*)"]
    assert rules[-2:] == ['(allow file-write* /a "b" /dev)', "(deny network*)"]
    assert "(deny network*)" not in profile_and_paths(writable=["/copy"], network=True)


def test_the_profile_for_macos_keeps_an_agent_from_the_project_alone():
    rules = profile_and_paths(writable=["/copy"], spared=["/project"])
    assert rules[2:] == ["(deny file-write* /project)", "(allow file-write* /copy /dev)"]


def test_the_profile_for_macos_narrows_reads():
    *_, denial, allowance = profile_and_paths(writable=["/copy"], readable=["/usr"])
    assert (denial, "/usr /copy /System" in allowance) == ("(deny file-read-data)", True)
