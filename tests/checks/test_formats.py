"""Output of the real tools, kept in samples/, as findings, cases and a word on whether the run ended."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks import formats
from burnish.checks.scores import read_score
from burnish.core.cases import cases_of

SAMPLES = Path(__file__).parent / "samples"
TEXTS = {path.name: path.read_text() for path in sorted(SAMPLES.iterdir())}
FILE = re.compile(
    r"(?:/project/(?:js/|py/)?|\./)?((?:(?:src|tests?)/)?\w+(?:\.test)?\.(?:py|c|rs|m?js|ts|md|go|sh|sql|yml))"
)


def resolve(printed):
    found = FILE.fullmatch(printed)
    return found[1] if found else None


def read(text, status=1):
    return formats.read(formats.Output("tool", text, status, resolve))


MYPY = ["lint_me.py:6 name-defined", "lint_me.py:12 arg-type", "lint_me.py:13 call-arg"]
RUST = ["src/lib.rs:3 E0425", "src/lib.rs:2 E0308"]
ESLINT = ["calc.js:1 no-unused-vars", "calc.js:3 eqeqeq", "calc.js:3 no-undef"]
TSC = ["calc.ts:1 TS2322", "calc.ts:2 TS2322", "calc.ts:3 TS2552"]
MARKDOWN = ["notes.md:1 MD022", "notes.md:2 MD001", "notes.md:2 MD022", "notes.md:4 MD009"]
VALE = ["notes.md:4 House.Plain", "notes.md:4 Vale.Repetition"]


@pytest.mark.parametrize(
    ("sample", "expected", "complete"),
    [
        *((name, MYPY, True) for name in ("mypy.txt", "mypy-columns.txt", "mypy.jsonl")),
        *((name, RUST, False) for name in ("cargo-check.txt", "cargo-check-short.txt", "cargo-check.jsonl")),
        *((name, ESLINT, True) for name in ("eslint.txt", "eslint.json")),
        *((name, TSC, True) for name in ("tsc.txt", "tsc-pretty.txt")),
        *((name, MARKDOWN, True) for name in ("markdownlint.txt", "markdownlint-cli2.txt")),
        *((name, VALE, True) for name in ("vale.txt", "vale-line.txt", "vale.json")),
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


KEYS = "runs results locations physicalLocation region startLine message text filename messages line column Span file"
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["a.py", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
)


@given(mangled() | values.map(json.dumps) | st.text(), st.integers(0, 2))
def test_no_output_crashes_a_parser_or_hides_a_failure(text, status):
    assert not status or any(finding.severity == "blocker" for finding in read(text, status).findings)
    assert isinstance(read_score(text), float | str)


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
