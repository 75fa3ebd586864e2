"""Any model that pydantic-ai can reach: Anthropic's, Google's, and the model objects that users bring."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, cast

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    UserPromptPart,
)
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings, ThinkingLevel

from burnish.core.chat import Prompt, Reply
from burnish.core.errors import ModelError
from burnish.models.connection import TIMEOUT, HttpError, ModelOptions, unreachable, unreadable
from burnish.models.shared_prefix import SharedPrefixes

# pydantic-ai would cut <think>…</think> out of any part of a reply, and a document may hold those tags.
_NO_TAGS = ("<\0>", "</\0>")
# Later versions of Anthropic's API refuse a temperature for every model.
_LAST_WITH_TEMPERATURE = "2023-06-01"


class PydanticAiConnection:
    """A connection through a pydantic-ai model. `owned` means that Burnish made it, and so must close its client."""

    def __init__(self, model: Model[Any], options: ModelOptions, *, owned: bool) -> None:
        self._model, self._options, self._owned = _without_thinking_tags(model), options, owned
        profile = dict(model.profile)
        self.thinks = bool(profile.get("thinking_always_enabled") or profile.get("thinking_enabled_by_default"))
        self.takes_temperature = not profile.get("anthropic_disallows_sampling_settings")
        self._prefixes = SharedPrefixes() if model.system == "anthropic" else None
        self._unpriced = set[str | None]()

    async def send(self, prompt: Prompt, temperature: float | None) -> Reply:
        marks = self._prefixes.marks(prompt) if self._prefixes else []
        settings = self._settings(prompt, temperature)
        if marks[:1] == [0]:  # only the instructions are shared
            settings = cast("ModelSettings", {**settings, "anthropic_cache_instructions": True})
        try:
            response = await model_request(
                self._model, _messages(prompt, marks), model_settings=settings, instrument=False
            )
        except ModelError:
            raise
        except exceptions.ModelHTTPError as error:
            out_of_credit = isinstance(error, exceptions.ModelQuotaExceededError)
            wait = getattr(error, "retry_after", None)
            raise HttpError(error.status_code, error.body, wait, out_of_credit=out_of_credit) from error
        except exceptions.ModelConnectionError as error:
            raise unreachable(self._model.base_url, error) from error
        except Exception as error:  # a server can make a client library raise anything at all
            raise unreadable(error) from error
        return self._read(response)

    async def close(self) -> None:
        if self._owned:
            client = cast("Any", self._model).client
            await (client.aio.aclose() if hasattr(client, "aio") else client.close())

    def _settings(self, prompt: Prompt, temperature: float | None) -> ModelSettings:
        settings = ModelSettings(max_tokens=prompt.output_limit, timeout=TIMEOUT)
        headers = dict(self._options.headers)
        if temperature is not None:
            settings["temperature"] = temperature
            if self._model.system == "anthropic":
                headers = {"anthropic-version": _LAST_WITH_TEMPERATURE, **headers}
        if effort := self._options.effort:
            settings["thinking"] = effort != "none" and cast("ThinkingLevel", effort)
        if headers:
            settings["extra_headers"] = headers
        return settings

    def _read(self, response: ModelResponse) -> Reply:
        finish, own_word = response.finish_reason, (response.provider_details or {}).get("finish_reason")
        thoughts = [part.content for part in response.parts if isinstance(part, ThinkingPart)]
        counts = response.usage.details
        counted = counts.get("reasoning_tokens") or counts.get("thoughts_tokens")
        return Reply(
            "".join(part.content for part in response.parts if isinstance(part, TextPart)),
            # Google's OTHER and Anthropic's pause_turn are unfinished too, and pydantic-ai has no name for them.
            cut_off=finish in ("length", "content_filter", "error") or own_word in ("OTHER", "pause_turn"),
            input_tokens=response.usage.input_tokens,
            output_tokens=response.usage.output_tokens,
            cost=self._cost(response),
            thinking_tokens=counted or sum(len(thought) // 4 + 1 for thought in thoughts),
            refusal=str(own_word or finish) if finish == "content_filter" else None,
        )

    def _cost(self, response: ModelResponse) -> float | None:
        """What a reply cost, if known. A missing price is sought only once, since that reads the whole table."""
        if response.model_name not in self._unpriced:
            with suppress(LookupError, ValueError, AssertionError):
                return float(response.cost().total_price)
            self._unpriced.add(response.model_name)
        return None


def _without_thinking_tags(model: Model[Any]) -> Model[Any]:
    """Return a copy of the model that leaves `<think>` tags in replies. The original may be the user's own object."""
    twin = object.__new__(type(model))
    vars(twin).update(vars(model), profile={**model.profile, "thinking_tags": _NO_TAGS})
    return twin


def _messages(prompt: Prompt, marks: Sequence[int]) -> list[ModelMessage]:
    """Convert a prompt to pydantic-ai messages. `marks` are the offsets of the cache points in the last message."""
    messages: list[ModelMessage] = []
    parts: list[ModelRequestPart] = []
    *earlier, last = prompt.messages
    for message in earlier:
        if message.role == "assistant":
            messages += ModelRequest(parts), ModelResponse([TextPart(message.text)])
            parts = []
        else:
            parts.append((SystemPromptPart if message.role == "system" else UserPromptPart)(message.text))
    return [*messages, ModelRequest([*parts, UserPromptPart(_marked(last.text, marks))])]


def _marked(text: str, marks: Sequence[int]) -> str | list[str | CachePoint]:
    ends = [0, *(mark for mark in marks if text[:mark].strip() and text[mark:].strip())]
    content: list[str | CachePoint] = []
    for start, end in pairwise(ends):
        content += text[start:end], CachePoint()
    return [*content, text[ends[-1] :]] if content else text
