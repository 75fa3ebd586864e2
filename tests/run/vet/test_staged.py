"""A commit is judged as it will be, whatever else the working tree holds."""

import subprocess
import sys

import pytest

import burnish
from burnish import checks


@pytest.fixture
def repository(project):
    """Its check fails if a file that is named in the list is missing, or says "bad"."""
    project.write("burnish.toml", 'check = ["sh t.sh"]\n')
    project.write("t.sh", 'for f in $(cat list); do grep -qv bad $f || { echo "$f:1: bad"; exit 1; }; done\n')
    for name, text in {"list": "a b\n", "a": "good\n", "b": "good\n"}.items():
        project.write(name, text)
    project.commit()
    return project


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("echo bad > a; git add a; echo fine > a", 1),
        ("echo fine > a; git add a; echo bad > a; echo bad > b", 0),
        ("echo a b c > list; git add list; echo good > c", 1),
        ("echo a b c > list; git add list; echo good > c; git add -N c", 1),
        ("echo a b c > list; echo good > c; git add -A; rm b c", 0),
        ("git rm -q --cached b", 1),
    ],
)
def test_only_the_index_counts(repository, steps, status):
    subprocess.run(steps, shell=True, check=True)
    before = repository.git("status", "--short")
    ran = repository.run("vet", "--staged", "--json")
    assert (ran.status, repository.git("status", "--short")) == (status, before)
    assert any("Only what is staged" in note for note in ran.json["notes"])


@pytest.mark.parametrize(("arguments", "is_made"), [([], False), (["b"], True), (["-a"], True)])
def test_it_is_the_default_in_the_pre_commit_hook_for_each_kind_of_commit(repository, arguments, is_made):
    repository.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {sys.executable} -m burnish vet\n").chmod(0o755)
    subprocess.run("echo bad > a; git add a; echo fine | tee a > b", shell=True, check=True)
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-m", "x", *arguments]
    assert (subprocess.run(command, capture_output=True).returncode == 0) == is_made


def test_the_library_takes_it_too_and_a_split_index_works_in_the_checks(repository):
    subprocess.run("git update-index --split-index; echo bad > a; git add a; echo fine > a", shell=True, check=True)
    vetting = burnish.vet(checks=[checks.command("git ls-files && sh t.sh")], staged=True)
    assert [(edit.path, edit.verdict) for edit in vetting.edits] == [("a", "harmful")]


def test_what_git_stores_is_read_through_its_filters(repository):
    repository.git("config", "filter.coded.clean", "base64")
    repository.git("config", "filter.coded.smudge", "base64 -d")
    repository.write(".gitattributes", "*.md filter=coded\na filter=coded\nburnish.toml filter=coded\n")
    repository.write("old.md", "bad\n")
    repository.git("add", "--renormalize", ".")
    repository.commit()
    assert repository.run("check", "old.md", "--check", "! grep -Hn bad old.md", "--since", "HEAD").status == 0
    subprocess.run("echo bad > a; git add a; echo fine > a", shell=True, check=True)
    assert repository.run("vet", "--staged").status == 1
