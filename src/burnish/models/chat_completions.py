"""OpenAI's Chat Completions, which most servers speak.

It is one POST. OpenAI's own library would cost more to import than all the rest of a small job.
"""

import os
import re
from contextlib import suppress
from typing import Any

import httpx2

from burnish.core.chat import Prompt, Reply
from burnish.core.errors import ModelError
from burnish.models.connection import (
    TIMEOUT,
    HttpError,
    ModelOptions,
    refused_setting,
    server_message,
    unreachable,
    unreadable,
)
from burnish.models.price_table import cost_of

_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unknown|unrecognized|not permitted|instead|unexpected")
_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class ChatCompletions:
    """A connection to a Chat Completions server. It reads plain JSON, as many omit fields that OpenAI's types need."""

    thinks, takes_temperature = False, True

    def __init__(self, provider: str, name: str, key: str, address: str | None, options: ModelOptions) -> None:
        self._provider, self._name, self._options = provider, name, options
        headers = httpx2.Headers({"Authorization": f"Bearer {key}", "User-Agent": "burnish"})
        if provider == "openai" and not options.base_url:
            headers.update({name: value for name, variable in _ACCOUNT.items() if (value := os.environ.get(variable))})
        headers.update(options.headers)
        self._client = httpx2.AsyncClient(
            base_url=address or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1",
            headers=headers,
            params=options.query,
            timeout=httpx2.Timeout(TIMEOUT, connect=10),
            limits=httpx2.Limits(max_connections=1000, max_keepalive_connections=100),
            follow_redirects=True,
        )
        # The output limit has two names, and a server honours only one.
        self._limit_fields = ["max_tokens", "max_completion_tokens"]
        if self._client.base_url.host.endswith(("openai.com", "azure.com")):
            self._limit_fields.reverse()

    async def send(self, prompt: Prompt, temperature: float | None) -> Reply:
        limit_field = self._limit_fields[0]
        request = {
            "model": self._name,
            "messages": [{"role": message.role, "content": message.text} for message in prompt.messages],
            limit_field: prompt.output_limit,
            "temperature": temperature,
            "reasoning_effort": self._options.effort,
        }
        given = {name: value for name, value in request.items() if value is not None}
        try:
            response = await self._client.post("/chat/completions", json=given)
            body = _body_of(response)
            if not response.is_success:
                if _codes(body) & {"content_filter"}:  # Azure turns the prompt away
                    return Reply("", cut_off=True, refusal="content_filter")
                raise self._failure(response, body, limit_field)
            reply = self._read(body)
        except httpx2.RequestError as error:
            raise unreachable(self._client.base_url, error) from error
        except (ValueError, TypeError, AttributeError, LookupError) as error:
            raise unreadable(error) from error
        if reply.output_tokens > prompt.output_limit:
            self._give_up(limit_field)
        return reply

    async def close(self) -> None:
        await self._client.aclose()

    def _give_up(self, limit_field: str) -> bool:
        """Stop sending the output limit under this field name, and return whether there is another name to try."""
        self._limit_fields = [each for each in self._limit_fields if each != limit_field] or self._limit_fields
        return self._limit_fields[0] != limit_field

    def _failure(self, response: httpx2.Response, body: object, limit_field: str) -> ModelError:
        wait = None
        with suppress(ValueError):
            wait = max(0.0, float(response.headers.get("retry-after", "")))
        failure = HttpError(response.status_code, body, wait, out_of_credit="insufficient_quota" in _codes(body))
        is_unknown = limit_field in failure.complaint and _UNKNOWN_FIELD.search(failure.complaint)
        return refused_setting() if is_unknown and self._give_up(limit_field) else failure

    def _read(self, body: Any) -> Reply:
        if not isinstance(body, dict) or not body.get("choices"):  # some servers report an error under status 200
            raise ModelError(f"gave no reply: {server_message(body) or 'no choices'}")
        choice, usage = body["choices"][0], body.get("usage") or {}
        message, finish = choice.get("message") or {}, choice.get("finish_reason")
        read, written = int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
        cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
        thought = int((usage.get("completion_tokens_details") or {}).get("reasoning_tokens") or 0)
        reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
        refusal = "content_filter" if finish == "content_filter" else message.get("refusal") or None
        cost = usage.get("cost") if self._provider == "openrouter" else None
        if cost is None and read:
            cost = cost_of(self._provider, str(body.get("model") or self._name), read, cached, written)
        return Reply(
            _text(message.get("content") or ""),
            cut_off=bool(refusal) or finish in ("length", "model_length", "error", "abort"),
            input_tokens=read,
            output_tokens=written,
            cost=None if cost is None else float(cost),
            thinking_tokens=thought or len(reasoning) // 4,
            refusal=server_message(refusal),
        )


def _body_of(response: httpx2.Response) -> object:
    try:
        return response.json()
    except ValueError:
        if response.is_success and "json" in response.headers.get("content-type", ""):
            raise
        return response.text


def _codes(body: Any) -> set[str]:
    """The code and the type of an error."""
    error = body.get("error", body) if isinstance(body, dict) else None
    return {str(error.get(key)) for key in ("code", "type")} if isinstance(error, dict) else set()


def _text(content: Any) -> str:
    """A message's content, which some servers give as a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part.get("type") == "text")
