"""Turn a SmolLM2 or SmolLM3 safetensors checkpoint into a quantised GGUF file, without torch."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (importing it teaches numpy to read bfloat16)
import numpy as np
from safetensors import safe_open

from burnish.core.errors import ModelError

Q4, Q8 = gguf.GGMLQuantizationType.Q4_0, gguf.GGMLQuantizationType.Q8_0
# Four bits ruin a model this narrow, and it is fast enough at eight.
NARROW = 1024
ADVICE = "Only SmolLM2 and SmolLM3 checkpoints are converted; for any other, name a GGUF file or repository."


@dataclass(frozen=True)
class Family:
    """What llama.cpp must be told about one kind of checkpoint."""

    architecture: gguf.MODEL_ARCH
    pre_tokenizer: str
    """llama.cpp's name for the rule that splits text into words."""
    pre_tokenizer_mark: str
    """A part of `pre_tokenizer` in tokenizer.json that shows that the checkpoint splits by that rule."""
    template_prefix: str = ""


# Thinking is turned off in the template itself. Where llama.cpp finds that a template can think, it opens a
# prefilled reply with `<think></think>`, without the line ends that the model was trained on.
NO_THINKING = "{%- set enable_thinking = false -%}"
# By the `model_type` in config.json.
FAMILIES = {
    "llama": Family(gguf.MODEL_ARCH.LLAMA, "smollm", '"Digits"'),
    "smollm3": Family(gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe", "p{N}{1,3}", NO_THINKING),
}


def require_convertible(folder: Path) -> None:
    """Raise `ModelError` if a checkpoint's config shows it cannot be converted, before its weights are downloaded."""
    try:
        config = _read(folder / "config.json")
        splitter = json.dumps(_read(folder / "tokenizer.json").get("pre_tokenizer"))
        template = _chat_template(folder)
    except (OSError, ValueError) as error:
        raise ModelError(f"the model's configuration cannot be read ({error}). {ADVICE}") from error
    family = FAMILIES.get(config.get("model_type"))
    if family is None or family.pre_tokenizer_mark not in splitter or not _has_usual_positions(config):
        raise ModelError(f"this {config.get('model_type')} checkpoint cannot be converted. {ADVICE}")
    if not template:
        raise ModelError("the model has no chat template; choose an instruction-tuned one")


def convert(folder: Path, target: Path, progress: Callable[[int, int], None]) -> None:
    config = _read(folder / "config.json")
    architecture = FAMILIES[config["model_type"]].architecture
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    shards: list[Any] = [safe_open(path, "np") for path in sorted(folder.glob("*.safetensors"))]
    tensors = [(shard, key) for shard in shards for key in shard.keys()]  # noqa: SIM118  (not a dict)
    for done, (shard, key) in enumerate(tensors, 1):
        name = names.get_name(key, try_suffixes=(".weight",))
        if name is None:
            raise ModelError(f"the checkpoint holds an unknown tensor, {key}. {ADVICE}")
        _add_tensor(writer, name, shard.get_tensor(key).astype(np.float32), config)
        progress(done, len(tensors))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _chat_template(folder: Path) -> Any:
    """The template in a file of its own, else the one in the tokenizer's configuration, else None."""
    path = folder / "chat_template.jinja"
    if path.exists():
        return path.read_text(encoding="utf-8")
    return _read(folder / "tokenizer_config.json").get("chat_template")


def _has_usual_positions(config: dict[str, Any]) -> bool:
    """Whether rotary positions are unscaled and, in SmolLM3, skip every fourth layer, as llama.cpp assumes."""
    if config.get("rope_scaling"):
        return False
    rotates = config.get("no_rope_layers") or []  # despite its name, 1 marks a layer that has them
    return all(bool(flag) == (layer % 4 != 0) for layer, flag in enumerate(rotates, 1))


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    family, tokenizer = FAMILIES[config["model_type"]], _read(folder / "tokenizer.json")
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    types = {}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        # llama.cpp leaves control tokens out of a reply, and SmolLM3 has tokens for text such as `<code>`.
        types[added["id"]] = gguf.TokenType.CONTROL if added.get("special", True) else gguf.TokenType.USER_DEFINED
    numbers = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list([tokens.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([types.get(number, gguf.TokenType.NORMAL) for number in numbers])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(family.template_prefix + _chat_template(folder))


def _add_tensor(writer: gguf.GGUFWriter, name: str, values: Any, config: dict[str, Any]) -> None:
    if values.ndim == 1:
        writer.add_tensor(name, values)
        return
    if ".attn_q." in name or ".attn_k." in name:
        # The checkpoint keeps the two halves of each rotary pair apart; llama.cpp interleaves them.
        heads = config["num_attention_heads" if ".attn_q." in name else "num_key_value_heads"]
        values = values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
    kind = Q4 if name.startswith("blk.") and config["hidden_size"] > NARROW else Q8
    writer.add_tensor(name, gguf.quants.quantize(values, kind), raw_dtype=kind)
