"""Output of the real tools, kept in samples/, as findings, cases and a word on whether the run ended."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.checks import output as formats
from burnish.checks.output.base import Output, failure
from burnish.checks.output.test_runners import tap
from burnish.checks.scores import read_score
from burnish.core.findings.finding import Unread
from burnish.core.findings.suite_results import cases_of
from burnish.text.draft import File

SAMPLES = Path(__file__).parent / "samples"
TEXTS = {path.name: path.read_text() for path in sorted(SAMPLES.iterdir())}
FILE = re.compile(
    r"(?:/project/(?:js/|py/)?|\./)?((?:(?:src|tests?|go\w*)/)?\w+(?:\.test)?\.(?:py|c|rs|m?js|ts|md|go|sh|sql|yml))"
)


def resolve(printed):
    found = FILE.fullmatch(printed)
    return found[1] if found else None


SOURCES = {
    "a.py": 'import os\n\n\ndef f(x: int) -> str:\n    s = "héllo 日本語 😀"; return x + undefined_name\n',
    "lint.js": 'const s = "😀😀😀😀"; var unused = 1;\nif (s == 2) { debugger; }\n',
    "t.ts": 'const s: string = "😀😀"; const n: number = s;\n',
    "a.sql": "select a,b  FROM t\n",
    "b.sh": "#!/bin/sh\n\techo $1\n",
    "src/a b.md": "😀 teh cat\n",
}


def read(text, status=1, command="tool", files=(), resolve=resolve):
    sources = formats.Sources(lambda path: File(SOURCES.get(path, "")))
    return formats.read(formats.Output(command, text, status, resolve, sources), files)


MYPY = ["lint_me.py:6 name-defined", "lint_me.py:12 arg-type", "lint_me.py:13 call-arg"]
RUST = ["src/lib.rs:3 E0425", "src/lib.rs:2 E0308"]
ESLINT = ["calc.js:1 no-unused-vars", "calc.js:3 eqeqeq", "calc.js:3 no-undef"]
TSC = ["calc.ts:1 TS2322", "calc.ts:2 TS2322", "calc.ts:3 TS2552"]
MARKDOWN = ["notes.md:1 MD022", "notes.md:2 MD001", "notes.md:2 MD022", "notes.md:4 MD009"]
VALE = ["notes.md:4 House.Plain", "notes.md:4 Vale.Repetition"]
SHELL = ["a.sh:2 SC2086", "a.sh:3 SC2164"]
SQL = ["a.sql:1 LT09", "a.sql:1 LT01", "a.sql:1 LT01", "a.sql:1 CP01"]
BIOME = [
    "lint.js:1 lint/correctness/noUnusedVariables",
    "lint.js:2 lint/suspicious/noDoubleEquals",
    "lint.js:2 lint/suspicious/noDebugger",
]
PYLINT = ["a.py:1 C0114", "a.py:4 C0116", "a.py:5 C0321", "a.py:5 E0602", "a.py:5 W0612", "a.py:1 W0611"]
YAML = ["a.yml:2 colons", "a.yml:3 key-duplicates", "a.yml:4 truthy"]


@pytest.mark.parametrize(
    ("sample", "expected", "complete"),
    [
        *((name, MYPY, True) for name in ("mypy.txt", "mypy-columns.txt", "mypy.jsonl")),
        *((name, RUST, False) for name in ("cargo-check.txt", "cargo-check-short.txt", "cargo-check.jsonl")),
        *((name, ESLINT, True) for name in ("eslint.txt", "eslint.json")),
        *((name, TSC, True) for name in ("tsc.txt", "tsc-pretty.txt")),
        *((name, MARKDOWN, True) for name in ("markdownlint.txt", "markdownlint-cli2.txt")),
        *((name, VALE, True) for name in ("vale.txt", "vale-line.txt", "vale.json")),
        *((name, SHELL, True) for name in ("shellcheck.txt", "shellcheck-gcc.txt", "shellcheck.json")),
        *((name, SQL, True) for name in ("sqlfluff.txt", "sqlfluff.json")),
        *((name, BIOME, True) for name in ("biome.txt", "biome-github.txt")),
        *((name, PYLINT, True) for name in ("pylint.txt", "pylint.json", "pylint-2.json")),
        *((name, ["a.py:5 reportUndefinedVariable"], True) for name in ("pyright.txt", "pyright.json")),
        *((name, YAML, True) for name in ("yamllint.txt", "yamllint-parsable.txt", "yamllint-github.txt")),
        ("gcc.txt", ["main.c:5 -Wformat=", "main.c:6 None", "main.c:7 None", "main.c:4 -Wunused-variable"], False),
        ("clang.txt", ["main.c:5 -Wformat", "main.c:6 None", "main.c:7 None"], False),
        ("gcc-link-error.txt", ["None:None None"], False),
        ("go-build.txt", ["calc.go:3 None"] * 2, False),
        ("eslint-syntax.txt", ["broken.js:2 None"], False),
        ("tsc-syntax.txt", ["broken.ts:2 TS1005"], False),
        ("ruff-syntax-error.txt", ["broken.py:1 invalid-syntax"] * 2, False),
    ],
)
def test_linters_and_compilers_are_located(sample, expected, complete):
    report = read(TEXTS[sample])
    assert ([f"{f.path}:{f.line} {f.rule}" for f in report.findings], report.complete) == (expected, complete)


def test_every_form_of_ruff_says_the_same():
    forms = [read(TEXTS[name]) for name in ("ruff-default.txt", "ruff-concise.txt", "ruff.json", "ruff.sarif")]
    places = [[(f.path, f.line, f.column, f.rule) for f in form.findings] for form in forms]
    assert ("lint_me.py", 1, 8, "F401") in places[0]
    assert all(each == places[0] for each in places)


def test_a_message_that_vale_wrapped_is_whole_again():
    assert read(TEXTS["vale.txt"]).findings[0].message == read(TEXTS["vale.json"]).findings[0].message


@pytest.mark.parametrize(
    ("sample", "rule", "flagged"),
    [
        ("tsc-columns.txt", "TS2322", "n: number"),
        *((name, "no-unused-vars", "unused") for name in ("eslint-warning.txt", "eslint-warning.json")),
        ("biome.txt", "lint/correctness/noUnusedVariables", "unused"),
        *((name, "E0602", "undefined_name") for name in ("pylint.txt", "pylint.json")),
        *((name, "reportUndefinedVariable", "undefined_name") for name in ("pyright.txt", "pyright.json")),
        ("In b.sh line 2:\n\techo $1\n             ^-- SC2086 (info): Double quote it.\n", "SC2086", "$1"),
    ],
)
def test_columns_are_turned_into_characters(sample, rule, flagged):
    [finding] = [finding for finding in read(TEXTS.get(sample, sample)).findings if finding.rule == rule]
    assert SOURCES[finding.path].split("\n")[finding.line - 1][finding.column - 1 :].startswith(flagged)


def test_tsc_flags_the_word_at_its_column_and_not_a_type_that_it_quotes():
    assert read(TEXTS["tsc-columns.txt"]).findings[0].quote == "n"


def test_a_fix_that_only_changes_a_words_case_is_its_replacement():
    assert [(f.quote, f.replacements) for f in read(TEXTS["sqlfluff.json"]).findings if f.quote] == [
        ("FROM", ("from",))
    ]


@pytest.mark.parametrize(
    ("sample", "command", "suggested"),
    [
        *((name, "eslint", ["eqeqeq"]) for name in ("eslint-warning.txt", "eslint-warning.json")),
        ("eslint-warning.txt", "eslint --max-warnings 0", []),
        ("eslint-warning.txt", "eslint --max-warnings=1", ["eqeqeq"]),
        *((name, "yamllint", ["truthy"]) for name in ("yamllint.txt", "yamllint-parsable.txt", "yamllint-github.txt")),
        ("yamllint.txt", "yamllint --strict .", []),
        ("biome.txt", "biome lint", ["lint/correctness/noUnusedVariables"]),
        ("biome.txt", "biome lint --error-on-warnings", []),
        ("gcc.txt", "make", ["-Wformat=", "-Wunused-variable"]),
        ("pylint.json", "make", []),
        ("a.sh:1:1: error: Bad. [SC1008]\na.sh:2:6: note: Quote it. [SC2086]\n", "make", []),
        ("a.yml\n  4:4       warning  bad value  (truthy)\n", "make", []),
    ],
)
def test_a_warning_blocks_only_where_the_tool_fails_on_it_alone(sample, command, suggested):
    findings = read(TEXTS.get(sample, sample), command=command).findings
    assert [finding.rule for finding in findings if finding.severity == "suggestion"] == suggested


def sarif(*results, **run):
    place = {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": 1}}
    usual = {"message": {"text": "Bad."}, "level": "error", "locations": [{"physicalLocation": place}]}
    text = json.dumps({"runs": [run | {"results": [usual | result for result in results]}]})
    return read(text, resolve=lambda path: {"a.py": "a.py", "/project/src/a b.md": "src/a b.md"}.get(path)).findings


def test_sarif_leaves_out_what_is_suppressed_or_gone():
    findings = sarif(
        {"ruleId": "rejected", "suppressions": [{"kind": "external", "status": "rejected"}]},
        {"ruleId": "open", "suppressions": [{"kind": "external", "status": "underReview"}]},
        {"ruleId": "accepted", "suppressions": [{"kind": "inSource"}]},
        {"ruleId": "gone", "baselineState": "absent"},
        {"ruleId": "mild", "level": "note"},
    )
    assert [(f.rule, f.severity) for f in findings] == [
        ("rejected", "blocker"),
        ("open", "blocker"),
        ("mild", "suggestion"),
    ]


def test_sarif_is_followed_to_its_rules_messages_bases_and_fixes():
    rule = {"id": "S1", "messageStrings": {"m": {"text": "{{{0}}} is misspelt."}}}
    region = {"startLine": 1, "startColumn": 4, "endColumn": 7}
    fix = {"artifactChanges": [{"replacements": [{"deletedRegion": region, "insertedContent": {"text": "the"}}]}]}
    place = {"artifactLocation": {"uri": "a%20b.md", "uriBaseId": "SRC"}, "region": region}
    [finding] = sarif(
        {
            "ruleIndex": 0,
            "message": {"id": "m", "arguments": ["teh"]},
            "locations": [{"physicalLocation": place}],
            "fixes": [fix],
        },
        tool={"driver": {"rules": [rule]}},
        columnKind="utf16CodeUnits",
        originalUriBaseIds={"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///project/"}},
    )
    assert (finding.rule, finding.message, finding.path) == ("S1", "{teh} is misspelt.", "src/a b.md")
    assert (finding.column, finding.quote, finding.replacements) == (3, "teh", ("the",))


@pytest.mark.parametrize(
    ("command", "text", "advised"),
    [
        ("npx eslint -f checkstyle .", "<checkstyle/>", "`--format json`"),
        ("npm test", "> x@1.0.0 test\n> ava\n\n  ✘ adds\n", "`--tap`"),
        ("./lint", "one\ntwo\nthree\nfour\n", "path:line: message"),
        ("python verify.py", "The total is wrong.\n", None),
        ("npm test", "> x@1.0.0 test\n> node verify.js\n\nThe total is wrong.\n", None),
        ("python verify.py", "Traceback (most recent call last):\n  File\n    assert 0\nAssertionError\n", None),
    ],
)
def test_output_that_cannot_be_read_gets_advice_where_a_format_would_help(command, text, advised):
    report = read(text, command=command)
    assert advised in report.advice if advised else not isinstance(report, Unread)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("EM101 No literal\n --> a.py:4:1\n  |\n4 | raise AssertionError('2 failed')\n  | ^^^\n", "EM101"),
        (
            "EM101 No literal\n --> a.py:4:1\nhelp: Assign\n  - raise AssertionError(a)\n4 + raise AssertionError\n",
            "EM101",
        ),
        ("a.py:4:1: B011 Do not `assert False`, raise `AssertionError()`\n", "B011"),
        ('a.py:4: error: "AssertionError" has no attribute "x"  [attr-defined]\n', "attr-defined"),
        ("a.py:4: AssertionError\n", None),
        ("a.py:4:1: F401 unused\n2 failed\n", None),
    ],
)
def test_a_sign_of_a_failed_test_outranks_lint_unless_it_is_quoted_code(text, rule):
    assert [finding.rule for finding in read(text).findings] == [rule]


PYTEST = {
    "test_calc.py::test_add": 17,
    "test_calc.py::test_div_zero": 21,
    "test_calc.py::test_param[a - b]": 26,
    "test_calc.py::test_param[caf\\xe9]": 26,
    "test_calc.py::TestGroup::test_list": 31,
    "test_calc.py::test_setup_error": 8,
}
UNITTEST = {f"unit_calc.CalcTest.test_{name}": line for name, line in (("div_zero", 15), ("add", 12))}
UNITTEST["unit_calc.CalcTest.test_sub[subtest i=1]"] = 20
NODE = {"adds": 6, "throws": 7, "group / nested deep": 12}
GO = {"example.org/gocalc.TestAdd": 9, "example.org/gocalc.TestGroup/deep": 15}
GO_PASSED = {"example.org/gocalc.TestOK", "example.org/gocalc.TestGroup/fine"}
CARGO_PASSED = {"ok", "ok #2", "bad #2", "panics", "src/lib.rs - add"}
NEXTEST_PASSED = {"ex ok", "ex::more bad", "ex::more ok", "ex::more panics"}
SUBTESTS = {
    f"sub_test.py::{test}[subtest n={n}]": at for test, at in (("test_sub", 6), ("T::test_u", 11)) for n in (2, 3)
}


def calc(group):
    return {f"{group}adds big": 5}, {f"{group}adds small", f"{group}multiplies"}


@pytest.mark.parametrize(
    ("sample", "failed", "passed", "complete"),
    [
        ("pytest-junit.xml", PYTEST, {"test_calc.py::test_ok"}, True),
        ("pytest.txt", PYTEST, 1, True),
        ("pytest-q-short.txt", PYTEST, 1, True),
        ("pytest-collect-error.txt", {"test_collect.py": 1}, 0, False),
        ("pytest-collect-error-junit.xml", {"test_collect.py": 1}, 0, False),
        ("pytest-no-tests.txt", {None: None}, 0, False),
        ("unittest.txt", UNITTEST, 1, True),
        ("unittest-v.txt", UNITTEST, {"unit_calc.CalcTest.test_ok"}, True),
        ("node-test.tap", NODE, {"passes", "group / nested ok"}, True),
        ("node-test-spec.txt", NODE, {"passes", "group / nested ok"}, True),
        ("cargo-test.txt", {"adds": 13}, {"ok"}, False),
        ("cargo-test-targets.txt", {"bad": 10, "deep::aborts": 5}, CARGO_PASSED, True),
        ("nextest.txt", {"ex bad": 7}, {"ex ok"}, True),
        ("nextest-retries.txt", {"ex bad": 10, "ex::more deep::aborts": 5}, NEXTEST_PASSED, True),
        ("pytest-reruns.xml", {"test_calc.py::test_bad": 5}, {"test_calc.py::test_ok"}, True),
        ("pytest-subtests.txt", SUBTESTS, 1, True),
        ("jest.txt", *calc("calc.test.js > calc > "), True),
        ("mocha.txt", *calc("calc > "), True),
        ("vitest-tap.txt", *calc("calc.test.js / calc / "), True),
        ("vitest.txt", {"calc.test.js > calc > adds big": 5}, 2, True),
        ("go-test.txt", GO, 0, True),
        ("go-test-v.txt", GO, GO_PASSED, True),
        ("go-test.jsonl", GO, GO_PASSED, True),
        ("go-panic.txt", {"example.org/gocalc.TestAdd": 8}, {"example.org/gocalc.TestOK"}, False),
    ],
)
def test_runners_name_what_failed_and_what_passed(sample, failed, passed, complete):
    report = read(TEXTS[sample])
    cases = cases_of(report)
    assert {f.rule: f.line for f in report.findings if f.severity == "blocker"} == failed
    assert (cases.passed or cases.unnamed, report.complete) == (passed, complete)


def test_pytests_summary_names_the_subtests_of_its_report():
    report = read(TEXTS["pytest-subtests.txt"], files=[TEXTS["pytest-subtests.xml"]])
    assert ({f.rule: f.line for f in report.findings}, report.cases) == (SUBTESTS, ["sub_test.py::T::test_fine"])


SEVERAL_FILES = {
    "jest-files.txt": False,
    "jest-verbose.txt": True,
    "jest.json": True,
    "vitest-files.txt": False,
    "vitest-1.txt": False,
    "vitest-verbose.txt": True,
    "vitest-nested.tap": True,
    "mocha-files.txt": False,  # a test prints a line that looks like a pass
    "mocha-8-dot.txt": False,
}


@pytest.mark.parametrize(("sample", "named"), SEVERAL_FILES.items())
def test_groups_twins_skips_and_broken_hooks_are_told_apart(sample, named):
    report = read(TEXTS[sample])
    cases = cases_of(report)
    assert (len(cases.passed), cases.unnamed, report.complete) == (7 * named, 7 * (not named), False)
    assert sorted(f.line for f in report.findings if f.path == "test/calc.test.js") == [6, 9]
    assert any("stored" in name for name in cases.failed)


@given(st.sampled_from([*SEVERAL_FILES, "jest.txt", "mocha.txt", "vitest-tap.txt", "nextest.txt"]), st.randoms())
def test_names_do_not_depend_on_timings(sample, random):
    timing = r"(?<=time=)[\d.]+|(?<=\()\d+(?= ?ms\)$)|\d+(?=ms$)|\d(?=\.\d+s\])"
    text = TEXTS[sample].replace("ends in 20ms", "ends").replace("waits (5 ms)", "waits")
    retimed = re.sub(timing, lambda _: str(random.randrange(999)), text, flags=re.M)
    assert cases_of(read(retimed)) == cases_of(read(text))


def test_two_runs_behind_a_workspace_runners_prefixes_are_both_read():
    lines = [f"packages/{name} test: {line}" for line in TEXTS["mocha.txt"].split("\n") for name in "ab"]
    report = read("\n".join(["packages/a test$ mocha", "packages/b test$ mocha", *lines]))
    assert ([f.rule for f in report.findings], len(report.cases)) == (["calc > adds big", "calc > adds big #2"], 4)


def test_lint_behind_a_workspace_runners_prefix_is_located():
    text = "web lint$ tsc\nweb lint: t.ts(1,7): error TS2322: Wrong.\nSummary: 1 fails, 0 passes\n"
    assert [finding.rule for finding in read(text).findings] == ["TS2322"]


def test_a_failure_in_a_json_report_is_explained_by_what_was_printed():
    report = read(TEXTS["vitest-files.txt"], files=[TEXTS["jest.json"]])
    [failed] = [finding for finding in report.findings if finding.rule.endswith("adds big")]
    assert "+ Received" in failed.hint


def test_a_failing_test_blocks_even_where_its_status_was_lost_in_a_pipe():
    assert {finding.severity for finding in read(TEXTS["pytest.txt"], 0).findings} == {"blocker"}


@pytest.mark.parametrize("text", ["1..3\nok 1\nok 2\n", "TAP version 14\nok 1\n", "1..1\nok 1\nBail out! no disk\n"])
def test_tap_that_stops_short_is_incomplete(text):
    assert not read(text, 0).complete


def test_junit_expands_no_entities():
    bomb = '<!DOCTYPE a [<!ENTITY x "boom">]>\n<testsuite><testcase name="&x;"/></testsuite>'
    assert read(bomb).cases is None


@st.composite
def mangled(draw):
    """Real output, cut up and spliced with other tools' and with noise."""
    noise = st.text(max_size=10) | st.sampled_from(["9" * 5000, "\n", "null", "[", "-1", ":0", " " * 3000, "\0"])
    text = draw(st.sampled_from(list(TEXTS.values())))
    for _ in range(draw(st.integers(0, 5))):
        at, gap = draw(st.integers(0, len(text))), draw(st.integers(0, 60))
        text = text[:at] + draw(noise | st.sampled_from(list(TEXTS.values()))) + text[at + gap :]
    return text


