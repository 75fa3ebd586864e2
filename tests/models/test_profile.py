"""What a model can do is known from its name or its file, apart from where it is hosted."""

import os
import struct
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.chat import ModelProfile
from burnish.models.embedded.gguf_header import general_metadata
from burnish.models.profile import profile_of, size_in_name

SMALL = """local local:HuggingFaceTB/SmolLM3-3B local:HuggingFaceTB/SmolLM2-135M-Instruct local:some/model
ollama:llama3.2:1b ollama:qwen2.5:0.5b-instruct-q4_K_M ollama:phi3:3.8b ollama:gemma3:270m
openrouter:meta-llama/llama-3.2-3b-instruct:free openai:stablelm-2-1_6b local:a/b-7B-drafts/draft-0.5B.gguf"""
NOT_SMALL = """ollama:qwen3 ollama:qwen3:4b ollama:qwen3:30b-a3b ollama:mixtral:8x7b openai:moe-4x1.5b
openai:gpt-4o-mini openai:Qwen1.5-MoE-A2.7B openai:qwen-turbo-1m openai:llama-3.1_8b openai:llama_3_8b
openai:model-4bit anthropic:claude-3-5-haiku local:Qwen/Qwen2.5-7B-Instruct-1M local:a/Llama-3.3-70B-GGUF/q4.gguf"""


def string(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def gguf(**general):
    entries = [string("general.tags") + struct.pack("<IIQ", 9, 8, 1) + string("chat")]
    for key, value in general.items():
        typed = struct.pack("<I", 8) + string(value) if isinstance(value, str) else struct.pack("<IQ", 10, value)
        entries.append(string(f"general.{key}") + typed)
    return struct.pack("<4sIQQ", b"GGUF", 3, 0, len(entries)) + b"".join(entries)


@pytest.mark.parametrize("spec", SMALL.split() + NOT_SMALL.split())
def test_a_model_of_under_four_billion_parameters_is_small(spec):
    assert profile_of(spec).small == (spec in SMALL.split())


def test_only_the_embedded_host_holds_a_reply_to_a_frame_or_a_grammar():
    assert profile_of("ollama:llama3.2:1b") == ModelProfile(small=True)
    assert profile_of("local:a/b-70B") == ModelProfile(holds_frame=True, holds_grammar=True)


@pytest.mark.parametrize(
    ("name", "head", "length", "small"),
    [
        ("m-1b.gguf", gguf(size_label="70B"), 1000, False),
        ("m-70b.gguf", gguf(size_label="1.7B"), 1000, True),
        ("m.gguf", gguf(parameter_count=8 * 10**9), 1000, False),
        ("m-70b.gguf", gguf(), 1000, False),
        ("m.gguf", gguf(), 4 * 10**9, False),
        ("m.gguf", b"not a model", 1000, True),
    ],
)
def test_a_file_is_sized_by_its_metadata_then_its_name_then_its_length(tmp_path, name, head, length, small):
    path = tmp_path / name
    path.write_bytes(head)
    os.truncate(path, length)
    assert profile_of(f"local:{path}").small == small
    path.unlink()


@given(st.integers(0, 120), st.binary(max_size=40))
def test_a_damaged_header_is_read_as_far_as_it_goes(tmp_path, kept, noise):
    path = tmp_path / "m.gguf"
    path.write_bytes(gguf(size_label="3B")[:kept] + noise)
    assert isinstance(general_metadata(path), dict)


@given(st.text("abmx0179._-:/"), st.integers(1, 999))
def test_a_size_in_the_last_part_of_a_name_counts_whatever_comes_before(start, billions):
    assert size_in_name(f"{start}/model:{billions}b") == billions * 1e9


def test_the_profile_imports_no_model_library():
    code = "import sys; from burnish.models.profile import profile_of; profile_of('local'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic_ai", "openai", "anthropic", "numpy", "gguf", "xllamacpp"} & set(loaded)
