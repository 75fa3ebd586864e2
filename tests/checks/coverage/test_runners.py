"""Coverage from the real jest, vitest and go, and from the reports that other commands write."""

import json
import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.coverage import formats

from support.measuring import failed, measure, never_ran
from support.project import ROOT

MODULES = ROOT / ".node" / "node_modules"
CALC = """function add(a, b) {
  if (a > 3) {
    return 0;
  }
  return a + b;
}
"""
JS_TESTS = 'it("adds", () => { expect(add(1, 2)).toBe(3); });\n'
TRACED = ["src/[id]/calc.js", "src/unused.js"]
JEST = {
    TRACED[0]: CALC + "exports.add = add;\n",
    TRACED[1]: "exports.x = 1;\n",
    "src/other.js": "exports.x = 1;\n",
    "a.test.js": f'const {{ add }} = require("./src/[id]/calc.js");\n{JS_TESTS}',
    "package.json": json.dumps({"scripts": {"test": "jest"}}),
}
VITEST = {
    TRACED[0]: f"export {CALC}",
    TRACED[1]: "export const x = 1;\n",
    "a.test.js": f'import {{ add }} from "./src/[id]/calc.js";\n{JS_TESTS}',
    "package.json": '{"type": "module"}',
}


@pytest.fixture
def js(project, monkeypatch):
    if not (MODULES / "@vitest" / "coverage-v8").exists():
        pytest.skip("needs the runners that tests/programs.sh installs")
    monkeypatch.setenv("PATH", f"{MODULES / '.bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    return project


@pytest.fixture
def with_provider(js):
    (js.folder / "node_modules" / "@vitest").mkdir(parents=True)
    (js.folder / "node_modules" / "@vitest" / "coverage-v8").symlink_to(MODULES / "@vitest" / "coverage-v8")
    return js


def assert_traced(report):
    assert [never_ran(report, path) for path in TRACED] == [[3], [1]]
    assert (report.coverage.remedy, report.coverage.is_the_checks_own) == ("", False)
    assert "a.test.js > adds" in report.seconds


def test_jest_gives_coverage_and_its_idle_floor_is_not_tripped(js):
    settings = "module.exports = { coverageThreshold: { global: { lines: 100 } } };\n"
    report = measure(js, "npm test", JEST | {"jest.config.js": settings}, TRACED)
    assert_traced(report)
    assert report.findings == []


def test_jests_own_coverage_is_read_and_its_floor_holds(js):
    settings = "module.exports = { collectCoverage: true, coverageThreshold: { global: { lines: 100 } } };\n"
    report = measure(js, "jest", JEST | {"jest.config.js": settings}, TRACED)
    assert (never_ran(report, TRACED[0]), report.coverage.is_the_checks_own) == ([3], True)
    assert "threshold" in report.findings[0].message
    assert TRACED[1] not in report.coverage.files


def test_a_test_that_jests_counters_break_is_run_again_without(js):
    tests = JEST["a.test.js"] + 'it("is sent", () => { expect(eval(`(${add})`)(1, 2)).toBe(3); });\n'
    assert measure(js, "jest", JEST | {"a.test.js": tests}, TRACED).findings == []


@pytest.mark.parametrize("floor", ["lines: 100, autoUpdate: true", '"src/**": { lines: 100 }'])
def test_vitest_gives_coverage_and_its_idle_floor_is_not_tripped(with_provider, floor):
    settings = f"export default {{ test: {{ coverage: {{ thresholds: {{ {floor} }} }} }} }};\n"
    report = measure(with_provider, "vitest run --globals", VITEST | {"vitest.config.js": settings}, TRACED)
    assert_traced(report)
    assert report.findings == []


def test_vitest_gives_coverage_beside_a_failing_test(with_provider):
    tests = VITEST["a.test.js"] + 'it("fails", () => { expect(1).toBe(2); });\n'
    report = measure(with_provider, "vitest run --globals", VITEST | {"a.test.js": tests}, TRACED)
    assert_traced(report)
    assert failed(report) == ["a.test.js > fails"]


def test_vitests_own_coverage_is_read(with_provider):
    report = measure(with_provider, "vitest run --globals --coverage --coverage.reporter=text", VITEST, TRACED)
    assert (never_ran(report, TRACED[0]), report.coverage.is_the_checks_own) == ([3], True)


def test_vitest_without_a_provider_says_what_to_install(js):
    report = measure(js, "vitest run --globals", VITEST, TRACED)
    assert (report.findings, "@vitest/coverage-v8" in report.coverage.remedy) == ([], True)


GO = {
    "calc/calc.go": "package calc\n\nfunc Add(a, b int) int {\n\tif a > 3 {\n\t\treturn 0\n\t}\n\treturn a + b\n}\n",
    "unused/unused.go": "package unused\n\nfunc One() int { return 1 }\n",
    "app/app_test.go": 'package app\nimport ("testing"; "example.org/ex/calc")\n'
    "func TestAdd(t *testing.T) { calc.Add(1, 2) }\n",
    "broken/broken_test.go": "package broken\nvar x = absent\n",
    "go.mod": "module example.org/ex\n",
}


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_go_gives_coverage_across_packages_and_goes_on_past_one_that_does_not_build(project):
    report = measure(project, "go test ./...", GO, ["calc/calc.go", "unused/unused.go"], timeout=300)
    assert (never_ran(report, "calc/calc.go"), never_ran(report, "unused/unused.go")) == ([5], [3])
    assert (report.cases, list(report.seconds)) == (["example.org/ex/app.TestAdd"],) * 2
    assert (report.complete, report.gaps, failed(report)) == (False, ("example.org/ex/broken",), [*report.gaps])


@pytest.mark.parametrize(
    "line",
    [
        "coverage run check.py && coverage lcov -q -o coverage/lcov.info",
        "coverage run --source=src check.py && coverage xml -q -o out/named.xml",
    ],
)
def test_a_report_that_the_command_writes_is_read(project, line):
    files = {"src/calc.py": "def f():\n    return 1\n", "check.py": "import src.calc\n"}
    report = measure(project, f"unset PYTHONPATH; {line}", files, ["src/calc.py"])
    assert (never_ran(report, "src/calc.py"), report.coverage.is_the_checks_own) == ([2], True)


def test_a_report_that_was_there_before_does_not_count(project):
    files = {"a.c": "int x;\n", "lcov.info": "SF:a.c\nDA:1,1\nend_of_record\n"}
    coverage = measure(
        project, "cat lcov.info >&2; printf 'TAP version 13\\n1..1\\nok 1 x\\n'", files, ["a.c"]
    ).coverage
    assert (coverage.files, "LCOV" in coverage.remedy) == ({}, True)


def lcov(hits):
    return "".join(f"SF:a\nDA:{line},{count},sum\nend_of_record\nSF:b\nDA:1,1\nend_of_record\n" for line, count in hits)


def cobertura(hits):
    group = '<class filename="a"><lines><line number="{}" hits="{}"/></lines></class>'
    return f"<?xml version='1.0'?><coverage>{''.join(group.format(*each) for each in hits)}</coverage>"


def istanbul(hits):
    places = {at: {"start": {"line": line}, "end": {"line": line}} for at, (line, _) in enumerate(dict(hits).items())}
    counts = {at: sum(count for other, count in hits if other == line) for at, line in enumerate(dict(hits))}
    return json.dumps({"a": {"statementMap": places, "s": counts}})


def profile(hits):
    return "mode: count\n" + "".join(f"a:{line}.1,{line}.9 1 {count}\n" for line, count in hits)


@pytest.mark.parametrize("write", [lcov, cobertura, istanbul, profile])
@given(hits=st.lists(st.tuples(st.integers(1, 5), st.integers(0, 100)), min_size=1), cut=st.integers(0, 400))
def test_a_line_ran_if_any_entry_says_so_and_a_report_may_be_cut_anywhere(write, hits, cut):
    def read(text):
        return formats.read(text, {"a": "a"}.get, lambda name: "")

    expected = {line: any(count for other, count in hits if other == line) for line, _ in hits}
    assert {each.line: each.ran for each in read(write(hits))["a"]} == expected
    assert read(write(hits)[:cut]).keys() <= {"a"}
