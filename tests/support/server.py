"""A scripted model server on loopback. It speaks OpenAI's, Anthropic's and Google's wire formats, and streams."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSAGE = re.compile(r'<passage id="(\d+)">\n(.*?)\n</passage>', re.S)
CHANGE = re.compile(r'<change id="\d+">\n<old>\n(.*?)\n</old>\n<new>\n(.*?)\n</new>\n</change>', re.S)


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def messages(self):
        def text(message):
            content = message.get("content", message.get("parts"))
            return content if isinstance(content, str) else "".join(part["text"] for part in content)

        return [
            text(message) for message in self.body.get("messages") or self.body.get("input") or self.body["contents"]
        ]

    @property
    def prompt(self):
        return self.messages[-1]

    @property
    def passages(self):
        return [text for _, text in PASSAGE.findall(self.prompt)]

    @property
    def kind(self):
        kinds = {
            "<to-probe>": "probe",
            "<to-assess>": "rubric",
            "<changes>": "review",
            "<rubric>": "critic",
            "<attempt>": "lesson",
            "<passage": "revise",
        }
        return next((kind for tag, kind in kinds.items() if tag in self.prompt), "draft")

    @property
    def changes(self):
        """The old and the new text of each change that is to be reviewed."""
        return CHANGE.findall(self.prompt)

    @property
    def judged(self):
        return "\n\n".join(re.findall(r"<draft[^>\n]*>\n(.*?)\n</draft>", self.prompt, re.S))

    @property
    def is_streamed(self):
        return bool(self.body.get("stream")) or ":streamGenerateContent" in self.path

    @property
    def limit(self):
        named = next(filter(None, map(self.body.get, ("max_tokens", "max_completion_tokens", "max_output_tokens"))), 0)
        return named or self.body.get("generationConfig", {}).get("maxOutputTokens")


@dataclass
class Says:
    content: str | None
    finish: str = "stop"
    output_tokens: int | None = None
    usage: bool = True
    input_tokens: int | None = None
    extra: dict = field(default_factory=dict)
    hidden_tokens: int = 0
    """Thinking that shows only in the total, as with Gemini's compatible endpoint."""


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


DROP = object()


def tagged(text, number=1):
    return f'<passage id="{number}">\n{text}\n</passage>'


def edit(path, find, replace):
    return f'<edit path="{path}">\n<find>\n{find}\n</find>\n<replace>\n{replace}\n</replace>\n</edit>\n'


def probes(*programs):
    return "\n".join(f"<probe>\n{program}\n</probe>" for program in programs)


