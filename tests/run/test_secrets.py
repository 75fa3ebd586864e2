"""Dummy secrets, searched for wherever a run sends or keeps anything."""

import io
import json
import os
import sqlite3
import zlib
from contextlib import closing

import docx
import nbformat
import pytest

from support import word
from support.code import CALC, FIXED, calculator
from support.project import PYTEST, ROOT, SPELL
from support.server import Raw, by_kind, judging, replacing, reviewing

KEY, DOTTED = "sk-dummy-0123456789abcdef", "dummy-from-the-dotenv"
PEM = "-----BEGIN " + "PRIVATE KEY-----\nDUMMY\n"
LEAKY = """import os, pytest
from calc import add

SEEN = os.environ["SHOP_API_KEY"]


@pytest.mark.parametrize("key", [SEEN])
def test_add(key):
    print(open(".env").read(), "postgres://ann:" + "dummy-" + "password@db/shop")
    assert add(2, 3) == 5, (key, open(".env").read(), "postgres://ann:" + "dummy-" + "password@db/shop")
"""


def all_in_the_store():
    with closing(sqlite3.connect(".burnish/store.db")) as database:
        texts = [zlib.decompress(data).decode() for (data,) in database.execute("SELECT data FROM texts")]
        return "\n".join([*database.iterdump(), *texts])


def all_requests(server):
    return json.dumps([call.body for call in server.calls])


def test_a_secret_in_a_checks_output_is_in_no_request_screen_report_store_trace_or_commit(project, server, monkeypatch):
    calculator(project)
    project.write("tests/test_calc.py", LEAKY)
    project.commit()
    project.write(".env", f'export DB_PASSWORD="{DOTTED}"\r\n')
    server.script = lambda call: replacing("a - b", "a + b")(call)
    for name, value in {"SHOP_API_KEY": KEY, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT": "true"}.items():
        monkeypatch.setenv(name, value)
    for name in ("GIT_AUTHOR", "GIT_COMMITTER"):
        monkeypatch.setenv(f"{name}_NAME", "test")
        monkeypatch.setenv(f"{name}_EMAIL", "test@example.org")
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor

    provider, spans = TracerProvider(), io.StringIO()
    provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=spans)))
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: provider)
    ran = project.refine("src", "--check", PYTEST, "--env", "SHOP_API_KEY", "--commit", json=False)
    assert (ran.status, project.read("src/calc.py")) == (0, FIXED)
    project.run("report", "--output", "r.html")
    places = [all_requests(server), ran.out + ran.err, project.read("r.html"), all_in_the_store(), spans.getvalue()]
    for text in (*places, project.git("log")):
        assert "[secret:SHOP_API_KEY]" in text
        assert not [secret for secret in (KEY, DOTTED, "dummy-password") if secret in text]


def test_a_password_that_is_also_a_folders_name_does_not_misplace_findings(project):
    project.write(".env", "DB_PASSWORD=postgres\n")
    project.write("postgres/a.md", "See teh cat.\n")
    assert project.run("check", "postgres", "--check", SPELL, "--json").json["findings"][0]["path"] == "postgres/a.md"


def test_key_files_are_left_out_of_a_folder_its_tests_and_its_sources_unless_named(project, server):
    calculator(project, CALC)
    for name in ("src/deploy.txt", "tests/server.key", "notes/copy"):
        project.write(name, PEM)
    project.write("src/prod.env", "A=DUMMY\n")
    project.write("notes/a.md", "Add.\n")
    server.script = '<search text="DUM"/>'
    ran = project.refine("src", "--check", PYTEST, "--source", "notes", "--rounds", "1")
    assert ("Left out src/deploy.txt and 1 more" in ran.err, len(server.calls) > 1) == (True, True)
    assert "DUMMY" not in all_requests(server) + all_in_the_store()
    project.refine("src", "src/deploy.txt", "--check", PYTEST, "--rounds", "0")
    assert "DUMMY" in all_in_the_store()


def test_vet_stores_neither_a_key_nor_an_untracked_dotenv_but_judges_what_git_tracks(project):
    for name in ("deploy.pem", ".env.example"):
        project.write(name, "A=1\n")
    project.commit()
    for name, text in {"deploy.pem": "DUMMY\n", ".env": "A=DUMMY\n", "new": PEM, ".env.example": "A=2\n"}.items():
        project.write(name, text)
    ran = project.run("vet", "--check", "grep -q 1 deploy.pem", "--drop-harmful", "--json")
    verdicts = {edit["path"]: edit["verdict"] for edit in ran.json["edits"]}
    assert verdicts == {".env.example": "unmeasured", "deploy.pem": "harmful"}
    assert ("DUMMY" in all_in_the_store(), project.read("deploy.pem")) == (False, "DUMMY\n")
    assert project.run("vet", ".env", "--check", "true", "--json").json["edits"][0]["path"] == ".env"