@st.composite
def retyped(draw):
    """A real JSON report, with some of its values replaced by others of any type."""
    document = json.loads(
        draw(st.sampled_from([text for name, text in TEXTS.items() if name.endswith((".json", ".sarif"))]))
    )
    for _ in range(draw(st.integers(1, 4))):
        holder, key, value = None, None, document
        while isinstance(value, list | dict) and value and (holder is None or draw(st.integers(0, 5))):
            holder, key = value, draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
            value = holder[key]
        holder[key] = draw(values)
    return json.dumps(document)


KEYS = "runs results locations physicalLocation region startLine message text filename messages line column Span file"
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["a.py", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
)


@given(mangled() | retyped() | values.map(json.dumps) | st.text(), st.integers(0, 2))
def test_no_output_crashes_a_parser_or_hides_a_failure(text, status):
    assert not status or any(finding.severity == "blocker" for finding in read(text, status).findings)
    assert isinstance(read_score(text), float | str)


@pytest.mark.parametrize("sample", TEXTS)
@settings(max_examples=15)
@given(st.randoms(use_true_random=False))
def test_a_sample_with_lines_lost_or_moved_is_still_a_failure(sample, random):
    lines = TEXTS[sample].split("\n")
    for _ in range(random.randint(1, 6)):
        lines[random.randrange(len(lines))] = random.choice(["", *lines])
    assert any(finding.severity == "blocker" for finding in read("\n".join(lines)).findings)


