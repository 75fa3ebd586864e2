"""The stored form of a model call: the key that its request is recorded under, its reply, and usage."""

import hashlib
import json

from burnish.core.budget import Usage
from burnish.core.chat import Message, Prompt, Reply
from burnish.store.forms import Form, Key, each

MESSAGE = Form(Message, Key("role"), Key("text"))
PROMPT = Form(
    Prompt,
    Key("messages", write=each(MESSAGE.write)),
    Key("output_limit"),
    Key("temperature"),
    Key("attempt"),
    Key("frame"),
    Key("schema"),
    Key("least_output"),
    Key("sample"),
    unstored=("thinks", "input_bound"),
)
REPLY = Form(
    Reply,
    Key("text"),
    Key("cut_off"),
    Key("input_tokens"),
    Key("output_tokens"),
    Key("cost"),
    Key("estimated"),
    Key("thinking_tokens", absent=0),
    Key("refusal", absent=None),
    Key("odd_end", absent=None),
    unstored=("temperature",),
)
USAGE = Form(
    Usage, Key("calls"), Key("input_tokens"), Key("output_tokens"), Key("estimated"), Key("cost"), Key("seconds")
)


def request_key(model: str, prompt: Prompt) -> str:
    """The digest under which this model's reply to this prompt is recorded."""
    return hashlib.sha256(json.dumps([model, PROMPT.write(prompt)]).encode()).hexdigest()


def reply_json(reply: Reply) -> str:
    return json.dumps(REPLY.write(reply))


def reply_from(stored: str) -> Reply:
    return REPLY.read(json.loads(stored))
