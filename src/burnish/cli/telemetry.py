"""Export the CLI's OpenTelemetry spans, only if the environment names a collector."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from burnish.core.events import Emit, Notice


@contextmanager
def exporting(emit: Emit) -> Iterator[None]:
    named = os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    off = os.environ.get("OTEL_SDK_DISABLED", "").lower() == "true" or os.environ.get("OTEL_TRACES_EXPORTER") == "none"
    if not named or off:
        yield
        return
    try:
        from opentelemetry import trace
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        emit(Notice("A collector is named, but spans need the otel extra: pip install '.[otel]' in a clone."))
        yield
        return
    provider = TracerProvider(
        resource=Resource.create({"service.name": os.environ.get("OTEL_SERVICE_NAME", "burnish")})
    )
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(timeout=2)))
    trace.set_tracer_provider(provider)
    yield  # the provider sends what is left at exit, after the result is written
