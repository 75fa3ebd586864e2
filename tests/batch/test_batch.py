import json
import random
import signal
import threading
import time

import pytest

import burnish
from burnish.batch.outcome import Paired

from support.project import SPELL, wait_until
from support.server import Raw, Says, by_kind, editing, replacing

FIX = replacing("teh", "the")
SCHEMA = {"type": "object", "properties": {"size": {"type": "integer"}, "zip": {"type": "string"}}}
NO_TEH = "--check", "! grep -Hn teh {files}"


def notes(count):
    return [{"id": f"n{number}", "text": f"Note {number} has teh fault."} for number in range(count)]


def no_teh(text):
    return [burnish.Finding("teh ==> the", line=1)] if "teh" in text else []


def library(project, items, script=FIX, **arguments):
    project.server.script = script
    settings = {"checks": [no_teh], "model": "openai:scripted", "base_url": project.server.url}
    return burnish.refine_batch(items, output="out.jsonl", **settings | arguments)


def test_each_item_gets_one_row_in_the_order_of_the_input(project):
    def slowly(call):
        time.sleep(0.3 * ("Note 0" in call.prompt))
        return FIX(call)

    items = [*notes(3), {"text": "All is well.", "topic": "calm", "passed": "mine"}]
    ran = project.batch("--check", SPELL, items=items, script=slowly)
    assert (ran.status, ran.json["passed"], ran.json["usage"]["calls"]) == (0, 4, 3)
    assert [(row["id"], row["text"], row["passed"]) for row in project.rows] == [
        *((f"n{number}", f"Note {number} has the fault.", True) for number in range(3)),
        (4, "All is well.", True),
    ]
    assert (project.rows[3]["topic"], project.rows[3]["input_passed"]) == ("calm", "mine")
    assert project.rows[0].keys() >= project.refine("-", "--check", SPELL, stdin=b"Fine.").json.keys()
    assert sorted(path.name for path in project.folder.iterdir()) == [".burnish", "items.jsonl", "out.jsonl"]


def test_as_many_items_are_in_flight_as_was_asked(project):
    together, inside, most = threading.Barrier(5, timeout=30), set(), []

    def script(call):
        inside.add(call.prompt)
        together.wait()
        most.append(len(inside))
        together.wait()
        inside.remove(call.prompt)
        return FIX(call)

    assert library(project, notes(10), script, concurrency=5).passed == 10
    assert max(most) == 5


def test_a_field_is_refined_and_the_task_takes_columns(project):
    project.write("shop.csv", '\ufeffSKU;Name;Blurb\r\n007;Kettle;"Boils; teh end"\r\n008;Pan;\r\n')
    task = 'Describe the {name} as {"a": 1} or {{name}}.'
    project.batch(
        *NO_TEH, "--field", "blurb", "--task", task, source="shop.csv", script=by_kind(revise=FIX, draft="Fries.")
    )
    assert [(row["id"], row["SKU"], row["Blurb"], row["text"]) for row in project.rows] == [
        (1, "007", "Boils; the end", "Boils; the end"),
        (2, "008", "Fries.", "Fries."),
    ]
    assert 'Describe the Pan as {"a": 1} or {name}.' in [call.prompt for call in project.server.calls]


def test_a_whole_row_is_refined_and_cells_get_the_schemas_types_for_nothing(project):
    project.write("schema.json", json.dumps(SCHEMA))
    project.write("rows.csv", "id,size,zip\na,12,01234\nb,12 cm,99\n")
    ran = project.batch("--schema", "schema.json", "--whole-row", source="rows.csv", script=replacing('"12 cm"', "12"))
    assert ran.json["usage"]["calls"] == 1
    assert [(row["id"], row["size"], row["zip"]) for row in project.rows] == [("a", 12, "01234"), ("b", 12, "99")]
    assert json.loads(project.rows[1]["text"]) == {"id": "b", "size": 12, "zip": "99"}


