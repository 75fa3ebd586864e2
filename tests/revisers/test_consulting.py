"""A strong model may read, search, edit elsewhere and leave notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.models.lookups import MOST_TURNS, READING_BUDGET
from burnish.revisers.replies.parts import split_reply

from support.project import PYTEST, SPELL
from support.server import Says, edit, in_turn, replacing, tagged

PADDING = "".join(f"def other_{n}(x):\n    return x + {n}\n\n\n" for n in range(400))
FIX = edit("desk.py", "NUMBER = 0", "NUMBER = 4471")


@pytest.fixture
def desk(project):
    project.write("desk.py", "NUMBER = 0\n")
    project.write("staff.py", f"{PADDING}class Rota:\n    def help(self):\n        return 4471\n")
    project.write("test_desk.py", "import desk\n\n\ndef test_set():\n    assert desk.NUMBER > 0\n")
    project.write("test_rest.py", "def test_rest():\n    assert 'in a test'\n")
    project.write(".gitignore", "local.py\n")
    project.commit()
    return lambda *answers, flags=(): project.refine(
        ".", "--check", PYTEST, "--rounds", "1", *flags, script=in_turn(*answers)
    )


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ('<read path="staff.py" name="Rota.help"/>', "return 4471"),
        ('<read path="./staff.py" lines="1602-1700"/>', "return 4471"),
        ('<search text="return 44"/>', "staff.py:1603:"),
        ('<read path="test_rest.py"/>', "in a test"),
        ('<read path="."/>', "test_rest.py"),
        ('<read path="staff.py" lines="9000-9001"/>', "has no lines"),
        ('<read path="staff.py" name="absent"/>', "does not define"),
        ('<search text="(["/>', "was not found"),
    ],
)
def test_what_is_asked_for_stands_in_the_next_request(desk, server, ask, answer):
    assert desk(ask, FIX).status == 0
    assert answer in server.calls[1].prompt.removeprefix(server.calls[0].prompt)


def test_nothing_private_can_be_read_or_found(project, desk, server, tmp_path):
    for name in (".env", "local.py", "../outside.py", "tests/.hidden.py"):
        project.write(name, "KEY = 'hunter2'\n")
    for link in ("linked.py", "test_linked.txt"):
        (project.folder / link).symlink_to(tmp_path / "outside.py")
    paths = [
        ".env",
        "local.py",
        "../outside.py",
        tmp_path / "outside.py",
        "linked.py",
        "test_linked.txt",
        "tests/.hidden.py",
    ]
    asks = "".join(f'<read path="{path}"/>' for path in paths) + '<search text="hunter"/>'
    assert desk(asks, FIX).status == 0
    assert server.calls[1].prompt.count("cannot be read") == len(paths)
    assert "hunter2" not in server.calls[1].prompt


def test_a_model_that_only_asks_is_stopped(desk, server):
    ran = desk(lambda call: f'<read path="staff.py" lines="{len(server.calls)}-2000"/>')
    assert (ran.status, ran.outcomes) == (1, ["rejected"])
    assert len(server.calls) <= MOST_TURNS + 1
    assert len(server.calls[-1].prompt) < len(server.calls[0].prompt) + READING_BUDGET + 2000


def test_several_replies_may_each_add_an_import(project):
    uses = "".join(f"def has_{n}(name):\n    return os.path.exists(name + '{n}')\n\n\n" for n in range(40))
    project.write("m.py", f"import os\n\nSEP = os.sep\n\n\n{PADDING}{uses}".rstrip() + "\n")
    fix = replacing("os.path.exists(", "Path(", "')", "').exists()")
    check = "ruff check --isolated --no-cache --select PTH,F {files}"
    ran = project.refine(
        "m.py",
        "--check",
        check,
        script=lambda call: fix(call) + edit("m.py", "import os", "import os\nfrom pathlib import Path"),
    )
    assert (ran.status, len(project.server.calls), project.read("m.py").count("import Path")) == (0, 2, 1)


def test_a_false_alarm_is_not_sent_again_and_its_flag_is_given(project, server):
    project.write("a.md", "Ask Josephine Tey.\n\nSee teh cat.\n")
    ran = project.refine(
        "a.md", "--check", SPELL, script=tagged("See the cat.", 2) + '<note passage="1">A name.</note>'
    )
    assert (ran.status, len(server.calls), project.read("a.md")) == (1, 1, "Ask Josephine Tey.\n\nSee the cat.\n")
    assert ran.json["notes"] == ["The reviser says: A name."]
    assert "--ignore Tey" in ran.json["diagnosis"][0]
    assert "A name." in project.run("show").out
    assert "A name." in project.run("report", "--markdown").out
    assert (project.run("resume", "--json").json["notes"], len(server.calls)) == (ran.json["notes"], 1)
    assert project.refine("a.md", "--check", SPELL, "--ignore", "Tey").status == 0


def test_a_stronger_model_is_asked_about_what_a_weaker_one_disputes(project):
    project.write("a.md", "See teh cat.\n")
    script = in_turn("<note>It is fine.</note>", replacing("teh", "the"))
    assert project.refine("a.md", "--check", SPELL, "--model", "openai:stronger", script=script).status == 0


@pytest.mark.parametrize("escaped", [True, False])
def test_tags_in_the_users_text_stay_text(project, escaped):
    project.write("a.md", 'Put <note>teh text</note> or <read path="x"/> there.\n')
    fix = replacing("teh", "the") if escaped else replacing("teh", "the", "&lt;", "<")
    ran = project.refine("a.md", "--check", SPELL, script=fix)
    assert (project.read("a.md"), ran.json["notes"]) == ('Put <note>the text</note> or <read path="x"/> there.\n', [])


def test_sources_are_shown_and_can_be_read_but_not_edited(project, desk, server):
    project.write("docs/phones.md", "The desk's NUMBER is 4471.\n")
    ran = desk(FIX + edit("docs/phones.md", "4471", "1"), flags=["--source", "docs/phones.md"])
    assert (ran.status, project.read("docs/phones.md")) == (0, "The desk's NUMBER is 4471.\n")
    assert "NUMBER is 4471" in server.calls[0].prompt


def test_an_agent_is_told_where_the_sources_are(project, tmp_path):
    project.write("a.md", "See teh cat.\n")
    project.write("notes.txt", "Cats.\n")
    project.run("refine", "a.md", "--check", SPELL, "--source", "notes.txt", "--agent", f"cat > {tmp_path}/brief")
    assert "notes.txt" in (tmp_path / "brief").read_text()


@pytest.mark.parametrize("source", [".env", "local.py", "../outside.py"])
def test_a_settings_file_cannot_name_a_private_source(project, desk, server, source):
    project.write(source, "KEY = 1\n")
    project.write("burnish.toml", f'source = ["{source}"]\n')
    ran = desk(FIX)
    assert (ran.status, server.calls, source in ran.err) == (2, [], True)


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot read"), (b"\0\1", "binary"), (b"caf\xe9", "--encoding")])
def test_a_source_that_cannot_be_read_is_named(project, content, cause):
    if content:
        project.write("notes.txt", content)
    ran = project.refine("--task", "Greet.", "--source", "notes.txt", "--check", "true")
    assert (ran.status, cause in ran.err, "notes.txt" in ran.err) == (2, True, True)


def test_a_first_draft_is_shown_what_will_judge_it(project, server):
    project.write("s.json", '{"required": ["sku_code"]}')
    project.write("rubric.md", "- It is terse.\n")
    project.write("order.txt", "Send one A-17.\n")
    flags = "--schema", "s.json", "--rubric", "rubric.md", "--source", "order.txt"
    project.refine("--task", "Give the order.", *flags, script=Says("", "content_filter"))
    assert all(text in server.calls[0].prompt for text in ("sku_code", "It is terse.", "A-17"))


def test_a_task_that_changes_nothing_names_feedback(project):
    project.write("a.md", "Fine.\n")
    assert "--feedback" in project.refine("a.md", "--check", SPELL, "--task", "Add a title.").err
    assert "--feedback" not in project.run("check", "a.md", "--check", SPELL, "--task", "Add a title.").err


PIECES = [
    '<passage id="1">',
    "</passage>",
    "<note>",
    '<note passage="1">',
    "</note>",
    '<read path="a"/>',
    "<search",
    "\n",
]
PIECES += [
    '<edit path="a">',
    "<find>",
    "</find>",
    "<replace>",
    "</replace>",
    '<create path="b">',
    "text",
    "\ud800",
    '"',
]


@given(st.lists(st.sampled_from(PIECES)), st.lists(st.sampled_from(PIECES), max_size=3))
def test_any_reply_can_be_taken_apart_and_its_notes_can_be_printed(reply, sent):
    parts = split_reply("".join(reply), "".join(sent))
    assert len(parts.rest) <= len("".join(reply))
    assert all(note.text.encode() for note in parts.notes)
