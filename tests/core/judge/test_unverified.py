"""Where the checks could not have seen harm, each cause is named."""

import pytest

from burnish.core.findings.finding import Report, Suite
from burnish.core.judge.unverified import blind_spots

from support.executing import executing
from support.suite import Check, FakeSuite, code, command, has, lacks, linter, runner

FAILING = runner({"test_a": has(), "test_b": has("never")})


def causes(*checks, old=None, new=None, with_steps=()):
    suite = FakeSuite(*checks)
    return list(blind_spots(suite.start(old or code("a bad")), suite.start(new or code("b bad")), with_steps))


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (runner({"t": has()}, loads=has("never")), "finds no test"),
        (runner({"t": has("never"), "u": has()}, stops_early=True), "passes no test"),
        (runner({"t": has(), "u": has("never")}, stops_early=True), "stops early"),
        (Check("slow", lambda run: Report(complete=False)), "--check-timeout"),
        (command(has("never")), "names no test or place"),
        (Check("tests", lambda run: Suite(skips=True)), "skipped every test"),
    ],
)
def test_a_check_that_sees_nothing_on_either_side_is_a_cause(check, cause):
    [found] = causes(check)
    assert cause in found


@pytest.mark.parametrize(
    "check",
    [
        FAILING,
        linter(),
        command(has("return a")),
        runner({"t": has()}, loads=lacks("return a")),
        Check("tests", lambda run: Suite()),
        Check("script", lambda run: Report()),
    ],
)
def test_named_old_failures_and_a_check_that_works_on_one_side_are_none(check):
    assert causes(check) == []


def test_old_lint_may_keep_the_later_steps_of_a_command_from_running():
    assert "later steps may never run" in causes(linter(), with_steps=["lint"])[0]
    assert causes(FAILING, with_steps=["tests"]) == []


@pytest.mark.parametrize(("other", "count"), [("def test_a():\n    pass\n", 0), ("", 1)])
def test_a_module_that_never_loads_is_an_old_failure_if_other_tests_run(other, count):
    files = {"test_m.py": "import missing\n", "test_n.py": other}
    assert len(causes(executing(), old=files, new=files | {"m.py": "a = 1\n"})) == count


@pytest.mark.parametrize(
    ("path", "old", "new", "count"),
    [
        ("requirements-dev.txt", "a==1\n", "a==2\n", 1),
        ("web/yarn.lock", "a 1\n", "a 2\n", 1),
        ("pyproject.toml", "[project]\ndependencies = ['a']\n", "[project]\ndependencies = ['b']\n", 1),
        ("pyproject.toml", "[project]\nversion = '1'\n", "[project]\nversion = '2'\n", 0),
        ("package.json", '{"devDependencies": {"a": "1"}}', '{"devDependencies": {"a": "2"}}', 1),
        ("package.json", '{"name": "a"}', '{"name": "b"}', 0),
        ("package.json", "{", "{}", 1),
    ],
)
def test_a_test_that_fails_on_both_sides_is_a_cause_where_the_dependencies_change(path, old, new, count):
    assert len(causes(FAILING, old={path: old}, new={path: new})) == count
    assert causes(runner({"t": has()}), old={path: old}, new={path: new}) == []
