"""The embedded model: real weights, really downloaded, converted and run."""

import json
import signal
import urllib.error
import urllib.request

import pytest

from burnish import checks, refine
from burnish.models import worker
from burnish.models.fetch import choose_gguf, fetch
from burnish.strategies import STRATEGIES

from support.project import SPELL, wait_until

TINY, SMALL = (f"HuggingFaceTB/SmolLM2-{size}-Instruct" for size in ("135M", "360M"))
# One model job at a time: two would fight over the cores.
pytestmark = [pytest.mark.real_model, pytest.mark.xdist_group("model")]


def test_a_real_model_repairs_a_document_and_changes_nothing_else(project):
    text = "# Post\r\n\r\nWe recieve parcels on Monday.\r\n\r\nThe van comes at noon.  \r\n\r\nKeep them seperate."
    project.write("a.md", text)
    ran = project.run("refine", "a.md", "--check", SPELL, "--model", f"local:{SMALL}", "--json")
    assert (ran.status, ran.json["usage"]["cost"]) == (0, 0)
    assert project.read("a.md") == text.replace("recieve", "receive").replace("seperate", "separate")


def test_a_real_model_drafts_from_a_task():
    result = refine(task="Write one sentence about a cat.", checks=[lambda text: "cat" in text], model=f"local:{SMALL}")
    assert result.passed


@pytest.mark.parametrize("phase", ["Downloading", "Converting"])
def test_an_interrupted_first_use_leaves_nothing_broken(project, tmp_path, monkeypatch, phase):
    monkeypatch.setenv("BURNISH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    project.write("a.md", "We recieve it.\n")
    arguments = "refine", "a.md", "--check", SPELL, "--model", f"local:{TINY}", "--rounds", "1", "--json"
    with project.spawn(*arguments) as first:
        assert any(line.startswith(phase) for line in first.stderr)
        first.send_signal(signal.SIGINT)
        assert json.loads(first.communicate()[0])["stop"] == "interrupted"
    assert (first.returncode, list((tmp_path / "cache").rglob("*.gguf"))) == (130, [])
    with project.spawn(*arguments) as second:
        assert json.loads(second.communicate()[0])["usage"]["calls"] == 1
    wait_until(lambda: not list((tmp_path / "cache").rglob("*.partial")))


def test_the_port_that_the_library_opens_is_locked():
    server = worker.serve(fetch(SMALL, lambda *step: None), 1)
    request = urllib.request.Request(f"{server.listening_address}/v1/completions", b'{"prompt": "a", "max_tokens": 1}')
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


def test_a_gguf_file_is_used_as_it_is_and_a_broken_one_is_named(project):
    project.write("broken.gguf", "not a model")
    good, broken, missing = (
        project.run("refine", "-", "--check", SPELL, "--model", f"local:{path}", stdin=b"We recieve it.")
        for path in (fetch(SMALL, lambda *step: None), "broken.gguf", "models/missing.gguf")
    )
    assert (good.status, good.out) == (0, "We receive it.")
    assert (broken.status, "broken.gguf is not a model" in broken.err) == (3, True)
    assert (missing.status, "missing.gguf" in missing.err) == (2, True)


def test_a_hub_that_does_not_have_the_model_gives_one_line(project, server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.root)
    ran = project.run("refine", "-", "--check", SPELL, "--model", "local:no/such", "--json", stdin=b"teh")
    assert ran.status == 3
    assert ran.json["error"].startswith("could not download no/such")


def test_a_repository_of_gguf_files_gives_its_fastest_whole_model():
    files = ["README.md", "m-F16.gguf", "m-Q4_0-00001-of-00002.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_0.gguf"]
    assert choose_gguf(files) == "m-Q4_K_M.gguf"


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "steps"])
def test_each_strategy_runs_on_a_real_model_from_the_library_and_the_command(project, strategy):
    judges = {"polish": {}, "self-refine": {"rubric": str(project.write("r.md", "- It is polite.\n"))}}
    keywords = {"strategy": strategy, "model": f"local:{SMALL}", "rounds": 1, **judges.get(strategy, {})}
    spelt = [] if strategy in judges else [SPELL]
    result = refine(text="We recieve it.", checks=map(checks.command, spelt), **keywords)
    flags = [*(f"--{key}={value}" for key, value in keywords.items()), *(f"--check={line}" for line in spelt)]
    ran = project.run("refine", "-", "--json", *flags, stdin=b"We recieve it.").json
    assert (result.error, ran["error"], result.usage.calls > 0, ran["usage"]["calls"] > 0) == (None, None, True, True)
    assert not spelt or result.text == ran["text"] == "We receive it."


def test_a_real_model_answers_in_steps_whose_sums_hold():
    task = "A box holds 12 eggs. How many are in 3 boxes?"
    result = refine(task=task, strategy="steps", checks=[checks.arithmetic()], model=f"local:{SMALL}", rounds=8)
    assert (result.passed, "36" in result.text.splitlines()[-1]) == (True, True)


def test_items_of_a_batch_that_share_the_model_each_get_their_own_reply(project):
    things = "parcels", "letters", "apples", "tickets", "flowers"
    project.write_lines("items.jsonl", [{"text": f"We recieve {thing}."} for thing in things])
    project.run("batch", "items.jsonl", "--output", "out.jsonl", "--check", SPELL, "--model", f"local:{SMALL}")
    assert [row["text"] for row in project.rows] == [f"We receive {thing}." for thing in things]
