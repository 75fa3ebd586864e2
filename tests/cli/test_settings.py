import pytest

from support.project import SPELL


@pytest.fixture(autouse=True)
def _draft(project):
    project.write("docs/a.md", "See teh cat.\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("burnish.toml", f'check = "{SPELL}"\ncheck-timeout = 9\nrounds = 2\n'),
        ("burnish.toml", f'\ufeffCheck = ["{SPELL}"]\r\ncheck_timeout = 9.5\r\n'),
        ("burnish.toml", f'[tool.burnish]\ncheck = ["{SPELL}"]\n'.encode("utf-16")),
        ("pyproject.toml", f'[project]\nname = "x"\n[tool.burnish]\ncheck = ["{SPELL}"]\n'),
    ],
)
def test_settings_are_read_and_flags_override_them(project, name, content):
    project.write(name, content)
    assert project.run("check", "docs/a.md").status == 1
    assert project.run("check", "docs/a.md", "--check", "true").status == 0


def test_a_setting_can_be_turned_off(project):
    project.write("burnish.toml", f'check = "{SPELL} || true"\nstrict = true\n')
    assert [project.run("check", "docs/a.md", *flags).status for flags in ([], ["--no-strict"])] == [1, 0]


def test_commands_run_beside_the_file_that_names_them(project, monkeypatch):
    project.write("tools/lint.sh", 'codespell "$@"')
    project.write("burnish.toml", 'check = "sh tools/lint.sh {files}"')
    project.commit()
    monkeypatch.chdir("docs")
    assert "a.md:1: teh ==> the" in project.run("check", "a.md").out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('base-url = "http://127.0.0.1:1"', "cannot set base-url"),
        ('output = "../elsewhere.md"', "outside the project"),
        ('checks = ["true"]', "did you mean check?"),
        ('rounds = "3"', "rounds must be a whole number"),
        ("strict = 1", "true or false"),
        ("check = [1]", "list of strings"),
        ("rounds = 1\ncheck = ", "cannot be read as TOML"),
    ],
)
def test_a_bad_setting_is_named(project, content, cause):
    project.write("burnish.toml", content)
    ran = project.refine("docs/a.md", "--check", SPELL)
    assert (ran.status, "burnish.toml" in ran.err, cause in ran.err) == (2, True, True)


def test_a_broken_pyproject_that_is_not_ours_is_no_obstacle(project):
    project.write("pyproject.toml", "[project")
    assert project.run("check", "docs/a.md", "--check", "true").status == 0


def test_a_batch_takes_its_own_settings_and_refine_passes_over_them(project):
    project.write("burnish.toml", f'check = "{SPELL}"\nfield = "body"\nlimit = 1\n')
    project.batch(items=[{"body": "One."}, {"body": "Two."}])
    assert [row["text"] for row in project.rows] == ["One."]
    assert project.run("check", "docs/a.md").status == 1
