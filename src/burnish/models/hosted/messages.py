"""Convert a prompt to pydantic-ai's messages, and its response to a reply."""

from collections.abc import Sequence
from itertools import pairwise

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

from burnish.core.chat import Prompt, Reply
from burnish.models.hosted.errors import server_message

# Words for a normal end that compatible servers pass on from the engine or the provider behind them.
_NORMAL_ENDS = {"stop", "eos", "eos_token", "end_turn", "stop_sequence"}


def messages_of(prompt: Prompt, marks: Sequence[int]) -> list[ModelMessage]:
    """`marks` are the offsets of the cache points in the last message."""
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


def reply_of(response: ModelResponse, cost: float | None, *, is_streamed: bool) -> Reply:
    """The reply's counts are the server's own, and 0 where it gave none."""
    details, counts = response.provider_details or {}, response.usage.details
    finish, own_word = response.finish_reason, str(details.get("finish_reason") or "")
    if finish is None and not own_word:  # some servers never give a reason, and a body that parses was sent whole
        own_word = "no reason given" if is_streamed else "stop"
    is_whole = finish == "stop" or (finish is None and own_word.lower() in _NORMAL_ENDS)
    is_refused = finish == "content_filter"
    thoughts = [part.content for part in response.parts if isinstance(part, ThinkingPart)]
    counted = counts.get("reasoning_tokens") or counts.get("thoughts_tokens")
    return Reply(
        "".join(part.content for part in response.parts if isinstance(part, TextPart)),
        cut_off=not is_whole,
        input_tokens=response.usage.input_tokens,
        output_tokens=response.usage.output_tokens,
        cost=cost,
        thinking_tokens=counted or sum(len(thought) // 4 + 1 for thought in thoughts),
        refusal=server_message(details.get("refusal") or own_word or finish) if is_refused else None,
        odd_end=None if is_whole or is_refused or finish == "length" else server_message(own_word or finish),
    )
