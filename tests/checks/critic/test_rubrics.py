from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish import BurnishError
from burnish.checks.critic.rubrics import SHIPPED, Criterion, load_rubric

EXPECTED = [Criterion("It is true."), Criterion("It is short and plain.", "suggestion", local=True)]
MARKDOWN = "A note.\n\n- It is true.\n- (local, suggestion) It is short\n  and plain.\n"
YAML = "criteria:\n  - It is true.\n  - text: It is short and plain.\n    Severity: Suggestion\n    local: true\n"
TOML = '[[criteria]]\ntext = "It is true."\n'
TOML += '[[criteria]]\ntext = "It is short and plain."\nseverity = "suggestion"\nlocal = true\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(
            ("r.md", MARKDOWN.replace("- ", bullet))
            for bullet in ("- ", "* ", "1. ", "2) ", "•\t", "- [ ] ", "–\u00a0")
        ),
        (
            "r.md",
            MARKDOWN.upper()
            .replace("IT IS", "It is")
            .replace("TRUE", "true")
            .replace("SHORT\n  AND PLAIN", "short and plain"),
        ),
        ("R.TXT", MARKDOWN.replace("\n", "\r\n").encode("utf-16")),
        ("r.md", MARKDOWN.replace("\n", "\r").encode("utf-8-sig")),
        ("r.YML", YAML),
        ("r.toml", TOML.replace("\n", "\r\n")),
    ],
)
def test_every_way_of_saving_it_gives_the_same_rubric(project, name, content):
    assert load_rubric(project.write(name, content)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("r.md", "", "r.md:1: the rubric has no criteria"),
        ("r.md", "- Fine.\n-\n", "r.md:2: this criterion is empty"),
        ("r.md", "- Fine.\n-Cramped.\n", "r.md:2: put a space"),
        ("r.md", "- Café.\n".encode("cp1252"), "at line 1; save it as UTF-8"),
        ("r.yaml", YAML.replace("Suggestion", "high"), "r.yaml:3: severity must be"),
        ("r.toml", TOML.replace("local", "locl"), "r.toml:3: unknown key 'locl'"),
        ("r.toml", "\n[[criteria]\n", "r.toml:2:"),
    ],
)
def test_a_malformed_rubric_is_refused_with_its_line_before_any_call(project, server, name, content, said):
    project.write(name, content)
    ran = project.refine("--task", "Write.", "--rubric", name)
    assert (ran.status, said in ran.err, server.calls) == (2, True, [])


@pytest.mark.parametrize("name", SHIPPED)
def test_the_shipped_rubrics_load(name):
    assert len(load_rubric(name)) >= (2 if name in ("reasoning", "faithful") else 4)


@given(
    st.sampled_from(["md", "yaml", "toml"]),
    st.lists(st.sampled_from([*f"{YAML}{TOML}{MARKDOWN}".splitlines(True), "<!--", "- 5\n"])),
)
def test_any_file_gives_criteria_or_a_message(project, suffix, lines):
    with suppress(BurnishError):
        assert all(criterion.text for criterion in load_rubric(project.write(f"r.{suffix}", "".join(lines))))
