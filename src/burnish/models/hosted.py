"""Any model that pydantic-ai can reach, behind the `Model` protocol."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    UserPromptPart,
)
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from burnish.core.chat import Prompt, Reply, estimate_tokens
from burnish.core.errors import ModelError
from burnish.models.prices import FREE, price_of
from burnish.models.providers import NO_TAGS, connect, server_message, without_keys

TIMEOUT = 600
LONGEST_REPLY = 5_000_000
_NEWER_FIELD = "openai_chat_supports_max_completion_tokens"
# Reasoning counts against the output limit before any of the answer is written.
REASONING_TOKENS = 4096


class HostedModel:
    """A model on a server, given as `PROVIDER:NAME` or as a pydantic-ai model object."""

    def __init__(self, spec: object, base_url: str | None) -> None:
        self._owned = isinstance(spec, str)
        self._model = (
            connect(spec, base_url)
            if isinstance(spec, str)
            else _with_profile(cast("Model[Any]", spec), thinking_tags=NO_TAGS)
        )
        self._name = spec if isinstance(spec, str) else f"{self._model.system}:{self._model.model_name}"
        self._reasons = bool(self._model.profile.get("supports_thinking"))
        # Models that reason refuse a temperature, or do worse with a low one.
        self._takes_temperature = not self._reasons
        self._first, self._unpriced = self._model, set[str | None]()
        self.reasoning_tokens = REASONING_TOKENS if self._reasons else 0

    async def complete(self, prompt: Prompt) -> Reply:
        limit, model, warm = prompt.output_limit, self._model, self._takes_temperature
        settings = ModelSettings(max_tokens=limit, timeout=TIMEOUT)
        if warm:
            settings["temperature"] = prompt.temperature
        try:
            response = await model_request(model, _messages(prompt), model_settings=settings, instrument=False)
        except ModelError:
            raise
        except Exception as error:  # a server can make a client library raise anything at all
            if isinstance(error, exceptions.ModelHTTPError) and self._adapts(error, model, warm=warm):
                raise ModelError(f"{self._name} refused a setting", transient=True, wait=0, free=True) from error
            raise self._explain(error) from error
        text = "".join(part.content for part in response.parts if isinstance(part, TextPart))
        usage = response.usage
        if len(text) > LONGEST_REPLY:
            raise ModelError(f"{self._name} sent a reply of more than the limit, {LONGEST_REPLY:,} characters")
        self._refuse_truncation(prompt, usage.input_tokens)
        if usage.output_tokens > limit:
            self._switch_limit_field()
        counted = bool(usage.input_tokens and (usage.output_tokens or not text))
        cut_off = response.finish_reason in ("length", "content_filter", "error") or usage.output_tokens >= limit
        # Google's OTHER and Anthropic's pause_turn are unfinished too, and pydantic-ai has no name for them.
        cut_off |= (response.provider_details or {}).get("finish_reason") in ("OTHER", "pause_turn")
        if not counted:
            sent = sum(estimate_tokens(message.text) for message in prompt.messages)
            usage = replace(usage, input_tokens=usage.input_tokens or sent)
            usage = replace(usage, output_tokens=usage.output_tokens or estimate_tokens(text))
        cost = self._cost(replace(response, usage=usage))
        return Reply(text, cut_off, usage.input_tokens, usage.output_tokens, cost, estimated=not counted)

    def _cost(self, response: ModelResponse) -> float | None:
        """What a reply cost, if known. A missing price is sought only once, since that reads the whole table."""
        if price_of(self._name) == FREE:
            return 0.0
        if response.model_name not in self._unpriced:
            with suppress(LookupError, ValueError, AssertionError):
                return float(response.cost().total_price)
            self._unpriced.add(response.model_name)
        return None

    def _adapts(self, error: exceptions.ModelHTTPError, model: Model[Any], *, warm: bool) -> bool:
        """Whether another try will differ, from this change or one that a concurrent call has made."""
        complaint = str(error.body).lower() if error.status_code in (400, 422) else ""
        if "temperature" in complaint and warm:
            self._takes_temperature = False
            return True
        refused = re.search(
            r"unsupported|not supported|unknown|unrecognized|not permitted|instead|unexpected", complaint
        )
        if refused and re.search("max_(?:completion_)?tokens", complaint) and model is self._first:
            self._switch_limit_field()
            return self._model is not model
        return False

    def _switch_limit_field(self) -> None:
        """Send the output limit under its other name. Chat Completions has two, and servers honour only one."""
        if self._model is self._first and hasattr(self._model, "validate_completion"):
            newer = dict(self._model.profile).get(_NEWER_FIELD, True)
            self._model = _with_profile(self._model, **{_NEWER_FIELD: not newer})

    def _refuse_truncation(self, prompt: Prompt, read: int) -> None:
        """Raise if the server read only part of the prompt. Ollama, for one, silently drops what does not fit."""
        words = [word for message in prompt.messages for word in message.text.split()]
        least, likely = 0.7 * max(len(words), sum(map(len, words)) / 10), sum(map(len, words)) // 4 + len(words) // 4
        at_a_limit = any(0 <= size - read < 8 for size in (2048, 4096, 8192)) and likely > 1.3 * read
        if read and (least - read > 300 or at_a_limit):
            raise ModelError(
                f"{self._name} read only {read:,} of about {likely:,} tokens, so its reply is not trusted. Its context "
                f"size seems to be {read:,}: raise that on the server (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)"
            )

    async def close(self) -> None:
        if self._owned:
            client = cast("Any", self._model).client
            await (client.aio.aclose() if hasattr(client, "aio") else client.close())

    def _explain(self, error: Exception) -> ModelError:
        if isinstance(error, exceptions.ModelHTTPError):
            status = error.status_code
            cause = {401: "refused the key", 403: "refused access", 404: "was not found"}.get(status, "failed")
            message = f"{cause} (HTTP {status}): {server_message(error.body) or 'no reason given'}"
            transient = status in (408, 409, 429) or status >= 500
            transient = transient and not isinstance(error, exceptions.ModelQuotaExceededError)
        elif isinstance(error, exceptions.ModelConnectionError):
            message, transient = f"could not be reached at {self._model.base_url}: {error}", True
        else:
            detail = server_message(getattr(error, "body", None)) or " ".join(str(error).split())[:300]
            message, transient = f"gave a reply that cannot be read: {detail}", False
        status = error.status_code if isinstance(error, exceptions.ModelHTTPError) else 500
        return ModelError(
            f"{self._name} {without_keys(message)}",
            transient=transient,
            wait=getattr(error, "retry_after", None),
            free=status < 500 or status in (503, 529),
            crowded=status in (429, 529),
        )


def _with_profile(model: Model[Any], **changes: object) -> Model[Any]:
    """Copy a model with changes to its pydantic-ai profile. The original may be the user's own object."""
    twin = object.__new__(type(model))
    vars(twin).update(vars(model), profile={**model.profile, **changes})
    return twin


def _messages(prompt: Prompt) -> list[ModelMessage]:
    messages: list[ModelMessage] = []
    parts: list[ModelRequestPart] = []
    for message in prompt.messages:
        if message.role == "assistant":
            messages += ModelRequest(parts), ModelResponse([TextPart(message.text)])
            parts = []
        else:
            parts.append((SystemPromptPart if message.role == "system" else UserPromptPart)(message.text))
    return [*messages, ModelRequest(parts)]
