"""Runners that build first, and write their reports in places of their own."""

import shutil

import pytest

from burnish.checks.commands.known_runners import unabridged

CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(calc C)\nenable_testing()\nadd_library(calc calc.c)\n"
REPORT = '<?xml version="1.0"?>\n<testsuite name="{0}">\n<testcase name="t" classname="{0}">{1}</testcase></testsuite>'


def add_function(project, name, operator, result):
    project.write("calc.c", project.read("calc.c") + f"int {name}(int a, int b) {{\n    return a {operator} b;\n}}\n")
    project.write(f"tests/{name}.c", f"int {name}(int, int);\nint main(void) {{ return {name}(2, 3) != {result}; }}\n")
    lines = f"add_executable({name} tests/{name}.c)\ntarget_link_libraries({name} calc)\nadd_test({name} {name})\n"
    project.write("CMakeLists.txt", project.read("CMakeLists.txt") + lines)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ctest"), reason="needs CMake")
def test_init_finds_ctest_and_a_features_tests_are_seen_to_depend_on_it(project):
    for name, text in {"CMakeLists.txt": CMAKE, "calc.c": "", ".gitignore": "build\n"}.items():
        project.write(name, text)
    add_function(project, "add", "+", 5)
    assert "1 test, 0 failing" in project.run("init", "--yes").out
    project.commit()
    add_function(project, "mul", "*", 6)
    ran = project.run("vet", "--json")
    assert (ran.status, [each["verdict"] for each in ran.json["edits"] if each["path"] == "calc.c"]) == (0, ["fixes"])


@pytest.mark.parametrize(
    ("check", "folder"),
    [("sh mvn test", "target/surefire-reports"), ("sh gradlew test", "build/test-results/test")],
)
def test_the_report_of_each_class_and_module_is_read_but_not_a_stale_one(project, check, folder):
    failure = '<failure message="no">x</failure>'
    project.write(f"{folder}/TEST-Old.xml", REPORT.format("Old", failure))
    project.write("a.txt", REPORT.format("A", failure))
    project.write("b.txt", REPORT.format("B", failure))
    script = f"mkdir -p m/{folder}; cp a.txt {folder}/TEST-A.xml; cp b.txt m/{folder}/TEST-B.xml; exit 1\n"
    project.write(check.split()[1], script)
    findings = project.run("check", "a.txt", "--check", check, "--json").json["findings"]
    assert sorted(each["rule"] for each in findings) == ["A::t", "B::t"]


@pytest.mark.parametrize(
    ("line", "run"),
    [
        ("./mvnw -q test", "./mvnw --fail-at-end -q test"),
        ("./gradlew --offline test", "./gradlew --offline --continue cleanTest test"),
        ("gradle build -x test", "gradle build -x test"),
    ],
)
def test_maven_and_gradle_run_every_test_each_time(line, run):
    assert unabridged(line) == run


def test_a_right_fix_is_kept_where_the_check_runs_only_the_last_failures(project):
    project.write("m.py", "def a():\n    return 0\n")
    project.write("test_m.py", "import m\n\ndef test_a():\n    assert m.a() == 1\n\ndef test_b():\n    pass\n")
    check, agent = "pytest -q --lf -o cache_dir=elsewhere", "sed -i.old s/0/1/ m.py"
    ran = project.run("refine", "m.py", "--check", check, "--agent", agent, "--rounds", "1")
    assert (ran.status, project.read("m.py")) == (0, "def a():\n    return 1\n")
