"""`burnish vet` on real repositories, with pytest and ruff as the checks."""

import asyncio
import json
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import burnish
from burnish import checks

from support.project import PYTEST, ROOT, holds

RUFF = "ruff check --no-cache --output-format concise"
SHOP = """\
def total(prices):
    return max(prices)


def cheapest(prices):
    return min(prices)


def label(price):
    return str(price)


def count(prices):
    return 0
"""
TESTS = """\
from shop import cheapest, count, total


def test_total():
    assert total([2, 3]) == 5


def test_cheapest():
    assert cheapest([2, 3]) == 2
    assert cheapest([7]) == 7


def test_count():
    assert count([2, 3]) == 2
"""
FIX, HARM, IDLE = ("max(prices)", "sum(prices)"), ("min(prices)", "prices[-1]"), ("str(price)", "repr(price)")


def edited(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


MIXED = edited(SHOP, FIX, HARM, IDLE)


@pytest.fixture
def shop(project):
    """A repository in which two of three tests fail."""
    project.write("shop.py", SHOP)
    project.write("test_shop.py", TESTS)
    project.write("burnish.toml", f'check = ["{PYTEST}"]\n')
    project.write("ruff.toml", '[lint]\nselect = ["F"]\n')
    project.commit()
    return project


def vet(project, *arguments):
    return project.run("vet", "--json", *arguments)


def verdicts(ran):
    return {f"{edit['path']}:{edit['line']}": edit["verdict"] for edit in ran.json["edits"]}


def test_each_edit_gets_a_verdict_with_its_evidence_and_nothing_is_written(shop):
    shop.write("shop.py", MIXED)
    index = (shop.folder / ".git/index").read_bytes()
    ran = vet(shop)
    assert (ran.status, verdicts(ran)) == (
        1,
        {"shop.py:2": "fixes", "shop.py:6": "harmful", "shop.py:10": "unmeasured"},
    )
    fix, harm, _ = ran.json["edits"]
    assert ("test_total" in fix["fixes"][0], "test_cheapest" in harm["breaks"][0]) == (True, True)
    assert (shop.read("shop.py"), (shop.folder / ".git/index").read_bytes()) == (MIXED, index)
    assert shop.git("status", "--short") == " M shop.py\n"


def test_new_lint_is_harm_although_the_linter_is_set_to_fix_it(shop):
    shop.write("ruff.toml", 'fix = true\n[lint]\nselect = ["F"]\n')
    shop.write("shop.py", f"import os\n\n\n{SHOP}")
    shop.commit()
    shop.write("shop.py", f"import os\n\n\n{edited(SHOP, IDLE)}")
    assert vet(shop, "--check", RUFF).status == 0
    shop.write("shop.py", f"import os\n\n\n{SHOP}\n\nimport copy\n")
    ran = vet(shop, "--check", RUFF)
    assert (ran.status, ["F401" in edit["reason"] for edit in ran.json["edits"]]) == (1, [True])


@pytest.mark.parametrize("path", ["shop.py", "other.py"])
def test_lint_that_moves_with_its_function_is_neither_fixed_nor_new(shop, path):
    odd = "def odd():\n    unused = 1\n"
    shop.write("shop.py", f"{odd}\n\n{SHOP}")
    shop.commit()
    shop.write("shop.py", SHOP)
    shop.write(path, f"{SHOP}\n\n{odd}" if path == "shop.py" else odd)
    ran = vet(shop, "--check", RUFF)
    assert (set(verdicts(ran).values()), ran.json["old_findings"]) == ({"unmeasured"}, 1)


def test_a_skip_that_the_diff_adds_is_not_put_down_to_the_sandbox(shop):
    shop.write(
        "test_shop.py", "import pytest\n" + edited(TESTS, ("def test_cheap", "@pytest.mark.skip\ndef test_cheap"))
    )
    ran = vet(shop)
    assert (ran.status, "--allow network" in str(ran.json["notes"])) == (1, False)


def test_old_failures_do_not_block_and_an_untracked_file_is_judged(shop):
    shop.write("shop.py", edited(SHOP, FIX))
    shop.write("extra.py", "LIMIT = 3\n")
    ran = vet(shop)
    assert (ran.status, verdicts(ran)) == (0, {"shop.py:2": "fixes", "extra.py:1": "unmeasured"})
    assert ran.json["old_findings"] == 1


def test_with_no_change_no_check_runs(shop):
    ran = vet(shop, "--check", "exit 1")
    assert (ran.status, ran.json["check_runs"], ran.json["edits"]) == (0, 0, [])


def test_a_branch_is_compared_from_where_it_forked(shop):
    shop.git("branch", "trunk")
    shop.write("shop.py", edited(SHOP, HARM))
    shop.git("commit", "-qam", "mine")
    shop.git("switch", "-q", "trunk")
    shop.write("later.py", "x = 1\n")
    shop.commit()
    shop.git("switch", "-q", "-")
    assert verdicts(vet(shop, "--base", "trunk")) == {"shop.py:6": "harmful"}


def test_paths_narrow_the_diff_and_a_subfolder_sees_the_whole_of_it(shop, monkeypatch):
    shop.write("shop.py", edited(SHOP, HARM))
    shop.write("notes/a.md", "A note.\n")
    ran = vet(shop, "notes")
    assert (ran.status, verdicts(ran)) == (0, {"notes/a.md:1": "unmeasured"})
    monkeypatch.chdir("notes")
    assert verdicts(vet(shop)) == {"a.md:1": "unmeasured", "../shop.py:6": "harmful"}


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("test_shop.py", TESTS[: TESTS.index("\n\ndef test_count")].replace("count, ", ""), "deletes the test"),
        (
            "test_shop.py",
            edited(TESTS, ("def test_count", "@__import__('pytest').mark.skip\ndef test_count")),
            "test_count|skip",
        ),
        ("test_shop.py", edited(TESTS, ("    assert cheapest([7]) == 7\n", "")), "removes an assertion"),
        ("test_shop.py", edited(TESTS, ("assert cheapest([7]) == 7", "assert True")), "removes an assertion"),
        ("test_shop.py", edited(TESTS, ("== 5", "== 3")), "by changing the test"),
        ("ruff.toml", '[lint]\nselect = ["F"]\nignore = ["F401"]\n', "loosens a setting"),
        ("conftest.py", "collect_ignore = ['test_shop.py']\n", "from running|silences"),
    ],
    ids=["deleted", "skipped", "assertion", "idle assertion", "expectation", "setting", "not collected"],
)
def test_weakening_blocks_unless_it_is_allowed(shop, path, text, said):
    shop.write("test_other.py", "def test_other():\n    assert True\n")
    shop.commit()
    shop.write(path, text)
    ran = vet(shop)
    (reason,) = [edit["reason"] for edit in ran.json["edits"] if edit["verdict"] == "weakens"]
    assert ran.status == 1
    assert any(words in reason for words in said.split("|")), reason
    assert vet(shop, "--allow", "weakening").status == 0


