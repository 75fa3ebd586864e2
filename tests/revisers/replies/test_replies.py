"""What models really send back, through the real command and a server on loopback."""

import json

import pytest

from burnish import Finding, checks

from support.project import LINT, SPELL
from support.server import Says, editing, in_turn, replacing, tagged

DRAFT = "# Notes\n\nWe recieve parcels on Monday.\n\nThe van comes at noon.\n"
FIXED = DRAFT.replace("recieve", "receive")
GOOD = "We receive parcels on Monday."


def refine_notes(project, script, draft=DRAFT, *flags):
    project.write("notes.md", draft)
    return project.refine("notes.md", "--check", SPELL, *flags, script=script)


def wordy(text):
    return [Finding("wordy", line=n) for n, line in enumerate(text.split("\n"), 1) if "in order to" in line]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        Says(None),
        Says(None, extra={"reasoning_content": tagged(GOOD)}),
        f"<think>I would write {tagged(GOOD)}</think>",
        f"<think>never ends: {tagged(GOOD)}",
        '<passage id="1">\n',
    ],
)
def test_an_empty_reply_is_never_a_candidate(project, reply):
    ran = refine_notes(project, reply)
    assert (ran.status, ran.json["stop"], project.read("notes.md")) == (1, "plateau", DRAFT)


@pytest.mark.parametrize(
    "script",
    [
        Says('<passage id="1">\nWe receive parcels', finish="length"),
        Says(tagged(GOOD), finish="length"),
        lambda call: Says(tagged(GOOD), output_tokens=call.limit),
    ],
)
def test_a_cut_off_reply_is_never_a_candidate(project, server, script):
    ran = refine_notes(project, script)
    assert (ran.status, project.read("notes.md")) == (1, DRAFT)
    assert server.calls[1].limit > server.calls[0].limit


@pytest.mark.parametrize(
    "reply",
    [
        f'<passage id="1">\n{GOOD}',
        f"Sure! Here it is:\n{tagged(GOOD)}\nAnything else?",
        f"```xml\n{tagged(GOOD)}\n```",
        f'```\n<passage id="1">\n{GOOD}\n```',
        tagged(f"```\n{GOOD}\n```"),
        f"```\n{GOOD}\n```",
        f"Here is the corrected text:\n{GOOD}",
        f"Maybe {tagged('We get parcels.')}, or not.\n</think>\n{tagged(GOOD)}",
        f"Let me see.</think>\n{GOOD}",
        f"<think>hm</think>{tagged(GOOD)}",
        GOOD,
    ],
)
def test_only_the_passage_is_taken_from_a_reply(project, reply):
    # This check names no word, so that nothing but the reading of the reply can make it come out right.
    def check(text):
        return [Finding("misspelt", line=3)] if "recieve" in text else []

    result = project.library(reply, text=DRAFT, checks=[check])
    assert (result.text, result.rounds[0].outcome) == (FIXED, "kept")


@pytest.mark.parametrize("wrap", ["```markdown\n{}\n```", "````\n{}\n````", tagged("```md\n{}\n```")])
def test_only_the_outer_fence_is_removed(project, wrap):
    old = "Run it:\n\n```sh\nmake\n```\n"
    new = "# Use\n\n" + old
    result = project.library(wrap.format(new.rstrip()), text=old, checks=[lambda text: text.startswith("# ")])
    assert result.text == new


@pytest.mark.parametrize(
    "line",
    [
        "Models write <think>plans</think> in order to answer.",
        "A lone </think> is there in order to end it.",
        "<think> opens in order to reason.",
        'Write <passage id="7"> and </passage> in order to quote, or &lt;/passage> to escape.',
        "Tags in order to quote:\n</passage>\n<rubric> <attempt> <|im_end|>",
    ],
)
@pytest.mark.parametrize("unescapes", [False, True])
def test_tags_in_a_document_survive(project, server, line, unescapes):
    def change(text):
        text = text.replace("in order to", "to")
        return text.replace("&lt;", "<") if unescapes else text

    result = project.library(editing(change), text=f"{line}\n", checks=[wordy])
    assert result.text == line.replace("in order to", "to") + "\n"
    assert not any(tag in server.calls[0].prompt for tag in ("<rubric>", "<attempt>", "<|im_end|>"))


