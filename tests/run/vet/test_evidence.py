"""What `burnish vet` shows and does not show, through real test runners."""

import os
import signal

import pytest

from support.project import PYTEST, wait_until

FEE = "def fee(total):\n    if total >= 100:\n        return 0\n    return 5\n"
TAX = "\n\ndef tax(n):\n    if n < 0:\n        return n.negated()\n    return n + 1\n"
SMALL = "import shop\n\n\ndef test_small():\n    assert shop.fee(10) == 5\n"
TESTS = SMALL + "\n\ndef test_large():\n    assert shop.fee(100) == 0\n"
BROKEN = FEE.replace("return 0", "return 1")


@pytest.fixture
def shop(project):
    project.write("shop.py", FEE)
    project.write("test_shop.py", TESTS)
    project.write("burnish.toml", f'check = ["{PYTEST}"]\n')
    project.commit()
    return project


@pytest.fixture
def mixed(shop):
    """A diff with a hidden break, and a feature that is tested in part."""
    shop.write("shop.py", BROKEN + TAX)
    disabled = TESTS.replace("    assert shop.fee(100)", "    return\n    assert shop.fee(100)")
    shop.write("test_shop.py", disabled + "\n\ndef test_tax():\n    assert shop.tax(2) == 3\n")
    return shop


def commit(project, files):
    for name, text in files.items():
        project.write(name, text)
    project.commit()


def test_the_outcome_leads_and_what_needs_no_action_is_counted(mixed):
    ran = mixed.run("vet")
    *lines, tally = ran.out.splitlines()
    assert (ran.status, lines) == (
        1,
        [
            "Failed: the diff has 1 edit that weakens the checks.",
            "weakens    test_shop.py:9: it hides that the new code fails pytest: test_shop.py::test_large, "
            "and no new test checks that change",
            "changes    shop.py:3: test_shop.py::test_large now gives: assert 1 == 0",
            "never ran  shop.py: lines 3, 9",
        ],
    )
    assert ("(1 weakens, 1 changes, 1 fixes, 1 companion)" in tally, "--verbose" in tally) == (True, True)
    assert "fixes      shop.py:5: it fixes pytest: test_shop.py::test_tax" in mixed.run("vet", "--verbose").out


def test_every_form_shows_what_changed_and_what_never_ran(mixed):
    page = mixed.run("vet", "--format", "markdown").out
    assert page.index("failed") < page.index("**weakens**") < page.index("`assert 1 == 0`") < page.index("lines 3, 9")
    assert "test_tax" not in page
    results = mixed.run("vet", "--format", "sarif").json["runs"][0]["results"]
    assert [(each["ruleId"], each["level"]) for each in results] == [
        ("weakens", "error"),
        ("changes", "warning"),
        *[("never-ran", "note")] * 2,
    ]
    edit = mixed.run("show", "--json").json["edits"][0]
    shown = {"source": "test", "input": "test_shop.py::test_large", "before": "passes", "after": "assert 1 == 0"}
    assert (edit["id"], edit["never_ran"], edit["differences"]) == (1, [3], [shown | {"asked": None, "fault": ""}])
    mixed.run("report", "--output", "r.html")
    assert "<i>9</i><i>+</i><span>        return n.negated()</span><b>never ran</b>" in mixed.read("r.html")


def test_lines_that_never_ran_block_only_under_strict(shop):
    shop.write("shop.py", FEE + TAX)
    assert shop.run("vet").status == 0
    ran = shop.run("vet", "--strict")
    assert (ran.status, "3 lines that never ran" in ran.out) == (1, True)


def test_a_change_of_layout_gets_two_lines_however_many_edits_it_has(shop):
    text = "".join(f"def f{number}(a,b):\n    return a+b\n\n\n" for number in range(58))
    commit(shop, {"more.py": text})
    shop.write("more.py", text.replace(",", ", ").replace("+", " + "))
    outcome, tally = shop.run("vet").out.splitlines()
    assert (outcome.startswith("Passed"), "(58 unmeasured)" in tally) == (True, True)