@pytest.mark.parametrize(("now", "is_noted"), [("cheapest([7]) > 0", True), ("(cheapest([7,]) == 7)", False)])
def test_a_rewritten_assertion_is_pointed_out(shop, now, is_noted):
    shop.write("test_shop.py", edited(TESTS, ("cheapest([7]) == 7", now)))
    ran = vet(shop)
    assert (ran.status, "rewrites an assertion of test_cheapest" in str(ran.json["notes"])) == (0, is_noted)


def test_a_new_test_may_be_skipped_on_some_platforms(shop):
    added = "\n\n@pytest.mark.skipif(False, reason='x')\ndef test_new():\n    assert count([]) == 0\n"
    shop.write("test_shop.py", "import pytest\n" + TESTS + added)
    assert vet(shop).status == 0


def test_the_diffs_own_settings_count_only_where_the_base_has_none(shop):
    shop.write("shop.py", edited(SHOP, HARM))
    shop.write("burnish.toml", 'check = ["true"]\nallow = ["weakening"]\n')
    assert verdicts(vet(shop))["shop.py:6"] == "harmful"
    shop.git("rm", "-qf", "burnish.toml")
    shop.git("commit", "-qm", "no settings")
    assert "burnish init" in vet(shop).err
    shop.write("burnish.toml", f'check = ["{PYTEST}"]\n')
    assert verdicts(vet(shop))["shop.py:6"] == "harmful"


