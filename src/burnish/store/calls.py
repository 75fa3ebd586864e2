"""The stored form of a model call: the key that its request is recorded under, its reply, and usage."""

import hashlib
import json

from burnish.core.budget import Usage
from burnish.core.chat import Message, Prompt, Reply
from burnish.store.forms import Form, Key, Record

MESSAGE = Form(Message, Key("role"), Key("text"), unstored=("recorded_as",))
PROMPT = Form(
    Prompt,
    Key("messages", write=lambda messages: tuple(map(_spelled_message, messages))),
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
    unstored=("temperature",),
)
USAGE = Form(
    Usage, Key("calls"), Key("input_tokens"), Key("output_tokens"), Key("estimated"), Key("cost"), Key("seconds")
)


class _Spelled:
    """A record whose repr is `Title(key=value, ...)`, which is the text that request keys hash."""

    def __init__(self, title: str, record: Record) -> None:
        self._title, self._record = title, record

    def __repr__(self) -> str:
        pairs = ", ".join(f"{name}={value!r}" for name, value in self._record.items())
        return f"{self._title}({pairs})"


def _spelled_message(message: Message) -> _Spelled:
    return _Spelled("Message", MESSAGE.write(Message(message.role, message.recorded_as or message.text)))


def request_key(model: str, prompt: Prompt) -> str:
    """The digest under which this model's reply to this prompt is recorded."""
    request = model, _Spelled("Prompt", PROMPT.write(prompt))
    return hashlib.sha256(repr(request).encode("utf-8", "backslashreplace")).hexdigest()


def reply_json(reply: Reply) -> str:
    return json.dumps(REPLY.write(reply))


def reply_from(stored: str) -> Reply:
    return REPLY.read(json.loads(stored))
