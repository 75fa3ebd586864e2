"""Probes through the real commands, with a scripted model."""

import json
import subprocess

import burnish
from burnish import checks

from support.code import writing
from support.machines import NO_CONFINEMENT, run_on
from support.offers import ruff
from support.project import PYTEST
from support.server import Raw, by_kind, in_turn, probes, replacing, reviewing

CODE = "def missing(x):\n    return x == None\n\n\ndef present(x):\n    return x != None\n"
RIGHT = replacing("== None", "is None", "!= None", "is not None")
HALF_WRONG = replacing("x == None", "not x", "!= None", "is not None")
WRONG_CODE = CODE.replace("x == None", "not x").replace("!= None", "is not None")
PROBES = probes("import m\nprint(m.missing(0))", "import m\nprint(m.present(0))")
UNASKED = reviewing(cause=lambda old, new: None)
SHOWN = "  input   import m\n          print(m.missing(0))\n  before  False\n  after   True\n"
LINT = ruff("E711")


def model(revise=HALF_WRONG, probe=PROBES, review=UNASKED):
    return by_kind(revise=revise, probe=probe, review=review)


def refine(project, script, *arguments, json=True):
    project.probing = []
    project.write("m.py", CODE)
    return project.refine("m.py", *arguments, script=script, json=json)


def vet(project, script, *arguments, new=WRONG_CODE):
    project.write("m.py", CODE)
    project.write("test_m.py", "import m\ndef test_none(): assert m.missing(None)\n")
    project.commit()
    project.write("m.py", new)
    project.server.script = script
    return project.run("vet", "--check", PYTEST, "--probe", *project.model, *arguments)


def test_a_wrong_lint_fix_is_dropped_shown_to_the_reviser_and_mended(project, server):
    ran = refine(project, model(in_turn(HALF_WRONG, RIGHT)), *LINT, json=False)
    assert (ran.status, "x is None" in project.read("m.py")) == (0, True)
    assert server.kinds == ["revise", "probe", "review", "revise", "probe"]
    assert "print(m.missing(0))\nprinted before the edit:\nFalse" in server.calls[3].prompt
    assert f"Differs at m.py:2 (nothing asked for it; the edit was dropped):\n{SHOWN}" in ran.out
    assert "Of 4 probes, 3 agreed, which proves little; 1 differed." in ran.out
    assert SHOWN in project.run("show").out
    assert "print(m.missing(0))" in project.run("report", "--markdown").out


def test_a_side_effect_of_a_fix_is_put_to_the_reviser_and_then_stands_first(project, server):
    project.write("test_m.py", "import m\ndef test_empty(): assert m.missing('')\n")
    revise = in_turn(replacing("x == None", "not x"), "<note>Zero is missing too.</note>")
    ran = refine(project, model(revise), "--check", PYTEST, json=False)
    assert (ran.status, server.kinds) == (0, ["revise", "probe", "review", "revise"])
    assert ("neighbours" in server.calls[1].prompt, "print(m.missing(0))" in server.calls[3].prompt) == (True, True)
    assert f"\n\nDiffers at m.py:2 (nothing asked for it):\n{SHOWN}Fixed 1" in ran.out
    assert ("Zero is missing too." in ran.out, "1 result changed that nothing asked" in ran.out) == (True, True)


def test_the_model_may_read_before_it_writes_probes(project, server):
    refine(project, model(RIGHT, in_turn('<read path="m.py" name="present"/>', PROBES)), *LINT)
    assert (server.kinds, "<excerpt" in server.calls[-1].prompt) == (["revise", "probe", "probe"], True)


def test_an_agent_is_probed_only_on_request(project, server):
    agent = [*LINT, *writing({"m.py": WRONG_CODE}), "--rounds", "1", "--no-write"]
    assert (refine(project, model(), *agent).status, server.kinds) == (0, [])
    assert (refine(project, model(), *agent, "--probe").status, server.kinds) == (1, ["probe", "review"])
    assert "--probe needs a model" in project.run("refine", "m.py", *agent, "--probe").err


def test_a_reply_with_no_probe_gives_a_note_and_loses_no_work(project):
    ran = refine(project, model(RIGHT, "These look the same."), *LINT)
    assert (ran.status, ran.json["written"]) == (0, True)
    assert ran.json["notes"] == ["Not probed, since the model's reply held no probe: edits to m.py."]


def test_a_cap_that_leaves_no_room_gives_a_note_and_loses_no_work(project, server):
    ran = refine(project, model(RIGHT), *LINT, "--max-total-tokens", "2400")
    assert (ran.status, ran.json["written"], server.kinds) == (0, True, ["revise"])
    assert "Not probed, since the next call could have passed the cap on tokens" in ran.json["notes"][0]


