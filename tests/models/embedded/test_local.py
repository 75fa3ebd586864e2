"""The embedded model: real weights, really downloaded, converted and run."""

import asyncio
import itertools
import json
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

from burnish import checks, refine
from burnish.core.chat import Message, Prompt
from burnish.core.errors import ModelError
from burnish.models.embedded import worker
from burnish.models.embedded.fetch import choose_gguf, fetch
from burnish.models.embedded.model import LocalModel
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


SERVING = """
import os, sys
from burnish.models.embedded import worker
server = worker.serve(sys.argv[1], 1)
print(server.listening_address, flush=True)
sys.stdin.read()
os._exit(0)
"""


def test_the_port_that_the_library_opens_is_locked():
    """The server is in a process of its own, since the library can hang when it is freed."""
    command = sys.executable, "-c", SERVING, fetch(SMALL, lambda *step: None)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        address = next(line.strip() for line in child.stdout if line.startswith("http"))
        request = urllib.request.Request(f"{address}/v1/completions", b'{"prompt": "a", "max_tokens": 1}')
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


THINKING_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.role == 'assistant' and not enable_thinking %}<think>\n\n</think>\n{% endif %}"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n"
    "{% if enable_thinking %}<think>{% else %}<think>\n\n</think>\n{% endif %}{% endif %}"
)


def write_smollm3(folder, chain, **changes):
    """Write a tiny checkpoint that is laid out like SmolLM3. After each token of `chain` it writes the next."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    alphabet = [chr(code) for code in (*printable, *range(256, 512 - len(printable)))]  # one for each byte
    vocabulary, added = [*alphabet, "ok"], ["<|im_start|>", "<|im_end|>", "<think>", "</think>", "<code>"]
    numbers = {token: number for number, token in enumerate([*vocabulary, *added])}
    width = 288
    config = {
        "model_type": "smollm3",
        "num_hidden_layers": 4,
        "no_rope_layers": [1, 1, 1, 0],
        "max_position_embeddings": worker.CONTEXT,
        "hidden_size": width,
        "intermediate_size": 32,
        "num_attention_heads": 9,
        "num_key_value_heads": 1,
        "rms_norm_eps": 1e-6,
        "rope_theta": 5e6,
        "vocab_size": len(numbers),
        "bos_token_id": numbers["<|im_start|>"],
        "eos_token_id": numbers["<|im_end|>"],
    }
    tokenizer = {
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": r"\p{L}+|\p{N}{1,3}"}},
        "added_tokens": [{"id": numbers[token], "content": token, "special": "|" in token} for token in added],
        "model": {"vocab": {token: numbers[token] for token in vocabulary}, "merges": [["o", "k"]]},
    }
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config | changes))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text("{}")
    (folder / "chat_template.jinja").write_text(THINKING_TEMPLATE)

    # The layers add nothing, so the last token alone chooses the next.
    head = np.zeros((len(numbers), width))
    for token, following in itertools.pairwise(chain):
        head[numbers[following], numbers[token]] = 1
    tensors = {
        "model.embed_tokens": np.eye(len(numbers), width),
        "model.norm": np.ones(width),
        "lm_head": head,
    }
    shapes = {
        "input_layernorm": width,
        "post_attention_layernorm": width,
        "self_attn.q_proj": (width, width),
        "self_attn.k_proj": (32, width),
        "self_attn.v_proj": (32, width),
        "self_attn.o_proj": (width, width),
        "mlp.gate_proj": (32, width),
        "mlp.up_proj": (32, width),
        "mlp.down_proj": (width, 32),
    }
    for layer, (name, shape) in itertools.product(range(4), shapes.items()):
        tensors[f"model.layers.{layer}.{name}"] = np.zeros(shape)
    weights = {f"{name}.weight": values.astype(np.float16) for name, values in tensors.items()}
    save_file(weights, folder / "model.safetensors")
    return str(folder)


def test_a_smollm3_checkpoint_is_converted_and_answers_without_thinking(tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_CACHE", str(tmp_path / "cache"))
    line_end = chr(256 + ord("\n"))
    source = write_smollm3(tmp_path / "tiny", [line_end, "<code>", "ok", "<|im_end|>"])
    model, asked = LocalModel(source, lambda event: None), (Message("user", "Hello"),)
    plain = asyncio.run(model.complete(Prompt(asked, 8)))
    prefilled = asyncio.run(model.complete(Prompt(asked, 8, frame=("<code>", "</code>"))))
    assert (plain.text, prefilled.text) == ("<code>ok", "<code>ok</code>")
    assert prefilled.input_tokens == plain.input_tokens + 1  # the opening is all that the prompt gained
    fields = gguf.GGUFReader(fetch(source, lambda *step: None)).fields
    assert fields["general.architecture"].contents() == "smollm3"
    assert fields["tokenizer.ggml.pre"].contents() == "smaug-bpe"


@pytest.mark.parametrize(
    "changes",
    [
        {"model_type": "qwen3"},
        {"model_type": "llama"},  # whose tokenizer would have to be SmolLM2's
        {"rope_scaling": {"type": "yarn", "factor": 2}},
        {"no_rope_layers": [1, 0, 1, 0]},
    ],
)
def test_a_checkpoint_that_would_convert_wrongly_is_refused(tmp_path, monkeypatch, changes):
    monkeypatch.setenv("BURNISH_CACHE", str(tmp_path / "cache"))
    with pytest.raises(ModelError, match="cannot be converted"):
        fetch(write_smollm3(tmp_path / "tiny", [], **changes), lambda *step: None)
