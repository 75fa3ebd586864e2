"""A model on a server: what it is sent, what it is no longer sent once refused, and how far its reply is trusted."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from burnish.core.chat import Prompt, Reply, estimate_tokens
from burnish.core.errors import ModelError
from burnish.models import name_of
from burnish.models.hosted.errors import complaint_in, is_filtered, model_error, status_of
from burnish.models.hosted.messages import messages_of, reply_of
from burnish.models.hosted.providers import connect
from burnish.models.hosted.shared_prefix import SharedPrefixes
from burnish.models.options import ModelOptions
from burnish.models.prices import FREE, price_of
from burnish.text.secrets import masked, secrets_among

TIMEOUT = 1800
"""The timeout of one request, in seconds. It is long because a model may think for tens of thousands of tokens."""
LONGEST_UNSTREAMED = 21_333
"""The largest output limit that is sent without streaming. Anthropic allows no more, since idle connections drop."""
LONGEST_REPLY = 5_000_000
_CONTEXT_SIZES = [2**power for power in range(10, 19)]
# pydantic-ai would cut <think>…</think> out of any part of a reply, and a document may hold those tags.
_NO_TAGS = ("<\0>", "</\0>")
# Later versions of Anthropic's API refuse a temperature for every model.
_LAST_WITH_TEMPERATURE = "2023-06-01"
# In Chat Completions the output limit has two names, and a server honours only one. This key of a profile chooses.
_NEWER_LIMIT_NAME = "openai_chat_supports_max_completion_tokens"
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unknown|unrecognized|not permitted|instead|unexpected")


class HostedModel:
    """The model that a SPEC names, or a pydantic-ai model object. The user's own object is never changed or closed."""

    def __init__(self, spec: object, options: ModelOptions) -> None:
        self._name, self._options, is_ours = name_of(spec), options, isinstance(spec, str)
        model, self._key_variable = connect(spec, options) if isinstance(spec, str) else (cast("Model", spec), None)
        profile = dict(model.profile)
        changes: dict[str, object] = {"thinking_tags": _NO_TAGS, "openai_chat_streaming_requires_finish_reason": True}
        self.deprecation = _deprecation(model)
        changes["deprecation"] = None  # else each request warns
        if options.effort and model.system in ("openai", "ollama"):  # their names do not say which models think
            changes["supports_thinking"] = True
        self._model = _with_profile(model, changes)
        self._with_other_limit_name = _with_profile(
            self._model, {_NEWER_LIMIT_NAME: not profile.get(_NEWER_LIMIT_NAME, True)}
        )
        thinks = bool(profile.get("thinking_always_enabled") or profile.get("thinking_enabled_by_default"))
        self.thinks = options.effort != "none" if options.effort else thinks
        self._takes_temperature = not profile.get("anthropic_disallows_sampling_settings")
        self._can_stream = is_ours
        self._prefixes = SharedPrefixes() if model.system == "anthropic" else None
        self._unpriced = set[str | None]()
        self._own_settings = _own_settings(model) if is_ours else {}

    async def complete(self, prompt: Prompt) -> Reply:
        temperature = self._temperature(prompt)
        try:
            reply = await self._send(prompt, temperature)
            _refuse_truncation(prompt, reply.input_tokens)
        except ModelError as error:
            error.args = (f"{self._name} {self._without_keys(str(error))}",)
            raise
        reply = replace(
            reply, temperature=temperature, cut_off=reply.cut_off or reply.output_tokens >= prompt.output_limit
        )
        if not (reply.input_tokens and (reply.output_tokens or not reply.text)):
            reply = _estimated(prompt, reply)
        return replace(reply, cost=0.0) if price_of(self._name) == FREE else reply

    async def close(self) -> None:
        """Do nothing, since a run does not own the client."""

    async def disconnect(self) -> None:
        async with self._model:  # leaving it closes the provider's connections
            pass

    def _temperature(self, prompt: Prompt) -> float | None:
        """Return the user's temperature, else the prompt's, or None to leave the model its own default.

        The prompt's is left out if the model refuses one, or if it thinks, since it then does worse at a low one.
        """
        if self._options.temperature is not None:
            return self._options.temperature
        return prompt.temperature if self._takes_temperature and not prompt.thinks else None

    async def _send(self, prompt: Prompt, temperature: float | None) -> Reply:
        model, is_streamed = self._model, self._can_stream and prompt.output_limit > LONGEST_UNSTREAMED
        try:
            response = await self._request(model, prompt, temperature, is_streamed=is_streamed)
        except ModelError:
            raise
        except Exception as error:  # a server can make a client library raise anything at all
            if is_filtered(error):
                return Reply("", cut_off=True, refusal="content_filter")
            failure = model_error(error, model.base_url)
            if self._drop_refused_setting(error, model, temperature, is_streamed=is_streamed):
                failure = ModelError("refused a setting", transient=True, wait=0, free=failure.free)
            elif status_of(error) == 401 and self._key_variable:
                failure = ModelError(f"{failure} (its key is read from {self._key_variable})", free=True)
            raise failure from error
        reply = reply_of(response, self._cost(response), is_streamed=is_streamed)
        if len(reply.text) > LONGEST_REPLY:
            raise ModelError(f"sent a reply of more than the limit, {LONGEST_REPLY:,} characters")
        if reply.output_tokens > prompt.output_limit:
            self._model = self._with_other_limit_name
        return reply

    async def _request(
        self, model: Model, prompt: Prompt, temperature: float | None, *, is_streamed: bool
    ) -> ModelResponse:
        marks = self._prefixes.marks(prompt) if self._prefixes else []
        messages, settings = messages_of(prompt, marks), self._settings(prompt, temperature, marks)
        if not is_streamed:
            return await model_request(model, messages, model_settings=settings, instrument=False)
        async with model_request_stream(model, messages, model_settings=settings, instrument=False) as stream:
            async for _ in stream:
                pass
            return stream.get()

    def _settings(self, prompt: Prompt, temperature: float | None, marks: list[int]) -> ModelSettings:
        settings: dict[str, Any] = {**self._own_settings, "max_tokens": prompt.output_limit}
        headers = dict(self._options.headers)
        if temperature is not None:
            settings["temperature"] = temperature
            if self._model.system == "anthropic":
                headers = {"anthropic-version": _LAST_WITH_TEMPERATURE, **headers}
        if effort := self._options.effort:
            settings["thinking"] = effort != "none" and effort
        if headers:
            settings["extra_headers"] = headers
        if marks[:1] == [0]:  # only the instructions are shared
            settings["anthropic_cache_instructions"] = True
        return cast("ModelSettings", settings)

    def _drop_refused_setting(
        self, error: Exception, model: Model, temperature: float | None, *, is_streamed: bool
    ) -> bool:
        """If the server refused a setting that the user did not ask for, stop sending it, and return True."""
        complaint = complaint_in(error)
        if "temperature" in complaint and temperature is not None and self._options.temperature is None:
            self._takes_temperature = False
            self.thinks = self._options.effort != "none"  # only such models refuse one
            return True
        # A server that ignores the request for a stream sends a plain body, which has no events.
        if is_streamed and (re.search(r"\bstream", complaint) or isinstance(error, exceptions.ModelEmptyResponseError)):
            self._can_stream = False
            return True
        if re.search("max_(?:completion_)?tokens", complaint) and _UNKNOWN_FIELD.search(complaint):
            self._model = self._with_other_limit_name
            return model is not self._model
        return False

    def _cost(self, response: ModelResponse) -> float | None:
        """What a reply cost, by the server or else by the table. A missing price is sought once, since that is slow."""
        if response.usage.cost is not None:
            return float(response.usage.cost)
        if response.model_name not in self._unpriced:
            with suppress(LookupError, ValueError, AssertionError):
                return float(response.cost().total_price)
            self._unpriced.add(response.model_name)
        return None

    def _without_keys(self, message: str) -> str:
        """Mask keys and the user's header values, since a server may quote what it refuses."""
        given = *dict(self._options.headers).values(), self._options.api_key or ""
        words = [("GIVEN_SECRET", word) for value in given for word in value.split()]
        return masked(message, secrets_among([*os.environ.items(), *words]))


