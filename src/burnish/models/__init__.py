"""Validate a model SPEC such as `ollama:qwen3`, and load it. Only loading imports a model library."""

import importlib.util
import os
import re
from pathlib import Path

from burnish.core.chat import Model
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice, Progress
from burnish.models.options import ModelOptions

DEFAULT_LOCAL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SPEC_FORMS = (
    "openai:NAME, anthropic:NAME, google:NAME, ollama:NAME, openrouter:NAME, "
    "another provider that pydantic-ai knows, local or local:REPO_OR_GGUF"
)


def spec_of(model: object, base_url: str | None) -> object:
    """Return `model`, else `BURNISH_MODEL`, else "local", and refuse a malformed one. API keys never pick a model."""
    spec = model if model is not None else os.environ.get("BURNISH_MODEL") or "local"
    if base_url is not None and not re.match(r"https?://[^\s/]+\S*$", base_url):
        raise UsageError(f"--base-url must start with http:// or https://, not {base_url!r}")
    if not isinstance(spec, str):
        if not hasattr(spec, "request") or not hasattr(spec, "model_name"):
            raise UsageError(f"model must be a SPEC or a pydantic-ai model, not {type(spec).__name__}")
        return spec
    provider, _, name = spec.partition(":")
    if spec != "local" and not (provider and name.strip()):
        raise UsageError(f"unknown model {spec!r}; use {SPEC_FORMS}")
    return spec


def name_of(spec: object) -> str:
    """The SPEC itself, or `SYSTEM:NAME` for a pydantic-ai model object."""
    return spec if isinstance(spec, str) else f"{getattr(spec, 'system', 'model')}:{getattr(spec, 'model_name', '')}"


def is_embedded(name: str) -> bool:
    """Whether Burnish runs the model itself. That says nothing of its size: see `profile_of`."""
    return name.partition(":")[0] == "local"


def embedded_source(spec: str) -> str:
    """The repository, folder or GGUF file that `local` or `local:SOURCE` names."""
    return spec.partition(":")[2] or DEFAULT_LOCAL


def load(spec: object, options: ModelOptions, emit: Emit, at_once: int = 1) -> Model:
    """Connect to the model, or prepare the embedded one. `at_once` is how many runs will share it."""
    if is_embedded(name_of(spec)):
        emit(Progress("Loading the model"))
        return _embedded(name_of(spec), options, emit, at_once)
    from burnish.models.hosted.model import HostedModel
    from burnish.models.hosted.sharing import shared_model

    model = shared_model(spec, options) if isinstance(spec, str) else HostedModel(spec, options)
    if model.deprecation:
        emit(Notice(model.deprecation))
    return model


def _embedded(spec: str, options: ModelOptions, emit: Emit, at_once: int) -> Model:
    if importlib.util.find_spec("xllamacpp") is None:
        raise UsageError(
            "the embedded model is not installed. Either install Burnish with its `local` extra "
            "(pip install '.[local]' in a clone), or name another model with --model or BURNISH_MODEL, "
            "such as ollama:qwen3"
        )
    from burnish.models.embedded.model import LocalModel

    source = embedded_source(spec)
    path = Path(source).expanduser()
    if not path.exists() and not re.fullmatch(r"\w[\w.-]*/[\w.-]+(?<!\.gguf)(?:/.+\.gguf)?", source):
        raise UsageError(f"{source} is neither a model on this machine nor a repository such as {DEFAULT_LOCAL}")
    return LocalModel(str(path.absolute()) if path.exists() else source, emit, at_once, options.temperature)