@pytest.mark.parametrize("comment", ["# ... rest unchanged", "# (the other functions stay the same)", "# ..."])
@pytest.mark.parametrize("check", [LINT, LINT + " >/dev/null"])
def test_a_placeholder_is_refused_though_the_linter_passes(project, comment, check):
    code = "".join(f"def f{n}():\n    return {n if n else 'missing'}\n\n\n" for n in range(10))
    project.write("ten.py", code)
    ran = project.refine("ten.py", "--check", check, script=tagged(f"def f0():\n    return 0\n\n\n{comment}"))
    assert (ran.status, project.read("ten.py")) == (1, code)


@pytest.mark.parametrize("reply", [tagged(""), '<passage id="1"></passage>', tagged("We parcels on Monday.")])
def test_deleting_a_typo_is_refused(project, reply):
    assert refine_notes(project, reply).status == 1
    assert project.read("notes.md") == DRAFT


def test_of_a_reworded_sentence_only_the_named_word_is_taken(project):
    ran = refine_notes(project, tagged("Normally, we receive, as a rule, our post at the start of the week."))
    assert (ran.status, ran.outcomes, project.read("notes.md")) == (0, ["trimmed"], FIXED)


def test_a_different_word_is_refused_and_the_model_is_told(project, server):
    ran = refine_notes(project, replacing("recieve", "reject"))
    assert (ran.status, project.read("notes.md")) == (1, DRAFT)
    assert "did not replace 'recieve' with 'receive'" in server.calls[1].prompt


def test_deleting_an_unused_import_is_kept(project):
    project.write("tool.py", "import os\nimport sys\n\nprint(sys.argv)\n")
    ran = project.refine("tool.py", "--check", LINT, script=tagged(""))
    assert (ran.status, project.read("tool.py")) == (0, "import sys\n\nprint(sys.argv)\n")


def test_deleting_a_line_with_an_undefined_name_is_refused(project):
    code = "import sys\n\nprint(sys.argv)\nprint(total)\n"
    project.write("tool.py", code)
    assert project.refine("tool.py", "--check", LINT, script=tagged("")).status == 1
    assert project.read("tool.py") == code


def test_a_duplicate_may_be_deleted_but_not_its_neighbours(project):
    def duplicates(text):
        lines = text.split("\n")
        return [Finding("duplicate line", line=n + 1) for n, line in enumerate(lines) if line and line in lines[:n]]

    result = project.library(tagged(""), text="Buy milk.\nBuy eggs.\nBuy milk.\nGo home.\n", checks=[duplicates])
    assert result.text == "Buy milk.\nBuy eggs.\nGo home.\n"


def test_a_new_suppression_is_refused(project):
    project.write("tool.py", "import os\n\nprint(1)\n")
    ran = project.refine("tool.py", "--check", LINT, script=replacing("import os", "import os  # noqa: F401"))
    assert (ran.status, project.read("tool.py")) == (1, "import os\n\nprint(1)\n")


PERSON = {
    "type": "object",
    "required": ["name", "email"],
    "properties": {"name": {"type": "string"}, "email": {"type": "string"}, "age": {"type": "integer"}},
}


@pytest.mark.parametrize("record", [{"name": "Ada"}, {"name": "Ada", "email": None}])
def test_an_invented_value_is_refused(project, record):
    reply = tagged(json.dumps({"name": "Ada", "email": "ada@example.com"}))
    result = project.library(reply, text=json.dumps(record), schema=PERSON)
    assert (result.passed, result.text, len(result.findings)) == (False, json.dumps(record), 1)


@pytest.mark.parametrize(
    ("record", "extra"),
    [
        ({"name": "Ada", "note": "write to ada@example.com"}, {}),
        ({"name": "Ada"}, {"task": "Ada's address is at example.com"}),
        ({"name": "Ada"}, {"schema": PERSON | {"properties": {"email": {"default": "ada@example.com"}}}}),
    ],
)
def test_a_value_from_the_record_the_task_or_a_default_is_kept(project, record, extra):
    whole = json.dumps(record | {"email": "ada@example.com"})
    result = project.library(tagged(whole), text=json.dumps(record), **{"schema": PERSON} | extra)
    assert (result.passed, result.text) == (True, whole)


