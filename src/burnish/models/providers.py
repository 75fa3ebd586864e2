"""The hosted providers. To add one, give it a row in `PROVIDERS`, and a function that connects to it.

A model library is imported only when a connection is made, and its own retries are turned off.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from burnish.core.errors import UsageError
from burnish.models.connection import Connection, ModelOptions

OWN_SERVER_KEY = "BURNISH_API_KEY"


@dataclass(frozen=True)
class Endpoint:
    """Which model to connect to, and with what key."""

    provider: str
    name: str
    key: str
    options: ModelOptions


@dataclass(frozen=True)
class Provider:
    """All that Burnish knows of one provider."""

    connect: Callable[[Endpoint], Connection]
    key_variables: tuple[str, ...]
    """The environment variables that may hold its key. The first that is set counts."""
    needs_key: bool = True
    is_free: Callable[[str], bool] = lambda name: False
    """Whether the model of this name costs nothing. Other prices are looked up under the provider's name."""


def _anthropic(endpoint: Endpoint) -> Connection:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    from burnish.models.through_pydantic_ai import PydanticAiConnection

    options = endpoint.options
    # This client adds /v1 itself, where OpenAI's expects it in the address.
    address = options.address and options.address.rstrip("/").removesuffix("/v1")
    client = AsyncAnthropic(api_key=endpoint.key, base_url=address, default_query=options.query, max_retries=0)
    model = AnthropicModel(endpoint.name, provider=AnthropicProvider(anthropic_client=client))
    return PydanticAiConnection(model, options, owned=True)


def _google(endpoint: Endpoint) -> Connection:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    from burnish.models.through_pydantic_ai import PydanticAiConnection

    if endpoint.options.query:
        raise UsageError("Google's client takes no --base-url with a query; give a key with --header")
    once = HttpRetryOptions(attempts=1)
    provider = GoogleProvider(api_key=endpoint.key, base_url=endpoint.options.address, retry_options=once)
    return PydanticAiConnection(GoogleModel(endpoint.name, provider=provider), endpoint.options, owned=True)


def _openai(endpoint: Endpoint) -> Connection:
    return _chat_completions(endpoint, endpoint.options.address)


def _ollama(endpoint: Endpoint) -> Connection:
    address = endpoint.options.address or os.environ.get("OLLAMA_BASE_URL") or "http://localhost:11434"
    return _chat_completions(endpoint, address.rstrip("/").removesuffix("/v1") + "/v1")


def _openrouter(endpoint: Endpoint) -> Connection:
    # Its own routers, such as `auto`, stand under its own name.
    name = endpoint.name if "/" in endpoint.name else f"openrouter/{endpoint.name}"
    return _chat_completions(replace(endpoint, name=name), endpoint.options.address or "https://openrouter.ai/api/v1")


def _chat_completions(endpoint: Endpoint, address: str | None) -> Connection:
    from burnish.models.chat_completions import ChatCompletions

    return ChatCompletions(endpoint.provider, endpoint.name, endpoint.key, address, endpoint.options)


PROVIDERS = {
    "openai": Provider(_openai, ("OPENAI_API_KEY",)),
    "anthropic": Provider(_anthropic, ("ANTHROPIC_API_KEY",)),
    "google": Provider(_google, ("GOOGLE_API_KEY", "GEMINI_API_KEY")),
    "ollama": Provider(_ollama, ("OLLAMA_API_KEY",), needs_key=False, is_free=lambda name: "cloud" not in name),
    "openrouter": Provider(_openrouter, ("OPENROUTER_API_KEY",)),
}


def connect(spec: str, options: ModelOptions) -> tuple[Connection, str]:
    """Connect to `PROVIDER:NAME`, and name the variable that its key belongs in.

    A provider's key never goes to `--base-url`. That server has a variable of its own, and may do without a key.
    """
    prefix, _, name = spec.partition(":")
    provider = PROVIDERS[prefix]
    variables = (OWN_SERVER_KEY,) if options.base_url else provider.key_variables
    variable = next((each for each in variables if os.environ.get(each, "").strip()), variables[0])
    key = os.environ.get(variable, "").strip()
    if not key and provider.needs_key and not options.base_url:
        raise UsageError(f"{spec} needs a key: set {variable}")
    return provider.connect(Endpoint(prefix, name, key or "none", options)), variable


def without_keys(message: str, headers: Iterable[str]) -> str:
    """Mask providers' keys and the user's header values in a message, since a server may quote what it refuses."""
    keys = [os.environ.get(variable, "") for provider in PROVIDERS.values() for variable in provider.key_variables]
    for key in (*keys, os.environ.get(OWN_SERVER_KEY, ""), *(word for value in headers for word in value.split())):
        if len(key) > 7:
            message = message.replace(key, "[key]")
    return message
