"""Make the pydantic-ai model that a SPEC names, with the right address and key."""

import inspect
import os
from typing import Any

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class

from burnish.core.errors import UsageError
from burnish.models import SPEC_FORMS
from burnish.models.options import ModelOptions

OWN_SERVER_KEY = "BURNISH_API_KEY"


def connect(spec: str, options: ModelOptions) -> tuple[Model[Any], str | None]:
    """Return the model for `PROVIDER:NAME`, and where its key is read from, if that is one place.

    A provider's key never goes to `--base-url`. That server has a variable of its own, and may do without a key.
    """
    prefix, _, name = spec.partition(":")
    try:
        kind = _provider_class(prefix, spec)
        variables = (OWN_SERVER_KEY,) if options.base_url else kind.credential_env_vars
        variable = next((each for each in variables if _value_of(each)), next(iter(variables), None))
        key = options.api_key.strip() if options.api_key else variable and _value_of(variable)
        if variable and not key and not options.base_url:
            raise UsageError(f"{spec} needs a key: set {variable}")
        provider = _provider(prefix, kind, (key or "none") if key or variable else None, options)
        model = _model(prefix, name, provider)
    except (ImportError, UserError) as error:  # each names the package or the variable that is missing
        raise UsageError(f"{spec} cannot be used. {error}") from error
    except (OSError, ValueError, httpx2.InvalidURL) as error:
        raise UsageError(
            f"{spec} cannot be used: {error}. Check its address, and any proxy or certificate variable, "
            "such as HTTPS_PROXY or SSL_CERT_FILE"
        ) from error
    if options.base_url:
        _forget_account(provider.client)
    return model, "api_key" if options.api_key else variable


def _value_of(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _provider_class(prefix: str, spec: str) -> type[Provider[Any]]:
    try:
        return infer_provider_class(prefix)
    except ValueError:
        raise UsageError(f"unknown model {spec!r}; use {SPEC_FORMS}") from None


def _provider(prefix: str, kind: type[Provider[Any]], key: str | None, options: ModelOptions) -> Provider[Any]:
    arguments: dict[str, Any] = {}
    if key:
        arguments["api_key"] = key
    if address := _address(prefix, options):
        arguments["base_url"] = address
    if options.query:
        arguments["http_client"] = httpx2.AsyncClient(params=options.query)
    if arguments.keys() <= inspect.signature(kind).parameters.keys() and not prefix.startswith("gateway/"):
        return kind(**arguments)
    if options.base_url:
        raise UsageError(f"{prefix} takes no such --base-url. For a server like OpenAI's, use --model openai:NAME")
    if options.api_key:
        raise UsageError(f"{prefix} takes no api_key; set its own variables")
    return infer_provider(prefix)


def _address(prefix: str, options: ModelOptions) -> str | None:
    """The address to give the provider's client, if not its own. Users may give it with `/v1` or without."""
    if prefix == "ollama":
        address = options.address or os.environ.get("OLLAMA_BASE_URL") or "http://localhost:11434"
        return address.rstrip("/").removesuffix("/v1") + "/v1"
    if prefix == "anthropic" and options.address:
        return options.address.rstrip("/").removesuffix("/v1")
    return options.address


def _model(prefix: str, name: str, provider: Provider[Any]) -> Model[Any]:
    if prefix in ("openai", "openai-chat"):  # pydantic-ai takes `openai` for the Responses API, which few servers have
        from burnish.models.hosted.compatible import compatible_model

        return compatible_model(name, provider)
    if prefix == "openrouter" and "/" not in name:  # its own routers, such as `auto`, stand under its own name
        name = f"openrouter/{name}"
    return infer_model(f"{prefix}:{name}", lambda _: provider)


def _forget_account(client: object) -> None:
    """Drop the headers that OpenAI's and Anthropic's clients take from variables, which are for the provider alone."""
    for name, nothing in ("organization", None), ("project", None), ("_custom_headers", dict[str, str]()):
        if name in vars(client):
            setattr(client, name, nothing)
