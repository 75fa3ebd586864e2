"""The hosted providers. To add one, give it a row in `PROVIDERS`, and a function that connects to it.

A model library is imported only when a connection is made. Its own retries and tag handling are turned off.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from burnish.core.errors import ModelError, UsageError

if TYPE_CHECKING:
    from pydantic_ai.models import Model

# pydantic-ai would cut <think>…</think> out of any part of a reply, and a document may hold those tags.
NO_TAGS = ("<\0>", "</\0>")


@dataclass(frozen=True)
class Endpoint:
    """Which model to connect to, where, and with what key."""

    provider: str
    name: str
    key: str
    base_url: str | None
    """The user's `--base-url`, if any."""


@dataclass(frozen=True)
class Provider:
    """All that Burnish knows of one provider."""

    connect: Callable[[Endpoint], "Model[Any]"]
    key_variables: tuple[str, ...]
    """The environment variables that may hold its key. The first that is set counts."""
    needs_key: bool = True
    is_free: Callable[[str], bool] = lambda name: False
    """Whether the model of this name costs nothing. Other prices are looked up under the provider's name."""


def _anthropic(endpoint: Endpoint) -> "Model[Any]":
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    # This client adds /v1 itself, where OpenAI's expects it in the address.
    address = endpoint.base_url and endpoint.base_url.rstrip("/").removesuffix("/v1")
    client = AsyncAnthropic(api_key=endpoint.key, base_url=address, max_retries=0)
    return AnthropicModel(endpoint.name, provider=AnthropicProvider(anthropic_client=client))


def _google(endpoint: Endpoint) -> "Model[Any]":
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    once = HttpRetryOptions(attempts=1)
    provider = GoogleProvider(api_key=endpoint.key, base_url=endpoint.base_url, retry_options=once)
    return GoogleModel(endpoint.name, provider=provider)


def _openai(endpoint: Endpoint) -> "Model[Any]":
    from pydantic_ai.providers.openai import OpenAIProvider

    return _chat_completions(endpoint, OpenAIProvider, endpoint.base_url)


def _ollama(endpoint: Endpoint) -> "Model[Any]":
    from pydantic_ai.providers.ollama import OllamaProvider

    address = endpoint.base_url or os.environ.get("OLLAMA_BASE_URL") or "http://localhost:11434"
    return _chat_completions(endpoint, OllamaProvider, address.rstrip("/").removesuffix("/v1") + "/v1")


def _openrouter(endpoint: Endpoint) -> "Model[Any]":
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    return _chat_completions(endpoint, OpenRouterProvider, endpoint.base_url or "https://openrouter.ai/api/v1")


PROVIDERS = {
    "openai": Provider(_openai, ("OPENAI_API_KEY",)),
    "anthropic": Provider(_anthropic, ("ANTHROPIC_API_KEY",)),
    "google": Provider(_google, ("GOOGLE_API_KEY", "GEMINI_API_KEY")),
    "ollama": Provider(_ollama, ("OLLAMA_API_KEY",), needs_key=False, is_free=lambda name: "cloud" not in name),
    "openrouter": Provider(_openrouter, ("OPENROUTER_API_KEY",)),
}


def connect(spec: str, base_url: str | None) -> "Model[Any]":
    """Make the client for `PROVIDER:NAME`. A server at the user's own address may do without a key."""
    prefix, _, name = spec.partition(":")
    provider = PROVIDERS[prefix]
    keys = (os.environ.get(variable, "").strip() for variable in provider.key_variables)
    key = next(filter(None, keys), None)
    if key is None and provider.needs_key and not base_url:
        raise UsageError(f"{spec} needs a key: set {provider.key_variables[0]}")
    return provider.connect(Endpoint(prefix, name, key or "none", base_url))


def without_keys(message: str) -> str:
    """Hide every provider's key in a message, since a server may quote the key that it refuses."""
    for provider in PROVIDERS.values():
        for variable in provider.key_variables:
            key = os.environ.get(variable, "")
            if len(key) > 7:
                message = message.replace(key, "[key]")
    return message


def _chat_completions(endpoint: Endpoint, provider_class: Callable[..., Any], address: str | None) -> "Model[Any]":
    """Connect to any server that speaks OpenAI's Chat Completions."""
    from openai import AsyncOpenAI
    from openai.types.chat import ChatCompletion
    from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile

    provider, name = endpoint.provider, endpoint.name

    class Lenient(OpenAIChatModel):
        def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
            """Fill in a reply. Compatible servers leave fields out, and some report an error under status 200."""
            body = response.model_dump(warnings=False)
            if not body.get("choices"):
                raise ModelError(f"{provider}:{name} gave no reply: {server_message(body) or 'no choices'}")
            for index, choice in enumerate(body["choices"]):
                choice.update(index=index, message={**(choice.get("message") or {}), "role": "assistant"})
            if usage := body.get("usage"):
                usage.update({f"{n}_tokens": usage.get(f"{n}_tokens") or 0 for n in ("prompt", "completion", "total")})
            body.update(id=body.get("id") or "", model=body.get("model") or name, object="chat.completion")
            return LenientChatCompletion.model_validate(body)

    client = AsyncOpenAI(api_key=endpoint.key, base_url=address, max_retries=0)
    # Other servers honour only the older field, max_tokens.
    newer_field = client.base_url.host.endswith(("openai.com", "azure.com"))
    profile = OpenAIModelProfile(thinking_tags=NO_TAGS, openai_chat_supports_max_completion_tokens=newer_field)
    return Lenient(name, provider=provider_class(openai_client=client), profile=profile)


def server_message(body: object) -> str | None:
    """The sentence inside an error body, however the server nests it."""
    while isinstance(body, dict | list):
        body = next(iter(body), None) if isinstance(body, list) else _first(body, "error", "message", "detail")
    return " ".join(str(body).split())[:300] if body else None


def _first(body: dict[str, object], *keys: str) -> object:
    return next(filter(None, map(body.get, keys)), None)
