"""The server as a child process, driven by the SDK's own client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from support.code import CALC, FIXED, GATES, TESTS, calculator, snapshot
from support.project import LINT
from support.server import by_kind, probes, replacing, reviewing


def session(project, *calls, flags=("--no-probe",)):
    arguments = ["-m", "burnish", "mcp", *GATES, *project.model, *flags]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=project.folder, env=dict(os.environ))

    async def talk():
        async with Client(server) as client:
            return [(await client.list_tools()).tools] + [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


def test_an_agent_asks_submits_and_refines(project, server):
    calculator(project, "import os\n" + CALC)
    server.script = replacing("import os", "")
    edits = [{"path": "src/calc.py", "find": old, "text": new} for old, new in (("a - b", "a + b"), ("* 2", "* 3"))]
    _, *results = session(project, ("gradient", {}), ("submit", {"edits": edits}), ("refine", {"paths": ["src"]}))
    gradient, submitted, refined = (result.structured_content for result in results)
    assert [finding["rule"] for finding in gradient["findings"]] == ["tests/test_calc.py::test_add", "F401"]
    assert (submitted["rounds"][0]["outcome"], "+    return a + b" in submitted["diff"]) == ("trimmed", True)
    assert "test_double" in submitted["rejected"][0]
    assert (refined["passed"], project.read("src/calc.py")) == (True, FIXED)


def test_a_client_supplies_no_command_and_stays_in_the_root(project, tmp_path):
    calculator(project)
    (project.folder / ".out").symlink_to(tmp_path)  # hidden, or pytest would follow it back into the project
    before = snapshot(project)
    tools, *refused, test_edit, _ = session(
        project,
        *(
            ("submit", {"edits": [{"path": path, "text": "x"}]})
            for path in ("../x.py", f"{tmp_path}/x.py", ".out/x.py")
        ),
        ("gradient", {"paths": [".."]}),
        ("refine", {"paths": ["tests/test_calc.py"]}),
        ("submit", {"edits": [{"path": "tests/test_calc.py", "text": TESTS.replace("5", "-1")}]}),
        ("gradient", {"check": f"touch {tmp_path}/x.py"}),
    )
    assert {name for tool in tools for name in tool.input_schema["properties"]} == {"paths", "edits", "task", "base"}
    assert all(result.is_error for result in refused)
    assert "protected" in test_edit.structured_content["rejected"][0]
    assert (snapshot(project), (tmp_path / "x.py").exists()) == (before, False)


def test_a_long_call_sends_progress_and_a_large_result_is_kept_small(project):
    project.write("a.py", "".join(f"import module_{'x' * 200}_{number}\n" for number in range(500)))
    arguments = ["-m", "burnish", "mcp", "--check", f"sleep 2.5; {LINT}"]
    server = StdioServerParameters(command=sys.executable, args=arguments, cwd=project.folder, env=dict(os.environ))
    heard = []

    async def hear(progress, total, message):
        heard.append(message)

    async def talk():
        async with Client(server) as client:
            return await client.call_tool("gradient", {}, progress_callback=hear)

    result = asyncio.run(talk())
    assert any(message.startswith("Checking with") for message in heard)
    assert len(result.content[0].text) < 20_000
    assert len(result.structured_content["findings"]) + result.structured_content["more_findings"] == 500


def test_where_the_checks_pass_submit_takes_what_is_harmless_and_vet_judges_it(project):
    calculator(project, FIXED)
    project.commit()
    feature = {"path": "src/more.py", "text": "def half(a):\n    return a / 2\n"}
    harm = {"path": "src/calc.py", "find": "* 2", "text": "* 3"}
    _, *results = session(
        project,
        ("submit", {"edits": [harm]}),
        ("submit", {"edits": [feature, harm]}),
        ("vet", {}),
        ("vet", {"base": "nowhere"}),
    )
    refused, submitted, vetted = (result.structured_content for result in results[:3])
    assert (refused["written"], "test_double" in refused["rejected"][0]) == (False, True)
    assert (submitted["passed"], project.read("src/more.py")) == (True, feature["text"])
    assert ("test_double" in submitted["rejected"][0], project.read("src/calc.py")) == (True, FIXED)
    assert [(edit["path"], edit["verdict"]) for edit in vetted["edits"]] == [("src/more.py", "unmeasured")]
    assert results[3].is_error


def test_a_server_with_probes_holds_a_client_to_its_task(project, server):
    calculator(project, FIXED)
    project.commit()
    project.write("src/calc.py", FIXED.replace("a * 2", "abs(a) * 2"))
    programs = probes("import calc\nprint(calc.half(5))", "import calc\nprint(calc.double(-1))")
    server.script = by_kind(probe=programs, review=reviewing(cause=lambda old, new: None))
    edits = [{"path": "src/calc.py", "find": "a / 2", "text": "a // 2"}]
    calls = ("vet", {}), ("vet", {"task": "Tidy."}), ("submit", {"edits": edits, "task": "Tidy."})
    _, *results = session(project, *calls, flags=["--probe"])
    [shown], [blocked], [dropped] = (result.structured_content["edits"] for result in results)
    assert [edit["verdict"] for edit in (shown, blocked, dropped)] == ["changes", "harmful", "harmful"]
    assert (dropped["differences"][0]["after"], "//" in project.read("src/calc.py")) == ("2", False)