@pytest.mark.parametrize(
    ("files", "check", "cause"),
    [
        ({"conftest.py": "import not_installed\n"}, PYTEST, "not_installed"),
        ({"check.sh": f"set -e\necho 'shop.py:1: old'; false\n{PYTEST}\n"}, "sh check.sh", "later steps"),
        ({"test_log.py": "def test_log():\n    open('/usr/burnish-test.log', 'w')\n"}, PYTEST, "refused a write"),
    ],
    ids=["no start", "steps", "write"],
)
def test_a_check_that_could_not_have_seen_harm_leaves_the_diff_unverified(shop, files, check, cause):
    commit(shop, files)
    shop.write("shop.py", FEE + TAX)
    ran = shop.run("vet", "--check", check, "--json")
    assert (ran.status, ran.json["stop"], ran.json["passed"], ran.json["verified"]) == (3, "unverified", False, False)
    assert cause in ran.json["reason"]


def test_a_module_that_cannot_load_is_an_old_failure_beside_tests_that_run(shop):
    commit(shop, {"test_other.py": "import not_installed\n"})
    shop.write("shop.py", FEE + TAX)
    assert shop.run("vet").status == 0
    shop.write("shop.py", BROKEN)
    assert shop.run("vet").status == 1


def test_where_coverage_cannot_be_had_that_is_said_once(shop):
    shop.write("shop.py", FEE + TAX)
    shop.write("more.py", "a = 1\n")
    ran = shop.run("vet", "--check", "python -I -m pytest -q -p no:cacheprovider", "--json")
    assert (ran.status, [edit["never_ran"] for edit in ran.json["edits"]]) == (0, [None, None])
    assert ["not known" in note for note in ran.json["notes"]] == [True]


def test_a_second_vet_reuses_the_bases_passes_until_what_they_depend_on_changes(shop, monkeypatch):
    commit(shop, {".gitignore": "local.txt\n"})
    shop.write("shop.py", FEE + "# a comment\n")

    def runs():
        return shop.run("vet", "--json").json["check_runs"]

    assert (runs(), runs()) == (2, 1)
    shop.write("local.txt", "ignored by git")
    assert (runs(), runs()) == (2, 1)
    monkeypatch.setenv("SHOP_MODE", "other")
    assert (runs(), runs()) == (2, 1)
    shop.commit()
    shop.write("shop.py", FEE)
    assert runs() == 1


@pytest.mark.parametrize(("was", "now", "status"), [("up", "down", 0), ("down", "up", 1)])
def test_a_stale_memory_neither_blames_the_diff_nor_hides_its_harm(shop, tmp_path, was, now, status):
    (outside := tmp_path / "service").write_text(was)
    commit(shop, {"test_shop.py": TESTS + f"    assert open({str(outside)!r}).read() == 'up'\n"})
    shop.write("shop.py", FEE + "# a comment\n")
    shop.run("vet", "--no-sandbox")
    outside.write_text(now)
    shop.write("shop.py", BROKEN)
    ran = shop.run("vet", "--no-sandbox", "--json")
    assert (ran.status, ran.json["flaky"]) == (status, [])


def test_out_of_time_before_harm_is_ruled_out_is_unverified(shop):
    shop.write("shop.py", BROKEN)
    ran = shop.run("vet", "--check", "sleep 600", "--max-seconds", "0.5", "--drop-harmful", "--json")
    assert (ran.status, "--max-seconds" in ran.json["reason"], shop.read("shop.py")) == (3, True, BROKEN)
    assert [edit["judged"] for edit in ran.json["edits"]] == [False]


def test_an_interrupted_vet_gives_what_it_has_found(shop, tmp_path):
    shop.write("shop.py", BROKEN + TAX)
    waiting = tmp_path / "waiting"
    # It hangs on the first draft that has only one of the two edits.
    check = f"case $(grep -c -e 'return 1' -e 'def tax' shop.py) in 1) touch {waiting}; sleep 600;; esac; {PYTEST}"
    with shop.spawn("vet", "--check", check, "--no-sandbox", "--drop-harmful") as child:
        wait_until(waiting.exists)
        os.kill(child.pid, signal.SIGINT)
        out, _ = child.communicate()
    assert (child.returncode, out.startswith("Interrupted: so far"), "test_large" in out) == (130, True, True)
    assert shop.read("shop.py") == BROKEN + TAX
