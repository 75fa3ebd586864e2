"""A model that follows a list of steps, in the streaming formats that the three agents ask for."""

import json
from dataclasses import dataclass

from support.server import Raw

FRESH, CACHED, WRITTEN = 70_000, 10_000, 500
"""The tokens of every reply."""
REFUSAL = "the scripted model is out of service"


@dataclass
class Tool:
    name: str
    arguments: dict


class Model:
    """A step is a `Tool` to call, a text to end the turn with, or None to refuse. The last one is repeated."""

    def __init__(self):
        self.steps, self.requests, self.replies = [None], [], 0

    def __call__(self, call):
        if "count" in call.path.lower():
            return Raw(200, {"input_tokens": 1, "totalTokens": 1})
        self.requests.append(call.body)
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        if step is None:
            return Raw(400, {"type": "error", "error": {"type": "invalid_request_error", "message": REFUSAL}})
        self.replies += 1
        events = _anthropic if "/messages" in call.path else _openai if "/responses" in call.path else _google
        lines = [
            (f"event: {each['type']}\n" if "type" in each else "") + f"data: {json.dumps(each)}\n\n"
            for each in events(step, f"r{self.replies}", call.body.get("model"))
        ]
        return Raw(200, "".join(lines).encode(), {"Content-Type": "text/event-stream"})

    @property
    def tokens(self):
        """What it has charged, in and out."""
        return self.replies * (FRESH + CACHED), self.replies * WRITTEN

    def was_told(self, *words):
        return any(all(word in json.dumps(request) for word in words) for request in self.requests)


def _anthropic(step, name, model):
    usage = {"input_tokens": FRESH, "cache_read_input_tokens": CACHED, "output_tokens": 0}
    if isinstance(step, Tool):
        block, reason = {"type": "tool_use", "id": f"toolu_{name}", "name": step.name, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, reason, delta = {"type": "text", "text": ""}, "end_turn", {"type": "text_delta", "text": step}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": model, "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": WRITTEN}},
        {"type": "message_stop"},
    ]


def _openai(step, name, model):
    if isinstance(step, Tool):
        item = {"type": "function_call", "call_id": name, "name": step.name, "arguments": json.dumps(step.arguments)}
    else:
        item = {"type": "message", "id": name, "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    usage = {
        "input_tokens": FRESH + CACHED,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": WRITTEN,
        "output_tokens_details": {"reasoning_tokens": 100},
        "total_tokens": FRESH + CACHED + WRITTEN,
    }
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


def _google(step, name, model):
    part = {"functionCall": {"name": step.name, "args": step.arguments}} if isinstance(step, Tool) else {"text": step}
    usage = {
        "promptTokenCount": FRESH + CACHED,
        "cachedContentTokenCount": CACHED,
        "candidatesTokenCount": WRITTEN - 100,
        "thoughtsTokenCount": 100,
        "totalTokenCount": FRESH + CACHED + WRITTEN,
    }
    answer = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [answer], "usageMetadata": usage}]