def test_nothing_unreviewed_is_written_when_the_model_fails_and_resume_repeats_no_call(project, server):
    ran = refine(project, model(review=in_turn(Raw(400, {}), UNASKED)), *LINT, "--rounds", "1")
    assert (ran.json["stop"], project.read("m.py")) == ("error", CODE)
    resumed = project.run("resume", "--json").json
    assert server.kinds == ["revise", "probe", "review", "review"]
    assert ([edit["kept"] for edit in resumed["edits"]], resumed["usage"]["calls"]) == ([False, True], 3)


def test_no_flag_gives_a_probe_the_network_a_secret_or_the_users_files(project, server, monkeypatch, tmp_path):
    monkeypatch.setenv("SHOP_TOKEN", "abcdefgh12345678")
    project.write(".env", "DB_PASSWORD=hunter2hunter2\n")
    prying = f"""import m, os, socket
print(m.missing(0), os.getenv("SHOP_TOKEN"), open(".env").read().strip(), "\\x07<b>")
try: open({str(tmp_path / "escaped")!r}, "w")
except OSError: pass
try: socket.create_connection(("127.0.0.1", {server.root.rpartition(":")[2]}))
except OSError: print("no network")"""
    ran = refine(project, model(probe=probes(prying)), *LINT, "--rounds", "1", "--no-sandbox", json=False)
    assert "True None DB_PASSWORD=" in ran.out
    assert ("\\x07<b>\n          no network" in ran.out, (tmp_path / "escaped").exists()) == (True, False)
    project.run("report", "--output", "report.html")
    assert "\\x07&lt;b&gt;" in project.read("report.html")
    assert "hunter2" not in ran.out + project.read("report.html") + "".join(call.prompt for call in server.calls)


def test_where_nothing_can_confine_them_probes_are_off(project, server, landlock):
    project.write("m.py", CODE)
    server.script = model()
    done = run_on(NO_CONFINEMENT, "refine", "m.py", *LINT, *project.model, "--no-sandbox", "--json")
    assert ("only where they can be confined" in json.loads(done.stdout)["notes"][0], server.kinds) == (
        True,
        ["revise"],
    )


def test_vet_shows_the_three_shortest_differences_and_its_report_all(project, server):
    values = "0.0", "0", "range(0)", "''", "False"
    ran = vet(project, model(probe=probes(*(f"import m\nprint(m.missing({value}))" for value in values))))
    assert (ran.status, server.kinds) == (0, ["probe"])
    assert "changes    m.py:2: it changes what 5 probes print\nDiffers at m.py:2:\n" + SHOWN in ran.out
    assert (ran.out.count("Differs"), "range(0)" in ran.out, "And 2 more differences" in ran.out) == (3, False, True)
    project.run("report", "--output", "report.html")
    assert all("range(0)" in text for text in (project.read("report.html"), project.run("report", "--markdown").out))


def test_with_a_task_vet_blocks_drops_the_edit_and_gives_a_test_that_holds_it(project, server):
    ran = vet(project, model(), "--task", "Clear the lint.", "--drop-harmful", "--format", "sarif")
    assert (ran.status, project.read("m.py")) == (1, CODE.replace("!= None", "is not None"))
    assert "f1: Clear the lint." in server.calls[-1].prompt
    assert "print(m.missing(0))" in ran.json["runs"][0]["results"][0]["message"]["text"]
    project.write("test_probes.py", project.run("show", "--probes").out)
    assert subprocess.run(["python", "-m", "unittest", "test_probes"], capture_output=True).returncode == 0
    project.run("undo")
    assert subprocess.run([*PYTEST.split(), "test_probes.py"], capture_output=True).returncode == 1


def test_a_vet_whose_model_fails_is_unverified(project):
    ran = vet(project, lambda call: Raw(400, {}))
    assert (ran.status, ran.out.startswith("Unverified: probing failed")) == (3, True)


def test_vet_from_python_names_what_it_cannot_probe_and_shows_no_key(project, server):
    key = "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7 = 1\n"
    files = {"m.py": CODE, "deploy.pem": key, "main.go": "package main\n\nvar n = 1\n"}
    for name, text in files.items():
        project.write(name, text)
    project.commit()
    for name, text in files.items():
        project.write(name, text.replace("= 1", "= 2").replace("x == None", "not x"))
    server.script = model(probe=in_turn('<search text="MIIE"/>', PROBES))
    vetting = burnish.vet(checks=[checks.command("true")], probe=True, model=project.spec, base_url=server.url)
    assert ([edit.path for edit in vetting.edits if edit.differences], vetting.usage.calls) == (["m.py"], 2)
    assert any(note.startswith("Not probed: the edits to .go") for note in vetting.notes)
    assert not any("deploy.pem" in call.prompt for call in server.calls)
