"""OpenTelemetry spans, in the GenAI conventions. Until the program configures OpenTelemetry, nothing is imported."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from burnish.core.chat import Prompt, Reply
from burnish.core.events import Event, RoundEnded, RoundStarted

# The conventions' names for providers, where they differ from ours.
_PROVIDERS = {"google": "gcp.gemini", "local": "llama.cpp"}
Note = Callable[..., None]


class Tracer:
    """Opens the spans of one run: the run, its rounds, and their model calls and checks."""

    def __init__(self) -> None:
        self._tracer: Any = None
        self._round = ExitStack()
        # Another thread may be half way through importing it, for a model library.
        if (trace := sys.modules.get("opentelemetry.trace")) and not getattr(trace.__spec__, "_initializing", False):
            self._tracer, self._trace = trace.get_tracer("burnish"), trace
        choice = os.environ.get("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "")
        self._content = choice.lower() in ("true", "span_only", "span_and_event")

    @contextmanager
    def span(self, name: str, attributes: dict[str, Any], *, client: bool = False) -> Iterator[Note]:
        """Open a span, and yield a function that adds attributes to it.

        Of an error only the type is recorded, since its message may quote the user's text.
        """
        if self._tracer is None:
            yield lambda attributes: None
            return
        kind = self._trace.SpanKind.CLIENT if client else self._trace.SpanKind.INTERNAL
        quiet = {"record_exception": False, "set_status_on_exception": False}
        with self._tracer.start_as_current_span(name, kind=kind, attributes=attributes, **quiet) as span:
            try:
                yield span.set_attributes
            except BaseException as error:
                span.set_attribute("error.type", type(error).__name__)
                span.set_status(self._trace.StatusCode.ERROR)
                raise

    @contextmanager
    def run(self, strategy: str | None) -> Iterator[Note]:
        attributes = {"gen_ai.operation.name": "invoke_workflow", "gen_ai.workflow.name": "burnish"}
        if strategy:
            attributes["burnish.strategy"] = strategy
        with self.span("invoke_workflow burnish", attributes) as note, self._round:
            yield note

    def note(self, event: Event) -> None:
        """Open or close a round's span, as the loop's events say."""
        if isinstance(event, RoundStarted):
            place = {"burnish.attempt": event.request.attempt, "burnish.round": event.request.round}
            self._round.close()
            self._note_round = self._round.enter_context(self.span(f"round {event.request.round}", place))
        elif isinstance(event, RoundEnded):
            self._note_round(
                {"burnish.outcome": event.attempt.rounds[-1].outcome, "burnish.loss": event.attempt.rounds[-1].loss}
            )
            self._round.close()

    @contextmanager
    def call(self, spec: str, prompt: Prompt) -> Iterator[Callable[[Reply], None]]:
        """Open the span of a model call. Gives a function that records the reply."""
        provider, _, model = spec.partition(":")
        request = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": _PROVIDERS.get(provider, provider),
            "gen_ai.request.model": model or provider,
            "gen_ai.request.max_tokens": prompt.output_limit,
        }
        with self.span(f"chat {model or provider}", request, client=True) as note:
            if self._content:
                note({"gen_ai.input.messages": json.dumps([_message(m.role, m.text) for m in prompt.messages])})

            def answered(reply: Reply) -> None:
                finish = "content_filter" if reply.refusal else "length" if reply.cut_off else "stop"
                if reply.temperature is not None:
                    note({"gen_ai.request.temperature": reply.temperature})
                note({"gen_ai.usage.input_tokens": reply.input_tokens})
                note({"gen_ai.usage.output_tokens": reply.output_tokens})
                note({"gen_ai.response.finish_reasons": [finish]})
                if self._content:
                    message = _message("assistant", reply.text) | {"finish_reason": finish}
                    note({"gen_ai.output.messages": json.dumps([message])})

            yield answered


def _message(role: str, text: str) -> dict[str, Any]:
    return {"role": role, "parts": [{"type": "text", "content": text}]}