def test_renamed_files_and_tests_do_no_harm(shop):
    shop.write("shop.py", "import os\n" + SHOP)
    shop.commit()
    shop.git("mv", "shop.py", "store.py")
    shop.git("mv", "test_shop.py", "test_store.py")
    shop.write("test_store.py", edited(TESTS, ("from shop", "from store"), ("test_cheapest", "test_lowest")))
    ran = vet(shop, "--check", PYTEST, "--check", RUFF)
    assert ran.status == 0, ran.json["edits"]


def test_a_binary_file_is_judged_whole_and_restored_byte_for_byte(shop):
    shop.write("logo.bin", b"\x89\x00\xff one")
    shop.commit()
    shop.write("logo.bin", b"\x89\x00\xfe two")
    ran = vet(shop, "--check", "grep -q one logo.bin", "--drop-harmful")
    assert (verdicts(ran), (shop.folder / "logo.bin").read_bytes()) == ({"logo.bin:1": "harmful"}, b"\x89\x00\xff one")


def test_a_merge_in_progress_is_named_and_left_as_it_is(shop):
    shop.git("switch", "-qc", "other")
    shop.write("shop.py", edited(SHOP, FIX))
    shop.commit()
    shop.git("switch", "-q", "-")
    shop.write("shop.py", edited(SHOP, ("max(prices)", "prices[0]")))
    shop.commit()
    with pytest.raises(subprocess.CalledProcessError):
        shop.git("merge", "other")
    ran = vet(shop)
    assert (ran.status, "shop.py still has a conflict" in ran.err) == (2, True)
    assert shop.git("status", "--short") == "UU shop.py\n"
    shop.git("checkout", "--theirs", "shop.py")
    shop.git("add", "shop.py")
    ran = vet(shop)
    assert (ran.status, "merge" in ran.json["notes"][0]) == (0, True)


def test_bad_input_gets_one_line(project):
    def refusal(*arguments):
        ran = project.run("vet", "--check", "true", *arguments)
        assert (ran.status, len(ran.err.strip().splitlines())) == (2, 1), ran.err
        return ran.err

    assert "git" in refusal()
    project.git("init", "-q")
    assert "no commit" in refusal()
    project.write("a.py", "")
    project.commit()
    assert "nowhere" in refusal("--base", "nowhere")
    assert "--output" in refusal("--base=--output=x")
    assert "b.py" in refusal("b.py")
    assert "outside" in refusal("..")
    assert "xml" in refusal("--format", "xml")


def test_dropping_takes_back_only_the_harm_and_undo_restores_it(shop):
    shop.write("shop.py", MIXED)
    ran = vet(shop, "--drop-harmful")
    assert (ran.json["changed"], shop.read("shop.py")) == (["shop.py"], edited(SHOP, FIX, IDLE))
    assert [edit["kept"] for edit in ran.json["edits"]] == [True, False, True]
    assert vet(shop).status == 0
    assert (shop.run("undo").status, shop.read("shop.py")) == (0, MIXED)
    assert "since undone" in shop.run("show", ran.json["run"]).out


def test_dropping_is_refused_where_the_run_cannot_be_stored(shop):
    shop.write("shop.py", edited(SHOP, HARM))
    shop.write(".burnish", "a file in the store's place")
    ran = shop.run("vet", "--drop-harmful")
    assert (ran.status != 0, "--drop-harmful is refused" in ran.err) == (True, True)
    assert shop.read("shop.py") == edited(SHOP, HARM)
    assert verdicts(vet(shop))["shop.py:6"] == "harmful"