@pytest.mark.parametrize(
    "piece", ["[{", '{"a":', " ", "\n", "a.py:1", "_ ", "<testsuite>\n", "ok\n ", "▶ a\n", "(", "1 a, ", "--- FAIL: "]
)
def test_a_flood_of_one_piece_is_read_to_the_end(piece):
    assert read("1..1\nℹ tests 1\n" + piece * 30_000).findings
    assert read(piece * 30_000).findings


@pytest.mark.parametrize(
    ("output", "score"),
    [
        ("a 1\n2.5\n\n", 2.5),
        ("p95: 12ms", 12),
        ("-1e-3", -0.001),
        ("1,234 file2.txt", 1234),
        ("3 of 4", None),
        ("", None),
    ],
)
def test_a_score_is_the_one_number_on_the_last_line(output, score):
    assert read_score(output) == score if score else "no score" in read_score(output)


@pytest.mark.parametrize(
    ("detail", "values"),
    [
        ('- Expected  - 1\n+ Received  + 1\n\n-   "cost": 5,\n+   "cost": 7,', '- "cost": 5,\n+ "cost": 7,'),
        ("Expected: 5\nReceived: 9", ""),
        ("E   At index 0 diff: 7 != 5\nE    +  where 7 = f()", "At index 0 diff: 7 != 5"),
    ],
)
def test_a_failure_keeps_the_values_that_its_headline_lacks(detail, values):
    assert failure("t", "[1, ...] got Received: 9", detail, Output("test", "", 1, lambda path: None)).values == values


def test_tapes_failure_says_what_it_got():
    text = (
        "TAP version 13\nnot ok 1 a\n  ---\n    expected: |-\n      [ 5 ]\n    actual: |-\n      [ 7 ]\n  ...\n1..1\n"
    )
    assert (
        tap.parse(Output("tape", text, 1, lambda path: None)).findings[0].message == "a: expected: [ 5 ], actual: [ 7 ]"
    )