def _deprecation(model: Model) -> str | None:
    """What to tell the user, if the provider is retiring the model."""
    plan = model.profile.get("deprecation")
    if plan is None:
        return None
    when = f" on {plan.retirement_date}" if plan.retirement_date else ""
    instead = f", and recommends {plan.replacement}" if plan.replacement else ""
    return f"The provider of {model.model_name} has set it to retire{when}{instead}."


def _with_profile(model: Model, changes: dict[str, object]) -> Model:
    """Return a copy of the model, with the same client and a changed profile."""
    twin = object.__new__(type(model))
    vars(twin).update(vars(model), profile={**model.profile, **changes})
    return twin


def _own_settings(model: Model) -> dict[str, object]:
    """Return the settings for a model that Burnish made. Its client must not retry, since the meter counts each try."""
    settings: dict[str, object] = {"timeout": TIMEOUT}
    client = model.provider and model.provider.client
    if client and hasattr(client, "max_retries"):  # given as a setting, it would copy the client for each request
        client.max_retries = 0
    else:
        settings["max_retries"] = 0
    return {name: value for name, value in settings.items() if name not in model.unsupported_settings}


def _estimated(prompt: Prompt, reply: Reply) -> Reply:
    """Fill in the counts that the server left out."""
    read = reply.input_tokens or sum(estimate_tokens(message.text) for message in prompt.messages)
    written = reply.output_tokens or estimate_tokens(reply.text) + reply.thinking_tokens
    return replace(reply, input_tokens=read, output_tokens=written, cost=None, estimated=True)


def _refuse_truncation(prompt: Prompt, read: int) -> None:
    """Raise if the server read only part of the prompt.

    Ollama silently cuts what does not fit: to half its context and a few tokens, or in older versions to all of it.
    """
    words = [word for message in prompt.messages for word in message.text.split()]
    letters = sum(map(len, words))
    least, likely = 0.7 * max(len(words), letters / 10), letters // 4 + len(words) // 4
    halved = any(0 < read - size < 8 for size in _CONTEXT_SIZES)
    filled = any(0 <= size - read < 8 for size in (2048, 4096, 8192))
    if read and (least - read > 300 or (filled and likely > 1.3 * read) or (halved and likely > 1.5 * read)):
        size = 2 * (read - read % 8) if halved else read
        raise ModelError(
            f"read only {read:,} of about {likely:,} tokens, so its reply is not trusted. Its context "
            f"size seems to be {size:,}: raise that on the server (for Ollama, OLLAMA_CONTEXT_LENGTH or num_ctx)"
        )