def thinking(script, tokens):
    """A model that spends this many tokens, or all that it may, before it writes what `script` gives."""

    def thought(call):
        text = script(call)
        if call.limit < tokens + len(text) // 4:
            return Says("", "length", call.limit)
        return Says(text, output_tokens=tokens + len(text) // 4)

    return thought


def editing(change):
    """A script that puts each passage through `change`."""
    return lambda call: "\n".join(tagged(change(text), number) for number, text in PASSAGE.findall(call.prompt))


def replacing(*pairs):
    def change(text):
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            text = text.replace(old, new)
        return text

    return editing(change)


def judging(**faults):
    """A critic that fails each criterion named wherever its phrase stands."""

    def script(call):
        verdicts = [
            {"criterion": name, "quote": faults[name], "problem": "It will not do.", "pass": False}
            if faults.get(name, "\0") in call.judged
            else {"criterion": name, "pass": True}
            for name in re.findall(r"^(c\d+): ", call.prompt.partition("<rubric>")[2], re.M)
        ]
        return json.dumps({"verdicts": verdicts})

    return script


def reviewing(is_sound=lambda old, new: True, cause=lambda old, new: "f1", met=()):
    """A critic of changes."""

    def script(call):
        changes = enumerate(call.changes, 1)
        return json.dumps(
            {"changes": [{"id": n, "for": cause(*each), "sound": is_sound(*each)} for n, each in changes], "met": met}
        )

    return script


def by_kind(**scripts):
    """Unless it is given a script for that, the critic cannot review changes."""
    scripts.setdefault("review", "I cannot say.")
    return lambda call: scripts[call.kind](call) if callable(scripts[call.kind]) else scripts[call.kind]


def in_turn(*answers):
    """A script that gives each answer once, and the last for ever."""
    waiting = list(answers)

    def script(call):
        answer = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return answer(call) if callable(answer) else answer

    return script


def _body(call, says):
    read = says.input_tokens or sum(map(len, call.messages)) // 4 + 1
    written = says.output_tokens or len(says.content or "") // 4 + 1
    cut = says.finish == "length"
    if "/messages" in call.path:
        return {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": call.body["model"],
            "content": [{"type": "text", "text": says.content}],
            "stop_reason": "max_tokens" if cut else "end_turn",
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    if "/responses" in call.path:
        content = [{"type": "output_text", "text": says.content, "annotations": []}]
        return {
            "id": "r",
            "object": "response",
            "created_at": 1,
            "model": call.body["model"],
            "status": "incomplete" if cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
            "output": [{"id": "m", "type": "message", "role": "assistant", "content": content}],
            "usage": {"input_tokens": read, "output_tokens": written},
        }
    if "enerateContent" in call.path:
        content = {"role": "model", "parts": [{"text": says.content}]}
        return {
            "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}],
            "usageMetadata": {"promptTokenCount": read, "candidatesTokenCount": written},
        }
    message = {"role": "assistant", "content": says.content, **says.extra}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": call.body["model"], "provider": "scripted"}
    body["choices"] = [{"index": 0, "message": message, "finish_reason": says.finish}]
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written + says.hidden_tokens}
    return body | ({"usage": usage} if says.usage else {})


def events_of(call, body):
    """The events in which each provider streams such a body."""
    if "content" in body:
        events = [{"type": "message_start", "message": body | {"content": [], "stop_reason": None}}]
        for index, block in enumerate(body["content"]):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events.append({"type": "content_block_stop", "index": index})
        ending = {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": body["usage"]}
        return [*events, ending, {"type": "message_stop"}]
    if not body.get("choices"):
        return [body]
    [choice] = body["choices"]
    chunk = body | {"object": "chat.completion.chunk", "usage": None}
    return [
        chunk | {"choices": [{"index": 0, "delta": choice["message"], "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]},
        chunk | {"choices": [], "usage": body.get("usage") if call.body["stream_options"]["include_usage"] else None},
    ]


def streamed(*events):
    lines = [f"event: {each['type']}\n" if "type" in each else "" for each in events]
    text = "".join(f"{line}data: {json.dumps(each)}\n\n" for line, each in zip(lines, events, strict=True))
    return Raw(200, text.encode(), {"Content-Type": "text/event-stream"})


class _Roomy(ThreadingHTTPServer):
    request_queue_size = 256  # a batch connects many times at once


class Server:
    def __init__(self, script=None):
        self.script = script or editing(lambda text: text)
        self.calls = []
        self.characters = 0
        self.can_stream = True
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                call = Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
                outer.calls.append(call)
                answer = outer.script(call) if callable(outer.script) else outer.script
                if answer is DROP:
                    return
                if not isinstance(answer, Raw):
                    says = answer if isinstance(answer, Says) else Says(answer)
                    outer.characters += sum(map(len, call.messages)) + len(says.content or "")
                    answer = Raw(200, _body(call, says))
                if call.is_streamed and outer.can_stream and answer.status == 200 and isinstance(answer.body, dict):
                    answer = streamed(*events_of(call, answer.body))
                data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
                self.send_response(answer.status)
                for name, value in {"Content-Type": "application/json", **answer.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *arguments):
                pass

        self._http = _Roomy(("127.0.0.1", 0), Handler)
        self._http.handle_error = lambda *_: None  # a client that was interrupted has hung up
        self.root = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.root}/v1"

    @property
    def kinds(self):
        return [call.kind for call in self.calls]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