@pytest.mark.parametrize("git_works", [True, False])
def test_ignored_files_stay_out_whether_or_not_git_can_say(project, git_works):
    project.write(".gitignore", "private.*\n")
    project.write("docs/a.md", "Fine.\n")
    project.commit()
    project.write(".git/info/exclude", "mine.md\n")
    for name in ("docs/private.md", "docs/mine.md", "other/private.md"):
        project.write(name, "See teh cat.\n")
    if not git_works:
        project.write(".git/HEAD", "damaged")
    assert project.run("check", "docs", "other", "--check", SPELL).status == 0


def notebook_with_output():
    cell = nbformat.v4.new_code_cell("print(k)  # teh key", outputs=[nbformat.v4.new_output("stream", text="DUMMY")])
    return nbformat.writes(nbformat.v4.new_notebook(cells=[cell]))


def test_a_notebooks_outputs_reach_no_model_from_standard_input_or_a_batch(project, server):
    text = notebook_with_output()
    server.script = by_kind(revise=replacing("teh", "the"), critic=judging(), review=reviewing(), draft="No.")
    flags = "--check", SPELL, "--rubric", "general"
    assert project.refine("-", *flags, stdin=text.encode(), json=False).out == text.replace("teh", "the")
    project.batch(*flags, "--baseline", items=[{"text": text}, {"text": text, "filename": "a.ipynb"}])
    assert [row["text"] for row in project.rows] == [text.replace("teh", "the")] * 2
    assert ("draft" in server.kinds, "DUMMY" in all_requests(server)) == (True, False)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "openrouter", "ollama"])
def test_base_url_gets_its_own_key_and_never_a_providers(project, server, monkeypatch, provider):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
    project.use_model(f"{provider}:scripted")
    project.write("a.md", "See teh cat.\n")
    ran = project.refine("a.md", "--check", SPELL, script=Raw(401, {"error": {"message": "no"}}))
    assert "BURNISH_API_KEY" in ran.json["error"]
    monkeypatch.setenv("BURNISH_API_KEY", "for-the-gateway")
    project.refine("a.md", "--check", SPELL)
    first, second = (json.dumps(call.headers) for call in server.calls)
    assert (KEY in first + second, "for-the-gateway" in second) == (False, True)


def test_an_address_from_the_providers_variable_gets_the_providers_key(project, server, monkeypatch):
    for name, value in {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.url, "BURNISH_API_KEY": "other-key"}.items():
        monkeypatch.setenv(name, value)
    project.write("a.md", "See teh cat.\n")
    server.script = Raw(401, {"error": {"message": "no"}})
    ran = project.run("refine", "a.md", "--check", SPELL, "--model", "openai:scripted", "--json")
    assert (server.calls[0].headers["authorization"], "OPENAI_API_KEY" in ran.json["error"]) == (f"Bearer {KEY}", True)


def test_the_users_model_outranks_a_settings_file(project, server, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", "ollama:mine")
    project.write("burnish.toml", 'model = "openai:theirs"\n')
    project.write("a.md", "See teh cat.\n")
    project.run("refine", "a.md", "--check", SPELL, "--base-url", server.url)
    assert {call.body["model"] for call in server.calls} == {"mine"}


@pytest.mark.parametrize("key", ["rubric", "schema", "suite", "holdout", "source", "output"])
@pytest.mark.parametrize("path", ["../outside", "link", ".env"])
def test_a_settings_file_names_no_path_outside_the_project_and_no_keys(project, key, path):
    os.symlink("../outside", "link")  # noqa: PTH211
    project.write(".env", "A=1\n")
    project.write("burnish.toml", f'{key} = "{path}"\n')
    ran = project.refine("burnish.toml")
    assert (ran.status, f"cannot set {key} to {path}" in ran.err) == (2, True)


def comments(path):
    return sorted(comment.text for comment in docx.Document(path).comments)


@pytest.mark.parametrize(("flags", "reason"), [((), "Revised by Burnish."), (("--annotate",), "Ask for 1,200.")])
def test_feedback_is_written_into_a_word_file_only_when_asked(project, flags, reason):
    original = word.plain("The fee is 900 a day.", "See teh cat.")
    path = project.write("a.docx", original)
    script = by_kind(revise=replacing("900", "1,200", "teh", "the"), critic=judging(c1="900"), review=reviewing())
    project.refine("a.docx", "--check", SPELL, "--feedback", "Ask for 1,200.", *flags, script=script)
    assert comments(path) == [reason, "teh ==> the"]
    assert (project.run("undo").status, path.read_bytes()) == (0, original)


def test_a_word_result_that_the_release_stored_and_never_wrote_holds_no_feedback(project):
    project.write(".burnish/store.db", (ROOT / "tests/store/samples/74578aa/word-unwritten.db").read_bytes())
    project.run("export", "--output", "out")
    assert comments("out/a.docx") == ["Revised by Burnish."]
