"""The stock OpenInference instrumentation, and the two spans that this application adds to it."""

import json
from collections.abc import Sequence
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExporter, SpanExportResult

_SCOPE = "desk"
_tracer = trace.get_tracer(_SCOPE)


class FileExporter(SpanExporter):
    """Appends OTLP protobuf to `full.pb`, and the instrumentation's own spans to `stock.pb` too."""

    folder: Path | None = None

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        stock = [span for span in spans if span.instrumentation_scope.name != _SCOPE]
        for name, chosen in (("full.pb", spans), ("stock.pb", stock)):
            with (self.folder / name).open("ab", buffering=0) as file:
                file.write(encode_spans(chosen).SerializeToString())
        return SpanExportResult.SUCCESS


def instrument() -> FileExporter:
    exporter = FileExporter()
    provider = TracerProvider(resource=Resource.create({"service.name": "desk"}))
    # A batching processor would lose a killed worker's finished spans as well as its open ones.
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    LangChainInstrumentor().instrument()
    return exporter


def declare(builder: StateGraph) -> None:
    """Record the graph as LangGraph holds it."""
    edges = sorted(builder.edges) + [
        (source, target)
        for source, branches in builder.branches.items()
        for branch in branches.values()
        for target in branch.ends.values()
    ]
    attributes = {
        "app.graph.entry": START,
        "app.graph.nodes": list(builder.nodes),
        "app.graph.edges": json.dumps([{"source": source, "target": target} for source, target in edges]),
    }
    _tracer.start_span("graph.compile", attributes=attributes).end()


class TracedSaver(SqliteSaver):
    """Records each save. A checkpoint's version is its place among those of its thread."""

    def put(self, config, checkpoint, metadata, new_versions):
        thread, parent = config["configurable"]["thread_id"], config["configurable"].get("checkpoint_id")
        with _tracer.start_as_current_span("checkpoint.save") as span:
            saved = super().put(config, checkpoint, metadata, new_versions)
            with self.cursor(transaction=False) as cursor:
                query = "SELECT checkpoint_id FROM checkpoints WHERE thread_id = ? ORDER BY rowid"
                versions = [None] + [id for (id,) in cursor.execute(query, (thread,))]
            span.set_attributes(
                {
                    "app.checkpoint.name": thread,
                    "app.checkpoint.version": versions.index(checkpoint["id"]),
                    "app.checkpoint.parent_version": versions.index(parent),
                }
            )
            return saved