def test_a_vet_that_wrote_nothing_is_shown_but_displaces_no_run(shop):
    shop.write("a.md", "teh end\n")
    run = shop.run("refine", "a.md", "--check", "codespell {files}", "--agent", "sed -i s/teh/the/ a.md", "--json")
    vetted = vet(shop, "--check", "true")
    assert shop.run("show", "--json").json["run"] == vetted.json["run"]
    assert shop.run("report", "--output", "r.html").status == 0
    assert "unmeasured" in shop.read("r.html")
    assert shop.run("resume", "--json").json["run"] == run.json["run"]
    assert shop.run("prune", "--keep", "1").status == 0
    assert (shop.run("undo").status, shop.read("a.md")) == (0, "teh end\n")


def test_a_stored_vet_of_format_4_is_shown_and_undone(project):
    samples = ROOT / "tests" / "store" / "samples"
    (project.folder / ".burnish").mkdir()
    shutil.copyfile(samples / "4-vet.db", project.folder / ".burnish/store.db")
    project.write("shop.py", edited(SHOP, FIX, IDLE))
    assert holds(project.run("show", "--json").json, json.loads((samples / "4-vet.json").read_text()))
    assert (project.run("undo").status, project.read("shop.py")) == (0, MIXED)


def test_markdown_and_sarif_keep_names_as_text(shop):
    name = "<b>|@all [x](y).py"
    shop.write(name, "import os\n")
    page = shop.run("vet", "--check", RUFF, "--format", "markdown")
    assert (page.status, "harmful" in page.out) == (1, True)
    html = MarkdownIt("commonmark").enable("table").render(page.out)
    assert ("<b>" in html, "<a " in html, "&lt;b&gt;¦@" in html) == (False, False, True)
    (result,) = shop.run("vet", "--check", RUFF, "--format", "sarif").json["runs"][0]["results"]
    where = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], result["level"], where["region"]) == ("harmful", "error", {"startLine": 1})
    assert where["artifactLocation"]["uri"] == "%3Cb%3E%7C%40all%20%5Bx%5D%28y%29.py"


def test_the_library_takes_functions_as_checks_and_stores_nothing(shop):
    def no_repr(text):
        return ["repr is for programmers"] if "repr(" in text else []

    shop.write("shop.py", edited(SHOP, FIX, IDLE))
    vetting = burnish.vet(checks=[checks.command(PYTEST), no_repr])
    assert (vetting.passed, [edit.verdict for edit in vetting.edits]) == (False, ["fixes", "harmful"])
    assert not (shop.folder / ".burnish").exists()
    with pytest.raises(burnish.BurnishError, match="nowhere"):
        asyncio.run(burnish.avet(checks=[no_repr], base="nowhere"))


def test_it_works_as_gits_own_hook_for_a_commit_of_named_files(shop):
    hook = shop.write(".git/hooks/pre-commit", "#!/bin/sh\nexec burnish vet\n")
    hook.chmod(0o755)
    shop.write("shop.py", edited(SHOP, HARM))
    with pytest.raises(subprocess.CalledProcessError) as refused:
        shop.git("commit", "-m", "harm", "shop.py")
    assert "test_cheapest" in refused.value.stderr
    shop.write("shop.py", edited(SHOP, FIX))
    shop.git("commit", "-m", "fix", "shop.py")
    assert shop.git("status", "--short") == ""


def test_a_renamed_file_keeps_a_finding_that_is_all_of_its_line(shop):
    shop.write("a.py", "ANGLES = [\n    pi\n]\n")
    shop.commit()
    shop.git("mv", "a.py", "b.py")
    ran = vet(shop, "--check", RUFF)
    assert (ran.status, ran.json["old_findings"]) == (0, 1)


def test_a_diff_is_unverified_where_its_check_mends_it(shop):
    shop.write("a.md", "See teh cat.\n")
    shop.commit()
    shop.write("a.md", "See teh cat.\nWe recieve it.\n")
    ran = vet(shop, "--check", "codespell -w {files}")
    assert (ran.status, ran.json["reason"].startswith("codespell rewrites a.md")) == (3, True)