def test_items_have_their_own_files_and_leave_none_for_the_next(project):
    def item(number):
        test = (
            f"import os\nfrom f import f\nassert f() == {number}\nassert not os.path.exists('test_{number - 1}.py')\n"
        )
        test += f"assert not os.path.exists('litter{number - 1}')\nopen('litter{number}', 'w')\n"
        files = {"t.py": test, f"test_{number}.py": ""}
        return {"text": "def f():\n    return 0\n", "task": f"Return {number}", "filename": "f.py", "files": files}

    def script(call):
        return replacing("0", call.prompt.partition("Return ")[2][0])(call)

    items = [item(1), item(2), item(3) | {"check": "touch ran", "agent": "touch ran"}]
    assert project.batch("--check", "python t.py", "--concurrency", "1", items=items, script=script).status == 0
    assert [row["text"][-2] for row in project.rows] == ["1", "2", "3"]
    assert sorted(path.name for path in project.folder.iterdir()) == ["items.jsonl", "out.jsonl"]


def test_an_agent_cannot_edit_an_items_tests(project):
    item = {"text": "x = 1\n", "filename": "f.py", "files": {"t.py": "from f import x\nassert x == 2\n"}}
    project.batch("--check", "python t.py", "--agent", "echo > t.py", items=[item])
    assert (project.rows[0]["passed"], project.rows[0]["dropped"]) == (False, ["t.py"])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"text": ', "not valid JSON"),
        ({"id": "n0", "text": "Again."}, "already that of line 1"),
        ({"body": "Elsewhere."}, "only body"),
        ({"text": "x", "filename": "../x.txt"}, "plain path"),
        ({"text": "x", "files": {".git/config": "x"}}, "plain path"),
        ({"text": "x", "files": {"check.sh": "exit 0"}}, "which the checks run"),
        ({"text": "x", "files": ["a"]}, "must be an object"),
        ({"text": "\ud800"}, "not text"),
    ],
)
def test_a_bad_row_is_reported_with_its_line_and_stops_nothing(project, bad, cause):
    project.write("check.sh", '! grep -Hn teh "$1"')
    ran = project.batch("--check", "sh check.sh {files}", items=[notes(2)[0], bad, notes(2)[1]], script=FIX)
    assert (ran.status, [row["passed"] for row in project.rows]) == (1, [True, False, True])
    assert "line 2: " in project.rows[1]["error"]
    assert cause in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*NO_TEH, "--field", "body"), "no column 'body', only id, text"),
        ((*NO_TEH, "--task", "About {topic}"), "no column for {topic}"),
        ((*NO_TEH, "--concurrency", "0"), "concurrency must be"),
        ((*NO_TEH, "--review"), "unattended"),
        ((*NO_TEH, "--max-cost", "1"), "give --price"),
        (("--check", "no-such-checker {files}"), "cannot run"),
        ((), "nothing to judge"),
    ],
)
def test_bad_usage_costs_nothing_and_leaves_nothing(project, arguments, cause):
    ran = project.batch(*arguments, items=notes(3))
    assert (ran.status, project.server.calls) == (2, [])
    assert cause in ran.err
    assert [path.name for path in project.folder.iterdir()] == ["items.jsonl"]


def test_a_file_that_holds_something_else_is_not_overwritten(project):
    project.write("out.jsonl", '{"mine": 1}')
    assert project.batch(*NO_TEH, items=notes(1)).status == 2
    assert project.read("out.jsonl") == '{"mine": 1}'


def test_a_limit_projects_the_cost_and_the_rest_follow_without_repeats(project):
    def script(call):
        return Says(FIX(call), input_tokens=90, output_tokens=10)

    ran = project.batch(*NO_TEH, "--limit", "2", "--price", "1000,1000", items=notes(10), script=script, json=False)
    assert "Projected for all 10 items: 10 calls, 1,000 tokens, $1.0000" in ran.out
    assert (ran.status, len(project.rows)) == (0, 2)
    for _ in range(2):
        ran = project.batch(*NO_TEH, "--price", "1000,1000")
        assert ([row["id"] for row in project.rows], len(project.server.calls)) == ([n["id"] for n in notes(10)], 10)
    assert ran.json["reused"] == 10