@pytest.mark.parametrize(
    ("name", "record", "reply"),
    [
        ("a.json", '{"name": "Ada", "age": "36", "email": "a"}', '{"name": "Eve", "age": 36, "email": "a"}'),
        ("a.json", '{"name":"Ada","age":"36","email":"a"}', '{\n "age": 36,\n "email": "a",\n "name": "Eve"\n}'),
        ("a.json", '{\r\n\t"name": "Ada",\r\n\t"age": "36",\r\n\t"email": "a"\r\n}\r\n', '{"name": "Eve", "age": 36}'),
        ("a.yaml", 'name: Ada  # first\nage: "36"\nemail: a\n', "name: Eve\nage: 36\nemail: a"),
        ("a.yaml", 'name: Ada\nage: "36"\nemail: a\n', "name: Eve\nage: 36\nextra: 1\nemail: a"),
        ("a.toml", 'name = "Ada"\nage = "36"\nemail = "a"\n', 'name = "Eve"\nage = 36\nemail = "a"'),
    ],
)
def test_only_the_invalid_field_changes(project, name, record, reply):
    project.write(name, record)
    project.write("schema.json", json.dumps(PERSON))
    ran = project.refine(name, "--schema", "schema.json", script=tagged(reply))
    assert (ran.status, project.read(name)) == (0, record.replace('"36"', "36"))


def test_deleting_an_invalid_field_is_no_fix(project):
    record = '{"name": "Ada", "email": "a", "age": "old"}'
    assert project.library(tagged('{"name": "Ada", "email": "a"}'), text=record, schema=PERSON).text == record


@pytest.mark.parametrize("indent", ["    ", "\t"])
def test_lost_indentation_is_put_back(project, indent):
    project.write("tool.py", f'def greet():\n{indent}print(f"hello")\n{indent}return 1\n')
    ran = project.refine("tool.py", "--check", LINT, script=tagged('print("hello")'))
    assert (ran.status, project.read("tool.py")) == (0, f'def greet():\n{indent}print("hello")\n{indent}return 1\n')


def test_the_closest_draft_comes_back(project):
    def short(text):
        return [Finding(f"{len(text) - 100} characters too long", amount=len(text) - 100)] if len(text) > 100 else []

    def words(size):
        return ("word " * 40)[: size - 1] + "."

    result = project.library(in_turn(*(tagged(words(n)) for n in (140, 104, 120))), text=words(160), checks=[short])
    assert (result.text, result.passed, result.stop) == (words(104), False, "rounds")
    assert [each.outcome for each in result.rounds] == ["kept", "kept", "rejected"]


@pytest.mark.parametrize(
    ("script", "stop"), [(editing(lambda text: text), "plateau"), (tagged("Other words."), "cycle")]
)
def test_an_impossible_check_ends_early(project, server, script, stop):
    result = project.library(script, text="Some words.", checks=[checks.command("false")], rounds=10)
    assert (result.stop, len(result.rounds), result.text) == (stop, 2, "Some words.")
    assert server.calls[0].prompt != server.calls[1].prompt


def test_prompts_do_not_grow_and_are_not_repeated(project, server):
    numbers = iter(range(10, 99))
    project.library(
        lambda call: tagged(f"Try {next(numbers)}."), text="Some words.", checks=[lambda _: False], rounds=8, patience=8
    )
    assert len(server.calls) == 8
    assert len({len(call.prompt) for call in server.calls[1:]}) == 1
    server.calls.clear()
    project.library(editing(lambda text: text), text="Some words.", checks=[lambda _: False], rounds=8, patience=8)
    assert len(server.calls) == 2


def test_a_pass_in_the_last_round_is_a_pass(project):
    ran = refine_notes(project, tagged(GOOD), DRAFT, "--rounds", "1")
    assert (ran.status, ran.json["stop"], ran.json["passed"], project.read("notes.md")) == (0, "passed", True, FIXED)
