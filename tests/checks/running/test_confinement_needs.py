"""A suite that needs the network or a key is told so, and is not taken to have failed before."""

import asyncio
import itertools
import json

import pytest

from burnish.checks.running.confinement_needs import flags_needed
from burnish.workspace.confinement.policy import Policy

from support.code import writing
from support.project import PYTEST
from support.server import Raw

GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"
NAMES = [f"KEY_{number}" for number in range(7)]


def asking(server):
    body = json.dumps({"model": "m", "messages": [{"content": ""}]}).encode()
    return f"__import__('urllib.request').request.urlopen({server.url!r}, {body!r})"


def suite(project, first_line):
    project.write("calc.py", GOOD)
    project.write(
        "test_calc.py",
        f"import os, calc, pytest\n\n\ndef test_add():\n    {first_line}\n    assert calc.add(5, 3) == 8\n",
    )
    project.write("burnish.toml", f'check = ["{PYTEST}"]\n')
    project.commit()


@pytest.mark.parametrize("network", [False, True])
@pytest.mark.parametrize("names", [(), ("KEY_6",), ("KEY_0", "KEY_4")])
def test_exactly_the_flags_that_are_needed_are_named(network, names):
    async def passes(policy):
        return (policy.network or not network) and (policy.all_variables or policy.variables.issuperset(names))

    expected = ["--allow network"] * network + [f"--env {name}" for name in names]
    assert asyncio.run(flags_needed(passes, Policy(), NAMES)) == " ".join(expected)


@pytest.mark.parametrize("verdicts", [[False], [True, False], [True, False, False, False]])
def test_a_real_or_flaky_failure_needs_no_flag(verdicts):
    turns = itertools.cycle(verdicts)

    async def passes(policy):
        return next(turns)

    assert asyncio.run(flags_needed(passes, Policy(), NAMES)) == ""


def test_vet_names_the_network_remembers_that_and_then_sees_the_harm(project, server, either_way):
    suite(project, asking(server))
    project.write("calc.py", BAD)
    ran = project.run("vet")
    assert (ran.status, "Give --allow network," in ran.err) == (2, True)
    server.calls.clear()
    assert (project.run("vet").status, server.calls) == (2, [])
    assert project.run("vet", "--allow", "network").status == 1


def test_the_hook_tells_the_user_and_does_not_block(project, server):
    suite(project, asking(server))
    project.write("calc.py", BAD)
    event = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": str(project.folder)})
    ran = project.run("hook", stdin=event.encode())
    assert (ran.status, list(ran.json), "--allow network" in ran.out) == (0, ["systemMessage"], True)


def test_refine_names_the_variable_before_any_call_and_the_sandbox_goes_on(project, server, monkeypatch):
    for name in ("SHOP_API_KEY", "OTHER_TOKEN"):
        monkeypatch.setenv(name, "dummy")
    suite(project, "os.environ['SHOP_API_KEY']")
    ran = project.refine("calc.py")
    assert (ran.status, "Give --env SHOP_API_KEY," in ran.err, server.calls) == (2, True, [])
    assert project.refine("calc.py", "--env", "SHOP_API_KEY").status == 0
    assert project.refine("calc.py", "--sandbox", "--rounds", "0").status == 1


def test_nothing_of_the_diff_runs_with_the_network(project, server):
    """Not its changes outside the judged paths, nor what it left in the work copy."""
    suite(project, "assert False")
    planting = f"open('conftest.py', 'w').write({asking(server)!r})\n"
    project.write("calc.py", planting + GOOD)
    project.write("test_more.py", asking(server))
    project.run("vet", "calc.py")
    assert server.calls == []


def test_an_item_never_runs_with_the_network_and_25_that_fail_alike_stop_the_batch(project, server):
    items = [{"text": f"import os\n\n{asking(server)}  # {number}\n"} for number in range(27)]
    flags = "--check", "python {files}", "--rounds", "0", "--concurrency", "1"
    ran = project.batch(*flags, items=items)
    assert (ran.json["waiting"], "--allow network" in ran.json["reason"], server.calls) == (2, True, [])
    assert project.batch(*flags, "--allow", "network").json["passed"] == 27
    assert project.batch(*flags, "--no-sandbox").json["reused"] == 27


@pytest.mark.parametrize(
    ("first_line", "note"),
    [("pytest.skip('no key')", "skipped some tests"), ("open({outside!r}, 'w')", "was refused something")],
)
def test_a_skip_or_a_refused_write_gets_a_note(project, tmp_path, fallback, first_line, note):
    suite(project, first_line.format(outside=str(tmp_path / "outside")))
    project.write("calc.py", BAD)
    refined = project.run("refine", "calc.py", *writing({"calc.py": GOOD}), "--rounds", "1", "--json")
    for ran in (project.run("vet", "--json"), refined):
        assert [each for each in ran.json["notes"] if note in each and "--env NAME" in each]
    assert not (tmp_path / "outside").exists()


def test_a_service_that_was_down_once_is_asked_again(project, server):
    suite(project, asking(server))
    project.write("calc.py", BAD)
    answering, server.script = server.script, Raw(503, {})
    assert "fails in another way" in project.run("vet").out
    server.script = answering
    assert project.run("vet").status == 2


def test_a_test_that_is_to_be_mended_and_also_needs_a_key_gets_a_note(project, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "dummy")
    suite(project, "os.environ['SHOP_API_KEY']")
    project.write("calc.py", BAD)
    ran = project.run("refine", "calc.py", *writing({"calc.py": GOOD}), "--rounds", "1", "--json")
    assert (ran.status, "--env NAME" in ran.json["notes"][-1]) == (1, True)


def test_a_new_test_that_is_refused_the_network_gets_a_note(project, server):
    suite(project, "pass")
    project.write("test_more.py", f"def test_more():\n    {asking(server)}\n")
    assert "--allow network" in project.run("vet", "--json").json["notes"][-1]


def test_the_hook_tells_the_user_of_skipped_tests_once(project):
    suite(project, "pytest.skip('no key')")
    event = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": str(project.folder)}).encode()
    project.write("calc.py", BAD)
    assert "skipped some tests" in project.run("hook", stdin=event).json["systemMessage"]
    project.write("calc.py", BAD + "\n")
    assert "skipped some tests" not in project.run("hook", stdin=event).json["systemMessage"]