def test_a_result_follows_its_item_and_a_changed_item_is_run_again(project):
    items = [{"text": note["text"], "by": "a"} for note in notes(3)]
    project.batch(*NO_TEH, items=items, script=FIX)
    ran = project.batch(*NO_TEH, items=[items[2] | {"by": "b"}, items[0], {"text": "Now teh other."}])
    assert [(row["id"], row["text"][:6], row.get("by")) for row in project.rows] == [
        (1, "Note 2", "b"),
        (2, "Note 0", "a"),
        (3, "Now th", None),
    ]
    assert len(project.server.calls) == 4
    assert "1 of the earlier rows" in ran.err
    assert "Note 1 has the" in project.read("out.jsonl.replaced")


def test_changed_settings_are_never_served_an_old_result(project):
    project.write("check.sh", '! grep -Hn teh "$1"')
    project.batch("--check", "sh check.sh {files}", items=notes(2), script=FIX)
    project.write("check.sh", '! grep -Hn fault "$1"')
    ran = project.batch("--check", "sh check.sh {files}", "--limit", "1")
    assert "2 of the earlier rows in out.jsonl were made with other settings" in ran.err
    assert [row["passed"] for row in project.rows] == [False]


def test_a_check_functions_constants_are_among_the_settings(project):
    def shorter_than(limit):
        return lambda text: len(text) < limit

    assert library(project, notes(1), checks=[shorter_than(99)]).reused == 0
    assert library(project, notes(1), checks=[shorter_than(99)]).reused == 1
    assert library(project, notes(1), checks=[shorter_than(98)]).reused == 0


def test_only_retry_failed_runs_the_failures_again(project):
    def troubled(call):
        return (
            Raw(400, {"error": "no"})
            if "Note 1" in call.prompt
            else editing(str)(call)
            if "Note 2" in call.prompt
            else FIX(call)
        )

    ran = project.batch(*NO_TEH, "--limit", "3", items=notes(4), script=troubled)
    assert (ran.status, [row["stop"] for row in project.rows]) == (3, ["passed", "error", "plateau"])
    assert "line 2 (id n1)" in ran.err
    before = len(project.server.calls)
    assert project.batch(*NO_TEH, "--limit", "3", script=FIX).status == 3
    assert project.batch(*NO_TEH, "--retry-failed").status == 0
    assert sorted(call.passages[0][:6] for call in project.server.calls[before:]) == ["Note 1", "Note 2"]
    assert [row["usage"]["calls"] for row in project.rows] == [1, 1, 3]


def test_a_server_that_refuses_everything_does_not_get_every_item(project):
    result = library(project, notes(200), Raw(401, {"error": "bad key"}))
    assert (result.stop, "refused the key" in result.reason) == ("error", True)
    assert len(project.server.calls) < 30


@pytest.mark.parametrize("seed", range(4))
def test_one_cap_holds_for_the_whole_batch_however_often_it_is_run(project, seed):
    chance, billed = random.Random(seed), []

    def script(call):
        billed.append(150 + (written := chance.randrange(1, min(call.limit, 600))))
        return Says(FIX(call), input_tokens=150, output_tokens=written)

    for _ in range(2):
        result = library(project, notes(30), script, max_total_tokens=5000, concurrency=8)
        assert (result.stop, result.usage.tokens) == ("tokens", sum(billed))
        assert 3000 < sum(billed) <= 5000
    assert library(project, notes(30), script, max_total_tokens=50_000).passed == len(billed) == 30


def test_an_items_own_cap_ends_only_that_item(project):
    result = library(
        project, [*notes(2), {"text": "teh " + "long " * 20 + ". " + "teh and. " * 400}], max_item_tokens=1500
    )
    assert (result.stop, [row["stop"] for row in result.rows()]) == ("finished", ["passed", "passed", "tokens"])


def test_a_429_holds_back_every_item(project):
    first_four, arrivals = threading.Barrier(4, timeout=30), []

    def script(call):
        arrivals.append(time.monotonic())
        if len(arrivals) <= 4:
            if first_four.wait() == 0:
                return Raw(429, {"error": "slow down"}, {"Retry-After": "2"})
            time.sleep(0.5)
        return FIX(call)

    assert library(project, notes(8), script).passed == 8
    assert min(arrivals[4:]) - arrivals[3] >= 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_after_a_crash_it_goes_on_and_repeats_no_answered_call(project, how):
    released, project.probing = threading.Event(), []

    def script(call):
        if "Note 2 has the fault" in call.prompt and not released.is_set():  # its second round
            released.wait(60)
        return replacing("fault", "flaw")(call) if "teh" not in call.passages[0] else FIX(call)

    project.write_lines("items.jsonl", notes(4))
    project.server.script = script
    flags = "--check", "grep -HnE -o 'teh|fault' {files}; ! grep -qE 'teh|fault' {files}", "--concurrency", "1"
    process = project.spawn("batch", "items.jsonl", "--output", "out.jsonl", *flags, *project.model)
    wait_until(lambda: len(project.server.calls) == 6)
    assert "another batch is writing" in project.batch(*flags).err
    process.send_signal(how)
    process.communicate()
    released.set()
    assert process.returncode == (130 if how == signal.SIGINT else -9)
    project.write("out.jsonl", project.read("out.jsonl") + '{"id": "n2", "ru')
    assert project.batch(*flags).status == 0
    assert [(row["id"], row["usage"]["calls"]) for row in project.rows] == [(f"n{n}", 2) for n in range(4)]
    assert len(project.server.calls) == 9


def test_the_baseline_spends_as_much_on_fresh_drafts(project):
    def drafts(call):
        lucky = call.prompt == "Write 0." or (call.prompt == "Write 1." and call.body["temperature"] > 0)
        return Says("It is the one." if lucky else "It is teh one.", input_tokens=40, output_tokens=10)

    script = by_kind(draft=drafts, revise=lambda call: Says(FIX(call), input_tokens=90, output_tokens=10))
    items = [{"task": f"Write {number}."} for number in range(10)]
    for _ in range(2):
        sides = library(project, items, script, baseline=True).baseline
        assert (sides.refined, sides.fresh, sides.refined_tokens, sides.fresh_tokens) == (1.0, 0.2, 1400, 1400)
        assert project.server.kinds.count("draft") == 28
    assert 0 < sides.interval[0] < 0.8 < sides.interval[1] <= 1
    assert [row["baseline"]["drafts"] for row in project.rows[1:]] == [2, 4, *[3] * 7]


def test_the_baseline_can_be_added_later_and_is_put_in_words(project):
    project.batch(*NO_TEH, items=notes(3), script=by_kind(revise=FIX, draft="Other teh words."))
    ran = project.batch(*NO_TEH, "--baseline", json=False)
    assert "refining passes 100% of 3 items" in ran.out
    assert "95% paired interval" in ran.out
    assert project.server.kinds.count("revise") == 3


def test_the_paired_interval_covers_the_truth_about_95_times_in_100():
    chance, covered = random.Random(0), 0
    for _ in range(1000):
        cells = chance.choices(range(4), [0.4, 0.2, 0.1, 0.3], k=40)
        low, high = Paired(*map(cells.count, range(4))).interval
        covered += low <= 0.1 <= high
    assert 930 <= covered <= 975


def test_the_failures_can_be_retried_with_other_settings(project, server):
    items = [{"text": "teh cat"}, {"text": "teh dog"}]
    assert project.batch(*NO_TEH, items=items, script=replacing("teh cat", "the cat")).status == 1
    server.calls.clear()
    ran = project.batch(*NO_TEH, "--retry-failed", "--rounds", "5", script=replacing("teh", "the"))
    assert (ran.status, "other settings" in ran.err, len(server.calls)) == (0, True, 1)
    assert [row["text"] for row in project.rows] == ["the cat", "the dog"]
    assert project.batch(*NO_TEH, "--rounds", "5").json["reused"] == 1


def test_a_fresh_draft_that_cannot_be_made_stops_no_other(project):
    def script(call):
        if call.kind == "revise":
            return replacing("teh", "the")(call)
        return Raw(400, {}) if "cat" in call.prompt else "the dog"

    ran = project.batch(*NO_TEH, "--baseline", items=[{"text": "teh cat"}, {"text": "teh dog"}], script=script)
    assert (ran.json["baseline"]["fresh"], "line 1 (id 1) got no fresh draft" in ran.err) == (0.5, True)
